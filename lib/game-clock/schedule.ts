import { Entry, type EntryPool } from '../wheel/pool.js';
import { TimerQueue } from '../wheel/queue.js';
import { excuseDisposal, isDisposal } from './disposal.js';
import type { LocalTime } from './local-time.js';
import { MIN_DELAY } from './precision.js';
import { TimerAction } from './timer-action.js';
import { ClockTree } from './tree.js';

/** A task, as its schedule sees it. */
export interface Scheduled {
  /** Its deadline has come, and its entry is out of the queue. */
  fire(): void;
  /** Its clock is being cleared or disposed. */
  drop(disposing: boolean): void;
  /** Its clock's time has jumped by `ms`, and its deadline with it. */
  timeJumped(ms: number): void;
}

/** What an entry stands for: a plain timer's callback, a task, or the next event of a child clock. */
export type Payload = ((cancelled: boolean) => unknown) | Scheduled | Schedule;

/** Gets an error, with the public object of the clock on which it was thrown, and the system that threw it, if any. */
export type ClockErrorHandler = (error: unknown, clock: object, system: object | undefined) => void;

/** How `fireUntil` moves the clock on which it was called. */
export interface Driver {
  /** When the schedule next needs attention, on the same time base as the limit. */
  nextWake(top: Schedule): number;
  /** Brings the clock to `time`. `wake` is the same instant on the limit's time base. */
  moveTo(top: Schedule, time: number, wake: number): void;
}

/** Disposed clocks move to this empty tree, so that a handle to one does not keep living clocks in memory. */
let emptyTree: ClockTree | undefined;

/**
 * The pending entries of one clock. Everything that the clock owns has an entry here, at `Infinity` if it has no
 * deadline. The schedule itself has one entry in its parent's schedule, due at the same moment as its own first
 * entry.
 */
export class Schedule {
  readonly time: LocalTime;
  /** The clock's public object. */
  readonly owner: object;
  /** The nearest handler up the tree. It stays after `close`, because a promise can reject later. */
  onError: ClockErrorHandler | undefined;
  /** Its entry in its parent's queue. */
  readonly parentEntry: number;
  /** Outside this folder it is only read. */
  queue: TimerQueue;

  private currentTree: ClockTree;
  private pool: EntryPool<object>;
  private parent: Schedule | undefined;
  /**
   * The time on this clock at which `parentEntry` wakes it. No entry is due earlier, but the first one may be due
   * later.
   */
  private armedFor = Infinity;
  private isClosed = false;
  /** The tree's `pausedEntries`, once a timer has been paused here. Until then, `release` need not look in it. */
  private pausedEntries: ClockTree['pausedEntries'] = undefined;

  /** Throws if the parent is closed or the tree is full. */
  constructor(tree: ClockTree, time: LocalTime, parent: Schedule | undefined, owner: object) {
    this.time = time;
    this.queue = new TimerQueue(tree.pool);
    this.currentTree = tree;
    this.pool = tree.pool;
    this.owner = owner;
    this.onError = parent?.onError;
    this.parent = parent;
    this.parentEntry = parent === undefined ? Entry.None : parent.add(this, Infinity);
  }

  get tree(): ClockTree {
    return this.currentTree;
  }

  get now(): number {
    return this.time.now;
  }

  get closed(): boolean {
    return this.isClosed;
  }

  /** No entry is due before this time. */
  get nextWake(): number {
    return this.queue.nextWake;
  }

  /** Makes an entry that is due after `delay`. Throws if the schedule is closed or the tree is full. */
  add(payload: Payload, delay: number): number {
    const entry = this.acquire(payload);
    this.enqueueIn(entry, delay);
    return entry;
  }

  /** Makes the entry due after `delay`, within the limits on chains of zero delays. */
  armIn(entry: number, delay: number): void {
    this.detach(entry);
    this.enqueueIn(entry, delay);
  }

  /** Makes the entry due at `deadline`, which must not have passed. */
  armAt(entry: number, deadline: number): void {
    this.detach(entry);
    this.pool.setDeadline(entry, deadline);
    this.enqueue(entry);
  }

  /** Like `armIn`, but in a tie the entry now comes after all that exist. */
  armLastIn(entry: number, delay: number): void {
    this.detach(entry);
    this.pool.setOrder(entry);
    this.enqueueIn(entry, delay);
  }

  /** Frees the entry. `parentEntry` stays as it is, because one empty wake-up is cheaper than moving it each time. */
  release(entry: number): void {
    this.detach(entry);
    if (this.pausedEntries?.has(entry)) this.pausedEntries.set(entry, undefined);
    this.pool.release(entry);
  }

  /** Changes when the entry is released, so that a handle can tell its own timer from a later one. */
  generation(entry: number): number {
    return this.pool.generation(entry);
  }

  /** False while the entry is firing and has not been armed again. */
  isQueued(entry: number): boolean {
    return this.pool.place(entry) !== Entry.Detached;
  }

  timeLeft(entry: number): number {
    return this.tree.zeroDelays.holdsBack(entry) ? 0 : Math.max(this.pool.deadline(entry) - this.now, 0);
  }

  /** Takes the entry's deadline away, and remembers `timeLeft` for `resume`. */
  pause(entry: number, timeLeft: number): void {
    this.tree.pausedEntries ??= new Map();
    this.pausedEntries = this.tree.pausedEntries;
    this.pausedEntries.set(entry, timeLeft);
    this.armAt(entry, Infinity);
  }

  /** The time that a paused entry has left, or undefined if it is not paused. */
  pausedTimeLeft(entry: number): number | undefined {
    return this.pausedEntries?.get(entry);
  }

  resume(entry: number): void {
    const timeLeft = this.pausedTimeLeft(entry);
    if (timeLeft === undefined) return;
    this.pausedEntries?.set(entry, undefined);
    this.armIn(entry, timeLeft);
  }

  /** Sets `parentEntry` for the next wake at the clock's present speed, and does the same further up the tree. */
  updateParentEntry(): void {
    const { parent, parentEntry } = this;
    if (parent === undefined) return;
    this.armedFor = this.queue.nextWake;
    parent.queue.remove(parentEntry);
    this.pool.setDeadline(parentEntry, this.time.toParentTime(this.armedFor));
    parent.insert(parentEntry);
    parent.updateParentEntry();
  }

  /** Fires all that is due by `limit` here and on the clocks below, in order, each at its own due time. */
  fireUntil(limit: number, driver: Driver): void {
    const { pool } = this;
    for (let wake = driver.nextWake(this); wake <= limit; wake = driver.nextWake(this)) {
      const time = this.queue.nextWake;
      let schedule: Schedule = this;
      let entry = this.queue.peek(time);
      while (entry !== Entry.None) {
        const payload = pool.payload(entry);
        if (!(payload instanceof Schedule)) break;
        schedule = payload;
        entry = schedule.queue.peek(schedule.armedFor);
      }
      // Nothing is due: the timer was cancelled, or the wheel only had entries to move between its levels. The
      // number of these empty wake-ups depends on the frame rate, so they must not move any clock.
      if (entry === Entry.None) {
        schedule.updateParentEntry();
        continue;
      }
      driver.moveTo(this, time, wake);
      for (let below = schedule; below !== this; below = below.parent as Schedule) {
        below.time.pin(below.armedFor, pool.deadline(below.parentEntry));
      }
      schedule.fire(entry);
      // The next iteration would find the same, but would cost an empty wake-up.
      if (schedule !== this && schedule.nextWake > schedule.armedFor) schedule.updateParentEntry();
    }
  }

  report(error: unknown, origin?: object): void {
    this.tree.report(error, () => {
      if (this.onError === undefined) throw error;
      this.onError(error, this.owner, origin);
    });
  }

  /** If a callback's `result` is a promise, reports its rejection. */
  watch(result: unknown, origin?: object): void {
    if (result === undefined) return;
    // An action is a function, so it is accepted as a callback by mistake. Only its result reveals that.
    if (result instanceof TimerAction)
      throw new TypeError(
        'An action was used as a callback. Give the timer its result: after(ms, myAction(data))',
      );
    if (!(result instanceof Promise)) return;
    if (this.onError === undefined) excuseDisposal(result);
    else result.catch((error: unknown) => isDisposal(error) || this.report(error, origin));
  }

  /** From the highest entry down. That visits memory in order, and freed entries are then handed out in order again. */
  tasks(): Scheduled[] {
    const tasks: Scheduled[] = [];
    for (const entry of new Int32Array(this.queue.toArray()).sort().reverse()) {
      const payload = this.pool.payload(entry) as Payload;
      if (typeof payload !== 'function' && !(payload instanceof Schedule)) tasks.push(payload);
    }
    return tasks;
  }

  /** Cancels the plain timers, and then drops the tasks in firing order. Timers that their callbacks set are kept. */
  dropAll(disposing: boolean): void {
    const { pool } = this;
    const tasks: number[] = [];
    for (const entry of this.queue.toArray()) {
      const payload = pool.payload(entry);
      if (typeof payload === 'function') this.release(entry);
      else if (!(payload instanceof Schedule)) tasks.push(entry);
    }
    // By id, because one task's callback may end another task, whose entry is then reused.
    for (const id of tasks.sort((a, b) => (pool.precedes(a, b) ? -1 : 1)).map((entry) => pool.idOf(entry))) {
      const entry = pool.entryOf(id);
      try {
        if (entry !== Entry.None) (pool.payload(entry) as Scheduled).drop(disposing);
      } catch (error) {
        this.report(error);
      }
    }
  }

  /**
   * Stops the time, leaves the parent and refuses new entries. The schedule stays in its tree until the outermost
   * operation ends, so code that is still running on this clock can release its entry and report its errors.
   */
  close(): void {
    this.isClosed = true;
    this.time.freeze();
    this.parent?.release(this.parentEntry);
    this.parent = undefined;
    this.tree.afterOperation(() => {
      emptyTree ??= new ClockTree();
      this.currentTree = emptyTree;
      this.pool = emptyTree.pool;
      this.pausedEntries = undefined;
      this.queue = new TimerQueue(emptyTree.pool);
    });
  }

  protected acquire(payload: Payload): number {
    if (this.isClosed) throw new Error('This clock is disposed');
    return this.pool.acquire(payload);
  }

  private fire(entry: number): void {
    const { pool } = this;
    const { zeroDelays, fireObserver } = this.currentTree;
    const payload = pool.payload(entry) as Exclude<Payload, Schedule>;
    const generation = pool.generation(entry);
    zeroDelays.noteFiring(entry);
    this.queue.remove(entry);
    fireObserver?.beforeFire(this.owner);
    try {
      if (typeof payload === 'function') this.watch(payload(false));
      else payload.fire();
    } catch (error) {
      this.report(error);
    }
    fireObserver?.afterFire();
    // The entry is kept during the callback, so that the timer can reschedule itself.
    if (pool.generation(entry) !== generation) return;
    if (this.isQueued(entry)) {
      if (this.currentTree.skipping && zeroDelays.active && pool.deadline(entry) <= this.time.endOfMove)
        zeroDelays.keepLink(entry);
    } else if (typeof payload === 'function') this.release(entry);
    else this.armAt(entry, Infinity);
  }

  private enqueueIn(entry: number, delay: number): void {
    const now = this.now;
    const deadline = now + delay;
    if (delay >= MIN_DELAY && deadline > now && !this.currentTree.skipping)
      this.pool.setDeadline(entry, deadline);
    else this.setInChain(entry, delay);
    this.enqueue(entry);
  }

  /** A chain of zero delays could go on without end, and so could any delays within a step that skips. Both are cut. */
  private setInChain(entry: number, delay: number): void {
    const { now, tree } = this;
    const isZero = !(delay >= MIN_DELAY && now + delay > now);
    const deadline = isZero ? now : now + delay;
    const counts = tree.firing && (isZero || deadline <= this.time.endOfMove);
    this.pool.setDeadline(entry, !counts || tree.zeroDelays.admit(entry, this) ? deadline : Infinity);
  }

  private detach(entry: number): void {
    const { zeroDelays } = this.currentTree;
    if (this.isQueued(entry)) this.queue.remove(entry);
    if (zeroDelays.active) zeroDelays.forget(entry);
  }

  private enqueue(entry: number): void {
    this.insert(entry);
    if (this.parent !== undefined && this.queue.nextWake < this.armedFor) this.updateParentEntry();
  }

  private insert(entry: number): void {
    if (this.now >= this.queue.needsTimeAt) this.queue.setTime(this.now);
    this.queue.add(entry);
  }
}
