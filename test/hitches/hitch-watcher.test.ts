import fc from 'fast-check';
import { afterEach, expect, test } from 'vitest';
import { samplesIn } from '../../lib/hitches/hitch-finder.js';
import { HitchWatcher } from '../../lib/hitches/hitch-watcher.js';

const call = (name) => [{ name, url: 'game.js', line: 1, column: 1 }];
const watchers = [];
afterEach(() => Promise.all(watchers.splice(0).map((watcher) => watcher.dispose())));

/** A watcher on simulated time, with a sample every 10 ms. A collection takes 1 ms. */
function simulate() {
  let pending = [];
  const world = { time: 0, kept: [], collections: [], mostPending: 0 };
  const start = (_, deliver, neededFrom) => {
    const collect = () => {
      const samples = pending.filter(({ time }) => time >= neededFrom());
      pending = [];
      world.collections.push(world.time);
      deliver(samples, world.time++);
    };
    return { isSynchronous: true, collect, stop: async () => collect() };
  };
  const watcher = new HitchWatcher(
    () => world.time,
    25,
    start,
    (sample) => world.kept.push(sample),
  );
  watchers.push(watcher);
  const spend = (ms, stack) => {
    for (let time = Math.ceil(world.time / 10) * 10; time < world.time + ms; time += 10)
      pending.push({ time, readStack: () => stack });
    world.time += ms;
    world.mostPending = Math.max(world.mostPending, pending.length);
  };
  /** A frame under `runSync`. Returns how late the next one begins. */
  const frame = (work, name = 'update', period = 20) => {
    const due = world.time + period;
    watcher.beginFrame(world.time);
    spend(work, call(name));
    watcher.endWork(world.time, Math.max(due, world.time));
    if (world.time < due) {
      watcher.waitBegins(due, true);
      spend(Math.max(due - world.time, 0), call('wait'));
      watcher.waitEnded();
    }
    return world.time - due;
  };
  const times = () => {
    watcher.flush();
    return timesOf(world.kept);
  };
  return { world, watcher, spend, frame, times };
}

function timesOf(samples) {
  const times = {};
  for (const { start, end, stack } of samples)
    times[stack[0].name] = (times[stack[0].name] ?? 0) + end - start;
  return times;
}

test('a slow frame gets its whole time, the others get none, and no collection delays a frame', () => {
  const work = fc.oneof(fc.integer({ min: 0, max: 25 }), fc.integer({ min: 26, max: 400 }));
  fc.assert(
    fc.property(fc.array(work, { maxLength: 30 }), (works) => {
      const { frame, times } = simulate();
      for (const [at, ms] of works.entries()) expect(frame(ms, `f${at}`)).toBe(Math.max(ms - 20, 0));
      expect(times()).toEqual(
        Object.fromEntries(works.flatMap((ms, at) => (ms > 25 ? [[`f${at}`, ms]] : []))),
      );
    }),
  );
});

test('a collection waits for a frame with enough idle time', () => {
  const { world, frame } = simulate();
  frame(100);
  for (let at = 0; at < 95; at++) frame(19);
  expect(world.collections).toEqual([]);
  frame(5);
  expect(world.collections).toEqual([2005]);
});

test('it collects once a minute with no hitch, and once soon after a hitch', () => {
  const { world, watcher, frame } = simulate();
  while (world.time < 150_000) {
    frame(5);
    watcher.flush();
  }
  frame(100);
  while (world.time < 200_000) frame(5);
  expect(world.collections).toEqual([60_005, 120_005, 150_145]);
});

test.each([
  ['with idle time', ({ frame }) => frame(5), 6010],
  ['with no idle time', ({ frame }) => frame(20), 7010],
  [
    'while disabled',
    ({ watcher, world, spend }) => [watcher.endWork(world.time, Infinity), spend(20, call('a'))],
    7010,
  ],
])('samples do not pile up %s, even if the event loop never turns', (_, step, most) => {
  const simulation = simulate();
  for (let at = 0; at < 10_000; at++) step(simulation);
  expect(simulation.world.mostPending).toBeLessThan(most);
  expect(simulation.world.kept).toEqual([]);
});

test('a blocking wait for a frame is no hitch, however late it ends', () => {
  const { world, watcher, spend, frame, times } = simulate();
  watcher.endWork(0, 20);
  spend(100, call('present'));
  watcher.waitBegins(120, true);
  spend(5000, call('wait'));
  watcher.waitEnded();
  spend(20, call('preempted'));
  frame(1);
  expect(times()).toEqual({ present: 100 });
  expect(world.kept.at(-1).end).toBe(100);
});

test('a report in the middle of a frame loses none of its samples', () => {
  const { world, watcher, spend, frame, times } = simulate();
  frame(100, 'first');
  watcher.beginFrame(world.time);
  spend(20, call('early'));
  watcher.flush();
  spend(99, call('late'));
  watcher.endWork(world.time, Infinity);
  expect(times()).toEqual({ first: 100, early: 30, late: 90 });
});

const IDLE = [];
const GC = undefined;
test.each([
  [
    'a collection counts toward the call that it interrupted',
    { 0: GC, 10: call('a'), 20: GC, 30: call('b') },
    40,
    { a: 30, b: 10 },
  ],
  ['a stop belongs to no function', { 0: call('a'), 5000: call('b') }, 5001, {}],
  ['a stop before the first sample does not either', { 5000: call('b') }, 5001, {}],
  [
    'a short callback in a pause is not its cause',
    { 0: IDLE, 10: call('a'), 20: IDLE, 30: call('b'), 40: call('b') },
    50,
    { b: 20 },
  ],
])('between frames, %s', (_, stacks, end, expected) => {
  const samples = Object.entries(stacks).map(([time, stack]) => ({
    time: Number(time),
    readStack: () => stack,
  }));
  expect(timesOf(samplesIn({ start: 0, end, betweenFrames: true }, samples, 25))).toEqual(expected);
});

test('a very long hitch keeps its time in a bounded number of samples', () => {
  const { world, frame, times } = simulate();
  frame(600_000);
  expect(times()).toEqual({ update: 600_000 });
  expect(world.kept.length).toBeLessThanOrEqual(1000);
});
