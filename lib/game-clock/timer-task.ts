import { checkFinite, checkNonNegative, show } from '../checks/arguments.js';
import { Entry } from '../wheel/pool.js';
import type { TimerAction, TimerCallback } from './callbacks.js';
import type { ClockState } from './clock-state.js';
import { trimRounding } from './precision.js';
import { ReadOnlyMap } from './read-only-map.js';
import { Task } from './task.js';
import { Timer, taskOfTimer } from './timer.js';

/** What a timer does when it fires. Null does nothing. */
export type TimerWork = TimerCallback | TimerAction | null;

/** The checked options of a timer. */
export interface TimerSettings {
  readonly fireOnCancel?: boolean;
  readonly key?: string;
  readonly undo?: () => void;
}

/** A number, or null for `Infinity`, which JSON cannot hold. */
export type Unbounded = number | null;

/** Adding 0 turns -0 into 0, as JSON does. */
export function toUnbounded(value: number): Unbounded {
  return value === Infinity ? null : value + 0;
}

/** What a timer saves. */
export interface TimerRecord<Type extends string = string> {
  type: Type;
  duration: Unbounded;
  /** Null while it is paused. */
  due: Unbounded;
  action?: string;
  data?: unknown;
  key?: string;
  /** Left out if it equals `duration`. */
  delay?: Unbounded;
  /** How much `extend` has added to the present wait. Left out if 0. */
  extended?: Unbounded;
  /** The time that it has left, if it is paused. */
  pausedWith?: Unbounded;
  fireOnCancel?: boolean;
}

/** The pending timer that has this key on this clock. */
export function timerWithKey(clock: ClockState, key: string | undefined): TimerTask | undefined {
  const handle = key === undefined ? undefined : (clock.keyedTimers.get(key) as Timer | undefined);
  return handle && taskOfTimer(handle);
}

/** A timer that fires once, and the base of the other kinds. Users hold its `Timer`. */
export class TimerTask extends Task {
  readonly key: string | undefined;
  readonly fireOnCancel: boolean;
  /** The delay that it was last given, which can differ from `duration`. */
  delay = 0;
  /** How much `extend` has added to the present wait, for `progress`. */
  extended = 0;
  /** `remaining` while it is paused. */
  pausedTimeLeft: number | undefined = undefined;
  /** How many more times it fires, if it is pending. */
  timesLeft = 1;
  /** Whether the user gave its time as a reading of the clock, and not as a delay. */
  isAbsolute = false;

  protected undo: (() => void) | undefined;

  /** `undo`, and `work` if it is a function, are dropped when the timer ends. */
  constructor(
    clock: ClockState,
    public duration: number,
    protected work: TimerWork,
    { fireOnCancel = false, key, undo }: TimerSettings,
    private madeHandle?: Timer,
  ) {
    super(clock);
    this.key = key;
    this.fireOnCancel = fireOnCancel;
    this.undo = undo;
  }

  /** It is made on demand, because most loaded timers never need one. */
  get handle(): Timer {
    this.madeHandle ??= new Timer(this, Entry.None, 0, 0);
    return this.madeHandle;
  }

  /** Whether it will fire again. This is the handle's `active`. */
  get pending(): boolean {
    return this.active && this.clock.isQueued(this.entry);
  }

  get paused(): boolean {
    return this.pausedTimeLeft !== undefined && this.pending;
  }

  get remaining(): number {
    return this.pending ? this.#timeLeft(this.clock.lag) : 0;
  }

  get missed(): number {
    return 0;
  }

  get call(): TimerAction | undefined {
    return typeof this.work === 'function' ? undefined : (this.work ?? undefined);
  }

  /** Starts it, with the first fire after `delay`. Throws if the clock is disposed or the tree is full. */
  begin(delay: number, signal?: AbortSignal): this {
    this.checkKeyIsFree();
    this.fireIn(delay, this.clock.lag);
    this.claimKey();
    this.cancelOn(signal);
    return this;
  }

  /** Starts it as `record` says. It comes last in a tie. */
  restore({ delay, pausedWith, due, extended = 0 }: TimerRecord): void {
    this.extended = extended ?? Infinity;
    this.delay = delay === undefined ? this.duration : (delay ?? Infinity);
    if (pausedWith !== undefined) this.pausedTimeLeft = pausedWith ?? Infinity;
    this.start();
    this.wakeAt(due ?? Infinity);
    this.claimKey();
  }

  /** Starts it in the entry of a plain timer, and takes that timer's callback. */
  takeOver(entry: number): void {
    this.work = this.clock.pool.payload(entry) as TimerCallback;
    this.clock.pool.setPayload(entry, this);
    this.entry = entry;
    this.delay = this.duration;
  }

  override fire(): void {
    this.releaseKey();
    this.perform(this.work, false);
  }

  override afterFire(): void {
    this.end(true);
  }

  override save(): TimerRecord | undefined {
    if (!this.isSaved || !this.pending) return undefined;
    return this.completeRecord({
      type: 'after',
      duration: toUnbounded(this.duration),
      due: toUnbounded(this.wakeTime),
    });
  }

  override get description(): string | undefined {
    const { key, work, duration } = this;
    if (!this.pending) return undefined; // It has fired, and is only undo history.
    if (typeof work === 'function' && key === undefined) return 'a wait, or a timer with a plain function';
    const action = this.call === undefined ? '' : ` for the action ${show(this.call.name)}`;
    const timer = `${key === undefined ? `a ${duration} ms timer` : `the timer ${show(key)}`}${action}`;
    if (typeof work === 'function') return `${timer} with a plain function`;
    return this.isSaved ? timer : `${timer} with an undo`;
  }

  override get mustBeSaved(): boolean {
    return this.pending && this.call !== undefined;
  }

  /** Ends it with no `fireOnCancel` call. */
  override beforeLoad(): void {
    this.end(false);
  }

  override cancel(): boolean {
    const { pending, work } = this;
    this.end(false);
    if (pending && this.fireOnCancel && this.clock.firesOnCancel)
      this.clock.guard(() => this.perform(work, true));
    return pending;
  }

  reschedule(ms: number): boolean {
    checkNonNegative('ms', ms);
    if (!this.active || this.clock.disposed) return false;
    if (!this.pending) {
      // A timer that has fired can start again only in its own callback.
      if (this.clock.tree.firing !== this.entry) return false;
      this.checkKeyIsFree();
      this.becomePending();
    }
    this.duration = ms;
    this.extended = 0;
    this.#setRemaining(ms, this.clock.lag);
    return true;
  }

  extend(ms: number): boolean {
    checkFinite('ms', ms);
    if (!this.pending || this.clock.disposed) return false;
    const timeLeft = this.keepOverdue(this.#timeLeft(0) + ms);
    this.extended = Math.max(this.extended + ms, 0);
    this.#setRemaining(timeLeft, 0);
    return true;
  }

  pause(): void {
    if (!this.pending) return;
    this.pausedTimeLeft = this.remaining;
    this.wakeAt(Infinity);
  }

  resume(): void {
    const delay = this.pausedTimeLeft;
    this.pausedTimeLeft = undefined;
    if (delay !== undefined && this.pending) this.fireIn(delay, this.clock.lag);
  }

  /** After a fire. With a key it counts as a new timer, so that `clock.timers` is always in the order of a tie. */
  protected becomePending(): void {
    if (this.key !== undefined) this.wakeLastIn(Infinity);
    this.claimKey();
  }

  /** Takes the time that `extend` leaves, which may be negative, and returns the time until the next fire. */
  protected keepOverdue(timeLeft: number): number {
    return Math.max(timeLeft, 0);
  }

  /** The pending timer with this one's key, if replacing it would lose the `fireOnCancel` call of a different action. */
  protected get keyHolder(): TimerTask | undefined {
    const other = timerWithKey(this.clock, this.key);
    if (other?.call === undefined || other === this || !other.fireOnCancel) return undefined;
    return other.call.callback === this.call?.callback &&
      other.call.name === this.call.name &&
      sameJson(other.call.data, this.call.data)
      ? undefined
      : other;
  }

  protected checkKeyIsFree(): void {
    const holder = this.keyHolder;
    if (holder === undefined) return;
    throw new Error(
      `The timer ${show(this.key)} has the action ${show(holder.call?.name)} with fireOnCancel, ` +
        'so only the same action and data can replace it. Cancel it first',
    );
  }

  protected get isSaved(): boolean {
    return typeof this.work !== 'function' && this.undo === undefined;
  }

  /** Adds to `record` the fields that are left out when they have their default. */
  protected completeRecord<Saved extends TimerRecord>(record: Saved): Saved {
    const { call, key, delay, pausedTimeLeft } = this;
    if (call !== undefined) record.action = call.name;
    if (call?.data !== undefined) record.data = call.data;
    if (key !== undefined) record.key = key;
    if (delay !== this.duration) record.delay = toUnbounded(delay);
    if (this.extended > 0) record.extended = toUnbounded(this.extended);
    if (pausedTimeLeft !== undefined) record.pausedWith = toUnbounded(pausedTimeLeft);
    if (this.fireOnCancel) record.fireOnCancel = true;
    return record;
  }

  protected get timeUntilFire(): number {
    return Math.max(this.wakeTime - this.clock.now, 0);
  }

  /** Sets the next fire, for `delay` after the moment that is `lag` from now. The first call starts the task. */
  protected fireIn(delay: number, lag: number): void {
    this.delay = Math.max(delay, 0);
    if (this.active) this.wakeIn(delay + lag);
    else this.start(delay + lag);
  }

  /** Calls the callback or action. `work` is an argument because the timer may have ended. */
  protected perform(work: TimerWork, cancelled: boolean): void {
    const { clock } = this;
    if (typeof work === 'function') clock.watch(work(cancelled), work);
    else if (work !== null) {
      const { callback, data } = work;
      const context = { clock: clock.owner as never, timer: this.handle as never, cancelled };
      clock.watch(callback(data as never, context), callback);
    }
  }

  /** Lists it under its key, if it has one, in place of any other timer. */
  protected claimKey(): void {
    const { clock, key } = this;
    if (key === undefined) return;
    timerWithKey(clock, key)?.end(false);
    ReadOnlyMap.put(clock.keyedTimers, key, this.handle);
  }

  protected releaseKey(): void {
    const { clock, key } = this;
    if (timerWithKey(clock, key) === this) ReadOnlyMap.remove(clock.keyedTimers, key as string);
  }

  protected override end(completed: boolean): void {
    if (typeof this.work === 'function') this.work = null;
    this.undo = undefined;
    this.releaseKey();
    super.end(completed);
  }

  /** The time until the next fire, from the moment that is `lag` from now. */
  #timeLeft(lag: number): number {
    const { now } = this.clock;
    const timeLeft =
      this.pausedTimeLeft ?? trimRounding(Math.max(this.timeUntilFire - lag, 0), this.delay, now);
    return trimRounding(timeLeft, this.duration, now);
  }

  #setRemaining(ms: number, lag: number): void {
    if (this.pausedTimeLeft === undefined) this.fireIn(ms, lag);
    else this.pausedTimeLeft = ms;
  }
}

/** Whether two JSON values are equal, in whatever order their fields are. */
function sameJson(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return a === b;
  const keys = Object.keys(a);
  if (Array.isArray(a) !== Array.isArray(b) || keys.length !== Object.keys(b).length) return false;
  return keys.every((key) => sameJson(Reflect.get(a, key), Reflect.get(b, key)));
}
