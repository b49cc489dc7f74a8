/** Node's own clock, so that a comparison does not rest on the clock under test. Milliseconds. */
export function referenceNow(): number {
  return performance.now();
}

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
