import { expect, test } from 'vitest';
import { ManualClock, Stopwatch } from '../../lib/index.js';

test('a blocking sleep jumps to its deadline, and never back', () => {
  const clock = new ManualClock(5);
  clock.sleepUntilSync(20);
  clock.sleepUntilSync(10);
  expect(clock.now()).toBe(20);
});

test('advanceAsync lets promises settle, then runs each sleeper at its own time', async () => {
  const clock = new ManualClock();
  const log = [];
  const nap = async (name, ...deadlines) => {
    await Promise.resolve();
    for (const deadline of deadlines)
      await clock.sleepUntil(deadline).then(() => log.push(`${name}${clock.now()}`));
  };
  nap('a', 30, 40, 101);
  nap('b', 10, 35, 100);
  await clock.advanceAsync(100);
  expect(log).toEqual(['b10', 'a30', 'b35', 'a40', 'b100']);
});

test('advance wakes sleepers, which see its end', async () => {
  const clock = new ManualClock();
  const seen = clock.sleepUntil(10).then(() => clock.now());
  clock.advance(25);
  expect(await seen).toBe(25);
});

test('advanceAsync rejects an uncapped loop, but not a crowd with one deadline', async () => {
  const clock = new ManualClock();
  for (let sleeper = 0; sleeper < 11_000; sleeper++) clock.sleepUntil(1);
  await clock.advanceAsync(1);
  (async () => {
    for (;;) await clock.sleepUntil(clock.now());
  })();
  await expect(clock.advanceAsync(1)).rejects.toThrow(/uncapped/);
});

test('advances add up without drift', () => {
  const clock = new ManualClock();
  for (let frame = 0; frame < 216_000; frame++) clock.advance(1000 / 60);
  expect(clock.now()).toBeCloseTo(3_600_000, 8);
});

test('a bad advance changes nothing', async () => {
  const clock = new ManualClock();
  expect(() => clock.advance(-1)).toThrow(RangeError);
  await expect(clock.advanceAsync('1')).rejects.toThrow(TypeError);
  expect(clock.now()).toBe(0);
});

test('a stopwatch measures elapsed time and laps', () => {
  const source = new ManualClock(100);
  const watch = new Stopwatch({ source });
  source.advance(10);
  expect(watch.lap()).toBe(10);
  source.advance(5);
  expect([watch.lap(), watch.elapsed]).toEqual([5, 15]);
  watch.reset();
  expect([watch.lap(), watch.elapsed]).toEqual([0, 0]);
  expect(() => new Stopwatch({ source: {} })).toThrow(/source must be a TimeSource/);
});
