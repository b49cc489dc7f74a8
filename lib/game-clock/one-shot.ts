import { checkNonNegative } from '../checks/arguments.js';
import { type ClockNode, MIN_DELAY, type Undo } from './node.js';
import { TaskTimer } from './task-timer.js';
import type { TimerCallback } from './timer.js';

/** A fire that can still be undone. */
interface Fire {
  readonly due: number;
  readonly duration: number;
  readonly version: number;
}

/** A one-shot with options. One with `undo` stays in the queue after it fires, until its clock's `undoSpan` is over. */
export class OneShot extends TaskTimer {
  #undo: (() => void) | undefined;
  /** Oldest first. There are several if it reschedules itself. */
  #fires: Fire[] | undefined;
  /** True while it is in the queue only in case of a rewind. */
  #spent = false;
  #inCallback = false;

  constructor(
    node: ClockNode,
    duration: number,
    callback: TimerCallback,
    fireOnCancel: boolean,
    undo?: () => void,
  ) {
    super(node, duration, callback, fireOnCancel);
    this.#undo = undo;
  }

  override get active(): boolean {
    return !this.#spent && super.active;
  }

  override reschedule(ms: number): boolean {
    checkNonNegative('ms', ms);
    if (this.#spent && !this.#inCallback) return false;
    this.#spent = false;
    return super.reschedule(ms);
  }

  fire(): void {
    const { callback } = this;
    if (this.#spent) {
      this.end();
      return;
    }
    if (this.#undo !== undefined) this.#remember();
    this.#inCallback = true;
    try {
      callback?.(false);
    } finally {
      this.#inCallback = false;
      if (!super.active) this.end();
    }
  }

  rewound(undos: Undo[], before: number): void {
    const fires = this.#firesWithinSpan(before);
    while (fires.length > 0 && fires[fires.length - 1].due > this.node.now) {
      const fire = fires.pop() as Fire;
      undos.push({ doneAt: fire.version, run: () => this.#takeBack(fire) });
    }
  }

  protected override end(): void {
    super.end();
    this.#undo = this.#fires = undefined;
  }

  #remember(): void {
    const { node, duration } = this;
    const due = node.now;
    this.#firesWithinSpan(due).push({ due, duration, version: node.tree.version });
    this.#spent = true;
    node.watchRewinds(this);
    node.armAt(this.entry, due + node.undoSpan + MIN_DELAY);
  }

  #firesWithinSpan(time: number): Fire[] {
    this.#fires ??= [];
    const fires = this.#fires;
    while (fires.length > 0 && fires[0].due + this.node.undoSpan + MIN_DELAY <= time) fires.shift();
    return fires;
  }

  #takeBack({ due, duration }: Fire): void {
    const { node, paused } = this;
    const undo = this.#undo;
    if (undo === undefined) return; // An undo before this one cancelled it.
    this.#spent = false;
    this.duration = duration;
    this.resume();
    node.armAt(this.entry, due);
    if (paused) this.pause();
    node.attempt(undo);
  }
}
