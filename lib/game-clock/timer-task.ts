import { checkFinite, checkNonNegative, show } from '../checks/arguments.js';
import type { ClockState } from './clock-state.js';
import { trimRounding } from './precision.js';
import { ReadOnlyMap } from './read-only-map.js';
import { Task } from './task.js';
import type { ActionCall } from './timer.js';
import { type EndWatch, progressOf, type Timer, type TimerCallback } from './timer.js';

/** What a timer does when it fires. Null does nothing. */
export type TimerWork = TimerCallback | ActionCall | null;

/** The checked options that one-shots and repeats share. */
export interface TimerSettings {
  readonly fireOnCancel?: boolean;
  readonly key?: string;
}

/** A number, or null for `Infinity`, which JSON cannot hold. */
export type Unbounded = number | null;

/** Adding 0 turns -0 into 0, as JSON does. */
export function toUnbounded(value: number): Unbounded {
  return value === Infinity ? null : value + 0;
}

export function fromUnbounded(value: Unbounded): number {
  return value ?? Infinity;
}

/** What one-shots and repeats both save. */
export interface TimerRecord {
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
export let timerWithKey: (clock: ClockState, key: string | undefined) => TimerTask | undefined;

/** How to wait for a timer with options. Undefined for any other value. */
export let watchOfTimer: (value: object) => EndWatch | undefined;

/** What repeats and one-shots with options have in common. Users hold a `TimerHandle`. */
export abstract class TimerTask extends Task {
  duration: number;
  /** A function is dropped when the timer ends. */
  work: TimerWork;
  readonly key: string | undefined;
  readonly fireOnCancel: boolean;
  /** The delay that it was last given, which can differ from `duration`. */
  delay = 0;
  /** How much `extend` has added to the present wait, for `progress`. */
  extended = 0;
  /** `remaining` while it is paused. */
  pausedTimeLeft: number | undefined = undefined;

  #handle: TimerHandle | undefined;
  #holdsKey = false;

  constructor(
    clock: ClockState,
    duration: number,
    work: TimerWork,
    { fireOnCancel = false, key }: TimerSettings,
  ) {
    super(clock);
    this.duration = duration;
    this.work = work;
    this.key = key;
    this.fireOnCancel = fireOnCancel;
  }

  /** It is made on demand, because most loaded timers never need one. */
  get handle(): Timer {
    this.#handle ??= new TimerHandle(this);
    return this.#handle;
  }

  /** Whether it will fire again. This is the handle's `active`. */
  get pending(): boolean {
    return this.waiting;
  }

  get paused(): boolean {
    return this.pausedTimeLeft !== undefined && this.pending;
  }

  get remaining(): number {
    return this.pending ? this.#timeLeft(this.clock.lag) : 0;
  }

  /** How many more times it fires, if it is pending. */
  abstract readonly timesLeft: number;

  get missed(): number {
    return 0;
  }

  get call(): ActionCall | undefined {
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

  override beforeLoad(): void {
    this.discard();
  }

  override cancel(): boolean {
    const { pending, work } = this;
    this.end(false);
    if (pending && this.fireOnCancel && this.clock.firesOnCancel)
      this.clock.guard(() => this.perform(work, true));
    return pending;
  }

  /** Ends it with no `fireOnCancel` call. */
  discard(): void {
    this.end(false);
  }

  reschedule(ms: number): boolean {
    checkNonNegative('ms', ms);
    if (!this.active || this.clock.disposed) return false;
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
    return typeof this.work !== 'function';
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

  /** Starts it as `record` says. It comes last in a tie. */
  protected startAs({ delay, pausedWith, due, extended = 0 }: TimerRecord): void {
    this.extended = fromUnbounded(extended);
    this.delay = delay === undefined ? this.duration : fromUnbounded(delay);
    if (pausedWith !== undefined) this.pausedTimeLeft = fromUnbounded(pausedWith);
    this.start();
    this.wakeAt(fromUnbounded(due));
    this.claimKey();
  }

  protected get timeUntilFire(): number {
    return this.timeUntilWake;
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
    timerWithKey(clock, key)?.discard();
    ReadOnlyMap.put(clock.keyedTimers, key, this.handle);
    this.#holdsKey = true;
  }

  protected releaseKey(): void {
    if (this.#holdsKey) ReadOnlyMap.remove(this.clock.keyedTimers, this.key as string);
    this.#holdsKey = false;
  }

  protected override end(completed: boolean): void {
    if (typeof this.work === 'function') this.work = null;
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

/** The public face of a `TimerTask`. */
class TimerHandle implements Timer {
  readonly #task: TimerTask;

  static {
    timerWithKey = (clock: ClockState, key: string | undefined): TimerTask | undefined => {
      const handle = key === undefined ? undefined : (clock.keyedTimers.get(key) as TimerHandle | undefined);
      return handle === undefined ? undefined : handle.#task;
    };
    watchOfTimer = (timer: object): EndWatch | undefined => {
      if (!(#task in timer)) return undefined;
      const task = timer.#task;
      return (onEnd: (fired: boolean) => void): (() => void) => {
        const listener = (): void => onEnd(task.completed);
        if (task.active && !task.completed) task.onEnd(listener);
        else listener();
        return (): void => task.offEnd(listener);
      };
    };
  }

  constructor(task: TimerTask) {
    this.#task = task;
  }

  get duration(): number {
    return this.#task.duration;
  }

  get remaining(): number {
    return this.#task.remaining;
  }

  get progress(): number {
    return progressOf(this, this.#task.extended);
  }

  get timesLeft(): number {
    return this.active ? this.#task.timesLeft : 0;
  }

  get missed(): number {
    return this.#task.missed;
  }

  get key(): string | undefined {
    return this.#task.key;
  }

  get action(): string | undefined {
    return this.#task.call?.name;
  }

  get data(): unknown {
    return this.#task.call?.data;
  }

  get active(): boolean {
    return this.#task.pending;
  }

  get paused(): boolean {
    return this.#task.paused;
  }

  cancel(): boolean {
    return this.#task.cancel();
  }

  reschedule(ms: number): boolean {
    return this.#task.reschedule(ms);
  }

  extend(ms: number): boolean {
    return this.#task.extend(ms);
  }

  pause(): void {
    this.#task.pause();
  }

  resume(): void {
    this.#task.resume();
  }

  dispose(): void {
    this.cancel();
  }

  [Symbol.dispose](): void {
    this.cancel();
  }
}
