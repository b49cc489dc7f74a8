import { checkNonNegative } from '../checks/arguments.js';
import { type ClockNode, MIN_DELAY, type Undo } from './node.js';
import { TaskTimer } from './task-timer.js';
import type { TimerCallback } from './timer.js';

/** A one-shot with options. One with `undo` stays in the queue after it fires, until its clock's `undoSpan` is over. */
export class OneShot extends TaskTimer {
  #undo: (() => void) | undefined;
  /** Set between firing and being undone or forgotten. */
  #fired: { readonly due: number; readonly version: number } | undefined;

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
    return this.#fired === undefined && super.active;
  }

  override reschedule(ms: number): boolean {
    if (this.#fired === undefined) return super.reschedule(ms);
    checkNonNegative('ms', ms);
    return false;
  }

  fire(): void {
    const { node, callback } = this;
    if (this.#fired !== undefined) {
      this.end();
      return;
    }
    const fired = { due: node.now, version: node.tree.version };
    try {
      callback?.(false);
    } finally {
      if (!this.active) this.#retire(fired);
    }
  }

  rewound(undos: Undo[]): void {
    const { node, entry } = this;
    const fired = this.#fired;
    if (fired === undefined || fired.due <= node.now) return;
    const run = (): void => {
      const undo = this.#undo;
      if (undo === undefined) return; // An undo before this one cancelled it.
      this.#fired = undefined;
      node.rewindables?.delete(this);
      node.armAt(entry, fired.due);
      node.attempt(undo);
    };
    undos.push({ doneAt: fired.version, run });
  }

  protected override end(): void {
    super.end();
    this.#undo = undefined;
  }

  #retire(fired: { due: number; version: number }): void {
    if (this.#undo === undefined || this.node.disposed) {
      this.end();
      return;
    }
    this.#fired = fired;
    this.node.watchRewinds(this);
    this.node.armAt(this.entry, fired.due + this.node.undoSpan + MIN_DELAY);
  }
}
