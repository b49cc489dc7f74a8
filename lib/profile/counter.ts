import { checkFinite } from '../checks/arguments.js';

/**
 * A number that a {@link Profiler} stores with each frame, such as the number of entities. It is in the table and the
 * trace, and the page draws it under the frame times. It has no value until it is first set.
 */
export interface Counter extends Disposable {
  /** The name that it was made with. */
  readonly name: string;
  /**
   * Sets the value for this frame, and for the later frames until it is set again. Throws a `TypeError` or
   * `RangeError` unless `value` is a finite number.
   */
  set(value: number): void;
  /** Removes the counter and frees its history. Later calls of `set` record nothing. */
  dispose(): void;
}

/** The `Counter` that a profiler hands out. It adds itself to `registry`. NaN stands for no value. */
export class ProfilerCounter implements Counter {
  readonly #name: string;
  readonly #registry: Map<string, ProfilerCounter>;
  #history: Float64Array;
  #value = NaN;

  constructor(name: string, frames: number, registry: Map<string, ProfilerCounter>) {
    this.#name = name;
    this.#history = new Float64Array(frames).fill(NaN);
    this.#registry = registry.set(name, this);
  }

  get name(): string {
    return this.#name;
  }

  set(value: number): void {
    // Adding 0 turns -0 into 0, as JSON would.
    this.#value = checkFinite('value', value) + 0;
  }

  store(frame: number): void {
    this.#history[frame % this.#history.length] = this.#value;
  }

  /** The frame must be in the window. */
  valueIn(frame: number): number {
    return this.#history[frame % this.#history.length];
  }

  dispose(): void {
    if (this.#registry.get(this.#name) === this) this.#registry.delete(this.#name);
    this.#history = new Float64Array();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
