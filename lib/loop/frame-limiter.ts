import {
  badNumber,
  checkBetween,
  checkFinite,
  checkInteger,
  checkNonNegative,
  checkOneOf,
  checkOptions,
  signalOf,
} from '../checks/arguments.js';
import { globalClock } from '../clock/global-clock.js';
import { checkSource, DEFAULT_MAX_SPIN, type TimeSource } from '../clock/time-source.js';
import type { FrameMaker } from '../profile/slowest-frames.js';
import { AutoSwap } from './auto-swap.js';
import { type Frame, type FrameRecord, newFrame } from './frame.js';
import { FrameCap } from './frame-cap.js';
import {
  DEFAULT_FPS,
  LATE_POLICIES,
  type LatePolicy,
  nextSlot,
  ON_TIME,
  originSlot,
  refreshesIn,
  type Slot,
  slotOnWaking,
} from './frame-grid.js';
import { Lead } from './lead.js';
import { RefreshTracker } from './refresh-tracker.js';
import { Waiter } from './waiter.js';

const MIN_FPS = 1e-6;
const MAX_FPS = 1e6;
const MAX_SWAP_INTERVAL = 1000;
/** `align` refuses a time that is more than this many milliseconds from now, because it must be from another clock. */
const MAX_REPORT_AGE = 60_000;
/** A swap waits until this share of a refresh has passed since the last refresh before the deadline. */
const PAST_REFRESH = 0.1;
/** Of the time until a swap returns, this share of a refresh is taken to be the swap's own wait, and not work. */
const SWAP_SHARE = 0.25;

/** When one frame should happen. */
interface Plan {
  /** When the wait for it began. `Infinity` if there was none. */
  readonly plannedAt: number;
  /** How long before its deadline it starts. Undefined if it starts on its deadline. */
  readonly lead: number | undefined;
  /** How long after its slot its deadline is. It is 0 unless the display is being measured. */
  readonly delay: number;
  /** The display's period, if the slot is on a refresh. */
  readonly refresh: number | undefined;
  readonly whenLate: LatePolicy;
  slot: Slot;
}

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
  /** @internal While it is undefined, waits run at the display's rate or else at 60, and `poll` has no cap. */
  optionalFps: number | undefined;
  /** @internal Whether the frame rate chose the time of the latest wait's frame. If not, it was late, or there is no cap. */
  paced = false;
  /** @internal Whether that frame's timestamp is one of the display's refreshes. */
  followsDisplay = false;
  /** @internal Undefined until `align` is called. */
  display: RefreshTracker | undefined;
  /** @internal */
  readonly cap = new FrameCap();
  /** @internal */
  readonly waiter: Waiter;

  readonly #source: TimeSource;
  readonly #whenLate: LatePolicy;
  #swapInterval = 1;
  #autoSwap: AutoSwap | undefined;
  /** Undefined under `pace: 'start'`. */
  #leadLearner: Lead | undefined;
  /** Whether `poll` made the latest frame. Its timestamps may have another origin than the source's. */
  #polled = false;
  #frame: FrameRecord | undefined;
  #index = 0;
  #frames = 0;
  #missed = 0;

  #latest: Plan | undefined;
  #next: Plan | undefined;
  /** How far the latest frame has come. `#endWork` ends its work, and `align` says that it has been shown. */
  #stage: 'working' | 'ended' | 'shown' = 'working';
  #beganAt = 0;
  /** How long its work took, and how long it then waited for its deadline. */
  #work = 0;
  #idle = 0;
  /** Its timestamp, and the time from which the next delta counts. Neither goes back. */
  #timestamp = 0;
  #deltaFrom = 0;

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: FrameLimiterOptions = {}) {
    checkOptions(options, LIMITER_OPTIONS);
    const { fps = DEFAULT_FPS, pace = 'start', whenLate = 'skip', swapInterval = 1 } = options;
    const { maxSpin = DEFAULT_MAX_SPIN, source = globalClock } = options;
    this.#source = checkSource(source);
    this.waiter = new Waiter(source, checkNonNegative('maxSpin', maxSpin));
    this.#whenLate = checkOneOf('whenLate', whenLate, LATE_POLICIES);
    this.fps = fps;
    this.pace = pace;
    this.swapInterval = swapInterval;
  }

  /** Frames per second. A change counts from the last deadline, and moves a pending wait. Throws for a bad rate. */
  get fps(): number {
    return this.optionalFps ?? DEFAULT_FPS;
  }

  set fps(fps: number) {
    this.setFps(fps ?? badNumber('fps', 'a number', fps));
  }

  /** @internal */
  setFps(fps: number | undefined): void {
    if (fps === this.optionalFps) return;
    this.optionalFps =
      fps === undefined || fps === Infinity ? fps : checkBetween('fps', fps, MIN_FPS, MAX_FPS);
    this.#replan();
  }

  /** What happens on a deadline: the frame starts, or `endFrame` returns. A pending wait keeps its own times. */
  get pace(): Pace {
    return this.#leadLearner ? 'end' : 'start';
  }

  set pace(pace: Pace) {
    if (checkOneOf('pace', pace, ['start', 'end']) === this.pace) return;
    this.#leadLearner = pace === 'end' ? new Lead() : undefined;
  }

  /**
   * How many milliseconds before its deadline a frame starts. It is 0 under `pace: 'start'`. Otherwise it is a little more
   * than the longest work of the last 256 frames, and at most a period. One unusual spike counts for only 24 frames. Late frames
   * that the work does not explain add a margin, which is given back if it does not help.
   */
  get lead(): number {
    return Math.min(this.#leadLearner?.value ?? 0, Math.max(this.#period, this.#latest?.refresh ?? 0));
  }

  /** The swap interval in use now. Under `'auto'`, that is the one it has chosen. It can be set like the option. */
  get swapInterval(): number {
    return this.#polled && this.#autoSwap ? 1 : this.#swapInterval;
  }

  set swapInterval(interval: number | 'auto') {
    if (interval === 'auto' && this.#autoSwap) return;
    this.#swapInterval =
      interval === 'auto' ? 1 : checkInteger('swapInterval', interval, 1, MAX_SWAP_INTERVAL);
    this.#autoSwap = interval === 'auto' ? new AutoSwap() : undefined;
    this.#replan();
  }

  /**
   * The display's rate in Hz, as measured from `align` or from the timestamps of `poll`. It is undefined until that
   * rate is steady, and so with a variable refresh rate or with vsync off.
   */
  get refreshRate(): number | undefined {
    const period = this.#polled ? this.cap.display.steadyPeriod : this.display?.period;
    return period && 1000 / period;
  }

  /** The counters as they are now. */
  get stats(): FrameLimiterStats {
    return { frames: this.#frames, missed: this.#missed };
  }

  /** @internal The time from one frame to the next. With no cap it is that of `DEFAULT_FPS`. */
  get period(): number {
    const period = this.#polled ? (this.swapInterval * 1000) / this.fps : this.#period;
    return period || 1000 / DEFAULT_FPS;
  }

  /**
   * Waits for the next frame, leaving the event loop free. The first wait does not sleep. Rejects, and
   * takes no frame, if `signal` aborts or another wait is pending.
   */
  wait(options?: { signal?: AbortSignal }): Promise<Frame> {
    return new Promise((resolve, reject) => {
      const signal = options === undefined ? undefined : signalOf(options);
      signal?.throwIfAborted();
      const startAt = this.#plan();
      if (startAt === undefined) resolve(this.#begin(this.#source.now()));
      else this.waiter.sleep(startAt, (time) => resolve(this.#begin(time)), reject, signal);
    });
  }

  /** Blocks until the next frame. Throws where a thread may not block, or if a wait is pending. */
  waitSync(): Frame {
    const startAt = this.#plan();
    return startAt === undefined ? this.#begin(this.#source.now()) : this.waiter.block(startAt, this.#begin);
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
    return new Promise((resolve, reject) => {
      const leaveAt = this.markEnd();
      if (leaveAt === undefined) resolve();
      else this.waiter.sleep(leaveAt, () => resolve(), reject);
    });
  }

  /** The blocking form of `endFrame`. Throws where a thread may not block, or if a wait is pending. */
  endFrameSync(): void {
    const leaveAt = this.markEnd();
    if (leaveAt !== undefined) this.waiter.block(leaveAt, () => {});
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
  pollFrom(timestamp: number, kind: FrameMaker): Frame | undefined {
    this.waiter.checkIdle();
    if (!this.#polled) this.#changeDriver(true);
    const frame = this.cap.frameAt(timestamp, kind, this.optionalFps ?? Infinity, this.swapInterval);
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
    if (this.#latest === undefined) return;
    const { refresh, lead, slot } = this.#latest;
    this.display ??= new RefreshTracker();
    this.display.report(time, this.#frames, this.#period, time - this.#beganAt - this.#work - this.#idle);
    if (this.#stage !== 'ended') return;
    this.#stage = 'shown';
    if (refresh !== undefined && lead !== undefined && time - slot.deadline > refresh / 2)
      this.#leadLearner?.recordMiss();
  }

  /** Makes the next frame a first one again, so its wait does not sleep. `stats` go on. */
  reset(): void {
    this.#changeDriver(this.#polled);
    this.#index = 0;
  }

  /** @internal Ends the frame's work, once. Returns when its result should leave, or undefined if that is now. */
  markEnd(): number | undefined {
    this.waiter.checkIdle();
    const latest = this.#latest;
    this.#next = undefined; // An aborted wait may have left it.
    if (this.#frame === undefined || latest === undefined) return undefined;
    const time = this.#source.now();
    this.#frame.work ||= time - this.#frame.time;
    if (this.#stage === 'working') this.#endWork(latest, time);
    if (this.#leadLearner === undefined || latest.lead === undefined) return undefined;
    let leaveAt = latest.slot.deadline + latest.delay;
    // On a display, the buffer swap waits for the deadline. Wait here only until no earlier refresh can show the frame.
    if (latest.refresh !== undefined)
      leaveAt -= latest.refresh * (1 - PAST_REFRESH) + this.#leadLearner.margin;
    if (leaveAt <= time) return undefined;
    this.#idle = leaveAt - time;
    return leaveAt;
  }

  /** The time from one waited frame to the next. It is 0 with no cap. */
  get #period(): number {
    return (this.#swapInterval * 1000) / this.#rate;
  }

  get #rate(): number {
    const refresh = this.display?.period;
    return this.optionalFps ?? (refresh === undefined ? DEFAULT_FPS : 1000 / refresh);
  }

  /** Makes the next frame begin a new grid. */
  #changeDriver(polled: boolean): void {
    this.#polled = polled;
    this.#latest = undefined;
    this.cap.reset();
  }

  /** Ends the latest frame, and returns when the next should start. Returns undefined for a first frame, which does not wait. */
  #plan(): number | undefined {
    this.waiter.checkIdle();
    if (this.#polled) this.#changeDriver(false);
    const latest = this.#latest;
    if (latest === undefined) return undefined;
    const time = this.#source.now();
    if (this.#stage === 'working') this.#endWork(latest, time);
    // The frame's waits for its deadline and for the display do not count.
    let busy = time - this.#beganAt - this.#idle;
    if (this.display?.period !== undefined && this.display.reportedAt > this.#beganAt)
      busy = latest.lead === undefined ? busy - this.display.period * SWAP_SHARE : this.#work;
    if (this.#autoSwap !== undefined && this.#rate < Infinity)
      this.#swapInterval = this.#autoSwap.record(busy, 1000 / this.#rate);
    return this.#planAfter(latest.slot, time, time, busy > this.#period);
  }

  /** Plans a pending wait again, after a change of rate. If the frame is now overdue it starts at once, and misses nothing. */
  #replan(): void {
    const latest = this.#latest;
    if (this.waiter.pending === undefined || latest === undefined || this.#next === undefined) return;
    const time = this.#source.now();
    const overdue = time + this.lead - this.#period - latest.slot.deadline;
    if (overdue > 0) latest.slot = originSlot(latest.slot.deadline + overdue, this.#rate);
    this.waiter.move(this.#planAfter(latest.slot, time, this.#next.plannedAt, false));
  }

  #planAfter(last: Slot, time: number, plannedAt: number, overran: boolean): number {
    const { display } = this;
    const period = this.#period;
    const lead = this.#leadLearner && this.lead;
    const refreshes =
      display?.period && display.isActive(time, period) ? refreshesIn(period, display.period) : 0;
    const refresh = refreshes > 0 ? display?.period : undefined;
    let earliest = time + (lead ?? 0);
    if (display !== undefined && refresh !== undefined) {
      const fps = (this.#swapInterval * 1000) / (refreshes * refresh);
      last = originSlot(display.nearestRefresh(last.deadline), fps);
      // A frame can start on the refresh that has just come, but can end only on a later one.
      const latestRefresh = display.nearestRefresh(display.reportedAt);
      earliest = Math.max(earliest, latestRefresh + (lead === undefined ? 0 : refreshes * refresh));
    } else if (last.fps !== this.#rate) last = originSlot(last.deadline, this.#rate);

    // On a display, the swap has already waited for the next refresh, so a late frame starts at once.
    const whenLate = refresh === undefined ? this.#whenLate : 'skip';
    const slot = nextSlot(last, earliest, this.#swapInterval, whenLate, overran);
    const delay = display?.delay ? Math.max(earliest - slot.deadline, 0) + display.delay : 0;
    if (display !== undefined) display.delay = 0;
    this.#next = { plannedAt, lead, delay, refresh, whenLate, slot };
    return slot.deadline + delay - (lead ?? 0);
  }

  #planFirst(time: number): Plan {
    const lead = this.#leadLearner && this.lead;
    this.#timestamp = this.#deltaFrom = time + (lead ?? 0);
    const slot = originSlot(this.#timestamp, this.#rate);
    return { plannedAt: Infinity, lead, delay: 0, refresh: undefined, whenLate: 'skip', slot };
  }

  /** Begins the planned frame, or else a new grid. `time` is when the wait ended. */
  readonly #begin = (time: number): Frame => {
    const plan = (this.#latest && this.#next) ?? this.#planFirst(time);
    const { plannedAt, lead, delay, refresh } = plan;
    const slot = slotOnWaking(plan.slot, time + (lead ?? 0) - delay, this.#swapInterval, plan.whenLate);
    const deadline = slot.deadline + delay;
    const startAt = deadline - (lead ?? 0);
    // The moment that the frame shows, unless that is simply when it began.
    const onRefresh =
      refresh === undefined
        ? this.#latest && this.display?.pacedAt(time, this.#beganAt, this.#period)
        : deadline;
    const moment = onRefresh ?? (lead === undefined ? undefined : deadline);
    // A frame that slept until its deadline counts as starting there. Otherwise its microseconds of lateness
    // would give a 60 Hz system two steps in one frame and none in the next.
    const slept = plannedAt <= startAt + ON_TIME && time - startAt < this.#period;
    const deltaFrom = this.#deltaFrom;
    this.#timestamp = Math.max(moment ?? (slept ? deadline : time), this.#timestamp);
    this.#deltaFrom = Math.max(moment ?? time, deltaFrom);
    this.paced = slept && slot.missed === 0 && plannedAt + ON_TIME < startAt;
    this.followsDisplay = onRefresh !== undefined;
    this.#latest = plan;
    this.#next = undefined;
    this.#stage = 'working';
    this.#beganAt = time;
    this.#work = this.#idle = 0;
    plan.slot = slot;
    const delta = this.#deltaFrom - deltaFrom;
    return this.#count(newFrame(deadline, time, this.#timestamp, delta, time - startAt, slot.missed));
  };

  #count(frame: FrameRecord): Frame {
    frame.index = this.#index++;
    this.#frame = frame;
    this.#frames++;
    this.#missed += frame.missed;
    return frame;
  }

  #endWork({ plannedAt, slot, delay, lead, refresh }: Plan, time: number): void {
    this.#stage = 'ended';
    this.#work = time - this.#beganAt;
    if (lead === undefined) return;
    const deadline = slot.deadline + delay;
    const period = Math.max(this.#period, refresh ?? 0);
    this.#leadLearner?.recordWork(this.#work, period, plannedAt < deadline - lead);
    if (refresh === undefined && time > deadline + ON_TIME) this.#leadLearner?.recordMiss();
  }
}
