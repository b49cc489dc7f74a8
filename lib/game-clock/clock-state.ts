import { show } from '../checks/arguments.js';
import { Entry, type EntryPool } from '../wheel/pool.js';
import { TimerQueue } from '../wheel/queue.js';
import { PendingPromises, watchResult } from './callbacks.js';
import type { LocalTime } from './local-time.js';
import { MIN_DELAY } from './precision.js';
import { ReadOnlyMap } from './read-only-map.js';
import type { Task } from './task.js';
import type { TimeMap } from './time-map.js';
import { ClockTree, Phase } from './tree.js';

/** What an entry stands for: a plain timer's callback, a task, or the next event of a child clock. */
export type Payload = ((cancelled: boolean) => unknown) | Task<never> | ClockState;

/** The plain timers that a clock was given between two drops. Only their handles keep an old batch in memory. */
export interface TimerBatch {
  readonly clock: ClockState;
  /** The ids of those that were dropped together, which their handles cannot know. */
  droppedIds: readonly number[] | undefined;
}

/** Disposed clocks move to this empty tree, so that a handle to one does not keep living clocks in memory. */
let emptyTree: ClockTree | undefined;

/**
 * The private state of a `GameClock`. Everything that the clock owns has an entry in its queue, at `Infinity` if it has
 * no deadline. A child has one entry in its parent's queue, which is due at the same moment as its own first entry.
 */
export class ClockState {
  /** How many levels it is below the root. */
  readonly depth: number;
  /** The name of the nearest clock above it that has one. */
  readonly nameAbove: string | undefined;
  /** Its entry in its parent's queue. */
  readonly parentEntry: number;
  readonly promises: PendingPromises;
  /** The tree's pool. */
  pool: EntryPool<object>;
  queue: TimerQueue;
  /** The time on this clock at which `parentEntry` wakes it. No entry is due earlier, but the first may be due later. */
  armedFor = Infinity;
  /** The latest deadline at which `joinTies` found several entries. It spares a large tie a search for each fire. */
  tiesJoinedAt = -Infinity;
  disposed = false;
  /** The batch of its pending plain timers. */
  timerBatch: TimerBatch = { clock: this, droppedIds: undefined };

  name: string | undefined = undefined;
  undoSpan = 0;
  /** The handlers up the tree, nearest first. A disposed clock keeps them, because a promise can reject later. */
  errorHandlers: readonly ((error: unknown, context: never) => void)[];
  /** In the order in which their timers fire in a tie. */
  children: Set<ClockState> | undefined = undefined;
  /** Whether `pause()` has stopped it. */
  paused = false;
  holds = 0;
  /**
   * While this is set, only the code that set it changes the clock's time. A user who tries gets an error with this
   * message, a rewind of the parent leaves the clock where it is, and a save leaves out the clock's speed.
   */
  lock: string | undefined = undefined;
  /** Called when a load has set its time. */
  onLoad: (() => void) | undefined = undefined;
  /** Whether a load that would dispose it must fail. */
  required = false;
  /** The names of the children, dead or alive, that were made before this clock first moved. A save lists them. */
  setUpNames: Set<string> | undefined = undefined;
  /** Whether it was made before its parent first moved, and before any save or load of the parent. */
  isSetUp = false;
  wasSavedOrLoaded = false;
  /** False once it is being disposed with `fireOnCancel: false`. */
  firesOnCancel = true;
  /** The controller of its `signal`, once that has been read. */
  controller: AbortController | undefined = undefined;
  rewindListeners: Set<Task<never>> | undefined = undefined;

  private childrenByName: ReadOnlyMap<object> | undefined = undefined;
  private motionsByKey: ReadOnlyMap<object> | undefined = undefined;
  private timersByKey: ReadOnlyMap<object> | undefined = undefined;

  /** Throws if the parent is disposed or the tree is full. */
  constructor(
    /** The `GameClock`. */
    readonly owner: object,
    public tree: ClockTree,
    readonly time: LocalTime,
    /** Undefined for a root, and once the clock is disposed. */
    public parent?: ClockState,
  ) {
    this.depth = parent === undefined ? 0 : parent.depth + 1;
    this.nameAbove = parent?.name ?? parent?.nameAbove;
    this.parentEntry = parent === undefined ? Entry.None : parent.add(this, Infinity);
    this.pool = tree.pool;
    this.queue = new TimerQueue(tree.pool);
    this.promises = new PendingPromises(parent?.promises);
    this.errorHandlers = parent?.errorHandlers ?? [];
  }

  get now(): number {
    return this.time.now;
  }

  get delta(): number {
    return this.disposed ? 0 : this.time.delta;
  }

  /**
   * How far the present moment is ahead of `now`. That is 0 except between two frames of a running loop, where the clocks
   * wait for the next frame while real time goes on. Whatever a user starts there counts from the present moment.
   */
  get lag(): number {
    return this.lagIn(this);
  }

  /** The same span as `lag`, in the parent's milliseconds. */
  get parentLag(): number {
    return this.lagIn(this.parent);
  }

  /** How many milliseconds this clock moves when the tree advances by one. */
  get speed(): number {
    return this.time.map.speedAt(this.time.parentNow) * (this.parent?.speed ?? 1);
  }

  /** Inside `Task.fire`: the clock's time at the end of the present advance or step, if no speed changes. */
  get endOfMove(): number {
    const { step, end } = this.tree;
    return step?.time === this.time ? step.end : this.time.map.timeAt(this.parent?.endOfMove ?? end);
  }

  /** Whether the latest advance reached this clock: the clock moved, or nothing is stopping it. */
  get ranInAdvance(): boolean {
    return !this.time.stopped || this.delta > 0;
  }

  /** Whether this clock or one above it has a `lock`. Only such a clock is ever rewound with a `carryBack`. */
  get underLock(): boolean {
    return this.lock !== undefined || (this.parent?.underLock ?? false);
  }

  /** The `GameClock` of each child that has a name, in their order in a tie. */
  get namedChildren(): ReadOnlyMap<object> {
    this.childrenByName ??= new ReadOnlyMap();
    return this.childrenByName;
  }

  /** The handles of the pending timers that have a key, in their order in a tie. */
  get keyedTimers(): ReadOnlyMap<object> {
    this.timersByKey ??= new ReadOnlyMap();
    return this.timersByKey;
  }

  /** The handles of the saved motions that have a key. */
  get keyedMotions(): ReadOnlyMap<object> {
    this.motionsByKey ??= new ReadOnlyMap();
    return this.motionsByKey;
  }

  /** This clock and every clock below it, parents first. */
  subtree(): ClockState[] {
    const clocks: ClockState[] = [this];
    for (const clock of clocks) for (const child of clock.children ?? []) clocks.push(child);
    return clocks;
  }

  /**
   * Runs `operation(...args)` as an operation. Errors that no handler takes are held back until the outermost operation
   * ends. User code must run inside an operation.
   */
  collectErrors<Args extends unknown[]>(operation: (...args: Args) => void, ...args: Args): void {
    this.tree.errors.collect(operation, ...args);
  }

  /** Runs user code as an operation, and reports what it throws or its promise rejects with. */
  guard(callback: () => unknown): void {
    this.tree.errors.begin();
    try {
      this.watch(callback(), callback);
    } catch (error) {
      this.report(error);
    } finally {
      this.tree.errors.end();
    }
  }

  /** Takes what `callback` has returned. If that is a promise and it rejects, the error is reported. */
  watch(result: unknown, callback: object, system?: object): void {
    if (result !== undefined) watchResult(this, result, callback, system);
  }

  /** Notes an error for the nearest `onError`, which gets it at the next `flushErrors` or end of an operation. */
  report(error: unknown, system?: object): void {
    this.tree.errors.report(error, () => {
      for (const handler of this.errorHandlers) {
        try {
          return handler(error, { clock: this.owner, system } as never);
        } catch (thrown) {
          error = thrown;
        }
      }
      throw error;
    });
  }

  /** Passes the reported errors to their handlers. Call it after a callback has thrown, once the task is in order again. */
  flushErrors(): void {
    this.tree.errors.flush();
  }

  /** Lets `change` alter the clock's speed from this instant on. The map's anchor is at this instant when it is called. */
  changeSpeed(change: (map: TimeMap) => void): void {
    this.time.rebase();
    change(this.time.map);
    this.updateParentEntry();
  }

  /** Makes the clock lose the time until its parent reads `parentTime`. Unlike a hold, this does not show to users. */
  standStillUntil(parentTime: number): void {
    if (!this.disposed) this.changeSpeed((map) => map.standStillUntil(parentTime));
  }

  /** Throws an error that names the clock, or else the nearest named one above it, if it is disposed. */
  checkAlive(): void {
    const { disposed, name, nameAbove } = this;
    if (!disposed) return;
    if (name !== undefined) throw new Error(`The clock ${show(name)} is disposed`);
    throw new Error(`This clock${nameAbove === undefined ? '' : `, below ${show(nameAbove)},`} is disposed`);
  }

  /** Makes an entry that is due after `delay`. Throws if the clock is disposed or the tree is full. */
  add(payload: Payload, delay: number): number {
    if (this.disposed) this.checkAlive();
    const entry = this.pool.acquire(payload);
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

  /** Frees the entry. `parentEntry` stays as it is, because one empty wake-up is cheaper than moving it each time. */
  release(entry: number): void {
    this.detach(entry);
    this.pool.release(entry);
  }

  /** False while the entry is firing and has not been armed again. */
  isQueued(entry: number): boolean {
    return this.pool.place(entry) !== Entry.Detached;
  }

  /** Sets `parentEntry` for the next wake at the clock's present speed, and does the same further up the tree. */
  updateParentEntry(): void {
    const { parent, parentEntry } = this;
    this.armedFor = this.queue.nextWake;
    if (parent === undefined) {
      this.tree.onSooner?.();
      return;
    }
    parent.queue.remove(parentEntry);
    this.pool.setDeadline(parentEntry, this.time.toParentTime(this.armedFor));
    parent.insert(parentEntry);
    parent.updateParentEntry();
  }

  /** From the highest entry down. That visits memory in order, and freed entries are then handed out in order again. */
  tasks(): Task<never>[] {
    const tasks: Task<never>[] = [];
    for (const entry of new Int32Array(this.queue.toArray()).sort().reverse()) {
      const payload = this.pool.payload(entry) as Payload;
      if (typeof payload !== 'function' && !(payload instanceof ClockState)) tasks.push(payload);
    }
    return tasks;
  }

  dropPlainTimers(): void {
    const { pool } = this;
    const entries = this.queue.toArray().filter((entry) => typeof pool.payload(entry) === 'function');
    this.timerBatch.droppedIds = entries.map((entry) => pool.idOf(entry));
    this.timerBatch = { clock: this, droppedIds: undefined };
    for (const entry of entries) this.release(entry);
  }

  /** Cancels the plain timers, and then drops the tasks in firing order. Timers that their callbacks set are kept. */
  dropAll(disposing: boolean): void {
    const { pool } = this;
    this.dropPlainTimers();
    const tasks = this.tasks().sort((a, b) => (pool.precedes(a.entry, b.entry) ? -1 : 1));
    // By id, because one task's callback may end another task, or start it again.
    for (const [index, id] of tasks.map(({ entry }) => pool.idOf(entry)).entries())
      if (pool.entryOf(id) !== Entry.None) this.guard(() => tasks[index].drop(disposing));
  }

  /**
   * Stops the time, leaves the parent and refuses new entries. The clock stays in its tree until the outermost
   * operation ends, so code that is still running on this clock can release its entry and report its errors.
   */
  close(): void {
    this.disposed = true;
    this.time.freeze();
    this.parent?.release(this.parentEntry);
    this.parent?.unlistChild(this);
    this.parent = undefined;
    this.tree.errors.afterOperation.push(() => {
      emptyTree ??= new ClockTree();
      this.tree = this.time.tree = emptyTree;
      this.pool = emptyTree.pool;
      this.queue = new TimerQueue(emptyTree.pool);
    });
  }

  /** Takes a new child, and notes whether it is a part of the game's set-up. */
  addChild(child: ClockState): void {
    this.listChild(child);
    if (child.name === undefined) return;
    // A locked clock begins at a time of its own, and not at `start`.
    if (this.lock === undefined ? this.now !== this.time.start : this.tree.advanceCount > 0) return;
    this.setUpNames ??= new Set();
    this.setUpNames.add(child.name);
    child.isSetUp = !this.wasSavedOrLoaded;
  }

  /** Puts a child last among the children. */
  listChild(child: ClockState): void {
    this.children ??= new Set();
    this.children.add(child);
    if (child.name !== undefined) ReadOnlyMap.put(this.namedChildren, child.name, child.owner);
  }

  unlistChild(child: ClockState): void {
    this.children?.delete(child);
    if (child.name !== undefined) ReadOnlyMap.remove(this.namedChildren, child.name);
  }

  /** The lag in the milliseconds of `clock`, which is this clock or its parent. */
  private lagIn(clock: ClockState | undefined): number {
    const { lagOf, backlogOf, phase } = this.tree;
    const lag = lagOf === undefined || phase !== Phase.Idle ? 0 : lagOf(this as never, clock !== this);
    return backlogOf === undefined ? lag : lag + backlogOf(clock as never);
  }

  protected enqueueIn(entry: number, delay: number): void {
    const now = this.time.now;
    const deadline = now + delay;
    if (delay >= MIN_DELAY && deadline > now && !this.tree.skipping) this.pool.setDeadline(entry, deadline);
    else this.setLimitedDeadline(entry, delay);
    this.enqueue(entry);
  }

  /**
   * A callback that sets itself again with a delay of 0 would fire for ever in one move. `ZeroDelays` counts such
   * timers, and holds them back past a limit. A step that skips may cover hours, so there every delay is counted.
   */
  private setLimitedDeadline(entry: number, delay: number): void {
    const { now, tree } = this;
    const isZero = !(delay >= MIN_DELAY && now + delay > now);
    const deadline = isZero ? now : now + delay;
    const counts = tree.phase === Phase.Firing && (isZero || deadline <= this.endOfMove);
    this.pool.setDeadline(entry, !counts || tree.zeroDelays.admit(entry, this) ? deadline : Infinity);
  }

  private detach(entry: number): void {
    const { zeroDelays } = this.tree;
    if (this.isQueued(entry)) this.queue.remove(entry);
    if (zeroDelays.active) zeroDelays.forget(entry);
  }

  private enqueue(entry: number): void {
    this.insert(entry);
    if (this.queue.nextWake < this.armedFor) this.updateParentEntry();
  }

  private insert(entry: number): void {
    // An entry that comes a rounding error after a tie must still join it, as it would after a load.
    const afterTie = this.pool.deadline(entry) - this.tiesJoinedAt;
    if (afterTie > 0 && afterTie < MIN_DELAY) this.tiesJoinedAt = -Infinity;
    const { queue } = this;
    const { now } = this.time;
    if (now >= queue.needsTimeAt) queue.setTime(now);
    queue.add(entry);
  }
}
