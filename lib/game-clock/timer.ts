import { checkNonNegative } from '../checks/arguments.js';
import { Entry } from '../wheel/pool.js';
import { refuseGenerator, type TimerCallback } from './callbacks.js';
import type { ClockState, TimerBatch } from './clock-state.js';
import { TimerTask } from './timer-task.js';

// Two views of the same 8 bytes, which split a duration into two integers and join them again.
const whole = /* @__PURE__ */ new Float64Array(1);
const halves = /* @__PURE__ */ new Int32Array(whole.buffer);

const enum Upper {
  /** Brings the upper half into 31 bits, which is the most that V8 in a page stores without allocating. */
  Bias = 2 ** 30,
}

/** The task behind a timer. A plain timer gets one here, even if it has ended. */
export let taskOfTimer: (timer: Timer) => TimerTask;

/**
 * Starts a plain timer: a one-shot with a function and no options. Most are only ever fired or cancelled, so the clock
 * holds just the callback, and the timer has no task until it needs one.
 */
export function startPlainTimer(clock: ClockState, ms: number, callback: TimerCallback): Timer {
  checkNonNegative('ms', ms);
  refuseGenerator(callback);
  const entry = clock.add(callback, ms + clock.lag);
  return new Timer(clock.timerBatch, entry, clock.pool.generation(entry), ms);
}

/** A timer from `after`, `at` or `every`. Its times are in its clock's milliseconds. */
export class Timer implements Disposable {
  // With many timers, most of the cost of setting one is the garbage collector copying its handle. So the handle is one
  // small object, with no private methods, which would add a hidden field. The duration is two integers because V8 keeps
  // a fraction in a second object. The pool cannot keep the duration, because it stays readable after the timer ends.
  #owner: TimerBatch | TimerTask;
  /** `Entry.None` once the owner is a task. The fields below are then unused. */
  #entry: number;
  /** While the entry has this generation, the timer is pending or its callback is running. `cancel` sets it to 0. */
  #generation: number;
  readonly #durationUpper: number;
  readonly #durationLower: number;

  static {
    taskOfTimer = (timer: Timer): TimerTask => {
      if (timer.#owner instanceof TimerTask) return timer.#owner;
      const { clock, droppedIds } = timer.#owner;
      const [entry, generation] = [timer.#entry, timer.#generation];
      halves[1] = timer.#durationUpper + Upper.Bias;
      halves[0] = timer.#durationLower;
      const task = new TimerTask(clock, whole[0], null, {}, timer);
      if (clock.pool.generation(entry) === generation) task.takeOver(entry);
      else task.completed = generation > 0 && !droppedIds?.includes(generation * Entry.Limit + entry);
      timer.#owner = task;
      timer.#entry = Entry.None;
      return task;
    };
  }

  /** @internal */
  constructor(owner: TimerBatch | TimerTask, entry: number, generation: number, duration: number) {
    this.#owner = owner;
    this.#entry = entry;
    this.#generation = generation;
    whole[0] = duration;
    this.#durationUpper = halves[1] - Upper.Bias;
    this.#durationLower = halves[0];
  }

  /** The delay, or for a repeat the period. Change it with `reschedule`. */
  get duration(): number {
    return taskOfTimer(this).duration;
  }

  /** The time until it next fires, or 0 once it is no longer active. Only a rewind or `extend` makes it exceed the delay. */
  get remaining(): number {
    return taskOfTimer(this).remaining;
  }

  /** How much of `duration`, and of what `extend` has added, has passed, from 0 to 1. It is 1 once the timer is no longer active. */
  get progress(): number {
    const { remaining, duration, extended } = taskOfTimer(this);
    if (remaining === 0) return 1;
    return remaining < duration + extended ? 1 - remaining / (duration + extended) : 0;
  }

  /** How many more times it will fire: 1 for a pending one-shot, and `Infinity` for a repeat with no `times`. */
  get timesLeft(): number {
    return this.active ? taskOfTimer(this).timesLeft : 0;
  }

  /**
   * In the callback of a `'skip'` repeat: how many further fires this advance or step passes over, if the clock's
   * speed does not change. It is at most `timesLeft`. Between advances, and for other timers, it is 0.
   */
  get missed(): number {
    return taskOfTimer(this).missed;
  }

  /** The `key` that it was given, if any. */
  get key(): string | undefined {
    return taskOfTimer(this).key;
  }

  /** The name of its action. Undefined for a timer with a plain function or null. */
  get action(): string | undefined {
    return taskOfTimer(this).call?.name;
  }

  /** The frozen data of its action, if it has any. */
  get data(): unknown {
    return taskOfTimer(this).call?.data;
  }

  /** Whether it will fire again. A paused timer is still active. A one-shot is not active in its own callback. */
  get active(): boolean {
    if (this.#entry === Entry.None) return taskOfTimer(this).pending;
    return this.#owner.clock.pool.isQueuedAs(this.#entry, this.#generation);
  }

  /** Whether its own `pause` has stopped it. A paused clock does not show here. */
  get paused(): boolean {
    return taskOfTimer(this).paused;
  }

  /** Ends it, and forgets its `undo`. Returns whether it was active. */
  cancel(): boolean {
    const entry = this.#entry;
    // Comparing a number is quicker than `instanceof`.
    if (entry === Entry.None) return taskOfTimer(this).cancel();
    const { clock } = this.#owner;
    if (!clock.pool.isQueuedAs(entry, this.#generation)) return false;
    clock.release(entry);
    this.#generation = 0;
    return true;
  }

  /**
   * Starts it again from now, with `ms` as its duration. It keeps its place in a tie. A one-shot may call this in its own
   * callback; if it has a key, it then counts as a new timer in a tie. Returns false if it has ended. Throws a
   * `TypeError` or `RangeError` for a bad `ms`.
   */
  reschedule(ms: number): boolean {
    return taskOfTimer(this).reschedule(ms);
  }

  /**
   * Moves the next fire `ms` later, and a repeat's later fires with it. A negative `ms` moves it earlier, but not
   * before now; a repeat takes the rest off its later periods. `duration` stays. Returns false if it is not active.
   * Throws a `TypeError` or `RangeError` unless `ms` is finite, or if that rest is over 10,000 periods.
   */
  extend(ms: number): boolean {
    return taskOfTimer(this).extend(ms);
  }

  /** Stops `remaining` from counting down until `resume`. */
  pause(): void {
    taskOfTimer(this).pause();
  }

  /** Undoes `pause`. */
  resume(): void {
    taskOfTimer(this).resume();
  }

  /** The same as `cancel`, with no result. */
  dispose(): void {
    this.cancel();
  }

  [Symbol.dispose](): void {
    this.cancel();
  }
}
