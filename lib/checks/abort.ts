import { visitAll } from './error-collector.js';

/** The callbacks that wait for one signal. This object is the signal's only listener from this library. */
class AbortCallbacks extends Set<() => void> implements EventListenerObject {
  handleEvent(): void {
    visitAll(this, (callback) => {
      this.delete(callback);
      callback();
    });
  }
}

const callbacksBySignal = new WeakMap<AbortSignal, AbortCallbacks>();

/**
 * Calls `callback` when `signal` aborts, and returns a function that takes the request back. The signal must
 * not have aborted yet, and each request needs a function of its own.
 *
 * All callbacks share one listener, because Node warns about an eleventh listener, and takes longer to add
 * each one. The listener is removed with the last callback.
 */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  const callbacks = callbacksBySignal.get(signal) ?? new AbortCallbacks();
  if (callbacks.size === 0) {
    callbacksBySignal.set(signal, callbacks);
    signal.addEventListener('abort', callbacks, { once: true });
  }
  callbacks.add(callback);
  return (): void => {
    if (callbacks.delete(callback) && callbacks.size === 0) signal.removeEventListener('abort', callbacks);
  };
}
