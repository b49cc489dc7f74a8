export { Profiler, type ProfilerOptions, type ZoneOptions } from './profiler.js';
export type { OverBudget } from './recorder.js';
export type { FrameReport, ProfileReport, SlowFrame, ZoneReport } from './report.js';
export type { ZoneTime } from './tally.js';
export { mergeTraces } from './trace.js';
export type { Zone } from './zone.js';
