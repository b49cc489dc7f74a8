// The messages between a pool's three kinds of thread: the owner, which created the pool; the supervisor,
// which starts the workers and hands out jobs; and the workers, which run the jobs.
import type { MessagePort } from 'node:worker_threads';
import type { JobState } from './job.js';
import type { JobSource } from './job-module.js';
import type { PackedError } from './node-threads.js';
import type { SpanRing } from './profiler-tracks.js';
import type { Batches } from './shared-data.js';

/** One end of the direct connection between the owner and a worker. */
export interface WorkerLink {
  readonly control: Int32Array;
  /** Carries each `DataLayout` from the owner, and the errors of batches back to it. */
  readonly forks: MessagePort;
  /** Carries one `JobOutcome` to the owner for each job that reaches `Stage.Finished`. */
  readonly outcomes: MessagePort;
}

/** A worker's `workerData`. It has `spans` if there is a profiler. */
export type WorkerSetup = SupervisorSetup['pool'] & WorkerLink & { readonly spans: SpanRing | undefined };

/** The supervisor's `workerData`. */
export interface SupervisorSetup {
  /** What it passes on to every worker. `queued` is one cell, which counts the jobs that are `Stage.Queued`. */
  readonly pool: { readonly source: JobSource; readonly queued: Int32Array; readonly batches: Batches };
  /** An entry for each worker. */
  readonly spans: readonly WorkerSetup['spans'][];
  /**
   * The queue of `JobRequest`s. They stay in the port until a worker is free, so they take no space on any
   * heap.
   */
  readonly queue: MessagePort;
  /** One cell, which counts the requests in `queue`, including cancelled ones. */
  readonly queueLength: Int32Array;
  /** Carries `Notice`s to the owner. A message from the owner means that the queue has grown. */
  readonly notices: MessagePort;
}

/** What a submitted job is called with. */
export interface JobCall {
  readonly args: unknown;
  /** The size of the new shared memory in `args`. */
  readonly sharedBytes: number;
  readonly timeout: number;
  /** The buffers in `args` that are moved each time the request is posted. */
  readonly transfer: ArrayBuffer[];
}

/** A submitted job. */
export type JobRequest = JobCall & Pick<JobState, 'id' | 'name' | 'stage'>;

/** What a job returned or threw. `sharedBytes` is the size of the new shared memory in `value`. */
export type JobOutcome =
  { readonly value: unknown; readonly sharedBytes: number } | { readonly error: PackedError };

/** A message from a worker to the supervisor. */
export const enum WorkerStatus {
  /** The worker has loaded the module, finished a job, or skipped a job that was cancelled. */
  Free = 'tickwright:free',
  /** Sent only for a job that has a timeout. */
  Started = 'tickwright:started',
}

/**
 * A message from the supervisor to the owner. `thread` is a worker's index, which its replacement also gets.
 * `job` is the `id` of a `JobRequest`.
 */
export type Notice =
  | { kind: 'ready'; thread: number; link: WorkerLink }
  | { kind: 'finished'; thread: number; job: number }
  | { kind: 'died'; thread: number; reason: PackedError }
  | { kind: 'timedOut'; job: number; timeout: number }
  | { kind: 'lost'; job: number; reason: PackedError };
