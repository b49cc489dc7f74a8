// Builds the game from the text of docs/guides/tutorial.md, step by step, and plays it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { copyPackage, scratchFolder } from '../support/bundle.js';
import { simulate } from '../support/manual-recipe.js';
import { pages } from '../support/pages.js';

const project = scratchFolder();

/** The file after a step. A `javascript` block is added to its end, and a `diff` block replaces lines. */
function gameAfter(step) {
  const text = pages.get('docs/guides/tutorial.md').split(`## ${step + 1}. `)[0];
  let game = '';
  for (const [, kind, code] of text.matchAll(/^```(javascript|diff)\n(.*?)^```/gms)) {
    const side = (sign) =>
      code
        .split('\n')
        .flatMap((line) => (line[0] === sign ? line.slice(1) : []))
        .join('\n');
    if (kind === 'diff') expect(game).toContain(side('-'));
    game = kind === 'diff' ? game.replace(side('-'), side('+')) : game + code;
  }
  return game;
}

/** Plays on a ManualClock. A move is a key or a time to wait. Returns what the screen shows after each wait. */
function play(step, ...moves) {
  const screens = simulate(`
    const { existsSync, readFileSync, writeFileSync } = await import('node:fs');
    const { emitKeypressEvents } = await import('node:readline');
    const { motion, tween } = tickwright;
    const { write } = process.stdout;
    const screens = [];
    let screen;
    process.chdir(${JSON.stringify(project)});
    process.stdout.write = (text) => (screen = text);
    ${gameAfter(step).replace(/^import .*\n/gm, '')}
    for (const move of ${JSON.stringify(moves)}) {
      if (typeof move === 'string') process.stdin.emit('data', move);
      else screens.push(await source.advanceAsync(move).then(() => screen));
    }
    loop.stop();
    process.stdout.write = write;
    return screens;`);
  return screens.map((screen) => {
    const [status, ...rows] = screen.split('\n');
    const [score, time] = status.match(/[\d.]+/g).map(Number);
    return {
      score,
      time,
      height: 3 - rows.findIndex((row) => row.includes('@')),
      rock: rows[3].indexOf('#'),
    };
  });
}

test('step 2 shows the player and the time', () => {
  expect(play(2, 1010)).toEqual([{ score: 0, time: 1, height: 0, rock: -1 }]);
});

test('step 3 adds rocks, which move', () => {
  expect(play(3, 1010, 1000, 500).map(({ rock }) => rock)).toEqual([-1, 31, 21]);
});

test('in step 4 a jump clears a rock, and a rock that hits takes the score', () => {
  const [, top, landed, hit] = play(4, 3010, ' ', 300, ' ', 400, 1500);
  expect([top.height, landed.height, landed.score, hit.score]).toEqual([3, 0, 1, 0]);
});

test('step 5 pauses in a jump, and slows the game for three seconds', () => {
  const [, before, paused, slow, after] = play(5, 2010, ' ', 'm', 'm', 500, 'p', 5000, 'p', 2000, 2700);
  expect([paused, before.height > 0]).toEqual([before, true]);
  expect([slow.time - before.time, after.time - slow.time]).toEqual([
    expect.closeTo(0.5),
    expect.closeTo(2.2, 0),
  ]);
});

test('a save from the middle of a slow jump goes on in another process', () => {
  const future = [50, 500, 1000, 2000, 3000];
  const [, , ...expected] = play(6, 'l', 3010, ' ', 'm', 500, 's', ...future);
  expect([expected[0].height > 0, expected[3].score]).toEqual([true, 1]);
  expect(play(6, 10, 'l', ...future).slice(1)).toEqual(expected);
});

test('the finished file runs in an empty project, saves and quits', async () => {
  const folder = join(project, 'rocks');
  copyPackage(folder, 'build/Release/tickwright.node');
  writeFileSync(join(folder, 'game.mjs'), gameAfter(6));
  const game = spawn(process.execPath, ['game.mjs'], { cwd: folder, stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => game.kill());
  const closed = once(game, 'close');
  game.stdout.once('data', () => game.stdin.write(' mpsl\x03'));
  expect([await closed, existsSync(join(folder, 'save.json'))]).toEqual([[0, null], true]);
});
