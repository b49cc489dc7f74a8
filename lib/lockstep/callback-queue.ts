import { checkFunction } from '../checks/arguments.js';
import { ErrorCollector } from '../checks/error-collector.js';

/** Throws a `TypeError` unless each of the named options is a function or undefined. */
export function checkCallbacks<T>(options: T, names: readonly (keyof T & string)[]): void {
  for (const name of names) if (options[name] !== undefined) checkFunction(name, options[name]);
}

/**
 * Delays calls to the user's listeners until the client or server has finished its own work. So a listener
 * may do anything, even dispose its caller, and its errors come out of `update()` and not out of a socket's
 * event.
 */
export class CallbackQueue {
  private readonly calls: (() => void)[] = [];
  private readonly errors = new ErrorCollector(this.onError);

  constructor(private readonly onError: ((error: unknown) => void) | undefined) {}

  /** Queues a call of `listener`, if there is one. */
  post<Args extends unknown[]>(listener: ((...args: Args) => void) | undefined, ...args: Args): void {
    if (listener) this.calls.push(() => listener(...args));
  }

  /** Calls a listener that cannot wait, and returns its result. The next `flush` reports what it throws. */
  callNow(listener: (() => unknown) | undefined): unknown {
    try {
      return listener?.();
    } catch (error) {
      this.fail(error);
      return undefined;
    }
  }

  /** Makes the next `flush` report `error`, in order with the errors of the listeners. */
  fail(error: unknown): void {
    this.calls.push(() => this.errors.report(error));
  }

  /** Like `fail`, for a problem that must not interrupt the game. With no `onError`, it goes to the console. */
  warn(error: unknown): void {
    this.post(this.onError ?? console.error, error);
  }

  /**
   * Makes the queued calls in order. Then passes their errors to `onError`, or throws them.
   *
   * A flush inside a listener also makes the calls, so that `dispose()` finishes a replay at once. It leaves
   * the errors to the outermost flush.
   */
  flush(): void {
    this.errors.begin();
    for (let call = this.calls.shift(); call; call = this.calls.shift()) this.errors.guard(call);
    this.errors.end();
  }
}
