type Handle = (error: unknown) => void;

/**
 * Collects what callbacks throw, so that one callback's error never stops another callback from running. Each error
 * goes to its handler at the next `flush` or end of an operation. What that throws, or an error with no handler, is
 * thrown when the outermost operation ends: one error as it is, and several as an `AggregateError`.
 */
export class ErrorCollector {
  /** Each of these runs once, when the outermost operation ends. They must not throw. */
  readonly afterOperation: (() => void)[] = [];
  private readonly caught: [error: unknown, handle: Handle | undefined][] = [];
  private readonly unhandled: unknown[] = [];
  private depth = 0;

  constructor(private readonly defaultHandler?: Handle) {}

  /** Whether an operation is running. */
  get collecting(): boolean {
    return this.depth > 0;
  }

  /**
   * Runs `operation(...args)` as an operation.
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
    this.depth++;
  }

  end(): void {
    if (this.caught.length > 0) this.flush();
    if (--this.depth > 0) return;
    runAndForget(this.afterOperation);
    if (this.unhandled.length === 0) return;
    const unhandled = this.unhandled.splice(0);
    throw unhandled.length === 1
      ? unhandled[0]
      : new AggregateError(unhandled, `${unhandled.length} callbacks threw`);
  }

  /** Runs `callback`, and reports what it throws. */
  guard(callback: () => void): void {
    try {
      callback();
    } catch (error) {
      this.report(error);
    }
  }

  /** Outside `collect`, the error is delivered at once. */
  report(error: unknown, handle: Handle | undefined = this.defaultHandler): void {
    this.caught.push([error, handle]);
    if (this.depth > 0) return;
    this.begin();
    this.end();
  }

  /** Passes the errors so far to their handlers. Call it inside an operation, at a point where user code may run. */
  flush(): void {
    while (this.caught.length > 0) {
      const [error, handle] = this.caught.shift() as [unknown, Handle?];
      try {
        if (handle) handle(error);
        else this.unhandled.push(error);
      } catch (thrown) {
        this.unhandled.push(thrown);
      }
    }
  }
}

/** Calls `visit` with every item, even if it throws for some. Then it throws as an `ErrorCollector` does. */
export function visitAll<Item>(items: Iterable<Item>, visit: (item: Item) => void): void {
  const errors = new ErrorCollector();
  errors.collect(() => {
    for (const item of items) errors.guard(() => visit(item));
  });
}

/** Empties the list, and runs what was in it. */
export function runAndForget(actions: (() => void)[]): void {
  if (actions.length > 0) for (const action of actions.splice(0)) action();
}

/** Returns what `action` returns, or undefined if it throws. */
export function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Runs `action`, and returns false if it throws. */
export function succeeds(action: () => unknown): boolean {
  return attempt(() => [action()]) !== undefined;
}
