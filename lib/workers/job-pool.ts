import { availableParallelism } from 'node:os';
import { types } from 'node:util';
import { clamp } from '../base/numbers.js';
import {
  badType,
  checkBoolean,
  checkInteger,
  checkOptions,
  checkPositive,
  checkSignal,
} from '../checks/arguments.js';
import { succeeds } from '../checks/error-collector.js';
import { now } from '../clock/global-clock.js';
import { type Profiler, recorderOf } from '../profile/profiler.js';
import { Stage } from './control-block.js';
import { ForkJoin, MAX_COUNT } from './fork-join.js';
import { abortError, Job, JobState, warnOfUnreadErrors } from './job.js';
import { checkModule, findJob, type JobModule, loadJobsHere } from './job-module.js';
import { startTimeout } from './node-threads.js';
import { measureOn } from './profiler-tracks.js';
import type { JobCall } from './protocol.js';
import { reportNewBuffers, reportResult, sharedBuffersIn } from './shared-memory.js';
import { ThreadGroup } from './thread-group.js';

const MAX_THREADS = 256;
/** Threads finish within one batch of each other, so small batches keep the final wait to a few percent. */
const BATCHES_PER_THREAD = 32;

/** Options of `JobPool.create`. */
export interface JobPoolOptions {
  /**
   * The URL of a module whose exported functions are the jobs. Every thread, including the calling one, loads
   * its own instance of it for this pool. On the calling thread, pools share the files that the module imports,
   * and Node never unloads an instance. To free its variables, export a job that clears them, and run that job
   * last with `parallelFor(name, 1)`.
   */
  module: URL | string;
  /**
   * How many threads to start, from 0 to 256. The calling thread is not counted. With 0, everything runs on the
   * calling thread. Default: one fewer than the number of cores, and at least 1.
   */
  threads?: number;
  /**
   * If this is given, every thread first calls the module's `init(data)` with a clone of it, and awaits the
   * result. That includes the calling thread, and a thread that replaces another. Default none.
   */
  data?: unknown;
  /**
   * A profiler that times each job as a zone, and shows each thread as a track in its trace. It keeps the tracks
   * of the last 8 closed pools. A change of its `enabled` applies from the next fork or job. Default none.
   */
  profiler?: Profiler;
}

/** Options of `JobPool.parallelFor`. */
export interface ParallelForOptions {
  /** How many items a batch has; the last may have fewer. Default: about 32 batches for each thread. */
  batchSize?: number;
}

/** Options of `JobPool.submit`. */
export interface SubmitOptions {
  /** Cancels the job if it has not started. The job then fails with the signal's reason. Default none. */
  signal?: AbortSignal;
  /**
   * How many real milliseconds the job may run, counted from its start. After that it fails with a
   * `TimeoutError`, and its thread is replaced. A thread that is blocked in native code exits only when that
   * returns, and `close()` waits for it. With no threads, the job fails but is not stopped. Default `Infinity`.
   */
  timeout?: number;
  /**
   * `ArrayBuffer`s in `args` to move to the job without a copy. They become empty on this thread, even if the
   * job is cancelled later. A small `Buffer` shares its memory, so it cannot be moved. Default none.
   */
  transfer?: readonly ArrayBufferLike[];
}

/**
 * The type of parameter number `Index` of the job function `Fn`: 0 for the `args` of `submit`, and 2 for the
 * `data` of `parallelFor`. It is `unknown` if the pool has no type argument.
 */
export type JobArgument<Fn, Index extends number> = Fn extends (...args: infer Args) => unknown
  ? Args[Index]
  : unknown;

/** The awaited result of the job function `Fn`. It is `unknown` if the pool has no type argument. */
export type JobResult<Fn> = Fn extends (...args: never[]) => infer Result ? Awaited<Result> : unknown;

/**
 * A pool of threads that run the exported functions of one module. An idle pool uses no CPU and does not keep
 * the process alive. Pass `typeof import('./jobs.js')` as `Jobs`, and TypeScript checks the names, arguments
 * and results of jobs.
 *
 * The pool replaces a thread that dies. If the new thread cannot start, the process gets a warning, and the next
 * `submit` tries again. While no thread is left, jobs fail and forks run on the calling thread.
 *
 * @example
 * // jobs.js exports move(start, end, { x, dt }).
 * const pool = await JobPool.create({ module: new URL('./jobs.js', import.meta.url) });
 * const x = new Float32Array(new SharedArrayBuffer(4 * 100_000));
 * pool.parallelFor('move', x.length, { x, dt: 16 });
 * await pool.close();
 */
export class JobPool<Jobs = Record<string, unknown>> implements Disposable, AsyncDisposable {
  readonly #jobs: JobModule;
  /** Undefined in a pool with no threads. */
  readonly #group: ThreadGroup | undefined;
  readonly #profiler: Profiler | undefined;
  readonly #forks: ForkJoin;
  readonly #unfinished: Map<number, JobState>;
  #forking = false;
  #closing = false;

  private constructor(jobs: JobModule, group?: ThreadGroup, profiler?: Profiler) {
    if (!(jobs instanceof Map)) throw new TypeError('Make a pool with await JobPool.create(options)');
    this.#jobs = jobs;
    this.#group = group;
    this.#profiler = profiler;
    this.#forks = new ForkJoin(group);
    this.#unfinished = group?.jobs ?? new Map();
  }

  /**
   * Starts a pool, and resolves once every thread has loaded the module. Rejects with a `TypeError` or
   * `RangeError` for a bad option. Also rejects if the module does not load, if `data` cannot be cloned, if
   * `init` is missing or throws, or if the module itself starts a pool of that module.
   */
  static async create<Jobs = Record<string, unknown>>(options: JobPoolOptions): Promise<JobPool<Jobs>> {
    checkOptions(options, ['module', 'threads', 'data', 'profiler']);
    const { threads = clamp(availableParallelism() - 1, 1, MAX_THREADS), profiler } = options;
    checkInteger('threads', threads, 0, MAX_THREADS);
    const source = { module: checkModule(options.module), data: structuredClone(options.data) };
    reportNewBuffers(sharedBuffersIn(options.data));
    if (profiler !== undefined) recorderOf(profiler);
    const names = Array.from({ length: threads }, (_, index) => `worker ${index + 1}`);
    const group = threads > 0 ? new ThreadGroup(source, names, profiler) : undefined;
    try {
      // Wait for both at once. A module that awaits a pool of itself never finishes loading on this thread,
      // and a worker thread reports that mistake at once.
      const [jobs] = await Promise.all([loadJobsHere(source), group?.ready]);
      return new JobPool(jobs, group, profiler);
    } catch (error) {
      await group?.close();
      throw error;
    }
  }

  /** How many threads the pool has. The calling thread is not counted. */
  get threads(): number {
    return this.#group?.threads ?? 0;
  }

  /** How many submitted jobs wait for a thread. Running and cancelled jobs are not counted. */
  get queued(): number {
    return this.#group?.queued ?? 0;
  }

  /**
   * Cuts the range from 0 to `count` (at most 2^30) into batches, and calls the job `name` with `(start, end,
   * data)` for each. The batches run on this thread and on every free thread, and the call blocks until all
   * have returned. A single batch always runs on this thread.
   *
   * `data` (default `{}`) may hold up to 1,024 values: typed arrays on `SharedArrayBuffer`s, primitives, and
   * plain objects of those. The job gets a frozen copy, and the pool keeps each job's last `data`.
   *
   * Throws a `TypeError` or `RangeError` for a bad argument, and the first error that a batch threw. Throws
   * an `Error` if a thread died in a batch, if the pool is closed, or inside a batch of this pool.
   */
  parallelFor<Name extends keyof Jobs & string>(
    name: Name,
    count: number,
    data?: JobArgument<Jobs[Name], 2>,
    options: ParallelForOptions = {},
  ): void {
    this.#beginCall();
    this.#checkNotForking('parallelFor');
    const job = findJob(this.#jobs, name);
    checkInteger('count', count, 0, MAX_COUNT);
    const defaultSize = Math.ceil(count / (BATCHES_PER_THREAD * (this.threads + 1))) || 1;
    const { batchSize = defaultSize } = checkOptions(options, ['batchSize']);
    checkInteger('batchSize', batchSize, 1, MAX_COUNT);
    this.#forking = true;
    try {
      measureOn(this.#profiler, name, () =>
        this.#forks.run(name, job, count, batchSize, data === undefined ? {} : data),
      );
    } finally {
      this.#forking = false;
    }
  }

  /**
   * Queues a call of the job `name` with `args`, for the next free thread. In a pool with no threads, the job
   * runs at once. `args` and the result are cloned. So the job gets a copy of a typed array's whole buffer,
   * unless that is a `SharedArrayBuffer` or is in `transfer`. `args` may be 1,000 levels deep.
   *
   * Throws a `TypeError` or `RangeError` for a bad argument, a `DataCloneError` if `args` cannot be cloned, and
   * an `Error` if the pool is closed. Throws a `RangeError` if 65,536 jobs are already queued; a cancelled job
   * counts until it reaches the front.
   *
   * @example
   * const path = await pool.submit('findPath', { from: 'inn', to: 'mill' });
   */
  submit<Name extends keyof Jobs & string>(
    name: Name,
    args?: JobArgument<Jobs[Name], 0>,
    options: SubmitOptions = {},
  ): Job<JobResult<Jobs[Name]>> {
    this.#beginCall();
    findJob(this.#jobs, name);
    checkOptions(options, ['signal', 'timeout', 'transfer']);
    const { signal, timeout = Infinity, transfer = [] } = options;
    checkSignal(signal);
    if (!Array.isArray(transfer)) badType('transfer', 'an array of ArrayBuffers', transfer);
    const call: JobCall = {
      args,
      timeout: checkPositive('timeout', timeout),
      // A set, because several arrays of a job may be views of one buffer.
      transfer: [...new Set(Array.from(transfer, checkTransferable))],
      sharedBytes: reportNewBuffers(sharedBuffersIn(args, 'args')),
    };
    const job = new JobState(name, this.#group);
    // Such a job is never queued, because a thread could start it before it was cancelled.
    if (signal?.aborted) job.abort(signal.reason);
    else if (this.#group) this.#group.submit(job, call);
    else this.#runHere(job, call);
    if (signal) job.cancelOn(signal);
    return new Job(job);
  }

  /**
   * Takes no new work, finishes the running and queued jobs, and resolves once the threads have exited. With
   * `drain: false` (default true), unfinished jobs fail with an `AbortError` instead. That also ends the wait
   * of an earlier `close()`.
   *
   * Rejects with a `TypeError` for a bad option, and with an `Error` inside a batch of this pool.
   */
  async close(options: { drain?: boolean } = {}): Promise<void> {
    const { drain = true } = checkOptions(options, ['drain']);
    checkBoolean('drain', drain);
    this.#checkNotForking('close');
    this.#closing = true;
    this.#group?.collect();
    for (const job of this.#unfinished.values()) {
      if (drain) await new Promise<void>((resolve) => job.whenDone(resolve));
      else job.abort(abortError(job.name, 'its pool was closed'));
    }
    await this.#group?.close();
  }

  /**
   * Aborts the unfinished jobs, and stops the threads without waiting for them. Throws an `Error` inside a
   * batch of this pool.
   */
  dispose(): void {
    this.#checkNotForking('dispose');
    void this.close({ drain: false });
  }

  /** The same as `dispose()`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** The same as `close()`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Clones the arguments and the result as a thread would, so a job behaves the same with no threads. */
  #runHere(job: JobState, { args, timeout, transfer }: JobCall): void {
    const copy = structuredClone(args, { transfer });
    const deadline = now() + timeout;
    // Nothing can interrupt a job on this thread, so the time is also checked when the job ends.
    const reject = (error: unknown): void => (now() > deadline ? job.timeOut(timeout) : job.reject(error));
    const resolve = (result: unknown): void => {
      reportResult(result, copy);
      if (now() > deadline) job.timeOut(timeout);
      else job.resolve(structuredClone(result));
    };
    job.stage[0] = Stage.Running;
    job.listIn(this.#unfinished);
    if (timeout < Infinity) job.whenDone(startTimeout(timeout, () => job.timeOut(timeout)));
    try {
      const result = measureOn(this.#profiler, job.name, () => findJob(this.#jobs, job.name)(copy));
      if (result instanceof Promise) result.then(resolve).catch(reject);
      else resolve(result);
    } catch (error) {
      reject(error);
    }
  }

  #beginCall(): void {
    warnOfUnreadErrors();
    if (this.#closing) throw new Error('This JobPool is closed');
  }

  #checkNotForking(method: string): void {
    if (this.#forking) throw new Error(`${method} cannot be called from a batch of the same pool`);
  }
}

function checkTransferable(buffer: unknown, index: number): ArrayBuffer {
  const name = `transfer[${index}]`;
  if (types.isSharedArrayBuffer(buffer)) throw new TypeError(`${name} is shared, so it needs no transfer`);
  if (!types.isArrayBuffer(buffer)) badType(name, 'an ArrayBuffer, like array.buffer', buffer);
  // Node 20 has no `buffer.detached`, but a view of a detached buffer throws.
  if (!succeeds(() => new DataView(buffer))) throw new TypeError(`${name} has already been transferred`);
  return buffer;
}
