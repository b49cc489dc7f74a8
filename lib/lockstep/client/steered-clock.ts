/** Milliseconds added to every estimate, for a network so even that the samples show no spread. */
const MARGIN = 2;
/** Milliseconds in which an error shrinks to about a third. */
const SETTLING_TIME = 500;
/** How much faster or slower than real time it may run. */
const MAX_SLEW = 0.1;
/** An error of more milliseconds than this is jumped, as slewing would take too long. */
const JUMP_OVER = 500;
const MAX_DRIFT = 0.02;
/** Milliseconds. It is long, so that jitter teaches it next to nothing. */
const DRIFT_LEARNING_TIME = 20_000;
/** A larger move of the median, in milliseconds, is a change of route or a pause of the room. */
const MAX_DRIFT_STEP = 50;

/**
 * Follows a remote clock through noisy samples of its offset from the local one. It keeps to one side of
 * their spread, further the wider that is, and gets there by running a little fast or slow.
 */
export class SteeredClock {
  /** Remote minus local milliseconds. Undefined before the first sample. */
  offset: number | undefined;
  /** How far from the typical sample it aims, in milliseconds. */
  allowance = 0;

  readonly #side: number;
  readonly #samples: Float64Array;
  readonly #sorted: Float64Array;
  #count = 0;
  #target = 0;
  /** How fast the offset moves, and how far that has moved it. Samples are kept with the latter taken out. */
  #drift = 0;
  #trend = 0;
  #median = 0;
  #sampledAt = 0;

  /** Stays `'ahead'` of or `'behind'` nearly all of the last `window` samples. */
  constructor(side: 'ahead' | 'behind', window: number) {
    this.#side = side === 'ahead' ? 1 : -1;
    // Places not yet filled sort to the end.
    this.#samples = new Float64Array(window).fill(Infinity);
    this.#sorted = new Float64Array(window);
  }

  sample(offset: number, now: number): void {
    const samples = this.#samples;
    const sorted = this.#sorted;
    this.#trend += this.#drift * (now - this.#sampledAt);
    this.#sampledAt = now;
    samples[this.#count++ % samples.length] = offset - this.#trend;
    sorted.set(samples);
    sorted.sort();
    const last = Math.min(this.#count, samples.length) - 1;
    this.#learnDrift(sorted[last >> 1]);
    // Quartiles, so that one stall does not cost seconds of added delay.
    this.allowance = 2 * (sorted[last - (last >> 2)] - sorted[last >> 2]) + MARGIN;
    this.#target = this.#trend + this.#median + this.#side * this.allowance;
    this.offset ??= this.#target;
  }

  steer(elapsed: number): void {
    if (this.offset === undefined) return;
    const error = this.#target - this.offset;
    const slew = Math.min(Math.abs(error) * Math.min(elapsed / SETTLING_TIME, 1), elapsed * MAX_SLEW);
    this.offset += Math.abs(error) > JUMP_OVER ? error : Math.sign(error) * slew;
  }

  /** Else a clock that runs fast would pass for jitter, and its player would predict further than the others. */
  #learnDrift(median: number): void {
    const moved = median - this.#median;
    this.#median = median;
    if (this.#count <= this.#samples.length || Math.abs(moved) > MAX_DRIFT_STEP) return;
    this.#drift = Math.min(Math.max(this.#drift + moved / DRIFT_LEARNING_TIME, -MAX_DRIFT), MAX_DRIFT);
  }
}
