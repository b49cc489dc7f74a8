/// <reference lib="esnext.disposable" preserve="true" />

export type { Job, SubmitOptions } from './job.js';
export {
  type JobArgument,
  JobPool,
  type JobPoolOptions,
  type JobResult,
  type ParallelForOptions,
} from './job-pool.js';
export { measureZone } from './measure-zone.js';
export { ThreadSystem, type ThreadSystemOptions, type ThreadSystemSnapshot } from './thread-system.js';
