// How each kind of wait is begun and stopped.
import { badType, checkFunction, checkNonNegative, isThenable } from '../checks/arguments.js';
import { visitAll } from '../checks/error-collector.js';
import { isAsyncFunction } from '../game-clock/callbacks.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { Listener, Task, type TaskHandle, taskOf } from '../game-clock/task.js';
import { Timer, taskOfTimer } from '../game-clock/timer.js';
import { GameEvent } from './game-event.js';
import type { RunningCoroutine as Waiter } from './running-coroutine.js';
import type { Script } from './spawn.js';

/**
 * What a coroutine can yield. Anything else throws at the `yield`. A coroutine does not resume while its clock is paused.
 *
 * | Yield | Resumes | The `yield` gives |
 * | --- | --- | --- |
 * | A number | After that many milliseconds of its clock | Nothing |
 * | Nothing | At the end of the next advance | The clock's `delta` |
 * | A tween, spring or timeline | When it ends. A timeline that was never played is played | Whether it completed |
 * | A `GameEvent` | At the game time of its next `emit` | The emitted value |
 * | A timer | When it is cancelled, or at its last fire | Whether it fired |
 * | A coroutine or generator | When it ends. A generator is spawned on the same clock | Its result; `undefined` if cancelled |
 * | A promise | At the start of the first advance after it settles | Its value. A rejection is thrown |
 * | `until`, `all` or `race` | As those functions say | |
 */
export type Wait =
  | number
  | undefined
  | WaitCondition
  | GameEvent<never>
  | Timer
  | TaskHandle
  | Script<unknown>
  | PromiseLike<unknown>;

/** A task or a timer. */
export type Cancellable = Pick<Task, 'active' | 'cancel'>;

/** Ends a wait early. It adds the tweens and coroutines that it was waiting for, for the caller to cancel. */
export type StopWaiting = (abandoned: Cancellable[]) => void;

/** Ends a wait with the value that the `yield` gives. */
type Done = (value: unknown) => void;

/** Begins a wait. `done` is called at most once, maybe before this returns, and never after the stop. */
export type BeginWait = (waiter: Waiter, done: Done) => StopWaiting;

const MAX_DEPTH = 256;

let partsOf: (condition: WaitCondition) => { begin: BeginWait; depth: number };

/** What `until`, `all` and `race` return. It has no members; a coroutine yields it. */
export class WaitCondition {
  readonly #begin: BeginWait;
  /** How many levels of `all` and `race` it has. */
  readonly #depth: number;

  static {
    partsOf = (condition: WaitCondition) => ({ begin: condition.#begin, depth: condition.#depth });
  }

  /** @internal */
  constructor(begin: BeginWait, depth: number) {
    this.#begin = begin;
    this.#depth = depth;
  }
}

/** A wait for a number of milliseconds inside `all` or `race`. */
class Delay extends Task {
  constructor(
    clock: ClockState,
    ms: number,
    private readonly done: Done,
  ) {
    super(clock);
    this.start(clock.lag + ms);
  }

  override get description(): string {
    return 'a coroutine';
  }

  override fire(): void {
    this.end(true);
    this.done(undefined);
  }
}

const nothingToStop: StopWaiting = (): void => {};

/** Returns how to begin `wait`. Throws a `TypeError` or `RangeError` unless a coroutine can yield it. */
export function prepareWait(name: string, wait: unknown): BeginWait {
  if (wait instanceof WaitCondition) return partsOf(wait).begin;
  if (wait instanceof GameEvent) return (waiter, done) => waiter.inbox.wait(wait, done);
  if (wait instanceof Timer) return (waiter, done) => waitForTimer(wait, waiter, done);
  const task = taskOf(wait);
  if (task !== undefined) return (waiter, done) => waitForTask(task, waiter, done);
  if (wait === undefined) return ifAlive(waitForAdvance);
  if (isScript(wait)) return ifAlive((waiter, done) => waitForTask(waiter.spawn(wait), waiter, done));
  if (isThenable(wait)) return (waiter, done) => waitForPromise(wait, waiter, done);
  const expected =
    'milliseconds, nothing, until(), all(), race(), or an event, timer, tween, spring, timeline, coroutine or promise';
  const ms = typeof wait === 'number' ? checkNonNegative(name, wait) : badType(name, expected, wait);
  return ifAlive(({ clock }, done) => {
    const delay = new Delay(clock, ms, done);
    return (): void => void delay.cancel();
  });
}

export function isScript(value: unknown): value is Generator<unknown, unknown, unknown> {
  return (value as Partial<Record<symbol, unknown>> | null | undefined)?.[Symbol.toStringTag] === 'Generator';
}

/** An earlier member of a group may have disposed the clock, and then nothing new can start on it. */
function ifAlive(begin: BeginWait): BeginWait {
  return (waiter, done) => (waiter.clock.disposed ? nothingToStop : begin(waiter, done));
}

function waitForTimer(timer: Timer, { clock }: Waiter, done: Done): StopWaiting {
  const task = taskOfTimer(timer);
  let delay: Delay | undefined;
  // The timer's clock is in the middle of a change, where the `finally` blocks of a race's losers must not run.
  const onEnd = (): void => {
    const fired = task.completed;
    if (!clock.disposed) delay = new Delay(clock, 0, () => done(fired));
  };
  if (task.active && !task.completed) task.onEnd(onEnd);
  else onEnd();
  return (abandoned: Cancellable[]): void => {
    task.offEnd(onEnd);
    if (delay === undefined) abandoned.push(timer);
    else delay.cancel();
  };
}

function waitForAdvance(waiter: Waiter, done: Done): StopWaiting {
  const { clock } = waiter;
  const { advanceCount } = clock.tree;
  const hasAdvanced = (): boolean => clock.tree.advanceCount > advanceCount;
  return poll(waiter, hasAdvanced, () => done(clock.delta));
}

/**
 * Waits until `condition` returns something truthy, which the `yield` gives. It is tried at once, and then
 * after each advance in which the clock runs. Throws a `TypeError` unless it is a function, and for an `async`
 * function, whose promise would always count as true. If it returns a promise, the `yield` throws that error.
 *
 * @example
 * yield until(() => boss.health <= 0);
 */
export function until(condition: () => unknown): Wait {
  if (isAsyncFunction(checkFunction('condition', condition))) refusePromise();
  const test = (): unknown => {
    const value = condition();
    return isThenable(value) && taskOf(value) === undefined ? refusePromise() : value;
  };
  const begin: BeginWait = (waiter, done) => {
    const value = test();
    if (value) done(value);
    // The condition is user code, which may have disposed the clock.
    return value || waiter.clock.disposed ? nothingToStop : poll(waiter, test, done);
  };
  return new WaitCondition(ifAlive(begin), 0);
}

function refusePromise(): never {
  throw new TypeError(
    'condition must not be an async function or return a promise; to wait for a promise, yield the promise',
  );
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
  if (task === waiter) throw new Error('A coroutine cannot wait for itself');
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

type PromiseWait = { readonly waiter: Waiter; readonly done: Done };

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
    visitAll(waits, end);
  };
  promiseWaits.set(promise, waits);
  promise.then(
    (value) => settle(({ done }) => done(value)),
    (error) => settle(({ waiter }) => waiter.reject(error)),
  );
  return waits;
}

/**
 * Waits for all of `waits`. The `yield` gives their results in order. If one fails, the rest are cancelled.
 * Throws a `TypeError` or `RangeError` for anything that cannot be waited for, and past 256 levels of nesting.
 *
 * @example
 * yield all([tween(clock, door, { y: 10 }, { duration: 500 }), 800]);
 */
export function all(waits: readonly Wait[]): Wait {
  return groupOf('all', waits);
}

/**
 * Waits for the first of `waits`, and cancels the rest. The `yield` gives `{ index, value }` of the winner.
 * Throws as `all` does, and a `RangeError` if there are none.
 *
 * @example
 * yield race([until(() => boss.health <= 0), 30_000]);
 */
export function race(waits: readonly Wait[]): Wait {
  const group = groupOf('race', waits);
  if (waits.length === 0) throw new RangeError('waits must hold at least one wait, got an empty array');
  return group;
}

/** Checks the members of an `all` or a `race`. */
function groupOf(kind: 'all' | 'race', members: readonly unknown[]): WaitCondition {
  if (!Array.isArray(members)) badType('waits', 'an array', members);
  const waits = Array.from(members, (wait, index) => ({ wait, begin: prepareWait(`waits[${index}]`, wait) }));
  let depth = 1;
  for (const wait of members)
    if (wait instanceof WaitCondition) depth = Math.max(depth, partsOf(wait).depth + 1);
  if (depth > MAX_DEPTH)
    throw new RangeError(`all and race are nested too deeply: the limit is ${MAX_DEPTH} levels`);
  return new WaitCondition((waiter, done) => waitForGroup(kind, waits, waiter, done), depth);
}

type Member = { readonly wait: unknown; readonly begin: BeginWait };

function waitForGroup(kind: 'all' | 'race', waits: Member[], waiter: Waiter, done: Done): StopWaiting {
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

  for (const [index, { wait, begin }] of waits.entries()) {
    // A failure must not skip the later members, or nothing would cancel them.
    try {
      // A race that is already won must not use up a value that is kept for the next wait.
      if (winner !== undefined && wait instanceof GameEvent) waiter.inbox.renew(wait);
      else stops.push(begin(waiter, (value) => memberDone(index, value)));
    } catch (error) {
      waiter.fail(error);
    }
  }
  allBegun = true;
  if (pending <= 0) finish();
  return stop;
}
