// Runs the programs of workers.md and timer-wheel.md, with more of a game inserted into their text.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, runModule } from '../support/run-node.js';

const manual = ['workers', 'timer-wheel'].map((page) =>
  readFileSync(join(root, `docs/guides/${page}.md`), 'utf8'),
);
const blocks = [...manual.join('').matchAll(/^```js\n(.*?)^```/gms)].map((match) => match[1]);

/** Runs the block that contains `marker`, with `code` inserted before the marker's line and `last` at the end. */
function runWith(marker, code, last = '') {
  const lines = blocks.find((block) => block.includes(marker)).split('\n');
  const index = lines.findIndex((line) => line.includes(marker));
  lines.splice(index, 0, code);
  return runModule(`${lines.join('\n')}${last}`, { NO_COLOR: '1', FORCE_COLOR: undefined });
}

test('a fork finishes while every thread is busy with a job', () => {
  const stuck = blocks
    .find((block) => block.includes("parallelFor('move'"))
    .replace('export function move', 'export function search() { for (;;); }\n$&')
    .replace('const x =', `for (let i = 0; i < pool.threads; i++) pool.submit('search');\n$&`);
  expect(runModule(`${stuck}pool.dispose();`, { NO_COLOR: '1', FORCE_COLOR: undefined })).toBe('8 8');
});

test('a polled job arrives while the game is paused and other jobs fail', () => {
  const game = `loop.clock.pause(); for (let i = 0; i < 20; i++) pool.submit('findPath', null);`;
  expect(runWith("const job = pool.submit('findPath'", game)).toBe('mill,bridge,inn');
});

test('a job behind stuck ones gets its own timeout', () => {
  const earlier = `const first = pool.submit('search', {}, { timeout: 100 });`;
  const last = 'console.log(await first.catch((error) => error.name));';
  expect(runWith("pool.submit('search'", earlier, last)).toBe('TimeoutError\nTimeoutError');
});

test('a system on its own thread waits during a pause menu, and then lands', () => {
  const menu = `loop.clock.pause();
    loop.realClock.after(700, () => {
      console.log(physics.read().state.y[0] > 0);
      loop.clock.resume();
    });`;
  expect(runWith('physics.read()', menu)).toBe('true\nlanded');
});

test('the timers of a wheel count from its present time', () => {
  expect(runWith('const id = wheel', 'wheel.advanceTo(5000);')).toBe('5100.5');
});
