import { afterEach, expect, test, vi } from 'vitest';
import { GameLoop, ManualClock } from '../../lib/index.js';

afterEach(() => vi.unstubAllGlobals());

function rig(options = {}) {
  const source = new ManualClock(100);
  const requests = new Map();
  const document = { hidden: false };
  let lastRequest = 0;
  vi.stubGlobal('document', document);
  vi.stubGlobal('requestAnimationFrame', (callback) => requests.set(++lastRequest, callback) && lastRequest);
  vi.stubGlobal('cancelAnimationFrame', (request) => requests.delete(request));
  const loop = new GameLoop({ source, ...options });
  const deltas = [];
  loop.onFrameEnd(({ delta }) => deltas.push(delta));
  /** Plays a 100 Hz display, whose timestamps have an origin of their own. */
  const show = async (ms) => {
    for (let frame = 0; frame < ms / 10; frame++) {
      await source.advanceAsync(10);
      const callbacks = [...requests.values()];
      requests.clear();
      for (const callback of callbacks) callback(source.now() + 7e6);
    }
  };
  return { source, loop, deltas, show, requests, document, running: loop.runOnAnimationFrames() };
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

test('a throw ends the loop', async () => {
  const { loop, show, requests, running, deltas } = rig();
  loop.clock.after(5, () => {
    throw new Error('planted');
  });
  await Promise.all([expect(running).rejects.toThrow('planted'), show(50)]);
  expect([deltas.length, requests.size, loop.running]).toEqual([2, 0, false]);
});

test('without animation frames the error says what to use', async () => {
  const loop = new GameLoop();
  await expect(loop.runOnAnimationFrames()).rejects.toThrow(/use run\(\)/);
  expect(loop.running).toBe(false);
});
