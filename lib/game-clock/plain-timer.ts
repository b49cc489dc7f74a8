import { checkFinite, checkNonNegative } from '../checks/arguments.js';
import type { ClockState } from './clock-state.js';
import { trimRounding } from './precision.js';
import type { Schedule } from './schedule.js';
import { progressOf, type Timer, type TimerCallback } from './timer.js';

// Two views of the same 8 bytes, which split a duration into two integers and join them again.
const whole = /* @__PURE__ */ new Float64Array(1);
const halves = /* @__PURE__ */ new Int32Array(whole.buffer);

const enum Upper {
  /** Brings the upper half into 31 bits, which is the most that V8 in a page stores without allocating. */
  Bias = 2 ** 30,
}

/** Starts a one-shot with no options. The caller has checked that `callback` is a function. */
export function startPlainTimer({ schedule }: ClockState, ms: number, callback: TimerCallback): Timer {
  checkNonNegative('ms', ms);
  return new PlainTimer(schedule, schedule.add(callback, ms), ms);
}

/**
 * The handle of a one-shot with no options. The schedule holds only the callback, so a timer whose handle is not
 * kept holds on to one entry and no object.
 *
 * With many timers, most of the cost of setting one is the garbage collector copying its handle. So the handle is one
 * small object. The schedule keeps the pause, and there are no private methods, which would add a hidden field. The
 * duration is two integers because V8 keeps a fraction in a second object, which would have to be copied
 * too. The pool cannot keep the duration, because it stays readable after the timer ends.
 */
class PlainTimer implements Timer {
  readonly #schedule: Schedule;
  readonly #entry: number;
  /** While the entry has this generation, the timer is pending or its callback is running. */
  readonly #generation: number;
  #durationUpper: number;
  #durationLower: number;

  constructor(schedule: Schedule, entry: number, duration: number) {
    this.#schedule = schedule;
    this.#entry = entry;
    this.#generation = schedule.generation(entry);
    whole[0] = duration;
    this.#durationUpper = halves[1] - Upper.Bias;
    this.#durationLower = halves[0];
  }

  get duration(): number {
    halves[1] = this.#durationUpper + Upper.Bias;
    halves[0] = this.#durationLower;
    return whole[0];
  }

  get remaining(): number {
    if (!this.active) return 0;
    const schedule = this.#schedule;
    const timeLeft = schedule.pausedTimeLeft(this.#entry) ?? schedule.timeLeft(this.#entry);
    return trimRounding(timeLeft, this.duration, schedule.now);
  }

  get progress(): number {
    return progressOf(this);
  }

  get timesLeft(): number {
    return Number(this.active);
  }

  get missed(): number {
    return 0;
  }

  get key(): undefined {
    return undefined;
  }

  get action(): undefined {
    return undefined;
  }

  get data(): undefined {
    return undefined;
  }

  get active(): boolean {
    const schedule = this.#schedule;
    return schedule.generation(this.#entry) === this.#generation && schedule.isQueued(this.#entry);
  }

  get paused(): boolean {
    return this.active && this.#schedule.pausedTimeLeft(this.#entry) !== undefined;
  }

  cancel(): boolean {
    if (!this.active) return false;
    this.#schedule.release(this.#entry);
    return true;
  }

  reschedule(ms: number): boolean {
    const schedule = this.#schedule;
    checkNonNegative('ms', ms);
    if (schedule.closed || schedule.generation(this.#entry) !== this.#generation) return false;
    whole[0] = ms;
    this.#durationUpper = halves[1] - Upper.Bias;
    this.#durationLower = halves[0];
    if (this.paused) schedule.pause(this.#entry, ms);
    else schedule.armIn(this.#entry, ms);
    return true;
  }

  extend(ms: number): boolean {
    const delay = Math.max(this.remaining + checkFinite('ms', ms), 0);
    if (!this.active || this.#schedule.closed) return false;
    if (this.paused) this.#schedule.pause(this.#entry, delay);
    else this.#schedule.armIn(this.#entry, delay);
    return true;
  }

  pause(): void {
    if (this.active) this.#schedule.pause(this.#entry, this.remaining);
  }

  resume(): void {
    if (this.active) this.#schedule.resume(this.#entry);
  }

  dispose(): void {
    this.cancel();
  }

  [Symbol.dispose](): void {
    this.cancel();
  }
}
