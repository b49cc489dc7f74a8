import { getEventListeners } from 'node:events';
import fc from 'fast-check';
import { GameLoop } from 'tickwright';
import { describe, expect, onTestFinished, test } from 'vitest';
import { blockUntil, ints, occupy, open, poolOf, thrownBy } from './rig.js';

describe.each([0, 1])('with %i threads', (threads) => {
  test('a result is awaited or polled, and is a copy', async () => {
    const pool = await poolOf(threads);
    const args = { from: [1, 2], seen: new Set([3]) };
    const job = pool.submit('echo', args);
    blockUntil(() => job.done);
    expect(job.result).toEqual(args);
    expect(job.result).not.toBe(args);
    expect(await job).toBe(job.result);
    expect(job.cancel()).toBe(false);
    expect(await Promise.all([pool.submit('later', 1), pool.submit('later', 2)])).toEqual([1, 2]);
  });

  test('an error is kept for whoever collects the job', async () => {
    const pool = await poolOf(threads);
    const job = pool.submit('misbehave', 'throw');
    expect(await pool.submit('later', 1)).toBe(1);
    const error = thrownBy(() => job.result);
    expect(error).toMatchObject({ name: 'PathError', code: 'NO_PATH' });
    expect(error.stack).toMatch(/misbehave .*jobs\.js/);
    expect(await job.catch((caught) => caught)).toBe(error);
    await expect(job.finally(() => {})).rejects.toBe(error);
    await expect(pool.submit('misbehave', 'function')).rejects.toThrow('could not be cloned');
  });

  test('with a signal that has aborted it never runs, and one that ends lets go of its signal', async () => {
    const pool = await poolOf(threads);
    const counter = ints();
    const { signal } = new AbortController();
    await expect(pool.submit('takeTicket', counter, { signal: AbortSignal.abort('late') })).rejects.toBe(
      'late',
    );
    expect(await pool.submit('takeTicket', counter, { signal })).toBe(0);
    expect(getEventListeners(signal, 'abort')).toEqual([]);
    expect(() => pool.submit('echo', 1, { priority: 1 })).toThrow('Unknown option "priority"');
  });

  test('arguments may be 1,000 levels deep', async () => {
    const pool = await poolOf(threads);
    const args = Array.from({ length: 1000 }).reduce((next) => ({ next }), 0);
    expect(await pool.submit('echo', args)).toHaveProperty('next.next');
    expect(() => pool.submit('echo', [args])).toThrow('args are nested too deeply: the limit is 1000 levels');
  });

  test('bad arguments throw at the call', async () => {
    const pool = await poolOf(threads);
    expect(() => pool.submit('nope')).toThrow('Unknown job "nope"');
    expect(() => pool.submit('echo', { call() {} })).toThrow('could not be cloned');
    expect(await pool.submit('echo', 1)).toBe(1);
  });

  test('closing with no drain aborts what is unfinished, keeps what is done, and refuses more', async () => {
    const pool = await poolOf(threads);
    const done = pool.submit('echo', 1);
    await done;
    const unfinished = threads
      ? [occupy(pool).job, pool.submit('echo')]
      : [pool.submit('misbehave', 'never')];
    await pool.close({ drain: false });
    for (const job of unfinished) await expect(job).rejects.toMatchObject({ name: 'AbortError' });
    expect(done.result).toBe(1);
    expect(() => pool.submit('echo')).toThrow('This JobPool is closed');
    expect(() => pool.parallelFor('visit', 0)).toThrow('This JobPool is closed');
  });
});

test('a job from one frame of runSync is collected in a later one', async () => {
  const pool = await poolOf(1);
  const loop = new GameLoop({ fps: 500 });
  const { job, release } = occupy(pool);
  expect(() => job.result).toThrow('The job "hold" is not done');
  loop.onFrameEnd(({ index }) => (index === 3 ? release() : job.done && loop.stop()));
  loop.runSync();
  expect(loop.stats.frames).toBeGreaterThan(4);
  expect(job.result).toBeUndefined();
});

test('the queue moves on while its owner is blocked, and past a long job', async () => {
  const pool = await poolOf(2);
  const counter = ints();
  occupy(pool);
  for (let count = 0; count < 100; count++) pool.submit('takeTicket', counter);
  blockUntil(() => Atomics.load(counter, 0) === 100);
});

test('jobs start in order, and cancelled ones never', async () => {
  const pool = await poolOf(1);
  const property = fc.asyncProperty(fc.array(fc.boolean()), async (cancels) => {
    const counter = ints();
    const running = occupy(pool);
    const jobs = cancels.map(() => pool.submit('takeTicket', counter));
    expect(jobs.map((job, at) => cancels[at] && job.cancel() && job.done)).toEqual(cancels);
    expect(running.job.cancel()).toBe(false);
    running.release();
    let ticket = 0;
    const outcomes = await Promise.all(jobs.map((job) => job.catch((error) => error.name)));
    expect(outcomes).toEqual(cancels.map((cancelled) => (cancelled ? 'AbortError' : ticket++)));
  });
  await fc.assert(property, { numRuns: 30 });
});

test('a signal cancels the queued jobs, and leaves the one that has started', async () => {
  const pool = await poolOf(1);
  const controller = new AbortController();
  const gate = ints();
  const [started, queued] = ['hold', 'echo'].map((name) =>
    pool.submit(name, { gate }, { signal: controller.signal }),
  );
  blockUntil(() => Atomics.load(gate, 0) === 1);
  controller.abort('left the level');
  expect([started.done, thrownBy(() => queued.result)]).toEqual([false, 'left the level']);
  open(gate);
  expect(await started).toBeUndefined();
});

test('in a race with the start, cancel() tells the truth', async () => {
  const pool = await poolOf(1);
  const counter = ints();
  let started = 0;
  for (let round = 0; round < 1000; round++) {
    const job = pool.submit('takeTicket', counter);
    for (const end = performance.now() + (round % 40) / 100; performance.now() < end; );
    if (!job.cancel()) started++;
  }
  expect(await pool.submit('takeTicket', counter)).toBe(started);
});

test('a full queue refuses at once, and takes jobs again when it has drained', async () => {
  const pool = await poolOf(1);
  const { release } = occupy(pool);
  const first = pool.submit('echo');
  for (let count = 1; count < 65_536; count++) pool.submit('echo')[Symbol.dispose]();
  expect(() => pool.submit('echo')).toThrow('The queue is full: the limit is 65536 jobs');
  release();
  await first;
  expect(await pool.submit('echo', 1)).toBe(1);
});

test('a result too deep to clone is an error, and the next is not mixed up with it', async () => {
  const pool = await poolOf(1);
  const [deep, next] = [pool.submit('misbehave', 'deep'), pool.submit('echo', 1)];
  await expect(deep).rejects.toThrow(/stack|deserialize/);
  expect(await next).toBe(1);
});

test('20,000 jobs share one listener on their signal, with no warning, and are all cancelled', async () => {
  const pool = await poolOf(1);
  const { release } = occupy(pool);
  const warnings = [];
  const onWarning = (warning) => warnings.push(warning.name);
  process.on('warning', onWarning);
  onTestFinished(() => process.off('warning', onWarning));
  const controller = new AbortController();
  const { signal } = controller;

  const jobs = Array.from({ length: 20_000 }, () => pool.submit('echo', 1, { signal }));
  expect(getEventListeners(signal, 'abort')).toHaveLength(1);
  controller.abort('left the level');
  release();
  expect(new Set(jobs.map((job) => thrownBy(() => job.result)))).toEqual(new Set(['left the level']));
  expect(getEventListeners(signal, 'abort')).toEqual([]);
  // Node emits a warning in a later turn of the event loop.
  await new Promise(setImmediate);
  expect(warnings).toEqual([]);
});

test('a signal that aborts while the arguments are being cloned leaves no listener', async () => {
  const pool = await poolOf(1);
  const { release } = occupy(pool);
  const controller = new AbortController();
  let reads = 0;
  const args = {
    // The first read is the check of the arguments, and the second is the clone.
    get level() {
      if (++reads === 2) controller.abort('too late');
      return 1;
    },
  };
  const job = pool.submit('echo', args, { signal: controller.signal });
  release();
  expect(thrownBy(() => job.result)).toBe('too late');
  expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
});
