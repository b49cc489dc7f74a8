/** The estimate is the mean of about this many intervals. */
const WINDOW = 64;
/** An interval that differs from the estimate by more than this share is a dropped or doubled frame. */
const OUTLIER = 0.25;
/** This many outliers in a row mean that the rate has changed. */
const MAX_OUTLIERS = 4;
/** The estimate is steady after this many intervals, if they differ from it by at most this share on average. */
const STEADY_AFTER = 8;
const MAX_SPREAD = 0.1;

/** Estimates a display's period from the intervals between its refreshes. Times are in milliseconds. */
export class RefreshRate {
  /** 0 before the first interval. */
  period = 0;

  #samples = 0;
  #outliers = 0;
  #spread = 0;

  /** `period`, once the intervals agree with it. */
  get steadyPeriod(): number | undefined {
    return this.#samples >= STEADY_AFTER && this.#spread <= this.period * MAX_SPREAD
      ? this.period
      : undefined;
  }

  /** Returns the new `period`. */
  record(interval: number): number {
    if (this.#samples > 0 && Math.abs(interval - this.period) > this.period * OUTLIER) {
      if (++this.#outliers < Math.min(MAX_OUTLIERS, this.#samples)) return this.period;
      this.#samples = 0;
    }
    this.#outliers = 0;
    this.#samples = Math.min(this.#samples + 1, WINDOW);
    this.period += (interval - this.period) / this.#samples;
    this.#spread += (Math.abs(interval - this.period) - this.#spread) / this.#samples;
    return this.period;
  }
}
