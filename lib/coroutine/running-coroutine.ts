import type { ClockState } from '../game-clock/clock-state.js';
import { MIN_DELAY, periodsBefore, TOLERANCE } from '../game-clock/precision.js';
import { type Rewind, Task } from '../game-clock/task.js';
import { EventInbox } from './game-event.js';
import { type Cancellable, prepareWait, type StopWaiting } from './waiting.js';

/** A generator. What it yields is checked each time. */
type Script<Result> = Generator<unknown, Result, unknown>;

/** The most coroutines that may be starting one inside another. Each takes some of the stack. */
const MAX_NESTING = 256;

/** The error that ended a coroutine. */
interface Failure {
  readonly error: unknown;
  /** The clock of the coroutine that failed. */
  readonly clock: ClockState;
  /** Whether the error has been thrown into a coroutine that waited for this one. */
  delivered: boolean;
}

/** How the present wait has ended. */
const enum Outcome {
  Pending,
  Value,
  Error,
}

/** Two coroutines on one generator would each take some of its waits. */
const spawned = new WeakSet<Script<unknown>>();

/** The innermost coroutine on the call stack. A script calls `spawn` itself, so this is how a child finds it. */
let executing: RunningCoroutine | undefined;

/**
 * A coroutine. When its wait ends, it asks its clock to wake it at once instead of resuming right there. So it only
 * runs on its own clock's time, never on another coroutine's stack, and the clock's limits on zero delays stop
 * every endless loop.
 */
export class RunningCoroutine<Result = unknown> extends Task {
  result: Result | undefined = undefined;

  #script: Script<Result> | undefined;
  #stopWaiting: StopWaiting | undefined;
  #inbox: EventInbox | undefined;
  #outcome = Outcome.Pending;
  #value: unknown;
  #failure: Failure | undefined;
  /** Coroutines that failed inside this one's present step. The script may still yield them and catch the errors. */
  #innerFailures: Failure[] | undefined;
  /** The advance in which it last made a bare `yield`. */
  #yieldedInAdvance = 0;
  /** Its place among the coroutines on the call stack, from 1. It is 0 while its script is not executing. */
  #depth = 0;
  /** The milliseconds of its latest wait for a time. If it waits for as long twice in a row, it counts as repeating. */
  #delay = Number.NaN;
  #repeats = false;

  /** Runs the script up to its first wait. */
  constructor(clock: ClockState, script: Script<Result>, signal?: AbortSignal) {
    super(clock);
    if (executing !== undefined && executing.#depth >= MAX_NESTING)
      throw new RangeError(`Coroutines start one another too deeply: the limit is ${MAX_NESTING} levels`);
    if (spawned.has(script))
      throw new TypeError('This generator has been spawned before; call its function again for a new one');
    this.#script = script;
    this.start();
    spawned.add(script);
    this.cancelOn(signal);
    if (this.active) clock.collectErrors(() => this.#step());
  }

  override get description(): string {
    return 'a coroutine';
  }

  get inbox(): EventInbox {
    this.#inbox ??= new EventInbox(() => this.#outcome !== Outcome.Pending);
    return this.#inbox;
  }

  override fire(): void {
    this.#step();
  }

  override rewound({ carryBack }: Rewind): void {
    const { wakeTime } = this;
    if (!(this.#repeats && wakeTime < Infinity && this.#stopWaiting === undefined)) return;
    this.wakeAt(wakeTime - carryBack(wakeTime - this.#delay, this.#delay));
  }

  protected override get hearsRewinds(): boolean {
    return this.clock.underLock;
  }

  /** Ends a bare `yield`. */
  override run(): void {
    const { clock } = this;
    if (clock.tree.advanceCount === this.#yieldedInAdvance || !clock.ranInAdvance) return;
    this.#value = clock.delta;
    this.#step();
  }

  override cancel(): boolean {
    if (!this.active) return false;
    this.cancelAll([this]);
    return true;
  }

  /** Starts a coroutine on the same clock. */
  spawn(script: Script<unknown>): Task {
    return new RunningCoroutine(this.clock, script);
  }

  /** Passes the result of a task that has ended to `done`, or rejects the wait with the task's error. */
  takeResult(task: Task, done: (value: unknown) => void): void {
    if (!(task instanceof RunningCoroutine)) {
      done(task.completed);
    } else if (task.#failure === undefined) {
      done(task.result);
    } else if (this.reject(task.#failure.error)) {
      task.#failure.delivered = true;
    }
  }

  /** Makes the `yield` throw, unless the wait is over. Returns whether it did. */
  reject(error: unknown): boolean {
    return this.#settle(Outcome.Error, error);
  }

  /** Rejects the wait. If the wait is over, it gives the error to the clock. */
  fail(error: unknown): void {
    if (!this.reject(error)) this.clock.report(error);
  }

  /** If the wait is over, resumes right now instead of among the timers of the next advance. */
  resumeIfReady(): void {
    if (this.active && this.#outcome !== Outcome.Pending) this.#step();
  }

  /** Cancels the tasks and all that they wait for, innermost first. */
  cancelAll(tasks: Cancellable[]): void {
    if (tasks.length === 0) return;
    const endings: (() => void)[] = [];
    this.clock.collectErrors(() => {
      // `tasks` grows while it is read. This is a loop and not a recursion, because a chain may be of any length.
      for (const task of tasks)
        if (task.active)
          endings.push(task instanceof RunningCoroutine ? task.#abandon(tasks) : () => task.cancel());
      for (const ending of endings.reverse()) this.clock.guard(ending);
    });
  }

  /** Runs the script up to its next wait. */
  #step(): void {
    const outer = executing;
    this.#depth = outer === undefined ? 1 : outer.#depth + 1;
    executing = this;
    try {
      this.#resume();
      this.#inbox?.sweep(this.active);
      if (!this.active) this.#runFinallyBlocks();
    } finally {
      executing = outer;
      this.#depth = 0;
    }
    if (this.#failure !== undefined || this.#innerFailures !== undefined) this.#reportFailures(outer);
  }

  #resume(): void {
    const script = this.#script as Script<Result>;
    this.wakeAt(Infinity);
    this.leaveList();
    if (this.#stopWaiting !== undefined) this.cancelAll(this.#leaveWait([]));
    if (!this.active) return;
    const failed = this.#outcome === Outcome.Error;
    const value = this.#value;
    this.#outcome = Outcome.Pending;
    this.#value = undefined;
    let next: IteratorResult<unknown, Result>;
    try {
      next = failed ? script.throw(value) : script.next(value);
    } catch (error) {
      if (this.active) this.#finish({ error, clock: this.clock, delivered: false });
      else this.clock.report(error);
      return;
    }
    if (!this.active) return;
    if (next.done) {
      this.result = next.value;
      this.#finish(undefined);
    } else {
      this.#wait(next.value);
    }
  }

  #wait(wait: unknown): void {
    if (typeof wait === 'number' && wait >= 0) {
      const { clock } = this;
      this.#repeats = wait === this.#delay && wait >= MIN_DELAY;
      this.#delay = wait;
      const skipped =
        this.#repeats && clock.tree.skipping
          ? periodsBefore(clock.now, clock.endOfMove + TOLERANCE, wait)
          : 0;
      // Last in a tie, so that a tween of the same length that the script started has completed by then.
      this.wakeLastIn(clock.lag + wait + skipped);
    } else if (wait === undefined) {
      this.#yieldedInAdvance = this.clock.tree.advanceCount;
      this.joinList(this.clock.tree.afterAdvance);
    } else {
      this.#waitForObject(wait);
    }
  }

  #waitForObject(wait: unknown): void {
    const done = (value: unknown): void => void this.#settle(Outcome.Value, value);
    try {
      this.#stopWaiting = prepareWait('A yielded value', wait)(this, done);
    } catch (error) {
      this.fail(error);
    }
    // A condition or a child may have cancelled this coroutine before there was a wait to stop.
    if (!this.active) this.cancelAll(this.#leaveWait([]));
  }

  /** Ends the wait, unless something else has. Returns whether it did. */
  #settle(outcome: Outcome, value: unknown): boolean {
    if (!this.active || this.#outcome !== Outcome.Pending) return false;
    this.#outcome = outcome;
    this.#value = value;
    this.wakeLastIn(this.clock.lag);
    return true;
  }

  /** Stops the wait, and adds the tasks that it was waiting for to `abandoned`. */
  #leaveWait(abandoned: Cancellable[]): Cancellable[] {
    this.#stopWaiting?.(abandoned);
    this.#stopWaiting = undefined;
    return abandoned;
  }

  #finish(failure: Failure | undefined): void {
    this.#failure = failure;
    this.#script = undefined;
    this.end(failure === undefined);
  }

  /** Ends the coroutine without running any of its code, and returns a function that runs its `finally` blocks. */
  #abandon(abandoned: Cancellable[]): () => void {
    this.#leaveWait(abandoned);
    this.#inbox?.sweep(false);
    this.endSilently(false);
    return (): void => {
      // A generator cannot be ended while it executes. A script that cancels itself goes on to its next `yield`.
      if (this.#depth === 0) this.clock.collectErrors(() => this.#runFinallyBlocks());
    };
  }

  #runFinallyBlocks(): void {
    const script = this.#script;
    if (script === undefined) return;
    // An error that was about to be thrown into the script would otherwise be lost.
    if (this.#outcome === Outcome.Error) this.clock.report(this.#value);
    this.#script = this.#value = undefined;
    try {
      if (!script.return(undefined as Result).done)
        script.throw(new Error('A cancelled coroutine cannot yield'));
    } catch (error) {
      this.clock.report(error);
    }
    this.announceEnd();
  }

  /**
   * Gives the clock the errors that no coroutine has received. A coroutine that fails as soon as it is spawned has
   * nothing waiting for it yet, so its error is kept until the `outer` one reaches its next wait.
   */
  #reportFailures(outer: RunningCoroutine | undefined): void {
    const failures = this.#innerFailures ?? [];
    this.#innerFailures = undefined;
    if (this.#failure !== undefined && outer !== undefined) {
      outer.#innerFailures ??= [];
      outer.#innerFailures.push(this.#failure);
    } else if (this.#failure !== undefined) {
      failures.push(this.#failure);
    }
    for (const { error, clock, delivered } of failures) {
      if (!delivered) this.clock.guard(() => clock.report(error));
    }
  }
}
