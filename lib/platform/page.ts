import { jsSleeps, runtimeTimers } from './js-sleep.js';
import type { Platform } from './platform.js';
import { TICKING_TIMER } from './wait.js';

/** The platform of a page, a web worker or a sandboxed renderer. */
export function pagePlatform(reason: string): Platform {
  const now = performance.now.bind(performance);
  const nowNs = (): bigint => BigInt(Math.round(now() * 1e6));
  return {
    backend: { kind: 'js', counter: 'performance.now', frequency: 1e9, reason },
    timer: TICKING_TIMER,
    now,
    ...jsSleeps(runtimeTimers(now, globalThis, messageTask)),
    nowNs,
    readCounter: nowNs,
    settle: (): Promise<void> => new Promise((resolve) => messageTask(resolve)()),
  };
}

/** Returns a function that runs `task` in a task of its own. The port is open only while one is due. */
function messageTask(task: () => void): () => void {
  const { port1, port2 } = new MessageChannel();
  const receive = (): void => {
    port1.onmessage = null;
    task();
  };
  return (): void => {
    if (port1.onmessage) return;
    port1.onmessage = receive;
    port2.postMessage(null);
  };
}
