import { TOLERANCE } from './precision.js';

/** A rounding error of this many of the parent's milliseconds is well within an advance's tolerance. */
const HARMLESS = 1e-5;

/**
 * A clock's time as a function of its parent's: from an anchor, a linear ramp of the scale and then a straight line.
 * Nothing is summed per frame, so the result does not depend on the frame rate.
 */
export class TimeMap {
  /** False while the clock is paused or held. A ramp goes on regardless, as it runs in the parent's time. */
  running = true;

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

  timeAt(parentTime: number): number {
    const elapsed = parentTime - this.#parentAnchor;
    if (!this.running || elapsed <= 0) return this.#anchor;
    if (elapsed >= this.#rampLength)
      return Math.min(this.#anchor + this.#rampTravel + (elapsed - this.#rampLength) * this.#to, this.#limit);
    return this.#anchor + (elapsed * (this.#from + this.scaleAt(parentTime))) / 2;
  }

  scaleAt(parentTime: number): number {
    const elapsed = Math.max(parentTime - this.#parentAnchor, 0);
    return elapsed >= this.#rampLength
      ? this.#to
      : this.#from + ((this.#to - this.#from) * elapsed) / this.#rampLength;
  }

  get scaleOfAnchor(): number {
    return this.#from;
  }

  /** Whether the clock will move no further after `parentTime`. */
  stoppedAt(parentTime: number): boolean {
    return (
      !this.running || (this.#to === 0 && Math.max(parentTime - this.#parentAnchor, 0) >= this.#rampLength)
    );
  }

  /** When the clock reaches `time`, which may be never. The clock must not have stopped. */
  parentTimeOf(time: number): number {
    if (time > this.#limit + TOLERANCE) return Infinity;
    // A large `time` has a large rounding error, and a small scale magnifies it. That could delay a timer by a frame.
    const blur = Math.min(Math.abs(time), Number.MAX_VALUE) * Number.EPSILON;
    const travel = time - this.#anchor - (blur > this.#to * HARMLESS ? blur : 0);
    if (travel <= 0) return this.#parentAnchor;
    if (travel > this.#rampTravel)
      return this.#parentAnchor + this.#rampLength + (travel - this.#rampTravel) / this.#to;
    // Solves the ramp's quadratic, in the form that keeps its precision when the scale changes slowly.
    const slope = (this.#to - this.#from) / this.#rampLength;
    const scaleThen = Math.sqrt(Math.max(this.#from * this.#from + 2 * slope * travel, 0));
    return this.#parentAnchor + (2 * travel) / (this.#from + scaleThen);
  }

  /** How far the clock moved in the `span` of parent's time that ended at `parentTime`. */
  travelDuring(fullSpan: number, parentTime: number): number {
    if (!this.running) return 0;
    const span =
      parentTime - fullSpan < this.#stillUntil ? Math.max(parentTime - this.#stillUntil, 0) : fullSpan;
    // Multiply where possible, because subtracting two large times loses precision.
    if (this.#rampLength === 0 || parentTime - span - this.#parentAnchor >= this.#rampLength)
      return Math.min(span * this.#to, this.#mostTravel);
    return this.timeAt(parentTime) - this.timeAt(parentTime - span);
  }

  /** Moves the anchor to `parentTime`, where the clock reads `time`. What is left of a ramp goes on. */
  rebase(parentTime: number, time: number): void {
    this.#from = this.scaleAt(parentTime);
    this.#rampLength = Math.max(this.#rampLength - Math.max(parentTime - this.#parentAnchor, 0), 0);
    this.#parentAnchor = Math.max(parentTime, this.#stillUntil);
    this.#anchor = time;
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
  }

  get #rampTravel(): number {
    return (this.#rampLength * (this.#from + this.#to)) / 2;
  }
}
