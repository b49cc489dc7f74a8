/// <reference lib="esnext.disposable" preserve="true" />

export type { Job } from './job.js';
export { JobPool, type JobPoolOptions, type ParallelForOptions } from './job-pool.js';
export { type Snapshot, ThreadSystem, type ThreadSystemOptions } from './thread-system.js';
export { measureZone } from './zones.js';
