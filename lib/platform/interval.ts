/** Calls `tick` through `setInterval` until it returns false. */
export function runInterval(period: number, tick: () => boolean): Promise<void> {
  return new Promise((resolve) => {
    const interval = setInterval(() => {
      if (tick()) return;
      clearInterval(interval);
      resolve();
    }, period);
  });
}

/** Calls `callback` in about `ms` milliseconds, without keeping the process alive. Returns a function that cancels it. */
export function backgroundTimeout(ms: number, callback: () => void): () => void {
  const timeout = setTimeout(callback, ms);
  // A page's timeout is a number.
  timeout.unref?.();
  return (): void => clearTimeout(timeout);
}

/** Whether `time` is within a minute of the system's date and time. */
export function isWallTime(time: number): boolean {
  return Math.abs(time - Date.now()) < 60_000;
}
