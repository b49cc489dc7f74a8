import { afterEach, describe, expect, test, vi } from 'vitest';
import { GameLoop, ManualClock } from '../../lib/index.js';
import { onFakeDisplay } from './fake-display.js';

afterEach(() => vi.unstubAllGlobals());

const PERIOD = 20;

/** Each returns a loop that has run some frames, a way to let time pass with no frames and then act, and a way to run one frame. */
const DRIVERS = {
  async 'animation frames'() {
    const { source, loop, show, hide, refresh } = onFakeDisplay({ fps: 50 }, { hz: 50 });
    await show(200);
    return { source, loop, away: (ms, act) => hide(ms).then(act), frame: refresh };
  },
  async tick() {
    const source = new ManualClock();
    const loop = new GameLoop({ fps: 50, source });
    loop.tick(7000);
    return { source, loop, away: awayFrom(source), frame: () => loop.tick(7000 + source.now()) };
  },
  run: () => running('start'),
  "run under 'end'": () => running('end'),
};

const awayFrom = (source) => (ms, act) => {
  source.advance(ms);
  act?.();
};

async function running(pace) {
  const source = new ManualClock();
  const loop = new GameLoop({ fps: 50, pace, source });
  loop.run();
  await source.advanceAsync(201);
  return { source, loop, away: awayFrom(source), frame: () => source.advanceAsync(0) };
}

/** Each stops a clock, and returns how to start it again. */
const PAUSES = {
  pause(clock) {
    clock.pause();
    return () => clock.resume();
  },
  hold(clock) {
    const hold = clock.hold();
    return () => hold.dispose();
  },
  timeScale(clock) {
    clock.timeScale = 0;
    return () => Object.assign(clock, { timeScale: 1 });
  },
};

describe.each(Object.keys(DRIVERS))('under %s', (driver) => {
  describe.each(Object.keys(PAUSES))('after a %s', (pause) => {
    test.each(['clock', 'child', 'realClock'])(
      'the %s gets at most a frame of the time for which it was away',
      async (name) => {
        for (const ms of [60, 267, 600, 990, 1500]) {
          const { loop, away, frame } = await DRIVERS[driver]();
          const child = loop.clock.child();
          const resume = PAUSES[pause](loop[name] ?? child);
          await away(ms, resume);
          // On animation frames the time away has been run by now, and the next refresh is still to come.
          if (driver === 'animation frames') await away(PERIOD - (ms % PERIOD) - 1e-9);
          await frame();
          expect([ms, child.now]).toEqual([ms, expect.closeTo(driver === 'animation frames' ? PERIOD : 0)]);
          loop.dispose();
        }
      },
    );
  });

  test('a clock that was not paused gets all the time', async () => {
    const { loop, away, frame } = await DRIVERS[driver]();
    const [paused, other] = [loop.clock.child(), loop.clock.child()];
    paused.pause();
    await away(200, () => paused.resume());
    await frame();
    expect([other.now, paused.paused]).toEqual([expect.closeTo(200), false]);
    expect(paused.now).toBeLessThanOrEqual(PERIOD + 1e-6);
    loop.dispose();
  });
});

test('a clock gets the time since it was resumed, with its timers, also below a resumed realClock', async () => {
  const { source, loop, frame } = await DRIVERS.tick();
  const fired = [];
  for (const ms of [30, 100]) loop.clock.after(ms, () => fired.push(ms));
  for (const clock of [loop.realClock, loop.clock]) clock.pause();
  source.advance(100);
  loop.realClock.resume();
  source.advance(60);
  loop.clock.resume();
  source.advance(40);
  frame();
  expect([loop.realClock.now, loop.clock.now, fired]).toEqual([100, 40, [30]]);
});

test.each([
  [5000, 100],
  [45, 20],
])('after %s ms of real time, a made-up frame of %s is left alone', async (real, frame) => {
  const { source, loop } = await DRIVERS.tick();
  loop.clock.pause();
  source.advance(real);
  loop.clock.resume();
  loop.tick(7000 + frame);
  expect(loop.clock.now).toBe(frame);
});

test('on animation frames, onPresent runs at once under either pace', async () => {
  const { source, loop, show } = onFakeDisplay({ pace: 'end' });
  const waits = [];
  let ended = 0;
  loop.onFrameEnd(() => {
    ended = source.now();
  });
  loop.onPresent(() => waits.push(source.now() - ended));
  await show(30);
  expect([waits, loop.lead]).toEqual([[0, 0, 0], 0]);
  loop.dispose();
});
