import { show } from '../checks/arguments.js';
import { abortForDisposal, disposalController } from './disposal.js';
import { LocalTime } from './local-time.js';
import { NamedQueues } from './named-queues.js';
import { putInMap, ReadOnlyMap, removeFromMap } from './read-only-map.js';
import { type ClockErrorHandler, Schedule } from './schedule.js';
import { ClockTree } from './tree.js';

/** The most levels below the root. Reading a clock recurses through them, so the stack sets a limit. */
export const MAX_DEPTH = 256;
export const MAX_SCALE = 1e9;

/** Something that a rewind must undo. */
export interface Undo {
  /** The `moveCount` at which it was done. The highest is undone first. */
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

export interface RewindListener {
  rewound(rewind: Rewind): void;
}

/** The checked options of a clock. */
export interface ClockSettings {
  readonly timeScale: number;
  readonly start: number;
  readonly undoSpan: number;
  readonly name?: string;
  readonly onError?: ClockErrorHandler;
}

/** One clock in a tree. The members without a comment are those of `ClockState`, and are described there. */
export class ClockState {
  readonly time: LocalTime;
  readonly schedule: Schedule;
  readonly name: string | undefined;
  /** How many levels it is below the root. */
  readonly depth: number;
  undoSpan: number;
  /** Undefined for a root, and once the clock is disposed. */
  parent: ClockState | undefined;
  /** In the order in which their timers fire in a tie. */
  children: Set<ClockState> | undefined = undefined;
  /** Whether `pause()` has stopped it. */
  paused = false;
  /** Whether its time comes from a source, so that users may not change it. */
  follows = false;
  underLock: boolean;
  /** Whether a load must not dispose it. */
  required = false;
  firesOnCancel = true;
  /** Loaded tasks that wait for code to ask for them by name. */
  placeholders: NamedQueues<object> | undefined = undefined;

  private holds = 0;
  private childrenByName: ReadOnlyMap<object> | undefined = undefined;
  private timersByKey: ReadOnlyMap<object> | undefined = undefined;
  private controller: AbortController | undefined = undefined;
  private rewindListeners: Set<RewindListener> | undefined = undefined;

  constructor(
    schedule: Schedule,
    { name, undoSpan, onError }: Omit<ClockSettings, 'timeScale' | 'start'>,
    parent?: ClockState,
  ) {
    this.time = schedule.time;
    this.schedule = schedule;
    this.undoSpan = undoSpan;
    this.name = name;
    this.parent = parent;
    this.underLock = parent?.underLock ?? false;
    this.depth = parent === undefined ? 0 : parent.depth + 1;
    if (onError !== undefined) schedule.onError = chainHandlers(onError, schedule.onError);
  }

  /** Makes the root of a new tree. `owner` is its public object. */
  static createRoot(owner: object, settings: ClockSettings): ClockState {
    const tree = new ClockTree();
    const time = new LocalTime(tree.time, undefined, settings.start, settings.timeScale);
    return new ClockState(new Schedule(tree, time, undefined, owner), settings);
  }

  get owner(): object {
    return this.schedule.owner;
  }

  /** The public objects of the children that have a name, in their order in a tie. */
  get namedChildren(): ReadOnlyMap<object> {
    this.childrenByName ??= new ReadOnlyMap();
    return this.childrenByName;
  }

  get keyedTimers(): ReadOnlyMap<object> {
    this.timersByKey ??= new ReadOnlyMap();
    return this.timersByKey;
  }

  /** Made on demand, because most clocks never need it. */
  get signal(): AbortSignal {
    if (this.controller === undefined) {
      this.controller = disposalController();
      if (this.disposed) abortForDisposal(this.controller);
    }
    return this.controller.signal;
  }

  /** Whether a pause or a hold is stopping this clock itself. */
  get pausedOrHeld(): boolean {
    return this.paused || this.holds > 0;
  }

  get now(): number {
    return this.time.now;
  }

  get scale(): number {
    return this.time.scale;
  }

  get delta(): number {
    return this.disposed ? 0 : this.time.delta;
  }

  get endOfMove(): number {
    return this.time.endOfMove;
  }

  get tree(): ClockTree {
    return this.schedule.tree;
  }

  get speed(): number {
    return this.time.speed;
  }

  get ranInAdvance(): boolean {
    return !this.time.stopped || this.delta > 0;
  }

  get disposed(): boolean {
    return this.schedule.closed;
  }

  /** Holds back the errors that are reported until the matching `endOperation`. Call that in a `finally` block. */
  beginOperation(): void {
    this.tree.beginOperation();
  }

  /** If this ends the outermost operation, passes its errors to their handlers, and throws those that have none. */
  endOperation(): void {
    this.tree.endOperation();
  }

  collectErrors<Args extends unknown[]>(operation: (...args: Args) => void, ...args: Args): void {
    this.schedule.tree.collectErrors(operation, ...args);
  }

  guard(callback: () => unknown): void {
    this.collectErrors(runAndReport, this, callback);
  }

  report(error: unknown, origin?: object): void {
    this.schedule.report(error, origin);
  }

  watch(result: unknown, origin?: object): void {
    this.schedule.watch(result, origin);
  }

  /** Makes a clock below this one. Throws if this one is disposed, the name is taken, or the tree is full or too deep. */
  createChild(owner: object, settings: ClockSettings): ClockState {
    const { tree } = this.schedule;
    const { name } = settings;
    if (this.depth === MAX_DEPTH)
      throw new RangeError(`Clocks are nested too deeply: the limit is ${MAX_DEPTH} levels`);
    if (name !== undefined && this.namedChildren.has(name))
      throw new RangeError(`This clock already has a child with the name ${show(name)}`);
    const time = new LocalTime(tree.time, this.time, settings.start, settings.timeScale);
    const child = new ClockState(new Schedule(tree, time, this.schedule, owner), settings, this);
    this.addChild(child);
    return child;
  }

  /** Puts a child last in a tie. Its caller must then update the child's entry in this clock's queue. */
  putChildLast(child: ClockState): void {
    this.removeChild(child);
    this.addChild(child);
    this.schedule.armLastIn(child.schedule.parentEntry, Infinity);
  }

  private addChild(child: ClockState): void {
    this.children ??= new Set();
    this.children.add(child);
    if (child.name !== undefined) putInMap(this.namedChildren, child.name, child.owner);
  }

  private removeChild(child: ClockState): void {
    this.children?.delete(child);
    if (child.name !== undefined) removeFromMap(this.namedChildren, child.name);
  }

  /** Calls `visit` with this clock and every clock below it, parents first. */
  visitSubtree(visit: (node: ClockState) => void): void {
    const nodes: ClockState[] = [this];
    for (const node of nodes) {
      visit(node);
      for (const child of node.children ?? []) nodes.push(child);
    }
  }

  /** Returns this clock. Throws if it follows a source. */
  unlessFollowing(): this {
    if (!this.follows) return this;
    throw new Error(
      'This clock follows a source, so only a child of it can be paused, scaled, stepped, rewound or loaded',
    );
  }

  /** Changes the scale linearly over `ms` of the parent's time. */
  rampTo(scale: number, ms: number): void {
    const resumes = scale > 0 && this.time.scale === 0 && !this.follows;
    this.time.rampTo(scale, ms);
    this.schedule.updateParentEntry();
    if (resumes) this.schedule.tree.resumeObserver?.(this.owner);
  }

  /** Adds a hold, or with -1 removes one. */
  changeHolds(change: 1 | -1): void {
    this.holds += change;
    this.setPaused(this.paused);
  }

  /** The clock runs while it is neither paused nor held. A disposed clock stays stopped. */
  setPaused(paused: boolean): void {
    this.paused = paused;
    const running = !this.pausedOrHeld;
    if (this.disposed || this.time.running === running) return;
    this.time.setRunning(running);
    this.schedule.updateParentEntry();
    if (running) this.schedule.tree.resumeObserver?.(this.owner);
  }

  addRewindListener(listener: RewindListener): void {
    this.rewindListeners ??= new Set();
    this.rewindListeners.add(listener);
  }

  removeRewindListener(listener: RewindListener): void {
    this.rewindListeners?.delete(listener);
  }

  announceRewind(rewind: Rewind): void {
    for (const listener of this.rewindListeners ?? []) listener.rewound(rewind);
  }

  addPlaceholder(name: string, task: object): void {
    this.placeholders ??= new NamedQueues();
    this.placeholders.add(name, task);
  }

  takePlaceholder(name: string): object | undefined {
    return this.placeholders?.take(name);
  }

  /** Cancels what the clock itself owns, except for the tasks that outlive a `clear`. */
  clear(): void {
    this.collectErrors(() => this.schedule.dropAll(false));
  }

  /** Ends the clock and those below it. The tasks of the deepest clocks end first. */
  dispose(fireOnCancel: boolean = true): void {
    if (this.disposed) return;
    if (!fireOnCancel) this.visitSubtree((node) => Object.assign(node, { firesOnCancel: false }));
    this.collectErrors(() => {
      this.leaveTree();
      this.endContents();
    });
  }

  /** The first half of `dispose`. It runs no user code, which might otherwise dispose the parent as well. */
  leaveTree(): void {
    this.schedule.close();
    this.parent?.removeChild(this);
    this.parent = undefined;
  }

  /** The second half of `dispose`. */
  endContents(): void {
    if (this.controller !== undefined) abortForDisposal(this.controller);
    for (const child of this.children ?? []) child.dispose();
    this.schedule.dropAll(true);
  }
}

/** Returns a handler that calls `inner`, and passes what that throws to `outer`. */
function chainHandlers(inner: ClockErrorHandler, outer: ClockErrorHandler | undefined): ClockErrorHandler {
  if (outer === undefined) return inner;
  return (error: unknown, clock: object, system: object | undefined): void => {
    try {
      inner(error, clock, system);
    } catch (thrown) {
      outer(thrown, clock, system);
    }
  };
}

function runAndReport(node: ClockState, callback: () => unknown): void {
  try {
    node.watch(callback());
  } catch (error) {
    node.report(error);
  }
}
