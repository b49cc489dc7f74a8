import { TOLERANCE } from './precision.js';
import { type Effect, type Ramp, SpeedCurve } from './speed-curve.js';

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

  #parentAnchor: number;
  #anchor: number;
  #from: number;
  #to: number;
  #rampLength = 0;
  /** The parent's time at which the latest standstill ends. Until then, the anchor is in the future. */
  #stillUntil = -Infinity;
  #limit = Infinity;
  /** How far away the limit was when it was set. */
  #mostTravel = Infinity;

  constructor(parentTime: number, time: number, scale: number) {
    this.#parentAnchor = parentTime;
    this.#anchor = time;
    this.#from = this.#to = Math.abs(scale);
  }

  /** The arguments of the constructor, and then those of `rampTo`, that give this same map. */
  get state(): [parentTime: number, time: number, scale: number, rampTo: number, rampLength: number] {
    return [this.#parentAnchor, this.#anchor, this.#from, this.#to, this.#rampLength];
  }

  get effects(): readonly Effect[] {
    return this.curve?.effects ?? [];
  }

  sinceAnchor(parentTime: number): number {
    return Math.max(parentTime - this.#parentAnchor, 0);
  }

  timeAt(parentTime: number): number {
    return this.timeAfter(parentTime - this.#parentAnchor);
  }

  /** The clock's time when `elapsed` of the parent's has passed since the anchor. */
  timeAfter(elapsed: number): number {
    if (!this.running || elapsed <= 0) return this.#anchor;
    if (this.curve !== undefined) return this.#anchor + this.curve.travelAt(elapsed);
    if (elapsed >= this.#rampLength)
      return Math.min(this.#anchor + this.#rampTravel + (elapsed - this.#rampLength) * this.#to, this.#limit);
    return this.#anchor + (elapsed * (this.#from + this.#scaleAfter(elapsed))) / 2;
  }

  scaleAt(parentTime: number): number {
    return this.#scaleAfter(this.sinceAnchor(parentTime));
  }

  /** The scale times the effects, or 0 unless the clock is running. */
  speedAt(parentTime: number): number {
    return this.running ? (this.curve?.speedAt(this.sinceAnchor(parentTime)) ?? this.scaleAt(parentTime)) : 0;
  }

  /** Whether the clock is standing still at `parentTime`, and not just passing through a speed of 0. */
  stoppedAt(parentTime: number): boolean {
    if (!this.running) return true;
    if (this.curve !== undefined) return this.curve.stoppedAt(this.sinceAnchor(parentTime));
    return this.#to === 0 && this.sinceAnchor(parentTime) >= this.#rampLength;
  }

  /** When the clock reaches `time` and is running, which may be never. It is not before `parentNow`. */
  parentTimeOf(time: number, parentNow: number): number {
    // A time that the clock has already reached can map to the parent's past. That happens through rounding,
    // and the error is large near the end of a ramp to 0.
    return Math.max(this.#parentAnchor + this.spanUntil(time, parentNow), parentNow);
  }

  /** Like `parentTimeOf`, but counted from the anchor. */
  spanUntil(time: number, parentNow: number): number {
    if (this.curve !== undefined && this.running)
      return this.curve.timeOf(time - this.#anchor, this.sinceAnchor(parentNow));
    if (this.stoppedAt(parentNow)) return Infinity;
    if (time > this.#limit + TOLERANCE) return Infinity;
    // A large `time` has a large rounding error, and a small scale magnifies it. That could delay a timer by a frame.
    const blur = Math.min(Math.abs(time), Number.MAX_VALUE) * Number.EPSILON;
    const travel = time - this.#anchor - (blur > this.#to * HARMLESS ? blur : 0);
    if (travel <= 0) return 0;
    if (travel > this.#rampTravel) return this.#rampLength + (travel - this.#rampTravel) / this.#to;
    // Solves the ramp's quadratic, in the form that keeps its precision when the scale changes slowly.
    const slope = (this.#to - this.#from) / this.#rampLength;
    const scaleThen = Math.sqrt(Math.max(this.#from * this.#from + 2 * slope * travel, 0));
    return (2 * travel) / (this.#from + scaleThen);
  }

  /** How far the clock moved in the `span` of parent's time that ended at `parentTime`. */
  travelDuring(fullSpan: number, parentTime: number): number {
    if (!this.running) return 0;
    const span =
      parentTime - fullSpan < this.#stillUntil ? Math.max(parentTime - this.#stillUntil, 0) : fullSpan;
    if (this.curve !== undefined) return this.curve.travelDuring(span, this.sinceAnchor(parentTime));
    // Multiply where possible, because subtracting two large times loses precision.
    if (this.#rampLength === 0 || parentTime - span - this.#parentAnchor >= this.#rampLength)
      return Math.min(span * this.#to, this.#mostTravel);
    return this.timeAt(parentTime) - this.timeAt(parentTime - span);
  }

  /** Moves the anchor to `parentTime`, where the clock reads `time`. What is left of a ramp goes on. */
  rebase(parentTime: number, time: number): void {
    this.skip(this.sinceAnchor(parentTime));
    this.#parentAnchor = Math.max(parentTime, this.#stillUntil);
    this.#anchor = time;
  }

  /** Takes `span` of the parent's time off the ramp and the effects. The anchor stays. */
  skip(span: number): void {
    this.#from = this.#scaleAfter(span);
    this.#rampLength = Math.max(this.#rampLength - span, 0);
    if (this.curve !== undefined) this.curve = this.curve.after(span);
  }

  /** Gives the anchor new times, after a jump or a rewind. That ends a standstill. */
  shiftAnchor(parentTime: number, time: number): void {
    this.#parentAnchor = parentTime;
    this.#anchor = time;
    this.#stillUntil = -Infinity;
  }

  /** Keeps the clock and its ramp at the anchor until `parentTime`. */
  standStillUntil(parentTime: number): void {
    this.#parentAnchor = this.#stillUntil = Math.max(parentTime, this.#parentAnchor);
  }

  /** How much of the parent's time is left of a standstill. */
  standstillLeft(parentTime: number): number {
    return Math.max(this.#stillUntil - parentTime, 0);
  }

  /** Keeps the clock from passing `time`, however far its parent goes. The limit does not apply during a ramp. */
  stopAt(time: number): void {
    this.#limit = time;
    this.#mostTravel = time - this.#anchor;
  }

  /** Starts a ramp at the anchor. */
  rampTo(scale: number, length: number): void {
    // Not -0, which would put every timer at minus infinity.
    this.#to = Math.abs(scale);
    this.#rampLength = length;
    if (length === 0) this.#from = this.#to;
    if (this.curve !== undefined) this.setEffects(this.curve.effects);
  }

  /** Replaces the effects. `product` is how those that started before the anchor multiply the speed. */
  setEffects(
    effects: readonly Effect[],
    product: Ramp = this.curve?.product ?? { from: 1, to: 1, length: 0 },
  ): void {
    this.curve = new SpeedCurve(
      { from: this.#from, to: this.#to, length: this.#rampLength },
      product,
      effects,
    );
  }

  #scaleAfter(elapsed: number): number {
    return elapsed >= this.#rampLength
      ? this.#to
      : this.#from + ((this.#to - this.#from) * elapsed) / this.#rampLength;
  }

  get #rampTravel(): number {
    return (this.#rampLength * (this.#from + this.#to)) / 2;
  }
}
