import fc from 'fast-check';
import { expect, test } from 'vitest';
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
