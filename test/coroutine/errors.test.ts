import { expect, test, vi } from 'vitest';
import { all, GameClock, race, spawn, tween, until } from '../../lib/index.js';
import { checkClock } from '../game-clock/invariants.js';
import { failAfter, setUp } from './rig.js';

test.each([0, 10])("a child's error after %d reaches its parent, and no further", (ms) => {
  const { root, clock, log, errors, waitFor } = setUp();
  spawn(clock, function* () {
    yield* waitFor(spawn(clock, failAfter(ms)));
  });
  root.advance(100);
  expect([log, errors]).toEqual([[['caught planted', ms]], []]);
});

test.each([0, 10])('with no parent waiting, one after %d reaches onError once', async (ms) => {
  const { root, clock, errors } = setUp();
  const parent = spawn(clock, function* () {
    spawn(clock, failAfter(ms, 'unwatched'));
    yield 20;
    yield failAfter(ms, 'uncaught');
  });
  root.advance(100);
  expect([errors, await parent.finished]).toEqual([['unwatched', 'uncaught'], false]);
});

test('with no onError it is rethrown, after the others have had their turn', () => {
  const clock = new GameClock();
  const later = vi.fn();
  expect(() => spawn(clock, failAfter(0))).toThrow('planted');
  spawn(clock, failAfter(5));
  clock.after(6, later);
  expect(() => clock.advance(10)).toThrow('planted');
  expect(later).toHaveBeenCalledOnce();
});

test('one failure in a group cancels the rest', () => {
  const { root, clock, log, errors, waitFor, guarded } = setUp();
  const broken = until(() => clock.now > 50 && failAfter(0, 'condition').next());
  spawn(clock, waitFor(all([guarded('rest', 500), failAfter(10)]), broken));
  root.advance(100);
  expect([log, errors]).toEqual([['rest', ['caught planted', 10], ['caught condition', 100]], []]);
});

test('an error on its way to a parent that is then cancelled is not lost', () => {
  const { root, clock, errors, waitFor } = setUp();
  const parent = spawn(clock, waitFor(spawn(root, failAfter(10))));
  clock.pause();
  root.advance(100);
  parent.cancel();
  expect(errors).toEqual(['planted']);
});

test.each([
  ['soon', 'got "soon"'],
  [null, 'got null'],
  [{}, 'got an object'],
  [() => true, 'until()'],
  [-1, 'got -1'],
  [NaN, 'got NaN'],
])('a yield of %s throws at the yield, and names it', (wait, message) => {
  const { root, clock, log, waitFor } = setUp();
  spawn(clock, waitFor(wait));
  root.advance(0);
  expect(log).toEqual([[expect.stringContaining(message), 0]]);
});

test('waiting for itself and spawning without end are errors', () => {
  const { root, clock, errors } = setUp();
  const self = spawn(clock, function* () {
    yield 1;
    yield self;
  });
  spawn(clock, function* again() {
    yield spawn(clock, again);
  });
  for (let frame = 0; frame < 4; frame++) root.advance(1);
  expect(errors.sort()).toEqual([
    'A coroutine cannot wait for itself',
    expect.stringContaining('the limit is 256'),
  ]);
});

test('bad arguments are refused', () => {
  const { clock, waitFor } = setUp();
  expect(() => spawn({}, waitFor)).toThrow('clock must be a GameClock');
  expect(() => spawn(clock, async function* () {})).toThrow('not async');
  expect(() => until(true)).toThrow('condition must be a function, got true');
  expect(() => all(5)).toThrow('waits must be an array, got 5');
  expect(() => all([1, 'x'])).toThrow('waits[1] must be');
  expect(() => race([])).toThrow(RangeError);
  expect(() => Array.from({ length: 300 }).reduce((group) => all([group]), 1)).toThrow('the limit is 256');
  clock.dispose();
  expect(() => spawn(clock, waitFor)).toThrow('disposed');
});

test('an async function is refused before it runs, and so is an unknown option', () => {
  const { clock } = setUp();
  const body = vi.fn();
  expect(() => spawn(clock, async () => body())).toThrow('script must be a generator');
  expect(() => spawn(clock, body, { singal: 1 })).toThrow('Unknown option "singal"');
  expect(() => spawn(clock, body, { signal: 1 })).toThrow('signal must be an AbortSignal, got 1');
  expect(body).not.toHaveBeenCalled();
});

test('an async condition is refused, and so is a function that returns a promise', () => {
  const { root, clock, log, waitFor } = setUp();
  const promise = Promise.resolve();
  expect(() => until(async () => false)).toThrow(TypeError);
  spawn(clock, waitFor(until(() => promise)));
  root.advance(0);
  expect(log).toEqual([[expect.stringMatching(/^caught condition must not .* return a promise/), 0]]);
});

test.each([
  ['a time', () => 100],
  ['nothing', () => undefined],
  ['a condition', () => until(() => false)],
  ['a generator', () => failAfter(5)],
  ['a group', () => race([5, all([6])])],
])('a member of a group may dispose the clock before %s', (_, wait) => {
  const { root, clock, log, errors, guarded } = setUp();
  const moving = tween(root, { duration: 500 });
  function* die() {
    clock.dispose();
    yield 1;
  }
  const script = spawn(clock, function* () {
    yield 1;
    yield* guarded('ended', all([die(), wait(), moving]));
  });
  root.advance(10);
  expect([script.active, moving.active, log, errors]).toEqual([false, false, ['ended'], []]);
  checkClock(root);

  root.after(1, () => failAfter(0, 'same tree').next());
  root.advance(10);
  expect(errors).toEqual(['same tree']);
  expect(() => spawn(new GameClock(), failAfter(0, 'other tree'))).toThrow('other tree');
});

test('a generator cannot be spawned twice', () => {
  const { root, clock, log, waitFor } = setUp();
  const script = waitFor(10, 10);
  spawn(clock, script);
  expect(() => spawn(clock, script)).toThrow('has been spawned before');
  root.advance(100);
  expect(log.map(([, time]) => time)).toEqual([10, 20]);
});

test("an error from another tree's coroutine costs a tween no callback, and its clock no later error", () => {
  const { root, clock, errors } = setUp();
  const onComplete = vi.fn();
  function* loser() {
    try {
      yield 1000;
    } finally {
      failAfter(0, 'in finally').next();
    }
  }
  spawn(new GameClock(), function* () {
    yield race([tween(clock, { duration: 10, onComplete }), loser()]);
  });
  clock.after(20, () => failAfter(0, 'later').next());
  root.advance(30);
  expect([errors, onComplete.mock.calls.length]).toEqual([['in finally', 'later'], 1]);
});
