import { badNumber } from '../checks/arguments.js';
import type { ClockState } from './clock-state.js';
import { clearlyApart, MIN_DELAY, TOLERANCE } from './precision.js';
import type { Rewind, TaskRecord } from './task.js';
import type { ActionCall } from './timer.js';
import {
  fromUnbounded,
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

export interface RepeatSettings extends TimerSettings {
  /** The most fires in total. */
  readonly times: number;
  readonly whenLate: 'burst' | 'skip';
  /** Whether it makes every fire even in a gap, where other repeats skip. */
  readonly neverSkips?: boolean;
}

export interface RepeatRecord extends TimerRecord {
  readonly type: 'every';
  readonly origin: Unbounded;
  readonly slot: number;
  readonly timesLeft: Unbounded;
  readonly whenLate: 'burst' | 'skip';
  neverSkips?: boolean;
}

/** A timer that fires at evenly spaced times, called slots. It keeps its place in a tie for as long as it lives. */
export class Repeat extends TimerTask {
  /** The slot that fires next, counted from 0. */
  slot = 0;
  /** The time of slot 0. */
  origin = 0;
  timesLeft: number;
  readonly whenLate: 'burst' | 'skip';
  readonly neverSkips: boolean;

  /** True from a fire until the end of that advance or step, if its further fires in there are skipped. */
  #skipping = false;
  #boundEndSkipping: (() => void) | undefined;

  constructor(clock: ClockState, period: number, work: TimerWork, settings: RepeatSettings) {
    super(clock, period, work, settings);
    this.timesLeft = settings.times;
    this.whenLate = settings.whenLate;
    this.neverSkips = settings.neverSkips ?? false;
  }

  static restore(clock: ClockState, record: RepeatRecord, work: ActionCall | null): void {
    const repeat = new Repeat(clock, fromUnbounded(record.duration), work, {
      key: record.key,
      fireOnCancel: record.fireOnCancel,
      times: fromUnbounded(record.timesLeft),
      whenLate: record.whenLate,
      neverSkips: record.neverSkips,
    });
    repeat.origin = fromUnbounded(record.origin);
    repeat.slot = record.slot;
    repeat.startAs(record);
  }

  override get missed(): number {
    if (!this.#skipping || !this.pending || this.paused) return 0;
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
    } else if (this.whenLate === 'skip' || (this.clock.tree.skipping && !this.neverSkips)) {
      this.#skipping = true;
      this.#boundEndSkipping ??= this.#endSkipping.bind(this);
      this.clock.tree.afterTimers.push(this.#boundEndSkipping);
      this.wakeAt(Infinity);
    } else {
      this.wakeAt(this.dueTime(this.slot));
    }
    this.perform(work, false);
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
    const { origin } = this;
    const skips = this.#skipping && !this.paused;
    // The fires that `missed` reports must not come back after a load.
    const slot = skips ? Math.max(this.slot, this.firstSlotAfter(this.clock.endOfMove)) : this.slot;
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
    if (!this.#skipping) return this.timeUntilWake;
    return this.dueTime(Math.max(this.slot, this.firstSlotAfter(this.clock.now))) - this.clock.now;
  }

  #endSkipping(): void {
    this.#skipping = false;
    if (!this.pending || this.paused) return;
    this.slot = Math.max(this.slot, this.firstSlotAfter(this.clock.now));
    this.wakeAt(this.dueTime(this.slot));
  }
}
