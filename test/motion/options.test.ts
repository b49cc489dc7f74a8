import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { easings, GameClock, spawn, Timeline, to, tween } from '../../lib/index.js';

function progressAt(t, ease) {
  const clock = new GameClock();
  const box = { x: 0 };
  tween(clock, box, { x: 1 }, { duration: 1, ease });
  clock.advance(t);
  return box.x;
}

test('ease takes the name of an easing', () => {
  for (const [name, ease] of Object.entries(easings)) expect(progressAt(0.3, name)).toBe(ease(0.3));
});

test('ease takes a cubic Bézier, and passes through each of its points', () => {
  const unit = fc.nat(100).map((n) => n / 100);
  const height = fc.integer({ min: -200, max: 300 }).map((n) => n / 100);
  const property = fc.property(unit, height, unit, height, unit, (x1, y1, x2, y2, s) => {
    const at = (first, second) => 3 * (1 - s) ** 2 * s * first + 3 * (1 - s) * s * s * second + s ** 3;
    expect(progressAt(at(x1, x2), [x1, y1, x2, y2])).toBeCloseTo(at(y1, y2), 3);
  });
  fc.assert(property, { examples: [[1, 0, 0, 1, 0.5]] });
});

test.each([
  [{ ease: 'easeOut' }, /ease must be a function, a name such as 'quadOut'.*got "easeOut"/],
  [{ ease: 'toString' }, /ease must be/],
  [{ ease: [0, 0, 1] }, /ease must be/],
  [{ ease: [0, 0, 1.5, 1] }, /ease\[2\] must be/],
  [{ ease: [0, NaN, 1, 1] }, /ease\[1\] must be/],
  [{ repeatDelay: -1 }, /repeatDelay must be/],
  [{ repeatDelay: Infinity }, /repeatDelay must be/],
])('%j is refused', (options, message) => {
  expect(() => tween(new GameClock(), { duration: 1, ...options })).toThrow(message);
});

const REPEATS = {
  tween: (clock, box, options) => tween(clock, box, { x: 100 }, { duration: 100, ...options }),
  timeline: (clock, box, options) =>
    new Timeline(clock, options).tween(box, { x: 100 }, { duration: 100 }).play(),
  'nested timeline': (clock, box, { onComplete, ...options }) =>
    new Timeline(clock, { onComplete })
      .add(new Timeline(clock, options).tween(box, { x: 100 }, { duration: 100 }))
      .play(),
};

test.each(Object.keys(REPEATS))(
  'a %s waits for repeatDelay between its legs, and not after the last',
  (kind) => {
    for (const [yoyo, expected] of [
      [false, [40, 80, 100, 10, 50, 90, 100, 20, 60, 100]],
      [true, [40, 80, 100, 90, 50, 10, 0, 20, 60, 100]],
    ]) {
      const clock = new GameClock();
      const box = { x: 0 };
      const onComplete = vi.fn(() => clock.now);
      REPEATS[kind](clock, box, { times: 3, yoyo, repeatDelay: 50, onComplete });
      const seen = expected.map(() => clock.advance(40) ?? Math.round(box.x));
      expect([seen, onComplete.mock.results[0].value]).toEqual([expected, 400]);
    }
  },
);

test.each([
  ['backOut', 1.7e308, 'backOut'],
  ['an easing of its own', 10, () => 1e308],
  ['a blend', to.custom(1, () => Infinity), 'linear'],
])('a value that overflows through %s is an error, and is not written', (_, x, ease) => {
  for (const inTimeline of [false, true]) {
    const onError = vi.fn();
    const clock = new GameClock({ onError });
    const box = { x: 0 };
    const options = { duration: 100, ease };
    const motion = inTimeline
      ? new Timeline(clock).tween(box, { x }, options).play()
      : tween(clock, box, { x }, options);
    clock.advance(60);
    expect([box.x, motion.active]).toEqual([0, false]);
    expect(onError.mock.calls[0][0].message).toMatch(/target\["x"\].*Infinity/);
  }
});

test("a timeline's calls are told when they are skipped", () => {
  const clock = new GameClock();
  const call = vi.fn();
  const scene = new Timeline(clock).call(call).wait(100).call(call).play();
  clock.advance(50);
  scene.finish();
  expect(call.mock.calls).toEqual([[{ skipped: false }], [{ skipped: true }]]);
});

test('yield and await play a timeline that has not been played, and no other', async () => {
  const clock = new GameClock();
  const [yielded, awaited, cancelled] = [0, 1, 2].map(() => new Timeline(clock).wait(100));
  cancelled.play().cancel();
  const script = spawn(clock, function* () {
    return [yield yielded, yield cancelled, yield yielded, clock.now];
  });
  const waiting = Promise.all([awaited, script]);
  await new Promise(setImmediate);
  clock.advance(500);
  expect([await waiting, script.result]).toEqual([
    [true, true],
    [true, false, true, 100],
  ]);
});

test('a handle that a callback returns is no promise to the clock', async () => {
  const clock = new GameClock();
  const scene = new Timeline(clock).wait(100);
  clock.after(1, () => tween(clock, { duration: 1000 }));
  clock.after(1, () => scene);
  clock.advance(1);
  await clock.settled();
  expect(scene.active).toBe(false);
});
