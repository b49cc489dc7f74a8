import { checkFinite } from '../checks/arguments.js';

/**
 * A number that a {@link Profiler} stores with each frame, such as the number of entities. It is in the table and the
 * trace, and the page draws it under the frame times. It has no value until it is first set.
 */
export class Counter implements Disposable {
  readonly #name: string;
  readonly #registry: Map<string, Counter>;
  /** NaN stands for no value. */
  #value = NaN;
  #history: Float64Array;

  /** @internal It adds itself to `registry`. */
  constructor(name: string, frames: number, registry: Map<string, Counter>) {
    this.#name = name;
    this.#history = new Float64Array(frames).fill(NaN);
    this.#registry = registry.set(name, this);
  }

  /** The name that it was made with. */
  get name(): string {
    return this.#name;
  }

  /**
   * Sets the value for this frame, and for the later frames until it is set again. Throws a `TypeError` or
   * `RangeError` unless `value` is a finite number.
   */
  set(value: number): void {
    // Adding 0 turns -0 into 0, as JSON would.
    this.#value = checkFinite('value', value) + 0;
  }

  /** @internal */
  store(frame: number): void {
    this.#history[frame % this.#history.length] = this.#value;
  }

  /** @internal The frame must be in the window. */
  valueIn(frame: number): number {
    return this.#history[frame % this.#history.length];
  }

  /** Removes the counter and frees its history. Later calls of `set` record nothing. */
  dispose(): void {
    if (this.#registry.get(this.#name) === this) this.#registry.delete(this.#name);
    this.#history = new Float64Array();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
