import { afterEach, expect, test, vi } from 'vitest';
import { ManualClock, Profiler } from '../../lib/index.js';
import { onFakeDisplay } from '../loop/fake-display.js';

afterEach(() => vi.unstubAllGlobals());

/** Returns the report of a game on a 100 Hz display that has one hitch of 40 ms, and then does `away` six times. */
async function reportAfter(away) {
  const source = new ManualClock(100);
  const profiler = new Profiler({ source, frames: 2000 });
  const game = onFakeDisplay({ source, profiler });
  await game.show(200);
  source.advance(30);
  await game.show(200);
  for (let time = 0; time < 6; time++) {
    await away(game);
    await game.show(200);
  }
  game.loop.stop();
  await game.running;
  return profiler.report();
}

test("a minimised window's frames are no hitches, and are not in the frame times", async () => {
  const { slowest, frames } = await reportAfter(({ hide }) => hide(3500));
  expect([slowest[0].time, slowest[1].time, frames.max]).toEqual([40, 10, 40]);
  expect(frames.fps).toBeGreaterThan(95);
  expect(frames.fps).toBeLessThan(100);
});

test('nor are those of a minimised window that does not report it', async () => {
  const { slowest } = await reportAfter(({ source }) => source.advanceAsync(3000));
  expect(slowest[0].time).toBe(40);
});

test('a short stall of the display is a hitch', async () => {
  const { slowest } = await reportAfter(({ source }) => source.advanceAsync(150));
  expect(slowest.map(({ time }) => time)).toEqual([100, 100, 100, 100, 100]);
});

test('a blocked thread is a hitch, even if the timer makes the next frame', async () => {
  const { slowest } = await reportAfter(({ source }) => source.advance(300));
  expect(slowest.map(({ time }) => time)).toEqual([300, 300, 300, 300, 300]);
});

test('slow work in a hidden window is a hitch', async () => {
  const { slowest } = await reportAfter(({ source, loop, hide }) => {
    loop.clock.after(1500, () => source.advance(70));
    return hide(3000);
  });
  expect(slowest[0].time).toBe(70);
});
