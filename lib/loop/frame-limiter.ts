import {
  checkBetween,
  checkFinite,
  checkInteger,
  checkNonNegative,
  checkOneOf,
  checkOptions,
  checkSignal,
} from '../checks/arguments.js';
import { spinUntil } from '../clock/approach.js';
import { globalClock, sleepNearSync } from '../clock/global-clock.js';
import { checkSource, DEFAULT_MAX_SPIN, type TimeSource } from '../clock/time-source.js';
import { AutoSwap } from './auto-swap.js';
import {
  LATE_POLICIES,
  type LatePolicy,
  nextSlot,
  originSlot,
  type Slot,
  shiftSlot,
  slotAfter,
  slotOnWaking,
} from './frame-grid.js';
import { RefreshRate } from './refresh-rate.js';

const MIN_FPS = 1e-6;
const MAX_FPS = 1e6;
const MAX_SWAP_INTERVAL = 1000;
/** How many milliseconds before its slot `poll` passes a frame, to absorb a display's jitter. */
const POLL_EARLY = 1;
/** The share of a phase error that one `poll` or `align` corrects. More would copy the jitter. */
const PHASE_GAIN = 0.25;

/** Options of a `FrameLimiter`. */
export interface FrameLimiterOptions {
  /** Frames per second, from a millionth to a million, or `Infinity` for no cap. Default 60. */
  fps?: number;
  /** What a wait does when its deadline has passed. Default `'vsync'`, which keeps frames evenly spaced. */
  whenLate?: LatePolicy;
  /** Use only every nth slot, up to 1000. `'auto'` moves between 1 and 4 with the load. Default 1. */
  swapInterval?: number | 'auto';
  /** The most milliseconds to spin before a deadline. Default 2. */
  maxSpin?: number;
  /** Default `globalClock`. */
  source?: TimeSource;
}

/** One frame. Times are in milliseconds. */
export interface Frame {
  /** Counts from 0. */
  readonly index: number;
  /** The time of the frame's slot on the grid. */
  readonly deadline: number;
  /** When the frame began. */
  readonly time: number;
  /** The time since the last frame began; 0 for the first. */
  readonly delta: number;
  /** Slots passed over since the last frame, not counting those that the swap interval leaves out. */
  readonly missed: number;
}

type DraftFrame = { -readonly [Key in keyof Frame]: Frame[Key] };

/** Counters that only rise. To measure a stretch of time, subtract two readings. */
export interface FrameLimiterStats {
  readonly frames: number;
  /** The sum of the frames' `missed`. */
  readonly missed: number;
}

/** Paces frames on a fixed grid of deadlines, so that errors never add up. */
export class FrameLimiter implements AsyncIterable<Frame> {
  readonly #source: TimeSource;
  readonly #whenLate: LatePolicy;
  readonly #swap: AutoSwap | { readonly interval: number };
  readonly #sleepOptions: { readonly maxSpin: number };
  #fps: number;

  /** The last frame's slot, and the rate of the grid it is on. */
  #slot: Slot | undefined;
  #slotFps = 0;
  #time = 0;
  #index = 0;
  #waiting = false;
  /** What `align` has asked for since the last wait began. */
  #shift = 0;
  /** Set while the grid is on the timestamps of `poll`, whose origin need not be the source's. */
  #display: RefreshRate | undefined;
  #polledAt = 0;

  #frames = 0;
  #missed = 0;

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: FrameLimiterOptions = {}) {
    checkOptions(options, ['fps', 'whenLate', 'swapInterval', 'maxSpin', 'source']);
    const {
      fps = 60,
      whenLate = 'vsync',
      swapInterval = 1,
      maxSpin = DEFAULT_MAX_SPIN,
      source = globalClock,
    } = options;
    this.#fps = checkFps(fps);
    this.#whenLate = checkOneOf('whenLate', whenLate, LATE_POLICIES);
    this.#swap =
      swapInterval === 'auto'
        ? new AutoSwap()
        : { interval: checkInteger('swapInterval', swapInterval, 1, MAX_SWAP_INTERVAL) };
    this.#source = checkSource(source);
    this.#sleepOptions = { maxSpin: checkNonNegative('maxSpin', maxSpin) };
  }

  /** Frames per second. A change counts from the last deadline; a pending wait keeps its own. */
  get fps(): number {
    return this.#fps;
  }

  set fps(fps: number) {
    this.#fps = checkFps(fps);
  }

  /** The swap interval in use now: under `'auto'`, the one chosen. */
  get swapInterval(): number {
    return this.#swap.interval;
  }

  /** The counters as they are now. */
  get stats(): FrameLimiterStats {
    return { frames: this.#frames, missed: this.#missed };
  }

  /**
   * Waits for the next frame, leaving the event loop free. The first wait does not sleep. Rejects, and
   * takes no frame, if `signal` aborts or another wait is pending.
   */
  async wait(options?: { signal?: AbortSignal }): Promise<Frame> {
    const signal = options === undefined ? undefined : checkSignal(checkOptions(options, ['signal']).signal);
    signal?.throwIfAborted();
    const fps = this.#fps;
    const slot = this.#plan();
    if (this.#slot === undefined) return this.#begin(slot, fps, slot.deadline);
    this.#waiting = true;
    try {
      await this.#source.sleepUntil(
        slot.deadline,
        signal ? { ...this.#sleepOptions, signal } : this.#sleepOptions,
      );
    } finally {
      this.#waiting = false;
    }
    return this.#wake(slot, fps);
  }

  /** Blocks until the next frame. Throws where a thread may not block, or if a wait is pending. */
  waitSync(): Frame {
    const slot = this.#plan();
    if (this.#slot === undefined) return this.#begin(slot, this.#fps, slot.deadline);
    const source = this.#source;
    const before = this.#time;
    // On real time the frame is built before the spin. After a sleep that code is out of the cache, and
    // running it after the deadline nearly doubled the median interval error.
    if (source === globalClock) sleepNearSync(slot.deadline, this.#sleepOptions.maxSpin);
    else source.sleepUntilSync(slot.deadline, this.#sleepOptions);
    const frame = this.#wake(slot, this.#fps);
    while (frame.time < slot.deadline && source === globalClock) {
      frame.time = this.#time = spinUntil(slot.deadline, source.now);
      frame.delta = frame.time - before;
      if (frame.time < slot.deadline) source.sleepUntilSync(slot.deadline, this.#sleepOptions);
    }
    return frame;
  }

  /** Yields frames for ever; leave the loop to stop. */
  [Symbol.asyncIterator](): AsyncIterator<Frame> {
    return { next: async (): Promise<IteratorResult<Frame>> => ({ done: false, value: await this.wait() }) };
  }

  /**
   * Caps a loop that something else drives, such as `requestAnimationFrame`: returns a frame if one is due
   * at `timestamp`, and never waits. Timestamps are in milliseconds from any origin.
   */
  poll(timestamp: number): Frame | undefined {
    checkFinite('timestamp', timestamp);
    this.#checkIdle();
    const interval = timestamp - this.#polledAt;
    this.#polledAt = timestamp;
    if (this.#display === undefined || this.#slot === undefined || interval < -POLL_EARLY) {
      this.#display = new RefreshRate();
      this.#slot = undefined;
      return this.#begin(originSlot(timestamp), this.#fps, timestamp);
    }
    if (interval > 0) this.#display.record(interval);
    const slot = this.#slotReached(this.#lastSlot(this.#slot), timestamp, this.#display);
    return slot && this.#begin(slot, this.#fps, Math.max(timestamp, this.#time));
  }

  /**
   * Pulls the grid's phase a quarter of the way toward a display's refresh at `time`, in the source's
   * milliseconds. Call it on each refresh you hear of.
   */
  align(time: number): void {
    checkFinite('time', time);
    if (this.#slot === undefined || this.#display !== undefined || this.#slotFps === Infinity) return;
    const period = 1000 / this.#slotFps;
    const offset = time - this.#slot.deadline - this.#shift;
    this.#shift += (offset - Math.round(offset / period) * period) * PHASE_GAIN;
  }

  /** Makes the next frame a first one again. `stats` go on. */
  reset(): void {
    this.#slot = undefined;
    this.#index = 0;
    this.#shift = 0;
  }

  #checkIdle(): void {
    if (this.#waiting) throw new Error('A wait() of this FrameLimiter is still pending; await it first');
  }

  #plan(): Slot {
    this.#checkIdle();
    const time = this.#source.now();
    if (this.#display !== undefined) this.#slot = this.#display = undefined;
    if (this.#slot === undefined) return originSlot(time);
    if (this.#swap instanceof AutoSwap && this.#fps < Infinity)
      this.#swap.record(time - this.#time, 1000 / this.#fps);
    if (this.#shift !== 0) this.#slot = shiftSlot(this.#slot, this.#shift);
    this.#shift = 0;
    return nextSlot(this.#lastSlot(this.#slot), time, this.#fps, this.#swap.interval, this.#whenLate);
  }

  /** `slot`, on a grid of the present rate. */
  #lastSlot(slot: Slot): Slot {
    return this.#slotFps === this.#fps ? slot : originSlot(slot.deadline);
  }

  #slotReached(last: Slot, timestamp: number, display: RefreshRate): Slot | undefined {
    if (this.#fps === Infinity) return originSlot(timestamp);
    const period = (this.#swap.interval * 1000) / this.#fps;
    const early = Math.min(POLL_EARLY, period / 2);
    const steps = Math.floor((timestamp + early - last.deadline) / period);
    if (steps < 1) return undefined;
    const slot = slotAfter(last, steps, this.#fps, this.#swap.interval);
    // Timestamps closer together than the early allowance have no phase to follow: chasing the first
    // one inside it would pull the grid forward on every frame.
    if (display.period < 2 * early || !display.divides(period)) return slot;
    // The known drift is added outright. Left to the gain, it would need a standing error four times its size.
    const drift = Math.round(period / display.period) * display.period - period;
    return shiftSlot(slot, (timestamp - slot.deadline) * PHASE_GAIN + drift);
  }

  #wake(slot: Slot, fps: number): DraftFrame {
    const time = this.#source.now();
    return this.#begin(slotOnWaking(slot, time, fps, this.#swap.interval, this.#whenLate), fps, time);
  }

  #begin(slot: Slot, fps: number, time: number): DraftFrame {
    const { deadline, missed } = slot;
    const delta = this.#slot === undefined ? 0 : time - this.#time;
    this.#slot = slot;
    this.#slotFps = fps;
    this.#time = time;
    this.#frames++;
    this.#missed += missed;
    return { index: this.#index++, deadline, time, delta, missed };
  }
}

function checkFps(fps: number): number {
  return fps === Infinity ? fps : checkBetween('fps', fps, MIN_FPS, MAX_FPS);
}
