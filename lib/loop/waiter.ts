import { onAbort } from '../checks/abort.js';
import { frameWaitListeners } from '../clock/frame-waits.js';
import { globalClock } from '../clock/global-clock.js';
import { type WakeUp, wakeUpOn } from '../clock/real-time.js';
import type { TimeSource } from '../clock/time-source.js';
import { platform } from '../platform/current.js';

// All times here are in milliseconds.

const MAX_HEAD_START = 0.1;
/** How the head start changes when it was too short, and when it was not. It settles where it suffices 2 times in 3. */
const GROW = 0.0025;
const SHRINK = 0.00125;

type Reject = (reason: unknown) => void;

interface PendingWait {
  readonly end: (time: number) => void;
  readonly reject: Reject;
  readonly stopListening: (() => void) | undefined;
}

/**
 * Sleeps for a limiter, one wait at a time, and tells hitch watchers that the thread is idle.
 *
 * The code that ends a wait has left the CPU's cache during the sleep, and can take tens of microseconds. So the sleep ends
 * that much early, which is the head start. That code then runs, and a short spin waits for the deadline.
 */
export class Waiter {
  /** Undefined unless an async wait is under way. */
  pending: PendingWait | undefined;

  private readonly wakeUp: WakeUp;
  private readonly maxHeadStart: number;
  private headStart = 0;
  private deadline = 0;

  constructor(
    private readonly source: TimeSource,
    readonly maxSpin: number,
  ) {
    const spins = source === globalClock && platform.spinUntil !== undefined;
    this.maxHeadStart = spins ? Math.min(MAX_HEAD_START, maxSpin / 2) : 0;
    this.wakeUp = wakeUpOn(source, this.wake, (error) => this.abort(error));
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
    this.begin(deadline, false);
    this.wakeUp.set(deadline - this.headStart, this.maxSpin - this.headStart);
  }

  /** The blocking form of `sleep`. It returns what `end` returns. */
  block<Result>(deadline: number, end: (time: number) => Result): Result {
    const announced = this.begin(deadline, true);
    this.source.sleepUntilSync(deadline - this.headStart, { maxSpin: this.maxSpin - this.headStart });
    if (announced) for (const listener of frameWaitListeners) listener.waitEnded();
    return this.finish(end, -Infinity);
  }

  /** Rejects the pending wait, if there is one. */
  abort(reason: unknown): void {
    this.wakeUp.cancel();
    this.takePending()?.reject(reason);
  }

  private readonly wake = (wokeAt: number): void => {
    const pending = this.takePending();
    if (pending !== undefined) this.finish(pending.end, wokeAt);
  };

  private takePending(): PendingWait | undefined {
    const pending = this.pending;
    this.pending = undefined;
    pending?.stopListening?.();
    return pending;
  }

  /** Returns whether a hitch watcher was told. */
  private begin(deadline: number, blocks: boolean): boolean {
    this.deadline = deadline;
    if (frameWaitListeners.length === 0 || this.source !== globalClock) return false;
    for (const listener of frameWaitListeners) listener.waitBegins(deadline, blocks);
    return true;
  }

  /** `wokeAt` is when the sleep ended, if that is known. A sleep that ends late is no reason for a longer head start. */
  private finish<Result>(end: (time: number) => Result, wokeAt: number): Result {
    const { source, deadline, headStart, maxHeadStart } = this;
    const time = source.now();
    if (maxHeadStart === 0) return end(time);
    const result = end(Math.max(time, deadline));
    const readyAt = source.now();
    if (readyAt > deadline && readyAt > wokeAt + headStart) {
      if (headStart + GROW < maxHeadStart) this.headStart += GROW;
    } else if (headStart > SHRINK) this.headStart -= SHRINK;
    if (readyAt < deadline) platform.spinUntil?.(deadline);
    return result;
  }
}
