import { badType, checkOptions, checkSignal } from '../checks/arguments.js';
import { type GameClock, nodeOf } from '../game-clock/game-clock.js';
import { Routine } from './routine.js';
import { isScript, type Script } from './waits.js';

/** Options of `spawn`. */
export interface SpawnOptions {
  /** Cancels the coroutine. With one that has aborted, the script never starts. */
  signal?: AbortSignal;
}

/** A script that is running on a clock. Disposing it cancels it. */
export interface Coroutine<Result = unknown> extends Disposable {
  /** Whether it has yet to end. */
  readonly active: boolean;
  /** What it returned, once it has. */
  readonly result: Result | undefined;
  /** Resolves with true when it returns, and with false when it is cancelled or throws. Never rejects. */
  readonly finished: Promise<boolean>;
  /** Cancels what it waits for, and then runs its `finally` blocks. Returns whether it was active. */
  cancel(): boolean;
}

/**
 * Runs a generator, or a generator function, on the time of `clock`. It starts at once. What it throws goes to
 * the coroutines that wait for it, or else to the clock's `onError`.
 *
 * Throws a `TypeError` for a bad argument or a generator that was spawned before, an `Error` if the clock is
 * disposed, and a `RangeError` when 256 coroutines are starting one inside another.
 */
export function spawn<Result>(
  clock: GameClock,
  script: Script<Result> | (() => Script<Result>),
  options: SpawnOptions = {},
): Coroutine<Result> {
  const node = nodeOf(clock);
  const signal = checkSignal(checkOptions(options, ['signal']).signal);
  // To call an async function would start it, with nothing to stop it by.
  const generator = typeof script === 'function' && !isAsync(script) ? script() : script;
  if (!isScript(generator)) badType('script', 'a generator, or a function* that is not async', script);
  return new Routine(node, generator, signal);
}

function isAsync(script: object): boolean {
  return Reflect.get(script, Symbol.toStringTag) === 'AsyncFunction';
}
