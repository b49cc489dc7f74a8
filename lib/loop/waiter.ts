import { onAbort } from '../checks/abort.js';
import { frameWaitListeners } from '../clock/frame-waits.js';
import { globalClock } from '../clock/global-clock.js';
import type { TimeSource } from '../clock/time-source.js';
import { type WakeUp, wakeUpOn } from '../clock/wake-up.js';

interface PendingWait {
  readonly end: () => void;
  readonly reject: (reason: unknown) => void;
  readonly stopListening: (() => void) | undefined;
}

/** Sleeps for a limiter, one wait at a time, and tells hitch watchers that the thread is idle. */
export class Waiter {
  private readonly source: TimeSource;
  private readonly maxSpin: number;
  private readonly wakeUp: WakeUp;
  private pending: PendingWait | undefined;

  constructor(source: TimeSource, maxSpin: number) {
    this.source = source;
    this.maxSpin = maxSpin;
    this.wakeUp = wakeUpOn(
      source,
      () => this.takePending()?.end(),
      (error) => this.abort(error),
    );
  }

  get isPending(): boolean {
    return this.pending !== undefined;
  }

  /** Throws if a wait is pending. */
  checkIdle(): void {
    if (this.pending !== undefined)
      throw new Error('A wait() or endFrame() of this FrameLimiter is still pending; await it first');
  }

  /** Calls `end` on the deadline, or `reject` if the wait is aborted. */
  sleep(deadline: number, end: () => void, reject: (reason: unknown) => void, signal?: AbortSignal): void {
    this.pending = {
      end,
      reject,
      stopListening: signal && onAbort(signal, () => this.abort(signal.reason)),
    };
    this.move(deadline);
  }

  /** Gives the pending wait another deadline. */
  move(deadline: number): void {
    this.announce(deadline, false);
    this.wakeUp.set(deadline, this.maxSpin);
  }

  block(deadline: number): void {
    const announced = this.announce(deadline, true);
    this.source.sleepUntilSync(deadline, { maxSpin: this.maxSpin });
    if (announced) for (const listener of frameWaitListeners) listener.waitEnded();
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

  /** Returns whether anything was listening. */
  private announce(deadline: number, blocks: boolean): boolean {
    if (frameWaitListeners.length === 0 || this.source !== globalClock) return false;
    for (const listener of frameWaitListeners) listener.waitBegins(deadline, blocks);
    return true;
  }
}
