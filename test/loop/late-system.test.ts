import { expect, test } from 'vitest';
import { GameLoop, loadClock, saveClock } from '../../lib/index.js';

test.each([
  [0, 0, [200, 300]],
  [200, 0, [400, 500]],
  [200, 120, [300, 400]],
])('a system that is added %i ms after a load and a rewind of %i keeps its phase', (wait, back, expected) => {
  const before = new GameLoop();
  before.addSystem({ name: 'rules', hz: 10, update() {} });
  before.tick(0);
  before.tick(150);

  const loop = new GameLoop();
  loop.tick(0);
  loadClock(loop.clock, saveClock(before.clock));
  if (wait > 0) loop.tick(wait);
  if (back > 0) loop.clock.rewind(back);
  const times = [];
  const system = loop.addSystem({ name: 'rules', hz: 10, update: () => void times.push(loop.clock.now) });
  loop.tick(wait + 200);
  expect([times, system.steps]).toEqual([expected, 3]);
});
