import fc from 'fast-check';
import { expect, test } from 'vitest';
import { GameClock, GameLoop, tween } from '../../lib/index.js';

test('only timers that will fire count', () => {
  const loop = new GameLoop();
  const { clock } = loop;
  loop.addSystem({ hz: 60, update() {} });
  tween(clock, { x: 0 }, { x: 1 }, { duration: 5 });
  clock.after(1, () => {}).cancel();
  clock.after(2, () => {}).pause();
  const child = clock.child({ timeScale: 2 });
  expect(clock.untilNextTimer).toBe(Infinity);

  clock.every(900, () => {});
  child.after(1000, () => {});
  expect([clock.untilNextTimer, child.untilNextTimer]).toEqual([500, 1000]);
  child.pause();
  expect([clock.untilNextTimer, child.untilNextTimer]).toEqual([900, 1000]);
});

test('each step by it fires the next timer, at the end of the step', () => {
  const timer = fc.record({
    ms: fc.double({ min: 0.01, max: 1e8, noNaN: true }),
    timeScale: fc.double({ min: 0.1, max: 10, noNaN: true }),
  });
  const check = (timers) => {
    const clock = new GameClock();
    const fired = [];
    for (const { ms, timeScale } of timers) clock.child({ timeScale }).after(ms, () => fired.push(clock.now));
    while (fired.length < timers.length) {
      const before = fired.length;
      clock.step(clock.untilNextTimer);
      expect(fired[before]).toBeCloseTo(clock.now, 3);
    }
    expect(clock.untilNextTimer).toBe(Infinity);
  };
  fc.assert(fc.property(fc.array(timer), check));
});
