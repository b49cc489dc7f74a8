import { type WakeUp, wakeUpOn } from '../clock/real-time.js';
import type { TimeSource } from '../clock/time-source.js';
import { outsideAsyncContext } from '../platform/async-context.js';
import type { FrameRunner } from './frame-runner.js';

// All times here are in milliseconds.

/** Wake-ups that would come closer together than this share one. Steps also give the event loop a turn this often. */
export const SLICE = 1;
/** What falls due this shortly before a frame runs in that frame. */
const NEAR_FRAME = 0.25;

/** Wakes a loop between two frames for each timer and fixed step, when that is due. These wake-ups never spin. */
export class StepTimer {
  private readonly wakeUp: WakeUp;
  /** Later work belongs to the next frame. Undefined while the timer is stopped. */
  private until: number | undefined;
  /** The time for which the wake-up is set, and the last that it was set for and reached. */
  private setFor = Infinity;
  private wokeFor = -Infinity;

  constructor(
    private readonly source: TimeSource,
    private readonly runner: FrameRunner,
    fail: (error: unknown) => void,
  ) {
    this.wakeUp = wakeUpOn(source, () => outsideAsyncContext(this.runSteps), fail);
  }

  /** Runs the work that falls due before the frame at `nextFrame`, leaving the event loop free. */
  start(nextFrame: number): void {
    this.until = nextFrame - NEAR_FRAME;
    this.plan();
  }

  stop(): void {
    if (this.until === undefined) return;
    this.until = undefined;
    this.runner.time.onSooner(undefined);
    if (this.setFor < Infinity) this.wakeUp.cancel();
    this.setFor = Infinity;
  }

  /** The blocking form of `start`. It returns when no more is due before that frame. */
  runSync(nextFrame: number): void {
    const until = nextFrame - NEAR_FRAME;
    while (this.source.now() < until) {
      const time = this.nextWake(until);
      if (time > until) return;
      this.source.sleepUntilSync(time, { maxSpin: 0 });
      this.wokeFor = time;
      this.runner.runSteps(Math.min(this.source.now(), until), Infinity);
    }
  }

  /** Shared wake-ups fall on a fixed grid, so that each system's steps are late by the same amount every time. */
  private nextWake(until: number): number {
    const due = this.runner.time.nextDue;
    if (due > until || due >= this.wokeFor + SLICE || due <= this.wokeFor) return due;
    return Math.ceil(due / SLICE) * SLICE;
  }

  private readonly plan = (): void => {
    if (this.until === undefined) return;
    this.runner.time.onSooner(this.plan);
    const time = this.nextWake(this.until);
    if (time > this.until || time >= this.setFor) return;
    this.setFor = time;
    this.wakeUp.set(time, 0);
  };

  private readonly runSteps = (): void => {
    if (this.until === undefined) return;
    this.wokeFor = this.setFor;
    this.setFor = Infinity;
    this.runner.time.onSooner(undefined);
    const now = this.source.now();
    // If the next frame is already due, the steps are left to that frame.
    if (now > this.until + NEAR_FRAME) return;
    this.runner.runSteps(Math.min(now, this.until), SLICE);
    this.plan();
  };
}
