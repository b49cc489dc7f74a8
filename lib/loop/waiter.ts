import { onAbort } from '../checks/abort.js';
import { frameWaitListeners } from '../clock/frame-waits.js';
import { globalClock } from '../clock/global-clock.js';
import { type WakeUp, wakeUpOn } from '../clock/real-time.js';
import type { TimeSource } from '../clock/time-source.js';

type Reject = (reason: unknown) => void;

interface PendingWait {
  readonly end: (time: number) => void;
  readonly reject: Reject;
  readonly stopListening: (() => void) | undefined;
}

/** Sleeps for a limiter, one wait at a time, and tells hitch watchers that the thread is idle. Times are in milliseconds. */
export class Waiter {
  /** Undefined unless an async wait is under way. */
  pending: PendingWait | undefined;

  private readonly wakeUp: WakeUp;

  constructor(
    private readonly source: TimeSource,
    readonly maxSpin: number,
  ) {
    this.wakeUp = wakeUpOn(
      source,
      (time) => this.takePending()?.end(time),
      (error) => this.abort(error),
      true,
    );
  }

  /** Throws if a wait is pending. */
  checkIdle(): void {
    if (this.pending !== undefined)
      throw new Error('A wait() or endFrame() of this FrameLimiter is still pending; await it first');
  }

  /**
   * Calls `end` with the time at which the wait ends, or `reject` if it is aborted. `end` may be called just before
   * that time, so it may resolve a promise, but it must not run the game's code.
   */
  sleep(deadline: number, end: (time: number) => void, reject: Reject, signal?: AbortSignal): void {
    const stopListening = signal && onAbort(signal, () => this.abort(signal.reason));
    this.pending = { end, reject, stopListening };
    this.move(deadline);
  }

  /** Gives the pending wait another deadline. */
  move(deadline: number): void {
    this.announce(deadline, false);
    this.wakeUp.set(deadline, this.maxSpin);
  }

  /** The blocking form of `sleep`. It returns what `end` returns. */
  block<Result>(deadline: number, end: (time: number) => Result): Result {
    if (!this.announce(deadline, true)) return this.wakeUp.block(deadline, this.maxSpin, end);
    return this.wakeUp.block(deadline, this.maxSpin, (time) => {
      for (const listener of frameWaitListeners) listener.waitEnded();
      return end(time);
    });
  }

  /** Rejects the pending wait, if there is one. */
  abort(reason: unknown): void {
    this.wakeUp.cancel();
    this.takePending()?.reject(reason);
  }

  private takePending(): PendingWait | undefined {
    const pending = this.pending;
    this.pending = undefined;
    pending?.stopListening?.();
    return pending;
  }

  /** Returns whether a hitch watcher was told. */
  private announce(deadline: number, blocks: boolean): boolean {
    if (frameWaitListeners.length === 0 || this.source !== globalClock) return false;
    for (const listener of frameWaitListeners) listener.waitBegins(deadline, blocks);
    return true;
  }
}
