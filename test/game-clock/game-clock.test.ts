import { describe, expect, test, vi } from 'vitest';
import { GameClock } from '../../lib/index.js';
import { isCollected } from '../support/collect.js';

describe('scale', () => {
  test('multiplies down the tree, and each callback sees its instant on every clock', () => {
    const root = new GameClock({ timeScale: 2 });
    const child = root.child({ timeScale: 0.7, start: 100 });
    const leaf = child.child({ timeScale: 0.5 });
    const seen = [];
    child.after(3, () => seen.push(child.now, root.now, leaf.now));
    root.advance(10);
    expect(seen).toEqual([103, 3 / 0.7, 1.5]);
    expect([root.delta, child.delta, leaf.delta]).toEqual([20, 14, 7]);
  });

  test('0 fires nothing and makes no NaN', () => {
    const root = new GameClock({ timeScale: 0 });
    const callback = vi.fn();
    const timer = root.after(0, callback);
    root.child().every(1, callback);
    for (let frame = 0; frame < 100; frame++) root.advance(16);
    expect([callback.mock.calls, root.now, root.delta, timer.remaining]).toEqual([[], 0, 0, 0]);
  });

  test('-0 is 0, as the end of a ramp too', () => {
    const root = new GameClock();
    const callback = vi.fn();
    root.after(100, callback);
    root.scaleTo(-0, 10);
    root.advance(50);
    expect([callback.mock.calls, root.now, root.timeScale]).toEqual([[], 5, 0]);
  });

  test('rounding costs an old, slow clock no frame', () => {
    for (let tenths = 1; tenths < 40; tenths++) {
      const clock = new GameClock({ start: 365 * 86_400_000, timeScale: 0.001 });
      const timer = clock.after(tenths / 10, () => {});
      for (let frame = 1; frame < tenths * 10; frame++) clock.advance(10);
      expect(timer.active).toBe(true);
      clock.advance(10);
      expect(timer.active).toBe(false);
    }
  });

  test('a zero delay near the stop of a ramp takes no clock back', () => {
    const root = new GameClock();
    const child = root.child({ start: 1e9 });
    const seen = [];
    child.scaleTo(0, 100);
    root.after(99.9999, () => child.after(0, () => seen.push(root.now)));
    root.advance(200);
    expect(seen).toEqual([99.9999]);
  });

  test('0.001 keeps fractions apart', () => {
    const root = new GameClock();
    const slow = root.child({ timeScale: 0.001 });
    const seen = [];
    for (const ms of [0.25, 0.75]) slow.after(ms, () => seen.push(root.now));
    for (let frame = 0; frame < 60; frame++) root.advance(16);
    expect(seen).toEqual([250, 750]);
  });

  test("a ramp is linear in the parent's time", () => {
    const root = new GameClock();
    const clock = root.child();
    const seen = [];
    clock.scaleTo(0.2, 300);
    clock.after(120, () => seen.push(root.now, clock.timeScale));
    root.advance(1000);
    expect([clock.now, clock.delta, ...seen]).toEqual(
      [320, 320, 150, 0.6].map((value) => expect.closeTo(value, 9)),
    );
  });

  test('a change in a callback counts from that instant', () => {
    const root = new GameClock();
    const clock = root.child();
    root.after(40, () => {
      clock.timeScale = 0.5;
    });
    root.after(80, () => clock.pause());
    root.advance(100);
    expect([clock.now, clock.delta]).toEqual([60, 60]);
    clock.resume();
    expect(clock.delta).toBe(60);
  });
});

test('holds are counted and independent of pause', () => {
  const clock = new GameClock();
  const [first, second] = [clock.hold(), clock.hold()];
  clock.pause();
  first.dispose();
  first.dispose();
  clock.resume();
  clock.advance(10);
  clock.pause();
  second[Symbol.dispose]();
  clock.advance(10);
  expect([clock.now, clock.paused]).toEqual([0, true]);
  clock.resume();
  clock.advance(10);
  expect(clock.now).toBe(10);
});

test('onAdvance runs once per advance, after the timers, and outlives clear', () => {
  const clock = new GameClock();
  const log = [];
  const listener = clock.onAdvance((delta) => log.push(delta));
  clock.clear();
  clock.after(5, () => log.push('timer'));
  clock.advance(10);
  listener.dispose();
  clock.advance(10);
  expect(log).toEqual(['timer', 10]);
});

test('step moves a paused clock and its children, and joins the next delta', () => {
  const root = new GameClock();
  const clock = root.child({ timeScale: 0.1 });
  const child = clock.child({ timeScale: 2 });
  const seen = [];
  clock.pause();
  child.after(8, () => seen.push(root.now, clock.now, child.now));
  clock.step(10);
  expect([seen, clock.now]).toEqual([[0, 4, 8], 10]);
  root.advance(16);
  expect([root.delta, clock.delta, child.delta]).toEqual([16, 10, 20]);
  root.advance(16);
  expect(clock.delta).toBe(0);
});

test.each(['advance', 'step', 'rewind'])("%s throws inside a timer's callback", (method) => {
  const clock = new GameClock();
  clock.after(1, () => clock[method](1));
  expect(() => clock.advance(5)).toThrow(`${method} cannot be called`);
  expect(clock.now).toBe(5);
});

describe('rewind', () => {
  test('moves children by their current scales, and none past its start', () => {
    const root = new GameClock({ start: 50 });
    const [fast, paused] = [root.child(), root.child()];
    root.advance(100);
    const young = root.child();
    fast.timeScale = 2;
    paused.pause();
    root.rewind(20);
    expect([root.now, fast.now, paused.now, young.now]).toEqual([130, 60, 100, 0]);
    root.advance(10);
    expect([root.now, fast.now, paused.now, young.now]).toEqual([140, 80, 100, 10]);
    root.rewind(Infinity);
    expect(root.now).toBe(50);
  });

  test('keeps deadlines, replays repeats, and leaves spent times spent', () => {
    const clock = new GameClock();
    const log = [];
    clock.after(15, () => log.push('fired'));
    clock.after(45, () => log.push('pending'));
    clock.every(10, () => log.push(clock.now), { times: 6 });
    clock.advance(35);
    clock.rewind(25);
    clock.advance(100);
    expect(log).toEqual([10, 'fired', 20, 30, 20, 30, 40, 'pending']);
  });

  test('undoes newest first across clocks, within undoSpan, and arms again', () => {
    const root = new GameClock({ undoSpan: 50 });
    const child = root.child();
    const log = [];
    for (const [clock, ms] of [
      [root, 10],
      [root, 60],
      [child, 70],
      [root, 80],
    ]) {
      clock.after(ms, () => log.push(ms), { undo: () => log.push(-ms) });
    }
    root.advance(100);
    root.rewind(100);
    root.advance(75);
    expect(log).toEqual([10, 60, 70, 80, -80, -70, -60, 60, 70]);
  });

  test('finds the slots of a repeat from before it was paused', () => {
    const clock = new GameClock();
    const log = [];
    const timer = clock.every(10, () => log.push(clock.now));
    clock.advance(35);
    timer.pause();
    clock.advance(2);
    timer.resume();
    clock.rewind(20);
    clock.advance(25);
    expect(log).toEqual([10, 20, 30, 22, 32, 42]);
  });

  test('undoes each fire of a timer that reschedules itself, within undoSpan', () => {
    const clock = new GameClock({ undoSpan: 25 });
    let count = 0;
    const timer = clock.after(10, () => timer.reschedule(10 + count++), { undo: () => count-- });
    clock.advance(45);
    clock.rewind(45);
    expect([count, timer.remaining, timer.duration]).toEqual([1, 20, 10]);
  });

  test('does not undo a timer that cleared its own clock', () => {
    const clock = new GameClock();
    const undo = vi.fn();
    const timer = clock.after(10, () => clock.clear(), { undo });
    clock.advance(20);
    clock.rewind(20);
    expect([undo.mock.calls, timer.active]).toEqual([[], false]);
  });

  test('a clock with many timers goes on in order', () => {
    const clock = new GameClock();
    const log = [];
    for (let ms = 5000; ms < 5100; ms++) clock.after(ms, () => log.push(clock.now));
    clock.advance(4000);
    clock.rewind(3000);
    clock.after(10, () => log.push(clock.now));
    clock.advance(4001);
    expect(log).toEqual([1010, 5000, 5001]);
  });
});

describe('a clock as a scope', () => {
  test('clear spares children, and dispose does not', () => {
    const root = new GameClock();
    const room = root.child();
    const enemy = room.child();
    const timers = [room.every(10, () => {}), enemy.every(10, () => {})];
    room.clear();
    expect(timers.map((timer) => timer.active)).toEqual([false, true]);
    root.advance(5);
    room.dispose();
    root.advance(5);
    expect([timers[1].active, enemy.disposed, enemy.now, enemy.delta]).toEqual([false, true, 5, 0]);
    for (const use of [() => enemy.after(1, () => {}), () => room.child(), () => room.onAdvance(() => {})]) {
      expect(use).toThrow(/disposed/);
    }
  });

  test.each(['own', 'root'])('a callback may dispose its %s clock', (which) => {
    const root = new GameClock();
    const clock = root.child();
    const late = vi.fn();
    const timer = clock.after(1, () => (which === 'own' ? clock : root).dispose());
    clock.after(1, late);
    root.advance(5);
    expect([late.mock.calls, timer.reschedule(1), clock.now]).toEqual([[], false, 1]);
  });

  test('nesting past the limit is a RangeError, and the deepest clock works', () => {
    const root = new GameClock();
    let clock = root;
    for (let depth = 0; depth < 256; depth++) clock = clock.child();
    expect(() => clock.child()).toThrow(/limit is 256/);
    const callback = vi.fn();
    clock.every(1, callback);
    root.advance(10);
    root.dispose();
    expect(callback).toHaveBeenCalledTimes(10);
  });

  test('finished timers hold no callback, and a parent no disposed child', async () => {
    const root = new GameClock({ undoSpan: 10 });
    const references = [];
    const tracked = (value = () => {}) => references.push(new WeakRef(value)) && value;
    const handles = [
      root.after(1, tracked()),
      root.after(1, tracked(), { undo: tracked() }),
      root.every(1, tracked(), { times: 2 }),
      root.onAdvance(tracked()),
    ];
    references.push(new WeakRef(root.child()));
    references.at(-1).deref().dispose();
    root.advance(20);
    handles[3].dispose();
    for (const reference of references) expect(await isCollected(reference)).toBe(true);
    expect(handles[0].active).toBe(false);
  });

  test('a disposed clock holds neither its callbacks nor its tree', async () => {
    const root = new WeakRef(new GameClock());
    const callback = new WeakRef(() => {});
    const child = root.deref().child();
    const timer = child.every(5, callback.deref());
    child.dispose();
    expect([await isCollected(root), await isCollected(callback), timer.active]).toEqual([true, true, false]);
  });
});
