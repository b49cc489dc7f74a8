// Whatever lives on a clock is a `Task`: a timer with options, a tween, a coroutine, a system or a listener.
//
// The rules for a task:
// 1. Time passes in an advance or a step, and what falls due then fires in time order.
// 2. Time is set in a jump or a rewind, and nothing fires. A task that stores times of its clock has a method for each of
//    the two, and runs no user code there. A load first ends the old game's tasks, and is then a jump.
// 3. User code runs only inside an operation (see `ClockState.collectErrors`). `fire` and `run` are already in one.
//    User code may call anything. So afterwards, check again that the task is active and the clock is not disposed.
// 4. While timers fire, no clock of the tree may be moved or loaded. A save can come in any callback.
// 5. A task saves and restores itself, as plain data.

import { onAbort } from '../checks/abort.js';
import { isObject } from '../checks/arguments.js';
import { Entry } from '../wheel/pool.js';
import type { CallbackList, ListMember } from './callback-list.js';
import type { ClockState } from './clock-state.js';

/** What one task saves of itself. */
export interface TaskRecord {
  readonly type: string;
}

/** Something that a rewind must undo. */
export interface Undo {
  /** The tree's `version` when it was done. The highest is undone first. */
  readonly doneAt: number;
  readonly run: () => void;
}

/** What a task is told when its clock has gone back. */
export interface Rewind {
  /** The time that the clock had. */
  readonly before: number;
  /** Takes the user code that the rewind must run. */
  readonly undos: Undo[];
  /**
   * How many milliseconds a task must move back with the clock, if it began at `start` and repeats every `period`.
   * In an ordinary rewind that is 0, and the task waits for its start again.
   */
  carryBack(start: number, period: number): number;
}

/**
 * Something that a clock owns for a while, such as a timer, a tween or a listener. It is active from `start` until
 * `end`, and may then be started again. Ending it releases all that it holds on the clock.
 */
export abstract class Task<Argument = void> implements ListMember<Argument> {
  listIndex = -1;
  /** Whether its last run reached its goal, as opposed to being cancelled or failing. */
  completed = false;
  /** Its entry in the clock's queue, while it is active. */
  entry: number = Entry.None;

  private list: CallbackList<Argument> | undefined = undefined;
  private stopListeningForAbort: (() => void) | undefined = undefined;
  private endListeners: Set<() => void> | undefined = undefined;
  private promise: Promise<boolean> | undefined = undefined;

  constructor(readonly clock: ClockState) {}

  get active(): boolean {
    return this.entry !== Entry.None;
  }

  /** Resolves with `completed` when this run ends. It is made on demand, because most tasks are never awaited. */
  get finished(): Promise<boolean> {
    this.promise ??= new Promise((resolve) => {
      const settle = (): void => {
        this.clock.tree.resolvedPromise = true;
        resolve(this.completed);
      };
      if (this.active) this.onEnd(settle);
      else settle();
    });
    return this.promise;
  }

  /**
   * The task's name in an error of `saveClock`, such as "a tween". Undefined if a save may leave the task out
   * silently.
   */
  get description(): string | undefined {
    return undefined;
  }

  /**
   * Called when the task wakes. `clear` and `dispose` skip the task until it has asked for a new time, or this has
   * returned.
   */
  fire(): void {}

  /** Called after a fire in which it has neither ended nor asked for a new time. */
  afterFire(): void {
    this.wakeAt(Infinity);
  }

  /** Called by the list that it has joined. */
  run(_argument: Argument): void {}

  /**
   * Called when its clock's time has jumped by `ms`, either way. Its wake-up has already moved along. A task that stores
   * times of its clock must add `ms` to them.
   */
  timeJumped(_ms: number): void {}

  /** Called when its clock has gone back. Its wake-up keeps its time, unless the task changes that here. */
  rewound?(rewind: Rewind): void;

  /** Whether `rewound` is called. If not, the task costs a rewind no time. Read when a run starts. */
  protected get hearsRewinds(): boolean {
    return this.rewound !== undefined;
  }

  /** Its state as plain data, or undefined if a save does not hold it. */
  save(): TaskRecord | undefined {
    return undefined;
  }

  /** Called when a coroutine or an `await` is about to wait for its end. */
  beforeWait(): void {}

  /** Whether it was made to be saved, so that not even `skipUnsaved` may leave it out. */
  get mustBeSaved(): boolean {
    return false;
  }

  /**
   * Called before a load. A task of the old game ends here, with no last write or call. One that has a `description` and
   * is still active afterwards is dropped, as in a `clear`.
   */
  beforeLoad(): void {}

  /** Called when its clock or one above it is disposed, before any of their signals aborts. */
  beforeDispose(): void {}

  /** Called when its clock is cleared or disposed. It may outlive a `clear`, but must end if `disposing`. */
  drop(_disposing: boolean): void {
    this.cancel();
  }

  /** Ends it early. Returns whether it was active. */
  cancel(): boolean {
    if (!this.active) return false;
    this.end(false);
    return true;
  }

  /** Calls `listener` once, at the instant this run ends. */
  onEnd(listener: () => void): void {
    this.endListeners ??= new Set();
    this.endListeners.add(listener);
  }

  offEnd(listener: () => void): void {
    this.endListeners?.delete(listener);
  }

  /** Begins a run that first wakes after `delay`. Throws if the clock is disposed or the tree is full. */
  protected start(delay: number = Infinity): void {
    this.entry = this.clock.add(this, delay);
    this.completed = false;
    this.promise = undefined;
    if (!this.hearsRewinds) return;
    this.clock.rewindListeners ??= new Set();
    this.clock.rewindListeners.add(this);
  }

  /** Ends the run and tells the end listeners. */
  protected end(completed: boolean): void {
    this.endSilently(completed);
    this.announceEnd();
  }

  /** Ends the run, for a task that has last effects to apply before it calls `announceEnd`. */
  protected endSilently(completed: boolean): void {
    if (!this.active) return;
    this.clock.release(this.entry);
    this.clock.rewindListeners?.delete(this);
    this.leaveList();
    this.stopListeningForAbort?.();
    this.stopListeningForAbort = undefined;
    this.entry = Entry.None;
    this.completed = completed;
  }

  protected announceEnd(): void {
    const { endListeners } = this;
    if (endListeners === undefined) return;
    this.endListeners = undefined;
    // A listener can throw when it runs code in another tree of clocks that has no `onError`.
    for (const listener of endListeners) this.clock.guard(listener);
  }

  /** Cancels this run when `signal` aborts, or at once if it already has. */
  protected cancelOn(signal: AbortSignal | undefined): void {
    if (signal?.aborted) this.cancel();
    else if (signal !== undefined) this.stopListeningForAbort = onAbort(signal, this.cancel.bind(this));
  }

  /** Replaces the time at which it wakes. The time must not have passed, and `Infinity` means never. */
  protected wakeAt(time: number): void {
    this.clock.armAt(this.entry, time);
  }

  /** Like `wakeAt`, but a `delay` near 0 counts against the limits on chains of zero delays. */
  protected wakeIn(delay: number): void {
    // Reading `lag` for the delay can call a followed source, which is user code and may have ended the task.
    if (this.active) this.clock.armIn(this.entry, delay);
  }

  /** Like `wakeIn`, but in a tie it now comes after all that already exists on its clock. */
  protected wakeLastIn(delay: number): void {
    if (this.active) this.clock.pool.setOrder(this.entry);
    this.wakeIn(delay);
  }

  /** When it wakes. A zero delay that the limits are holding back counts as due now. */
  protected get wakeTime(): number {
    const { zeroDelays, pool } = this.clock.tree;
    return zeroDelays.active && zeroDelays.holdsBack(this.entry) ? this.clock.now : pool.deadline(this.entry);
  }

  /** Wakes at `time`. In a tie it takes the place of `other`, or else comes last. */
  protected wakeInPlaceOf(other: Task | undefined, time: number): void {
    const { pool } = this.clock.tree;
    pool.setOrder(this.entry, other && pool.order(other.entry));
    this.wakeAt(time);
  }

  /** Makes `list` call `run`. A task is in one list at most. */
  protected joinList(list: CallbackList<Argument>): void {
    this.leaveList();
    this.list = list;
    list.add(this);
  }

  protected leaveList(): void {
    this.list?.remove(this);
    this.list = undefined;
  }
}

/** A callback that a list or its owner runs. It lasts until it is cancelled or its clock is disposed, and so outlives a `clear`. */
export class Listener<Argument = void> extends Task<Argument> {
  /** Throws if the clock is disposed or the tree is full. */
  constructor(
    clock: ClockState,
    list: CallbackList<Argument> | undefined,
    private callback: ((argument: Argument) => unknown) | undefined,
  ) {
    super(clock);
    this.start();
    if (list !== undefined) this.joinList(list);
  }

  override run(argument: Argument): void {
    const { callback } = this;
    try {
      if (callback !== undefined) this.clock.watch(callback(argument), callback);
    } catch (error) {
      this.clock.report(error);
      this.clock.flushErrors();
    }
  }

  override drop(disposing: boolean): void {
    if (disposing) this.cancel();
  }

  override cancel(): boolean {
    this.callback = undefined;
    return super.cancel();
  }
}

/** A tween, a spring or a timeline in `clock.motions`. Cast it to `Tween`, `Spring` or `Timeline` for the rest. */
export type Motion = TaskHandle;

/** The task behind a tween, spring, timeline or coroutine. Undefined for any other value. */
export let taskOf: (value: unknown) => Task | undefined;

/** What tweens, springs, timelines and coroutines have in common: each can be cancelled and waited for. */
export class TaskHandle implements Disposable, PromiseLike<boolean> {
  readonly #task: Task;

  static {
    taskOf = (value: unknown): Task | undefined =>
      isObject(value) && #task in value ? value.#task : undefined;
  }

  /** @internal */
  constructor(task: Task) {
    this.#task = task;
  }

  /** True from its start until it reaches its end, fails or is cancelled. It stays true during a pause. */
  get active(): boolean {
    return this.#task.active;
  }

  /** Resolves when it stops being active, with true if it reached its end. Never rejects. Each new start has a new promise. */
  get finished(): Promise<boolean> {
    return this.#task.finished;
  }

  /** Lets `await` wait for `finished`. It first plays a timeline that has never been played. */
  // biome-ignore lint/suspicious/noThenProperty: it is meant to be awaited
  get then(): PromiseLike<boolean>['then'] {
    return (onEnd, onError) => {
      this.#task.beforeWait();
      return this.finished.then(onEnd, onError);
    };
  }

  /** Ends it early, and returns whether it was active. A motion brings its targets to this instant, and stops there. */
  cancel(): boolean {
    return this.#task.cancel();
  }

  /** The same as `cancel`, with no result. */
  dispose(): void {
    this.cancel();
  }

  [Symbol.dispose](): void {
    this.cancel();
  }
}
