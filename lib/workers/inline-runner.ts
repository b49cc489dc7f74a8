import { now } from '../clock/global-clock.js';
import type { Profiler } from '../profile/profiler.js';
import {
  abortError,
  type Job,
  JobHandle,
  type JobHost,
  type JobSettings,
  JobState,
  timeoutError,
  UnfinishedJobs,
} from './job.js';
import { findJob, type JobModule } from './job-module.js';
import { measureOn } from './measure-zone.js';
import { startTimeout } from './node-threads.js';
import { changeStage, Stage } from './protocol.js';
import { reportResult } from './shared-memory.js';

/**
 * Runs the jobs of a pool that has no threads, on the calling thread. It clones arguments and results as a
 * thread would, so a job behaves the same with any number of threads.
 */
export class InlineRunner implements JobHost {
  readonly queued = 0;

  readonly #module: JobModule;
  readonly #profiler: Profiler | undefined;
  readonly #unfinished = new UnfinishedJobs();
  readonly #stopTimeouts = new Map<JobState, () => void>();
  #submitted = 0;

  constructor(module: JobModule, profiler: Profiler | undefined) {
    this.#profiler = profiler;
    this.#module = module;
  }

  /** Ignores the signal, because the job starts at once and a job that has started cannot be cancelled. */
  submit(
    name: string,
    args: unknown,
    _sharedBytes: number,
    { timeout = Infinity, transfer }: JobSettings,
  ): Job {
    const copy = structuredClone(args, { transfer });
    const job = new JobState(++this.#submitted, name, this);
    const deadline = now() + timeout;
    const timeOut = (): void => job.reject(timeoutError(name, timeout));
    // Nothing can interrupt a job on this thread, so the time is also checked when the job ends.
    const reject = (error: unknown): void => (now() > deadline ? timeOut() : job.reject(error));
    const resolve = (result: unknown): void => {
      reportResult(result, copy);
      if (now() > deadline) timeOut();
      else job.resolve(structuredClone(result));
    };
    changeStage(job.stage, Stage.Queued, Stage.Running);
    this.#unfinished.set(job.id, job);
    if (timeout < Infinity) this.#stopTimeouts.set(job, startTimeout(timeout, timeOut));
    try {
      const result = measureOn(this.#profiler, name, () => findJob(this.#module, name)(copy));
      if (result instanceof Promise) result.then(resolve).catch(reject);
      else resolve(result);
    } catch (error) {
      reject(error);
    }
    return new JobHandle(job);
  }

  collect(): void {}

  forget(job: JobState): void {
    this.#stopTimeouts.get(job)?.();
    this.#stopTimeouts.delete(job);
    this.#unfinished.delete(job.id);
  }

  drained(): Promise<void> {
    return this.#unfinished.drained();
  }

  async close(): Promise<void> {
    for (const job of this.#unfinished.values()) job.abort(abortError(job.name, 'its pool was closed'));
  }
}
