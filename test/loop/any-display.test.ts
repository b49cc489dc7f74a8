import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FrameLimiter, GameLoop, ManualClock } from '../../lib/index.js';
import { Random } from '../../lib/lockstep/index.js';

// A model display is a function from the time of a swap, and of the last refresh, to when the swap returns.
const fixed =
  (hz, phase = 5) =>
  (time, last) => {
    const period = 1000 / hz;
    return phase + Math.ceil((Math.max(time, last + period / 2) - phase) / period) * period;
  };
const variable = (maxHz) => (time, last) => Math.max(time, last + 1000 / maxHz);
const noVsync =
  (cost = 0) =>
  (time) =>
    time + cost;

/** Plays `ms` of a game. `work` and `display` are functions of the time. A swap returns up to `jitter` late. */
function play({
  driver = 'loop',
  display,
  options = {},
  ms = 6000,
  work = () => 1,
  jitter = 0,
  seed = 1,
  each = () => {},
}) {
  const source = new ManualClock();
  const random = new Random(seed);
  const frames = [];
  const paced = new (driver === 'loop' ? GameLoop : FrameLimiter)({ source, ...options });
  let shownAt = -Infinity;
  const swap = (frame) => {
    shownAt = display(source.now(), shownAt);
    source.sleepUntilSync(shownAt + (jitter * random.int(0, 1000)) / 1000);
    paced.align(source.now());
    frames.push({ ...frame, shownAt, lead: paced.lead, refreshRate: paced.refreshRate });
    each(paced, source, frame);
  };
  if (driver === 'loop') {
    paced.addSystem({ update: () => source.advance(work(source.now(), random)) });
    paced.onPresent((frame) => {
      swap(frame);
      if (source.now() >= ms) paced.stop();
    });
    paced.runSync();
  }
  while (source.now() < ms) {
    const frame = paced.waitSync();
    source.advance(work(source.now(), random));
    if (options.pace === 'end') paced.endFrameSync();
    swap(frame);
  }
  const since = (time) => frames.filter(({ shownAt }) => shownAt >= time);
  const rateSince = (time) => {
    const shown = since(time);
    return ((shown.length - 1) * 1000) / (shown.at(-1).shownAt - shown[0].shownAt);
  };
  return { paced, frames, since, rateSince };
}

const expectNear = (value, wanted, share) =>
  expect(Math.abs(value / wanted - 1), `${value} for ${wanted}`).toBeLessThanOrEqual(share);

describe.each(['loop', 'limiter'])('a %s', (driver) => {
  test.each([
    [60, 'a 165 Hz display', fixed(165), 165],
    [60, 'a 120 Hz display', fixed(120), 120],
    [30, 'a 60 Hz display', fixed(60), 60],
    [100, 'a variable rate of up to 144 Hz', variable(144), undefined],
    [60, 'no vsync', noVsync(), undefined],
    [60, 'no vsync and a slow swap', noVsync(2), undefined],
  ])('keeps a cap of %s behind %s', (fps, _, display, refreshRate) => {
    for (const pace of ['start', 'end']) {
      for (const work of [0.1, 4, 0.7 * (1000 / fps) - 2]) {
        const { paced, rateSince } = play({
          driver,
          display,
          options: { fps, pace },
          work: () => work,
          ms: 9000,
        });
        expectNear(rateSince(3000), fps, 0.002);
        expect([pace, work, paced.refreshRate]).toEqual([
          pace,
          work,
          refreshRate && expect.closeTo(refreshRate, 1),
        ]);
      }
    }
  });

  test.each(['start', 'end'])(
    "gives even deltas under '%s' when a 60 Hz swap returns up to 3 ms late",
    (pace) => {
      const { since } = play({
        driver,
        display: fixed(60),
        options: { fps: 60, pace },
        jitter: 3,
        ms: 30_000,
        work: () => 4,
      });
      const frames = since(1000);
      expect(
        frames.filter(({ delta }) => Math.abs(delta - 1000 / 60) > 0.5).length / frames.length,
      ).toBeLessThan(0.01);
    },
  );

  test.each([100, Infinity])("gives whole refreshes under a cap of %s, above the display's rate", (fps) => {
    for (const pace of ['start', 'end']) {
      const { since } = play({
        driver,
        display: fixed(60),
        options: { fps, pace },
        jitter: 2,
        work: () => 2,
      });
      expect(since(2000).filter(({ delta }) => Math.abs(delta - 1000 / 60) > 0.5)).toEqual([]);
    }
  });

  test.each(['start', 'end'])("goes on at once after an hour's suspend, under '%s'", (pace) => {
    const HOUR = 3_600_000;
    const each = (_, source, { index }) => index === 300 && source.advance(HOUR + 7);
    const { frames, rateSince } = play({
      driver,
      display: fixed(59.94),
      options: { fps: 60, pace },
      each,
      ms: HOUR + 9000,
    });
    const waits = frames.slice(302).map(({ time }, index) => time - frames[301 + index].time);
    expect(Math.max(...waits)).toBeLessThanOrEqual(50);
    expectNear(rateSince(HOUR + 7000), 59.94, 1e-4);
  });

  test.each(['start', 'end'])("returns from 30 fps to 60 under swapInterval 'auto' and '%s'", (pace) => {
    const work = (time) => (time > 2000 && time < 3000 ? 20 : 5);
    const intervals = new Set();
    const each = (paced) => intervals.add(paced.swapInterval);
    const { rateSince } = play({
      driver,
      display: fixed(60),
      options: { fps: 60, pace, swapInterval: 'auto' },
      work,
      each,
      ms: 8000,
    });
    expect([...intervals]).toEqual([1, 2]);
    expectNear(rateSince(6000), 60, 1e-4);
  });

  test('refuses a refresh time from another clock, and changes nothing', () => {
    const each = (paced) => expect(() => paced.align(Date.now())).toThrow(RangeError);
    const { paced, rateSince } = play({ driver, display: fixed(60), each, ms: 2000 });
    expect(() => paced.align(Date.now())).toThrow(/time must be a reading of now\(\)/);
    expectNear(rateSince(1000), 60, 1e-4);
  });

  test('takes a new swap interval', () => {
    const each = (paced, source) => Object.assign(paced, { swapInterval: source.now() < 2000 ? 'auto' : 3 });
    const { paced, rateSince } = play({ driver, display: fixed(120), options: { fps: 120 }, each });
    expectNear(rateSince(3000), 40, 1e-4);
    for (const bad of [0, 1.5, '2', undefined])
      expect(() => Object.assign(paced, { swapInterval: bad })).toThrow(/swapInterval/);
    expect(paced.swapInterval).toBe(3);
  });
});

describe('a loop with no fps', () => {
  test.each([24, 59.94, 60, 120, 144, 240, 500])('runs at %s Hz behind such a display', (hz) => {
    for (const pace of ['start', 'end']) {
      const { paced, rateSince } = play({ display: fixed(hz), options: { pace }, ms: 4000 });
      expectNear(rateSince(2000), hz, 1e-4);
      expectNear(paced.refreshRate, hz, 1e-4);
    }
  });

  test.each([noVsync(), variable(144)])('runs at 60 if the display has no fixed rate (%#)', (display) => {
    const { paced, rateSince } = play({ display });
    expectNear(rateSince(3000), 60, 1e-3);
    expect(paced.refreshRate).toBeUndefined();
  });

  test('steps a system of the same rate once in each frame, however late the swap returns', () => {
    const steps = new Set();
    let system = null;
    let before = 0;
    const each = (loop, source) => {
      system ??= loop.addSystem({ hz: 144, update() {} });
      if (source.now() > 2000) steps.add(system.steps - before);
      before = system.steps;
    };
    play({ display: fixed(144), jitter: 1, each, ms: 10_000 });
    expect([...steps]).toEqual([1]);
  });
});

describe("under 'end', the lead", () => {
  const options = { fps: 60, pace: 'end' };

  test.each([100, 15])('forgets one frame of %s ms within 30 frames', (long) => {
    let index = 0;
    const { frames } = play({ display: fixed(60), options, work: () => (index++ === 100 ? long : 3) });
    expect(frames[101].lead).toBeGreaterThan(15);
    expect(Math.max(...frames.slice(130).map(({ lead }) => lead))).toBeLessThan(5);
  });

  test('stays long enough for spikes that keep coming', () => {
    let index = 0;
    const { since } = play({
      display: fixed(60),
      options,
      work: () => (++index % 120 === 0 ? 10 : 3),
      ms: 30_000,
    });
    expect(since(5000).filter(({ missed }) => missed > 0)).toEqual([]);
  });

  test.each([500, 100, 30])(
    'does not grow behind a compositor that drops one frame in %s whatever the lead',
    (every) => {
      let index = 0;
      const display = (time, last) => fixed(60)(time + (++index % every === 0 ? 1000 / 60 : 0), last);
      const { frames } = play({ display, options, work: () => 3, ms: 400_000 });
      expect(Math.max(...frames.map(({ lead }) => lead))).toBeLessThan(7);
    },
  );
});

describe('behind any display', () => {
  const rate = fc.oneof(
    fc.constantFrom(24, 59.94, 60, 75, 120, 144, 165, 240, 360, 500),
    fc.integer({ min: 2400, max: 50_000 }).map((hz) => hz / 100),
  );
  const monitor = fc.oneof(
    { weight: 3, arbitrary: fc.record({ hz: rate, phase: fc.integer({ min: 0, max: 41 }) }) },
    fc.record({ maxHz: fc.constantFrom(144, 240) }),
    fc.record({ cost: fc.constantFrom(0, 0.1) }),
  );
  const displayOf = ({ hz, phase, maxHz, cost }) =>
    hz ? fixed(hz, phase) : maxHz ? variable(maxHz) : noVsync(cost);
  const game = fc.record({
    driver: fc.constantFrom('loop', 'limiter'),
    fps: fc.constantFrom(undefined, 24, 30, 60, 90, 100, 141),
    pace: fc.constantFrom('start', 'end'),
    first: monitor,
    second: fc.option(monitor, { nil: undefined, freq: 2 }),
    suspend: fc.constantFrom(0, 0, 3000, 3_600_000),
    load: fc.constantFrom(0.02, 0.2, 0.4),
    lateSwap: fc.constantFrom(0, 0.15),
    seed: fc.nat(),
  });

  test('a cap keeps its rate, no fps takes the fixed rate, and no wait is long, also after a change of monitor or a suspend', () => {
    const property = fc.property(
      game,
      ({ driver, fps, pace, first, second = first, suspend, load, lateSwap, seed }) => {
        const shortest = 1000 / Math.max(fps ?? 60, first.hz ?? 0, second.hz ?? 0);
        const [before, after] = [displayOf(first), displayOf(second)];
        let away = 0;
        const { frames, rateSince } = play({
          driver,
          options: { fps, pace },
          display: (time, last) => (time < 3000 ? before : after)(time, last),
          work: (_, random) => shortest * load * (0.9 + random.int(0, 100) / 1000),
          jitter: shortest * lateSwap,
          each(_, source) {
            if (source.now() < 3000 || away === suspend) return;
            away = suspend;
            source.advance(suspend);
          },
          seed,
          ms: 16_000 + suspend,
        });
        const cap = fps ?? (driver === 'limiter' ? 60 : undefined);
        const measured = rateSince(10_000 + suspend);
        if (cap !== undefined) expectNear(measured, Math.min(cap, second.hz ?? Infinity), 0.015);
        // A display that is a whole number of times faster than the last, and in step with it, looks the same.
        else if (second.hz > 1.9 * first.hz && (second.hz / first.hz + 0.01) % 1 < 0.02)
          expect(measured).toBeGreaterThan(0.995 * first.hz);
        else if (second.hz) expectNear(measured, second.hz, 0.005);
        const waits = frames.slice(1).map(({ time }, index) => time - frames[index].shownAt);
        expect(Math.max(...waits.filter((wait) => wait < 2900))).toBeLessThanOrEqual(
          3000 / Math.min(cap ?? 60, first.hz ?? 60, second.hz ?? 60),
        );
      },
    );
    fc.assert(property);
  });
});
