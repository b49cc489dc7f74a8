import { badNumber } from '../checks/arguments.js';
import type { ClockState } from './clock-state.js';
import { clearlyApart, MIN_DELAY, TOLERANCE } from './precision.js';
import type { Rewind } from './task.js';
import {
  type TimerRecord,
  type TimerSettings,
  TimerTask,
  type TimerWork,
  toUnbounded,
  type Unbounded,
} from './timer-task.js';

/** Returns `ms`. Throws a `TypeError` or `RangeError` unless it is long enough for a repeat. */
export function checkPeriod(name: string, ms: number): number {
  return typeof ms === 'number' && ms >= MIN_DELAY
    ? ms
    : badNumber(name, `a period of at least ${MIN_DELAY} ms`, ms);
}

/** The most periods by which `extend` may make a repeat overdue. They all fire at once. */
export const MAX_OVERDUE = 10_000;

export interface RepeatSettings extends TimerSettings {
  readonly whenLate: 'burst' | 'skip';
  /** Whether it makes every fire even in a gap, where other repeats skip. */
  readonly neverSkips?: boolean;
}

export interface RepeatRecord extends TimerRecord<'every'> {
  readonly origin: Unbounded;
  readonly slot: number;
  readonly timesLeft: Unbounded;
  /** Left out if 0. */
  readonly overdue?: number;
  readonly whenLate: 'burst' | 'skip';
  neverSkips?: boolean;
}

/** A timer that fires at evenly spaced times, called slots. It keeps its place in a tie for as long as it lives. */
export class Repeat extends TimerTask {
  /** The slot that fires next, counted from 0. */
  slot = 0;
  /** The time of slot 0. */
  origin = 0;
  readonly whenLate: 'burst' | 'skip';
  readonly neverSkips: boolean;

  /** The part of a negative `extend` that reached past now. It comes off the periods after the next fire. */
  #overdue = 0;
  /** True from a fire until the end of that advance or step, if its further fires in there are skipped. */
  #skipping = false;

  constructor(clock: ClockState, period: number, work: TimerWork, settings: RepeatSettings) {
    super(clock, period, work, settings);
    this.whenLate = settings.whenLate;
    this.neverSkips = settings.neverSkips ?? false;
  }

  override restore(record: RepeatRecord): void {
    this.timesLeft = record.timesLeft ?? Infinity;
    this.origin = record.origin ?? Infinity;
    this.slot = record.slot;
    this.#overdue = record.overdue ?? 0;
    super.restore(record);
  }

  override get missed(): number {
    if (!this.#skipping || !this.pending || this.paused) return 0;
    return Math.min(this.#nextSlotAfter(this.clock.endOfMove) - this.slot, this.timesLeft);
  }

  override reschedule(ms: number): boolean {
    checkPeriod('ms', ms);
    this.slot = this.#overdue = 0;
    return super.reschedule(ms);
  }

  override fire(): void {
    const { work } = this;
    this.slot++;
    this.extended = 0;
    const shortened = this.#overdue > 0;
    if (shortened) this.#shortenPeriod();
    if (--this.timesLeft === 0) {
      this.end(true);
    } else if (this.whenLate === 'skip' || (this.clock.tree.skipping && !this.neverSkips)) {
      this.#skipping = true;
      this.clock.tree.afterTimers.push(() => this.#endSkipping());
      this.wakeAt(Infinity);
    } else {
      this.wakeAt(shortened ? Math.max(this.dueTime(this.slot), this.clock.now) : this.dueTime(this.slot));
    }
    this.perform(work, false);
  }

  override rewound({ carryBack }: Rewind): void {
    if (this.paused) return;
    this.timeJumped(-carryBack(this.origin - this.delay, this.duration));
    this.slot = Math.min(this.slot, this.firstSlotAfter(this.clock.now));
    this.wakeAt(this.dueTime(this.slot));
  }

  override timeJumped(ms: number): void {
    this.origin += ms;
  }

  override save(): RepeatRecord | undefined {
    if (!this.isSaved) return undefined;
    const { origin } = this;
    const skips = this.#skipping && !this.paused;
    // The fires that `missed` reports must not come back after a load.
    const slot = skips ? this.#nextSlotAfter(this.clock.endOfMove) : this.slot;
    const due = skips ? this.dueTime(slot) : this.wakeTime;
    // A first fire that was held back as a zero delay is late. The later fires then count from it.
    const late = due < Infinity && slot === 0 && clearlyApart(due, origin, Math.abs(due));
    const record = this.completeRecord<RepeatRecord>({
      type: 'every',
      duration: toUnbounded(this.duration),
      due: toUnbounded(due),
      origin: toUnbounded(late ? due : origin),
      slot,
      timesLeft: toUnbounded(this.timesLeft),
      whenLate: this.whenLate,
      ...(this.#overdue > 0 && { overdue: this.#overdue }),
    });
    if (this.neverSkips) record.neverSkips = true;
    return record;
  }

  /** Multiplies, because adding up periods would drift. */
  dueTime(slot: number): number {
    return slot === 0 ? this.origin : this.origin + slot * this.duration;
  }

  firstSlotAfter(time: number): number {
    const elapsed = time + TOLERANCE - this.origin;
    return elapsed < 0 ? 0 : Math.floor(elapsed / this.duration) + 1;
  }

  /** Shifts all slots so that the next one is `delay` away. The past slots shift too, because a rewind uses them. */
  protected override fireIn(delay: number, lag: number): void {
    const behind = this.slot * this.duration;
    if (!Number.isFinite(behind)) this.slot = 0;
    this.origin =
      this.clock.now + (delay + lag < MIN_DELAY ? 0 : delay + lag) - (this.slot === 0 ? 0 : behind);
    super.fireIn(this.#skipping ? Infinity : delay, lag);
  }

  protected override get timeUntilFire(): number {
    if (!this.#skipping) return super.timeUntilFire;
    return this.dueTime(this.#nextSlotAfter(this.clock.now)) - this.clock.now;
  }

  protected override keepOverdue(timeLeft: number): number {
    const overdue = this.#overdue - timeLeft;
    if (overdue > MAX_OVERDUE * this.duration)
      throw new RangeError(`extend cannot make a repeat overdue by more than ${MAX_OVERDUE} periods`);
    this.#overdue = Math.min(Math.max(overdue, 0), Number.MAX_VALUE);
    return Math.max(-overdue, 0);
  }

  #nextSlotAfter(time: number): number {
    return Math.max(this.slot, this.firstSlotAfter(time));
  }

  #shortenPeriod(): void {
    if (this.whenLate === 'skip') this.#overdue %= this.duration;
    const taken = Math.min(this.#overdue, this.duration);
    this.#overdue -= taken;
    this.origin -= taken;
  }

  #endSkipping(): void {
    this.#skipping = false;
    if (!this.pending || this.paused) return;
    this.slot = this.#nextSlotAfter(this.clock.now);
    this.wakeAt(this.dueTime(this.slot));
  }
}
