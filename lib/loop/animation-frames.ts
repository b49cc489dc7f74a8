import { type WakeUp, wakeUpOn } from '../clock/real-time.js';
import type { TimeSource } from '../clock/time-source.js';
import { display } from '../platform/display.js';
import type { FrameMaker } from '../profile/slowest-frames.js';
import { ON_TIME } from './frame-grid.js';
import type { FrameLimiter } from './frame-limiter.js';

// All times here are in milliseconds.

/** After this long with no animation frame, a timer takes over. No display is that slow. */
const STALL = 100;
/** The longest wait that is made up frame by frame. Chromium may wake a hidden page's timers only once a minute. */
const MAX_BACKLOG_HIDDEN = 90_000;
const MAX_BACKLOG_VISIBLE = 2 * STALL;

/**
 * Runs a frame at `time` if the cap allows, and returns whether it did. `timestamp` is the same instant on the
 * display's clock, and `sourceTime` on the source's.
 */
type Poll = (time: number, timestamp: number, sourceTime: number, kind: FrameMaker) => boolean;

/**
 * Ticks a loop on each animation frame, and on a timer whenever those stop. It watches the frames themselves, because
 * Electron does not send `visibilitychange` when background throttling is off.
 *
 * The loop gets one continuous series of times. They follow the display's timestamps while there are any, and the
 * source's clock otherwise.
 */
export class AnimationFrames {
  private readonly stopper = new AbortController();
  /** Rings when the display's frames have stopped, and then for each frame until they return. */
  private readonly stallTimer: WakeUp;
  /** With no vsync, rings when the next frame should be requested. */
  private readonly requestTimer: WakeUp;
  private readonly detector = new VsyncDetector();
  /** The last time given to the loop, and the reading of the source that it stands for. */
  private time: number | undefined;
  private sourceTime: number;
  /** The time of the last tick that the cap let run. */
  private ranAt = 0;
  /** Turns a timestamp into a time for the loop. */
  private offset: number | undefined;
  private request = 0;
  /** When the pending frame was requested. Undefined while `requestTimer` is waiting to request one. */
  private requestedAt: number | undefined = 0;
  private stalled = false;
  private wasHidden = false;
  private wasBehind = false;
  /** A frame's own code can cause an event, as by calling `focus()`. */
  private ticking = false;
  private fail: (error: unknown) => void = () => {};

  /** The limiter's `period` is also the time between frames while there are no animation frames. */
  constructor(
    private readonly source: TimeSource,
    private readonly limiter: FrameLimiter,
    private readonly poll: Poll,
  ) {
    if (!display.exists())
      throw new Error('There are no animation frames here, outside a page or a renderer; use run()');
    const fail = (error: unknown): void => this.fail(error);
    this.sourceTime = source.now();
    this.stallTimer = wakeUpOn(source, () => this.checkForStall(), fail);
    this.requestTimer = wakeUpOn(source, this.requestFrame, fail);
  }

  /** Resolves at `stop`. Rejects if the source's sleep does, and the caller must then call `stop`. */
  run(): Promise<void> {
    return new Promise((resolve, reject) => {
      const { signal } = this.stopper;
      this.fail = reject;
      signal.addEventListener('abort', () => resolve());
      this.requestFrame();
      // A game may resume or change speed when its window is shown. So run the time for which it was hidden first.
      display.watch(() => this.ticking || this.catchUpIfAway(), signal);
      this.setStallTimer();
    });
  }

  stop(): void {
    this.stopper.abort();
    display.cancel(this.request);
    this.stallTimer.cancel();
    this.requestTimer.cancel();
  }

  /** Moves the pending waits to the loop's new period. */
  rateChanged(): void {
    this.setStallTimer();
    if (this.requestedAt === undefined) this.setRequestTimer();
  }

  /** Whether a wait of `ms` is made up frame by frame, so that none of it is cut. */
  makesUp(ms: number): boolean {
    const hidden = this.wasHidden || display.isHidden();
    return ms <= this.limiter.period + (hidden ? MAX_BACKLOG_HIDDEN : MAX_BACKLOG_VISIBLE);
  }

  private get stopped(): boolean {
    return this.stopper.signal.aborted;
  }

  private readonly requestFrame = (): void => {
    if (this.stopped) return;
    this.requestedAt = this.source.now();
    this.request = display.request(this.onFrame);
  };

  private readonly onFrame = (timestamp: number): void => {
    const { source, limiter } = this;
    const wait = source.now() - (this.requestedAt ?? 0);
    const onTimer = !this.detector.vsync && (limiter.optionalFps ?? Infinity) < Infinity;
    if (!onTimer) this.requestFrame();
    this.catchUpIfAway();
    this.stalled = this.wasHidden = false;
    this.detector.record(wait, onTimer ? this.tickOnGrid() : this.tickAt(timestamp));
    // With no vsync, a frame is requested only when it is due, so that none has to be left out.
    if (onTimer) this.setRequestTimer();
  };

  private setRequestTimer(): void {
    const { period, waiter } = this.limiter;
    this.requestedAt = undefined;
    if (!this.stopped) this.requestTimer.set(this.sourceTimeOf(this.ranAt + period), waiter.maxSpin);
  }

  private tickAt(timestamp: number): boolean {
    const now = this.source.now();
    const expected = this.time === undefined ? timestamp : this.timeOf(now);
    const behind = this.offset === undefined || timestamp + this.offset < (this.time ?? -Infinity);
    // One old timestamp can follow a hitch. Two mean that the display's clock stood still, as in a suspend on macOS.
    if (this.offset === undefined || (behind && this.wasBehind)) this.offset = expected - timestamp;
    this.wasBehind = behind;
    return this.tick(behind ? expected : timestamp + this.offset, now, timestamp, 'display');
  }

  /** Ticks a whole number of periods after the last frame. With no vsync, a frame's own timestamp is a whole frame old. */
  private tickOnGrid(): boolean {
    const { source, limiter } = this;
    const periods = Math.floor((this.timeOf(source.now()) - this.ranAt + ON_TIME) / limiter.period);
    return periods > 0 && this.tickFromTimer(this.ranAt + periods * limiter.period);
  }

  private get stallsAt(): number {
    return this.sourceTime + (this.stalled ? this.limiter.period : STALL);
  }

  private setStallTimer(): void {
    if (!this.stopped) this.stallTimer.set(this.stallsAt, 0);
  }

  private checkForStall(): void {
    if (this.source.now() >= this.stallsAt) {
      this.stalled = true;
      this.catchUpIfAway();
    }
    this.setStallTimer();
  }

  /**
   * If the display has stalled or was hidden, runs the frames that have fallen due since the last one. After too long a
   * wait it runs only one, which counts as a gap.
   */
  private catchUpIfAway(): void {
    this.wasHidden ||= display.isHidden();
    if (!this.stalled && !this.wasHidden) return;
    const now = this.source.now();
    const { period } = this.limiter;
    if (this.time === undefined || !this.makesUp(now - this.sourceTime))
      this.tickFromTimer(this.timeOf(now), now);
    while (this.sourceTime + period <= now && !this.stopped) {
      this.tickFromTimer((this.time ?? 0) + period, this.sourceTime + period);
    }
  }

  private timeOf(sourceTime: number): number {
    return (this.time ?? 0) + sourceTime - this.sourceTime;
  }

  private sourceTimeOf(time: number): number {
    return this.sourceTime + time - (this.time ?? 0);
  }

  private tickFromTimer(time: number, sourceTime: number = this.sourceTimeOf(time)): boolean {
    const timestamp = display.now() - (this.source.now() - sourceTime);
    return this.tick(time, sourceTime, timestamp, this.wasHidden ? 'hidden' : 'timer');
  }

  private tick(time: number, sourceTime: number, timestamp: number, kind: FrameMaker): boolean {
    this.time = time;
    this.sourceTime = sourceTime;
    let ran = true;
    this.ticking = true;
    try {
      ran = !this.stopped && this.poll(time, timestamp, sourceTime, kind);
    } catch (error) {
      reportError(error);
    }
    this.ticking = false;
    if (ran) this.ranAt = time;
    return ran;
  }
}

/** With no vsync, a frame that draws nothing is followed by a wait of at least this many milliseconds. */
const IDLE_WAIT = 12;
/** With no vsync, a requested frame comes within this many milliseconds. */
const PROMPT = 3;
/** How many times in a row each sign must be seen. */
const SIGNS_OF_NO_VSYNC = 3;
const SIGNS_OF_VSYNC = 8;

/**
 * Detects a window that runs with Chromium's frame limit and vsync turned off. In such a window, the next animation
 * frame comes at once if the last one drew, and after 1/60 s if it did not. So a cap cannot work there by skipping
 * frames.
 */
class VsyncDetector {
  vsync = true;

  #signs = 0;
  #lastRan = false;
  /** If the last frame was skipped, and the one before it ran: the time between the two. */
  #waitAfterDrawing: number | undefined;

  /** Records an animation frame that came `wait` milliseconds after it was requested. */
  record(wait: number, ran: boolean): void {
    const before = this.#waitAfterDrawing;
    if (!this.vsync) this.#signs = wait > PROMPT ? this.#signs + 1 : 0;
    else if (before !== undefined)
      this.#signs = wait > Math.max(IDLE_WAIT, 1.5 * before) ? this.#signs + 1 : 0;
    this.#waitAfterDrawing = this.#lastRan && !ran ? wait : undefined;
    this.#lastRan = ran;
    if (this.#signs < (this.vsync ? SIGNS_OF_NO_VSYNC : SIGNS_OF_VSYNC)) return;
    this.#signs = 0;
    this.vsync = !this.vsync;
  }
}
