import { clockOffset } from '../base/numbers.js';
import { jsSleeps, runtimeTimers, type Timers } from './js-sleep.js';
import type { Platform } from './platform.js';
import { NODE_TIMER, TICKING_TIMER } from './wait.js';

/** The platform of Node without the addon. */
export function nodeFallback(reason: string): Platform {
  // The module's, because in an Electron renderer the global is Chromium's coarse one.
  const { performance } = process.getBuiltinModule('perf_hooks');
  const read = performance.now.bind(performance);
  // `process.uptime()` has one origin for all threads but is slow, so it only calibrates the fast clock.
  const offset = clockOffset(() => process.uptime() * 1000, read);
  const now = (): number => read() + offset;
  return {
    backend: { kind: 'js', counter: 'process.hrtime', frequency: 1e9, reason },
    timer: process.platform === 'win32' ? TICKING_TIMER : NODE_TIMER,
    now,
    ...jsSleeps(nodeTimers(now)),
    nowNs: (): bigint => BigInt(Math.round(now() * 1e6)),
    readCounter: unfaked(process, 'hrtime').bigint,
    settle,
  };
}

/** Node's own timers. */
export function nodeTimers(now: () => number): Timers {
  const timers = process.getBuiltinModule('timers');
  const timeouts = {
    setTimeout: unfaked(timers, 'setTimeout'),
    clearTimeout: unfaked(timers, 'clearTimeout'),
  };
  return runtimeTimers(now, timeouts, singleImmediate);
}

/** Returns a function that queues `task` as an immediate, unless it is queued already. */
export function singleImmediate(task: () => void): () => void {
  const setImmediate = unfaked(process.getBuiltinModule('timers'), 'setImmediate');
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

/** Resolves in the event loop's next turn. */
export function settle(): Promise<void> {
  // No fake timers replace `yield`. But Electron wakes Node's event loop only for `setImmediate`.
  if (!process.versions.electron) return process.getBuiltinModule('timers/promises').scheduler.yield();
  return new Promise((resolve) => singleImmediate(resolve)());
}

/** `owner[name]`. If that is a fake timer of Vitest or Sinon, which would never end a real sleep, the real one. */
function unfaked<Owner, Name extends keyof Owner & string>(owner: Owner, name: Name): Owner[Name] {
  const current = owner[name] as Owner[Name] & { clock?: Record<string, Owner[Name]> };
  return current.clock?.[`_${name}`] ?? current;
}
