const MAX_INTERVAL = 4;
/** Strain rises by 1 with a miss and falls by `RELIEF` with a frame that fits, so a lone hitch changes nothing. */
const MAX_STRAIN = 5;
const RELIEF = 0.25;
/** The share of the shorter frame that work must fit in, for it to count toward stepping back. */
const FIT = 0.95;
/** Frames in a row that must fit. Doubled each time a step back fails at once, which ends flapping. */
const MIN_CALM = 30;
const MAX_CALM = MIN_CALM * 32;

/** Chooses the swap interval for `'auto'` from how long each frame's work took. */
export class AutoSwap {
  interval = 1;

  #strain = 0;
  #calm = 0;
  #calmNeeded = MIN_CALM;
  #sinceStepBack = Infinity;

  /** `period` is the length of one slot. */
  record(work: number, period: number): void {
    this.#sinceStepBack++;
    this.#strain = Math.max(this.#strain + (work > this.interval * period ? 1 : -RELIEF), 0);
    this.#calm = work < (this.interval - 1) * period * FIT ? this.#calm + 1 : 0;

    if (this.#strain >= MAX_STRAIN) {
      const flapped = this.#sinceStepBack < MAX_CALM;
      this.#calmNeeded = flapped ? Math.min(this.#calmNeeded * 2, MAX_CALM) : MIN_CALM;
      this.#sinceStepBack = Infinity;
      this.#step(1);
    } else if (this.#calm >= this.#calmNeeded) {
      this.#sinceStepBack = 0;
      this.#step(-1);
    }
  }

  #step(by: number): void {
    this.interval = Math.min(this.interval + by, MAX_INTERVAL);
    this.#strain = 0;
    this.#calm = 0;
  }
}
