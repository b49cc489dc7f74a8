// Runs the recipe for a native window on a simulated display. test/examples/electron.test.ts plays the PixiJS game.
import { expect, test } from 'vitest';
import { recipe, simulate } from '../support/manual-recipe.js';

test.each([59.94, 144])(
  'a native window draws once for each refresh of a %d Hz display, until it closes',
  (hz) => {
    const { shown, steps, refreshRate } = simulate(`
    const period = 1000 / ${hz};
    const shown = [];
    let [steps, close, refreshRate] = [0];
    const step = () => steps++;
    const draw = () => source.advance(2);
    const render = () => {
      shown.push(Math.floor(now() / period) + 1);
      source.advance(shown.at(-1) * period - now() + 0.1);
    };
    const sdl = { video: { createWindow: () => ({ render, on: (event, listener) => event === 'close' && (close = listener) }) } };
    const ended = (async () => { ${recipe('desktop', 'A native window').replace('await loop.run', 'loop.onFrameEnd(() => (refreshRate = loop.refreshRate)); $&')} })();
    await source.advanceAsync(10_000);
    close();
    await ended;
    return { shown, steps, refreshRate };`);
    const settled = shown.filter((refresh) => refresh > 5 * hz);
    expect(settled).toEqual(settled.map((_, index) => settled[0] + index));
    expect(settled.length).toBeGreaterThan(4.9 * hz);
    expect(refreshRate).toBeCloseTo(hz, 1);
    expect(Math.abs(steps - 1200)).toBeLessThan(5);
  },
);
