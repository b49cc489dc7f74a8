/** The estimate is the mean of about this many intervals. */
const WINDOW = 64;
/** An interval this far from the estimate is a dropped or doubled frame. */
const OUTLIER = 0.25;
/** So many outliers in a row mean that the rate has changed. */
const MAX_OUTLIERS = 4;
const RATE_TOLERANCE = 0.01;

/** Estimates a display's period from the intervals between its frames. */
export class RefreshRate {
  /** Milliseconds, or 0 before the first interval. */
  period = 0;

  #samples = 0;
  #outliers = 0;

  record(interval: number): void {
    if (this.#samples > 0 && Math.abs(interval - this.period) > this.period * OUTLIER) {
      if (++this.#outliers < Math.min(MAX_OUTLIERS, this.#samples)) return;
      this.#samples = 0;
    }
    this.#outliers = 0;
    this.#samples = Math.min(this.#samples + 1, WINDOW);
    this.period += (interval - this.period) / this.#samples;
  }

  /** Whether a whole number of refreshes make up `period`, to within 1%. */
  divides(period: number): boolean {
    const refreshes = period / this.period;
    return Math.abs(refreshes / Math.round(refreshes) - 1) <= RATE_TOLERANCE;
  }
}
