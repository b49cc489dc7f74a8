import { expect, test } from 'vitest';
import { GameLoop } from '../../lib/index.js';

test('a fixed update runs under at most 8 stack frames, from advance down', () => {
  const loop = new GameLoop();
  const limit = Error.stackTraceLimit;
  let frames = [];
  loop.addSystem({
    hz: 100,
    clock: loop.clock.child().child(),
    update() {
      Error.stackTraceLimit = 50;
      // The first line is the message, and the second is this function.
      frames = new Error().stack.split('\n').slice(2);
      Error.stackTraceLimit = limit;
    },
  });
  loop.realClock.advance(10);
  const ours = frames.slice(
    0,
    frames.findIndex((frame) => frame.includes('stack.test.ts')),
  );
  expect(ours.at(-1)).toContain('GameClock.advance');
  expect(ours.length).toBeLessThanOrEqual(8);
});
