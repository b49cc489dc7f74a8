import { getEventListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { all, GameClock, race, spawn, Timeline, tween, until } from '../../lib/index.js';
import { isCollected } from '../support/collect.js';
import { failAfter, setUp } from './rig.js';

describe('waits', () => {
  test('it starts at once, and 100 waits of 10 under 16 ms frames end at 1,000', async () => {
    const clock = new GameClock();
    let started = false;
    const counter = spawn(clock, function* () {
      started = true;
      for (let count = 0; count < 100; count++) yield 10;
      return clock.now;
    });
    expect([started, counter.active]).toEqual([true, true]);
    for (let frame = 0; frame < 63; frame++) clock.advance(16);
    expect([counter.result, await counter.finished, counter.cancel()]).toEqual([1000, true, false]);
  });

  test.each([
    ['alone', undefined, (delta) => delta],
    ['in a group', all([undefined]), (delta) => [delta]],
  ])('nothing, %s, waits for the next advance that reaches the clock', (_, wait, result) => {
    const { root, clock, log, waitFor } = setUp();
    spawn(clock, waitFor(5, wait, wait, wait));
    for (const ms of [10, 20, 0]) root.advance(ms);
    root.pause();
    root.advance(50);
    clock.step(3);
    root.advance(50);
    expect(log).toEqual([
      [undefined, 5],
      [result(20), 30],
      [result(0), 30],
      [result(3), 33],
    ]);
  });

  test('a condition is tried at once and after each advance, but not while paused', () => {
    const { root, clock, log, waitFor } = setUp();
    let door = '';
    spawn(
      clock,
      waitFor(
        5,
        until(() => 'now'),
        until(() => door),
      ),
    );
    root.advance(10);
    door = 'open';
    clock.pause();
    root.advance(10);
    clock.resume();
    root.advance(10);
    expect(log.slice(1)).toEqual([
      ['now', 5],
      ['open', 20],
    ]);
  });

  test('a tween, a timeline and a coroutine are followed at their exact ends, on any clock', () => {
    const { root, clock, log, waitFor } = setUp();
    const cancelled = tween(clock, { duration: 500 });
    const child = spawn(root.child({ timeScale: 2 }), function* () {
      yield 100;
      return 'loot';
    });
    root.after(30, () => cancelled.cancel());
    spawn(
      clock,
      waitFor(tween(clock, { duration: 10 }), new Timeline(clock).wait(20).play(), cancelled, child, child),
    );
    root.advance(1000);
    expect(log).toEqual([
      [true, 10],
      [true, 20],
      [false, 30],
      ['loot', 50],
      ['loot', 50],
    ]);
  });

  test('it comes after a tween of the same length that it started', () => {
    const clock = new GameClock();
    const script = spawn(clock, function* () {
      const box = { x: 0 };
      tween(clock, box, { x: 1 }, { duration: 100 });
      yield 100;
      return box.x;
    });
    clock.advance(500);
    expect(script.result).toBe(1);
  });

  test('after a promise it goes on only when its clock does', async () => {
    const { root, clock, log, waitFor } = setUp();
    spawn(clock, waitFor(Promise.resolve('map')));
    spawn(clock, waitFor(all([Promise.reject(new Error('404')), Promise.reject(new Error('500'))])));
    clock.pause();
    await setImmediate();
    root.advance(10);
    expect(log).toEqual([]);
    clock.resume();
    root.advance(10);
    expect(log).toEqual([
      ['map', 0],
      ['caught 404', 0],
    ]);
  });

  test('all gives every result, and race the first, cancelling the rest at that instant', () => {
    const { root, clock, log, waitFor, guarded } = setUp();
    const box = { x: 0 };
    const slow = tween(clock, box, { x: 1000 }, { duration: 1000 });
    const nested = race([all([slow, guarded('loser', 500)]), 40, until(() => false)]);
    spawn(clock, waitFor(all([guarded('a', 30), 10, all([])]), nested));
    root.advance(1000);
    expect(log).toEqual(['a', [['a', undefined, []], 30], 'loser', [{ index: 1, value: undefined }, 70]]);
    expect(box.x).toBe(70);
  });

  test('a race that is won before it starts still cancels the rest', () => {
    const { clock, waitFor } = setUp();
    const loser = tween(clock, { duration: 10 });
    spawn(clock, waitFor(race([until(() => true), loser])));
    expect(loser.active).toBe(false);
  });

  test.each([
    ['0', () => 0],
    ['a true condition', () => until(() => true)],
    ['an empty group', () => all([])],
    ['a zero-length tween', (clock) => tween(clock, { duration: 0 })],
    ['a child that ends at once', (clock) => spawn(clock, function* () {})],
    ['something unknown', () => 'soon'],
  ])('an endless loop on %s cannot hang an advance', (_, wait) => {
    const clock = new GameClock();
    let turns = 0;
    spawn(clock, function* () {
      for (; ; turns++) {
        try {
          yield wait(clock);
        } catch {}
      }
    });
    clock.advance(16);
    const first = turns;
    clock.advance(16);
    expect([first > 0, turns > first, turns < 300]).toEqual([true, true, true]);
  });
});

describe('cancelling', () => {
  test('a signal cancels it, or keeps it from starting, and is let go of', () => {
    const { root, clock, log, guarded } = setUp();
    const controller = new AbortController();
    const { signal } = controller;
    spawn(clock, guarded('short', 10), { signal });
    spawn(clock, guarded('long', 100), { signal });
    root.advance(50);
    expect(getEventListeners(signal, 'abort')).toHaveLength(1);
    controller.abort();
    const late = spawn(clock, guarded('late', 0), { signal });
    expect([log, late.active, getEventListeners(signal, 'abort')]).toEqual([['short', 'long'], false, []]);
  });

  test.each(['clear', 'dispose'])(
    '%s at 100 ends a wait of 250, and its finally runs once',
    async (method) => {
      const { root, clock, log, guarded } = setUp();
      const script = spawn(clock, guarded('finally', 250));
      root.after(100, () => clock[method]());
      root.advance(1000);
      expect([log, script.result, script.cancel(), await script.finished]).toEqual([
        ['finally'],
        undefined,
        false,
        false,
      ]);
    },
  );

  test('it cancels what it waits for, innermost first, and nothing else', () => {
    const { root, clock, log, guarded } = setUp();
    const moving = tween(root, { duration: 100 });
    const bystander = spawn(clock, guarded('bystander', 100));
    spawn(clock, guarded('outer', guarded('inner', moving)))[Symbol.dispose]();
    expect([log, moving.active, bystander.active]).toEqual([['inner', 'outer'], false, true]);
  });

  test('one that disposes its own clock runs to its next yield, and its errors are still heard', () => {
    const { root, clock, log, errors } = setUp();
    spawn(clock, function* () {
      try {
        yield 10;
        clock.dispose();
        log.push('went on');
        yield 10;
        log.push('never');
      } finally {
        yield* failAfter(0);
      }
    });
    root.advance(100);
    expect([log, errors]).toEqual([['went on'], ['planted']]);
  });

  test('a yield in a finally is an error, and outer blocks still run', () => {
    const { clock, log, errors } = setUp();
    spawn(clock, function* () {
      try {
        try {
          yield 10;
        } finally {
          yield 10;
        }
      } finally {
        log.push('outer');
      }
    }).cancel();
    expect([log, errors]).toEqual([['outer'], ['A cancelled coroutine cannot yield']]);
  });

  test('a chain of 20,000 needs no stack', () => {
    const { clock, log, guarded } = setUp();
    let last = spawn(clock, guarded(0, Infinity));
    for (let index = 1; index < 20_000; index++) last = spawn(clock, guarded(index, last));
    last.cancel();
    expect([log.length, log[0]]).toEqual([20_000, 0]);
  });

  test('any number of races against one promise leave one callback on it, which serves those still waiting', async () => {
    const { root, clock, log, waitFor } = setUp();
    let resolve: (value: unknown) => void;
    const promise = new Promise((settle) => {
      resolve = settle;
    });
    const then = vi.spyOn(promise, 'then');
    spawn(clock, waitFor(promise));
    spawn(clock, function* () {
      for (let count = 0; count < 1000; count++) yield race([promise, 1]);
      yield* waitFor(promise, promise);
    });
    root.advance(1000);
    expect(then).toHaveBeenCalledOnce();
    resolve('late');
    for (const ms of [1, 1]) {
      await setImmediate();
      root.advance(ms);
    }
    expect(log).toEqual([
      ['late', 1000],
      ['late', 1000],
      ['late', 1001],
    ]);
  });

  test('a promise that lives on neither resumes nor keeps a cancelled coroutine', async () => {
    const { root, clock, log, waitFor } = setUp();
    let resolve: (value: unknown) => void;
    const promise = new Promise((settle) => {
      resolve = settle;
    });
    const script = new WeakRef(spawn(clock, waitFor(promise)));
    script.deref().cancel();
    expect(await isCollected(script)).toBe(true);
    resolve(1);
    await setImmediate();
    root.advance(10);
    expect(log).toEqual([]);
  });
});

test('a bare yield does not resume during a hit-stop', () => {
  const root = new GameClock();
  const world = root.child();
  const deltas = [];
  spawn(world, function* () {
    for (;;) deltas.push(yield);
  });
  world.scaleBy(0, { duration: 25, delay: 10 });
  for (let frame = 0; frame < 5; frame++) root.advance(10);
  expect(deltas).toEqual([10, 5, 10]);
});
