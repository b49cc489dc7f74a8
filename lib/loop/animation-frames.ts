import { onAbort } from '../checks/abort.js';
import type { TimeSource } from '../clock/time-source.js';
import type { Display } from '../platform/display.js';
import { ON_TIME } from './frame-grid.js';
import type { FrameLimiter } from './frame-limiter.js';
import { VsyncDetector } from './vsync-detector.js';

// All times here are in milliseconds.

/** After this long with no animation frame, a timer takes over. No display is that slow. */
const STALL = 100;
/** The longest wait that is made up frame by frame. Chromium wakes a hidden page's timers once a second. */
const MAX_BACKLOG_HIDDEN = 2500;
const MAX_BACKLOG_VISIBLE = 2 * STALL;

/** The loop, as its driver sees it. */
export interface DrivenLoop {
  readonly source: TimeSource;
  readonly maxSpin: number;
  /** Its `period` is also the time between frames while there are no animation frames. */
  readonly limiter: FrameLimiter;
  /**
   * Runs a frame at `time` if the cap allows, and returns whether it did. `timestamp` is the same instant on the
   * display's clock, and `sourceTime` on the source's.
   */
  tick(time: number, timestamp: number, sourceTime: number): boolean;
}

/**
 * Ticks a loop on each animation frame, and on a timer whenever those stop. It watches the frames themselves, because
 * Electron does not send `visibilitychange` when background throttling is off.
 *
 * The loop gets one continuous series of times. They follow the display's timestamps while there are any, and the
 * source's clock otherwise.
 */
export class AnimationFrames {
  readonly #display: Display;
  readonly #loop: DrivenLoop;
  readonly #signal: AbortSignal;
  readonly #detector = new VsyncDetector();
  /** The last time given to the loop, and the reading of the source that it stands for. */
  #time: number | undefined;
  #sourceTime: number;
  /** The time of the last tick that the cap let run. */
  #ranAt = 0;
  /** Turns a timestamp into a time for the loop. */
  #offset: number | undefined;
  #request = 0;
  #requestedAt = 0;
  #stalled = false;
  #wasHidden = false;
  #wasBehind = false;
  /** A frame's own code can cause an event, as by calling `focus()`. */
  #ticking = false;
  #fail: (error: unknown) => void = () => {};

  constructor(display: Display, loop: DrivenLoop, signal: AbortSignal) {
    this.#display = display;
    this.#loop = loop;
    this.#signal = signal;
    this.#sourceTime = loop.source.now();
  }

  /** Resolves when the signal aborts. Rejects if a tick throws, and the caller must then abort the signal. */
  run(): Promise<void> {
    return new Promise((resolve, reject) => {
      const signal = this.#signal;
      this.#fail = (error: unknown): void =>
        signal.aborted && error === signal.reason ? resolve() : reject(error);
      this.#requestFrame();
      onAbort(signal, () => this.#display.cancel(this.#request));
      // A game may resume or change speed when its window is shown. So run the time for which it was hidden first.
      this.#display.watch(() => this.#guard(() => this.#ticking || this.#catchUpIfAway()), signal);
      this.#watchForStalls().catch(this.#fail);
    });
  }

  #guard(action: () => unknown): void {
    try {
      action();
    } catch (error) {
      this.#fail(error);
    }
  }

  readonly #requestFrame = (): void => {
    if (this.#signal.aborted) return;
    this.#requestedAt = this.#loop.source.now();
    this.#request = this.#display.request(this.#onRequested);
  };

  readonly #onRequested = (timestamp: number): void => this.#guard(() => this.#onFrame(timestamp));

  #onFrame(timestamp: number): void {
    const { source, maxSpin, limiter } = this.#loop;
    const wait = source.now() - this.#requestedAt;
    const onTimer = !this.#detector.vsync && limiter.fps < Infinity;
    if (!onTimer) this.#requestFrame();
    this.#catchUpIfAway();
    this.#stalled = this.#wasHidden = false;
    this.#detector.record(wait, onTimer ? this.#tickOnGrid() : this.#tickAt(timestamp));
    if (!onTimer) return;
    // With no vsync, a frame is requested only when it is due, so that none has to be left out.
    const due = this.#sourceTimeOf(this.#ranAt + limiter.period);
    source.sleepUntil(due, { signal: this.#signal, maxSpin }).then(this.#requestFrame, this.#fail);
  }

  #tickAt(timestamp: number): boolean {
    const now = this.#loop.source.now();
    const expected = this.#time === undefined ? timestamp : this.#timeOf(now);
    const behind = this.#offset === undefined || timestamp + this.#offset < (this.#time ?? -Infinity);
    // One old timestamp can follow a hitch. Two mean that the display's clock stood still, as in a suspend on macOS.
    if (this.#offset === undefined || (behind && this.#wasBehind)) this.#offset = expected - timestamp;
    this.#wasBehind = behind;
    return this.#tick(behind ? expected : timestamp + this.#offset, now, timestamp);
  }

  /** Ticks a whole number of periods after the last frame. With no vsync, a frame's own timestamp is a whole frame old. */
  #tickOnGrid(): boolean {
    const { source, limiter } = this.#loop;
    const periods = Math.floor((this.#timeOf(source.now()) - this.#ranAt + ON_TIME) / limiter.period);
    return periods > 0 && this.#tickFromTimer(this.#ranAt + periods * limiter.period);
  }

  async #watchForStalls(): Promise<never> {
    const options = { signal: this.#signal, maxSpin: 0 };
    for (;;) {
      const last = this.#sourceTime;
      await this.#loop.source.sleepUntil(last + (this.#stalled ? this.#loop.limiter.period : STALL), options);
      if (this.#sourceTime !== last) continue;
      this.#stalled = true;
      this.#catchUp();
    }
  }

  #catchUpIfAway(): void {
    this.#wasHidden ||= this.#display.hidden;
    if (this.#stalled || this.#wasHidden) this.#catchUp();
  }

  /**
   * Runs the frames that have fallen due since the last one. After too long a wait it runs only one, which counts as
   * a gap.
   */
  #catchUp(): void {
    const now = this.#loop.source.now();
    const { period } = this.#loop.limiter;
    this.#wasHidden ||= this.#display.hidden;
    const maxBacklog = period + (this.#wasHidden ? MAX_BACKLOG_HIDDEN : MAX_BACKLOG_VISIBLE);
    if (this.#time === undefined || now - this.#sourceTime > maxBacklog)
      this.#tickFromTimer(this.#timeOf(now), now);
    while (this.#sourceTime + period <= now && !this.#signal.aborted) {
      this.#tickFromTimer((this.#time ?? 0) + period, this.#sourceTime + period);
    }
  }

  #timeOf(sourceTime: number): number {
    return (this.#time ?? 0) + sourceTime - this.#sourceTime;
  }

  #sourceTimeOf(time: number): number {
    return this.#sourceTime + time - (this.#time ?? 0);
  }

  #tickFromTimer(time: number, sourceTime: number = this.#sourceTimeOf(time)): boolean {
    return this.#tick(time, sourceTime, this.#display.now() - (this.#loop.source.now() - sourceTime));
  }

  #tick(time: number, sourceTime: number, timestamp: number): boolean {
    this.#time = time;
    this.#sourceTime = sourceTime;
    this.#ticking = true; // If the tick throws, the run ends.
    const ran = !this.#signal.aborted && this.#loop.tick(time, timestamp, sourceTime);
    this.#ticking = false;
    if (ran) this.#ranAt = time;
    return ran;
  }
}
