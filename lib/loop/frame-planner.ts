import type { AutoSwap } from './auto-swap.js';
import { type FrameRecord, newFrame } from './frame.js';
import {
  DEFAULT_FPS,
  type LatePolicy,
  nextSlot,
  ON_TIME,
  originSlot,
  refreshesIn,
  type Slot,
  slotOnWaking,
} from './frame-grid.js';
import type { Lead } from './lead.js';
import { RefreshTracker } from './refresh-tracker.js';

/** A swap waits until this share of a refresh has passed since the last refresh before the deadline. */
const PAST_REFRESH = 0.1;
/** Of the time until a swap returns, this share of a refresh is taken to be the swap's own wait, and not work. */
const SWAP_SHARE = 0.25;

/** One frame, from when it is planned until the next one is. */
interface Plan {
  /** When the wait for it began. `Infinity` if there was none. */
  readonly plannedAt: number;
  /** How long before its deadline it starts. Undefined if it starts on its deadline. */
  readonly lead: number | undefined;
  /** How long after its slot its deadline is. It is 0 unless the display is being measured. */
  readonly delay: number;
  /** The display's period, if the slot is on a refresh. */
  readonly refresh: number | undefined;
  slot: Slot;
  /** `endWork` ends its work, and `align` says that it has been shown. */
  stage: 'working' | 'ended' | 'shown';
  beganAt: number;
  /** How long its work took, and how long it then waited for its deadline. */
  work: number;
  idle: number;
}

/** The arithmetic behind a limiter's waits: when frames start, and when their results leave. Times are in milliseconds. */
export class FramePlanner {
  /** Undefined for the display's rate, or `DEFAULT_FPS` while that is unknown. */
  fps: number | undefined;
  swapInterval = 1;
  autoSwap: AutoSwap | undefined;
  /** Undefined under `pace: 'start'`. */
  leadLearner: Lead | undefined;
  /** Undefined until `align` is called. */
  display: RefreshTracker | undefined;
  /** Whether the frame rate chose the latest frame's time. If not, the frame was late, or there is no cap. */
  paced = false;
  /** Whether the latest frame's timestamp is one of the display's refreshes. */
  followsDisplay = false;

  private latest: Plan | undefined;
  private next: Plan | undefined;
  /** Whether the latest frame took longer than a period. */
  private overran = false;
  private frames = 0;
  /** The latest frame's timestamp, and the time from which the next delta counts. Neither goes back. */
  private timestamp = 0;
  private deltaFrom = 0;

  constructor(private readonly whenLate: LatePolicy) {}

  /** The time from one frame to the next. It is 0 with no cap. */
  get period(): number {
    return (this.swapInterval * 1000) / this.rate;
  }

  get lead(): number {
    return Math.min(this.leadLearner?.value ?? 0, Math.max(this.period, this.latest?.refresh ?? 0));
  }

  private get rate(): number {
    const refresh = this.display?.period;
    return this.fps ?? (refresh === undefined ? DEFAULT_FPS : 1000 / refresh);
  }

  /** Makes the next frame begin a new grid. */
  reset(): void {
    this.latest = undefined;
  }

  /** Ends the latest frame, and returns when the next should start. Returns undefined for a first frame, which does not wait. */
  plan(time: number): number | undefined {
    const latest = this.latest;
    if (latest === undefined) return undefined;
    if (latest.stage === 'working') this.endWork(latest, time);
    const busy = this.busyTime(latest, time);
    const slotLength = 1000 / this.rate;
    if (this.autoSwap !== undefined && slotLength > 0)
      this.swapInterval = this.autoSwap.record(busy, slotLength);
    this.overran = busy > this.period;
    return this.planAfter(latest, time, time);
  }

  /** Plans the pending wait again, after a change of rate. If the frame is now overdue it starts at once, and misses nothing. */
  replan(time: number): number | undefined {
    const latest = this.latest;
    if (latest === undefined || this.next === undefined) return undefined;
    const overdue = time + this.lead - this.period - latest.slot.deadline;
    if (overdue > 0) latest.slot = originSlot(latest.slot.deadline + overdue, this.rate);
    return this.planAfter(latest, time, this.next.plannedAt);
  }

  /** Begins the planned frame, or else a new grid. `time` is when the wait ended. */
  begin(time: number): FrameRecord {
    const plan = (this.latest && this.next) ?? this.planFirst(time);
    const { lead, delay, refresh } = plan;
    const reached = time + (lead ?? 0) - delay;
    const slot = slotOnWaking(plan.slot, reached, this.swapInterval, this.policyFor(refresh));
    const deadline = slot.deadline + delay;
    const startAt = deadline - (lead ?? 0);
    // The moment that the frame shows, unless that is simply when it began.
    const onRefresh = refresh === undefined ? this.swapPacedAt(time) : deadline;
    const moment = onRefresh ?? (lead === undefined ? undefined : deadline);
    // A frame that slept until its deadline counts as starting there. Otherwise its microseconds of lateness
    // would give a 60 Hz system two steps in one frame and none in the next.
    const slept = plan.plannedAt <= startAt + ON_TIME && time - startAt < this.period;
    const deltaFrom = this.deltaFrom;
    this.timestamp = Math.max(moment ?? (slept ? deadline : time), this.timestamp);
    this.deltaFrom = Math.max(moment ?? time, deltaFrom);
    this.paced = slept && slot.missed === 0 && plan.plannedAt + ON_TIME < startAt;
    this.followsDisplay = onRefresh !== undefined;
    this.latest = plan;
    this.next = undefined;
    this.frames++;
    plan.slot = slot;
    plan.beganAt = time;
    return newFrame(deadline, time, this.timestamp, this.deltaFrom - deltaFrom, time - startAt, slot.missed);
  }

  /** Marks the end of the latest frame's work. Returns when its result should leave, or undefined if that is now. */
  endFrame(time: number): number | undefined {
    const latest = this.latest;
    this.next = undefined; // An aborted wait may have left it.
    if (latest === undefined) return undefined;
    if (latest.stage === 'working') this.endWork(latest, time);
    if (this.leadLearner === undefined || latest.lead === undefined) return undefined;
    let leaveAt = latest.slot.deadline + latest.delay;
    // On a display, the buffer swap waits for the deadline. Wait here only until no earlier refresh can show the frame.
    if (latest.refresh !== undefined)
      leaveAt -= latest.refresh * (1 - PAST_REFRESH) + this.leadLearner.margin;
    if (leaveAt <= time) return undefined;
    latest.idle = leaveAt - time;
    return leaveAt;
  }

  /** Takes note of a display that refreshed at `time`. */
  align(time: number): void {
    const latest = this.latest;
    if (latest === undefined) return;
    const { stage, refresh, slot, beganAt, work, idle } = latest;
    this.display ??= new RefreshTracker();
    this.display.report(time, this.frames, this.period, time - beganAt - work - idle);
    if (stage !== 'ended') return;
    latest.stage = 'shown';
    if (refresh !== undefined && latest.lead !== undefined && time - slot.deadline > refresh / 2)
      this.leadLearner?.recordMiss();
  }

  private planFirst(time: number): Plan {
    const lead = this.leadLearner && this.lead;
    this.timestamp = this.deltaFrom = time + (lead ?? 0);
    return newPlan(originSlot(this.timestamp, this.rate), Infinity, lead, 0, undefined);
  }

  private planAfter(latest: Plan, time: number, plannedAt: number): number {
    const { display, swapInterval } = this;
    const lead = this.leadLearner && this.lead;
    const refreshes =
      display?.period && display.isActive(time, this.period) ? refreshesIn(this.period, display.period) : 0;
    let last = latest.slot;
    let earliest = time + (lead ?? 0);
    let refresh: number | undefined;
    if (display?.period !== undefined && refreshes > 0) {
      refresh = display.period;
      last = originSlot(display.nearestRefresh(last.deadline), (swapInterval * 1000) / (refreshes * refresh));
      // A frame can start on the refresh that has just come, but can end only on a later one.
      earliest = Math.max(
        earliest,
        display.nearestRefresh(display.reportedAt) + (lead === undefined ? 0 : refreshes * refresh),
      );
    } else if (last.fps !== this.rate) last = originSlot(last.deadline, this.rate);

    const slot = nextSlot(last, earliest, swapInterval, this.policyFor(refresh), this.overran);
    const testDelay = display?.takeDelay() ?? 0;
    const delay = testDelay > 0 ? Math.max(earliest - slot.deadline, 0) + testDelay : 0;
    this.next = newPlan(slot, plannedAt, lead, delay, refresh);
    return slot.deadline + delay - (lead ?? 0);
  }

  /** The refresh on which a frame begins, if the cap is above the display's rate, so that the swap alone paces the frames. */
  private swapPacedAt(time: number): number | undefined {
    const { display } = this;
    if (display?.period === undefined || this.latest === undefined || display.period <= this.period)
      return undefined;
    return display.reportedAt > this.latest.beganAt && time - display.reportedAt < display.period
      ? display.nearestRefresh(display.reportedAt)
      : undefined;
  }

  /** On a display, the swap has already waited for the next refresh, so a late frame starts at once. */
  private policyFor(refresh: number | undefined): LatePolicy {
    return refresh === undefined ? this.whenLate : 'skip';
  }

  /** How long the frame kept the thread busy, without its waits for the deadline and for the display. */
  private busyTime({ beganAt, lead, work, idle }: Plan, time: number): number {
    const elapsed = time - beganAt - idle;
    const display = this.display;
    if (display?.period === undefined || display.reportedAt <= beganAt) return elapsed;
    return lead === undefined ? elapsed - display.period * SWAP_SHARE : work;
  }

  private endWork(latest: Plan, time: number): void {
    const { plannedAt, slot, delay, lead, refresh } = latest;
    latest.stage = 'ended';
    latest.work = time - latest.beganAt;
    if (lead === undefined) return;
    const deadline = slot.deadline + delay;
    this.leadLearner?.recordWork(
      latest.work,
      Math.max(this.period, refresh ?? 0),
      plannedAt < deadline - lead,
    );
    if (refresh === undefined && time > deadline + ON_TIME) this.leadLearner?.recordMiss();
  }
}

function newPlan(
  slot: Slot,
  plannedAt: number,
  lead: number | undefined,
  delay: number,
  refresh: number | undefined,
): Plan {
  return { plannedAt, lead, delay, refresh, slot, stage: 'working', beganAt: 0, work: 0, idle: 0 };
}
