import { handleAll } from '../checks/errors.js';
import type { GameClock } from './game-clock.js';
import type { System } from './system.js';

/** Where an error was thrown. */
export interface ErrorContext {
  readonly clock: GameClock;
  /** Set if a system's `update` threw. */
  readonly system: System | undefined;
}

/** Hears of a callback's error once the advance or frame has finished. */
export type ErrorHandler = (error: unknown, context: ErrorContext) => void;

/** Keeps callbacks' errors until the outermost operation ends, so that none costs another callback its turn. */
export class ErrorSink {
  readonly #onError: ErrorHandler | undefined;
  readonly #caught: [unknown, ErrorContext][] = [];
  #depth = 0;

  constructor(onError?: ErrorHandler) {
    this.#onError = onError;
  }

  /** Begins an operation. Each `open` needs its `close`. */
  open(): void {
    this.#depth++;
  }

  /** Ends an operation. The outermost hands the errors to `onError`, or throws them. */
  close(): void {
    if (--this.#depth === 0 && this.#caught.length > 0) this.#deliver();
  }

  /** Outside any operation, the error is delivered at once. */
  report(error: unknown, clock: GameClock, system?: System): void {
    this.#caught.push([error, { clock, system }]);
    if (this.#depth === 0) this.#deliver();
  }

  #deliver(): void {
    const onError = this.#onError;
    handleAll(this.#caught.splice(0), ([error, context]) => {
      if (onError === undefined) throw error;
      onError(error, context);
    });
  }
}
