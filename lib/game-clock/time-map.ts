import { TOLERANCE } from './precision.js';
import { type Effect, type Ramp, restOf, SpeedCurve, steady, valueAt } from './speed-curve.js';

/** A rounding error of this many of the parent's milliseconds is well within an advance's tolerance. */
const HARMLESS = 1e-5;

/**
 * A clock's time as a function of its parent's: from an anchor, a linear ramp of the scale and then a straight line.
 * While the clock has effects, a `SpeedCurve` takes the place of those two.
 * Nothing is summed per frame, so the result does not depend on the frame rate.
 */
export class TimeMap {
  /** False while the clock is paused or held. A ramp goes on regardless, as it runs in the parent's time. */
  running = true;
  /** Undefined unless the clock has effects. */
  curve: SpeedCurve | undefined = undefined;
  /** The scale from the anchor on. */
  scale: Ramp;

  /** The parent's time at which the latest standstill ends. Until then, the anchor is in the future. */
  private stillUntil = -Infinity;
  private limit = Infinity;
  /** How far away the limit was when it was set. */
  private mostTravel = Infinity;

  /** The clock reads `anchor` when its parent reads `parentAnchor`. */
  constructor(
    public parentAnchor: number,
    public anchor: number,
    scale: number,
  ) {
    this.scale = steady(Math.abs(scale));
  }

  get effects(): readonly Effect[] {
    return this.curve?.effects ?? [];
  }

  sinceAnchor(parentTime: number): number {
    return Math.max(parentTime - this.parentAnchor, 0);
  }

  timeAt(parentTime: number): number {
    return this.timeAfter(parentTime - this.parentAnchor);
  }

  /** The clock's time when `elapsed` of the parent's has passed since the anchor. */
  timeAfter(elapsed: number): number {
    if (!this.running || elapsed <= 0) return this.anchor;
    if (this.curve !== undefined) return this.anchor + this.curve.travelAt(elapsed);
    const { from, to, length } = this.scale;
    if (elapsed < length) return this.anchor + (elapsed * (from + valueAt(this.scale, elapsed))) / 2;
    return Math.min(this.anchor + (length * (from + to)) / 2 + (elapsed - length) * to, this.limit);
  }

  scaleAt(parentTime: number): number {
    return valueAt(this.scale, this.sinceAnchor(parentTime));
  }

  /** The scale times the effects, or 0 unless the clock is running. */
  speedAt(parentTime: number): number {
    return this.running ? (this.curve?.speedAt(this.sinceAnchor(parentTime)) ?? this.scaleAt(parentTime)) : 0;
  }

  /** Whether the clock is standing still at `parentTime`, and not just passing through a speed of 0. */
  stoppedAt(parentTime: number): boolean {
    if (!this.running) return true;
    if (this.curve !== undefined) return this.curve.stoppedAt(this.sinceAnchor(parentTime));
    return this.scale.to === 0 && this.sinceAnchor(parentTime) >= this.scale.length;
  }

  /** How long after the anchor, in the parent's time, the clock reaches `time` and is running. That may be never. */
  spanUntil(time: number, parentNow: number): number {
    if (this.curve !== undefined && this.running)
      return this.curve.timeOf(time - this.anchor, this.sinceAnchor(parentNow));
    if (this.stoppedAt(parentNow) || time > this.limit + TOLERANCE) return Infinity;
    const { from, to, length } = this.scale;
    // A large `time` has a large rounding error, and a small scale magnifies it. That could delay a timer by a frame.
    const blur = Math.min(Math.abs(time), Number.MAX_VALUE) * Number.EPSILON;
    const travel = time - this.anchor - (blur > to * HARMLESS ? blur : 0);
    if (travel <= 0) return 0;
    const rampTravel = (length * (from + to)) / 2;
    if (travel > rampTravel) return length + (travel - rampTravel) / to;
    // Solves the ramp's quadratic, in the form that keeps its precision when the scale changes slowly.
    const slope = (to - from) / length;
    return (2 * travel) / (from + Math.sqrt(Math.max(from * from + 2 * slope * travel, 0)));
  }

  /** How far the clock moved in the `span` of parent's time that ended at `parentTime`. */
  travelDuring(fullSpan: number, parentTime: number): number {
    if (!this.running) return 0;
    const span =
      parentTime - fullSpan < this.stillUntil ? Math.max(parentTime - this.stillUntil, 0) : fullSpan;
    if (this.curve !== undefined) return this.curve.travelDuring(span, this.sinceAnchor(parentTime));
    const { to, length } = this.scale;
    // Multiply where possible, because subtracting two large times loses precision.
    if (length === 0 || parentTime - span - this.parentAnchor >= length)
      return Math.min(span * to, this.mostTravel);
    return this.timeAt(parentTime) - this.timeAt(parentTime - span);
  }

  /** Moves the anchor to `parentTime`, where the clock reads `time`. What is left of a ramp goes on. */
  rebase(parentTime: number, time: number): void {
    this.skip(this.sinceAnchor(parentTime));
    this.parentAnchor = Math.max(parentTime, this.stillUntil);
    this.anchor = time;
  }

  /** Takes `span` of the parent's time off the ramp and the effects. The anchor stays. */
  skip(span: number): void {
    this.scale = restOf(this.scale, span);
    this.curve = this.curve?.after(span, this.scale);
  }

  /** Gives the anchor new times, after a jump or a rewind. That ends a standstill. */
  shiftAnchor(parentTime: number, time: number): void {
    this.parentAnchor = parentTime;
    this.anchor = time;
    this.stillUntil = -Infinity;
  }

  /** Keeps the clock and its ramp at the anchor until `parentTime`. */
  standStillUntil(parentTime: number): void {
    this.parentAnchor = this.stillUntil = Math.max(parentTime, this.parentAnchor);
  }

  /** How much of the parent's time is left of a standstill. */
  standstillLeft(parentTime: number): number {
    return Math.max(this.stillUntil - parentTime, 0);
  }

  /** Keeps the clock from passing `time`, however far its parent goes. The limit does not apply during a ramp. */
  stopAt(time: number): void {
    this.limit = time;
    this.mostTravel = time - this.anchor;
  }

  /** Starts a ramp at the anchor. */
  rampTo(scale: number, length: number): void {
    // Not -0, which would put every timer at minus infinity.
    const to = Math.abs(scale);
    this.scale = length === 0 ? steady(to) : { from: this.scale.from, to, length };
    if (this.curve !== undefined) this.setEffects(this.curve.effects);
  }

  /** Replaces the effects. `product` is how those that started before the anchor multiply the speed. */
  setEffects(effects: readonly Effect[], product: Ramp = this.curve?.product ?? steady(1)): void {
    this.curve = new SpeedCurve(this.scale, product, effects);
  }

  /** Ends every effect at once, with no fade. */
  endEffects(): void {
    this.curve = undefined;
  }
}
