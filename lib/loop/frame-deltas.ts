import { checkPositive } from '../checks/arguments.js';
import type { FrameRecord } from './frame.js';
import { ON_TIME } from './frame-grid.js';
import { type Smoother, type Smoothing, smootherFor } from './smoothing.js';
import type { Systems } from './systems.js';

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
    this.smoother = smootherFor(smoothing === undefined ? 'snap' : smoothing, smoothingFrames);
    this.alwaysSmooths = smoothing !== undefined;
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
