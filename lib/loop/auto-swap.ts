const MAX_INTERVAL = 4;
/**
 * A frame that is too long adds 1 to the misses, and a frame that fits subtracts `FORGIVEN`. So one hitch changes
 * nothing.
 */
const MAX_MISSES = 5;
const FORGIVEN = 0.25;
/** To return to a shorter interval, the work must fit in this share of it. */
const FIT = 0.95;
/** How many frames in a row must fit. It doubles whenever a return soon fails, so the rate does not keep changing. */
const MIN_FITS = 30;
const MAX_FITS = MIN_FITS * 32;

/** Chooses the swap interval for `'auto'` from how long each frame's work took. */
export class AutoSwap {
  #interval = 1;
  #misses = 0;
  #fits = 0;
  #fitsNeeded = MIN_FITS;
  #sinceReturn = Infinity;

  /** Returns the swap interval for the next frame. `period` is the length of one slot. */
  record(work: number, period: number): number {
    this.#sinceReturn++;
    this.#misses = Math.max(this.#misses + (work > this.#interval * period ? 1 : -FORGIVEN), 0);
    this.#fits = work < (this.#interval - 1) * period * FIT ? this.#fits + 1 : 0;

    if (this.#misses >= MAX_MISSES) {
      const returnFailed = this.#sinceReturn < MAX_FITS;
      this.#fitsNeeded = returnFailed ? Math.min(this.#fitsNeeded * 2, MAX_FITS) : MIN_FITS;
      this.#sinceReturn = Infinity;
      this.#interval = Math.min(this.#interval + 1, MAX_INTERVAL);
      this.#misses = this.#fits = 0;
    } else if (this.#fits >= this.#fitsNeeded) {
      this.#interval--;
      this.#sinceReturn = this.#misses = this.#fits = 0;
    }
    return this.#interval;
  }
}
