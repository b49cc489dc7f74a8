import { clamp } from '../../base/numbers.js';

/** Milliseconds. A sample that is further from the usual ones than this, plus their jitter, is an outlier. */
export const OUTLIER_OVER = 150;
/** For how many milliseconds outliers must agree with each other before they replace the estimate. */
const REPLACE_AFTER = 350;

/** Samples that agree with each other. */
interface Series {
  readonly startedAt: number;
  /** A moving average of the samples. */
  usual: number;
}

/**
 * A `RemoteClock` that keeps outliers out of its estimate of the room's time.
 *
 * The messages that a stall held back arrive together, each with a different delay. They say nothing about
 * the next messages, but they would count as seconds of jitter. So outliers are left out. Only if they agree
 * with each other for a while has the route changed or the room lost time, and the estimate starts again.
 */
export class RoomClock {
  readonly #side: 'ahead' | 'behind';
  readonly #window: number;
  #clock: RemoteClock | undefined;
  /** The samples of `#clock`. */
  #normal: Series | undefined;
  /** The latest outliers, since the last normal sample. */
  #outliers: Series | undefined;

  /** The parameters are those of `RemoteClock`. */
  constructor(side: 'ahead' | 'behind', window: number) {
    this.#side = side;
    this.#window = window;
  }

  /** The room's time minus local time, in milliseconds. Undefined until there is an estimate. */
  get offset(): number | undefined {
    return this.#clock?.offset;
  }

  /** How far the estimate aims from the median sample, in milliseconds. */
  get allowance(): number {
    return this.#clock?.allowance ?? 0;
  }

  /** Whether the last sample was an outlier, so that `offset` may be about to jump. */
  get inDoubt(): boolean {
    return this.#outliers !== undefined;
  }

  /** A `suspect` sample may have been held back, so it counts as an outlier if there is no estimate yet. */
  sample(offset: number, now: number, suspect: boolean = false): void {
    if (this.#extend(this.#normal, offset, now)) {
      this.#outliers = undefined;
      this.#clock?.sample(offset, now);
      return;
    }
    const isFirst = !this.#clock && !this.#outliers && !suspect;
    const outliers = this.#extend(this.#outliers, offset, now) ?? { startedAt: now, usual: offset };
    this.#outliers = outliers;
    if (!isFirst && now - outliers.startedAt < REPLACE_AFTER) return;
    // Only this sample is used, because the first outliers may still be from the end of a stall.
    this.#clock = new RemoteClock(this.#side, this.#window);
    this.#clock.sample(offset, now);
    this.#normal = outliers;
    this.#outliers = undefined;
  }

  /** Moves `offset` toward its target. `elapsed` is the milliseconds since the last call. */
  steer(elapsed: number): void {
    this.#clock?.steer(elapsed);
  }

  /** Forgets all samples. */
  reset(): void {
    this.#clock = undefined;
    this.#normal = undefined;
    this.#outliers = undefined;
  }

  /** Adds the sample to `series` and returns that series, unless the sample is too far from the others. */
  #extend(series: Series | undefined, offset: number, now: number): Series | undefined {
    if (!series) return undefined;
    // Jitter counts only as a series gets older, because all samples of a new one may come from one stall.
    const jitter = Math.min(this.allowance, (now - series.startedAt) / 2);
    if (Math.abs(offset - series.usual) > OUTLIER_OVER + jitter) return undefined;
    series.usual += (offset - series.usual) / 16;
    return series;
  }
}

/** Milliseconds added to every allowance, so that there is some even when the samples show no jitter. */
const MARGIN = 2;
/** The milliseconds in which an error shrinks to about a third. */
const SETTLING_TIME = 500;
/** How much faster or slower than real time the estimate may run, as a fraction. */
const MAX_SLEW = 0.1;
/**
 * Milliseconds. A larger error is corrected in one jump, because correcting it gradually would take too long.
 */
const JUMP_OVER = 500;
/** The largest difference in speed between the two clocks that can be learned, as a fraction. */
const MAX_DRIFT = 0.02;
/** Milliseconds over which the drift is learned. The time is long, so that jitter has almost no effect. */
const DRIFT_LEARNING_TIME = 20_000;
/**
 * Milliseconds. If the median moves by more, the cause is a new network route or a pause of the room, and not
 * drift.
 */
const MAX_DRIFT_STEP = 50;

/**
 * Estimates a remote clock from noisy samples of its offset from the local clock. The estimate aims to one
 * side of the samples, and further when they have more jitter. It gets there by running slightly fast or
 * slow.
 */
class RemoteClock {
  /** Remote time minus local time, in milliseconds. Undefined before the first sample. */
  offset: number | undefined;
  /** How far the estimate aims from the median sample, in milliseconds. */
  allowance = 0;

  readonly #side: number;
  readonly #samples: Float64Array;
  readonly #sorted: Float64Array;
  #count = 0;
  #target = 0;
  /** How fast the offset changes, in milliseconds per millisecond. */
  #drift = 0;
  /** How far the drift has moved the offset in total. Samples are stored with this subtracted. */
  #trend = 0;
  #median = 0;
  #sampledAt = 0;

  /** The estimate stays `'ahead'` of or `'behind'` nearly all of the last `window` samples. */
  constructor(side: 'ahead' | 'behind', window: number) {
    this.#side = side === 'ahead' ? 1 : -1;
    // Unused entries are Infinity, so that they sort to the end.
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
    // Measure the jitter between the quartiles, so that a single stall does not add delay for seconds.
    this.allowance = 2 * (sorted[last - (last >> 2)] - sorted[last >> 2]) + MARGIN;
    this.#target = this.#trend + this.#median + this.#side * this.allowance;
    this.offset ??= this.#target;
  }

  /** Moves `offset` toward its target. `elapsed` is the milliseconds since the last call. */
  steer(elapsed: number): void {
    if (this.offset === undefined) return;
    const error = this.#target - this.offset;
    const slew = Math.min(Math.abs(error) * Math.min(elapsed / SETTLING_TIME, 1), elapsed * MAX_SLEW);
    this.offset += Math.abs(error) > JUMP_OVER ? error : Math.sign(error) * slew;
  }

  /**
   * Without this, drift would look like jitter, and a player whose clock runs fast would predict further than
   * the others.
   */
  #learnDrift(median: number): void {
    const moved = median - this.#median;
    this.#median = median;
    if (this.#count <= this.#samples.length || Math.abs(moved) > MAX_DRIFT_STEP) return;
    this.#drift = clamp(this.#drift + moved / DRIFT_LEARNING_TIME, -MAX_DRIFT, MAX_DRIFT);
  }
}
