import { clockOffset } from '../base/numbers.js';
import { platform } from './current.js';

const IN_PAGE = platform.backend.counter === 'performance.now';
// In Node it is the module's, because in an Electron renderer the global is Chromium's coarse one.
const runtime = IN_PAGE ? performance : process.getBuiltinModule('perf_hooks').performance;

/**
 * The Unix time, in milliseconds, at which `now()` was 0. So `timeOrigin + now()` can be compared between
 * processes. It is fixed at the start, and does not follow later changes to the system's clock.
 *
 * @example
 * const startedAt = new Date(timeOrigin);
 */
export const timeOrigin: number = IN_PAGE ? runtime.timeOrigin : originOf(() => process.uptime() * 1000);

/** The Unix time at which the clock `read` was 0. */
function originOf(read: () => number): number {
  return runtime.timeOrigin - clockOffset(read, () => runtime.now());
}

/** How many milliseconds the system's clock is now ahead of `timeOrigin + now()`. */
export function clockDrift(): number {
  // The runtime's clock is precise and follows NTP's changes of rate, but it misses a step or a suspend.
  // `Date` misses nothing, but counts whole milliseconds, so it only sets the bounds.
  const earliest = Date.now() - platform.now();
  const latest = -platform.now() + Date.now() + 1;
  return Math.min(Math.max(originOf(platform.now), earliest), latest) - timeOrigin;
}
