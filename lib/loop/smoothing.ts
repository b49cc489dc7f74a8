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
/** How many periods game time may trail or lead. Spreading a whole hitch would run the game fast for a second. */
const MAX_REMAINDER = 2;

/** Evens out deltas. What it leaves out of one delta it adds to later ones, so game time does not drift. */
export abstract class Smoother {
  /** Real time that has not been added to game time yet. Negative if game time is ahead. */
  protected remainder = 0;

  /** Gets every timestamp, including those that a cap skips. `follows` is false on a new time base. */
  observe(_timestamp: number, _follows: boolean): void {}

  /** `period` is the loop's, and `limit` is the longest delta allowed. */
  smooth(delta: number, period: number, limit: number): number {
    if (delta === 0) return 0;
    const owed = delta + this.remainder;
    const slack = MAX_REMAINDER * period;
    const smoothed = Math.min(Math.max(this.wanted(delta, slack), owed - slack, 0), owed + slack, limit);
    this.remainder = owed - smoothed;
    return smoothed;
  }

  protected abstract wanted(delta: number, slack: number): number;
}

/** The smoother for these options of a loop, or undefined for none. Throws for a bad option. */
export function smootherFor(smoothing: Smoothing, frames?: number): Smoother | undefined {
  if (checkOneOf('smoothing', smoothing, SMOOTHINGS) === 'average')
    return new Averager(frames === undefined ? 8 : checkInteger('smoothingFrames', frames, 1, MAX_FRAMES));
  if (frames !== undefined) throw new TypeError("smoothingFrames needs smoothing: 'average'");
  return smoothing === 'snap' ? new Snapper() : undefined;
}

class Averager extends Smoother {
  #average: number | undefined;

  constructor(private readonly frames: number) {
    super();
  }

  protected wanted(delta: number, slack: number): number {
    const weight = 1 / this.frames;
    const before = this.#average ?? delta;
    this.#average = before + Math.min(delta - before, slack) * weight;
    return this.#average + this.remainder * weight ** 2;
  }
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
class Snapper extends Smoother {
  readonly #display = new RefreshRate();
  #lastTimestamp = 0;
  #refresh = 0;
  /** The remainder, without its jitter. */
  #lag = 0;
  #misfits = 0;

  override observe(timestamp: number, follows: boolean): void {
    const interval = timestamp - this.#lastTimestamp;
    this.#lastTimestamp = timestamp;
    if (!follows || interval <= 0) return;
    this.#display.record(interval);
    const { period } = this.#display;
    if (Math.abs(this.#refresh / period - 1) > RATE_TOLERANCE)
      this.#refresh = 1000 / roundRate(1000 / period);
  }

  protected wanted(delta: number): number {
    const refresh = this.#refresh;
    const elapsed = delta + this.remainder - this.#lag;
    const snapped = Math.round(elapsed / refresh) * refresh;
    const fits = snapped > 0 && Math.abs(elapsed - snapped) <= refresh * SNAP_RANGE;
    this.#misfits = Math.min(Math.max(this.#misfits + (fits ? -FORGIVEN : 1), 0), MAX_MISFITS);
    // In heavy jitter a late timestamp looks like a dropped frame, and snapping it would make it worse.
    const doubtful =
      this.#misfits >= NOISY || (this.#misfits > 0 && snapped > Math.max(delta, refresh) * 1.05);
    if (!fits || doubtful) {
      this.#lag = this.remainder;
      return delta;
    }
    this.#lag += (this.remainder + delta - snapped - this.#lag) * LAG_WEIGHT;
    return snapped + Math.sign(this.#lag) * Math.max(Math.abs(this.#lag) - refresh * DEAD_BAND, 0) * LAG_GAIN;
  }
}

function roundRate(hz: number): number {
  const isNear = (rate: number): boolean => Math.abs(rate / hz - 1) <= RATE_TOLERANCE;
  return [...COMMON_RATES, Math.round(hz)].find(isNear) ?? hz;
}
