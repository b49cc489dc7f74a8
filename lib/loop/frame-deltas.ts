import { checkPositive } from '../checks/arguments.js';
import type { FrameRecord } from './frame.js';
import { ON_TIME } from './frame-grid.js';
import { type Smoother, type Smoothing, smootherFor } from './smoothing.js';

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

/** How the next delta is found. */
const enum Next {
  /** There has been no frame, so it is 0. */
  First,
  /** From the distance between two timestamps. */
  Measured,
  /** It is one period, and the rest of the distance is dropped. */
  Resync,
  /** It is one period, because the next timestamp has nothing to do with the last. */
  NewBase,
}

/** Turns the timestamps of a loop's frames into deltas. Times are in milliseconds. */
export class FrameDeltas {
  readonly maxDelta: number;
  readonly maxGap: number;
  /** Whether the latest frame's `dropped` was a gap or a `resync`. False if it was only the excess over `maxDelta`. */
  wasGap = false;

  private readonly usualSmoother: Smoother | undefined;
  private readonly displaySmoother: Smoother | undefined;
  private smoother: Smoother | undefined;
  private next = Next.First;
  private timestamp = 0;

  /** `widen` raises a limit for the sake of slow systems. Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(
    { maxDelta = 250, maxGap = 1000, smoothing, smoothingFrames }: DeltaOptions,
    private readonly widen: (limit: number) => number,
  ) {
    this.maxDelta = checkPositive('maxDelta', maxDelta);
    this.maxGap = checkPositive('maxGap', maxGap);
    this.usualSmoother = smootherFor(smoothing === undefined ? 'off' : smoothing, smoothingFrames);
    this.displaySmoother = smoothing === undefined ? smootherFor('snap') : this.usualSmoother;
  }

  /** Makes the next delta one period. */
  resync(): void {
    if (this.next === Next.Measured) this.next = Next.Resync;
  }

  /** Begins a new series of timestamps. */
  changeBase(): void {
    if (this.next !== Next.First) this.next = Next.NewBase;
  }

  /** Takes every timestamp, including those that a cap leaves out. `onDisplay` says that it is a refresh of the display. */
  observe(timestamp: number, onDisplay: boolean): void {
    const smoother = onDisplay ? this.displaySmoother : this.usualSmoother;
    smoother?.observe(timestamp, this.hasBase && smoother === this.smoother);
    this.smoother = smoother;
  }

  /** How much of the time `elapsed` since the last frame the next frame can reach. */
  reach(elapsed: number, period: number): number {
    if (this.isGap(elapsed, period)) return Math.min(elapsed, period);
    if (!this.exceeds(elapsed, this.maxDelta, period)) return elapsed;
    return this.widen(Math.max(this.maxDelta, period));
  }

  /**
   * Sets the frame's `delta` and `dropped`. `paced` says that the frame rate chose its time. Such a delta is not cut,
   * even if it is a little over a long period.
   */
  measure(frame: FrameRecord, period: number, paced: boolean): void {
    const elapsed = this.hasBase ? Math.max(frame.timestamp - this.timestamp, 0) : 0;
    let delta = elapsed;
    if (this.next === Next.NewBase) delta = period;
    else if (this.next === Next.Resync || !paced) delta = this.reach(elapsed, period);
    frame.dropped = Math.max(elapsed - delta, 0);
    frame.delta = this.smoother?.smooth(delta, period, Math.max(this.maxDelta, period, delta)) ?? delta;
    this.wasGap = this.isGap(elapsed, period);
    this.timestamp = frame.timestamp;
    this.next = Next.Measured;
  }

  /** Whether the next timestamp can be compared with the last. */
  get hasBase(): boolean {
    return this.next === Next.Measured || this.next === Next.Resync;
  }

  private isGap(elapsed: number, period: number): boolean {
    return this.next === Next.Resync || this.exceeds(elapsed, this.maxGap, period);
  }

  private exceeds(elapsed: number, limit: number, period: number): boolean {
    const least = Math.max(limit, period);
    return elapsed > least + ON_TIME && elapsed > this.widen(least) + ON_TIME;
  }
}
