// The real sleeps, limiter and loop, in simulated time on models of each system's timer.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ModelThread, paceModel, TIMER_MODELS } from '../../bench/models/timer-models.js';
import { realTime } from '../../lib/clock/real-time.js';
import { FrameLimiter, GameLoop } from '../../lib/index.js';
import { jsSleeps } from '../../lib/platform/js-sleep.js';
import { NODE_TIMER, Wait } from '../../lib/platform/wait.js';

const NAMES = Object.keys(TIMER_MODELS);

function rig(name = 'Linux', seed = 1) {
  const thread = new ModelThread(TIMER_MODELS[name], seed);
  return { thread, source: realTime(thread) };
}

/** Runs `count` sleepers with evenly spread phases for two seconds, and counts their faults. */
async function stagger({ thread, source }, count, period, options) {
  const start = thread.time;
  const faults = { early: 0, outOfOrder: 0 };
  let latest = 0;
  const loops = Array.from({ length: count }, async (_, loop) => {
    for (let deadline = start + (period * (loop + 1)) / count; deadline < start + 2000; deadline += period) {
      const overdue = deadline < thread.time;
      await source.sleepUntil(deadline, options);
      if (thread.time < deadline) faults.early++;
      if (deadline < latest && !overdue) faults.outOfOrder++;
      latest = deadline;
    }
  });
  await Promise.all([thread.run(), ...loops]);
  return { ...faults, held: thread.held / (thread.time - start) };
}

describe.each(NAMES.filter((name) => /at best|at worst|every core|macOS, (?!the)|Linux/.test(name)))(
  '%s',
  (name) => {
    test.each([
      [60, 0.99],
      [144, 0.99],
      [240, 0.95],
    ])('at %s fps, a share of %s of the intervals is within 50 µs', async (fps, share) => {
      for (const blocking of [false, true]) {
        const { thread, source } = rig(name);
        const { within50, spinning } = await paceModel(thread, new FrameLimiter({ fps, source }), {
          fps,
          blocking,
        });
        expect(within50).toBeGreaterThanOrEqual(share);
        expect((spinning * 1000) / fps).toBeLessThan(0.75);
      }
    });
  },
);

test.each([60, 144, 240])(
  'on Windows with every core busy, only the hint gives the full %s fps',
  async (fps) => {
    const rate = async (name, options) => {
      const { thread, source } = rig(name);
      const limiter = new FrameLimiter({ fps, source, maxSpin: options.maxSpin });
      return (await paceModel(thread, limiter, { fps, frames: 600, ...options })).fps / fps;
    };
    for (const options of [{}, { blocking: true }, { maxSpin: 0 }]) {
      expect(await rate('Windows, every core busy', options)).toBeCloseTo(1, 3);
      expect(await rate('Windows, busy, hints off', options)).toBeLessThan(0.9);
    }
  },
);

test('on Windows, only the last part of a long sleep raises the priority', async () => {
  const { thread, source } = rig('Windows, at best');
  const slept = source.sleepUntil(thread.time + 5000);
  expect(thread.alarmWait[Wait.Hint]).toBe(0);
  await Promise.all([slept, thread.run()]);
  expect(thread.alarmWait[Wait.Hint]).toBe(1);
});

test.each([
  ['Chromium on Windows, on mains', 240],
  ['macOS, default', 60],
])('on %s at %s fps, 99 intervals in 100 are within 50 µs for any seed', async (name, fps) => {
  for (const seed of [1, 2, 3, 4, 5]) {
    const { thread, source } = rig(name, seed);
    const { within50 } = await paceModel(thread, new FrameLimiter({ fps, source }), { fps });
    expect(within50).toBeGreaterThanOrEqual(0.99);
  }
});

test.each([50, 100, 125])(
  'at %s fps, where each deadline has the same place between two ticks',
  async (fps) => {
    const { thread, source } = rig('Windows, at best');
    const { within50 } = await paceModel(thread, new FrameLimiter({ fps, source }), { fps });
    expect(within50).toBeGreaterThanOrEqual(0.99);
  },
);

test.each(NAMES)(
  '%s: ten staggered 60 Hz sleepers hold the thread for at most three tenths of the time',
  async (name) => {
    const model = rig(name);
    const { held, ...faults } = await stagger(model, 10, 1000 / 60);
    expect(faults).toEqual({ early: 0, outOfOrder: 0 });
    expect(held).toBeLessThanOrEqual(0.3);
  },
);

test('any number of sleepers share one alarm, keep their order and stay within both limits on holding', async () => {
  const conditions = fc.record({
    name: fc.constantFrom(...NAMES),
    seed: fc.integer({ min: 1, max: 1e6 }),
    count: fc.constantFrom(1, 3, 40, 200),
    period: fc.double({ min: 16, max: 300, noNaN: true }),
    maxSpin: fc.constantFrom(0, 0.3, 2, 20),
  });
  const property = fc.asyncProperty(conditions, async ({ name, seed, count, period, maxSpin }) => {
    const model = rig(name, seed);
    const { held, ...faults } = await stagger(model, count, period, { maxSpin });
    expect([faults, model.thread.alarms]).toEqual([{ early: 0, outOfOrder: 0 }, 1]);
    expect(held).toBeLessThanOrEqual(0.3);
    // Only the OS can end a nap, and macOS may end one up to a quarter late.
    expect(model.thread.longestHold).toBeLessThanOrEqual(
      maxSpin * (name.startsWith('macOS') ? 1.25 : 1) + (maxSpin && 0.1),
    );
  });
  await fc.assert(property, { numRuns: 40 });
});

describe('on ticks of 15.625 ms, with 8 ms of work', () => {
  const windows = TIMER_MODELS['Windows, the fallback'];
  const options = { fps: 60, work: 8, steady: true };

  test('the fallback keeps 60 fps, and never holds the thread for longer than maxSpin', async () => {
    const thread = new ModelThread(windows);
    const limiter = new FrameLimiter({ fps: 60, source: realTime(thread) });
    expect((await paceModel(thread, limiter, options)).fps).toBeCloseTo(60, 1);
    expect(limiter.stats.missed).toBe(0);
    expect(thread.longestHold).toBeLessThanOrEqual(2);
  });

  test('a system that was not known to have such ticks learns not to nap', async () => {
    const thread = new ModelThread({ ...windows, traits: TIMER_MODELS['macOS, the fallback'].traits });
    const limiter = new FrameLimiter({ fps: 60, source: realTime(thread) });
    await paceModel(thread, limiter, { ...options, frames: 60 });
    thread.longestHold = 0;
    expect((await paceModel(thread, limiter, options)).fps).toBeCloseTo(60, 1);
    expect(thread.longestHold).toBeLessThanOrEqual(2);
  });
});

test.each(['run', 'runSync'])('GameLoop.%s starts each frame at the end of the spin', async (method) => {
  const { thread, source } = rig('Windows, at worst');
  const loop = new GameLoop({ fps: 144, source });
  const frames = [];
  loop.onFrameStart(({ index, late }) => {
    frames.push({ late, time: thread.time });
    if (index === 500) loop.stop();
  });
  await Promise.all([loop[method](), thread.run()]);
  const lateness = frames.map(({ time }, index) => time - frames[0].time - (index * 1000) / 144);
  expect(Math.min(...lateness)).toBeGreaterThan(-0.001);
  expect(frames.filter(({ late }, index) => late < 0.001 && lateness[index] < 0.001).length).toBeGreaterThan(
    490,
  );
});

test.each([0, 0.1])('no blocking sleep spins longer than maxSpin %s', (maxSpin) => {
  for (const name of ['Linux', 'Windows, at worst', 'macOS, default']) {
    const { thread, source } = rig(name);
    for (let deadline = 1016; deadline < 3000; deadline += 16) {
      const before = thread.spun;
      source.sleepUntilSync(deadline, { maxSpin });
      expect(thread.spun - before).toBeLessThanOrEqual(maxSpin + 1e-9);
      expect(thread.time).toBeGreaterThanOrEqual(deadline);
    }
  }
});

test.each([false, true])(
  'the hint and the early wake-up last for 30 s after a late wake-up (blocking: %s)',
  async (blocking) => {
    let delay = 0;
    const fires = (time, ms) => time + ms + (ms > 5 ? delay : 0);
    const thread = new ModelThread({ ...TIMER_MODELS.Linux, fires });
    const source = realTime(thread);
    const wait = blocking ? thread.blockingWait : thread.alarmWait;
    const sleep = (deadline) =>
      blocking ? source.sleepUntilSync(deadline) : Promise.all([source.sleepUntil(deadline), thread.run()]);
    /** Sleeps for some frames. Returns whether the hint is on, and how late a frame is whose wake-up is 0.9 ms late. */
    const afterFrames = async (count) => {
      for (let frame = 0; frame < count; frame++) await sleep(thread.time + 16);
      const deadline = thread.time + 16;
      delay = 0.9;
      const slept = sleep(deadline);
      delay = 0;
      await slept;
      return { hint: wait[Wait.Hint] === 1, late: thread.time - deadline > 0.5 };
    };
    expect(await afterFrames(100)).toEqual({ hint: false, late: true });
    delay = 3;
    await sleep(thread.time + 16);
    delay = 0;
    expect(await afterFrames(1800)).toEqual({ hint: true, late: false });
    expect(await afterFrames(100)).toEqual({ hint: false, late: true });
  },
);

test.each([
  ['Linux', 0.2],
  ['macOS, critical', 0.25],
  ['macOS, the fallback', 0.8],
])('on %s, a frame holds the event loop for at most %s ms at a time', async (name, most) => {
  const { thread, source } = rig(name);
  await paceModel(thread, new FrameLimiter({ fps: 60, source }), { fps: 60, frames: 300 });
  expect(thread.longestHold).toBeLessThan(most);
});

test('a long blocking sleep is cut into slices, and hardly spins', () => {
  const { thread, source } = rig();
  source.sleepUntilSync(9000);
  expect(thread.longestBlock).toBeCloseTo(100);
  expect(thread.spun).toBeLessThan(0.2);
});

test('a long async sleep does not hold the event loop, whatever maxSpin allows', async () => {
  const { thread, source } = rig();
  await Promise.all([source.sleepUntil(60_000, { maxSpin: Infinity }), thread.run()]);
  expect(thread.time).toBeCloseTo(60_000, 2);
  expect(thread.held).toBeLessThan(2);
});

test('a clock that stands still is not spun on, and the sleep is still not early', async () => {
  const thread = new ModelThread(TIMER_MODELS.Linux);
  const now = () => Math.floor(thread.time);
  const source = realTime({ timer: thread.timer, now, ...jsSleeps({ ...thread, now }) });
  source.sleepUntilSync(1001);
  await Promise.all([source.sleepUntil(1003), thread.run()]);
  expect([source.now() >= 1003, thread.spun]).toEqual([true, 0]);
});

test('where a thread may not block, the error points to the async form', () => {
  expect(() => rig('Chromium on Windows, on mains').source.sleepUntilSync(1)).toThrow(/await the async form/);
});

test('a first sleep until -Infinity ends, and so does the one behind it', async () => {
  const { thread, source } = rig();
  const deadlines = [-Infinity, thread.time + 5];
  const ended = [];
  const sleeps = deadlines.map((deadline) => source.sleepUntil(deadline).then(() => ended.push(deadline)));
  await Promise.all([thread.run(), ...sleeps]);
  expect(ended).toEqual(deadlines);
});

test.each([60, 120, 144, 165])(
  'at %s fps, the fallback naps and hardly spins after a timeout that is always early',
  async (fps) => {
    const thread = new ModelThread({ ...TIMER_MODELS.Linux, traits: NODE_TIMER, addon: false });
    const limiter = new FrameLimiter({ fps, source: realTime(thread) });
    const { spinning, within50 } = await paceModel(thread, limiter, { fps, frames: 1000, work: 0 });
    expect((spinning * 1000) / fps).toBeLessThan(0.1);
    expect(within50).toBeGreaterThanOrEqual(0.99);
  },
);
