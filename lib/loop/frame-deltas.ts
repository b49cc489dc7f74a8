import { checkInteger, checkOneOf, checkPositive } from '../checks/arguments.js';
import type { FrameRecord } from './frame.js';
import { ON_TIME } from './frame-grid.js';
import { RefreshRate } from './refresh-rate.js';
import type { Systems } from './systems.js';

/**
 * How a `GameLoop` evens out its deltas. What is left out of one delta is added to later ones, so game time stays within
 * two periods of real time.
 *
 * - `'off'` passes them on exactly.
 * - `'average'` takes a running average.
 * - `'snap'` gives whole refreshes of the display, unless the timestamps are too noisy. A browser's deltas of 16.6 and 16.7
 *   become exactly `1000 / 60`, so that a 60 Hz system steps once in each frame.
 */
export type Smoothing = 'off' | 'average' | 'snap';

/** The options of a `GameLoop` that shape its deltas. Times are in milliseconds. */
export interface DeltaOptions {
  /**
   * The most milliseconds that `loop.clock` moves in one frame. `Infinity` never drops time, even under overload. It is never
   * below the period of a frame, or of a system of at least 1 Hz, and a step that fits its period does not count. Default 250.
   */
  maxDelta?: number;
  /** On `loop.clock`, a gap of more milliseconds counts as one period. It has the same least value as `maxDelta`. Default 1000. */
  maxGap?: number;
  /** How deltas are evened out. Default `'snap'` while a display paces the frames, and otherwise `'off'`. */
  smoothing?: Smoothing;
  /** With `smoothing: 'average'`: about how many frames are averaged, from 1 to 1000. Default 8. */
  smoothingFrames?: number;
}

const MAX_SMOOTHING_FRAMES = 1000;
/** How many periods game time may trail or lead. Spreading a whole hitch would run the game fast for a second. */
const MAX_REMAINDER = 2;

/** Turns the timestamps of a loop's frames into deltas. Times are in milliseconds. */
export class FrameDeltas {
  readonly maxDelta: number;
  readonly maxGap: number;
  /** Whether the latest frame's `dropped` was a gap or a `resync`. False if it was only the excess over `maxDelta`. */
  wasGap = false;
  /** Whether the next timestamp can be compared with the last. If not, the next delta is one period, or 0 in the first frame. */
  hasBase = false;
  /** Whether the next delta is at most one period, with the rest of the distance dropped. */
  resyncs = false;

  private readonly smoother: Smoother | undefined;
  private readonly alwaysSmooths: boolean;
  /** Real time that smoothing has not added to game time yet. Negative if game time is ahead. */
  private remainder = 0;
  private timestamp: number | undefined;

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(
    { maxDelta = 250, maxGap = 1000, smoothing, smoothingFrames }: DeltaOptions,
    private readonly systems: Systems,
  ) {
    this.maxDelta = checkPositive('maxDelta', maxDelta);
    this.maxGap = checkPositive('maxGap', maxGap);
    this.alwaysSmooths = smoothing !== undefined;
    if (smoothing !== undefined) checkOneOf('smoothing', smoothing, ['off', 'average', 'snap']);
    if (smoothing === 'average') this.smoother = averager(smoothingFrames);
    else if (smoothingFrames !== undefined) throw new TypeError("smoothingFrames needs smoothing: 'average'");
    else if (smoothing !== 'off') this.smoother = snapper();
  }

  /** How much of the time `elapsed` since the last frame the next frame can reach. */
  reach(elapsed: number, period: number): number {
    if (this.isGap(elapsed, period)) return Math.min(elapsed, period);
    if (!this.exceeds(elapsed, this.maxDelta, period)) return elapsed;
    return this.systems.widen(Math.max(this.maxDelta, period));
  }

  /**
   * Sets the frame's `delta` and `dropped`. `paced` says that the frame rate chose its time. Such a delta is not cut,
   * even if it is a little over a long period. `onDisplay` says that a display paces the frames.
   */
  measure(frame: FrameRecord, period: number, paced: boolean, onDisplay: boolean, refresh?: number): void {
    const { smoother, timestamp } = this;
    const elapsed = this.hasBase ? Math.max(frame.timestamp - (timestamp ?? 0), 0) : 0;
    let delta = paced && !this.resyncs ? elapsed : this.reach(elapsed, period);
    if (!this.hasBase && timestamp !== undefined) delta = period;
    frame.delta = delta;
    frame.dropped = Math.max(elapsed - delta, 0);
    this.wasGap = frame.dropped > 0 && this.isGap(elapsed, period);
    this.timestamp = frame.timestamp;
    this.hasBase = true;
    this.resyncs = false;
    if (smoother === undefined || delta === 0 || !(onDisplay || this.alwaysSmooths)) return;

    const owed = delta + this.remainder;
    const slack = MAX_REMAINDER * period;
    const longest = Math.min(owed + slack, Math.max(this.maxDelta, period, delta));
    frame.delta = Math.min(
      Math.max(smoother(delta, this.remainder, slack, refresh), owed - slack, 0),
      longest,
    );
    this.remainder = owed - frame.delta;
  }

  private isGap(elapsed: number, period: number): boolean {
    return this.resyncs || this.exceeds(elapsed, this.maxGap, period);
  }

  private exceeds(elapsed: number, limit: number, period: number): boolean {
    const least = Math.max(limit, period);
    return elapsed > least + ON_TIME && elapsed > this.systems.widen(least) + ON_TIME;
  }
}

/**
 * Returns the delta that it wants in place of `delta`. `remainder` is the real time that has not been added to game time
 * yet, and is kept within `slack` of 0. `refresh` is the display's period, if a cap has measured it.
 */
type Smoother = (delta: number, remainder: number, slack: number, refresh?: number) => number;

function averager(frames: number = 8): Smoother {
  checkInteger('smoothingFrames', frames, 1, MAX_SMOOTHING_FRAMES);
  let average: number | undefined;
  return (delta: number, remainder: number, slack: number): number => {
    average ??= delta;
    average += Math.min(delta - average, slack) / frames;
    return average + remainder / frames ** 2;
  };
}

const COMMON_RATES = [24, 25, 30, 48, 50, 60, 72, 75, 85, 90, 100, 120, 144, 165, 240, 360];
/** A display whose measured rate is within this share of a round rate counts as having that rate. */
const RATE_TOLERANCE = 0.015;
/** A timestamp within this share of a refresh of where it was expected is off only by jitter. */
const SNAP_RANGE = 0.25;
/** Game time may trail or lead by this share of a refresh without being corrected. */
const DEAD_BAND = 1 / 8;
/** The weight of the newest remainder in the lag, and the share of the excess lag that each frame makes up. */
const LAG_WEIGHT = 1 / 8;
const LAG_GAIN = 1 / 32;
/** A delta that cannot be snapped adds 1 to the misfits, and a delta that can subtracts `FORGIVEN`. */
const FORGIVEN = 1 / 8;
const NOISY = 3;
const MAX_MISFITS = 8;

/**
 * Gives whole refreshes of a round rate, such as exactly 1000 / 60, so that a system of that rate steps once in
 * every frame. The measured period would not do: its noise would move frames back and forth across a step.
 *
 * The display's true rate differs a little from the round rate. The difference is corrected slowly, and only once it
 * is larger than any jitter. So the correction never reverses, and a frame crosses each step's time only once.
 */
function snapper(): Smoother {
  const ownRate = new RefreshRate();
  let refresh = 0;
  /** The remainder, without its jitter. */
  let lag = 0;
  let misfits = 0;
  return (delta: number, remainder: number, _slack: number, measured = ownRate.record(delta)): number => {
    if (Math.abs(refresh / measured - 1) > RATE_TOLERANCE) refresh = 1000 / roundRate(1000 / measured);
    const elapsed = delta + remainder - lag;
    const snapped = Math.round(elapsed / refresh) * refresh;
    const fits = snapped > 0 && Math.abs(elapsed - snapped) <= refresh * SNAP_RANGE;
    misfits = Math.min(Math.max(misfits + (fits ? -FORGIVEN : 1), 0), MAX_MISFITS);
    // In heavy jitter a late timestamp looks like a dropped frame, and snapping it would make it worse.
    const doubtful = misfits >= NOISY || (misfits > 0 && snapped > Math.max(delta, refresh) * 1.05);
    if (!fits || doubtful) {
      lag = remainder;
      return delta;
    }
    lag += (remainder + delta - snapped - lag) * LAG_WEIGHT;
    return snapped + Math.sign(lag) * Math.max(Math.abs(lag) - refresh * DEAD_BAND, 0) * LAG_GAIN;
  };
}

function roundRate(hz: number): number {
  const isNear = (rate: number): boolean => Math.abs(rate / hz - 1) <= RATE_TOLERANCE;
  return [...COMMON_RATES, Math.round(hz)].find(isNear) ?? hz;
}
