import { availableParallelism } from 'node:os';
import { clamp } from '../base/numbers.js';
import { checkBoolean, checkInteger, checkOptions, show } from '../checks/arguments.js';
import type { Profiler } from '../profile/profiler.js';
import { BatchQueue, MAX_COUNT } from './batch-queue.js';
import { ForkState } from './control-block.js';
import { InlineRunner } from './inline-runner.js';
import { checkSubmitOptions, type Job, JobHandle, JobState, type SubmitOptions } from './job.js';
import { checkModule, findJob, type JobFunction, type JobModule, loadJobsHere } from './job-module.js';
import { measureOn } from './measure-zone.js';
import { checkProfiler, ProfilerTracks } from './profiler-tracks.js';
import { type DataLayout, deathError } from './protocol.js';
import { type Data, packData, sameLayout } from './shared-data.js';
import { refuseDeepArgs, reportNewBuffers, sharedBuffersIn } from './shared-memory.js';
import { ThreadGroup, type WorkerHandle } from './thread-group.js';
import { warnOfUnreadErrors } from './unread-errors.js';

const MAX_THREADS = 256;
/** Threads finish within one batch of each other, so small batches keep the final wait to a few percent. */
const BATCHES_PER_THREAD = 32;

/** Options of `JobPool.create`. */
export interface JobPoolOptions {
  /**
   * The URL of a module whose exported functions are the jobs. Every thread, including the calling one, loads
   * its own instance of it for this pool.
   */
  module: URL | string;
  /**
   * How many threads to start, from 0 to 256. The calling thread is not counted. Default: one fewer than the
   * number of cores, and at least 1.
   */
  threads?: number;
  /**
   * If this is given, every thread first calls the module's `init(data)` with a clone of it, and awaits the
   * result. That includes the calling thread, and a thread that replaces another. Default none.
   */
  data?: unknown;
  /**
   * A profiler that times each job as a zone, and shows each thread as a track in its trace. Default none.
   */
  profiler?: Profiler;
}

/** Options of `JobPool.parallelFor`. */
export interface ParallelForOptions {
  /**
   * How many items a batch has; the last may have fewer. Default: a size that gives each thread about 32
   * batches.
   */
  batchSize?: number;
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
 * @example
 * // jobs.js exports move(start, end, { x, dt }).
 * const pool = await JobPool.create({ module: new URL('./jobs.js', import.meta.url) });
 * const x = new Float32Array(new SharedArrayBuffer(4 * 100_000));
 * pool.parallelFor('move', x.length, { x, dt: 16 });
 * await pool.close();
 */
export class JobPool<Jobs = Record<string, unknown>> implements Disposable, AsyncDisposable {
  readonly #threads: number;
  readonly #jobs: JobModule;
  readonly #runner: ThreadGroup | InlineRunner;
  readonly #forks: ForkJoin;
  readonly #profiler: Profiler | undefined;
  #forking = false;
  /** Set by the first `close`. From then on the pool takes no new work. */
  #drained: Promise<void> | undefined;
  #closed: Promise<void> | undefined;

  private constructor(
    jobs: JobModule,
    threads: number,
    batches: BatchQueue,
    group?: ThreadGroup,
    profiler?: Profiler,
  ) {
    if (!(batches instanceof BatchQueue))
      throw new TypeError('Make a pool with await JobPool.create(options)');
    this.#threads = threads;
    this.#jobs = jobs;
    this.#runner = group ?? new InlineRunner(jobs, profiler);
    this.#profiler = profiler;
    this.#forks = new ForkJoin(batches, group);
  }

  /**
   * Starts a pool, and resolves once every thread has loaded the module. Rejects with a `TypeError` or
   * `RangeError` for a bad option. Also rejects if the module does not load, if `data` cannot be cloned, or
   * if `init` is missing or throws.
   */
  static async create<Jobs = Record<string, unknown>>(options: JobPoolOptions): Promise<JobPool<Jobs>> {
    checkOptions(options, ['module', 'threads', 'data', 'profiler']);
    const { threads = clamp(availableParallelism() - 1, 1, MAX_THREADS) } = options;
    checkInteger('threads', threads, 0, MAX_THREADS);
    const source = { module: checkModule(options.module), data: structuredClone(options.data) };
    reportNewBuffers(sharedBuffersIn(options.data));
    const profiler = checkProfiler(options.profiler);
    const names = Array.from({ length: threads }, (_, index) => `worker ${index + 1}`);
    const batches = new BatchQueue();
    const group =
      threads > 0
        ? new ThreadGroup(source, threads, profiler && new ProfilerTracks(profiler, names), batches)
        : undefined;
    try {
      // Wait for both at once. A module that awaits a pool of itself never finishes loading on this thread,
      // and a worker thread reports that mistake at once.
      const [jobs] = await Promise.all([loadJobsHere(source), group?.ready]);
      return new JobPool(jobs, threads, batches, group, profiler);
    } catch (error) {
      await group?.close();
      throw error;
    }
  }

  /** How many threads the pool has. The calling thread is not counted. */
  get threads(): number {
    return this.#threads;
  }

  /** How many submitted jobs wait for a thread. Running and cancelled jobs are not counted. */
  get queued(): number {
    return this.#runner.queued;
  }

  /**
   * Cuts the range from 0 to `count` (at most 2^30) into batches, and calls the job `name` with `(start, end,
   * data)` for each. The batches run on this thread and on every free thread, and the call blocks until all
   * have returned.
   *
   * `data` (default `{}`) may hold typed arrays on `SharedArrayBuffer`s, primitives, and plain objects of
   * those.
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
    warnOfUnreadErrors();
    this.#checkOpen();
    this.#checkNotForking('parallelFor');
    const job = findJob(this.#jobs, name);
    checkInteger('count', count, 0, MAX_COUNT);
    const defaultSize = Math.ceil(count / (BATCHES_PER_THREAD * (this.#threads + 1))) || 1;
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
   * runs at once. `args` and the result are cloned. So the job gets a copy of a typed array, unless
   * the array is on a `SharedArrayBuffer` or its buffer is in `transfer`.
   *
   * Throws a `TypeError` or `RangeError` for a bad argument, a `DataCloneError` if `args` cannot be cloned, a
   * `RangeError` if 65,536 jobs are already queued, and an `Error` if the pool is closed.
   *
   * @example
   * const path = await pool.submit('findPath', { from: 'inn', to: 'mill' });
   */
  submit<Name extends keyof Jobs & string>(
    name: Name,
    args?: JobArgument<Jobs[Name], 0>,
    options: SubmitOptions = {},
  ): Job<JobResult<Jobs[Name]>> {
    warnOfUnreadErrors();
    this.#checkOpen();
    findJob(this.#jobs, name);
    const settings = checkSubmitOptions(options);
    const sharedBytes = reportNewBuffers(sharedBuffersIn(args, refuseDeepArgs));
    const job = settings.signal?.aborted
      ? this.#cancelledJob(name, settings.signal)
      : this.#runner.submit(name, args, sharedBytes, settings);
    return job as Job<JobResult<Jobs[Name]>>;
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
    this.#drained ??= this.#runner.drained();
    if (drain) await this.#drained;
    this.#closed ??= this.#runner.close();
    await this.#closed;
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

  /** The job is never queued, because a thread could start it before it was cancelled. */
  #cancelledJob(name: string, signal: AbortSignal): Job {
    const job = new JobState(0, name, this.#runner);
    job.abort(signal.reason);
    return new JobHandle(job);
  }

  #checkOpen(): void {
    if (this.#drained) throw new Error('This JobPool is closed');
  }

  #checkNotForking(method: string): void {
    if (this.#forking) throw new Error(`${method} cannot be called from a batch of the same pool`);
  }
}

/**
 * The calling thread's side of `parallelFor`. It shares the batches out (fork), and waits for them (join).
 */
class ForkJoin {
  readonly #batches: BatchQueue;
  readonly #group: ThreadGroup | undefined;
  readonly #layouts = new Map<string, DataLayout>();

  constructor(batches: BatchQueue, group: ThreadGroup | undefined) {
    this.#batches = batches;
    this.#group = group;
  }

  /**
   * Runs one fork, and throws its first error. It returns or throws only after every thread has left its
   * batch.
   */
  run(name: string, job: JobFunction, count: number, batchSize: number, given: unknown): void {
    const batches = this.#batches;
    const data = packData(given, batches.numbers);
    const layout = this.#layoutOf(name, data);
    const errors: unknown[] = [];
    this.#group?.collect();
    this.#group?.tracks?.sync();
    const workers = this.#group?.workers ?? [];

    batches.open(layout.id, count, batchSize);
    try {
      for (const worker of workers) if (batches.unclaimed > 1) worker.invite(layout);
      batches.work(name, job, data);
    } catch (error) {
      errors.push(error);
    }
    for (const worker of workers) {
      const forkState = worker.join();
      if (forkState === ForkState.Failed) errors.push(worker.takeError());
      if (forkState === ForkState.Died) errors.push(this.#deathErrorOf(worker, name));
    }
    if (errors.length > 0) throw errors[0];
  }

  /** Reuses the job's last layout if only numbers have changed, so that the threads need no message. */
  #layoutOf(name: string, data: Data): DataLayout {
    const last = this.#layouts.get(name);
    if (last && sameLayout(last.data, data)) return last;
    const layout = {
      id: last?.id ?? this.#layouts.size,
      name,
      data,
      sharedBytes: reportNewBuffers(sharedBuffersIn(data)),
    };
    this.#layouts.set(name, layout);
    return layout;
  }

  #deathErrorOf(worker: WorkerHandle, name: string): Error {
    this.#group?.collect();
    return deathError(`in a batch of ${show(name)}`, worker.death);
  }
}
