import { setImmediate } from 'node:timers/promises';

/** Whether the target of the reference can be garbage-collected. */
export async function isCollected(reference: WeakRef<object>) {
  await setImmediate();
  globalThis.gc?.();
  return reference.deref() === undefined;
}
