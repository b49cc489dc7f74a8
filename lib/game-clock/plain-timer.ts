import { checkFinite, checkNonNegative } from '../checks/arguments.js';
import { Entry } from '../wheel/pool.js';
import type { ClockState, TimerBatch } from './clock-state.js';
import { trimRounding } from './precision.js';
import { refuseGenerator } from './promises.js';
import { type EndWatch, progressOf, type Timer, type TimerCallback } from './timer.js';

// Two views of the same 8 bytes, which split a duration into two integers and join them again.
const whole = /* @__PURE__ */ new Float64Array(1);
const halves = /* @__PURE__ */ new Int32Array(whole.buffer);

const enum Upper {
  /** Brings the upper half into 31 bits, which is the most that V8 in a page stores without allocating. */
  Bias = 2 ** 30,
}

/** By how much `extend` has lengthened each timer. Few timers are extended, so the handle has no field for it. */
const extensions = /* @__PURE__ */ new WeakMap<PlainTimer, number>();

/** How to wait for a plain timer. Undefined for any other value. */
export let watchOfPlainTimer: (value: object) => EndWatch | undefined;

/** Starts a one-shot with no options. The caller has checked that `callback` is a function. */
export function startPlainTimer(clock: ClockState, ms: number, callback: TimerCallback): Timer {
  checkNonNegative('ms', ms);
  refuseGenerator(callback);
  return new PlainTimer(clock, clock.add(callback, ms + clock.lag), ms);
}

/**
 * The handle of a one-shot with no options. The clock holds only the callback, so a timer whose handle is not
 * kept holds on to one entry and no object.
 *
 * With many timers, most of the cost of setting one is the garbage collector copying its handle. So the handle is one
 * small object. The clock keeps the pause, and there are no private methods, which would add a hidden field. The
 * duration is two integers because V8 keeps a fraction in a second object, which would have to be copied
 * too. The pool cannot keep the duration, because it stays readable after the timer ends.
 */
class PlainTimer implements Timer {
  #batch: TimerBatch;
  readonly #entry: number;
  /** While the entry has this generation, the timer is pending or its callback is running. `cancel` sets it to 0. */
  #generation: number;
  #durationUpper: number;
  #durationLower: number;

  static {
    watchOfPlainTimer = (timer: object): EndWatch | undefined => {
      if (!(#entry in timer)) return undefined;
      const [clock, entry] = [timer.#batch.clock, timer.#entry];
      return (onEnd: (fired: boolean) => void): (() => void) => {
        const generation = timer.#generation;
        const watchers = clock.endWatchers?.get(entry) ?? new Set();
        if (clock.pool.generation(entry) !== generation) {
          onEnd(generation > 0 && !timer.#batch.droppedIds?.includes(generation * Entry.Limit + entry));
          return (): void => {};
        }
        clock.endWatchers = (clock.endWatchers ?? new Map()).set(entry, watchers.add(onEnd));
        return (): void => void watchers.delete(onEnd);
      };
    };
  }

  constructor(clock: ClockState, entry: number, duration: number) {
    this.#batch = clock.timerBatch;
    this.#entry = entry;
    this.#generation = clock.pool.generation(entry);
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
    const { clock } = this.#batch;
    const timeLeft =
      clock.pausedEntries?.get(this.#entry) ?? Math.max(clock.timeLeft(this.#entry) - clock.lag, 0);
    return trimRounding(timeLeft, this.duration, clock.now);
  }

  get progress(): number {
    return progressOf(this, extensions.get(this) ?? 0);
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
    const { clock } = this.#batch;
    return clock.pool.generation(this.#entry) === this.#generation && clock.isQueued(this.#entry);
  }

  get paused(): boolean {
    return this.active && this.#batch.clock.pausedEntries?.get(this.#entry) !== undefined;
  }

  cancel(): boolean {
    if (!this.active) return false;
    this.#batch.clock.release(this.#entry);
    this.#generation = 0;
    return true;
  }

  reschedule(ms: number): boolean {
    const { clock } = this.#batch;
    checkNonNegative('ms', ms);
    if (clock.disposed || clock.pool.generation(this.#entry) !== this.#generation) return false;
    extensions.delete(this);
    this.#batch = clock.timerBatch; // Its own callback may have cleared the clock.
    whole[0] = ms;
    this.#durationUpper = halves[1] - Upper.Bias;
    this.#durationLower = halves[0];
    if (this.paused) pauseEntry(clock, this.#entry, ms);
    else clock.armIn(this.#entry, ms + clock.lag);
    return true;
  }

  extend(ms: number): boolean {
    const { clock } = this.#batch;
    checkFinite('ms', ms);
    if (!this.active || clock.disposed) return false;
    extensions.set(this, Math.max((extensions.get(this) ?? 0) + ms, 0));
    if (this.paused) pauseEntry(clock, this.#entry, Math.max(this.remaining + ms, 0));
    else
      clock.armIn(
        this.#entry,
        Math.max(trimRounding(clock.timeLeft(this.#entry), this.duration, clock.now) + ms, 0),
      );
    return true;
  }

  pause(): void {
    if (this.active) pauseEntry(this.#batch.clock, this.#entry, this.remaining);
  }

  resume(): void {
    if (!this.paused) return;
    const { clock } = this.#batch;
    const timeLeft = clock.pausedEntries?.get(this.#entry) as number;
    clock.pausedEntries?.set(this.#entry, undefined);
    clock.armIn(this.#entry, timeLeft + clock.lag);
  }

  dispose(): void {
    this.cancel();
  }

  [Symbol.dispose](): void {
    this.cancel();
  }
}

/** Takes the entry's deadline away, and remembers `timeLeft` for `resume`. */
function pauseEntry(clock: ClockState, entry: number, timeLeft: number): void {
  clock.tree.pausedEntries ??= new Map();
  clock.pausedEntries = clock.tree.pausedEntries.set(entry, timeLeft);
  clock.armAt(entry, Infinity);
}
