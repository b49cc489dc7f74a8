import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ModelThread, TIMER_MODELS } from '../../bench/models/timer-models.js';
import { realTime, wakeUpOn } from '../../lib/clock/real-time.js';

function rig(name = 'Linux') {
  const thread = new ModelThread(TIMER_MODELS[name]);
  const source = realTime(thread);
  return { thread, source, wakeUp: (wake) => wakeUpOn(source, wake, expect.unreachable) };
}

test('each wake-up that is still set wakes once, in order and not early, whatever was set or cancelled before', async () => {
  const change = fc.record({
    index: fc.nat(3),
    delay: fc.option(fc.constantFrom(-1, 0.01, 1, 1, 5, 16, 250), { nil: undefined }),
    maxSpin: fc.constantFrom(0, 2),
  });
  const names = fc.constantFrom(...Object.keys(TIMER_MODELS));
  const property = fc.asyncProperty(names, fc.array(change), async (name, changes) => {
    const { thread, wakeUp } = rig(name);
    const start = thread.time;
    const pending = new Map();
    const woken = [];
    const wakeUps = [0, 1, 2, 3].map((index) =>
      wakeUp(() => woken.push({ index, early: thread.time < pending.get(index) })),
    );
    for (const { index, delay, maxSpin } of changes) {
      pending.delete(index);
      if (delay === undefined) wakeUps[index].cancel();
      else wakeUps[index].set(pending.set(index, start + delay).get(index), maxSpin);
    }
    await thread.run();
    expect(woken).toEqual(
      [...pending].sort((a, b) => a[1] - b[1]).map(([index]) => ({ index, early: false })),
    );
  });
  await fc.assert(property);
});

test('a wake-up that keeps setting itself overdue does not starve another', async () => {
  const { thread, wakeUp } = rig();
  const order = [];
  const eager = wakeUp(() => order.push('eager') < 4 && eager.set(-Infinity, 2));
  eager.set(-Infinity, 2);
  wakeUp(() => order.push('other')).set(0, 2);
  await thread.run();
  expect(order).toEqual(['eager', 'other', 'eager', 'eager']);
});

test('of wake-ups that are due together, the first can cancel or move the others', async () => {
  const { thread, wakeUp } = rig();
  const times = [];
  const [cancelled, moved] = [0, 1].map(() => wakeUp(() => times.push(Math.round(thread.time))));
  const first = wakeUp(() => {
    cancelled.cancel();
    moved.set(1020, 2);
  });
  for (const each of [first, cancelled, moved]) each.set(1010, 2);
  await thread.run();
  expect(times).toEqual([1020]);
});

test('a wake that throws loses no other sleep', async () => {
  const { thread, source, wakeUp } = rig();
  wakeUp(() => {
    throw new Error('oops');
  }).set(1010, 2);
  const sleeps = [source.sleepUntil(1010), source.sleepUntil(1020)];
  await expect(thread.run()).rejects.toThrow('oops');
  await Promise.all([thread.run(), ...sleeps]);
  expect(thread.time).toBeCloseTo(1020, 1);
});

test('with maxSpin 0, a wake-up never holds the thread', async () => {
  const { thread, wakeUp } = rig();
  let frames = 0;
  const next = wakeUp(() => ++frames < 100 && next.set(thread.time + 1, 0));
  next.set(1001, 0);
  await thread.run();
  expect([frames, thread.held]).toEqual([100, 0]);
});

test('a blocking sleep leaves a pending wake-up as it was', async () => {
  const { thread, source, wakeUp } = rig();
  const times = [];
  wakeUp(() => times.push(thread.time)).set(1016, 2);
  source.sleepUntilSync(1005);
  await thread.run();
  expect(times).toEqual([expect.closeTo(1016, 1)]);
});

describe.each(['Linux', 'Windows, at worst', 'macOS, critical'])(
  'on %s, with 60 µs of code to end each wait',
  (name) => {
    /** Returns the median lateness of that code's start, and of what follows the wait, once the plan has learned. */
    async function lateness(wait) {
      const thread = new ModelThread(TIMER_MODELS[name]);
      const source = realTime(thread);
      const starts = [];
      const ends = [];
      const sleeps = async () => {
        for (let deadline = 1016; deadline < 9000; deadline += 16) {
          await wait(source, deadline, (time) => {
            expect(time).toBeGreaterThanOrEqual(deadline);
            starts.push(thread.time - deadline);
            thread.time += 0.06;
          });
          ends.push(thread.time - deadline);
        }
      };
      let done = false;
      const slept = sleeps().finally(() => (done = true));
      while (!done) await thread.run();
      await slept;
      expect(Math.min(...ends)).toBeGreaterThanOrEqual(0);
      const median = (values) => values.slice(-101).sort((a, b) => a - b)[50];
      return { start: median(starts), earliestStart: Math.min(...starts), end: median(ends) };
    }

    const awaiting = (onlyResolves) => (source, deadline, end) =>
      new Promise((resolve) =>
        wakeUpOn(source, (time) => resolve(end(time)), undefined, onlyResolves).set(deadline, 2),
      );
    const blocking = (source, deadline, end) => wakeUpOn(source, expect.unreachable).block(deadline, 2, end);

    test.each([
      ['a wake-up that only resolves', awaiting(true)],
      ['a blocking wait', blocking],
    ])('%s runs it before the deadline, and ends on time', async (_, wait) => {
      const { start, end } = await lateness(wait);
      expect(start).toBeLessThan(-0.05);
      expect(end).toBeLessThan(0.005);
    });

    test("a wake-up that may run the user's code never runs it early", async () => {
      expect((await lateness(awaiting(false))).earliestStart).toBeGreaterThanOrEqual(0);
    });
  },
);
