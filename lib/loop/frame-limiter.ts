import {
  badNumber,
  checkBetween,
  checkFinite,
  checkInteger,
  checkOneOf,
  checkOptions,
  checkSignal,
} from '../checks/arguments.js';
import { globalClock } from '../clock/global-clock.js';
import { checkSleepOptions, checkSource, type TimeSource } from '../clock/time-source.js';
import { AutoSwap } from './auto-swap.js';
import type { Frame, FrameRecord } from './frame.js';
import { FrameCap, type TimestampKind } from './frame-cap.js';
import { DEFAULT_FPS, LATE_POLICIES, type LatePolicy } from './frame-grid.js';
import { FramePlanner } from './frame-planner.js';
import { Lead } from './lead.js';
import { Waiter } from './waiter.js';

const MIN_FPS = 1e-6;
const MAX_FPS = 1e6;
const MAX_SWAP_INTERVAL = 1000;
/** `align` refuses a time that is more than this many milliseconds from now, because it must be from another clock. */
const MAX_REPORT_AGE = 60_000;

/** What happens on a frame's deadline: the frame starts, or its result leaves. */
export type Pace = 'start' | 'end';

/** Options of a `FrameLimiter`. */
export interface FrameLimiterOptions {
  /** Frames per second, from a millionth to a million, or `Infinity` for no cap. Default 60. */
  fps?: number;
  /** Whether a frame starts on its deadline, or starts just early enough to end on it. Only waits use it. Default `'start'`. */
  pace?: Pace;
  /** What a wait does when its deadline has passed. Default `'skip'`, which starts the frame at once. */
  whenLate?: LatePolicy;
  /**
   * Use only every nth deadline, up to 1000. When waiting, `'auto'` goes from 1 up to 4: one up after about five late frames
   * close together, and one down after 30 or more frames that would fit. Default 1.
   */
  swapInterval?: number | 'auto';
  /** The most milliseconds to spin before a deadline. Default 2. */
  maxSpin?: number;
  /** Where time comes from. Default `globalClock`. */
  source?: TimeSource;
}

export const LIMITER_OPTIONS = ['fps', 'pace', 'whenLate', 'swapInterval', 'maxSpin', 'source'] as const;

/** Counters that only rise. To measure a stretch of time, subtract two readings. */
export interface FrameLimiterStats {
  /** How many frames have begun. */
  readonly frames: number;
  /** The sum of the frames' `missed`. */
  readonly missed: number;
}

/**
 * Paces the frames of a loop of your own. The deadline of frame n is `n * 1000 / fps` after the first, so errors never add up.
 *
 * @example
 * const limiter = new FrameLimiter({ fps: 144 });
 * while (playing) {
 *   const frame = await limiter.wait();
 *   update(frame.delta);
 * }
 */
export class FrameLimiter implements AsyncIterable<Frame> {
  readonly #source: TimeSource;
  readonly #waiter: Waiter;
  readonly #planner: FramePlanner;
  readonly #cap = new FrameCap();
  /** Whether `poll` made the latest frame. Its timestamps may have another origin than the source's. */
  #polled = false;
  #frame: FrameRecord | undefined;
  #index = 0;
  #frames = 0;
  #missed = 0;

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: FrameLimiterOptions = {}) {
    checkOptions(options, LIMITER_OPTIONS);
    const { fps = DEFAULT_FPS, pace = 'start', whenLate = 'skip', swapInterval = 1 } = options;
    const { maxSpin, source = globalClock } = options;
    this.#source = checkSource(source);
    this.#waiter = new Waiter(source, checkSleepOptions({ maxSpin }).maxSpin);
    this.#planner = new FramePlanner(checkOneOf('whenLate', whenLate, LATE_POLICIES));
    this.fps = fps;
    this.pace = pace;
    this.swapInterval = swapInterval;
  }

  /** Frames per second. A change counts from the last deadline, and moves a pending wait. Throws for a bad rate. */
  get fps(): number {
    return this.#planner.fps ?? DEFAULT_FPS;
  }

  set fps(fps: number) {
    this.optionalFps = checkFps(fps);
  }

  /** @internal While it is undefined, waits run at the display's rate or else at 60, and `poll` has no cap. */
  get optionalFps(): number | undefined {
    return this.#planner.fps;
  }

  /** @internal */
  set optionalFps(fps: number | undefined) {
    if (fps === this.#planner.fps) return;
    this.#planner.fps = fps === undefined ? fps : checkFps(fps);
    this.#replan();
  }

  /** What happens on a deadline: the frame starts, or `endFrame` returns. A pending wait keeps its own times. */
  get pace(): Pace {
    return this.#planner.leadLearner ? 'end' : 'start';
  }

  set pace(pace: Pace) {
    if (checkOneOf('pace', pace, ['start', 'end']) === this.pace) return;
    this.#planner.leadLearner = pace === 'end' ? new Lead() : undefined;
  }

  /**
   * How many milliseconds before its deadline a frame starts. It is 0 under `pace: 'start'`. Otherwise it is a little more
   * than the longest work of the last 256 frames, and at most a period. One unusual spike counts for only 24 frames. Late frames
   * that the work does not explain add a margin, which is given back if it does not help.
   */
  get lead(): number {
    return this.#planner.lead;
  }

  /** The swap interval in use now. Under `'auto'`, that is the one it has chosen. It can be set like the option. */
  get swapInterval(): number {
    return this.#polled && this.#planner.autoSwap ? 1 : this.#planner.swapInterval;
  }

  set swapInterval(interval: number | 'auto') {
    const planner = this.#planner;
    if (interval === 'auto' && planner.autoSwap) return;
    planner.swapInterval =
      interval === 'auto' ? 1 : checkInteger('swapInterval', interval, 1, MAX_SWAP_INTERVAL);
    planner.autoSwap = interval === 'auto' ? new AutoSwap() : undefined;
    this.#replan();
  }

  /**
   * The display's rate in Hz, as measured from `align` or from the timestamps of `poll`. It is undefined until that
   * rate is steady, and so with a variable refresh rate or with vsync off.
   */
  get refreshRate(): number | undefined {
    const period = this.#polled ? this.#cap.display.steadyPeriod : this.#planner.display?.period;
    return period && 1000 / period;
  }

  /** The counters as they are now. */
  get stats(): FrameLimiterStats {
    return { frames: this.#frames, missed: this.#missed };
  }

  /** @internal */
  get maxSpin(): number {
    return this.#waiter.maxSpin;
  }

  /** @internal The time from one frame to the next. With no cap it is that of `DEFAULT_FPS`. */
  get period(): number {
    const period = this.#polled ? (this.swapInterval * 1000) / this.fps : this.#planner.period;
    return period || 1000 / DEFAULT_FPS;
  }

  /** @internal Whether the frame rate chose the latest frame's time. If not, the frame was late, or there is no cap. */
  get paced(): boolean {
    return (this.#polled ? this.#cap : this.#planner).paced;
  }

  /** @internal Whether `align` has been called lately, and whether the latest frame is on one of those refreshes. */
  get displayState(): 'none' | 'reporting' | 'followed' {
    const planner = this.#planner;
    if (planner.followsDisplay) return 'followed';
    return planner.display?.isActive(this.#source.now(), planner.period) ? 'reporting' : 'none';
  }

  /**
   * Waits for the next frame, leaving the event loop free. The first wait does not sleep. Rejects, and
   * takes no frame, if `signal` aborts or another wait is pending.
   */
  wait(options?: { signal?: AbortSignal }): Promise<Frame> {
    return new Promise((resolve, reject) => {
      const signal =
        options === undefined ? undefined : checkSignal(checkOptions(options, ['signal']).signal);
      signal?.throwIfAborted();
      const startAt = this.#plan();
      if (startAt === undefined) resolve(this.#begin(this.#source.now()));
      else this.#waiter.sleep(startAt, (time) => resolve(this.#begin(time)), reject, signal);
    });
  }

  /** Blocks until the next frame. Throws where a thread may not block, or if a wait is pending. */
  waitSync(): Frame {
    const startAt = this.#plan();
    return startAt === undefined ? this.#begin(this.#source.now()) : this.#waiter.block(startAt, this.#begin);
  }

  /**
   * Marks the end of the frame's work. Under `pace: 'end'` it then waits for the deadline, leaving the event loop free.
   * While the limiter follows a display, it waits only for an earlier refresh to pass, and the buffer swap waits for
   * the rest. If you leave it out, the next wait marks the end of the work. Rejects if a wait is pending.
   *
   * @example
   * const limiter = new FrameLimiter({ fps: 50, pace: 'end' });
   * for await (const frame of limiter) {
   *   const packet = encode(frame.delta);
   *   await limiter.endFrame();
   *   socket.send(packet);
   * }
   */
  endFrame(): Promise<void> {
    try {
      return this.endFrameOrWait() ?? Promise.resolve();
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** @internal Like `endFrame`, but returns undefined if there is nothing to wait for. */
  endFrameOrWait(): Promise<void> | undefined {
    const leaveAt = this.#endFrame();
    if (leaveAt === undefined) return undefined;
    return new Promise((resolve, reject) => this.#waiter.sleep(leaveAt, () => resolve(), reject));
  }

  /** The blocking form of `endFrame`. Throws where a thread may not block, or if a wait is pending. */
  endFrameSync(): void {
    const leaveAt = this.#endFrame();
    if (leaveAt !== undefined) this.#waiter.block(leaveAt, () => {});
  }

  /** Yields frames for ever; leave the loop to stop. */
  [Symbol.asyncIterator](): AsyncIterator<Frame> {
    return { next: async (): Promise<IteratorResult<Frame>> => ({ done: false, value: await this.wait() }) };
  }

  /**
   * Caps a loop that something else drives, such as `requestAnimationFrame`: returns a frame if one is due
   * at `timestamp` or up to 1 ms later, and never waits. Timestamps are in milliseconds from any origin. If they come within
   * 1% of `fps` or of a multiple of it, the cap follows them, so a cap of 60 passes every frame of a 59.94 Hz display.
   * The deadlines start afresh if a timestamp goes back, or after a wait. Throws unless `timestamp` is finite.
   *
   * @example
   * requestAnimationFrame(function onFrame(timestamp) {
   *   requestAnimationFrame(onFrame);
   *   if (limiter.poll(timestamp)) draw();
   * });
   */
  poll(timestamp: number): Frame | undefined {
    return this.pollFrom(checkFinite('timestamp', timestamp), 'display');
  }

  /** @internal */
  pollFrom(timestamp: number, kind: TimestampKind): Frame | undefined {
    this.#waiter.checkIdle();
    if (!this.#polled) this.#changeDriver(true);
    const frame = this.#cap.frameAt(timestamp, kind, this.optionalFps ?? Infinity, this.swapInterval);
    return frame && this.#count(frame);
  }

  /**
   * Tells the limiter that the display refreshed at `time`, in the source's milliseconds. Call it right after a buffer
   * swap. Under `pace: 'start'` you may leave some swaps out. Throws a `RangeError` if `time` is more than a minute from
   * the source's `now()`.
   *
   * It is safe with any display. The first 20 reports show whether the display has a fixed rate, and every second of
   * those frames is delayed a little to find that out. A display that changes is measured again.
   *
   * - With a fixed rate within 1% of `fps` or of a multiple of it, frames take that rate and its phase. Under `pace: 'end'`
   *   they then start just in time for a refresh.
   * - With a fixed rate below `fps`, frames come at that rate. In both cases, deltas are whole refreshes.
   * - With any other rate, a variable rate or no vsync, frames keep `fps`.
   *
   * @example
   * window.swapBuffers();
   * limiter.align(now());
   */
  align(time: number): void {
    const now = this.#source.now();
    if (typeof time !== 'number' || !(Math.abs(time - now) <= MAX_REPORT_AGE))
      badNumber('time', `a reading of now(), within a minute of ${now}`, time);
    this.#planner.align(time);
  }

  /** Makes the next frame a first one again, so its wait does not sleep. `stats` go on. */
  reset(): void {
    this.#changeDriver(this.#polled);
    this.#index = 0;
  }

  /** @internal Rejects the pending wait, if there is one. */
  abortWait(reason: unknown): void {
    this.#waiter.abort(reason);
  }

  #changeDriver(polled: boolean): void {
    this.#polled = polled;
    this.#planner.reset();
    this.#cap.reset();
  }

  /** When the next frame should start. Undefined for a first frame, which does not wait. */
  #plan(): number | undefined {
    this.#waiter.checkIdle();
    if (this.#polled) this.#changeDriver(false);
    return this.#planner.plan(this.#source.now());
  }

  #replan(): void {
    const startAt = this.#waiter.pending ? this.#planner.replan(this.#source.now()) : undefined;
    if (startAt !== undefined) this.#waiter.move(startAt);
  }

  readonly #begin = (time: number): Frame => this.#count(this.#planner.begin(time));

  #count(frame: FrameRecord): Frame {
    frame.index = this.#index++;
    this.#frame = frame;
    this.#frames++;
    this.#missed += frame.missed;
    return frame;
  }

  /** When the frame's result should leave, or undefined if that is now. */
  #endFrame(): number | undefined {
    this.#waiter.checkIdle();
    if (this.#frame === undefined || this.#polled) return undefined;
    const time = this.#source.now();
    this.#frame.work ||= time - this.#frame.time;
    return this.#planner.endFrame(time);
  }
}

function checkFps(fps: number): number {
  return fps === Infinity ? fps : checkBetween('fps', fps, MIN_FPS, MAX_FPS);
}
