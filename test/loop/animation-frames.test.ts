import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { GameLoop, tween } from '../../lib/index.js';
import { onFakeDisplay as rig } from './fake-display.js';

afterEach(() => vi.unstubAllGlobals());

const rounded = (time) => Math.round(time * 10) / 10;

/** Counts the frames in which a system of `hz` takes other than `expected` steps. */
function countWrongFrames(loop, hz, expected) {
  const system = loop.addSystem({ hz, update() {} });
  const counts = { wrong: 0 };
  let before = 0;
  loop.onFrameEnd(({ index }) => {
    if (index > 0 && system.steps - before !== expected) counts.wrong++;
    before = system.steps;
  });
  return counts;
}

test('it runs every animation frame, or as many as the cap allows, until stopped', async () => {
  const { loop, deltas, show, requests, running } = rig();
  await show(40);
  loop.fps = 50;
  await show(40);
  expect([deltas, loop.running]).toEqual([[0, 10, 10, 10, 20, 20], true]);
  loop.stop();
  await running;
  expect(requests.size).toBe(0);
});

test.each([undefined, 50, 5])(
  'when frames stop, a timer takes over with no jump and no loss, at fps %s',
  async (fps) => {
    const { source, loop, deltas, show } = rig({ fps });
    await show(210);
    await source.advanceAsync(3000);
    await show(1000);
    expect(loop.clock.now).toBeCloseTo(4200);
    expect(Math.max(...deltas)).toBeCloseTo(1000 / (fps ?? 60));
  },
);

test('a hidden page whose timers are throttled loses no time', async () => {
  const { source, loop, deltas, show, document } = rig();
  await show(210);
  document.hidden = true;
  for (let second = 0; second < 5; second++) {
    source.advance(1000);
    await source.advanceAsync(0);
  }
  source.advance(800);
  document.hidden = false;
  await show(100);
  expect(loop.clock.now).toBeCloseTo(6100);
  expect(Math.max(...deltas)).toBeCloseTo(1000 / 60);
});

test('a window that starts hidden runs, and shows without a jump', async () => {
  const { source, loop, show } = rig();
  await source.advanceAsync(1100);
  await show(100);
  expect(loop.clock.now).toBeCloseTo(1100);
});

test('a breakpoint is still one period', async () => {
  const { source, loop, show } = rig();
  await show(110);
  source.advance(1500);
  await source.advanceAsync(0);
  expect(loop.clock.now).toBeCloseTo(100 + 1000 / 60);
});

test('an error that no handler takes is reported, and the game goes on', async () => {
  const errors = [];
  vi.stubGlobal('reportError', (error) => errors.push(error.message));
  const { loop, show, deltas } = rig();
  const sprite = {
    get x() {
      return 0;
    },
    set x(_) {
      throw new Error('destroyed');
    },
  };
  tween(loop.clock, sprite, { x: 1 }, { duration: 100 });
  loop.clock.after(15, () => {
    throw new Error('planted');
  });
  await show(50);
  expect([errors, deltas.length, loop.running]).toEqual([['destroyed', 'planted'], 5, true]);
});

test('without animation frames the error says what to use', async () => {
  const loop = new GameLoop();
  await expect(loop.runOnAnimationFrames()).rejects.toThrow(/use run\(\)/);
  expect(loop.running).toBe(false);
});

describe('with timestamps rounded to 0.1 ms', () => {
  test.each([
    [60, 60, undefined, 1],
    [60, 120, undefined, 2],
    [60, 60, 60, 1],
    [60, 30, 30, 1],
    [120, 60, 60, 1],
    [120, 120, undefined, 1],
    [144, 144, undefined, 1],
    [240, 240, undefined, 1],
  ])(
    'on a %s Hz display, a %s Hz system under a cap of %s takes %s steps a frame',
    async (hz, systemHz, fps, steps) => {
      const { loop, show } = rig({ fps }, { hz, stamp: rounded });
      const counts = countWrongFrames(loop, systemHz, steps);
      await show(hz > 60 ? 500 : 0);
      counts.wrong = 0;
      await show(20_000);
      expect(counts.wrong).toBe(0);
    },
  );

  test.each([59.94, 60.05, 59.5])(
    'on a %s Hz display, steps double or drop only as often as that requires',
    async (hz) => {
      const { loop, show } = rig(
        {},
        { hz, stamp: (time, index) => rounded(time + Math.sin(index * 12.99) / 2) },
      );
      const counts = countWrongFrames(loop, 60, 1);
      await show(60_000);
      expect(Math.abs(counts.wrong - Math.abs(hz - 60) * 60)).toBeLessThanOrEqual(1);
    },
  );

  test("'off' still passes the deltas on", async () => {
    const { deltas, show } = rig({ smoothing: 'off' }, { hz: 60, stamp: rounded });
    await show(100);
    expect(new Set(deltas.slice(1).map((delta) => delta.toFixed(3)))).toEqual(new Set(['16.600', '16.700']));
  });
});

describe.each([5950, 700])('hidden for %s ms', (away) => {
  test.each(['loop.clock', 'a child'])(
    'a game that pauses %s meanwhile gets one frame when it is shown',
    async (which) => {
      const { loop, show, hide, window, document } = rig();
      const clock = which === 'loop.clock' ? loop.clock : loop.clock.child();
      window.addEventListener('visibilitychange', () => (document.hidden ? clock.pause() : clock.resume()));
      await show(210);
      await hide(away);
      await show(10);
      expect(clock.now - 200).toBeLessThan(1000 / 60 + 10);
      expect(loop.realClock.now).toBeCloseTo(210 + away, -1);
    },
  );
});

test('a game that is resumed before the window hears that it is shown gets one frame too', async () => {
  const { source, loop, show, document } = rig();
  await show(210);
  document.hidden = true;
  loop.clock.pause();
  await source.advanceAsync(5000);
  source.advance(950);
  loop.clock.resume();
  document.hidden = false;
  await show(10);
  expect(loop.clock.now - 200).toBeLessThan(1000 / 60 + 10);
  expect(loop.clock.paused).toBe(false);
});

test.each([60_000, 150])(
  'after a suspend of %s ms that the display does not count, the game goes on at once',
  async (ms) => {
    const { loop, show, suspend } = rig();
    await show(210);
    await suspend(ms);
    await show(10);
    const before = loop.clock.now;
    await show(100);
    expect(loop.clock.now - before).toBeCloseTo(100, 0);
  },
);

test('one old timestamp after a hitch does not count the hitch twice', async () => {
  const { source, loop, show, refresh } = rig();
  await show(210);
  const old = performance.now() + 10;
  source.advance(180);
  await source.advanceAsync(0);
  refresh(old);
  await show(100);
  expect(loop.clock.now).toBeCloseTo(480, -1);
});

test('a cap above the display misses nothing until the display does', async () => {
  const { source, loop, show } = rig({ fps: 141 }, { hz: 60, stamp: rounded });
  await show(5000);
  expect(loop.stats).toMatchObject({ frames: 300, missed: 0 });
  await source.advanceAsync(2000 / 60);
  await show(100);
  expect(loop.stats.missed).toBe(2);
});

test.each([1, 5, 12])('with no cap, %s animation frames that do not come are missed', async (count) => {
  for (const blocks of [false, true]) {
    const { source, loop, show } = rig({}, { hz: 60, stamp: rounded });
    await show(500);
    await source[blocks ? 'advance' : 'advanceAsync']((count * 1000) / 60);
    await show(100);
    expect(loop.stats.missed).toBe(count);
  }
});

test('the refresh rate is known once it is steady, and a hidden window changes neither it nor the misses', async () => {
  const { loop, show, hide } = rig({ fps: 30 }, { hz: 144, stamp: rounded });
  await show(20);
  expect(loop.refreshRate).toBeUndefined();
  await show(1000);
  await hide(3500);
  await show(10);
  expect([loop.refreshRate, loop.stats.missed]).toEqual([expect.closeTo(144, 0), 0]);
});

test('a hidden page that is woken once a minute keeps all the time, unless the game holds its clock', async () => {
  const { source, loop, show, document } = rig();
  const held = loop.clock.child();
  await show(210);
  document.hidden = true;
  held.hold();
  for (let minute = 0; minute < 2; minute++) {
    source.advance(60_000);
    await source.advanceAsync(0);
  }
  expect([loop.realClock.now, loop.clock.now, held.now]).toEqual(
    [120_200, 120_200, 200].map((time) => expect.closeTo(time, -2)),
  );
});

test('a change of fps moves the timer of a hidden window', async () => {
  const { source, loop, show } = rig({ fps: 0.5 });
  await show(20);
  await source.advanceAsync(500);
  loop.fps = 50;
  const { frames } = loop.stats;
  await source.advanceAsync(20);
  expect(loop.stats.frames).toBeGreaterThan(frames);
});

test('a game that manages half of its cap misses every other slot', async () => {
  const { loop, show } = rig({ fps: 60 }, { hz: 30 });
  await show(1000);
  expect(loop.stats).toMatchObject({ frames: 30, missed: 29 });
});

test("a frame's timestamp is on the display's clock, also while hidden and after a suspend", async () => {
  const { source, loop, show, suspend } = rig();
  const errors = [];
  loop.onFrameStart(({ timestamp }) => errors.push(Math.abs(performance.now() - timestamp)));
  await source.advanceAsync(300);
  await show(100);
  await suspend(60_000);
  await show(100);
  expect(Math.max(...errors)).toBeLessThan(1e-6);
  expect(loop.timeAt(performance.now() + 4)).toBeCloseTo(loop.clock.now + 4);
});

describe('with no vsync', () => {
  /** Like Chromium: the next frame comes at once after one that drew, and else after 17 ms. */
  async function play({ source, loop, requests, refresh }, ms) {
    let readyAt = 0;
    const { frames } = loop.stats;
    for (const end = source.now() + ms; source.now() < end; await source.advanceAsync(0.25)) {
      if (requests.size === 0 || source.now() < readyAt) continue;
      const before = loop.stats.frames;
      refresh();
      readyAt = source.now() + (loop.stats.frames > before ? 0.5 : 17);
    }
    return ((loop.stats.frames - frames) * 1000) / ms;
  }

  test.each([5, 30, 60, 90, 141])('a cap of %s holds', async (fps) => {
    const display = rig({ fps });
    await play(display, 1000);
    expect(Math.abs((await play(display, 10_000)) - fps)).toBeLessThan(0.11);
    expect(display.deltas.slice(-5)).toEqual(Array(5).fill(expect.closeTo(1000 / fps, 1)));
    expect(display.loop.clock.now).toBeCloseTo(11_000, fps < 30 ? -3 : -2);
  });

  test('the cap can be changed or lifted, and a display with vsync is followed again', async () => {
    const display = rig({ fps: 90 }, { hz: 60 });
    await play(display, 500);
    display.loop.fps = 200;
    expect(await play(display, 1000)).toBeCloseTo(200, -1);
    display.loop.fps = undefined;
    expect(await play(display, 100)).toBeGreaterThan(1500);
    display.loop.fps = 90;
    await display.show(1000);
    expect(display.deltas.slice(-5)).toEqual(Array(5).fill(expect.closeTo(1000 / 60, 1)));
  });
});

test('game time never jumps, freezes or drifts, whatever the display, cap, hiding and suspends', async () => {
  const scenario = fc.record({
    hz: fc.constantFrom(30, 59.94, 60, 75, 120, 144, 240),
    jitter: fc.constantFrom(0, 0.3, 1.5),
    fps: fc.constantFrom(undefined, 24, 30, 60, 90, 141),
    events: fc.array(
      fc.oneof(
        fc.record({ hide: fc.integer({ min: 1, max: 4000 }) }),
        fc.record({ stall: fc.integer({ min: 1, max: 600 }) }),
        fc.record({ suspend: fc.integer({ min: 3000, max: 1e7 }) }),
      ),
      { maxLength: 5 },
    ),
  });
  const property = fc.asyncProperty(scenario, async ({ hz, jitter, fps, events }) => {
    const stamp = (time, index) => rounded(time - jitter * Math.abs(Math.sin(index * 12.99)));
    const { source, loop, deltas, show, hide, suspend } = rig({ fps }, { hz, stamp });
    const frame = 1000 / (fps ?? 60) + 1000 / hz + jitter;
    let uncounted = source.now();
    let allowed = 2 * frame;
    await show(300);
    for (const event of events) {
      if (event.hide) await hide(event.hide);
      if (event.stall) await source.advanceAsync(event.stall);
      if (event.suspend) {
        await suspend(event.suspend);
        uncounted += event.suspend;
        allowed += frame;
      }
      const [gameBefore, realBefore] = [loop.clock.now, source.now()];
      await show(300);
      expect(loop.clock.now - gameBefore).toBeGreaterThan(source.now() - realBefore - 2 * frame);
      expect(Math.abs(loop.clock.now - (source.now() - uncounted))).toBeLessThan(allowed);
    }
    // A stall that is too short for the timer to take over is one long frame.
    expect(Math.max(...deltas)).toBeLessThan(events.some((event) => event.stall) ? 100 + frame : 2 * frame);
    expect(Math.min(...deltas)).toBeGreaterThanOrEqual(0);
    loop.dispose();
  });
  await fc.assert(property);
});

test('stopped and started again in a callback, it goes on from the next frame', async () => {
  const { loop, show, running, deltas } = rig({ fps: 100 });
  loop.clock.after(15, () => {
    loop.stop();
    loop.runOnAnimationFrames();
  });
  await Promise.all([running, show(60)]);
  expect([deltas, loop.running]).toEqual([[0, 10, 10, 10, 10, 10], true]);
});
