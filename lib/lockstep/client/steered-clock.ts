/** Milliseconds added to every estimate, for a network so even that the samples show no spread. */
const MARGIN = 2;
/** Milliseconds in which an error shrinks to about a third. */
const SETTLING_TIME = 500;
/** How much faster or slower than real time it may run. */
const MAX_SLEW = 0.1;
/** An error of more milliseconds than this is jumped, as slewing would take too long. */
const JUMP_OVER = 500;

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

  /** Stays `'ahead'` of or `'behind'` nearly all of the last `window` samples. */
  constructor(side: 'ahead' | 'behind', window: number) {
    this.#side = side === 'ahead' ? 1 : -1;
    this.#samples = new Float64Array(window);
    this.#sorted = new Float64Array(window);
  }

  sample(offset: number): void {
    const samples = this.#samples;
    const sorted = this.#sorted;
    // Places not yet filled sort to the end.
    if (this.#count === 0) samples.fill(Infinity);
    samples[this.#count++ % samples.length] = offset;
    sorted.set(samples);
    sorted.sort();
    // Quartiles, so that one stall does not cost seconds of added delay.
    const last = Math.min(this.#count, samples.length) - 1;
    this.allowance = 2 * (sorted[last - (last >> 2)] - sorted[last >> 2]) + MARGIN;
    this.#target = sorted[last >> 1] + this.#side * this.allowance;
    this.offset ??= this.#target;
  }

  steer(elapsed: number): void {
    if (this.offset === undefined) return;
    const error = this.#target - this.offset;
    const slew = Math.min(Math.abs(error) * Math.min(elapsed / SETTLING_TIME, 1), elapsed * MAX_SLEW);
    this.offset += Math.abs(error) > JUMP_OVER ? error : Math.sign(error) * slew;
  }
}
