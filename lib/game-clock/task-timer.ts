import type { ClockNode, Rewindable, Task, Undo } from './node.js';
import { PlainTimer, type TimerCallback } from './timer.js';

/** What one-shots and repeats both accept. */
export interface CancelOptions {
  /** Runs the callback once, with `true`, if the timer is cancelled, cleared or disposed while pending. Default false. */
  fireOnCancel?: boolean;
  /** Cancels the timer. */
  signal?: AbortSignal;
}

/** A timer that must hear of its own end, and so is in the queue as an object. */
export abstract class TaskTimer extends PlainTimer implements Task, Rewindable {
  protected callback: TimerCallback | undefined;

  readonly #fireOnCancel: boolean;
  #unlisten: (() => void) | undefined;

  constructor(node: ClockNode, duration: number, callback: TimerCallback, fireOnCancel: boolean) {
    super(node, duration);
    this.callback = callback;
    this.#fireOnCancel = fireOnCancel;
  }

  abstract fire(): void;

  abstract rewound(undos: Undo[], before: number): void;

  /** Call it once the timer is started. */
  cancelOn(signal: AbortSignal | undefined): this {
    if (signal?.aborted) {
      this.cancel();
    } else if (signal !== undefined) {
      const cancel = (): boolean => this.cancel();
      signal.addEventListener('abort', cancel);
      this.#unlisten = (): void => signal.removeEventListener('abort', cancel);
    }
    return this;
  }

  drop(_disposing: boolean): void {
    this.cancel();
  }

  override cancel(): boolean {
    const { active, callback } = this;
    this.end();
    if (!active || !this.#fireOnCancel) return active;
    this.node.attempt(() => callback?.(true));
    return true;
  }

  /** Lets go of everything. */
  protected end(): void {
    if (this.ownsEntry) this.node.release(this.entry);
    this.node.rewindables?.delete(this);
    this.#unlisten?.();
    this.callback = this.#unlisten = undefined;
  }
}
