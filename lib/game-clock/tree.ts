import { ErrorCollector } from '../checks/error-collector.js';
import { EntryPool } from '../wheel/pool.js';
import { CallbackList } from './callback-list.js';
import { TreeTime } from './tree-time.js';
import { ZeroDelays } from './zero-delays.js';

/** What the tree is doing. A move goes through these in order, and skips those that it does not need. */
const enum Phase {
  Idle,
  /** Timers are firing. */
  Firing,
  /** The clocks have their final times. Undos and the `afterMove` list are running. */
  Settling,
  /** The `afterAdvance` list is running. Its members may step and rewind, but not advance. */
  Listening,
}

/** The three ways in which game time changes. */
export type Move = 'advance' | 'step' | 'rewind';

/** Sees each timer, fixed-rate step and other wake-up of a tree, so that a profiler can tell which clock took the time. */
export interface FireObserver {
  /** Called just before the fire, with its `GameClock`. It must not throw. */
  beforeFire(clock: object): void;
  /** Called just after the fire, even if that threw. It must not throw. Fires of one tree never nest. */
  afterFire(): void;
}

/** Takes an error to its handler, or throws it. */
type Delivery = (error: unknown) => void;

/** What all the clocks of one tree share: their time base, the storage of their timers, and their errors. */
export class ClockTree {
  readonly time = new TreeTime();
  /** `Schedule` knows what the payloads are. */
  readonly pool = new EntryPool<object>();
  readonly zeroDelays = new ZeroDelays();
  readonly afterMove = new CallbackList();
  readonly afterAdvance = new CallbackList();
  /**
   * The time that each paused plain timer has left, by entry. No key is ever deleted, because in V8 deleting and setting
   * one key again and again is slow in a large `Map`. Entries are reused, so the map is never larger than the pool.
   */
  pausedEntries: Map<number, number | undefined> | undefined = undefined;
  fireObserver: FireObserver | undefined = undefined;
  /** True during a step in which each repeat fires once and skips the rest. */
  skipping = false;
  resumeObserver: ((clock: object) => void) | undefined = undefined;

  private phase = Phase.Idle;
  private readonly errors = new ErrorCollector<Delivery>((error, deliver) => deliver(error));
  private readonly afterTimersActions: (() => void)[] = [];
  private readonly cleanups: (() => void)[] = [];

  /** Whether a move has not yet reached its listeners. Until then no clock may be stepped, saved or loaded. */
  get moving(): boolean {
    return this.phase === Phase.Firing || this.phase === Phase.Settling;
  }

  get firing(): boolean {
    return this.phase === Phase.Firing;
  }

  /** Whether a move has work to do even if no timer is due. */
  get hasWorkAfterTimers(): boolean {
    return this.afterMove.size > 0 || this.afterAdvance.size > 0 || this.zeroDelays.active;
  }

  /** Throws if the move cannot begin in the present phase. */
  checkCanBegin(move: Move): void {
    if (this.phase === Phase.Idle) return;
    if (move === 'advance') throw new Error('advance cannot be called during an advance, step or rewind');
    if (this.moving)
      throw new Error(`${move} cannot be called from a timer's callback, while time is moving`);
  }

  /** Runs a move that may begin: first `moveClocks(subject)`, then all that follows a move, then the error handler. */
  runMove<Subject>(move: Move, moveClocks: (subject: Subject) => void, subject: Subject): void {
    this.collectErrors(ClockTree.runPhases<Subject>, this, move, moveClocks, subject);
  }

  /** Runs `action` once, when the timers of the present move have fired. Call it only while they are firing. */
  afterTimers(action: () => void): void {
    this.afterTimersActions.push(action);
  }

  /** Runs `operation(...args)`. Errors that are reported meanwhile are delivered when the outermost operation ends. */
  collectErrors<Args extends unknown[]>(operation: (...args: Args) => void, ...args: Args): void {
    this.beginOperation();
    try {
      operation(...args);
    } finally {
      this.endOperation();
    }
  }

  get advanceCount(): number {
    return this.time.advanceCount;
  }

  beginOperation(): void {
    this.errors.begin();
  }

  endOperation(): void {
    try {
      this.errors.end();
    } finally {
      if (this.cleanups.length > 0 && !this.errors.collecting) runAndForget(this.cleanups);
    }
  }

  /** Runs `cleanup` when the outermost `collectErrors` ends. Call it only inside one. */
  afterOperation(cleanup: () => void): void {
    this.cleanups.push(cleanup);
  }

  report(error: unknown, deliver: Delivery): void {
    this.errors.report(error, deliver);
  }

  // Static, so that a frame allocates no closure.
  private static runPhases<Subject>(
    tree: ClockTree,
    move: Move,
    moveClocks: (subject: Subject) => void,
    subject: Subject,
  ): void {
    const outerPhase = tree.phase;
    try {
      tree.phase = move === 'rewind' ? Phase.Settling : Phase.Firing;
      moveClocks(subject);
      tree.phase = Phase.Settling;
      if (tree.zeroDelays.active) tree.zeroDelays.releaseHeldBack();
      if (tree.afterTimersActions.length > 0) runAndForget(tree.afterTimersActions);
      if (tree.afterMove.size > 0) tree.afterMove.run();
      tree.phase = Phase.Listening;
      if (move === 'advance' && tree.afterAdvance.size > 0) tree.afterAdvance.run();
    } finally {
      tree.phase = outerPhase;
    }
  }
}

function runAndForget(actions: (() => void)[]): void {
  for (const action of actions.splice(0)) action();
}
