import { MAX_TIME } from '../base/max-time.js';
import { badNumber, badType } from '../checks/arguments.js';
import { ErrorCollector } from '../checks/error-collector.js';
import { Entry, EntryPool } from './pool.js';
import { TimerQueue } from './queue.js';

/**
 * Callbacks may set timers for a time already reached: one for each timer that was pending, and this many
 * more. Past that the rest wait for the next advance, so that re-arming cannot hang.
 */
const MAX_OVERDUE = 10_000;

/**
 * Up to 2^24 timers on a time that you move. Scheduling and cancelling are O(1) and allocate nothing once
 * warm. Timers fire in deadline order, ties in order of scheduling, and never early.
 *
 * @example
 * const wheel = new TimerWheel();
 * const id = wheel.schedule(250, () => console.log('never'));
 * wheel.schedule(100, () => console.log(wheel.now));
 * wheel.cancel(id);
 * wheel.advanceTo(1000); // Logs 100.
 */
export class TimerWheel {
  readonly #pool = new EntryPool<() => void>();
  readonly #queue = new TimerQueue(this.#pool);
  readonly #errors = new ErrorCollector();
  #now = 0;
  #advancing = false;
  /** The entry with `nextDeadline`, or `Entry.None` if it must be looked for. */
  #first = Entry.None;
  /** How many more timers the callbacks of this advance may set for a time already reached. */
  #overdueLeft = 0;
  /** The deadlines of those past that limit, which wait at `Infinity` until the advance ends. */
  #heldBack: Map<number, number> | undefined;

  /** The time of the last advance in milliseconds, or inside a callback its deadline. It starts at 0. */
  get now(): number {
    return this.#now;
  }

  /** The number of pending timers. */
  get size(): number {
    return this.#pool.size;
  }

  /** The earliest deadline, or `Infinity` if no timer will fire. It is exact, and cached until that timer ends. */
  get nextDeadline(): number {
    if (this.#first === Entry.None) this.#first = this.#queue.findFirst();
    return this.#first === Entry.None ? Infinity : this.#pool.deadline(this.#first);
  }

  /**
   * Runs `callback` in the advance that reaches `deadline`, and returns an id that is never issued again. The deadline is
   * in milliseconds, up to 2^52. One that has passed fires in the next advance, and `Infinity` never fires.
   * Throws a `TypeError` or `RangeError` for a bad argument, and a `RangeError` if the wheel is full.
   */
  schedule(deadline: number, callback: () => void): number {
    // Kept small so that V8 inlines it: V8 allocates for a fraction or an id that is passed to a real call.
    if (!isDeadline(deadline)) badDeadline(deadline);
    if (typeof callback !== 'function') badType('callback', 'a function', callback);
    const entry = this.#pool.acquire(callback);
    this.#pool.setDeadline(entry, deadline);
    this.#add(entry);
    return this.#pool.idOf(entry);
  }

  /** Ends a timer. Returns false if it has already fired or been cancelled. */
  cancel(id: number): boolean {
    if (typeof id !== 'number') badType('id', 'a number', id);
    const entry = this.#pool.entryOf(id);
    if (entry === Entry.None) return false;
    this.#drop(entry);
    return true;
  }

  /** Moves a pending timer, which keeps its id and counts as scheduled now. Returns false if it is not pending. */
  reschedule(id: number, deadline: number): boolean {
    if (typeof id !== 'number') badType('id', 'a number', id);
    if (!isDeadline(deadline)) badDeadline(deadline);
    const entry = this.#pool.entryOf(id);
    if (entry === Entry.None) return false;
    this.#remove(entry);
    this.#pool.setDeadline(entry, deadline);
    this.#pool.setOrder(entry);
    this.#add(entry);
    return true;
  }

  /**
   * Fires every timer due by `time`, and then throws whatever the callbacks threw. Throws at once if
   * `time` is before `now` or past 2^52, or if called from a callback. Callbacks may set timers for a time already
   * reached: 10,000, and one more for each timer that was pending. The rest wait for the next advance.
   */
  advanceTo(time: number): void {
    if (this.#advancing) throw new Error("advanceTo cannot be called from a timer's callback");
    if (!(typeof time === 'number' && time >= this.#now && time <= MAX_TIME)) {
      badNumber('time', `a number from now (${this.#now}) to 2^52`, time);
    }
    if (this.#queue.nextWake > time) this.#now = time;
    else this.#errors.collect(this.#fireUntil, time);
  }

  readonly #fireUntil = (time: number): void => {
    const pool = this.#pool;
    this.#overdueLeft = MAX_OVERDUE + pool.size;
    this.#advancing = true;
    try {
      for (let entry = this.#queue.peek(time); entry !== Entry.None; entry = this.#queue.peek(time)) {
        const callback = pool.payload(entry);
        this.#now = Math.max(this.#now, pool.deadline(entry));
        this.#drop(entry);
        this.#errors.guard(callback);
      }
    } finally {
      this.#advancing = false;
    }
    this.#now = time;
    this.#releaseHeldBack();
  };

  #holdBackIfExcess(entry: number): void {
    const deadline = this.#pool.deadline(entry);
    if (deadline > this.#now || this.#overdueLeft-- > 0) return;
    this.#heldBack ??= new Map();
    this.#heldBack.set(entry, deadline);
    this.#pool.setDeadline(entry, Infinity);
  }

  #releaseHeldBack(): void {
    for (const [entry, deadline] of this.#heldBack ?? []) {
      this.#remove(entry);
      this.#pool.setDeadline(entry, deadline);
      this.#add(entry);
    }
    this.#heldBack = undefined;
  }

  #add(entry: number): void {
    if (this.#advancing) this.#holdBackIfExcess(entry);
    if (this.#now >= this.#queue.needsTimeAt) this.#queue.setTime(this.#now);
    this.#queue.add(entry);
    if (this.#first !== Entry.None && this.#pool.precedes(entry, this.#first)) this.#first = entry;
  }

  #remove(entry: number): void {
    this.#queue.remove(entry);
    this.#heldBack?.delete(entry);
    if (entry === this.#first) this.#first = Entry.None;
  }

  #drop(entry: number): void {
    this.#remove(entry);
    this.#pool.release(entry);
  }
}

function isDeadline(value: number): boolean {
  return typeof value === 'number' && (value <= MAX_TIME || value === Infinity);
}

function badDeadline(value: unknown): never {
  badNumber('deadline', 'a number up to 2^52, or Infinity', value);
}
