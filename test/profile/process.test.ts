import { expect, test } from 'vitest';
import { runModule } from '../support/run-node.js';

test.each(['profiler.dispose()', ''])(
  'profilers are freed while the event loop is blocked, after "%s"',
  (end) => {
    const code = `
    import { setFlagsFromString } from 'node:v8';
    import { runInNewContext } from 'node:vm';
    import { Profiler } from 'tickwright';
    setFlagsFromString('--expose-gc');
    const gc = runInNewContext('gc');
    const used = () => (gc(), gc(), process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers);
    const before = used();
    for (let made = 0; made < 100; made++) {
      const profiler = new Profiler();
      profiler.frame();
      ${end};
    }
    console.log((used() - before) / 1e6);`;
    expect(Number(runModule(code))).toBeLessThan(8);
  },
);

const BLOCK_THEN_COMPUTE = `
  import { Profiler } from 'tickwright';
  const profiler = new Profiler({ slowest: 100 });
  const used = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
  profiler.frame();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
  profiler.frame();
  for (const end = used() + 200; used() < end; );
  profiler.frame();
  console.log(JSON.stringify(profiler.report().slowest.sort((a, b) => a.index - b.index)));`;

test.skipIf(process.platform === 'win32' && process.arch === 'arm64')(
  "a frame's CPU time tells waiting from computing",
  () => {
    const [blocked, computed] = JSON.parse(runModule(BLOCK_THEN_COMPUTE, { TICKWRIGHT_BACKEND: 'native' }));
    expect(blocked.cpu).toBeLessThan(50);
    expect(computed.cpu).toBeGreaterThan(50);
    expect(computed.cpu).toBeLessThanOrEqual(computed.time);
  },
);

test('without the addon the CPU time is unknown', () => {
  const frames = JSON.parse(runModule(BLOCK_THEN_COMPUTE, { TICKWRIGHT_BACKEND: 'js' }));
  expect(frames.map(({ cpu }) => cpu)).toEqual([undefined, undefined]);
});

test('a rejection in an async measure that nobody handles is reported once', () => {
  const code = `
    import { Profiler } from 'tickwright';
    process.on('unhandledRejection', (reason) => console.log(reason));
    new Profiler().zone('load').measure(async () => { throw 'lost'; });`;
  expect(runModule(code).trim()).toBe('lost');
});
