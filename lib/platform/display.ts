/** A window's animation frames. */
export interface Display {
  /** Whether the window is known to be out of sight, and so may get its timers only once a second. */
  readonly hidden: boolean;
  /** The time on the clock of the frames' and events' timestamps, in milliseconds. */
  now(): number;
  /** Calls `callback` before the next repaint, with a timestamp. */
  request(callback: (timestamp: number) => void): number;
  cancel(request: number): void;
  /** Reports an error as the page does for any callback: to its `error` listeners, and then to the console. */
  reportError(error: unknown): void;
  /** Calls `callback` when the window is shown, hidden or focused, before the page's own listeners hear of it. */
  watch(callback: () => void, signal: AbortSignal): void;
}

/** This thread's display. Throws if it has none. */
export function currentDisplay(): Display {
  if (typeof requestAnimationFrame !== 'function') {
    throw new Error('There are no animation frames here, outside a page or a renderer; use run()');
  }
  return {
    get hidden(): boolean {
      return globalThis.document?.hidden === true;
    },
    now: (): number => performance.now(),
    request: (callback: (timestamp: number) => void): number => requestAnimationFrame(callback),
    cancel: (request: number): void => cancelAnimationFrame(request),
    reportError: (error: unknown): void => reportError(error),
    watch(callback: () => void, signal: AbortSignal): void {
      for (const type of ['visibilitychange', 'focus']) {
        globalThis.addEventListener?.(type, callback, { capture: true, signal });
      }
    },
  };
}
