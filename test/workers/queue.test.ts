import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { occupy, poolOf } from './rig.js';

test('queued counts the jobs that have neither started nor been cancelled', async () => {
  const pool = await poolOf(1);
  const action = fc.tuple(fc.constantFrom('submit', 'submit', 'cancel', 'abort'), fc.nat());
  const property = fc.asyncProperty(fc.array(action), async (actions) => {
    const { release } = occupy(pool);
    const all = [];
    const waiting = new Set();
    for (const [name, pick] of actions) {
      const entry = all[pick % all.length];
      if (name === 'submit') {
        const controller = new AbortController();
        all.push({ controller, job: pool.submit('echo', 1, { signal: controller.signal }) });
        waiting.add(all.at(-1));
      } else if (name === 'cancel') entry?.job.cancel();
      else entry?.controller.abort();
      if (name !== 'submit') waiting.delete(entry);
      expect(pool.queued).toBe(waiting.size);
    }
    release();
    await pool.submit('echo');
    expect(pool.queued).toBe(0);
  });
  await fc.assert(property, { numRuns: 30 });
});

describe.each([0, 1])('with %i threads', (threads) => {
  test('close() finishes every job, and takes no new work', async () => {
    const pool = await poolOf(threads);
    const jobs = [1, 2, 3].map((value) => pool.submit('later', value));
    const failing = pool.submit('misbehave', threads ? 'exit' : 'throw');
    const last = pool.submit('later', 4);
    const closing = [pool.close(), pool[Symbol.asyncDispose](), pool.close({ drain: true })];
    expect(() => pool.submit('echo')).toThrow('This JobPool is closed');
    expect(() => pool.parallelFor('visit', 0)).toThrow('This JobPool is closed');
    await Promise.all(closing);
    expect([...jobs, last].map((job) => job.result)).toEqual([1, 2, 3, 4]);
    expect(() => failing.result).toThrow(threads ? 'A thread died' : 'no way through');
  });

  test.each([
    ['close({ drain: false })', (pool) => pool.close({ drain: false })],
    ['dispose()', (pool) => pool.dispose()],
    ['using', (pool) => pool[Symbol.dispose]()],
  ])('%s ends a close() that is stuck', async (_, abort) => {
    const pool = await poolOf(threads);
    const jobs = [1, 2].map(() => pool.submit('misbehave', threads ? 'wait' : 'never'));
    await Promise.all([pool.close(), abort(pool)]);
    for (const job of jobs) await expect(job).rejects.toMatchObject({ name: 'AbortError' });
    expect(pool.queued).toBe(0);
  });

  test('a bad option of close leaves the pool open, and an idle pool drains at once', async () => {
    const pool = await poolOf(threads);
    await expect(pool.close({ drain: 1 })).rejects.toThrow('drain must be true or false');
    for (const options of ['SIGINT', null])
      await expect(pool.close(options)).rejects.toThrow('options must be an object');
    await expect(pool.close({ wait: true })).rejects.toThrow('Unknown option "wait"');
    expect(await pool.submit('echo', 1)).toBe(1);
    await pool.close({ drain: true });
  });
});
