import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FrameLimiter, ManualClock } from '../../lib/index.js';

function rig(options = {}) {
  const source = new ManualClock(1000);
  const limiter = new FrameLimiter({ ...options, source });
  const run = (count, work = () => 0) =>
    Array.from({ length: count }, (_, index) => {
      const frame = limiter.waitSync();
      source.advance(work(index));
      return frame;
    });
  return { source, limiter, run };
}

const rateOf = (frames) => ((frames.length - 1) * 1000) / (frames.at(-1).time - frames[0].time);
const jitter = (index) => Math.sin(index * 12.9898) * 0.2;

test('the first wait does not sleep', async () => {
  expect(await rig().limiter.wait()).toEqual({
    index: 0,
    deadline: 1000,
    time: 1000,
    timestamp: 1000,
    delta: 0,
    late: 0,
    missed: 0,
    dropped: 0,
    work: 0,
  });
});

test('a frame says how late it began, and endFrame fills in its work', () => {
  const { source, limiter, run } = rig({ fps: 100 });
  run(1, () => 13);
  const frame = limiter.waitSync();
  source.advance(2);
  limiter.endFrameSync();
  expect(frame).toMatchObject({ deadline: 1010, time: 1013, timestamp: 1013, late: 3, work: 2 });
});

test.each([60, 144, 60000 / 1001])('%s fps is that rate, with no running sum', (fps) => {
  expect(rig({ fps }).run(100_001).at(-1).deadline).toBe(1000 + (100_000 * 1000) / fps);
});

test('work is inside the period', () => {
  expect(
    rig({ fps: 20 })
      .run(4, () => 20)
      .map((frame) => frame.delta),
  ).toEqual([0, 50, 50, 50]);
  expect(rateOf(rig({ fps: 60 }).run(500, () => 1000 / 60))).toBeCloseTo(60, 6);
});

test('an hour of idle frames leaves memory flat', () => {
  const { limiter } = rig();
  const heapAfter = (frames) => {
    for (let frame = 0; frame < frames; frame++) limiter.waitSync();
    globalThis.gc();
    return process.memoryUsage().heapUsed;
  };
  expect(-heapAfter(10_000) + heapAfter(216_000)).toBeLessThan(500_000);
});

describe('when late', () => {
  test.each([
    [undefined, 50],
    ['vsync', 30],
    ['skip', 50],
    ['reset', 50],
    ['burst', 50],
  ])('%s makes 20 ms of work %s fps', (whenLate, fps) => {
    expect(rateOf(rig({ whenLate }).run(200, () => 20))).toBeCloseTo(fps, 6);
  });

  test.each([
    [
      'vsync',
      [
        [1040, 1040, 3],
        [1050, 1050, 0],
      ],
    ],
    [
      'skip',
      [
        [1030, 1035, 2],
        [1040, 1040, 0],
      ],
    ],
    [
      'reset',
      [
        [1035, 1035, 2],
        [1045, 1045, 0],
      ],
    ],
    [
      'burst',
      [
        [1010, 1035, 0],
        [1020, 1035, 0],
      ],
    ],
  ])('%s after a hitch', (whenLate, expected) => {
    const frames = rig({ fps: 100, whenLate }).run(3, (index) => (index === 0 ? 35 : 0));
    expect(frames.slice(1).map(({ deadline, time, missed }) => [deadline, time, missed])).toEqual(expected);
  });

  test('burst makes up at most 250 ms', () => {
    const frames = rig({ fps: 100, whenLate: 'burst' }).run(40, (index) => (index === 0 ? 5000 : 0));
    expect(frames[1]).toMatchObject({ deadline: 5750, missed: 474 });
    expect(frames.filter((frame) => frame.time === 6000)).toHaveLength(26);
  });

  test('frames and misses account for every slot, and no frame is early', () => {
    const works = fc.array(fc.double({ min: 0, max: 400, noNaN: true }), { minLength: 1 });
    const policy = fc.constantFrom('vsync', 'skip', 'burst');
    fc.assert(
      fc.property(
        works,
        policy,
        fc.integer({ min: 1, max: 500 }),
        fc.integer({ min: 1, max: 3 }),
        (work, whenLate, fps, swapInterval) => {
          const { limiter, run } = rig({ fps, whenLate, swapInterval });
          const frames = run(work.length, (index) => work[index]);
          const { frames: count, missed } = limiter.stats;
          expect(frames.at(-1).deadline).toBe(1000 + ((count - 1 + missed) * swapInterval * 1000) / fps);
          expect(frames.every((frame) => frame.time >= frame.deadline)).toBe(true);
        },
      ),
    );
  });
});

describe("swapInterval 'auto'", () => {
  test('steps 60, 30, 20 and back, and not for a lone hitch', () => {
    const { limiter, run } = rig({ swapInterval: 'auto' });
    run(200, (index) => (index % 50 === 0 ? 100 : 5));
    expect(limiter.swapInterval).toBe(1);
    for (const [work, fps] of [
      [20, 30],
      [40, 20],
      [20, 30],
      [5, 60],
    ]) {
      expect(rateOf(run(150, () => work).slice(100))).toBeCloseTo(fps, 6);
    }
  });

  test('does not flap under a load that comes and goes', () => {
    const { limiter, run } = rig({ swapInterval: 'auto' });
    const intervals = [];
    run(3000, (index) => {
      intervals.push(limiter.swapInterval);
      return index % 50 < 40 ? 10 : 20;
    });
    expect(
      intervals.filter((interval, index) => index > 0 && interval !== intervals[index - 1]).length,
    ).toBeLessThan(5);
  });
});

describe('poll', () => {
  const passed = (fps, hz, count) => {
    const { limiter } = rig({ fps });
    for (let index = 0; index < count; index++) limiter.poll(-5e6 + (index * 1000) / hz + jitter(index));
    return limiter.stats;
  };

  test.each([59.94, 60, 60.4])(
    'a 60 cap passes every frame of a jittery %s Hz display for ten minutes',
    (hz) => {
      expect(passed(60, hz, 36_000)).toEqual({ frames: 36_000, missed: 0 });
    },
  );

  test.each([
    [60, 119.88, 2],
    [30, 60.5, 2],
    [20, 60.4, 3],
    [20, 59.6, 3],
  ])('a %s cap at %s Hz passes one frame in %s', (fps, hz, stride) => {
    expect(passed(fps, hz, 12_000 * stride).frames).toBe(12_000);
  });

  test.each([75, 144, 2000, 20_000])('a 60 cap holds 60 when polled at %s Hz', (hz) => {
    expect(Math.abs(passed(60, hz, hz * 20).frames - 1200)).toBeLessThanOrEqual(1);
  });

  test('takes the latest slot reached, up to 1 ms early', () => {
    const { limiter } = rig({ fps: 100 });
    expect([0, 8.9, 9.1, 45].map((time) => limiter.poll(time)?.missed)).toEqual([0, undefined, 0, 2]);
  });

  test('starts afresh when timestamps change origin, or a wait follows', () => {
    const { limiter } = rig();
    limiter.poll(9e6);
    expect(limiter.poll(5)).toMatchObject({ index: 1, delta: 0 });
    expect(limiter.waitSync()).toMatchObject({ index: 2, time: 1000, delta: 0 });
  });
});

test('align follows a display that the frames block on, whatever its phase, rate and jitter', () => {
  const display = fc.record({
    hz: fc.constantFrom(89.91, 90, 90.4, 89.3),
    phase: fc.double({ min: 0, max: 11, noNaN: true }),
    noise: fc.constantFrom(0, 1),
    afterSwap: fc.constantFrom(0, 0.05, 2),
  });
  const property = fc.property(display, ({ hz, phase, noise, afterSwap }) => {
    const { limiter, source, run } = rig({ fps: 90, whenLate: 'vsync' });
    const period = 1000 / hz;
    const frames = run(600, (index) => {
      source.advance(4);
      source.sleepUntilSync(phase + Math.ceil((source.now() - phase) / period) * period + 0.2 * noise);
      limiter.align(source.now() + (jitter(index) - 0.2) * noise);
      return afterSwap;
    });
    expect(rateOf(frames.slice(100))).toBeCloseTo(hz, 1);
  });
  fc.assert(property, { examples: [[{ hz: 89.91, phase: 0, noise: 0, afterSwap: 0 }]] });
});

test.each([
  [59.94, 1],
  [59.94, 30],
  [119.88, 1],
])("told of a %s Hz display's every %s. refresh, the grid takes its rate and phase", (hz, every) => {
  const { limiter, source, run } = rig({ fps: 60 });
  const period = 1000 / hz;
  let refresh = Math.ceil(1000 / period);
  const frames = run(2000, () => {
    for (; refresh * period <= source.now(); refresh += every) limiter.align(refresh * period);
    return 1;
  });
  const { deadline } = frames.at(-1);
  expect(rateOf(frames.slice(1000))).toBeCloseTo(59.94, 3);
  expect(Math.abs(deadline - Math.round(deadline / period) * period)).toBeLessThan(0.02);
});

test("'vsync' keeps the next slot when the work fitted and only the wake-up was late", async () => {
  const { limiter, source } = rig({ fps: 100, whenLate: 'vsync' });
  await limiter.wait();
  const pending = limiter.wait();
  source.advance(18);
  await pending;
  source.advance(5);
  expect(limiter.waitSync()).toMatchObject({ deadline: 1020, time: 1023, missed: 0 });
});

test('a change of fps counts from the last deadline', () => {
  const { limiter, run } = rig({ fps: 100 });
  run(3, () => 4);
  limiter.fps = 20;
  expect(run(2).map((frame) => frame.deadline)).toEqual([1070, 1120]);
  limiter.fps = Infinity;
  expect(run(2, () => 1).map((frame) => frame.time)).toEqual([1120, 1121]);
  limiter.fps = 100;
  expect(run(1)[0].deadline).toBe(1131);
});

test.each([
  [0.5, 60, 1000, 1000],
  [0.5, 2, 100, 500],
  [100, 10, 5, 100],
  [0.5, Infinity, 300, 300],
])('a change from %s fps to %s, %s ms into a wait, ends it at %s', async (from, to, changeAt, endsAt) => {
  const { limiter, source } = rig({ fps: from });
  await limiter.wait();
  const pending = limiter.wait();
  await source.advanceAsync(changeAt);
  limiter.fps = to;
  await source.advanceAsync(2000);
  expect(await pending).toMatchObject({ time: expect.closeTo(1000 + endsAt), missed: 0 });
});

test('reset starts again and keeps the stats', () => {
  const { limiter, source, run } = rig();
  run(3);
  source.advance(500);
  limiter.reset();
  expect(run(1)[0]).toMatchObject({ index: 0, delta: 0, missed: 0 });
  expect(limiter.stats).toEqual({ frames: 4, missed: 0 });
});

test('async iteration yields frames on the grid', async () => {
  const { limiter, source } = rig({ fps: 100 });
  const times = [];
  (async () => {
    for await (const frame of limiter) if (times.push(frame.time) === 3) break;
  })();
  await source.advanceAsync(100);
  expect(times).toEqual([1000, 1010, 1020]);
});

test.each([
  ['vsync', 1040, 3, 1050],
  ['skip', 1040, 3, 1050],
  ['reset', 1045, 3, 1055],
  ['burst', 1010, 0, 1020],
])(
  'under %s, a wait that is held up past later slots accounts for them',
  async (whenLate, deadline, missed, next) => {
    const { limiter, source } = rig({ fps: 100, whenLate });
    await limiter.wait();
    const pending = limiter.wait();
    source.advance(45);
    expect(await pending).toMatchObject({ time: 1045, deadline, missed });
    expect(limiter.waitSync()).toMatchObject({ deadline: next, missed: 0 });
  },
);

test('an aborted wait takes no frame, and a second pending wait is refused', async () => {
  const { limiter } = rig({ fps: 100 });
  const controller = new AbortController();
  await limiter.wait();
  const pending = limiter.wait({ signal: controller.signal });
  await expect(limiter.wait()).rejects.toThrow(/still pending/);
  controller.abort('stop');
  await expect(pending).rejects.toBe('stop');
  expect(limiter.waitSync()).toMatchObject({ index: 1, deadline: 1010 });
});

test.each([
  [{ fps: 0 }, RangeError, /fps .* got 0/],
  [{ fps: '60' }, TypeError, /fps .* got "60"/],
  [{ whenLate: 'later' }, RangeError, /whenLate .* got "later"/],
  [{ swapInterval: 1.5 }, RangeError, /swapInterval .* got 1.5/],
  [{ maxSpin: NaN }, RangeError, /maxSpin .* got NaN/],
  [{ FPS: 60 }, TypeError, /Unknown option "FPS"/],
])('%o is refused', (options, type, message) => {
  expect(() => new FrameLimiter(options)).toThrow(type);
  expect(() => new FrameLimiter(options)).toThrow(message);
});
