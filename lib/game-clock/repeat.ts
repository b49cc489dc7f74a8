import { badNumber } from '../checks/arguments.js';
import { TOLERANCE } from './firing.js';
import { type ClockNode, MIN_DELAY } from './node.js';
import { TaskTimer } from './task-timer.js';
import type { TimerCallback } from './timer.js';

export function checkPeriod(name: string, ms: number): number {
  return typeof ms === 'number' && ms >= MIN_DELAY
    ? ms
    : badNumber(name, `a period of at least ${MIN_DELAY} ms`, ms);
}

export interface RepeatLimits {
  /** Fires in all. */
  readonly times: number;
  /** Fires in one advance. Slots past that are skipped. */
  readonly perAdvance: number;
}

/** A timer that fires on a grid of slots. It keeps one entry for life, and with it its place in a tie. */
export class Repeat extends TaskTimer {
  /** The slot that fires next. Slot 0 is the first. */
  protected slot = 0;
  protected origin = 0;

  readonly #perAdvance: number;
  #timesLeft: number;
  #firesThisAdvance = 0;
  /** True while it sits out the rest of an advance. */
  #resting = false;

  constructor(
    node: ClockNode,
    period: number,
    callback: TimerCallback,
    fireOnCancel: boolean,
    limits: RepeatLimits,
  ) {
    super(node, period, callback, fireOnCancel);
    this.#timesLeft = limits.times;
    this.#perAdvance = limits.perAdvance;
    node.watchRewinds(this);
  }

  /** Moves the grid so that the next slot is `delay` away. The slots before it move too, for a rewind to find. */
  override start(delay: number): this {
    const behind = this.slot * this.duration;
    if (!Number.isFinite(behind)) this.slot = 0;
    this.origin = this.node.now + (delay < MIN_DELAY ? 0 : delay) - (this.slot === 0 ? 0 : behind);
    return super.start(this.#resting ? Infinity : delay);
  }

  override reschedule(ms: number): boolean {
    checkPeriod('ms', ms);
    this.slot = 0;
    return super.reschedule(ms);
  }

  fire(): void {
    const { node, callback } = this;
    this.slot++;
    if (--this.#timesLeft === 0) {
      this.end();
    } else {
      if (this.#perAdvance < Infinity && this.#firesThisAdvance++ === 0)
        node.tree.afterFiring.push(this.#wakeUp);
      this.#resting = this.#firesThisAdvance >= this.#perAdvance;
      node.armAt(this.entry, this.#resting ? Infinity : this.dueTime(this.slot));
    }
    callback?.(false);
  }

  rewound(): void {
    if (this.paused) return;
    this.slot = Math.min(this.slot, this.#firstSlotAhead());
    this.node.armAt(this.entry, this.dueTime(this.slot));
  }

  /** A product, as a running sum would drift. */
  protected dueTime(slot: number): number {
    return slot === 0 ? this.origin : this.origin + slot * this.duration;
  }

  /** Hears how many slots the limit per advance has just cost. */
  protected skipped(_slots: number): void {}

  protected override get timeLeft(): number {
    if (!this.#resting) return super.timeLeft;
    return this.dueTime(Math.max(this.slot, this.#firstSlotAhead())) - this.node.now;
  }

  #firstSlotAhead(): number {
    const elapsed = this.node.now + TOLERANCE - this.origin;
    return elapsed < 0 ? 0 : Math.floor(elapsed / this.duration) + 1;
  }

  readonly #wakeUp = (): void => {
    const resting = this.#resting;
    this.#firesThisAdvance = 0;
    this.#resting = false;
    if (!resting || !this.active || this.paused) return;
    const slot = Math.max(this.slot, this.#firstSlotAhead());
    this.skipped(slot - this.slot);
    this.slot = slot;
    this.node.armAt(this.entry, this.dueTime(slot));
  };
}
