import { checkFinite, checkFiniteNonNegative } from '../checks/arguments.js';
import { platform } from '../platform/current.js';
import { CompensatedSum } from './compensated-sum.js';
import { Sleepers } from './sleepers.js';
import { checkSleepSync, type SleepOptions, type SleepSyncOptions, type TimeSource } from './time-source.js';

/** `advanceAsync` gives up after this many sleeps have begun and ended at one instant. */
const MAX_WAKES_AT_ONE_INSTANT = 10_000;

/**
 * A `TimeSource` for tests, which moves only when it is told to.
 *
 * @example
 * const source = new ManualClock();
 * const loop = new GameLoop({ source });
 * loop.run();
 * await source.advanceAsync(1000); // A second of frames, without waiting.
 */
export class ManualClock implements TimeSource {
  readonly #time: CompensatedSum;
  readonly #sleepers = new Sleepers();
  #advancing = false;
  #overdueSleeps = 0;

  /** `start` is the first value of `now()`, in milliseconds. Throws unless it is a finite number. */
  constructor(start: number = 0) {
    this.#time = new CompensatedSum(checkFinite('start', start));
  }

  /** The time, in milliseconds. */
  now(): number {
    return this.#time.value;
  }

  /** Waits until the clock is advanced to `deadline`. An overdue sleep also waits for an advance, which may be of 0. */
  sleepUntil(deadline: number, options?: SleepOptions): Promise<void> {
    if (typeof deadline === 'number' && deadline <= this.now()) this.#overdueSleeps++;
    return this.#sleepers.sleep(deadline, options);
  }

  /** Jumps to `deadline`, unless that has passed. */
  sleepUntilSync(deadline: number, options?: SleepSyncOptions): void {
    checkSleepSync(deadline, options);
    this.#jumpTo(deadline);
    this.#sleepers.wakeUntil(this.now());
  }

  /**
   * Jumps `ms` ahead and resolves the sleeps that fell due, which all see the new time. Call it from the
   * code under test to simulate work. Throws unless `ms` is finite and at least 0.
   */
  advance(ms: number): void {
    this.#time.add(checkFiniteNonNegative('ms', ms));
    this.#sleepers.wakeUntil(this.now());
  }

  /**
   * Moves `ms` ahead, letting each sleeper run at its own deadline. Rejects if sleepers keep waking
   * without time passing, as an uncapped loop does, or if another `advanceAsync` is under way.
   */
  async advanceAsync(ms: number): Promise<void> {
    const end = new CompensatedSum(this.#time.value, this.#time.remainder);
    end.add(checkFiniteNonNegative('ms', ms));
    if (this.#advancing) throw new Error('advanceAsync is already under way; await it first');
    this.#advancing = true;
    try {
      for (let instant = NaN; ; ) {
        await platform.settle();
        const next = this.#sleepers.first;
        if (next === undefined || next.deadline > end.value || this.now() > end.value) break;
        this.#jumpTo(next.deadline);
        if (this.now() !== instant) this.#overdueSleeps = 0;
        instant = this.now();
        if (this.#overdueSleeps > MAX_WAKES_AT_ONE_INSTANT)
          throw new Error(`Sleepers keep waking at ${instant} without time passing; is a loop uncapped?`);
        this.#sleepers.wake(next, instant);
      }
      if (end.value >= this.now()) this.#time.set(end.value, end.remainder);
    } finally {
      this.#advancing = false;
    }
  }

  #jumpTo(time: number): void {
    if (time > this.now()) this.#time.set(time);
  }
}
