import { ErrorCollector, runAndForget } from '../checks/error-collector.js';
import { CompensatedSum } from '../clock/compensated-sum.js';
import { Entry, EntryPool } from '../wheel/pool.js';
import { CallbackList } from './callback-list.js';
import { ZeroDelays } from './zero-delays.js';

/** What the tree is doing. A move is an advance, a step or a rewind, and goes through these phases in order. */
export const enum Phase {
  Idle,
  /** Timers are firing. */
  Firing,
  /** The clocks have their final times. Undos and the `afterMove` list are running. */
  Settling,
  /** The `afterAdvance` list is running. Its members may step and rewind, but not advance. */
  Listening,
}

/** Sees each timer, fixed-rate step and other wake-up of a tree, so that a profiler can tell which clock took the time. */
export interface FireObserver {
  /** Called just before the fire, with its `GameClock`. It must not throw. */
  beforeFire(clock: object): void;
  /** Called just after the fire, even if that threw. It must not throw. Fires of one tree never nest. */
  afterFire(): void;
}

/** What all the clocks of one tree share: the time that advances have added, the storage of their timers, and their errors. */
export class ClockTree {
  /** The root clock's time is derived from this. During a timer's callback it is the moment at which that timer was due. */
  now = 0;
  /** The sum of all advances, which is where the latest one ends. */
  readonly total = new CompensatedSum(0);
  /** Where the present advance, or part of one, ends. */
  end = 0;
  /** Whether a part of the next advance has already been made. */
  begunEarly = false;
  /** How far `now` has moved in the latest advance. */
  moved = 0;
  /** How many advances have begun. */
  advanceCount = 0;
  /** Rises whenever any clock of the tree moves, so that clocks know when a cached time is stale. */
  version = 0;
  phase = Phase.Idle;
  /** The entry that is firing. It is in no queue until it asks for a new time. */
  firing: number = Entry.None;
  /** During a step: the `LocalTime` that is being stepped, and the time at which the step ends. */
  step: { readonly time: object; readonly end: number } | undefined = undefined;
  /** True during a step in which whatever repeats fires once, and skips the rest of its fires. */
  skipping = false;
  /** True during a `catchUp`, in which no system steps. */
  catchingUp = false;

  /** `ClockState` knows what the payloads are. */
  readonly pool = new EntryPool<object>();
  readonly zeroDelays = new ZeroDelays();

  /** Each of these runs once, when the next move begins. */
  readonly beforeMove: (() => void)[] = [];
  /** Runs after each move of any clock in the tree. It gets the state of the clock that was stepped or rewound. */
  readonly afterMove = new CallbackList<object | undefined>();
  /** Runs last in each advance. */
  readonly afterAdvance = new CallbackList();
  /** Each of these runs once, when the timers of the present move have fired. Add to it only while they are firing. */
  readonly afterTimers: (() => void)[] = [];
  /** The `TweenTable`, once something has moved. */
  tweenTable: object | undefined = undefined;
  fireObserver: FireObserver | undefined = undefined;
  /** Gets the state of each clock whose own pause, hold or scale of 0 ends. */
  resumeObserver: ((clock: never) => void) | undefined = undefined;
  /** Set by a running loop between two frames. It gives the `lag` or `parentLag` of a clock's state. */
  lagOf: ((clock: never, inParentTime: boolean) => number) | undefined = undefined;
  /** Set when a wait or a task resolves its promise, so that code is about to go on after an `await`. The loop clears it. */
  resolvedPromise = false;
  /** Set while a clock has yet to catch up with the present after a load. What it gives is added to a clock's `lag`. */
  backlogOf: ((clock: never) => number) | undefined = undefined;
  /** Set by a loop that sleeps until the root's `armedFor`. It is called when something may now be due sooner. */
  onSooner: (() => void) | undefined = undefined;
  readonly errors = new ErrorCollector();

  /** Whether a move has not yet reached its listeners. Until then no clock may be stepped or loaded. */
  get moving(): boolean {
    return this.phase === Phase.Firing || this.phase === Phase.Settling;
  }

  /** Begins a move, which is also an operation. Pass the result to `endMove`, in a `finally` block. */
  beginMove(phase: Phase): Phase {
    const outerPhase = this.phase;
    this.phase = phase;
    this.errors.begin();
    this.runBeforeMove();
    return outerPhase;
  }

  runBeforeMove(): void {
    if (this.beforeMove.length > 0) this.errors.collect(runAndForget, this.beforeMove);
  }

  /** Runs what follows every move, once the clocks have their final times. */
  settle(top?: object): void {
    if (this.zeroDelays.active) this.zeroDelays.releaseHeldBack();
    this.settleTimers();
    if (this.afterMove.size > 0) this.afterMove.run(top);
  }

  /** Lets the timers that were skipping fire again. */
  settleTimers(): void {
    this.phase = Phase.Settling;
    if (this.afterTimers.length > 0) runAndForget(this.afterTimers);
  }

  endMove(outerPhase: Phase): void {
    this.phase = outerPhase;
    this.errors.end();
  }
}
