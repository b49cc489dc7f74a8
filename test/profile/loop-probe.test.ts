import { expect, test } from 'vitest';
import { GameLoop, ManualClock, Profiler } from '../../lib/index.js';
import { zonesOf } from './rig.js';

function game(options = {}) {
  const source = new ManualClock();
  const profiler = new Profiler({ source });
  const loop = new GameLoop({ fps: 50, source, profiler, ...options });
  const add = (name, ms, more = {}) => loop.addSystem({ name, update: () => source.advance(ms), ...more });
  const run = (frames) => {
    const last = loop.stats.frames + frames;
    const stopper = loop.onFrameEnd(() => loop.stats.frames === last && loop.stop());
    loop.runSync();
    stopper.dispose();
  };
  return { source, profiler, loop, add, run };
}

test('a loop times its systems, timers, listeners and sleep', () => {
  const { source, profiler, loop, add, run } = game();
  add('physics', 2, { hz: 100 });
  add('render', 3);
  loop.clock.every(20, () => source.advance(1));
  loop.onFrameStart(() => source.advance(0.5));
  run(11);
  expect(zonesOf(profiler)).toMatchObject({
    physics: { count: 20, total: 40, p50: 4 },
    render: { count: 11, total: 33 },
    timers: { count: 11, total: 10, self: 10 },
    listeners: { total: 5.5 },
    sleep: { count: 10, p50: 11.5 },
  });
  expect(profiler.report().frames).toMatchObject({ count: 11, fps: 50, p50: 20, missed: 0 });
});

test('a hitch is found under the index the loop gave it, with the slots it cost', () => {
  const { source, profiler, loop, add, run } = game();
  add('ai', 0, { update: () => source.advance(loop.stats.frames === 7 ? 65 : 1) });
  run(700);
  const [worst] = profiler.report().slowest;
  expect([worst.index, worst.time, worst.zones[0].name]).toEqual([7, 65, 'ai']);
  const { traceEvents } = JSON.parse(profiler.toTrace());
  expect(traceEvents.find(({ args }) => args.index === 7).args.missed).toBe(2);
});

test('neither loading nor the time between two runs is a frame', () => {
  const { source, profiler, run } = game();
  profiler.zone('load').measure(() => source.advance(3000));
  run(3);
  source.advance(9000);
  run(3);
  expect(profiler.report().frames).toMatchObject({ count: 6, max: 20, fps: 50 });
});

test('a zone in an event handler comes out of the sleep, and stop() ends the frame', async () => {
  const { source, profiler, loop } = game();
  const running = loop.run();
  await source.advanceAsync(5);
  profiler.zone('socket').measure(() => source.advance(4));
  await source.advanceAsync(13);
  loop.stop();
  await running;
  expect(zonesOf(profiler)).toMatchObject({ socket: { total: 4 }, sleep: { total: 22, self: 18 } });
  expect(profiler.report().frames.count).toBe(2);
});

test('tick may run inside a zone', () => {
  const { source, profiler, loop, add } = game({ fps: undefined });
  add('render', 3);
  for (let frame = 0; frame < 3; frame++) {
    profiler.zone('engine').measure(() => loop.tick(source.now()));
    source.advance(7);
  }
  expect(zonesOf(profiler)).toMatchObject({ engine: { total: 6, self: 0 }, render: { total: 6 } });
});

test.each([undefined, 50])('systems with hz %s share a zone, which outlasts the last of them', (hz) => {
  const { profiler, loop, add, run } = game();
  const room = loop.clock.child();
  const first = add('room', 1, { hz });
  add('room', 2, { hz, clock: room.child() });
  run(3);
  expect(zonesOf(profiler).room.p50).toBe(3);
  first.dispose();
  first.dispose();
  room.clear();
  expect(zonesOf(profiler)).toHaveProperty('room');
  room.dispose();
  expect(() => add('room', 1, { hz, clock: room })).toThrow(/disposed/);
  run(3);
  expect(zonesOf(profiler).room.max).toBe(3);
  profiler.reset();
  expect(zonesOf(profiler)).not.toHaveProperty('room');
});

test.each([undefined, 50])(
  'a system with hz %s may end itself, toggle the profiler or end the loop',
  (hz) => {
    const { profiler, loop, add, run } = game();
    const once = add('once', 0, { hz, update: () => once.dispose() });
    const toggle = add('toggle', 0, {
      hz,
      update: () => Object.assign(profiler, { enabled: !profiler.enabled }),
    });
    run(7);
    toggle.dispose();
    profiler.enabled = true;
    add('quit', 0, { hz, update: () => loop.dispose() });
    loop.runSync();
    expect(zonesOf(profiler).quit.count).toBe(1);
    profiler.reset();
    expect(Object.keys(zonesOf(profiler)).sort()).toEqual(['listeners', 'sleep', 'timers']);
  },
);

test('errors of systems, of open zones and of budget listeners go to onError, and timing goes on', () => {
  const errors = [];
  const { source, profiler, loop, add, run } = game({ onError: (error) => errors.push(error.message) });
  const inner = profiler.zone('inner');
  const fail = (message) => {
    throw new Error(message);
  };
  add('throws', 0, { update: () => fail(String(inner.begin() ?? 'system')) });
  add('leaks', 0, { update: () => inner.begin() });
  add('render', 3);
  loop.clock.after(0, () => inner.begin());
  profiler.zone('render').budget = 1;
  profiler.onOverBudget(() => fail('budget'));
  run(1);
  expect(errors).toEqual([
    'Zone "inner" was still open at the end of "timers"',
    'system',
    'Zone "inner" was still open at the end of "leaks"',
    'budget',
  ]);
  expect([source.now(), zonesOf(profiler).render.self, inner.last]).toEqual([3, 3, 0]);
});

test.each([{}, null, true])('%j is no profiler', (profiler) => {
  expect(() => new GameLoop({ profiler })).toThrow(/profiler must be a Profiler, got/);
});

test.each(['start', 'end'])(
  "under '%s', presenting has a zone, and neither it nor the wait before it is work",
  (pace) => {
    const { source, profiler, loop, add, run } = game({ pace });
    add('render', 0, { update: () => source.advance(loop.stats.frames === 0 ? 8 : 3) });
    loop.onPresent(() => source.advance(2));
    run(21);
    expect(zonesOf(profiler)).toMatchObject({
      present: { count: 21, total: expect.closeTo(42) },
      sleep: { p50: expect.closeTo(17) },
    });
    const { sleep, present } = zonesOf(profiler);
    expect(sleep.total - sleep.self).toBeCloseTo(present.total);
    expect(profiler.report().work).toMatchObject({ p50: expect.closeTo(3), max: expect.closeTo(8) });
  },
);

test("under 'end', the last frame's wait for its deadline is sleep too", () => {
  const { source, profiler, loop, add, run } = game({ pace: 'end' });
  add('render', 0, { update: () => source.advance(loop.stats.frames === 0 ? 8 : 3) });
  run(3);
  const { traceEvents } = JSON.parse(profiler.toTrace());
  expect(traceEvents.filter(({ name }) => name === 'sleep').at(-1).dur).toBeCloseTo(6050);
});
