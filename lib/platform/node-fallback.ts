import { atomicsBlock } from './atomics-block.js';
import type { Alarm, Platform } from './platform.js';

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
    now,
    nowNs: (): bigint => BigInt(Math.round(now() * 1e6)),
    readCounter: process.hrtime.bigint,
    block: atomicsBlock(),
    startAlarm: timerAlarm,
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

/** An alarm on Node's own timers, which count whole milliseconds. */
export function timerAlarm(ring: () => void): Alarm {
  const { setTimeout, clearTimeout, setImmediate } = process.getBuiltinModule('timers');
  let timeout: NodeJS.Timeout | undefined;
  let referenced = false;
  const set = (ms: number): void => {
    clearTimeout(timeout);
    timeout = setTimeout(ring, Math.max(1, Math.floor(ms)));
    if (!referenced) timeout.unref();
  };
  return {
    set,
    // An unreferenced immediate would not wake a sleeping event loop.
    soon: (): void => void (referenced ? setImmediate(ring) : set(0)),
    setRef(ref: boolean): void {
      referenced = ref;
      if (ref) timeout?.ref();
      else timeout?.unref();
    },
  };
}
