import type { ErrorSink } from '../game-clock/error-sink.js';
import type { ClockNode } from '../game-clock/node.js';
import type { Rostered } from '../game-clock/roster.js';
import { Activity } from '../motion/activity.js';
import type { Coroutine } from './spawn.js';
import { begin, ranInAdvance, type Stop, type Waiter } from './waiting.js';
import { checkWait, type Script } from './waits.js';

/** Coroutines that are starting one inside another. Each takes some of the stack. */
const MAX_NESTING = 256;

/** The error that ended a coroutine. */
interface Failure {
  readonly error: unknown;
  /** Whether a parent, or else the clock, has been given it. */
  heard: boolean;
}

const enum Outcome {
  Pending,
  Value,
  Error,
}

/** Two coroutines on one generator would each take some of its waits. */
const spawned = new WeakSet<Script<unknown>>();
let nesting = 0;
/** Run when the innermost running coroutine has reached its next wait. */
let afterStep: (() => void)[] | undefined;

/**
 * A coroutine. A sleeping one is an entry in its clock's queue and nothing more. Whatever else it waits for
 * makes that entry due at once, so it only ever runs on its own clock's time, never on another's stack, and
 * the clock's limits on zero delays cover every endless loop.
 */
export class Routine<Result = unknown> extends Activity implements Coroutine<Result>, Waiter, Rostered {
  seat = -1;
  result: Result | undefined = undefined;

  #script: Script<Result> | undefined;
  #stop: Stop | undefined;
  #outcome = Outcome.Pending;
  #value: unknown;
  #failure: Failure | undefined;
  /** The advance in which it last made a bare `yield`. */
  #epoch = 0;
  #running = false;

  constructor(node: ClockNode, script: Script<Result>, signal?: AbortSignal) {
    super(node);
    if (nesting === MAX_NESTING)
      throw new RangeError(`Coroutines start one another too deeply: the limit is ${MAX_NESTING} levels`);
    if (spawned.has(script))
      throw new TypeError('This generator has been spawned before; call its function again for a new one');
    this.#script = script;
    this.open();
    spawned.add(script);
    this.cancelOn(signal);
    if (this.active) this.#step();
  }

  fire(): void {
    this.#step();
  }

  run(): void {
    if (this.node.tree.epoch === this.#epoch || !ranInAdvance(this.node)) return;
    this.#value = this.node.clock.delta;
    this.#step();
  }

  cancel(): boolean {
    if (!this.active) return false;
    this.cancelAll([this]);
    return true;
  }

  spawn(script: Script<unknown>): Activity {
    return new Routine(this.node, script);
  }

  hear(activity: Activity, done: (value: unknown) => void): void {
    if (!(activity instanceof Routine)) {
      done(activity.completed);
    } else if (activity.#failure === undefined) {
      done(activity.result);
    } else if (this.reject(activity.#failure.error)) {
      activity.#failure.heard = true;
    }
  }

  reject(error: unknown): boolean {
    return this.#settle(Outcome.Error, error);
  }

  fail(error: unknown): void {
    if (!this.reject(error)) this.node.report(error);
  }

  flush(): void {
    if (this.active && this.#outcome !== Outcome.Pending) this.#step();
  }

  /** Cancels these and all that they wait for, innermost first. It is a loop, as a chain may be of any length. */
  cancelAll(activities: Activity[]): void {
    if (activities.length === 0) return;
    const { errors } = this.node.tree;
    const endings: (() => void)[] = [];
    errors.open();
    for (const activity of activities) {
      if (!activity.active) continue;
      endings.push(activity instanceof Routine ? activity.#abandon(activities) : () => activity.cancel());
    }
    for (const ending of endings.reverse()) {
      try {
        ending();
      } catch (error) {
        errors.report(error, this.node.clock);
      }
    }
    errors.close();
  }

  /** Runs the script up to its next wait. */
  #step(): void {
    const { errors } = this.node.tree;
    const outer = afterStep;
    errors.open();
    nesting++;
    afterStep = undefined;
    this.#running = true;
    this.#resume(errors);
    this.#running = false;
    if (!this.active) this.#unwind(errors);
    const actions = afterStep as (() => void)[] | undefined;
    afterStep = outer;
    nesting--;
    try {
      if (actions !== undefined) for (const action of actions) action();
      if (this.#failure !== undefined) this.#reportUnlessHeard(this.#failure, errors);
    } finally {
      errors.close();
    }
  }

  #resume(errors: ErrorSink): void {
    const script = this.#script as Script<Result>;
    this.park();
    if (this.#stop !== undefined || this.seat >= 0) this.cancelAll(this.#leaveWait([]));
    if (!this.active) return;
    const failed = this.#outcome === Outcome.Error;
    const value = this.#value;
    this.#outcome = Outcome.Pending;
    this.#value = undefined;
    let next: IteratorResult<unknown, Result>;
    try {
      next = failed ? script.throw(value) : script.next(value);
    } catch (error) {
      if (this.active) this.#end({ error, heard: false }, errors);
      else errors.report(error, this.node.clock);
      return;
    }
    if (!this.active) return;
    if (next.done) {
      this.result = next.value;
      this.#end(undefined, errors);
    } else {
      this.#wait(next.value);
    }
  }

  #wait(wait: unknown): void {
    const { node } = this;
    if (typeof wait === 'number' && wait >= 0) {
      this.#wakeIn(wait);
    } else if (wait === undefined) {
      this.#epoch = node.tree.epoch;
      node.tree.listeners.add(this);
    } else {
      const done = (value: unknown): void => void this.#settle(Outcome.Value, value);
      try {
        this.#stop = begin(checkWait('A yielded value', wait), this, done);
      } catch (error) {
        this.fail(error);
      }
      // A condition or a child may have cancelled it before there was a wait to stop.
      if (!this.active) this.cancelAll(this.#leaveWait([]));
    }
  }

  /** Ends the wait, unless something else has. */
  #settle(outcome: Outcome, value: unknown): boolean {
    if (!this.active || this.#outcome !== Outcome.Pending) return false;
    this.#outcome = outcome;
    this.#value = value;
    this.#wakeIn(0);
    return true;
  }

  /** In a tie it comes after all that was set before, such as a tween it started. The entry must be parked. */
  #wakeIn(ms: number): void {
    this.node.tree.pool.renewOrder(this.entry);
    this.node.armIn(this.entry, ms);
  }

  #leaveWait(abandoned: Activity[]): Activity[] {
    this.node.tree.listeners.remove(this);
    this.#stop?.(abandoned);
    this.#stop = undefined;
    return abandoned;
  }

  #end(failure: Failure | undefined, errors: ErrorSink): void {
    this.#failure = failure;
    this.#script = undefined;
    this.close(failure === undefined);
    this.announce(errors);
  }

  /** Stops it without running any of its code, and returns the rest of the cancellation. */
  #abandon(abandoned: Activity[]): () => void {
    const { errors } = this.node.tree;
    this.#leaveWait(abandoned);
    this.close(false);
    return (): void => {
      // A running generator cannot be ended, so one that cancels itself goes on to its next `yield`.
      if (!this.#running) this.#unwind(errors);
    };
  }

  /** Runs the `finally` blocks of a cancelled script. */
  #unwind(errors: ErrorSink): void {
    const script = this.#script;
    const unheard = this.#outcome === Outcome.Error;
    const value = this.#value;
    if (script === undefined) return;
    this.#script = this.#value = undefined;
    errors.open();
    if (unheard) errors.report(value, this.node.clock);
    try {
      if (!script.return(undefined as Result).done)
        script.throw(new Error('A cancelled coroutine cannot yield'));
    } catch (error) {
      errors.report(error, this.node.clock);
    }
    this.announce(errors);
    errors.close();
  }

  /** One that fails as it is spawned has no parent yet, so the spawning coroutine gets until its next wait. */
  #reportUnlessHeard(failure: Failure, errors: ErrorSink): void {
    const report = (): void => {
      if (!failure.heard) errors.report(failure.error, this.node.clock);
    };
    if (nesting === 0) {
      report();
    } else {
      afterStep ??= [];
      afterStep.push(report);
    }
  }
}
