import { badType } from '../checks/arguments.js';
import { type GameClock, nodeOf } from '../game-clock/game-clock.js';
import { Routine } from './routine.js';
import { isScript, type Script } from './waits.js';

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
 * Throws a `TypeError` for a bad argument, an `Error` if the clock is disposed, and a `RangeError` when 256
 * coroutines are starting one inside another.
 */
export function spawn<Result>(
  clock: GameClock,
  script: Script<Result> | (() => Script<Result>),
): Coroutine<Result> {
  const node = nodeOf(clock);
  const generator = typeof script === 'function' ? script() : script;
  if (!isScript(generator)) badType('script', 'a generator, or a function* that is not async', script);
  return new Routine(node, generator);
}
