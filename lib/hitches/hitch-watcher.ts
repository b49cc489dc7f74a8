import { type FrameWaitListener, frameWaitListeners } from '../clock/frame-waits.js';
import { backgroundTimeout } from '../platform/interval.js';
import {
  type OnSamples,
  SAMPLE_INTERVAL,
  type StackSampler,
  type StartSampler,
} from '../platform/stack-sampler.js';
import type { FrameWatcher, Sample } from '../profile/samples.js';
import { HitchFinder } from './hitch-finder.js';

// All times here are in milliseconds.

/** The least time between two collections, so that a run of hitches shares one. */
const PERIOD = 1000;
/** With no hitch, a collection only frees the samples' memory. It is rare, because a debugger may get each one. */
const QUIET_PERIOD = 60_000;
/** After this long a wait, a collection runs in any idle time, however short. After twice as long, it runs anyway. */
const PATIENCE = 5000;
/** A collection loses the latest sample or two, so it keeps this far from the end of a hitch. */
const SETTLE = 3 * SAMPLE_INTERVAL;
/** A collection needs this much idle time, plus twice what the last one took. */
const MARGIN = 2;

/** Follows the frames, and collects the runtime's samples at times when that delays no frame. */
export class HitchWatcher implements FrameWatcher, FrameWaitListener {
  readonly #finder: HitchFinder;
  readonly #sampler: StackSampler;
  #collectedAt: number;
  #cost = 0;
  /** Since when a collection has been waiting for idle time. */
  #wantedSince: number | undefined;
  /** When the frames next need the thread. `Infinity` if that is unknown. */
  #idleUntil = Infinity;
  #cancelTimer: (() => void) | undefined;
  #stopped: Promise<void> | undefined;

  /** Throws what `startSampler` throws. */
  constructor(
    private readonly now: () => number,
    after: number,
    startSampler: StartSampler,
    keep: (sample: Sample) => void,
  ) {
    this.#finder = new HitchFinder(after);
    const onSamples: OnSamples = (samples, end) => {
      // Another watch may have asked for them.
      this.#collectedAt = end;
      this.#wantedSince = undefined;
      for (const sample of this.#finder.addSamples(samples, end)) keep(sample);
    };
    this.#sampler = startSampler(now, onSamples, () => this.#finder.neededFrom);
    this.#collectedAt = now();
    this.#checkIn(PERIOD);
    frameWaitListeners.push(this);
  }

  beginFrame(time: number): void {
    this.#finder.nextPhase(time, time, false);
    this.#idleUntil = Infinity;
    this.#collectIfOverdue(time);
  }

  endWork(time: number, due: number): void {
    this.#finder.nextPhase(time, due, true);
    this.#idleUntil = due;
    if (due === Infinity) this.#collectIfOverdue(time);
    // Present listeners, or the browser's drawing, come first.
    else if (this.#waited(time) >= 0) this.#checkIn(0);
  }

  waitBegins(deadline: number, blocks: boolean): void {
    if (blocks) this.#finder.pause(this.now());
    this.#idleUntil = deadline;
    this.#collectIfIdle();
  }

  waitEnded(): void {
    this.#finder.resume(this.now());
  }

  flush(): void {
    if (this.#stopped !== undefined || !this.#sampler.isSynchronous) return;
    if (this.#finder.lastHitchEnd !== undefined) this.#collect();
  }

  dispose(): Promise<void> {
    if (this.#stopped !== undefined) return this.#stopped;
    frameWaitListeners.splice(frameWaitListeners.indexOf(this), 1);
    this.#cancelTimer?.();
    this.#finder.nextPhase(this.now(), Infinity, true);
    this.#stopped = this.#sampler.stop();
    return this.#stopped;
  }

  /** How long a collection has been waiting for idle time, or -1 if none is wanted. */
  #waited(time: number): number {
    const quietPeriod = this.#sampler.isSynchronous ? QUIET_PERIOD : Infinity;
    if (time - this.#collectedAt < (this.#finder.lastHitchEnd === undefined ? quietPeriod : PERIOD))
      return -1;
    this.#wantedSince ??= time;
    return time - this.#wantedSince;
  }

  #collectIfIdle(): void {
    const time = this.now();
    const waited = this.#waited(time);
    if (waited < 0) return;
    const isSettled = time - (this.#finder.lastHitchEnd ?? -Infinity) > SETTLE;
    // The last cost counts less and less, because the OS may have paused the thread in that collection.
    const fits = this.#idleUntil - time > MARGIN + 2 * this.#cost * (1 - waited / PATIENCE);
    if ((isSettled && fits) || waited > PATIENCE) this.#collect();
  }

  /** A program that is never idle must also free the samples' memory. */
  #collectIfOverdue(time: number): void {
    if (this.#waited(time) > 2 * PATIENCE) this.#collect();
  }

  #collect(): void {
    const start = this.now();
    this.#collectedAt = start;
    this.#wantedSince = undefined;
    this.#sampler.collect();
    this.#cost = this.now() - start;
  }

  #checkIn(ms: number): void {
    this.#cancelTimer?.();
    this.#cancelTimer = backgroundTimeout(ms, () => {
      this.#checkIn(PERIOD);
      this.#collectIfIdle();
    });
  }
}
