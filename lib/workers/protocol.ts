// The messages between a pool's three kinds of thread: the owner, which created the pool; the supervisor,
// which starts the workers and hands out jobs; and the workers, which run the jobs.
import type { MessagePort } from 'node:worker_threads';
import { messageOf, show } from '../checks/arguments.js';
import type { SpanRing } from './profiler-tracks.js';
import { type Data, MAX_VALUES, sharedFloats, sharedInts } from './shared-data.js';

/** What every thread of a pool loads. */
export interface JobSource {
  readonly module: string;
  /** The argument of the module's `init`. If it is undefined, `init` is not called. */
  readonly data?: unknown;
}

/** What the supervisor passes on to every worker. */
export interface PoolSetup {
  readonly source: JobSource;
  /** One cell, which counts the jobs that are `Stage.Queued`. */
  readonly queued: Int32Array;
  readonly batches: Batches;
}

/** One end of the direct connection between the owner and a worker. */
export interface WorkerLink {
  readonly control: Int32Array;
  /** Carries each `DataLayout` from the owner, and the errors of batches back to it. */
  readonly forks: MessagePort;
  /** Carries one `JobOutcome` to the owner for each `WorkerStatus.Finished`. */
  readonly outcomes: MessagePort;
}

/** A worker's `workerData`. It has `spans` if there is a profiler. */
export type WorkerSetup = PoolSetup & WorkerLink & { readonly spans: SpanRing | undefined };

/** The supervisor's `workerData`. */
export interface SupervisorSetup {
  readonly pool: PoolSetup;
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

/** The current fork, in shared memory. The owner writes it only while no other thread works on a fork. */
export interface Batches {
  readonly cells: Int32Array;
  /** The numbers in the fork's `data`. They often change each frame, and shared memory saves a message for that. */
  readonly numbers: Float64Array;
}

export const enum BatchCell {
  /** The first batch that no thread has taken. */
  Next,
  Count,
  Size,
  /** The `id` of the fork's `DataLayout`. */
  Job,
  Length = 16,
}

export function sharedBatches(): Batches {
  return { cells: sharedInts(BatchCell.Length), numbers: sharedFloats(MAX_VALUES) };
}

/**
 * The `data` of a fork. It is posted to the workers only when something other than its numbers has changed.
 */
export interface DataLayout {
  /** Each job name has its own id. */
  readonly id: number;
  readonly name: string;
  readonly data: Data;
  /** The size of the new shared memory in `data`. See shared-memory.ts. */
  readonly sharedBytes: number;
}

/** A submitted job. */
export interface JobRequest {
  readonly id: number;
  readonly name: string;
  readonly args: unknown;
  /** One cell, which holds the job's `Stage`. */
  readonly stage: Int32Array;
  /** The size of the new shared memory in `args`. */
  readonly sharedBytes: number;
  readonly timeout: number;
  /** The buffers in `args` that are moved each time the request is posted. */
  readonly transfer: ArrayBuffer[];
}

/**
 * How far a job has come. Two threads race for each change, and `changeStage` picks the winner. A worker starts
 * a queued job, or the owner cancels it. The worker finishes a running job, or the supervisor times it out.
 */
export const enum Stage {
  Queued,
  Cancelled,
  Running,
  Finished,
  TimedOut,
}

/** What a job returned or threw. `sharedBytes` is the size of the new shared memory in `value`. */
export type JobOutcome =
  { readonly value: unknown; readonly sharedBytes: number } | { readonly error: PackedError };

/** A message from a worker to the supervisor. All but `Started` mean that the worker is free for a job. */
export const enum WorkerStatus {
  Ready = 'tickwright:ready',
  /** Sent only for a job that has a timeout. */
  Started = 'tickwright:started',
  Finished = 'tickwright:finished',
  Skipped = 'tickwright:skipped',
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

/** Returns false, and changes nothing, if the job is no longer at the stage `from`. */
export function changeStage(cell: Int32Array, from: Stage, to: Stage): boolean {
  return Atomics.compareExchange(cell, 0, from, to) === from;
}

const BUILT_IN = [Error, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

/**
 * A thrown value in a form that can be posted to another thread. Posting an error directly would lose its
 * `code` and the name of its subclass, or fail if a part of it cannot be cloned.
 */
export type PackedError =
  | { readonly value: unknown }
  | { readonly kind: number; readonly fields: [key: string, value: unknown, enumerable: boolean][] };

export function packError(thrown: unknown): PackedError {
  if (!(thrown instanceof Error)) return { value: copyOf(thrown) };
  const shown = Object.keys(thrown);
  const keys = new Set(['name', 'message', 'stack', ...Object.getOwnPropertyNames(thrown)]);
  return {
    kind: BUILT_IN.findLastIndex((type) => thrown instanceof type),
    fields: [...keys].map((key) => [key, copyOf(Reflect.get(thrown, key)), shown.includes(key)]),
  };
}

export function unpackError(packed: PackedError): unknown {
  if ('value' in packed) return packed.value;
  const error = new BUILT_IN[packed.kind]();
  for (const [key, value, enumerable] of packed.fields) {
    Object.defineProperty(error, key, { value, enumerable, writable: true, configurable: true });
  }
  return error;
}

/** The error for work that was lost because its thread died. `during` says when, like "as it started". */
export function deathError(during: string, cause: unknown): Error {
  return new Error(`A thread died ${during}: ${messageOf(cause)}`, { cause });
}

function copyOf(value: unknown): unknown {
  try {
    return structuredClone(value);
  } catch {
    return show(value);
  }
}
