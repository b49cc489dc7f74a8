import {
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
import { DisplayLock } from './display-lock.js';
import type { Frame, FrameRecord } from './frame.js';
import { FrameCap } from './frame-cap.js';
import {
  DEFAULT_FPS,
  LATE_POLICIES,
  type LatePolicy,
  nextSlot,
  ON_TIME,
  originSlot,
  type Slot,
  shiftSlot,
  slotAfter,
  slotOnWaking,
} from './frame-grid.js';
import { Lead } from './lead.js';
import { Waiter } from './waiter.js';

const MIN_FPS = 1e-6;
const MAX_FPS = 1e6;
const MAX_SWAP_INTERVAL = 1000;
/** A wait that begins within this share of a period after a refresh is in step with the display. */
const AFTER_REFRESH = 0.25;

/** What happens on a frame's deadline: the frame starts, or its result leaves. */
export type Pace = 'start' | 'end';

/** Options of a `FrameLimiter`. */
export interface FrameLimiterOptions {
  /** Frames per second, from a millionth to a million, or `Infinity` for no cap. Default 60. */
  fps?: number;
  /** Whether a frame starts on its deadline, or starts just early enough to end on it. Default `'start'`. */
  pace?: Pace;
  /** What a wait does when its deadline has passed. Default `'skip'`, which starts the frame at once. */
  whenLate?: LatePolicy;
  /** Use only every nth slot, up to 1000. `'auto'` moves between 1 and 4 with the load. Default 1. */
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

/** Where a frame falls on the grid, and when it starts. */
interface Plan {
  readonly slot: Slot;
  readonly pace: Pace;
  readonly startAt: number;
  /** When the wait for the frame began. `Infinity` if there was none. */
  readonly plannedAt: number;
}

/** A frame that has begun. */
interface Begun {
  readonly frame: FrameRecord;
  readonly plan: Plan;
  /** The frame's slot. It moves when the grid follows a display. */
  slot: Slot;
  /** The next frame's `delta` counts from this time. */
  readonly deltaFrom: number;
  readonly timestamp: number;
  /** `endFrame` ends its work, and `align` says that it has been shown. */
  stage: 'working' | 'ended' | 'shown';
  /** How long `endFrame` waited for the deadline. */
  idle: number;
}

/**
 * Paces frames on a fixed grid of deadlines, so that errors never add up.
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
  readonly #whenLate: LatePolicy;
  readonly #autoSwap: AutoSwap | undefined;
  readonly #waiter: Waiter;
  #fps: number;
  #swapInterval: number;
  /** Undefined under `pace: 'start'`. */
  #lead: Lead | undefined;
  /** Undefined until `align` is called. */
  #display: DisplayLock | undefined;
  /** Set while `poll` makes the frames. Its timestamps may have another origin than the source's. */
  #cap: FrameCap | undefined;
  #latest: Begun | undefined;
  #index = 0;
  #frames = 0;
  #missed = 0;

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: FrameLimiterOptions = {}) {
    checkOptions(options, LIMITER_OPTIONS);
    const { fps = DEFAULT_FPS, pace = 'start', whenLate = 'skip', swapInterval = 1 } = options;
    const { maxSpin, source = globalClock } = options;
    this.#fps = checkFps(fps);
    this.pace = pace;
    this.#whenLate = checkOneOf('whenLate', whenLate, LATE_POLICIES);
    this.#autoSwap = swapInterval === 'auto' ? new AutoSwap() : undefined;
    this.#swapInterval = this.#autoSwap
      ? 1
      : checkInteger('swapInterval', swapInterval, 1, MAX_SWAP_INTERVAL);
    this.#source = checkSource(source);
    this.#waiter = new Waiter(source, checkSleepOptions({ maxSpin }).maxSpin);
  }

  /** Frames per second. A change counts from the last deadline. A pending wait keeps its own deadline. */
  get fps(): number {
    return this.#fps;
  }

  set fps(fps: number) {
    if (checkFps(fps) !== this.#fps && this.#display) this.#display.drift = 0;
    this.#fps = fps;
  }

  /** What happens on a deadline: the frame starts, or `endFrame` returns. A pending wait keeps its own times. */
  get pace(): Pace {
    return this.#lead ? 'end' : 'start';
  }

  set pace(pace: Pace) {
    if (checkOneOf('pace', pace, ['start', 'end']) === this.pace) return;
    this.#lead = pace === 'end' ? new Lead() : undefined;
  }

  /**
   * How many milliseconds before its deadline a frame starts. It is learned from the work of recent frames, and is
   * at most a period. It is 0 under `pace: 'start'`.
   */
  get lead(): number {
    return this.#lead ? Math.min(this.#lead.value, (this.#swapInterval * 1000) / this.#fps) : 0;
  }

  /** The swap interval in use now. Under `'auto'`, that is the one it has chosen. */
  get swapInterval(): number {
    return this.#swapInterval;
  }

  /** The counters as they are now. */
  get stats(): FrameLimiterStats {
    return { frames: this.#frames, missed: this.#missed };
  }

  /** @internal The time from one frame to the next. With no cap it is that of `DEFAULT_FPS`. */
  get period(): number {
    return this.#fps === Infinity ? 1000 / DEFAULT_FPS : (this.#swapInterval * 1000) / this.#fps;
  }

  /** @internal Whether the frame rate chose the latest frame's time. If not, the frame was late, or there is no cap. */
  get paced(): boolean {
    const plan = this.#latest?.plan;
    return this.#cap?.paced ?? (plan?.slot.missed === 0 && plan.plannedAt + ON_TIME < plan.startAt);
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
      const plan = this.#planNext();
      if (plan === undefined) resolve(this.#beginGrid(this.#source.now(), this.pace));
      else this.#waiter.sleep(plan.startAt, () => resolve(this.#begin(plan)), reject, signal);
    });
  }

  /** Blocks until the next frame. Throws where a thread may not block, or if a wait is pending. */
  waitSync(): Frame {
    const plan = this.#planNext();
    if (plan === undefined) return this.#beginGrid(this.#source.now(), this.pace);
    this.#waiter.block(plan.startAt);
    return this.#begin(plan);
  }

  /**
   * Marks the end of the frame's work. Under `pace: 'end'` it then waits for the deadline, leaving the event loop free.
   * While the limiter follows a display, it waits only for an earlier refresh to pass, and the buffer swap waits for
   * the rest. Rejects if a wait is pending.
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
    return new Promise((resolve, reject) => this.#waiter.sleep(leaveAt, resolve, reject));
  }

  /** The blocking form of `endFrame`. Throws where a thread may not block, or if a wait is pending. */
  endFrameSync(): void {
    const leaveAt = this.#endFrame();
    if (leaveAt !== undefined) this.#waiter.block(leaveAt);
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
    this.#waiter.checkIdle();
    const latest = this.#latest;
    if (latest === undefined || !this.#cap?.continuesWith(timestamp)) {
      const frame = this.#beginGrid(timestamp, 'start');
      this.#cap = new FrameCap(timestamp);
      return frame;
    }
    const slot = this.#cap.slotAt(timestamp, this.#slotAtPresentRate(latest), this.#swapInterval);
    if (slot === undefined) return undefined;
    const time = Math.max(timestamp, latest.timestamp);
    return this.#record({ slot, pace: 'start', startAt: slot.deadline, plannedAt: Infinity }, time, time);
  }

  /**
   * Tells the limiter that the display refreshed at `time`, in the source's milliseconds. If the display's rate
   * is within 1% of `fps` or a multiple of it, the grid takes that rate and moves to the display's phase. Under
   * `pace: 'end'`, call it right after the buffer swap, so that the limiter learns which refresh showed the frame.
   */
  align(time: number): void {
    checkFinite('time', time);
    const latest = this.#latest;
    if (latest === undefined || this.#cap !== undefined || latest.slot.fps === Infinity) return;
    const { deadline, fps } = latest.slot;
    const showsFrame = latest.stage === 'ended';
    if (showsFrame) latest.stage = 'shown';
    this.#display ??= new DisplayLock();
    if (this.#lead === undefined) this.#display.pullToward(time, deadline, 1000 / fps);
    else if (this.#display.lockOn(time, deadline, 1000 / fps, showsFrame)) this.#lead.recordMiss();
  }

  /** Makes the next frame a first one again. `stats` go on. */
  reset(): void {
    this.#latest = undefined;
    this.#index = 0;
  }

  /** @internal Rejects the pending wait, if there is one. */
  abortWait(reason: unknown): void {
    this.#waiter.abort(reason);
  }

  /** Ends the latest frame, and plans the next. Returns undefined for a first frame, which does not wait. */
  #planNext(): Plan | undefined {
    this.#waiter.checkIdle();
    const time = this.#source.now();
    const latest = this.#latest;
    if (latest === undefined || this.#cap !== undefined) return undefined;
    if (latest.stage === 'working') this.#endWork(latest, time);
    const display = this.#display;
    if (display !== undefined) {
      latest.slot = shiftSlot(latest.slot, display.shift);
      display.shift = 0;
    }
    const period = 1000 / this.#fps;
    const busy = time - latest.frame.time - latest.idle;
    if (this.#autoSwap !== undefined && period > 0) this.#swapInterval = this.#autoSwap.record(busy, period);

    const { pace, lead } = this;
    const stride = this.#swapInterval;
    const last = this.#slotAtPresentRate(latest);
    let slot: Slot;
    if (pace === 'end' && period > 0 && display?.locked && display.isActive(time, period)) {
      // The display decides what a late frame costs. The next frame aims at the first refresh that is still to come.
      const passed = Math.max(display.usableFrom(period) + stride * period, time + lead) - last.deadline;
      slot = slotAfter(last, Math.max(Math.floor(passed / (stride * period)), 1), stride);
    } else {
      const sawRefresh = display !== undefined && time - display.refreshedAt <= period * AFTER_REFRESH;
      slot = nextSlot(last, time + lead, stride, this.#whenLate, busy > stride * period && !sawRefresh);
    }
    return { slot, pace, startAt: slot.deadline - lead, plannedAt: time };
  }

  /** The slot of a frame, on a grid that has the present `fps`. */
  #slotAtPresentRate({ slot }: Begun): Slot {
    return slot.fps === this.#fps ? slot : originSlot(slot.deadline, this.#fps);
  }

  /** Begins a first frame, and a new grid. */
  #beginGrid(time: number, pace: Pace): Frame {
    const deadline = pace === 'end' ? time + this.lead : time;
    this.#latest = this.#cap = this.#display = undefined;
    return this.#record(
      { slot: originSlot(deadline, this.#fps), pace, startAt: time, plannedAt: Infinity },
      time,
      deadline,
    );
  }

  /** Begins a planned frame, now that its wait has ended. */
  #begin(planned: Plan): Frame {
    const time = this.#source.now();
    const stride = this.#swapInterval;
    const lead = planned.slot.deadline - planned.startAt;
    const slot = slotOnWaking(planned.slot, time + lead, stride, this.#whenLate);
    const plan = slot === planned.slot ? planned : { ...planned, slot, startAt: slot.deadline - lead };
    if (this.#display !== undefined) this.#display.shift += this.#display.drift * stride * (slot.missed + 1);
    // A frame that slept until its deadline counts as starting there. Otherwise its microseconds of lateness
    // would give a 60 Hz system two steps in one frame and none in the next.
    const slept =
      plan.plannedAt <= plan.startAt + ON_TIME && time - plan.startAt < (stride * 1000) / slot.fps;
    return this.#record(plan, time, slept || plan.pace === 'end' ? slot.deadline : time);
  }

  #record(plan: Plan, time: number, moment: number): Frame {
    const { slot } = plan;
    const { deadline, missed } = slot;
    const last = this.#latest;
    // After a change of pace, the last frame may have been for a later moment than this one.
    const timestamp = Math.max(moment, last?.timestamp ?? moment);
    const deltaFrom = Math.max(plan.pace === 'end' ? deadline : time, last?.deltaFrom ?? -Infinity);
    const delta = deltaFrom - (last?.deltaFrom ?? deltaFrom);
    const late = Math.max(time - plan.startAt, 0);
    const frame = {
      index: this.#index++,
      deadline,
      time,
      timestamp,
      delta,
      late,
      missed,
      dropped: 0,
      work: 0,
    };
    this.#latest = { frame, plan, slot, deltaFrom, timestamp, stage: 'working', idle: 0 };
    this.#frames++;
    this.#missed += missed;
    return frame;
  }

  /** Ends the latest frame's work. Returns when its result should leave, or undefined if that is now. */
  #endFrame(): number | undefined {
    this.#waiter.checkIdle();
    const latest = this.#latest;
    if (latest === undefined) return undefined;
    const time = this.#source.now();
    if (latest.stage === 'working') this.#endWork(latest, time);
    if (this.#lead === undefined || latest.plan.pace === 'start') return undefined;

    const { deadline, fps } = latest.slot;
    const display = this.#display?.isActive(time, 1000 / fps) ? this.#display : undefined;
    // With a display, the buffer swap waits for the deadline. Wait here only until no earlier refresh can show the frame.
    const leaveAt = display ? deadline - display.swapWindow(1000 / fps) - this.#lead.margin : deadline;
    if (leaveAt <= time) return undefined;
    latest.idle = leaveAt - time;
    return leaveAt;
  }

  #endWork(latest: Begun, time: number): void {
    const { frame, plan, slot } = latest;
    latest.stage = 'ended';
    // Under `poll`, the frame's time is not on the source's clock.
    if (this.#cap === undefined) frame.work ||= time - frame.time;
    if (this.#lead === undefined || plan.pace === 'start') return;
    this.#lead.recordWork(time - frame.time, plan.plannedAt < plan.startAt);
    const displayReports = this.#display?.locked && this.#display.isActive(time, 1000 / slot.fps);
    if (!displayReports && time > slot.deadline + ON_TIME) this.#lead.recordMiss();
  }
}

export function checkFps(fps: number): number {
  return fps === Infinity ? fps : checkBetween('fps', fps, MIN_FPS, MAX_FPS);
}
