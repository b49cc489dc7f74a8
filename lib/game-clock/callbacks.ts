// What a callback may be, and what happens to a promise that it returns.
import { onAbort } from '../checks/abort.js';
import type { ClockState } from './clock-state.js';

/** A timer's callback. `cancelled` is true only when `fireOnCancel` runs it. It must not be a generator: use `spawn`. */
export type TimerCallback = (cancelled: boolean) => void;

/** An action together with its data. Pass it to `after` or `every` in place of a callback, as often as you like. */
export class TimerAction {
  /** Only tells TypeScript that no other object is an action. */
  declare private readonly brand: never;

  /** @internal */
  constructor(
    /** @internal */ readonly name: string,
    /** @internal `clock` and `timer` are the public objects, whose types this file cannot import. */
    readonly callback: (data: never, context: { clock: never; timer: never; cancelled: boolean }) => unknown,
    /** @internal Frozen JSON data, or undefined. */ readonly data: unknown,
  ) {}
}

/** The pending promises of one clock and all below it. A disposed clock's promises still count for the clocks above it. */
export class PendingPromises {
  #pending: Set<Promise<unknown>> | undefined;

  constructor(private readonly parent: PendingPromises | undefined) {}

  add(promise: Promise<unknown>): void {
    this.#pending ??= new Set();
    this.#pending.add(promise);
    this.parent?.add(promise);
  }

  delete(promise: Promise<unknown>): void {
    this.#pending?.delete(promise);
    this.parent?.delete(promise);
  }

  /** Resolves when the promises have settled. With `includesLater`, that covers those which are added meanwhile. */
  async settled(includesLater: boolean, signal: AbortSignal | undefined): Promise<void> {
    signal?.throwIfAborted();
    do {
      await new Promise((resolve, reject) => {
        const stopListening = signal && onAbort(signal, () => reject(signal.reason));
        void Promise.allSettled(this.#pending ?? [])
          .then(resolve)
          .then(stopListening);
      });
      signal?.throwIfAborted();
    } while (includesLater && this.#pending?.size);
  }
}

const disposalReasons = new WeakSet<object>();

/** Aborts the signal of a clock that has been disposed. */
export function abortForDisposal(controller: AbortController): void {
  const reason = new DOMException('The clock was disposed', 'AbortError');
  disposalReasons.add(reason);
  controller.abort(reason);
}

/** Whether `error` is the reason of a clock's signal. Node's own functions wrap that reason as the `cause`. */
export function isDisposal(error: unknown): boolean {
  const { name, cause } = Object(error) as Error;
  return (
    disposalReasons.has(error as object) || (name === 'AbortError' && disposalReasons.has(cause as object))
  );
}

export function isAsyncFunction(value: object): boolean {
  return Reflect.get(value, Symbol.toStringTag) === 'AsyncFunction';
}

/** Throws for a generator function or a generator. Nothing would run its code. */
export function refuseGenerator(value: unknown): void {
  const tag = (value as { [Symbol.toStringTag]?: unknown } | null)?.[Symbol.toStringTag];
  if (tag !== undefined && tag !== 'AsyncFunction' && typeof tag === 'string' && tag.includes('Generator'))
    throw new TypeError(
      'A generator does not run as a callback. Start it with spawn: () => spawn(clock, script)',
    );
}

/**
 * If `result` is a promise, reports its rejection, unless the reason is a disposal.
 *
 * With no `onError`, `report` rethrows, which makes an unhandled rejection. That is right for an async function,
 * because no other code has its promise. Any other function may return a promise that the game catches itself, and
 * JavaScript cannot tell whether it does. So that rejection is logged, and does not end the process.
 */
export function watchResult(clock: ClockState, result: unknown, callback: object, system?: object): void {
  // An action is a function, so it is accepted as a callback by mistake. Only its result reveals that.
  if (result instanceof TimerAction)
    throw new TypeError(
      'An action was used as a callback. Give the timer its result: after(ms, myAction(data))',
    );
  if (!(result instanceof Promise)) {
    refuseGenerator(result);
    return;
  }
  const forget = (): void => clock.promises.delete(result);
  clock.promises.add(result);
  result.then(forget, (error: unknown): void => {
    forget();
    if (isDisposal(error)) return;
    if (clock.errorHandlers.length > 0 || isAsyncFunction(callback)) clock.report(error, system);
    else
      console.error(
        'tickwright: a callback returned a promise that rejected, and its clock has no onError:',
        error,
      );
  });
}
