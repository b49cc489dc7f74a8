import { badType, checkFunction, checkNonNegative } from '../checks/arguments.js';
import { watchOfPlainTimer } from '../game-clock/plain-timer.js';
import { isAsyncFunction } from '../game-clock/promises.js';
import { taskOf } from '../game-clock/task.js';
import type { EndWatch, Timer } from '../game-clock/timer.js';
import { watchOfTimer } from '../game-clock/timer-task.js';
import type { Spring } from '../motion/spring.js';
import type { Timeline } from '../motion/timeline.js';
import type { Tween } from '../motion/tween.js';
import { GameEvent } from './game-event.js';

const MAX_DEPTH = 256;

/** What a coroutine can yield: milliseconds, nothing for the next advance, or something that ends. */
export type Wait =
  | number
  | undefined
  | WaitCondition
  | WaitGroup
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

/** What `until` returns. It has no members; a coroutine yields it. */
export class WaitCondition {
  readonly #test: () => unknown;

  /** @internal */
  constructor(test: () => unknown) {
    this.#test = test;
  }

  /** @internal */
  static testOf(condition: WaitCondition): () => unknown {
    return condition.#test;
  }
}

/** What `all` and `race` return. It has no members; a coroutine yields it. */
export class WaitGroup {
  readonly #kind: 'all' | 'race';
  readonly #waits: readonly Wait[];
  readonly #depth: number = 1;

  /** @internal */
  constructor(kind: 'all' | 'race', waits: readonly Wait[]) {
    if (!Array.isArray(waits)) badType('waits', 'an array', waits);
    this.#kind = kind;
    this.#waits = Array.from(waits, (wait, index) => checkWait(`waits[${index}]`, wait));
    for (const wait of waits)
      if (wait instanceof WaitGroup) this.#depth = Math.max(this.#depth, wait.#depth + 1);
    if (this.#depth > MAX_DEPTH)
      throw new RangeError(`all and race are nested too deeply: the limit is ${MAX_DEPTH} levels`);
  }

  /** @internal */
  static contentsOf(group: WaitGroup): { kind: 'all' | 'race'; waits: readonly Wait[] } {
    return { kind: group.#kind, waits: group.#waits };
  }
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
  return new WaitCondition((): unknown => {
    const value = condition();
    return isThenable(value) && taskOf(value) === undefined ? refusePromise() : value;
  });
}

function refusePromise(): never {
  throw new TypeError(
    'condition must not be an async function or return a promise; to wait for a promise, yield the promise',
  );
}

function isThenable(value: unknown): boolean {
  return typeof (value as Partial<PromiseLike<unknown>> | null)?.then === 'function';
}

/**
 * Waits for all of `waits`. The `yield` gives their results in order. If one fails, the rest are cancelled.
 * Throws a `TypeError` or `RangeError` for anything that cannot be waited for, and past 256 levels of nesting.
 *
 * @example
 * yield all([tween(clock, door, { y: 10 }, { duration: 500 }), 800]);
 */
export function all(waits: readonly Wait[]): Wait {
  return new WaitGroup('all', waits);
}

/**
 * Waits for the first of `waits`, and cancels the rest. The `yield` gives `{ index, value }` of the winner.
 * Throws as `all` does, and a `RangeError` if there are none.
 *
 * @example
 * yield race([until(() => boss.health <= 0), 30_000]);
 */
export function race(waits: readonly Wait[]): Wait {
  const group = new WaitGroup('race', waits);
  if (waits.length === 0) throw new RangeError('waits must hold at least one wait, got an empty array');
  return group;
}

export function isScript(value: unknown): value is Script<unknown> {
  return (value as Partial<Record<symbol, unknown>> | null | undefined)?.[Symbol.toStringTag] === 'Generator';
}

/** How to wait for `value`, if it is a timer. */
export function timerWatchOf(value: unknown): EndWatch | undefined {
  return typeof value === 'object' && value !== null
    ? (watchOfPlainTimer(value) ?? watchOfTimer(value))
    : undefined;
}

/** Returns `wait`. Throws a `TypeError` or `RangeError` unless a coroutine can yield it. */
export function checkWait(name: string, wait: unknown): Wait {
  if (typeof wait === 'number') return checkNonNegative(name, wait);
  const known =
    wait === undefined ||
    wait instanceof WaitCondition ||
    wait instanceof WaitGroup ||
    taskOf(wait) !== undefined ||
    isScript(wait) ||
    wait instanceof GameEvent ||
    timerWatchOf(wait) !== undefined ||
    isThenable(wait);
  if (known) return wait as Wait;
  const expected =
    'milliseconds, nothing, until(), all(), race(), or an event, timer, tween, spring, timeline, coroutine or promise';
  return badType(name, expected, wait);
}

/** A script that is running on a clock. `await` waits for its `finished`. */
export interface Coroutine<Result = unknown> extends Disposable, PromiseLike<boolean> {
  /** True until it returns, throws or is cancelled. */
  readonly active: boolean;
  /** What it returned, once it has. */
  readonly result: Result | undefined;
  /** Resolves with true when it returns, and with false when it is cancelled or throws. Never rejects. */
  readonly finished: Promise<boolean>;
  /** Cancels what it waits for, and then runs its `finally` blocks. Returns whether it was active. */
  cancel(): boolean;
  /** The same as `cancel`, with no result. */
  dispose(): void;
}
