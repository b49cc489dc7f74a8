import { checkFunction } from '../checks/arguments.js';
import { throwAll } from '../checks/errors.js';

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

  post<Args extends unknown[]>(listener: ((...args: Args) => void) | undefined, ...args: Args): void {
    if (listener) this.#due.push(() => listener(...args));
  }

  /** Makes the next `flush` throw `error`. */
  fail(error: unknown): void {
    this.#due.push(() => {
      throw error;
    });
  }

  /** Makes every call, in order, and then throws what they threw. */
  flush(): void {
    if (this.#due.length === 0) return;
    const errors: unknown[] = [];
    for (let call = this.#due.shift(); call; call = this.#due.shift()) {
      try {
        call();
      } catch (error) {
        errors.push(error);
      }
    }
    throwAll(errors);
  }
}
