// A callback's promise may reject because a clock's signal has aborted. That is not a failure, so it must not become
// an unhandled rejection. But adding a handler to every promise would also hide real unhandled rejections. So without
// `onError`, a promise gets a handler only if a signal aborts while the promise is pending.
const reasons = new WeakSet<object>();
/** Promises that may still be pending. Undefined until a clock has a signal. */
let watched: WeakRef<Promise<unknown>>[] | undefined;
let pruneAt = 0;
let aborts = 0;
/** Whether a signal has aborted, or its reason has been read, since microtasks last ran. */
let abortedJustNow = false;

/** Makes the controller of a clock's signal. */
export function disposalController(): AbortController {
  watched ??= [];
  return new AbortController();
}

/** Aborts the signal of a clock that has been disposed. */
export function abortForDisposal(controller: AbortController): void {
  const reason = new DOMException('The clock was disposed', 'AbortError');
  reasons.add(reason);
  // Code that gets the signal later can also reject with the reason.
  const get = (): DOMException => {
    expectRejections();
    return reason;
  };
  const value = (): never => {
    throw get();
  };
  Object.defineProperties(controller.signal, { reason: { get }, throwIfAborted: { value } });
  controller.abort(get());
}

function expectRejections(): void {
  aborts++;
  // A promise that has settled already calls its handler before the microtask below.
  let settledBefore = true;
  for (const promise of watched?.splice(0) ?? []) {
    promise.deref()?.catch((error: unknown) => settledBefore || rethrowFailure(error));
  }
  abortedJustNow = true;
  queueMicrotask(() => {
    settledBefore = abortedJustNow = false;
  });
}

/** Keeps a rejection of `promise` that a disposal causes from being an unhandled one. */
export function excuseDisposal(promise: Promise<unknown>): void {
  if (watched === undefined) return;
  const abortsBefore = abortedJustNow ? -1 : aborts;
  queueMicrotask(() => {
    if (aborts !== abortsBefore) promise.catch(rethrowFailure);
    else if (watched !== undefined && watched.push(new WeakRef(promise)) > pruneAt) {
      watched = watched.filter((each) => each.deref() !== undefined);
      pruneAt = 2 * watched.length + 64;
    }
  });
}

/** Whether `error` is the reason of a clock's signal. Node's own functions wrap that reason as the `cause`. */
export function isDisposal(error: unknown): boolean {
  const { name, cause } = Object(error) as Error;
  return reasons.has(error as object) || (name === 'AbortError' && reasons.has(cause as object));
}

function rethrowFailure(error: unknown): void {
  if (!isDisposal(error)) throw error;
}
