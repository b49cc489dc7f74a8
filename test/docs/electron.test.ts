// Runs the recipes of docs/guides/electron.md with a stand-in for `document`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { GameLoop, ManualClock } from 'tickwright';
import { expect, test } from 'vitest';
import { root } from '../support/run-node.js';

const page = readFileSync(join(root, 'docs/guides/electron.md'), 'utf8');
const recipe = (heading) => page.split(`## ${heading}\n`)[1].match(/^```ts\n(.*?)^```/ms)[1];

function start({ hidden = false } = {}) {
  const source = new ManualClock();
  const loop = new GameLoop({ source, maxDelta: 1000 });
  const document = Object.assign(new EventTarget(), { hidden });
  runInNewContext(recipe('Hidden windows'), { loop, document });
  loop.tick(source.now());
  return {
    loop,
    source,
    setHidden(value) {
      document.hidden = value;
      document.dispatchEvent(new Event('visibilitychange'));
    },
    /** Runs a frame after `ms`, and returns the game time that it added. */
    frame(ms = 10) {
      source.advance(ms);
      loop.tick(source.now());
      return loop.clock.delta;
    },
  };
}

test("showing the window leaves the player's pause on", () => {
  const { loop, setHidden, frame } = start();
  loop.clock.pause();
  setHidden(true);
  frame();
  setHidden(false);
  expect(frame()).toBe(0);
  loop.clock.resume();
  expect(frame()).toBe(10);
});

test('a menu or a hit-stop that ends while the window is hidden does not start the game', () => {
  const { loop, setHidden, frame } = start();
  loop.clock.pause();
  const hitStop = loop.clock.hold();
  setHidden(true);
  loop.clock.resume();
  hitStop.dispose();
  expect(frame()).toBe(0);
  setHidden(false);
  expect(frame()).toBe(10);
});

test('a game that loads in a hidden window waits, and a repeated event leaves no hold behind', () => {
  const { setHidden, frame } = start({ hidden: true });
  expect(frame()).toBe(0);
  setHidden(true);
  setHidden(false);
  expect(frame()).toBe(10);
});

test('the game gets only the time since the window was shown', () => {
  const { source, setHidden, frame } = start();
  setHidden(true);
  source.advance(900);
  setHidden(false);
  expect(frame(1)).toBeCloseTo(1);
});

test('the loop draws after a system that is added later', () => {
  const calls = [];
  class TickedLoop extends GameLoop {
    runOnAnimationFrames() {}
  }
  const globals = { GameLoop: TickedLoop, step() {}, draw: () => calls.push('draw') };
  const loop = runInNewContext(`${recipe('Where to run the loop')}\nloop;`, globals);
  loop.addSystem({ update: () => calls.push('camera') });
  loop.tick(0);
  expect(calls).toEqual(['camera', 'draw']);
});
