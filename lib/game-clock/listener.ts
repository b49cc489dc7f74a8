import type { ClockNode, Task } from './node.js';
import type { Roster, Rostered } from './roster.js';

/** A callback in a roster, which lasts until it or its clock is disposed. */
export class Listener implements Task, Rostered, Disposable {
  seat = -1;

  readonly #node: ClockNode;
  readonly #entry: number;
  #roster: Roster | undefined;
  #callback: (() => void) | undefined;

  constructor(node: ClockNode, roster: Roster, callback: () => void) {
    this.#node = node;
    this.#entry = node.own(this);
    this.#roster = roster;
    this.#callback = callback;
    roster.add(this);
  }

  run(): void {
    // Read first, as the callback may dispose the clock before it throws.
    const { errors } = this.#node.tree;
    try {
      this.#callback?.();
    } catch (error) {
      errors.report(error, this.#node.clock);
    }
  }

  fire(): void {}

  drop(disposing: boolean): void {
    if (disposing) this.dispose();
  }

  dispose(): void {
    if (this.#roster === undefined) return;
    this.#roster.remove(this);
    this.#node.release(this.#entry);
    this.#roster = this.#callback = undefined;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
