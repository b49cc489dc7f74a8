/** A window's animation frames. */
export interface Display {
  /** Whether the window is known to be out of sight, and so may get its timers only once a second. */
  readonly hidden: boolean;
  /** Calls `callback` before the next repaint, with a timestamp in milliseconds. */
  request(callback: (timestamp: number) => void): number;
  cancel(request: number): void;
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
    request: (callback: (timestamp: number) => void): number => requestAnimationFrame(callback),
    cancel: (request: number): void => cancelAnimationFrame(request),
  };
}
