import { checkFunction } from '../checks/arguments.js';
import { handleAll, throwAll } from '../checks/errors.js';

/** Throws unless each of the named options is a function or left out. */
export function checkCallbacks<T>(options: T, names: readonly (keyof T & string)[]): void {
  for (const name of names) if (options[name] !== undefined) checkFunction(name, options[name]);
}

/**
 * Holds calls to the user's listeners until the protocol is at rest. So a listener may do anything, even
 * dispose its caller, and what it throws comes out of `update()` and not out of a socket's event.
 */
export class Callbacks {
  readonly #due: (() => void)[] = [];
  readonly #caught: unknown[] = [];
  readonly #onError: ((error: unknown) => void) | undefined;
  #depth = 0;

  constructor(onError: ((error: unknown) => void) | undefined) {
    this.#onError = onError;
  }

  post<Args extends unknown[]>(listener: ((...args: Args) => void) | undefined, ...args: Args): void {
    if (listener) this.#due.push(() => listener(...args));
  }

  /** Makes the next `flush` report `error`. */
  fail(error: unknown): void {
    this.#due.push(() => {
      throw error;
    });
  }

  /**
   * Makes every call, in order, and then hands what they threw to `onError`, or throws it. Inside a listener
   * it still makes the calls, so that `dispose()` finishes a replay at once, but leaves the errors to the outermost.
   */
  flush(): void {
    if (this.#due.length === 0) return;
    this.#depth++;
    for (let call = this.#due.shift(); call; call = this.#due.shift()) {
      try {
        call();
      } catch (error) {
        this.#caught.push(error);
      }
    }
    if (--this.#depth === 0) this.#deliver(this.#caught.splice(0));
  }

  #deliver(errors: unknown[]): void {
    const onError = this.#onError;
    if (onError === undefined) throwAll(errors);
    else handleAll(errors, onError);
  }
}
