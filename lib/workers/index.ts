/// <reference lib="esnext.disposable" preserve="true" />

export type { Job } from './job.js';
export {
  type JobArgument,
  JobPool,
  type JobPoolOptions,
  type JobResult,
  type ParallelForOptions,
  type SubmitOptions,
} from './job-pool.js';
export { measureZone } from './profiler-tracks.js';
export { ThreadSystem, type ThreadSystemOptions, type ThreadSystemSnapshot } from './thread-system.js';
