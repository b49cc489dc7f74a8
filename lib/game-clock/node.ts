import { Entry } from '../wheel/pool.js';
import { TimerQueue } from '../wheel/queue.js';
import type { GameClock } from './game-clock.js';
import { TimeMap } from './time-map.js';
import type { Tree } from './tree.js';

/** A delay under this many milliseconds counts as zero. */
export const MIN_DELAY = 1e-3;

/**
 * Whatever a clock owns. Each task has an entry in the clock's queue, at `Infinity` while it waits for
 * no time, so that `clear` and `dispose` find everything in one place.
 */
export interface Task {
  /** Its deadline has come. Its entry is out of the queue, and it must arm or release it. */
  fire(): void;
  /** Its clock is being cleared or disposed. It releases its entry, unless it outlives a mere `clear`. */
  drop(disposing: boolean): void;
}

/** A task that must hear of rewinds. */
export interface Rewindable {
  /** The clock's `now` has gone back from `before`. What must be undone is added to `undos`. */
  rewound(undos: Undo[], before: number): void;
}

export interface Undo {
  /** The tree's `version` when it was done. The highest is undone first. */
  readonly doneAt: number;
  readonly run: () => void;
}

/** What an entry stands for: a plain timer's callback, a task, or a child clock's next event. */
export type Payload = ((cancelled: boolean) => void) | Task | ClockNode;

/**
 * The workings of one `GameClock`. It derives its time from its parent's on demand, and holds one entry in
 * its parent's queue for its own next event. So an idle clock costs nothing per frame.
 */
export class ClockNode {
  tree: Tree;
  parent: ClockNode | undefined;
  queue: TimerQueue;
  children: Set<ClockNode> | undefined = undefined;
  rewindables: Set<Rewindable> | undefined = undefined;
  /** This clock's entry in its parent's queue. */
  proxy = Entry.None;
  /** The time on this clock for which `proxy` is set. No entry is due before it, though none need be due then. */
  armedFor = Infinity;
  disposed = false;
  readonly clock: GameClock;
  readonly map: TimeMap;
  readonly start: number;
  readonly undoSpan: number;

  private cachedNow: number;
  private cachedParentNow: number;
  private version: number;
  /** The advance in which the map last changed, and how far this clock and its parent had moved in it by then. */
  private epoch: number;
  private movedBefore = 0;
  private parentMoved: number;

  constructor(
    clock: GameClock,
    tree: Tree,
    parent: ClockNode | undefined,
    start: number,
    scale: number,
    undoSpan: number,
  ) {
    this.clock = clock;
    this.tree = tree;
    this.parent = parent;
    this.queue = new TimerQueue(tree.pool);
    this.start = this.cachedNow = start;
    this.undoSpan = undoSpan;
    this.cachedParentNow = this.parentNow;
    this.version = tree.version;
    this.epoch = tree.epoch;
    this.parentMoved = parent?.moved ?? tree.moved;
    this.map = new TimeMap(this.cachedParentNow, start, scale);
    if (parent === undefined) return;
    this.proxy = parent.own(this);
    parent.children ??= new Set();
    parent.children.add(this);
  }

  get now(): number {
    if (this.version !== this.tree.version) this.refresh();
    return this.cachedNow;
  }

  get parentNow(): number {
    return this.parent === undefined ? this.tree.time : this.parent.now;
  }

  /** How far the clock has moved in the latest advance, steps and rewinds aside. */
  get moved(): number {
    const parentMoved = this.parent?.moved ?? this.tree.moved;
    if (this.epoch !== this.tree.epoch) return this.map.travelDuring(parentMoved, this.parentNow);
    return this.movedBefore + this.map.travelDuring(parentMoved - this.parentMoved, this.parentNow);
  }

  /** When the queue next needs attention, in the parent's time. */
  get nextWake(): number {
    const { map, parentNow } = this;
    // A time that the clock has reached can map to before now: by a rounding error, or by much near a ramp's stop.
    return map.stoppedAt(parentNow) ? Infinity : Math.max(map.parentTimeOf(this.queue.bound), parentNow);
  }

  /** Sets the time outright. Mapping a due time to the parent and back rounds it: `3 / 0.7 * 0.7 < 3`. */
  pin(time: number, parentTime: number): void {
    this.cachedNow = time;
    this.cachedParentNow = parentTime;
    this.version = this.tree.version;
  }

  /** Anchors the map at this instant, so that a change to it leaves the past alone. `rearm` after the change. */
  rebase(): void {
    this.movedBefore = this.moved;
    this.parentMoved = this.parent?.moved ?? this.tree.moved;
    this.epoch = this.tree.epoch;
    this.map.rebase(this.parentNow, this.now);
  }

  /** Sets this clock's entry in its parent for its next event, and so on up the tree. */
  rearm(): void {
    this.armedFor = this.queue.bound;
    const parent = this.parent;
    if (parent === undefined) return;
    parent.queue.remove(this.proxy);
    this.tree.pool.setDeadline(this.proxy, this.nextWake);
    parent.insert(this.proxy);
    parent.rearm();
  }

  /** Takes an entry, not yet in the queue. Throws if the clock is disposed or the tree is full. */
  acquire(payload: Payload): number {
    if (this.disposed) throw new Error('This clock is disposed');
    return this.tree.pool.acquire(payload);
  }

  /** Takes an entry that waits for no time. */
  own(payload: Payload): number {
    const entry = this.acquire(payload);
    this.armAt(entry, Infinity);
    return entry;
  }

  /** Makes the entry due after `delay`, minding the limits on chains of zero delays. */
  armIn(entry: number, delay: number): void {
    const now = this.now;
    const deadline = now + delay;
    if (delay >= MIN_DELAY && deadline > now) this.armAt(entry, deadline);
    else this.armNow(entry);
  }

  /** Makes the entry due at `deadline`, which must not have passed. */
  armAt(entry: number, deadline: number): void {
    this.detach(entry);
    this.tree.pool.setDeadline(entry, deadline);
    this.enqueue(entry);
  }

  /** The time until the entry is due. */
  remaining(entry: number): number {
    return this.tree.zeroDelays.holdsBack(entry) ? 0 : Math.max(this.tree.pool.deadline(entry) - this.now, 0);
  }

  /** Gives the entry up. The proxy is left as it is: waking early for nothing is cheaper than moving it each time. */
  release(entry: number): void {
    this.detach(entry);
    this.tree.pool.release(entry);
  }

  watchRewinds(task: Rewindable): void {
    this.rewindables ??= new Set();
    this.rewindables.add(task);
  }

  /** Passes on an error that one of this clock's callbacks threw. */
  report(error: unknown): void {
    this.tree.errors.report(error, this.clock);
  }

  /** Runs a callback and passes on its error, to this tree even if the callback disposes the clock. */
  attempt(callback: () => void): void {
    const { errors } = this.tree;
    try {
      callback();
    } catch (error) {
      errors.report(error, this.clock);
    }
  }

  private refresh(): void {
    const parentNow = this.parentNow;
    this.version = this.tree.version;
    if (parentNow === this.cachedParentNow) return;
    this.cachedParentNow = parentNow;
    // Never below a pinned time, which may be a rounding error ahead of the map.
    this.cachedNow = Math.max(this.cachedNow, this.map.timeAt(parentNow));
  }

  private armNow(entry: number): void {
    const { firing, zeroDelays, pool } = this.tree;
    this.detach(entry);
    pool.setDeadline(entry, !firing || zeroDelays.admit(entry, this) ? this.now : Infinity);
    this.enqueue(entry);
  }

  private detach(entry: number): void {
    const { pool, zeroDelays } = this.tree;
    if (pool.place(entry) !== Entry.Detached) this.queue.remove(entry);
    if (zeroDelays.active) zeroDelays.forget(entry);
  }

  private enqueue(entry: number): void {
    this.insert(entry);
    if (this.queue.bound < this.armedFor) this.rearm();
  }

  private insert(entry: number): void {
    if (this.now >= this.queue.tendAt) this.queue.tend(this.now);
    this.queue.add(entry);
  }
}
