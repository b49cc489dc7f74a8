import { atomicsSleep, type EventLoopTimer, jsSleeps } from './js-sleep.js';
import type { Platform } from './platform.js';
import { NODE_TIMER, TICKING_TIMER } from './wait.js';

/** The platform of Node without the addon. */
export function nodeFallback(reason: string): Platform {
  // The module's, because in an Electron renderer the global is Chromium's coarse one.
  const { performance } = process.getBuiltinModule('perf_hooks');
  const { setImmediate } = process.getBuiltinModule('timers');
  const read = performance.now.bind(performance);
  const offset = offsetFromProcessStart(read);
  const now = (): number => read() + offset;
  return {
    backend: { kind: 'js', counter: 'process.hrtime', frequency: 1e9, reason },
    timer: process.platform === 'win32' ? TICKING_TIMER : NODE_TIMER,
    now,
    ...jsSleeps({ now, sleep: atomicsSleep(now), startTimer: (expire) => timeoutTimer(now, expire) }),
    nowNs: (): bigint => BigInt(Math.round(now() * 1e6)),
    readCounter: process.hrtime.bigint,
    osScheduler: undefined,
    settle: (): Promise<void> => new Promise((resolve) => setImmediate(resolve)),
  };
}

// `process.uptime()` has one origin for all threads but is slow, so it only calibrates the fast clock.
// An interruption between the two reads lowers a sample, hence the largest.
function offsetFromProcessStart(read: () => number): number {
  let offset = -Infinity;
  for (let sample = 0; sample < 16; sample++) offset = Math.max(offset, process.uptime() * 1000 - read());
  return offset;
}

/** Node's own timers. They expire from an immediate, so that I/O and other timers get a turn between any two expiries. */
export function timeoutTimer(now: () => number, expire: () => void): EventLoopTimer {
  const { setTimeout, clearTimeout } = process.getBuiltinModule('timers');
  const soon = singleImmediate(expire);
  let timeout: NodeJS.Timeout | undefined;
  return {
    step: 1,
    set(time: number, ref: boolean): void {
      clearTimeout(timeout);
      timeout = setTimeout(soon, Math.max(1, Math.floor(time - now())));
      if (!ref) timeout.unref();
    },
    soon,
    cancel: (): void => clearTimeout(timeout),
  };
}

/** Returns a function that queues `task` as an immediate, unless it is queued already. */
export function singleImmediate(task: () => void): () => void {
  const { setImmediate } = process.getBuiltinModule('timers');
  let queued = false;
  const run = (): void => {
    queued = false;
    task();
  };
  return (): void => {
    if (!queued) setImmediate(run);
    queued = true;
  };
}
