import { checkNonNegative } from '../checks/arguments.js';
import { Entry } from '../wheel/pool.js';
import type { ClockNode, Payload } from './node.js';

/** `cancelled` is true only when `fireOnCancel` runs the callback. */
export type TimerCallback = (cancelled: boolean) => void;

/** A one-shot or repeating timer. Times are in its clock's milliseconds. Disposing it cancels it. */
export interface Timer extends Disposable {
  /** The delay, or for a repeat the period. */
  readonly duration: number;
  /** The time until it next fires; 0 once it is no longer active. */
  readonly remaining: number;
  /** Whether it has a fire to come, paused or not. */
  readonly active: boolean;
  readonly paused: boolean;
  /** Returns whether it was active. */
  cancel(): boolean;
  /**
   * Starts it again from now, with `ms` as its duration. A one-shot may do so in its own callback. Returns
   * false if it has ended. Throws a `TypeError` or `RangeError` for a bad `ms`.
   */
  reschedule(ms: number): boolean;
  /** Freezes `remaining` until `resume`. */
  pause(): void;
  resume(): void;
}

/**
 * A one-shot with no options. The queue holds only its callback, so a timer whose handle is not kept
 * costs one entry and no object.
 */
export class PlainTimer implements Timer {
  duration: number;

  protected readonly node: ClockNode;
  protected readonly entry: number;
  private readonly generation: number;
  /** `remaining` while it is paused. */
  private frozen: number | undefined = undefined;

  /** Takes an entry and leaves it to the caller to arm. With no `payload`, the timer is its own task. */
  constructor(node: ClockNode, duration: number, payload?: Payload) {
    this.duration = duration;
    this.node = node;
    this.entry = node.acquire(payload ?? (this as unknown as Payload));
    this.generation = node.tree.pool.generation(this.entry);
  }

  get remaining(): number {
    return this.active ? (this.frozen ?? this.timeLeft) : 0;
  }

  get active(): boolean {
    return this.ownsEntry && this.node.tree.pool.place(this.entry) !== Entry.Detached;
  }

  get paused(): boolean {
    return this.frozen !== undefined && this.active;
  }

  /** Sets the first deadline. */
  start(delay: number): this {
    this.node.armIn(this.entry, delay);
    return this;
  }

  cancel(): boolean {
    if (!this.active) return false;
    this.node.release(this.entry);
    return true;
  }

  reschedule(ms: number): boolean {
    checkNonNegative('ms', ms);
    if (!this.ownsEntry || this.node.disposed) return false;
    this.duration = ms;
    if (this.frozen === undefined) this.start(ms);
    else this.frozen = ms;
    return true;
  }

  pause(): void {
    if (!this.active || this.frozen !== undefined) return;
    this.frozen = this.timeLeft;
    this.node.armAt(this.entry, Infinity);
  }

  resume(): void {
    const delay = this.frozen;
    this.frozen = undefined;
    if (delay !== undefined && this.active) this.start(delay);
  }

  [Symbol.dispose](): void {
    this.cancel();
  }

  protected get timeLeft(): number {
    return this.node.remaining(this.entry);
  }

  /** True while it is pending, and during a one-shot's callback. */
  protected get ownsEntry(): boolean {
    return this.node.tree.pool.generation(this.entry) === this.generation;
  }
}
