import { getEventListeners } from 'node:events';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { easings, GameClock, GameLoop, tween } from '../../lib/index.js';
import { isCollected } from '../support/collect.js';

function setUp(options = {}) {
  const errors = [];
  const root = new GameClock({ onError: (error) => errors.push(error.message) });
  const clock = root.child();
  const box = { x: 0, y: 0 };
  const onComplete = vi.fn(() => clock.now);
  const moving = tween(clock, box, { x: 100 }, { duration: 1000, onComplete, ...options });
  return { root, clock, box, moving, onComplete, errors };
}

describe('on its clock', () => {
  test('it ends exactly on its end value, at its exact time', async () => {
    const { root, box, moving, onComplete } = setUp();
    tween(root, Object.assign(box, { y: 0.1 }), { y: 0.3 }, { duration: 1000, ease: (t) => t / 2 });
    root.advance(400);
    expect([box.x, moving.progress, moving.active]).toEqual([40, 0.4, true]);
    root.advance(777);
    expect([box, moving.progress, moving.active]).toEqual([{ x: 100, y: 0.3 }, 1, false]);
    expect(onComplete.mock.results).toEqual([{ type: 'return', value: 1000 }]);
    expect(await moving.finished).toBe(true);
  });

  test.each(['clock', 'moving'])('paused at 400 for 5,000 by its %s, it goes on from 40', (which) => {
    const { root, box, onComplete, ...pausable } = setUp();
    root.advance(400);
    pausable[which].pause();
    root.advance(5000);
    expect([box.x, pausable[which].paused]).toEqual([40, true]);
    pausable[which].resume();
    root.advance(100);
    expect(box.x).toBe(50);
    root.advance(500);
    expect(onComplete).toHaveBeenCalledOnce();
  });

  test('a pause during the delay keeps what is left of it', () => {
    const { root, box, moving } = setUp({ delay: 100 });
    root.advance(60);
    moving.pause();
    root.advance(500);
    moving.resume();
    root.advance(140);
    expect(box.x).toBe(10);
  });

  test('it follows a rewind and a step at once, and waits at its start', () => {
    const { root, clock, box } = setUp({ delay: 100 });
    root.advance(700);
    clock.rewind(200);
    expect(box.x).toBe(40);
    clock.rewind(450);
    expect(box.x).toBe(0);
    clock.pause();
    clock.step(150);
    expect(box.x).toBe(10);
  });

  test('on realClock it takes 300 whatever the scale of the game', () => {
    const loop = new GameLoop();
    const fade = tween(loop.realClock, { alpha: 0 }, { alpha: 1 }, { duration: 300 });
    for (const scale of [1, 4, 0]) {
      expect(fade.active).toBe(true);
      loop.clock.timeScale = scale;
      loop.realClock.advance(100);
    }
    expect(fade.active).toBe(false);
  });

  test('a chain has no gaps', () => {
    const clock = new GameClock();
    const box = { x: 0 };
    const next = () => tween(clock, box, { x: box.x + 10 }, { duration: 10, onComplete: next });
    next();
    clock.advance(995);
    expect(box.x).toBe(995);
  });

  test.each(['clear', 'dispose'])('%s cancels it at that instant', async (method) => {
    const { root, clock, box, moving, onComplete } = setUp();
    root.after(250, () => clock[method]());
    root.advance(2000);
    expect([box.x, await moving.finished, onComplete.mock.calls]).toEqual([25, false, []]);
  });

  test('one that has ended holds on to nothing', async () => {
    const clock = new GameClock();
    const target = new WeakRef({ x: 0 });
    const done = tween(clock, target.deref(), { x: 1 }, { duration: 10 });
    clock.advance(5);
    clock.advance(5);
    expect([await isCollected(target), done.progress]).toEqual([true, 1]);
  });
});

describe('options', () => {
  test('a yoyo is seen at 99 and 80, and by default comes back once', () => {
    const { root, box, moving } = setUp({ duration: 100, yoyo: true });
    const seen = [99, 21, 80].map((ms) => root.advance(ms) ?? box.x);
    expect([seen, moving.active]).toEqual([[99, 80, 0], false]);
  });

  test('times counts each leg', () => {
    const { root, box, onComplete } = setUp({ duration: 100, yoyo: true, times: 3 });
    root.advance(1000);
    expect([box.x, onComplete.mock.results[0].value]).toEqual([100, 300]);
  });

  test('start values are read when the delay ends', () => {
    const { root, box } = setUp({ delay: 100 });
    root.after(99, () => Object.assign(box, { x: 50 }));
    root.advance(600);
    expect(box.x).toBe(75);
  });

  test('with no target it reports its eased progress, whenever time has moved', () => {
    const clock = new GameClock();
    const onUpdate = vi.fn();
    tween(clock, { duration: 100, ease: easings.quadIn, onUpdate });
    for (const ms of [0, 50, 0, 25, 100, 100]) clock.advance(ms);
    expect(onUpdate.mock.calls.flat()).toEqual([0, 0.25, 0.5625, 1]);
  });

  test('a zero-length tween gives its end value once', () => {
    const onUpdate = vi.fn();
    const { root, box, onComplete } = setUp({ duration: 0, onUpdate });
    root.advance(0);
    root.advance(10);
    expect([box.x, onUpdate.mock.calls, onComplete.mock.calls.length]).toEqual([100, [[1]], 1]);
  });

  test('an endless chain of zero-length tweens cannot hang an advance', () => {
    const clock = new GameClock();
    const next = vi.fn(() => tween(clock, { duration: 0, onComplete: next }));
    next();
    clock.advance(1);
    expect(next.mock.calls.length).toBeLessThan(200);
  });

  test('it moves typed arrays, accessors and any number of names', () => {
    const clock = new GameClock();
    const list = new Float32Array(40);
    const set = vi.fn();
    const ends = Object.fromEntries(Array.from(list, (_, index) => [index, 2 * index]));
    tween(clock, list, ends, { duration: 100 });
    tween(clock, Object.defineProperty({}, 'gain', { get: () => 0, set }), { gain: 8 }, { duration: 100 });
    clock.advance(50);
    expect([[...list], set.mock.calls]).toEqual([[...list.keys()], [[4]]]);
  });
});

describe('ending early', () => {
  test('a signal cancels it and is let go of, and one that has aborted takes nothing over', () => {
    const controller = new AbortController();
    const { signal } = controller;
    const { root, clock, box, moving } = setUp({ signal });
    tween(clock, { duration: 10, signal });
    const other = tween(clock, box, { y: 100 }, { duration: 1000 });
    root.advance(400);
    expect(getEventListeners(signal, 'abort')).toHaveLength(1);
    controller.abort();
    const late = tween(clock, box, { y: -1 }, { duration: 0, signal });
    root.advance(100);
    expect([box, moving.active, other.active, late.active]).toEqual([{ x: 40, y: 50 }, false, true, false]);
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  test('finished by a setter, it leaves every property on its end value', () => {
    const clock = new GameClock();
    const box = Object.defineProperty({ y: 0 }, 'x', { get: () => 0, set: () => moving.finish() });
    const moving = tween(clock, box, { x: 100, y: 100 }, { duration: 100 });
    clock.advance(60);
    expect(box.y).toBe(100);
  });

  test('finish completes it now, even from its delay', () => {
    const { box, moving, onComplete } = setUp({ delay: 100, times: Infinity });
    expect([moving.finish(), moving.finish(), moving.cancel()]).toEqual([true, false, false]);
    expect([box.x, onComplete.mock.calls.length]).toEqual([100, 1]);
  });

  test.each([100, 1000, 5000])(
    'cancelled by its onUpdate in a frame of %d, it does not complete',
    async (ms) => {
      const { root, moving, onComplete } = setUp({ onUpdate: () => moving.cancel() });
      root.advance(ms);
      root.advance(5000);
      expect([onComplete.mock.calls, await moving.finished]).toEqual([[], false]);
    },
  );

  test('it completes if its last onUpdate starts the next tween of the property', () => {
    const onUpdate = (progress) => progress === 1 && tween(root, box, { x: 0 }, { duration: 100 });
    const { root, box, onComplete } = setUp({ onUpdate });
    root.advance(1050);
    expect([box.x, onComplete.mock.calls.length]).toEqual([50, 1]);
  });

  test('one that cancels itself in onComplete costs no other its turn', () => {
    const clock = new GameClock();
    const done = [];
    const tweens = [0, 1, 2].map((id) =>
      tween(clock, { duration: 10, onComplete: () => done.push([id, tweens[id].cancel()]) }),
    );
    clock.advance(50);
    clock.advance(50);
    expect(done).toEqual([0, 1, 2].map((id) => [id, false]));
  });

  test('a new tween takes one property over when its delay ends, and the last cancels the old one', async () => {
    const clock = new GameClock();
    const box = { x: 0, y: 0 };
    const old = tween(clock, box, { x: 100, y: 100 }, { duration: 1000 });
    tween(clock, box, { x: 0 }, { delay: 200, duration: 200 });
    clock.advance(300);
    expect([box, old.active]).toEqual([{ x: 10, y: 30 }, true]);
    clock.after(200, () => tween(clock.child(), box, { y: 0 }, { duration: 200 }));
    clock.advance(300);
    expect([box, await old.finished]).toEqual([{ x: 0, y: 25 }, false]);
  });

  test('onUpdate may start tweens, cancel its own and dispose the clock', () => {
    const others = Array.from({ length: 100 }, () => ({ x: 0 }));
    const onUpdate = () => {
      for (const other of others) tween(root, other, { x: 10 }, { duration: 10 });
      moving.cancel();
      clock.dispose();
      throw new Error('planted');
    };
    const { root, clock, box, moving, errors } = setUp({ onUpdate });
    root.advance(100);
    root.advance(5);
    expect([box.x, others[99].x, errors]).toEqual([10, 5, ['planted']]);
  });
});

describe('bad input', () => {
  test('end values that are all behind getters are refused', () => {
    const values = new (class {
      get x() {
        return 1;
      }
    })();
    expect(() => tween(new GameClock(), { x: 0 }, values, { duration: 1 })).toThrow(
      'values must be an object with',
    );
  });

  test.each([
    [{ x: 0 }, { z: 1 }, {}, TypeError, 'target["z"] must be a finite number, got undefined'],
    [{ x: '1' }, { x: 1 }, {}, TypeError, 'target["x"] must be a finite number, got "1"'],
    [{ x: NaN }, { x: 1 }, {}, RangeError, 'target["x"] must be a finite number, got NaN'],
    [{ x: 0 }, { x: NaN }, {}, RangeError, 'values["x"] must be a finite number, got NaN'],
    [{ x: -1e308 }, { x: 1e308 }, {}, RangeError, 'target["x"] must be in reach of'],
    [null, { x: 1 }, {}, TypeError, 'target must be an object, got null'],
    [{ x: 0 }, 5, {}, TypeError, 'values must be an object, got 5'],
    [{ x: 0 }, { x: 1 }, { duration: -1 }, RangeError, 'duration must be'],
    [{ x: 0 }, { x: 1 }, { duration: 0, times: Infinity }, RangeError, 'when times is Infinity, got 0'],
    [{ x: 0 }, { x: 1 }, { times: 1.5 }, RangeError, 'times must be'],
    [{ x: 0 }, { x: 1 }, { delay: NaN }, RangeError, 'delay must be'],
    [{ x: 0 }, { x: 1 }, { ease: 'quad' }, TypeError, 'ease must be a function, a name'],
    [{ x: 0 }, { x: 1 }, { repeat: 2 }, TypeError, 'Unknown option "repeat"'],
  ])('%j to %j with %j is refused', (target, values, options, type, message) => {
    const start = () => tween(new GameClock(), target, values, { duration: 10, ...options });
    expect(start).toThrow(type);
    expect(start).toThrow(message);
  });

  test('a refused tween takes nothing over', () => {
    const { root, box, moving } = setUp();
    const disposed = root.child();
    disposed.dispose();
    expect(() => tween(root, box, { x: 1, z: 1 }, { duration: 1 })).toThrow('"z"');
    expect(() => tween(disposed, box, { x: 1 }, { duration: 1 })).toThrow('disposed');
    expect(moving.active).toBe(true);
  });

  test.each([
    ['an easing gives NaN', { ease: () => NaN }, () => {}, 'ease(0.1) must be a finite number, got NaN'],
    ['the start value has gone', { delay: 50 }, (box) => delete box.x, 'target["x"] must be a finite number'],
    ['the target is frozen', {}, Object.freeze, 'read only'],
  ])('if %s it is cancelled, with one error and no NaN', (_, options, spoil, message) => {
    const { root, box, moving, errors, onComplete } = setUp(options);
    spoil(box);
    root.advance(100);
    root.advance(2000);
    expect([errors, moving.active, onComplete.mock.calls]).toEqual([
      [expect.stringContaining(message)],
      false,
      [],
    ]);
    expect(box.x).not.toBeNaN();
  });
});

test('among tweens that come and go, each value is a function of the time', () => {
  const spec = fc.record({
    duration: fc.integer({ min: 1, max: 200 }),
    delay: fc.nat(200),
    times: fc.integer({ min: 1, max: 4 }),
    yoyo: fc.boolean(),
    ease: fc.constantFrom(...Object.values(easings), (t) => t * t),
  });
  const expected = ({ duration, delay, times, yoyo, ease }, now) => {
    const legs = Math.min(Math.max(now - delay, 0) / duration, times);
    const leg = Math.max(Math.ceil(legs) - 1, 0);
    return ease(yoyo && leg % 2 === 1 ? 1 - (legs - leg) : legs - leg);
  };
  fc.assert(
    fc.property(
      fc.array(spec, { maxLength: 20 }),
      fc.array(fc.nat(90), { size: 'medium' }),
      (specs, advances) => {
        const clock = new GameClock();
        const boxes = specs.map(() => ({ x: 0, y: 1 }));
        for (const [index, options] of specs.entries()) tween(clock, boxes[index], { x: 1, y: 0 }, options);
        for (const ms of advances) {
          clock.advance(ms);
          const gaps = boxes.map(({ x, y }, index) =>
            Math.hypot(x - expected(specs[index], clock.now), x + y - 1),
          );
          expect(Math.max(0, ...gaps)).toBeLessThan(1e-9);
        }
      },
    ),
  );
});

test.each(['0', 'constructor', 'toString', '__proto__'])(
  'a property named %s has one owner at a time',
  (key) => {
    const clock = new GameClock();
    const target = { x: 0, [key]: 0 };
    const other = tween(clock, target, { x: 10 }, { duration: 100 });
    const first = tween(clock, target, { [key]: 10 }, { duration: 100 });
    clock.advance(50);
    const second = tween(clock, target, { [key]: 25 }, { duration: 100 });
    expect([other.active, first.active, second.active]).toEqual([true, false, true]);
    clock.advance(50);
    expect([target.x, target[key]]).toEqual([10, 15]);
  },
);
