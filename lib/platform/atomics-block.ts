/** A blocking sleep on `Atomics.wait`, or undefined where that is forbidden, as on a page's main thread. */
export function atomicsBlock(): ((ms: number) => void) | undefined {
  try {
    const cell = new Int32Array(new SharedArrayBuffer(4));
    Atomics.wait(cell, 0, 1, 0);
    return (ms: number): void => void Atomics.wait(cell, 0, 0, ms);
  } catch {
    return undefined;
  }
}
