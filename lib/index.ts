/// <reference lib="esnext.disposable" preserve="true" />

export type { QuaternionLike } from './base/rotation.js';
export type { Subscription } from './base/subscription.js';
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
export { type RaisedPriority, raisePriority } from './clock/priority.js';
export { Stopwatch, type StopwatchOptions } from './clock/stopwatch.js';
export type { SleepOptions, SleepSyncOptions, TimeSource } from './clock/time-source.js';
export { GameEvent } from './coroutine/game-event.js';
export { type Coroutine, type Script, type SpawnOptions, spawn } from './coroutine/spawn.js';
export type { WaitCondition } from './coroutine/waiting.js';
export { all, race, until, type Wait } from './coroutine/waiting.js';
export type { TimerAction, TimerCallback } from './game-clock/callbacks.js';
export type { ScaleByOptions, SpeedEffect } from './game-clock/effects.js';
export type { FollowSource } from './game-clock/following.js';
export type { ErrorContext, ErrorHandler } from './game-clock/game-clock.js';
export { type DisposeOptions, GameClock, type GameClockOptions } from './game-clock/game-clock.js';
export type { GlobalTimerOptions, GlobalTimers } from './game-clock/global-timers.js';
export { globalTimers } from './game-clock/global-timers.js';
export type { System } from './game-clock/system.js';
export type { Motion, TaskHandle } from './game-clock/task.js';
export type { Timer } from './game-clock/timer.js';
export type { AfterOptions, EveryOptions, TimerOptions, WaitOptions } from './game-clock/timer-options.js';
export type { BlendOptions } from './history/blender.js';
export { History, type HistoryOptions } from './history/history.js';
export type { Frame } from './loop/frame.js';
export type { DeltaOptions, Smoothing } from './loop/frame-deltas.js';
export type { LatePolicy } from './loop/frame-grid.js';
export {
  FrameLimiter,
  type FrameLimiterOptions,
  type FrameLimiterStats,
  type Pace,
} from './loop/frame-limiter.js';
export type { GameLoopStats } from './loop/frame-runner.js';
export { GameLoop, type GameLoopOptions, type RunOptions } from './loop/game-loop.js';
export type { SystemOptions } from './loop/systems.js';
export { damp } from './motion/damp.js';
export { type Easing, type EasingName, easings } from './motion/easings.js';
export { cancelTweens } from './motion/property-owners.js';
export { type Spring, type SpringOptions, spring } from './motion/spring.js';
export {
  Timeline,
  type TimelineOptions,
  type TimelinePosition,
  type TimelineTweenOptions,
} from './motion/timeline.js';
export { to } from './motion/to.js';
export { type Tween, type TweenOptions, tween } from './motion/tween.js';
export type { RepeatOptions, TweenTimingOptions } from './motion/tween-timing.js';
export type {
  EndValue,
  StartValues,
  TweenTarget,
  TweenValues,
} from './motion/value-types.js';
export type { Backend } from './platform/platform.js';
export { timeOrigin } from './platform/time-origin.js';
export type { FunctionTime, ProfileCapture } from './profile/capture-format.js';
export type { Counter } from './profile/counter.js';
export { type AsyncSpan, Profiler, type ProfilerOptions, type ZoneOptions } from './profile/profiler.js';
export type {
  AsyncReport,
  ClockReport,
  ClockTime,
  FrameReport,
  ProfileReport,
  SlowFrame,
  TimeStatistics,
  ZoneReport,
  ZoneTime,
} from './profile/report.js';
export { mergeTraces } from './profile/trace.js';
export type { OverBudget, Zone } from './profile/zone.js';
export {
  type Action,
  type ActionCallback,
  type ActionContext,
  action,
  type Migrate,
  type SavedMotion,
} from './saves/action.js';
export type { SavedClock } from './saves/format.js';
export { type LoadClockOptions, loadClock } from './saves/load-clock.js';
export { motion } from './saves/motion.js';
export { type SaveClockOptions, saveClock } from './saves/save-clock.js';
export { TimerWheel } from './wheel/timer-wheel.js';
