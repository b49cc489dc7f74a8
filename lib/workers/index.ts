/// <reference lib="esnext.disposable" preserve="true" />

export type { Job } from './job.js';
export { type JobArgument, JobPool, type JobResult } from './job-pool.js';
export { measureZone } from './measure-zone.js';
export type { JobPoolOptions, ParallelForOptions, SubmitOptions } from './pool-options.js';
export { ThreadSystem, type ThreadSystemOptions, type ThreadSystemSnapshot } from './thread-system.js';
