import { badType, checkFunction, checkNonNegative } from '../checks/arguments.js';
import { ACTIVITY, type Activity } from '../motion/activity.js';
import type { Timeline } from '../motion/timeline.js';
import type { Tween } from '../motion/tween.js';
import type { Coroutine } from './spawn.js';

const MAX_DEPTH = 256;

/** What a coroutine can yield: milliseconds, nothing for the next advance, or something that ends. */
export type Wait =
  | number
  | undefined
  | Condition
  | Group
  | Tween
  | Timeline
  | Coroutine
  | Script<unknown>
  | PromiseLike<unknown>;

/** What a generator function returns when it is written as a coroutine. */
export type Script<Result = void> = Generator<Wait, Result, unknown>;

/** What `until` returns. */
export class Condition {
  readonly #test: () => unknown;

  constructor(test: () => unknown) {
    this.#test = test;
  }

  /** @internal */
  test(): unknown {
    const test = this.#test;
    return test();
  }
}

/** What `all` and `race` return. */
export class Group {
  /** @internal */
  readonly kind: 'all' | 'race';
  /** @internal */
  readonly waits: readonly Wait[];

  readonly #depth: number = 1;

  constructor(kind: 'all' | 'race', waits: readonly Wait[]) {
    if (!Array.isArray(waits)) badType('waits', 'an array', waits);
    this.kind = kind;
    this.waits = Array.from(waits, (wait, index) => checkWait(`waits[${index}]`, wait));
    for (const wait of waits) if (wait instanceof Group) this.#depth = Math.max(this.#depth, wait.#depth + 1);
    if (this.#depth > MAX_DEPTH)
      throw new RangeError(`all and race are nested too deeply: the limit is ${MAX_DEPTH} levels`);
  }
}

/**
 * Waits until `condition` returns something truthy, which the `yield` gives. It is tried at once, and then
 * after each advance in which the clock runs. Throws a `TypeError` unless it is a function.
 */
export function until(condition: () => unknown): Wait {
  return new Condition(checkFunction('condition', condition));
}

/**
 * Waits for all of `waits`. The `yield` gives their results in order. If one fails, the rest are cancelled.
 * Throws a `TypeError` or `RangeError` for anything that cannot be waited for, and past 256 levels of nesting.
 */
export function all(waits: readonly Wait[]): Wait {
  return new Group('all', waits);
}

/**
 * Waits for the first of `waits`, and cancels the rest. The `yield` gives `{ index, value }` of the winner.
 * Throws as `all` does, and a `RangeError` if there are none.
 */
export function race(waits: readonly Wait[]): Wait {
  const group = new Group('race', waits);
  if (waits.length === 0) throw new RangeError('waits must hold at least one wait, got an empty array');
  return group;
}

export function activityOf(wait: unknown): Activity | undefined {
  return (wait as Partial<Activity> | null | undefined)?.[ACTIVITY];
}

export function isScript(value: unknown): value is Script<unknown> {
  return (value as Partial<Record<symbol, unknown>> | null | undefined)?.[Symbol.toStringTag] === 'Generator';
}

export function checkWait(name: string, wait: unknown): Wait {
  if (typeof wait === 'number') return checkNonNegative(name, wait);
  const known =
    wait === undefined ||
    wait instanceof Condition ||
    wait instanceof Group ||
    activityOf(wait) !== undefined ||
    isScript(wait) ||
    typeof (wait as Partial<PromiseLike<unknown>> | null)?.then === 'function';
  if (known) return wait as Wait;
  const expected =
    'milliseconds, nothing, until(), all(), race(), or a tween, timeline, coroutine or promise';
  return badType(name, expected, wait);
}
