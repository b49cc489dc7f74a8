/** This thread's window, and its animation frames. */
export const display = {
  exists: (): boolean => typeof requestAnimationFrame === 'function',
  /** Whether the window is known to be out of sight, and so may get its timers only once a second. */
  isHidden: (): boolean => globalThis.document?.hidden === true,
  /** The time on the clock of the frames' and events' timestamps, in milliseconds. */
  now: (): number => performance.now(),
  /** Calls `callback` before the next repaint, with a timestamp. */
  request: (callback: (timestamp: number) => void): number => requestAnimationFrame(callback),
  cancel: (request: number): void => cancelAnimationFrame(request),
  /** Calls `callback` when the window is shown, hidden or focused, before the page's own listeners hear of it. */
  watch(callback: () => void, signal: AbortSignal): void {
    for (const type of ['visibilitychange', 'focus'])
      globalThis.addEventListener?.(type, callback, { capture: true, signal });
  },
};
