const SAMPLES = 64;
/** The worst this many samples are outliers. That leaves about the 95th percentile. */
const OUTLIERS = 2;
/** Sleeps passed over for each sample that is forgotten. */
const SKIPS_PER_SAMPLE = 16;

/** How late a kind of wake-up tends to be, in milliseconds, learned from the latest ones. */
export class Margin {
  value: number;

  readonly #samples = new Float64Array(SAMPLES);
  #next = 0;
  #skips = 0;

  constructor(guess: number) {
    this.value = guess;
    // Just enough copies for the guess to stand until a quarter of the window has been measured.
    this.#samples.fill(guess, SAMPLES / 4, SAMPLES / 4 + OUTLIERS + 1);
  }

  record(lateness: number): void {
    const replaced = this.#samples[this.#next];
    this.#samples[this.#next] = Math.max(lateness, 0);
    this.#next = (this.#next + 1) % SAMPLES;
    if (lateness > this.value || replaced >= this.value) {
      this.value = this.#samples.slice().sort()[SAMPLES - 1 - OUTLIERS];
    }
  }

  /** Notes that the margin left no room to sleep. One that grew in a bad spell would else never be measured again. */
  skip(): void {
    if (++this.#skips % SKIPS_PER_SAMPLE === 0) this.record(0);
  }
}
