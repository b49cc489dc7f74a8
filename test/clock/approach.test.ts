import { expect, test } from 'vitest';
import { Approach } from '../../lib/clock/approach.js';
import { Margin } from '../../lib/clock/margin.js';
import { Scheduler } from '../../lib/clock/scheduler.js';
import { fakePlatform } from '../support/fake-platform.js';

const settings = { maxSpin: 2, ref: true, signal: undefined };

test('a margin follows the wake-ups up and down, and ignores outliers', () => {
  const margin = new Margin(0.25);
  for (const lateness of [0.03, 0.6, 0.05]) {
    for (let wake = 0; wake < 128; wake++) margin.record(wake % 40 === 0 ? 1.9 : lateness);
    expect(margin.value).toBe(lateness);
  }
});

test('a margin learns nothing from preemption, but does from a timer that is always late', () => {
  const after = (lateness) => {
    const margin = new Margin(0.05, 0.1);
    for (let wake = 0; wake < 128; wake++) margin.record(lateness(wake));
    return margin.value;
  };
  expect(after((wake) => (wake % 3 === 0 ? 1.5 : 0.03))).toBe(0.03);
  expect(after((wake) => wake % 16)).toBe(15);
});

test('a margin that leaves no room to sleep shrinks again', () => {
  const margin = new Margin(0.25);
  for (let wake = 0; wake < 64; wake++) margin.record(1.9);
  for (let wake = 0; wake < 2000; wake++) margin.skip();
  expect(margin.value).toBe(0);
});

test.each([0.02, 0.6])('blocking sleeps learn wake-ups that are %s late', (lateness) => {
  const fake = fakePlatform(() => lateness);
  const approach = new Approach(fake);
  for (let frame = 1; frame <= 100; frame++) {
    approach.sleepUntil(frame * 16, 2);
    expect(fake.time - frame * 16).toBeGreaterThanOrEqual(0);
    if (frame > 70) expect(fake.time - frame * 16).toBeLessThan(0.005);
  }
  expect(approach.spun / 100).toBeLessThan(lateness * 2 + 0.05);
});

test.each([0, 0.1])('no sleep spins longer than maxSpin %s', (maxSpin) => {
  let wake = 0;
  const approach = new Approach(fakePlatform(() => (wake++ % 3 ? 0 : 5)));
  for (let frame = 1; frame <= 100; frame++) {
    const before = approach.spun;
    approach.sleepUntil(frame * 16, maxSpin);
    expect(approach.spun - before).toBeLessThanOrEqual(maxSpin + 1e-9);
  }
});

test('an 8 s wait is a few slices and next to no spin', async () => {
  const fake = fakePlatform();
  const approach = new Approach(fake);
  approach.sleepUntil(8000, 2);
  expect(Math.max(...fake.blocks)).toBeLessThanOrEqual(100);
  new Scheduler(fake, approach).sleepUntil(16_000, settings);
  await fake.run();
  expect(fake.time).toBeGreaterThanOrEqual(16_000);
  expect(fake.reads).toBeLessThan(1000);
});

test('a long async sleep does not hold the event loop, whatever maxSpin allows', async () => {
  const fake = fakePlatform();
  new Scheduler(fake, new Approach(fake)).sleepUntil(60_000, { ...settings, maxSpin: Infinity });
  await fake.run();
  expect(fake.time).toBeGreaterThanOrEqual(60_000);
  expect(Math.max(...fake.blocks)).toBeLessThan(1);
});

test('a spin ends when the clock stands still, and the sleep is still not early', () => {
  const fake = fakePlatform();
  Object.assign(fake, { time: 9.99, readCost: 0 });
  new Approach(fake).sleepUntil(10, 2);
  expect(fake.blocks).toEqual([1]);
  expect(fake.time).toBeGreaterThanOrEqual(10);
});

test('where a thread may not block, the error points to the async form', () => {
  expect(() => new Approach({ now: () => 0, block: undefined }).sleepUntil(1, 2)).toThrow(
    /await the async form/,
  );
});

test.each([true, false])(
  '200 loops share one alarm and one spin budget (can block: %s)',
  async (canBlock) => {
    const fake = fakePlatform();
    const approach = new Approach({ now: fake.now, block: canBlock ? fake.block : undefined });
    const scheduler = new Scheduler(fake, approach);
    let early = 0;
    let latest = 0;
    let outOfOrder = 0;
    const loops = Array.from({ length: 200 }, async (_, loop) => {
      for (let deadline = 1 + loop * 0.08; deadline < 1000; deadline += 16) {
        await scheduler.sleepUntil(deadline, settings);
        if (fake.time < deadline) early++;
        if (deadline < latest) outOfOrder++;
        latest = deadline;
      }
    });
    await Promise.all([fake.run(), ...loops]);
    expect([fake.alarms, early, outOfOrder]).toEqual([1, 0, 0]);
    expect(approach.spun).toBeLessThan(115);
  },
);
