import { getEventListeners, once } from 'node:events';
import { connect, createServer } from 'node:net';
import { Worker } from 'node:worker_threads';
import { expect, test } from 'vitest';
import { backend, globalClock, now, sleep, sleepSync, sleepUntil, sleepUntilSync } from '../../lib/index.js';
import { root, runModule, runNode } from '../support/run-node.js';

test('the backend is the one asked for, and the clock is frozen', () => {
  expect(backend.kind).toBe(process.env.TICKWRIGHT_BACKEND);
  expect(Object.isFrozen(globalClock) && Object.isFrozen(backend)).toBe(true);
});

test('the runtime checks pass, worker.terminate() and process.exit() in mid-sleep included', () => {
  const { stdout, stderr, status } = runNode(['test/fixtures/runtime-checks.mjs']);
  expect([stdout + stderr, status]).toEqual([`ok ${backend.kind} ${backend.counter}\n`, 0]);
});

test('a worker shares the origin', async () => {
  await sleep(20);
  const before = now();
  const code = `require('worker_threads').parentPort.postMessage(require(${JSON.stringify(root)} + 'dist/index.js').now())`;
  const [time] = await once(new Worker(code, { eval: true }), 'message');
  expect(time).toBeGreaterThan(before);
  expect(time).toBeLessThan(now());
});

test.each([undefined, 0, 0.01, Infinity])('no sleep is early with maxSpin %s', async (maxSpin) => {
  for (const ms of [-5, 0, 0.001, 0.05, 0.4, 1, 1.5, 3.3]) {
    let deadline = now() + ms;
    await sleepUntil(deadline, { maxSpin });
    expect(now()).toBeGreaterThanOrEqual(deadline);
    deadline = now() + ms;
    sleepUntilSync(deadline, { maxSpin });
    expect(now()).toBeGreaterThanOrEqual(deadline);
  }
});

test('sleeps wake in deadline order, ties in order of arrival', async () => {
  const start = now() + 5;
  const offsets = Array.from({ length: 300 }, (_, index) => ((index * 37) % 100) / 20);
  const woken = [];
  await Promise.all(offsets.map((offset, index) => sleepUntil(start + offset).then(() => woken.push(index))));
  expect(woken).toEqual([...offsets.keys()].sort((a, b) => offsets[a] - offsets[b]));
});

test('overdue sleeps let a socket be read and a timer fire', async () => {
  const server = createServer((socket) => socket.end('x')).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const seen = new Set();
  connect(server.address().port, '127.0.0.1').on('data', () => seen.add('data'));
  setTimeout(() => seen.add('timer'), 5);
  for (let turn = 0; turn < 1e6 && seen.size < 2; turn++) await sleep(-1);
  server.close();
  expect(seen.size).toBe(2);
});

test('a signal rejects its own sleep only, and leaves no listener', async () => {
  const controller = new AbortController();
  const { signal } = controller;
  await sleep(1, { signal });
  expect(getEventListeners(signal, 'abort')).toEqual([]);
  const [aborted, other] = [sleep(Infinity, { signal }), sleep(3)];
  controller.abort('why');
  await expect(aborted).rejects.toBe('why');
  await expect(sleep(0, { signal })).rejects.toBe('why');
  await other;
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

test('a pending sleep keeps the process alive unless ref is false', () => {
  const code = `
    import { sleep } from 'tickwright';
    sleep(1e6, { ref: false }).then(() => console.log('never'));
    sleep(1e6, { signal: AbortSignal.timeout(5) }).catch(() => {});
    sleep(0, { ref: false }).then(() => console.log('first'));
    sleep(40).then(() => console.log('second'));`;
  expect(runModule(code)).toBe('first\nsecond');
});

test.skipIf(process.platform === 'win32')('an OS signal does not cut a blocking sleep short', () => {
  const code = `
    import { spawn } from 'node:child_process';
    import { existsSync, rmSync } from 'node:fs';
    import { tmpdir } from 'node:os';
    import { now, sleep, sleepSync } from 'tickwright';
    let signals = 0;
    process.on('SIGUSR2', () => signals++);
    const sent = tmpdir() + '/tickwright-signals-' + process.pid;
    spawn('sh', ['-c', 'for i in 1 2 3 4 5; do kill -USR2 $PPID; sleep 0.02; done; touch "$0"', sent]);
    // It blocks until the last signal has been sent, so each one arrives in a sleep or straight after it.
    let early = 0;
    while (!existsSync(sent)) {
      const start = now();
      sleepSync(70);
      if (now() < start + 70) early++;
    }
    rmSync(sent);
    const handledWhileBlocked = signals;
    await sleep(20);
    // libuv handles signals last in a turn, so a sleep that is overdue in its first turn ends before them.
    await new Promise(setImmediate);
    console.log(early, handledWhileBlocked, signals > 0);`;
  expect(runModule(code, { NO_COLOR: '1', FORCE_COLOR: undefined })).toBe('0 0 true');
});

test('20,000 sleeps share one listener on their signal', async () => {
  const controller = new AbortController();
  const sleeps = Array.from({ length: 20_000 }, () =>
    sleep(1e6, { signal: controller.signal }).catch((why) => why),
  );
  expect(getEventListeners(controller.signal, 'abort')).toHaveLength(1);
  controller.abort('why');
  expect(new Set(await Promise.all(sleeps))).toEqual(new Set(['why']));
});

test('bad arguments are named', async () => {
  await expect(sleep(NaN)).rejects.toThrow(new RangeError('ms must be a number, got NaN'));
  await expect(sleep('5')).rejects.toThrow(new TypeError('ms must be a number, got "5"'));
  await expect(sleep(1, { maxspin: 1 })).rejects.toThrow(/Unknown option "maxspin"/);
  await expect(sleepUntil(1, { signal: {} })).rejects.toThrow(/signal must be an AbortSignal/);
  expect(() => sleepSync(Infinity)).toThrow(/ms must be a number below Infinity/);
  expect(() => sleepSync(1, { maxSpin: -1 })).toThrow(/maxSpin .* got -1/);
});

test.each(['', 'process.versions.bun = "1";'])(
  'a pending frame keeps the process alive, with no store of the code that began the run, until its loop stops (%s)',
  (prelude) => {
    const code = `${prelude}
    const { AsyncLocalStorage } = await import('node:async_hooks');
    const { GameLoop } = await import('tickwright');
    const storage = new AsyncLocalStorage();
    for (const [name, last] of [['a', 2], ['b', 4]]) storage.run(name, () => {
      const loop = new GameLoop({ fps: 100 });
      loop.onFrameStart(({ index }) => index === last && (console.log(name, storage.getStore()), loop.stop()));
      loop.run();
    });
    const slow = new GameLoop({ fps: 0.001 });
    slow.run();
    setTimeout(() => slow.stop(), 5);`;
    expect(runModule(code)).toBe('a undefined\nb undefined');
  },
);
