import { expect, test } from 'vitest';
import { GameLoop, ManualClock, Profiler } from '../../lib/index.js';
import { zonesOf } from './rig.js';

function setUp(options = {}) {
  const source = new ManualClock();
  const profiler = new Profiler({ source, frames: 4 });
  const loop = new GameLoop({ source, profiler, ...options });
  let time = 0;
  const tick = (frames) => {
    for (let frame = 0; frame < frames; frame++) loop.tick(10 * time++);
  };
  return { profiler, loop, tick, spend: (ms) => () => source.advance(ms) };
}

test("a named clock's timers have their own zone, without its systems, and it outlasts the clock", () => {
  const { profiler, loop, tick, spend } = setUp();
  const room = loop.clock.child({ name: 'room 7' });
  loop.clock.after(5, spend(1));
  room.after(5, spend(2));
  room.child().after(5, spend(4));
  room.child().child({ name: 'match' }).after(5, spend(8));
  loop.addSystem({ name: 'physics', hz: 100, clock: room, update: spend(16) });
  tick(3);
  expect(zonesOf(profiler)).toMatchObject({
    timers: { self: 1, total: 15, count: 2 },
    'timers: room 7': { self: 6, count: 2 },
    'timers: room 7/match': { self: 8 },
    physics: { self: 16 },
  });
  room.dispose();
  tick(9);
  expect(zonesOf(profiler)).toHaveProperty(['timers: room 7']);
  profiler.reset();
  expect(Object.keys(zonesOf(profiler)).sort()).toEqual(['sleep', 'timers']);
});

test("a zone that a room's timer leaves open is reported, and a timer may disable the profiler", () => {
  const errors = [];
  const { profiler, loop, tick } = setUp({ onError: ({ message }) => errors.push(message) });
  const room = loop.clock.child({ name: 'room' });
  room.after(5, () => profiler.zone('leak').begin());
  room.after(15, () => Object.assign(profiler, { enabled: false }));
  tick(4);
  expect(errors).toEqual(['Zone "leak" was still open at the end of "timers: room"']);
});

test('only 1,000 clocks get a zone', () => {
  const { profiler, loop, tick, spend } = setUp();
  for (let room = 0; room < 1003; room++) loop.clock.child({ name: `room ${room}` }).after(5, spend(1));
  tick(3);
  expect(profiler.report().zones).toHaveLength(1002);
  expect(zonesOf(profiler).timers.self).toBe(3);
});

test('clocks with the same name share one row in a slow frame, as they do in the window', () => {
  const { profiler, loop, tick, spend } = setUp();
  for (const ms of [2, 3]) loop.clock.child().child({ name: 'room' }).after(5, spend(ms));
  tick(3);
  const { clocks, slowest } = profiler.report();
  expect(clocks).toMatchObject([{ name: 'room', max: 5 }]);
  expect(slowest[0].clocks).toEqual([{ name: 'room', time: 5 }]);
});
