// Runs the manual's emulator recipe behind a 60 Hz display, with a sound card that drifts and a machine that takes 4 ms a frame.
import { expect, test } from 'vitest';
import { recipe, simulate } from '../support/manual-recipe.js';

const emulate = (drift, play) =>
  simulate(`
    const keys = {};
    const emulator = {
      memory: new Uint32Array(1),
      runFrame() { source.advance(4); this.memory[0]++; return 1000 / 60.0988; },
      save() { return this.memory; },
      load(memory) { source.advance(0.1); this.memory = memory; },
    };
    let [emptyAt, underruns, longestQueue] = [0, 0, 0];
    const audio = {
      get queuedMs() { return Math.max(emptyAt - now() * ${drift}, 0); },
      push(ms) {
        if (this.queuedMs === 0) underruns++;
        emptyAt = now() * ${drift} + this.queuedMs + ms;
        longestQueue = Math.max(longestQueue, this.queuedMs);
      },
      pushSilence(ms) { this.push(ms); },
    };
    const resample = (ms, stretch) => ms * stretch;
    const window = { swapBuffers: () => source.sleepUntilSync((Math.floor(now() * 0.06 + 1e-6) + 1) / 0.06) };
    ${recipe('game-loop', 'An emulator')}
    loop.run();
    /** Runs the loop, and returns how many frames it showed and by how many the machine moved. */
    async function run(ms) {
      const [frames, memory] = [loop.stats.frames, emulator.memory[0]];
      await source.advanceAsync(ms);
      return { shown: loop.stats.frames - frames, moved: emulator.memory[0] - memory };
    }
    await run(1000);
    underruns = 0;
    ${play}`);

test.each([0.996, 1, 1.004])('a sound card at speed %f neither starves nor lags', (drift) => {
  const result = emulate(drift, 'return { ...(await run(120_000)), underruns, longestQueue };');
  expect(result).toMatchObject({ underruns: 0, moved: result.shown });
  expect(Math.abs(result.shown - 7200)).toBeLessThanOrEqual(1);
  expect(result.longestQueue).toBeLessThan(100);
});

test('fast-forward keeps the frame rate, a short queue and a pause', () => {
  const play = `
    keys.fastForward = true;
    const fast = await run(2000);
    loop.clock.pause();
    const paused = await run(1000);
    loop.clock.resume();
    keys.fastForward = false;
    await run(10_000);
    return { fast, paused, underruns, longestQueue };`;
  const { fast, paused, underruns, longestQueue } = emulate(1.004, play);
  expect(fast.shown).toBeGreaterThan(115);
  expect(fast.moved).toBe(3 * fast.shown);
  expect([paused.moved, underruns]).toEqual([0, 1]);
  expect(longestQueue).toBeLessThan(120);
});

test('a rewind goes back frame by frame, stops at the oldest state, and can be repeated', () => {
  const play = `
    await run(15_000);
    const newest = emulator.memory[0];
    keys.rewind = true;
    const back = await run(1000);
    await run(15_000);
    const oldest = emulator.memory[0];
    keys.rewind = false;
    await run(1000);
    keys.rewind = true;
    await run(2000);
    return { back, depth: newest - oldest, again: emulator.memory[0] - oldest };`;
  const { back, depth, again } = emulate(1, play);
  expect([back.moved, again]).toEqual([-back.shown, 0]);
  expect([600, 601]).toContain(depth);
});
