import { inspect } from 'node:util';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ManualClock } from '../../lib/clock/manual-clock.js';
import { realTimers } from '../../lib/game-clock/global-timers.js';
import { GameClock } from '../../lib/index.js';
import { checkClock } from './invariants.js';
import '../support/seed.js';

const nothing = () => {};

function setUp() {
  const clock = new GameClock();
  const log = [];
  return {
    clock,
    log,
    note: (what) => (cancelled) => log.push(`${what}${cancelled ? ' cancelled' : ''} ${clock.now}`),
  };
}

describe('a key', () => {
  test('lists a timer while it is pending, and not in its own last callback', () => {
    const { clock, log } = setUp();
    const timer = clock.after(10, () => log.push(clock.timers.size), { key: '__proto__' });
    expect([clock.timers.get('__proto__') === timer, timer.key]).toEqual([true, '__proto__']);
    expect(() => clock.timers.clear()).toThrow(TypeError);
    clock.every(4, () => log.push(clock.timers.has('repeat')), { key: 'repeat', times: 2 });
    clock.advance(10);
    expect(log).toEqual([true, false, 0]);
  });

  test('replaces with no fireOnCancel call, but not if the new timer is refused', () => {
    const { clock, log, note } = setUp();
    const old = clock.after(10, note('old'), { key: 'buff', fireOnCancel: true });
    expect(() => clock.after(20, nothing, { key: 'buff', elapsed: -1 })).toThrow(RangeError);
    expect(() => clock.after(20, nothing, { key: 7 })).toThrow(/key must be a string/);
    expect(old.active).toBe(true);
    clock.after(20, note('new'), { key: 'buff' });
    expect([old.cancel(), clock.timers.size]).toEqual([false, 1]);
    clock.advance(30);
    expect(log).toEqual(['new 20']);
  });

  test('keeps the next fire of a repeat that is renewed, unless it has a delay', () => {
    const { clock, log, note } = setUp();
    for (let count = 0; count < 8; count++) {
      clock.every(100, note('poison'), { key: 'poison', times: 2 });
      clock.every(100, note('never'), { key: 'reset', delay: 100 });
      clock.advance(30);
    }
    clock.timers.get('reset').cancel();
    clock.advance(1000);
    expect(log).toEqual(['poison 100', 'poison 200', 'poison 300', 'poison 400']);
  });

  test('comes back when its timer reschedules itself, or is undone', () => {
    const { clock } = setUp();
    const timer = clock.after(10, () => clock.now === 10 && timer.reschedule(10), {
      key: 'a',
      undo: nothing,
    });
    const listed = [];
    for (const move of [() => clock.advance(15), () => clock.advance(10), () => clock.rewind(10)]) {
      move();
      listed.push(clock.timers.get('a') === timer);
    }
    expect(listed).toEqual([true, false, true]);
  });

  test('agrees with a simple model', () => {
    const command = fc.tuple(
      fc.constantFrom('set', 'extend', 'cancel', 'advance'),
      fc.constantFrom('a', 'b'),
      fc.nat(40),
    );
    fc.assert(
      fc.property(fc.array(command, { maxLength: 30, size: 'max' }), (commands) => {
        const clock = new GameClock();
        const model = new Map();
        for (const [kind, key, ms] of commands) {
          const timer = clock.timers.get(key);
          if (kind === 'set' || kind === 'cancel') model.delete(key);
          if (kind === 'set') model.set(key, clock.after(ms, null, { key }).duration);
          if (kind === 'cancel') timer?.cancel();
          if (kind === 'extend' && timer?.extend(ms - 20))
            model.set(key, Math.max(model.get(key) + ms - 20, 0));
          if (kind === 'advance') {
            clock.advance(ms);
            for (const [each, left] of model) left > ms ? model.set(each, left - ms) : model.delete(each);
          }
          expect([...clock.timers].map(([each, { remaining }]) => [each, remaining])).toEqual([...model]);
        }
        checkClock(clock);
      }),
    );
  });
});

describe.each([
  ['timers', (clock, key) => clock.after(10, nothing, { key }), (timer) => timer?.cancel()],
  ['children', (clock, name) => clock.child({ name }), (child) => child?.dispose()],
])('clock.%s', (member, add, remove) => {
  test('acts as a Map does, also for an iterator that is in use while it changes', () => {
    const command = fc.tuple(
      fc.constantFrom('renew', 'remove', 'next'),
      fc.nat(5),
      fc.integer({ min: 1, max: 30 }),
    );
    const property = fc.property(fc.array(command, { maxLength: 60, size: 'max' }), (commands) => {
      const clock = new GameClock();
      const [map, model] = [clock[member], new Map()];
      let iterators = [map.keys(), model.keys()];
      for (const [kind, number, repeats] of commands) {
        const key = `${number}`;
        if (kind === 'next') {
          const [actual, expected] = iterators.map((iterator) => iterator.next());
          expect(actual).toEqual(expected);
          if (expected.done) iterators = [map.keys(), model.keys()];
        }
        for (let count = 0; count < repeats && kind !== 'next'; count++) {
          remove(map.get(key));
          model.delete(key);
          if (kind === 'renew') model.set(key, add(clock, key));
        }
        expect([map.size, map.has(key), [...map.keys()]]).toEqual([
          model.size,
          model.has(key),
          [...model.keys()],
        ]);
        expect([...map.values()].every((value, index) => value === [...model.values()][index])).toBe(true);
      }
    });
    fc.assert(property);
  });

  test('is a Map that shows only what is in it, and lets go of removed keys', () => {
    const clock = new GameClock();
    const map = clock[member];
    const kept = add(clock, 'kept');
    for (let index = 0; index < 1000; index++) remove(add(clock, `${index}`));
    const seen = [];
    map.forEach(function (value, key, owner) {
      this.push(value === kept, key, owner === map);
    }, seen);
    expect([map instanceof Map, seen]).toEqual([true, [true, 'kept', true]]);
    expect(inspect(map)).toBe(inspect(new Map([['kept', kept]])));
    expect([...Map.prototype.keys.call(map)].length).toBeLessThan(20);
  });
});

describe.each([
  ['a plain timer', undefined],
  ['a timer with options', {}],
])('%s', (_, options) => {
  test('has progress and timesLeft', () => {
    const clock = new GameClock();
    const timer = clock.after(100, nothing, options);
    const seen = [0, 25, 75].map((ms) => [
      clock.advance(ms) ?? timer.progress,
      timer.timesLeft,
      timer.missed,
    ]);
    expect(seen).toEqual([
      [0, 1, 0],
      [0.25, 1, 0],
      [1, 0, 0],
    ]);
    expect([0, Infinity].map((ms) => clock.after(ms, nothing, options).progress)).toEqual([1, 0]);
  });

  test('is extended either way, paused or not, and keeps its duration', () => {
    const { clock, log, note } = setUp();
    const timer = clock.after(100, note('fired'), options);
    expect([timer.extend(50), timer.remaining, timer.duration, timer.progress]).toEqual([true, 150, 100, 0]);
    timer.pause();
    timer.extend(-30);
    clock.advance(500);
    timer.resume();
    expect(timer.remaining).toBe(120);
    expect(() => timer.extend(Number.NaN)).toThrow(RangeError);
    expect(() => timer.extend('5')).toThrow(TypeError);
    timer.extend(-999);
    clock.advance(1);
    expect([log, timer.extend(5)]).toEqual([['fired 500'], false]);
  });
});

test("extend moves a repeat's later fires too", () => {
  const { clock, log, note } = setUp();
  const timer = clock.every(100, note('tick'), { times: 3 });
  clock.advance(150);
  timer.extend(25);
  expect([timer.timesLeft, timer.progress]).toEqual([2, 0.4]);
  clock.advance(500);
  expect(log).toEqual(['tick 100', 'tick 225', 'tick 325']);
});

describe('missed', () => {
  test('accounts for every fire that a burst would make, in advances and steps of any clock above', () => {
    const move = fc.tuple(fc.constantFrom('advance', 'step', 'step the child'), fc.nat(5000));
    fc.assert(
      fc.property(
        fc.array(move),
        fc.constantFrom(0.5, 1, 3),
        fc.constantFrom(0, 4000),
        (moves, scale, ramp) => {
          const root = new GameClock();
          const child = root.child();
          child.scaleTo(scale, ramp);
          const counts = { skip: 0, burst: 0 };
          for (const whenLate of ['skip', 'burst']) {
            const timer = child.every(100, () => (counts[whenLate] += 1 + timer.missed), {
              whenLate,
              key: whenLate,
            });
          }
          for (const [kind, ms] of moves) kind === 'step the child' ? child.step(ms) : root[kind](ms);
          expect([counts.skip, child.timers.get('skip').missed]).toEqual([counts.burst, 0]);
        },
      ),
    );
  });

  test('gives three days in one call, and is at most timesLeft', () => {
    const { clock, log } = setUp();
    for (const times of [Infinity, 5]) {
      const timer = clock.every(1000, () => log.push(timer.missed), { whenLate: 'skip', times });
    }
    clock.step(3 * 86_400_000);
    expect(log).toEqual([259_199, 4]);
  });

  test('counts what a stall costs a timer on real time', async () => {
    const source = new ManualClock();
    const log = [];
    const timer = realTimers(source).every(10, () => log.push(timer.missed));
    await source.advanceAsync(0);
    source.advance(45);
    await source.advanceAsync(5);
    expect(log).toEqual([3, 0]);
  });
});
