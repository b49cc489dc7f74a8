import { checkNonNegative } from '../checks/arguments.js';
import type { ClockState } from './clock-state.js';
import { MIN_DELAY } from './precision.js';
import type { Rewind } from './task.js';
import type { ActionCall } from './timer.js';
import {
  fromUnbounded,
  type TimerRecord,
  type TimerSettings,
  TimerTask,
  type TimerWork,
  toUnbounded,
} from './timer-task.js';

export interface OneShotRecord extends TimerRecord {
  readonly type: 'after';
}

/** A fire that can still be undone. */
interface Fire {
  due: number;
  readonly duration: number;
  readonly doneAt: number;
}

/** A one-shot with options. If it has an `undo`, it stays on its clock for `undoSpan` after it has fired. */
export class OneShot extends TimerTask {
  undo: (() => void) | undefined;

  /** Oldest first. There are several if the timer reschedules itself. */
  #fires: Fire[] | undefined;
  /** True while it has fired, and stays only in case of a rewind. */
  #keptForUndo = false;
  #inCallback = false;

  constructor(
    clock: ClockState,
    duration: number,
    work: TimerWork,
    settings: TimerSettings,
    undo?: () => void,
  ) {
    super(clock, duration, work, settings);
    this.undo = undo;
  }

  static restore(clock: ClockState, record: OneShotRecord, work: ActionCall | null): void {
    new OneShot(clock, fromUnbounded(record.duration), work, record).startAs(record);
  }

  get timesLeft(): number {
    return 1;
  }

  override get pending(): boolean {
    return !this.#keptForUndo && this.waiting;
  }

  override reschedule(ms: number): boolean {
    checkNonNegative('ms', ms);
    if (this.clock.disposed || (this.#keptForUndo && !this.#inCallback)) return false;
    if (this.active && !this.pending) {
      this.checkKeyIsFree();
      this.#becomePending();
    }
    return super.reschedule(ms);
  }

  override fire(): void {
    const { work } = this;
    if (this.#keptForUndo) {
      this.end(true);
      return;
    }
    this.releaseKey();
    if (this.undo !== undefined) this.#rememberFire();
    this.#inCallback = true;
    try {
      this.perform(work, false);
    } finally {
      this.#inCallback = false;
      if (!this.waiting) this.end(true);
      else if (this.#keptForUndo) {
        // Whoever waits for the timer must not wait for its undo span too.
        this.completed = true;
        this.announceEnd();
      }
    }
  }

  timeJumped(ms: number): void {
    for (const fire of this.#fires ?? []) fire.due += ms;
  }

  rewound({ undos, before }: Rewind): void {
    const fires = this.#firesWithinSpan(before);
    while (fires.length > 0 && fires[fires.length - 1].due > this.clock.now) {
      const fire = fires.pop() as Fire;
      undos.push({ doneAt: fire.doneAt, run: () => this.#undoFire(fire) });
    }
  }

  override save(): OneShotRecord | undefined {
    if (!this.isSaved || !this.pending) return undefined;
    return this.completeRecord<OneShotRecord>({
      type: 'after',
      duration: toUnbounded(this.duration),
      due: toUnbounded(this.wakeTime),
    });
  }

  protected override get isSaved(): boolean {
    return this.undo === undefined && super.isSaved;
  }

  protected override get hearsRewinds(): boolean {
    return this.undo !== undefined;
  }

  protected override end(completed: boolean): void {
    this.undo = this.#fires = undefined;
    super.end(completed || this.#keptForUndo);
  }

  /** After a fire. With a key it counts as a new timer, so that `clock.timers` is always in the order of a tie. */
  #becomePending(): void {
    this.#keptForUndo = this.completed = false;
    if (this.key !== undefined) this.wakeLastIn(Infinity);
    this.claimKey();
  }

  #rememberFire(): void {
    const { now, undoSpan } = this.clock;
    this.#firesWithinSpan(now).push({ due: now, duration: this.duration, doneAt: this.clock.tree.version });
    this.#keptForUndo = true;
    this.wakeAt(now + undoSpan + MIN_DELAY);
  }

  /** Forgets the fires that are too old to undo at `time`, and returns the rest. */
  #firesWithinSpan(time: number): Fire[] {
    this.#fires ??= [];
    const fires = this.#fires;
    while (fires.length > 0 && fires[0].due + this.clock.undoSpan + MIN_DELAY <= time) fires.shift();
    return fires;
  }

  #undoFire({ due, duration }: Fire): void {
    this.keyHolder?.cancel();
    const { paused } = this;
    const undo = this.undo;
    // Another undo of the same rewind has cancelled this timer.
    if (undo === undefined) return;
    if (!this.pending) this.#becomePending();
    this.duration = duration;
    this.resume();
    this.wakeAt(due);
    if (paused) this.pause();
    this.clock.guard(undo);
  }
}

/** A one-shot from `at`. */
export class AbsoluteOneShot extends OneShot {
  override get isAbsolute(): boolean {
    return true;
  }
}
