/// <reference lib="esnext.disposable" preserve="true" />

export {
  backend,
  globalClock,
  now,
  nowNs,
  readCounter,
  sleep,
  sleepSync,
  sleepUntil,
  sleepUntilSync,
} from './clock/global-clock.js';
export { ManualClock } from './clock/manual-clock.js';
export { Stopwatch, type StopwatchOptions } from './clock/stopwatch.js';
export type { SleepOptions, SleepSyncOptions, TimeSource } from './clock/time-source.js';
export type { LatePolicy } from './loop/frame-grid.js';
export {
  type Frame,
  FrameLimiter,
  type FrameLimiterOptions,
  type FrameLimiterStats,
} from './loop/frame-limiter.js';
export type { Backend } from './platform/platform.js';
