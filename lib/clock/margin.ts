const SAMPLES = 64;
/** Sleeps passed over for each sample that is forgotten. */
const SKIPS_PER_SAMPLE = 16;
/** A wake-up this many times later than the median is no fault of the timer. */
const PREEMPTED = 6;
/** The estimate of the median moves by this factor toward each sample, and so settles where half are above it. */
const MEDIAN_STEP = 1.1;
const MIN_TYPICAL = 0.005;

/** How late a kind of wake-up tends to be, in milliseconds, learned from the latest ones. */
export class Margin {
  readonly #samples = new Float64Array(SAMPLES);
  readonly #ordinary: number;
  #value: number;
  #typical: number;
  #stale = false;
  #next = 0;
  #skips = 0;

  /** Lateness up to `ordinary` always counts. Its default allows for a timer that counts whole milliseconds. */
  constructor(guess: number, ordinary: number = 2) {
    this.#ordinary = ordinary;
    this.#value = this.#typical = guess;
    // Just enough copies for the guess to stand until a quarter of the window has been measured.
    this.#samples.fill(guess, SAMPLES / 4, SAMPLES / 4 + 3);
  }

  /** The third worst sample, about the 95th percentile. The two above it count as outliers. */
  get value(): number {
    if (this.#stale) this.#value = thirdLargest(this.#samples);
    this.#stale = false;
    return this.#value;
  }

  /** Leaves the work to `value`, because a wake-up that changes the margin is late already. */
  record(lateness: number): void {
    const typical = this.#typical;
    this.#typical = Math.max(lateness > typical ? typical * MEDIAN_STEP : typical / MEDIAN_STEP, MIN_TYPICAL);
    // Such a wake-up waited for another thread's turn to end. Learning from it would be a vicious circle,
    // because a fair scheduler makes a thread that has spun wait more often.
    if (lateness > this.#ordinary && lateness > typical * PREEMPTED) return;
    if (lateness > this.#value || this.#samples[this.#next] >= this.#value) this.#stale = true;
    this.#samples[this.#next] = Math.max(lateness, 0);
    this.#next = (this.#next + 1) % SAMPLES;
  }

  /** Notes that the margin left no room to sleep. One that grew in a bad spell would else never be measured again. */
  skip(): void {
    if (++this.#skips % SKIPS_PER_SAMPLE === 0) this.record(0);
  }
}

function thirdLargest(values: Float64Array): number {
  let first = 0;
  let second = 0;
  let third = 0;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (value <= third) continue;
    third = Math.min(value, second);
    second = Math.max(second, Math.min(value, first));
    first = Math.max(first, value);
  }
  return third;
}
