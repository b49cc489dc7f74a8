// How each kind of wait is begun and stopped.
import { ErrorCollector } from '../checks/error-collector.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { Listener, type Task, TimelessTask, taskOf } from '../game-clock/task.js';
import type { EndWatch, Timer } from '../game-clock/timer.js';
import { type EventInbox, GameEvent } from './game-event.js';
import { isScript, type Script, timerWatchOf, type Wait, WaitCondition, WaitGroup } from './waits.js';

/** A task or a timer. */
export type Cancellable = Pick<Task, 'active' | 'cancel'>;

/** Ends a wait early. It adds the tweens and coroutines that it was waiting for, for the caller to cancel. */
export type StopWaiting = (abandoned: Cancellable[]) => void;

/** Ends a wait with the value that the `yield` gives. */
type Done = (value: unknown) => void;

/** The coroutine that waits. */
export interface Waiter {
  readonly clock: ClockState;
  readonly inbox: EventInbox;
  /** Starts a coroutine on the same clock. */
  spawn(script: Script<unknown>): Task;
  /** Makes the `yield` throw, unless the wait is over. Returns whether it did. */
  reject(error: unknown): boolean;
  /** Passes the result of a task that has ended to `done`, or rejects the wait with the task's error. */
  takeResult(task: Task, done: Done): void;
  /** Rejects the wait. If the wait is over, it gives the error to the clock. */
  fail(error: unknown): void;
  /** If the wait is over, resumes right now instead of among the timers of the next advance. */
  resumeIfReady(): void;
  /** Cancels the tasks and all that they wait for, innermost first. */
  cancelAll(tasks: Cancellable[]): void;
}

/** A wait for a number of milliseconds inside `all` or `race`. */
class Delay extends TimelessTask {
  readonly #done: Done;

  constructor(clock: ClockState, ms: number, done: Done) {
    super(clock);
    this.#done = done;
    this.start(clock.lag + ms);
  }

  override get description(): string {
    return 'a coroutine';
  }

  override fire(): void {
    this.end(true);
    this.#done(undefined);
  }
}

const nothingToStop: StopWaiting = (): void => {};

/** Begins a checked wait. `done` is called at most once, maybe before this returns, and never after the stop. */
export function beginWait(wait: Wait, waiter: Waiter, done: Done): StopWaiting {
  const { clock } = waiter;
  if (wait instanceof WaitGroup) return waitForGroup(wait, waiter, done);
  const task = taskOf(wait);
  if (task !== undefined) return waitForTask(task, waiter, done);
  if (wait instanceof GameEvent) return waiter.inbox.wait(wait, done);
  const watch = timerWatchOf(wait);
  if (watch !== undefined) return waitForTimer(wait as Timer, watch, waiter, done);
  if (typeof wait === 'number' || wait === undefined || wait instanceof WaitCondition || isScript(wait)) {
    // An earlier member of a group may have disposed the clock, and then nothing new can start on it.
    if (clock.disposed) return nothingToStop;
    if (typeof wait === 'number') return waitForTime(wait, waiter, done);
    if (wait === undefined) return waitForAdvance(waiter, done);
    if (wait instanceof WaitCondition) return waitForCondition(wait, waiter, done);
    return waitForTask(waiter.spawn(wait), waiter, done);
  }
  return waitForPromise(wait as PromiseLike<unknown>, waiter, done);
}

function waitForTime(ms: number, { clock }: Waiter, done: Done): StopWaiting {
  const delay = new Delay(clock, ms, done);
  return (): void => void delay.cancel();
}

function waitForTimer(timer: Timer, watch: EndWatch, { clock }: Waiter, done: Done): StopWaiting {
  let delay: Delay | undefined;
  // The timer's clock is in the middle of a change, where the `finally` blocks of a race's losers must not run.
  const stopWatching = watch((fired: boolean): void => {
    if (!clock.disposed) delay = new Delay(clock, 0, () => done(fired));
  });
  return (abandoned: Cancellable[]): void => {
    stopWatching();
    if (delay === undefined) abandoned.push(timer);
    else delay.cancel();
  };
}

function waitForAdvance(waiter: Waiter, done: Done): StopWaiting {
  const { clock } = waiter;
  const { advanceCount } = clock.tree;
  return poll(
    waiter,
    () => clock.tree.advanceCount > advanceCount,
    () => done(clock.delta),
  );
}

function waitForCondition(condition: WaitCondition, waiter: Waiter, done: Done): StopWaiting {
  const test = WaitCondition.testOf(condition);
  const value = test();
  if (value) done(value);
  // The condition is user code, which may have disposed the clock.
  return value || waiter.clock.disposed ? nothingToStop : poll(waiter, test, done);
}

/** Calls `test` after each advance that reaches the clock, until it returns something truthy. */
function poll(waiter: Waiter, test: () => unknown, done: Done): StopWaiting {
  const { clock } = waiter;
  const listener = new Listener(clock, clock.tree.afterAdvance, () => {
    if (!clock.ranInAdvance) return;
    try {
      const value = test();
      if (!value || !listener.active) return;
      done(value);
    } catch (error) {
      waiter.fail(error);
    }
    listener.cancel();
    waiter.resumeIfReady();
  });
  return (): void => void listener.cancel();
}

function waitForTask(task: Task, waiter: Waiter, done: Done): StopWaiting {
  if (task === (waiter as object)) throw new Error('A coroutine cannot wait for itself');
  task.beforeWait();
  let waiting = true;
  const onEnd = (): void => {
    if (waiting) waiter.takeResult(task, done);
    waiting = false;
  };
  if (task.active) task.onEnd(onEnd);
  else onEnd();
  return (abandoned: Cancellable[]): void => {
    if (waiting) abandoned.push(task);
    waiting = false;
    task.offEnd(onEnd);
  };
}

/** A coroutine's wait for a promise. */
interface PromiseWait {
  readonly waiter: Waiter;
  readonly done: Done;
}

/** A callback cannot be taken off a promise. So each pending promise gets one, which serves all of its waits. */
const promiseWaits = new WeakMap<Promise<unknown>, Set<PromiseWait>>();

function waitForPromise(thenable: PromiseLike<unknown>, waiter: Waiter, done: Done): StopWaiting {
  const promise = Promise.resolve(thenable);
  const waits = promiseWaits.get(promise) ?? listenTo(promise);
  const wait = { waiter, done };
  waits.add(wait);
  return (): void => void waits.delete(wait);
}

// A function of its own, so that the promise's callbacks capture no coroutine.
function listenTo(promise: Promise<unknown>): Set<PromiseWait> {
  const waits = new Set<PromiseWait>();
  const settle = (end: (wait: PromiseWait) => void): void => {
    promiseWaits.delete(promise);
    const errors = new ErrorCollector();
    errors.collect(() => {
      for (const wait of waits) errors.guard(() => end(wait));
    });
  };
  promiseWaits.set(promise, waits);
  promise.then(
    (value) => settle(({ done }) => done(value)),
    (error) => settle(({ waiter }) => waiter.reject(error)),
  );
  return waits;
}

function waitForGroup(group: WaitGroup, waiter: Waiter, done: Done): StopWaiting {
  const { kind, waits } = WaitGroup.contentsOf(group);
  const results: unknown[] = waits.map(() => undefined);
  const stops: StopWaiting[] = [];
  let winner: { index: number; value: unknown } | undefined;
  let pending = kind === 'all' ? waits.length : 1;
  let allBegun = false;

  const stop = (abandoned: Cancellable[]): void => {
    for (const each of stops.splice(0)) each(abandoned);
  };
  const finish = (): void => {
    const losers: Cancellable[] = [];
    stop(losers);
    done(winner ?? results);
    waiter.cancelAll(losers);
  };
  const memberDone = (index: number, value: unknown): void => {
    results[index] = value;
    if (kind === 'race') winner ??= { index, value };
    if (--pending === 0 && allBegun) finish();
  };

  for (const [index, wait] of waits.entries()) {
    // A failure must not skip the later members, or nothing would cancel them.
    try {
      // A race that is already won must not use up a value that is kept for the next wait.
      if (winner !== undefined && wait instanceof GameEvent) waiter.inbox.renew(wait);
      else stops.push(beginWait(wait, waiter, (value) => memberDone(index, value)));
    } catch (error) {
      waiter.fail(error);
    }
  }
  allBegun = true;
  if (pending <= 0) finish();
  return stop;
}
