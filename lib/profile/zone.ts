import { checkFunction, checkPositive } from '../checks/arguments.js';
import type { FrameRing } from './frame-ring.js';
import type { ProfileRecorder } from './profile-recorder.js';
import type { ZoneStack } from './zone-stack.js';
import { ZoneTotals } from './zone-totals.js';

/**
 * A named part of synchronous code that a `Profiler` measures. Zones can be nested up to 256 deep.
 *
 * @example
 * const profiler = new Profiler();
 * const parsing = profiler.zone('parsing');
 * const level = parsing.measure(() => JSON.parse('{ "enemies": 3 }'));
 * profiler.frame();
 * console.log(`Parsing took ${parsing.last} ms`);
 */
export interface Zone extends Disposable {
  readonly name: string;
  /** The zone's total time in the last finished frame, in milliseconds. It is 0 if the zone did not run. */
  readonly last: number;
  /**
   * If the zone takes more than this many milliseconds in one frame, the `onOverBudget` listeners are called.
   * Default `Infinity`. Setting it throws a `TypeError` or `RangeError` unless the value is a number above 0.
   */
  budget: number;
  /** Opens the zone. Throws a `RangeError` if 256 zones are already open. */
  begin(): void;
  /** Closes the zone. If this is not the innermost open zone, it throws an `Error` and changes nothing. */
  end(): void;
  /**
   * Calls `fn` inside the zone and returns its result. It does not wait for a promise: use `Profiler.beginAsync`
   * for that. The zone ends even if `fn` throws, and so do any zones that `fn` left open.
   *
   * Throws an `Error` if `fn` returns with a zone left open, and a `TypeError` if `fn` is not a function.
   */
  measure<Result>(fn: () => Result): Result;
  /** Removes the zone from reports and frees its history. Later runs show only in flame charts and traces. */
  dispose(): void;
}

/** The `Zone` that a profiler hands out. `registry` holds that profiler's zones by name. */
export class ProfilerZone implements Zone {
  declare readonly name: string;
  declare readonly totals: ZoneTotals;

  declare private readonly stack: ZoneStack;
  readonly #frames: FrameRing;
  readonly #registry: Map<string, ProfilerZone>;

  constructor(name: string, { stack, frames }: ProfileRecorder, registry: Map<string, ProfilerZone>) {
    // `#` fields would slow down `begin` and `end`: see `ZoneStack`. Properties defined this way are read-only,
    // and only `name` shows in `Object.keys` and `JSON.stringify`.
    Object.defineProperties(this, {
      name: { value: name, enumerable: true },
      totals: { value: new ZoneTotals(name, frames.capacity) },
      stack: { value: stack },
    });
    this.#frames = frames;
    this.#registry = registry;
    registry.set(name, this);
  }

  get last(): number {
    const { first, next } = this.#frames;
    return first < next ? this.totals.totalIn(next - 1) : 0;
  }

  get budget(): number {
    return this.totals.budget;
  }

  set budget(budget: number) {
    this.totals.budget = checkPositive('budget', budget);
  }

  begin(): void {
    if (this.stack.enabled) this.stack.begin(this.totals);
  }

  end(): void {
    if (this.stack.enabled) this.stack.end(this.totals);
  }

  measure<Result>(fn: () => Result): Result {
    checkFunction('fn', fn);
    const stack = this.stack;
    if (!stack.enabled) return fn();
    const { depth } = stack;
    let result: Result;
    let leftOpen: Error | undefined;
    stack.begin(this.totals);
    try {
      result = fn();
    } finally {
      leftOpen = stack.endThrough(this.totals, depth);
    }
    if (leftOpen) throw leftOpen;
    return result;
  }

  dispose(): void {
    if (this.#registry.get(this.name) === this) this.#registry.delete(this.name);
    this.totals.release();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** One system or clock of a loop has stopped using the zone. If it was the last, the zone is removed. */
export function releaseZone(zone: ProfilerZone): void {
  if (--zone.totals.loopUsers === 0) zone.dispose();
}
