import { checkInteger, checkOneOf } from '../checks/arguments.js';
import { RefreshRate } from './refresh-rate.js';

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

const SMOOTHINGS: readonly Smoothing[] = ['off', 'average', 'snap'];
const MAX_FRAMES = 1000;

/**
 * Returns the delta that it wants in place of `delta`. `remainder` is the real time that has not been added to game time
 * yet, and is kept within `slack` of 0. `refresh` is the display's period, if a cap has measured it.
 */
export type Smoother = (delta: number, remainder: number, slack: number, refresh?: number) => number;

/** The smoother for these options of a loop, or undefined for none. Throws for a bad option. */
export function smootherFor(smoothing: Smoothing, frames?: number): Smoother | undefined {
  if (checkOneOf('smoothing', smoothing, SMOOTHINGS) === 'average')
    return averager(frames === undefined ? 8 : checkInteger('smoothingFrames', frames, 1, MAX_FRAMES));
  if (frames !== undefined) throw new TypeError("smoothingFrames needs smoothing: 'average'");
  return smoothing === 'snap' ? snapper() : undefined;
}

function averager(frames: number): Smoother {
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
