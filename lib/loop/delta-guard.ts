import { ON_TIME } from './frame-grid.js';

/** Turns the times at which frames start into deltas that a game can bear. */
export class DeltaGuard {
  /** Milliseconds cut from the latest delta. */
  dropped = 0;

  readonly #maxDelta: number;
  readonly #maxGap: number;
  /** NaN when the next start is on another time base. */
  #lastStart: number | undefined;
  #resync = false;

  constructor(maxDelta: number, maxGap: number) {
    this.#maxDelta = maxDelta;
    this.#maxGap = maxGap;
  }

  /** Makes the next delta one period. */
  resync(): void {
    this.#resync = true;
  }

  /** Makes the next delta one period, and its start unrelated to earlier ones. */
  changeBase(): void {
    if (this.#lastStart !== undefined) this.#lastStart = NaN;
  }

  /** The longest delta. */
  limit(period: number): number {
    return Math.max(this.#maxDelta, period);
  }

  next(start: number, period: number): number {
    const last = this.#lastStart;
    const resync = this.#resync;
    this.#lastStart = start;
    this.#resync = false;
    this.dropped = 0;
    if (last === undefined) return 0;
    if (Number.isNaN(last)) return period;

    const elapsed = Math.max(start - last, 0);
    const limit = this.limit(period);
    let delta = elapsed;
    if (resync || elapsed > Math.max(this.#maxGap, period) + ON_TIME) delta = period;
    else if (elapsed > limit + ON_TIME) delta = limit;
    this.dropped = Math.max(elapsed - delta, 0);
    return delta;
  }
}
