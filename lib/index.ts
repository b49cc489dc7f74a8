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
export * from './coroutine/index.js';
export type { ErrorContext, ErrorHandler } from './game-clock/error-sink.js';
export { type ChildClockOptions, GameClock, type GameClockOptions } from './game-clock/game-clock.js';
export { globalTimers } from './game-clock/global-timers.js';
export type { GlobalTimers } from './game-clock/real-timers.js';
export type { AfterOptions, EveryOptions, WaitOptions } from './game-clock/scheduling.js';
export type { Subscription } from './game-clock/subscription.js';
export type { System } from './game-clock/system.js';
export type { Timer, TimerCallback } from './game-clock/timer.js';
export type { LatePolicy } from './loop/frame-grid.js';
export {
  type Frame,
  FrameLimiter,
  type FrameLimiterOptions,
  type FrameLimiterStats,
} from './loop/frame-limiter.js';
export type { FrameEnd, FrameStart, GameLoopStats } from './loop/frame-runner.js';
export { GameLoop } from './loop/game-loop.js';
export type { GameLoopOptions, RunOptions } from './loop/loop-options.js';
export type { Smoothing } from './loop/smoothing.js';
export type { SystemOptions } from './loop/systems.js';
export * from './motion/index.js';
export type { Backend } from './platform/platform.js';
export * from './profile/index.js';
export { TimerWheel } from './wheel/timer-wheel.js';
