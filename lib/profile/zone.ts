import { checkFunction, checkPositive } from '../checks/arguments.js';
import type { FrameRing } from './frame-ring.js';
import type { Recorder } from './recorder.js';
import { Tally } from './tally.js';
import type { ZoneStack } from './zone-stack.js';

/** A named stretch of synchronous code. Zones nest, up to 256 deep. */
export interface Zone extends Disposable {
  readonly name: string;
  /** Its milliseconds in the last finished frame; 0 if it did not run. */
  readonly last: number;
  /** Milliseconds per frame, past which `onOverBudget` listeners are called. Default `Infinity`. Throws unless above 0. */
  budget: number;
  /** Throws a `RangeError` if 256 zones are open. */
  begin(): void;
  /** Throws, and changes nothing, unless this is the innermost open zone. */
  end(): void;
  /**
   * Times a call of `fn` and returns its result. The zone ends even if `fn` throws. So do zones that `fn` left
   * open, which is an error if it returned. A promise is not waited for.
   */
  measure<Result>(fn: () => Result): Result;
  /** Takes it out of reports and frees its history. If it still runs, it shows only on the timeline. */
  dispose(): void;
}

export class ProfilerZone implements Zone {
  readonly name: string;
  readonly tally: Tally;
  /** How many of a loop's systems share it. */
  holders = 0;

  private readonly stack: ZoneStack;
  readonly #frames: FrameRing;
  readonly #registry: Map<string, ProfilerZone>;

  constructor(name: string, { stack, frames }: Recorder, registry: Map<string, ProfilerZone>) {
    this.name = name;
    this.tally = new Tally(name, frames.capacity);
    this.stack = stack;
    this.#frames = frames;
    this.#registry = registry;
    registry.set(name, this);
  }

  get last(): number {
    const { first, next } = this.#frames;
    return first < next ? this.tally.totalIn(next - 1) : 0;
  }

  get budget(): number {
    return this.tally.budget;
  }

  set budget(budget: number) {
    this.tally.budget = checkPositive('budget', budget);
  }

  begin(): void {
    if (this.stack.enabled) this.stack.begin(this.tally);
  }

  end(): void {
    if (this.stack.enabled) this.stack.end(this.tally);
  }

  measure<Result>(fn: () => Result): Result {
    checkFunction('fn', fn);
    const stack = this.stack;
    if (!stack.enabled) return fn();
    const { depth } = stack;
    let result: Result;
    let leftOpen: Error | undefined;
    stack.begin(this.tally);
    try {
      result = fn();
    } finally {
      leftOpen = stack.leave(this.tally, depth);
    }
    if (leftOpen) throw leftOpen;
    return result;
  }

  dispose(): void {
    if (this.#registry.get(this.name) === this) this.#registry.delete(this.name);
    this.tally.release();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
