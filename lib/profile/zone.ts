import { checkFunction, checkPositive } from '../checks/arguments.js';
import type { ProfileRecorder } from './profile-recorder.js';
import type { ZoneStack } from './zone-stack.js';
import { Field, ZoneTotals } from './zone-totals.js';

/** A zone that took longer in one frame than its budget. */
export interface OverBudget {
  /** The zone's name. */
  readonly name: string;
  /** The zone's total time in that frame, in milliseconds. */
  readonly time: number;
  /** The zone's budget, in milliseconds. */
  readonly budget: number;
  /** The index of the frame. */
  readonly frame: number;
}

/**
 * A named part of synchronous code that a {@link Profiler} measures. Zones can be nested up to 256 deep. If a zone is
 * open when a frame ends, its time is divided between the two frames.
 *
 * @example
 * const profiler = new Profiler();
 * const parsing = profiler.zone('parsing');
 * const level = parsing.measure(() => JSON.parse('{ "enemies": 3 }'));
 * profiler.frame();
 * console.log(`Parsing took ${parsing.last} ms`);
 */
export class Zone implements Disposable {
  /** The name that it was made with. */
  declare readonly name: string;
  /** @internal */
  declare readonly totals: ZoneTotals;

  /** @internal */
  declare private readonly stack: ZoneStack;
  readonly #recorder: ProfileRecorder;
  readonly #registry: Map<string, Zone>;

  /** @internal `registry` holds the profiler's zones by name. */
  constructor(name: string, recorder: ProfileRecorder, registry: Map<string, Zone>) {
    // `#` fields would slow down `begin` and `end`: see `ZoneStack`. Properties defined this way are read-only,
    // and only `name` shows in `Object.keys` and `JSON.stringify`.
    Object.defineProperties(this, {
      name: { value: name, enumerable: true },
      totals: { value: new ZoneTotals(name, recorder.frames.capacity) },
      stack: { value: recorder.stack },
    });
    this.#recorder = recorder;
    this.#registry = registry.set(name, this);
  }

  /** The zone's total time in the last finished frame, in milliseconds. It is 0 if the zone did not run. */
  get last(): number {
    const { first, next } = this.#recorder.frames;
    return first < next ? this.totals.read(next - 1, Field.Total) : 0;
  }

  /**
   * If the zone takes more than this many milliseconds in one frame, the `onOverBudget` listeners are called.
   * Default `Infinity`. Setting it throws a `TypeError` or `RangeError` unless the value is a number above 0.
   */
  get budget(): number {
    return this.totals.budget;
  }

  set budget(budget: number) {
    this.totals.budget = checkPositive('budget', budget);
  }

  /** Opens the zone. Throws a `RangeError` if 256 zones are already open. */
  begin(): void {
    if (this.stack.enabled) this.stack.begin(this.totals);
  }

  /** Closes the zone. If this is not the innermost open zone, it throws an `Error` and changes nothing. */
  end(): void {
    if (this.stack.enabled) this.stack.end(this.totals);
  }

  /**
   * Calls `fn` inside the zone and returns its result. The zone ends even if `fn` throws, and so do any zones that
   * `fn` left open. If `fn` is async, the zone ends at its first `await`, and an async span of the same name lasts until
   * it settles. The result is then a new promise that settles in the same way. A promise of another class, or with
   * members of its own, is returned as it is and gets no span, so use {@link Profiler.beginAsync} for it.
   *
   * Throws an `Error` if `fn` returns with a zone left open, and a `TypeError` if `fn` is not a function.
   */
  measure<Result>(fn: () => Result): Result {
    checkFunction('fn', fn);
    const stack = this.stack;
    if (!stack.enabled) return fn();
    const { depth } = stack;
    let result: Result;
    let leftOpen: Error | undefined;
    stack.begin(this.totals);
    const { start } = stack.top;
    try {
      result = fn();
    } finally {
      leftOpen = stack.endThrough(this.totals, depth);
    }
    if (leftOpen) throw leftOpen;
    if (!isPlainPromise(result)) return result;
    // The caller gets the new promise, so a rejection that nobody handles is still reported.
    return result.finally(this.#recorder.beginAsync(this.totals.name, start)) as Result;
  }

  /** Removes the zone from reports and frees its history. Later runs show only in flame charts and traces. */
  dispose(): void {
    const { name } = this.totals;
    if (this.#registry.get(name) === this) this.#registry.delete(name);
    this.#recorder.endedZones.delete(this);
    this.totals.release();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** A new promise could not stand in for one with members of its own, and calling another kind of `then` may start work. */
function isPlainPromise(value: unknown): value is Promise<unknown> {
  return value instanceof Promise && value.constructor === Promise && Object.keys(value).length === 0;
}
