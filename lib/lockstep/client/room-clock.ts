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
 * Keeps outliers out of an estimate of the room's time.
 *
 * The messages that a stall held back arrive together, each with a different delay. They say nothing about
 * the next messages, but they would count as seconds of jitter. So outliers are left out. Only if they agree
 * with each other for a while has the route changed or the room lost time, and the estimate starts again.
 */
export class RoomClock {
  /** Undefined until there has been a sample to trust. */
  estimate: Estimate | undefined;

  /** The samples of `estimate`. */
  private normal: Series | undefined;
  /** The latest outliers, since the last normal sample. */
  private outliers: Series | undefined;

  /** The estimate stays `'ahead'` of or `'behind'` nearly all of the last `window` samples. */
  constructor(
    private readonly side: 'ahead' | 'behind',
    private readonly window: number,
  ) {}

  /** Whether the last sample was an outlier, so that the estimate may be about to jump. */
  get inDoubt(): boolean {
    return this.outliers !== undefined;
  }

  /** A `suspect` sample may have been held back, so it counts as an outlier if there is no estimate yet. */
  sample(offset: number, now: number, suspect: boolean = false): void {
    if (this.extend(this.normal, offset, now)) {
      this.outliers = undefined;
      this.estimate?.sample(offset, now);
      return;
    }
    const isFirst = !this.estimate && !this.outliers && !suspect;
    const outliers = this.extend(this.outliers, offset, now) ?? { startedAt: now, usual: offset };
    this.outliers = outliers;
    if (!isFirst && now - outliers.startedAt < REPLACE_AFTER) return;
    // Only this sample is used, because the first outliers may still be from the end of a stall.
    this.estimate = new Estimate(this.side === 'ahead' ? 1 : -1, this.window);
    this.estimate.sample(offset, now);
    this.normal = outliers;
    this.outliers = undefined;
  }

  /** Adds the sample to `series` and returns that series, unless the sample is too far from the others. */
  private extend(series: Series | undefined, offset: number, now: number): Series | undefined {
    if (!series) return undefined;
    // Jitter counts only as a series gets older, because all samples of a new one may come from one stall.
    const jitter = Math.min(this.estimate?.allowance ?? 0, (now - series.startedAt) / 2);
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
class Estimate {
  /** Remote time minus local time, in milliseconds. */
  offset = 0;
  /** How far the estimate aims from the median sample, in milliseconds. */
  allowance = 0;

  /** Unused entries are Infinity, so that they sort to the end. */
  private readonly samples = new Float64Array(this.window).fill(Infinity);
  private readonly sorted = new Float64Array(this.window);
  private count = 0;
  private target = 0;
  /** How fast the offset changes, in milliseconds per millisecond. */
  private drift = 0;
  /** How far the drift has moved the offset in total. Samples are stored with this subtracted. */
  private trend = 0;
  private median = 0;
  private sampledAt = 0;

  constructor(
    private readonly side: 1 | -1,
    private readonly window: number,
  ) {}

  sample(offset: number, now: number): void {
    const { samples, sorted } = this;
    this.trend += this.drift * (now - this.sampledAt);
    this.sampledAt = now;
    samples[this.count++ % samples.length] = offset - this.trend;
    sorted.set(samples);
    sorted.sort();
    const last = Math.min(this.count, samples.length) - 1;
    this.learnDrift(sorted[last >> 1]);
    // Measure the jitter between the quartiles, so that a single stall does not add delay for seconds.
    this.allowance = 2 * (sorted[last - (last >> 2)] - sorted[last >> 2]) + MARGIN;
    this.target = this.trend + this.median + this.side * this.allowance;
    if (last === 0) this.offset = this.target;
  }

  /** Moves `offset` toward its target. `elapsed` is the milliseconds since the last call. */
  steer(elapsed: number): void {
    const error = this.target - this.offset;
    const slew = Math.min(Math.abs(error) * Math.min(elapsed / SETTLING_TIME, 1), elapsed * MAX_SLEW);
    this.offset += Math.abs(error) > JUMP_OVER ? error : Math.sign(error) * slew;
  }

  /**
   * Without this, drift would look like jitter, and a player whose clock runs fast would predict further than
   * the others.
   */
  private learnDrift(median: number): void {
    const moved = median - this.median;
    this.median = median;
    if (this.count <= this.samples.length || Math.abs(moved) > MAX_DRIFT_STEP) return;
    this.drift = clamp(this.drift + moved / DRIFT_LEARNING_TIME, -MAX_DRIFT, MAX_DRIFT);
  }
}
