import { checkFunction } from '../checks/arguments.js';
import { isAsyncFunction } from '../game-clock/callbacks.js';
import { taskOf } from '../game-clock/task.js';
import type { Timer } from '../game-clock/timer.js';
import type { Spring } from '../motion/spring.js';
import type { Timeline } from '../motion/timeline.js';
import type { Tween } from '../motion/tween.js';
import type { GameEvent } from './game-event.js';
import { conditionOf, groupOf, isThenable, type WaitCondition } from './waiting.js';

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
  | Tween
  | Spring<never>
  | Timeline
  | Coroutine
  | Script<unknown>
  | PromiseLike<unknown>;

/** What a generator function returns when it is written as a coroutine. */
export type Script<Result = void> = Generator<Wait, Result, unknown>;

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
  return conditionOf((): unknown => {
    const value = condition();
    return isThenable(value) && taskOf(value) === undefined ? refusePromise() : value;
  });
}

function refusePromise(): never {
  throw new TypeError(
    'condition must not be an async function or return a promise; to wait for a promise, yield the promise',
  );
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

/** A script that is running on a clock. `await` waits for its `finished`. */
export interface Coroutine<Result = unknown> extends Disposable, PromiseLike<boolean> {
  /** True until it returns, throws or is cancelled. */
  readonly active: boolean;
  /** What it returned, once it has. */
  readonly result: Result | undefined;
  /** Resolves with true when it returns, and with false when it is cancelled or throws. Never rejects. */
  readonly finished: Promise<boolean>;
  /**
   * Cancels what it waits for, and then runs its `finally` blocks, in which a `yield` is an error. A promise that it waits
   * for is ignored. A coroutine that cancels itself runs on to its next `yield`. Returns whether it was active.
   */
  cancel(): boolean;
  /** The same as `cancel`, with no result. */
  dispose(): void;
}
