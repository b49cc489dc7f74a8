import { badNumber } from '../checks/arguments.js';
import type { ClockState, Rewind } from './clock-state.js';
import { clearlyApart, MIN_DELAY, TOLERANCE } from './precision.js';
import { fromUnbounded, type TaskRecord, toUnbounded, type Unbounded } from './state.js';
import type { ActionCall } from './timer-action.js';
import { type TimerRecord, type TimerSettings, TimerTask, type TimerWork } from './timer-task.js';

/** Returns `ms`. Throws a `TypeError` or `RangeError` unless it is long enough for a repeat. */
export function checkPeriod(name: string, ms: number): number {
  return typeof ms === 'number' && ms >= MIN_DELAY
    ? ms
    : badNumber(name, `a period of at least ${MIN_DELAY} ms`, ms);
}

export interface RepeatSettings extends TimerSettings {
  /** The most fires in total. */
  readonly times: number;
  /** The most fires in one advance or step. Further slots are skipped. */
  readonly perAdvance: number;
}

export interface RepeatRecord extends TimerRecord {
  readonly type: 'every';
  readonly origin: Unbounded;
  readonly slot: number;
  readonly timesLeft: Unbounded;
  readonly whenLate: 'burst' | 'skip';
}

/** A timer that fires at evenly spaced times, called slots. It keeps its place in a tie for as long as it lives. */
export class Repeat extends TimerTask {
  /** The slot that fires next, counted from 0. */
  slot = 0;
  /** The time of slot 0. */
  origin = 0;
  timesLeft: number;
  readonly perAdvance: number;

  #firesThisAdvance = 0;
  #boundResetLimit: (() => void) | undefined;

  constructor(clock: ClockState, period: number, work: TimerWork, settings: RepeatSettings) {
    super(clock, period, work, settings);
    this.timesLeft = settings.times;
    this.perAdvance = settings.perAdvance;
  }

  static restore(clock: ClockState, record: RepeatRecord, work: ActionCall | null): void {
    const repeat = new Repeat(clock, fromUnbounded(record.duration), work, {
      key: record.key,
      fireOnCancel: record.fireOnCancel,
      times: fromUnbounded(record.timesLeft),
      perAdvance: record.whenLate === 'skip' ? 1 : Infinity,
    });
    repeat.origin = fromUnbounded(record.origin);
    repeat.slot = record.slot;
    repeat.startAs(record);
  }

  override get missed(): number {
    if (!this.#atLimit || !this.pending || this.paused) return 0;
    return Math.min(Math.max(this.firstSlotAfter(this.clock.endOfMove) - this.slot, 0), this.timesLeft);
  }

  override reschedule(ms: number): boolean {
    checkPeriod('ms', ms);
    this.slot = 0;
    return super.reschedule(ms);
  }

  override fire(): void {
    const { work } = this;
    this.slot++;
    if (--this.timesLeft === 0) {
      this.end(true);
    } else {
      const skips = this.clock.tree.skipping;
      if ((skips || this.perAdvance < Infinity) && this.#firesThisAdvance++ === 0) {
        this.#boundResetLimit ??= this.#resetLimit.bind(this);
        this.clock.tree.afterTimers(this.#boundResetLimit);
      }
      if (skips) this.#firesThisAdvance = Infinity;
      this.wakeAt(this.#atLimit ? Infinity : this.dueTime(this.slot));
    }
    this.clock.watch(this.perform(work, false));
  }

  rewound({ carryBack }: Rewind): void {
    if (this.paused) return;
    this.timeJumped(-carryBack(this.origin - this.delay, this.duration));
    this.slot = Math.min(this.slot, this.firstSlotAfter(this.clock.now));
    this.wakeAt(this.dueTime(this.slot));
  }

  timeJumped(ms: number): void {
    this.origin += ms;
  }

  override save(): TaskRecord | undefined {
    if (!this.isSaved) return undefined;
    const { slot, origin, wakeTime: due } = this;
    // A first fire that was held back as a zero delay is late. The later fires then count from it.
    const late = due < Infinity && slot === 0 && clearlyApart(due, origin, Math.abs(due));
    return this.completeRecord<RepeatRecord>({
      type: 'every',
      duration: toUnbounded(this.duration),
      due: toUnbounded(due),
      origin: toUnbounded(late ? due : origin),
      slot,
      timesLeft: toUnbounded(this.timesLeft),
      whenLate: this.perAdvance === 1 ? 'skip' : 'burst',
    });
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
  protected override fireIn(delay: number): void {
    const behind = this.slot * this.duration;
    if (!Number.isFinite(behind)) this.slot = 0;
    this.origin = this.clock.now + (delay < MIN_DELAY ? 0 : delay) - (this.slot === 0 ? 0 : behind);
    super.fireIn(this.#atLimit ? Infinity : delay);
  }

  /** Called with the number of slots that `perAdvance` has just skipped. */
  protected skipped(_slots: number): void {}

  protected override get timeUntilFire(): number {
    if (!this.#atLimit) return this.timeUntilWake;
    return this.dueTime(Math.max(this.slot, this.firstSlotAfter(this.clock.now))) - this.clock.now;
  }

  /** Whether it may not fire again in this advance. */
  get #atLimit(): boolean {
    return this.#firesThisAdvance >= this.perAdvance;
  }

  #resetLimit(): void {
    const wasAtLimit = this.#atLimit;
    this.#firesThisAdvance = 0;
    if (!wasAtLimit || !this.pending || this.paused) return;
    const slot = Math.max(this.slot, this.firstSlotAfter(this.clock.now));
    this.skipped(slot - this.slot);
    this.slot = slot;
    this.wakeAt(this.dueTime(slot));
  }
}
