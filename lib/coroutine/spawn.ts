import { badType, signalOf } from '../checks/arguments.js';
import { isAsyncFunction } from '../game-clock/callbacks.js';
import { type GameClock, stateOf } from '../game-clock/game-clock.js';
import { TaskHandle, taskOf } from '../game-clock/task.js';
import { RunningCoroutine } from './running-coroutine.js';
import { isScript, type Wait } from './waiting.js';

/** What a generator function returns when it is written as a coroutine. */
export type Script<Result = void> = Generator<Wait, Result, unknown>;

/** Options of `spawn`. */
export interface SpawnOptions {
  /** Cancels the coroutine. If it has already aborted, the script never starts. */
  signal?: AbortSignal;
}

/**
 * A script that is running on a clock. `await` waits for its `finished`, which is true if it returns.
 *
 * `cancel` first cancels what it waits for, and then runs its `finally` blocks, in which a `yield` is an error. A promise
 * that it waits for is ignored. A coroutine that cancels itself runs on to its next `yield`.
 */
export class Coroutine<Result = unknown> extends TaskHandle {
  /** What it returned, once it has. */
  get result(): Result | undefined {
    return (taskOf(this) as RunningCoroutine<Result>).result;
  }
}

/**
 * Runs a generator, or a generator function, on the time of `clock`. It starts at once. What it throws goes to
 * the coroutines that wait for it, or else to the clock's `onError`.
 *
 * Throws a `TypeError` for a bad argument or a generator that was spawned before, an `Error` if the clock is
 * disposed, and a `RangeError` when 256 coroutines are starting one inside another.
 *
 * @example
 * spawn(clock, function* () {
 *   yield tween(clock, gate, { y: 10 }, { duration: 500 });
 *   yield 250;
 *   console.log(clock.now); // 750, at any frame rate.
 * });
 */
export function spawn<Result>(
  clock: GameClock,
  script: Script<Result> | (() => Script<Result>),
  options: SpawnOptions = {},
): Coroutine<Result> {
  const state = stateOf(clock);
  const signal = signalOf(options);
  // An async function is refused without being called, because once started it could not be stopped.
  const generator = typeof script === 'function' && !isAsyncFunction(script) ? script() : script;
  if (!isScript(generator)) badType('script', 'a generator, or a function* that is not async', script);
  return new Coroutine(new RunningCoroutine(state, generator, signal));
}
