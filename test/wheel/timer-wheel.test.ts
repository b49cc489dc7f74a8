import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TimerWheel } from '../../lib/index.js';
import { Levels } from '../../lib/wheel/levels.js';
import { Entry, EntryPool } from '../../lib/wheel/pool.js';
import { isCollected } from '../support/collect.js';

const nothing = () => {};

/** A wheel with enough timers to use its levels. */
function leveled() {
  const wheel = new TimerWheel();
  for (let count = 0; count < 40; count++) wheel.schedule(Infinity, nothing);
  return wheel;
}

test('it agrees with a sorted list', () => {
  const span = fc.oneof(
    fc.integer({ min: 0, max: 70 }),
    fc.double({ min: 0, max: 3000, noNaN: true }),
    fc
      .tuple(fc.integer({ min: 0, max: 44 }), fc.integer({ min: -1, max: 1 }))
      .map(([bits, by]) => 2 ** bits + by),
  );
  const operation = fc.tuple(
    fc.constantFrom('schedule', 'overdue', 'crowd', 'cancel', 'reschedule', 'advance', 'advance'),
    span,
    fc.nat(),
  );
  fc.assert(
    fc.property(fc.array(operation, { maxLength: 60, size: 'max' }), (operations) => {
      const wheel = new TimerWheel();
      const ids = [];
      const fired = [];
      let list = [];
      const schedule = (deadline) => {
        const id = wheel.schedule(deadline, () => fired.push([id, wheel.now]));
        ids.push(id);
        list.push({ id, deadline });
      };
      for (const [kind, ms, pick] of operations) {
        const { now } = wheel;
        const id = ids[pick % ids.length] ?? 0;
        const pending = list.some((timer) => timer.id === id);
        if (kind === 'schedule') schedule(now + ms);
        if (kind === 'overdue') schedule(now - ms);
        if (kind === 'crowd')
          for (let index = 0; index < 200; index++) schedule(now + ms + ((index * pick) % 97) / 2);
        if (kind === 'cancel' || kind === 'reschedule') {
          expect(kind === 'cancel' ? wheel.cancel(id) : wheel.reschedule(id, now + ms)).toBe(pending);
          list = list.filter((timer) => timer.id !== id);
          if (pending && kind === 'reschedule') list.push({ id, deadline: now + ms });
        }
        list.sort((a, b) => a.deadline - b.deadline);
        if (kind === 'advance') {
          wheel.advanceTo(now + ms);
          const due = list.filter((timer) => timer.deadline <= now + ms);
          expect(fired.splice(0).join()).toBe(
            due.map((timer) => [timer.id, Math.max(timer.deadline, now)]).join(),
          );
          list = list.slice(due.length);
        }
        expect([wheel.size, wheel.nextDeadline]).toEqual([list.length, list[0]?.deadline ?? Infinity]);
      }
    }),
  );
});

test('a 1 ms timer set at 2^k − 1 fires at 2^k', () => {
  const wheel = leveled();
  for (let k = 0; k <= 52; k++) {
    const fired = [];
    wheel.advanceTo(2 ** k - 1);
    wheel.schedule(2 ** k, () => fired.push(wheel.now));
    wheel.advanceTo(2 ** k - 0.5);
    expect(fired).toEqual([]);
    wheel.advanceTo(2 ** k);
    expect(fired).toEqual([2 ** k]);
  }
  expect([wheel.size, wheel.nextDeadline]).toEqual([40, Infinity]);
});

test('a crowded slot is cascaded a little in each advance', () => {
  const wheel = leveled();
  for (let index = 0; index < 100_000; index++) wheel.schedule(8192 + (index % 1024), nothing);
  const add = Levels.prototype.add;
  const moves = [];
  Levels.prototype.add = function (...args) {
    moves[moves.length - 1]++;
    add.apply(this, args);
  };
  try {
    for (let time = 0; time < 10_000; time += 16) {
      moves.push(0);
      wheel.advanceTo(time);
    }
  } finally {
    Levels.prototype.add = add;
  }
  expect(wheel.size).toBe(40);
  expect(Math.max(...moves)).toBeLessThan(4000);
});

test('nextDeadline after each cancel in a crowded slot takes n log n comparisons', () => {
  const wheel = new TimerWheel();
  const deadlines = Array.from({ length: 30_000 }, (_, index) => 40_000 + index / 100);
  const ids = deadlines.map((deadline) => wheel.schedule(deadline, nothing));
  const { precedes } = EntryPool.prototype;
  let comparisons = 0;
  EntryPool.prototype.precedes = function (a, b) {
    comparisons++;
    return precedes.call(this, a, b);
  };
  try {
    const seen = ids.map((id) => wheel.cancel(id) && wheel.nextDeadline);
    expect(seen).toEqual([...deadlines.slice(1), Infinity]);
  } finally {
    EntryPool.prototype.precedes = precedes;
  }
  expect(comparisons).toBeLessThan(2 * 30_000 * Math.log2(30_000));
});

test('a stale id never touches the timer that took its place', () => {
  const wheel = new TimerWheel();
  const stale = wheel.schedule(1, nothing);
  wheel.advanceTo(1);
  const id = wheel.schedule(2, nothing);
  for (const other of [stale, 0, -1, NaN, id + 0.5, id + 1])
    expect(wheel.cancel(other) || wheel.reschedule(other, 9)).toBe(false);
  expect(wheel.nextDeadline).toBe(2);
});

test('a throw costs no other timer its turn', () => {
  const wheel = new TimerWheel();
  const fired = [];
  wheel.schedule(1, () => wheel.advanceTo(9));
  wheel.schedule(2, () => wheel.schedule(NaN, nothing));
  wheel.schedule(3, () => fired.push(3));
  expect(() => wheel.advanceTo(5)).toThrow(AggregateError);
  expect([fired, wheel.now, wheel.size]).toEqual([[3], 5, 0]);
});

test('a timer that re-arms for the present neither hangs an advance nor starves the others', () => {
  const wheel = new TimerWheel();
  const again = () => wheel.schedule(wheel.now, again);
  const seen = [];
  again();
  wheel.schedule(5, () => seen.push(wheel.now));
  wheel.advanceTo(16);
  expect([seen, wheel.size, wheel.nextDeadline]).toEqual([[5], 1, 0]);
});

test('bad arguments change nothing', () => {
  const wheel = new TimerWheel();
  wheel.advanceTo(5);
  expect(() => wheel.advanceTo(4)).toThrow(/time must be .* got 4/);
  expect(() => wheel.schedule(2 ** 53, nothing)).toThrow(RangeError);
  expect(() => wheel.schedule('1', nothing)).toThrow(TypeError);
  expect(() => wheel.schedule(1)).toThrow(/callback must be a function/);
  expect([wheel.now, wheel.size]).toEqual([5, 0]);
});

test('a full wheel refuses at once, and goes on working', { tags: ['heavy', 'limits'] }, () => {
  const wheel = new TimerWheel();
  let id = 0;
  for (let count = 0; count < Entry.Limit; count++) id = wheel.schedule(1e6, nothing);
  expect(() => wheel.schedule(1, nothing)).toThrow(new RangeError('Too many timers: the limit is 16777216'));
  wheel.cancel(id);
  expect(wheel.schedule(1, nothing)).not.toBe(id);
});

test('a fired timer lets go of its callback', async () => {
  const wheel = new TimerWheel();
  const reference = new WeakRef(() => {});
  wheel.schedule(1, reference.deref());
  wheel.advanceTo(1);
  expect(await isCollected(reference)).toBe(true);
});
