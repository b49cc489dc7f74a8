import { describe, expect, test } from 'vitest';
import { LOADS, MockDisplay } from '../../bench/frame-ends/mock-display.js';
import { FrameLimiter, GameLoop, ManualClock } from '../../lib/index.js';

const DRIVERS = {
  FrameLimiter(options, display, load, frames) {
    const limiter = new FrameLimiter(options);
    while (display.frames < frames) {
      limiter.waitSync();
      display.work(load);
      limiter.endFrameSync();
      display.swap();
      limiter.align(options.source.now());
    }
  },
  GameLoop(options, display, load, frames) {
    const loop = new GameLoop(options);
    loop.addSystem({ update: () => display.work(load) });
    loop.onPresent(() => {
      display.swap();
      loop.align(options.source.now());
      if (display.frames === frames) loop.stop();
    });
    loop.runSync();
    return loop;
  },
};

describe.each(Object.keys(DRIVERS))('a %s behind a display', (driver) => {
  function play(displayOptions, options, frames, load = LOADS.steady) {
    const source = new ManualClock();
    const display = new MockDisplay(source, displayOptions);
    DRIVERS[driver]({ fps: 60, pace: 'end', source, ...options }, display, load, frames);
    return display;
  }

  test.each([
    ['steady', 5.5],
    ['noisy', 9.5],
    ['spiky', 11],
    ['stepping', 8],
  ])('with %s work, input is at most %s ms old and few refreshes are missed', (load, maxAge) => {
    const { age, missed, frames } = play({ hz: 60 }, {}, 14_400, LOADS[load]).shown();
    expect(age).toBeLessThanOrEqual(maxAge);
    expect(missed / (missed + frames)).toBeLessThanOrEqual(0.0015);
  });

  test.each([
    [59.94, 60, 1],
    [60.05, 60, 1],
    [59.5, 60, 1],
    [60.5, 60, 1],
    [30, 30, 1],
    [143.9, 144, 1],
    [119.88, 60, 2],
    [180, 60, 3],
    [60, 30, 2],
  ])('at %s Hz and %s fps it settles from any phase', (hz, fps, stride) => {
    for (const phase of [0, 3, 7, 11, 15]) {
      const { age, missed, early } = play({ hz, phase, jitter: 0.1 }, { fps }, 900).shown(300, stride);
      expect({ phase, missed, early }).toEqual({ phase, missed: 0, early: 0 });
      expect(age).toBeLessThanOrEqual(6.5);
    }
  });

  test.each([1, 3, 8])('it learns that a compositor needs the frame %s ms early', (needsEarly) => {
    const { age, missed, frames } = play({ hz: 59.94, needsEarly, jitter: 0.1 }, {}, 6600).shown(600);
    expect(age).toBeLessThanOrEqual(5.5 + needsEarly);
    expect(missed / frames).toBeLessThanOrEqual(0.0015);
  });

  test.each(['start', 'end'])(
    "under '%s', a swap interval shows each frame for as many refreshes",
    (pace) => {
      const display = play({ hz: 119.88 }, { fps: 120, swapInterval: 2, pace }, 900);
      expect(display.shown(300, 2)).toMatchObject({ missed: 0, early: 0 });
    },
  );

  test.each([75, 144])('a %s Hz display does not change a rate of 60', (hz) => {
    expect(play({ hz }, {}, 1500).shown(300).fps).toBeCloseTo(60, 0);
  });

  test("a cap above the display's rate shows a frame in each refresh", () => {
    expect(play({ hz: 60 }, { fps: 100, whenLate: 'skip' }, 900).shown(300).missed).toBe(0);
  });

  test.each(['vsync', 'skip', 'reset', 'burst'])(
    "one long frame costs only its own refreshes under '%s'",
    (whenLate) => {
      let frame = 0;
      const display = play({ hz: 60 }, { whenLate }, 900, () => (++frame === 400 ? 30 : 4));
      expect(display.shown(300).missed).toBe(2);
      expect(display.shown(700).age).toBeLessThanOrEqual(5.5);
    },
  );
});

test.each(['start', 'end'])("runSync at 60 fps under '%s' keeps up with 60.05 Hz for ten minutes", (pace) => {
  const source = new ManualClock();
  const display = new MockDisplay(source, { hz: 60.05 });
  const loop = DRIVERS.GameLoop({ fps: 60, pace, source }, display, LOADS.steady, 36_030);
  expect(display.shown(30).missed).toBe(0);
  expect(Math.abs(loop.clock.now - source.now())).toBeLessThan(2 * display.period);
});

test('endFrame does not wait while refreshes are reported, and waits again when they stop', () => {
  const source = new ManualClock();
  const limiter = new FrameLimiter({ fps: 50, pace: 'end', source });
  const waits = Array.from({ length: 120 }, (_, index) => {
    const { deadline } = limiter.waitSync();
    source.advance(index < 2 ? 8 : 2);
    const ended = source.now();
    limiter.endFrameSync();
    const waited = source.now() > ended;
    source.sleepUntilSync(Math.ceil((Math.max(deadline, source.now()) - 1e-6) / 20) * 20);
    if (index < 40) limiter.align(source.now());
    return waited;
  });
  expect([waits[3], waits.slice(22, 40).includes(true), waits[119]]).toEqual([true, false, true]);
});

test('run() follows a display too, and a change of pace changes the latency but not the game time', async () => {
  const source = new ManualClock();
  const display = new MockDisplay(source, { hz: 59.94 });
  const loop = new GameLoop({ fps: 60, source });
  loop.addSystem({ update: () => display.work(LOADS.steady) });
  loop.onPresent(() => {
    display.swap();
    loop.align(source.now());
  });
  const running = loop.run();
  for (const pace of ['start', 'end', 'start', 'end']) {
    const first = display.frames;
    loop.pace = pace;
    await source.advanceAsync(4000);
    const { age, missed } = display.shown(first + 60);
    expect([pace, age < 5.5, missed]).toEqual([pace, pace === 'end', 0]);
    expect(Math.abs(loop.clock.now - source.now())).toBeLessThan(2 * display.period);
  }
  loop.dispose();
  await running;
});
