/**
 * Collects what callbacks throw until the outermost operation ends, so that one callback's error never stops
 * another callback from running. It then passes each error to `handle`, which by default rethrows it. What
 * `handle` throws is thrown at the end: one error as it is, and several as an `AggregateError`.
 */
export class ErrorCollector<Context = void> {
  readonly #handle: (error: unknown, context: Context) => void;
  readonly #caught: [error: unknown, context: Context][] = [];
  #depth = 0;

  constructor(handle: (error: unknown, context: Context) => void = rethrow) {
    this.#handle = handle;
  }

  /** Whether an operation is running. */
  get collecting(): boolean {
    return this.#depth > 0;
  }

  /**
   * Runs `operation(...args)`. Errors that are reported meanwhile are delivered when the outermost operation ends.
   * Code that runs every frame passes `args`, so that it needs no closure.
   */
  collect<Args extends unknown[], Result>(operation: (...args: Args) => Result, ...args: Args): Result {
    this.begin();
    try {
      return operation(...args);
    } finally {
      this.end();
    }
  }

  /** Begins an operation, as `collect` does, but adds no stack frame. Call `end` in a `finally` block. */
  begin(): void {
    this.#depth++;
  }

  end(): void {
    if (--this.#depth === 0 && this.#caught.length > 0) this.#deliver();
  }

  /** Runs `callback`, and reports what it throws. */
  guard(callback: () => void, context: Context): void {
    try {
      callback();
    } catch (error) {
      this.report(error, context);
    }
  }

  /** Outside `collect`, the error is delivered at once. */
  report(error: unknown, context: Context): void {
    this.#caught.push([error, context]);
    if (this.#depth === 0) this.#deliver();
  }

  #deliver(): void {
    const unhandled: unknown[] = [];
    for (const [error, context] of this.#caught.splice(0)) {
      try {
        this.#handle(error, context);
      } catch (thrown) {
        unhandled.push(thrown);
      }
    }
    if (unhandled.length === 1) throw unhandled[0];
    if (unhandled.length > 1) throw new AggregateError(unhandled, `${unhandled.length} callbacks threw`);
  }
}

function rethrow(error: unknown): never {
  throw error;
}
