import { describe, expect, test } from 'vitest';
import { GameClock, spring, Timeline, tween } from '../../lib/index.js';

/** Its setter throws once it is destroyed, as that of a PixiJS container does. */
class Sprite {
  position = { x: 0 };
  lastX = 0;
  lateWrites = 0;

  get x() {
    return this.position.x;
  }

  set x(x) {
    if (this.position === null) this.lateWrites++;
    this.lastX = this.position.x = x;
  }

  destroy() {
    this.position = null;
  }
}

const options = { duration: 100 };
const throughOnUpdate = (sprite) => ({
  ...options,
  onUpdate: (progress) => {
    sprite.x = progress * 100;
  },
});

describe.each([
  ['a tween', (clock, sprite) => tween(clock, sprite, { x: 100 }, options)],
  [
    "a tween with the clock's signal",
    (clock, sprite) => tween(clock, sprite, { x: 100 }, { ...options, signal: clock.signal }),
  ],
  ['a tween on a child', (clock, sprite) => tween(clock.child(), sprite, { x: 100 }, options)],
  ["a tween's onUpdate", (clock, sprite) => tween(clock, { x: 0 }, { x: 1 }, throughOnUpdate(sprite))],
  ['a spring', (clock, sprite) => spring(clock, sprite, { x: 100 }, options)],
  ['a timeline', (clock, sprite) => new Timeline(clock).tween(sprite, { x: 100 }, options).play()],
  [
    "a timeline's onUpdate",
    (clock, sprite) => new Timeline(clock).tween({ x: 0 }, { x: 1 }, throughOnUpdate(sprite)).play(),
  ],
])('%s', (_name, start) => {
  function openScene() {
    const root = new GameClock();
    const clock = root.child();
    const sprite = new Sprite();
    return { root, clock, sprite, motion: start(clock, sprite) };
  }

  describe.each([
    ['before the first advance', 0, (_root, close) => close()],
    [
      'between advances',
      40,
      (root, close) => {
        root.advance(40);
        close();
      },
    ],
    [
      "in a timer's callback",
      40,
      (root, close) => {
        root.after(40, close);
        root.advance(30);
        root.advance(30);
      },
    ],
  ])('whose clock is disposed %s', (_when, time, run) => {
    test('makes its last write before the signal aborts', () => {
      const twin = openScene();
      twin.root.advance(time);
      const { root, clock, sprite, motion } = openScene();
      clock.signal.addEventListener('abort', () => sprite.destroy());
      run(root, () => clock.dispose());
      expect(sprite.lastX).toBeCloseTo(twin.sprite.x, 9);
      expect([sprite.lateWrites, motion.active]).toEqual([0, false]);
    });
  });
});

test('an error of the last write is thrown, and so is that of a later callback', () => {
  const clock = new GameClock();
  const errors = [new TypeError('onUpdate'), new TypeError('fireOnCancel')];
  const [onUpdate, onCancel] = errors.map((error) => () => {
    throw error;
  });
  tween(clock, { x: 0 }, { x: 1 }, { duration: 100, onUpdate });
  clock.after(200, onCancel, { fireOnCancel: true });
  expect(() => clock.dispose()).toThrow(expect.objectContaining({ errors }));
});
