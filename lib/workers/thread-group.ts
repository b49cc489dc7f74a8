import { MessageChannel, type MessagePort, receiveMessageOnPort, type Worker } from 'node:worker_threads';
import { show } from '../checks/arguments.js';
import { BatchQueue } from './batch-queue.js';
import { Control, ForkState, waitWhile, wakeThread } from './control-block.js';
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
import { startThread } from './node-threads.js';
import type { ProfilerTracks } from './profiler-tracks.js';
import {
  type DataLayout,
  deathError,
  type JobOutcome,
  type JobRequest,
  type JobSource,
  type Notice,
  type SupervisorSetup,
  type ThreadSetup,
  unpackError,
} from './protocol.js';
import { sharedInts } from './shared-data.js';
import { reportSharedBytes } from './shared-memory.js';

const MAX_QUEUED = 65_536;

/**
 * The owner's side of a supervisor and its workers. Once they have started, no method here needs the event
 * loop.
 */
export class ThreadGroup implements JobHost {
  /**
   * Resolves once every worker has loaded the module. If a worker cannot, the group closes and this rejects.
   */
  readonly ready: Promise<void>;
  /**
   * The running workers. The array is replaced and never changed, so a fork can keep using the one it started
   * with.
   */
  workers: readonly WorkerHandle[] = [];
  /** Whether unfinished jobs keep the process alive. */
  keepAlive = true;
  readonly tracks: ProfilerTracks | undefined;

  readonly #supervisor: Worker;
  readonly #queue: MessagePort;
  readonly #notices: MessagePort;
  readonly #queued = sharedInts(1);
  readonly #queueLength = sharedInts(1);
  readonly #jobs = new UnfinishedJobs();
  readonly #threads: number;
  #starting: { resolve(): void; reject(error: unknown): void } | undefined;
  #submitted = 0;
  #ended: Error | undefined;

  constructor(
    source: JobSource,
    threads: number,
    tracks: ProfilerTracks | undefined,
    batches: BatchQueue = new BatchQueue(),
  ) {
    const queue = new MessageChannel();
    const notices = new MessageChannel();
    const setup: SupervisorSetup = {
      source,
      threads,
      spans: tracks?.spans.map(({ memory }) => memory) ?? [],
      batches: batches.memory,
      queue: queue.port2,
      queued: this.#queued,
      queueLength: this.#queueLength,
      notices: notices.port2,
    };
    const script = new URL('./supervisor.js', import.meta.url);
    this.#supervisor = startThread(script, setup, [setup.queue, setup.notices], (reason) =>
      this.#onSupervisorEnded(reason),
    );
    this.tracks = tracks;
    this.#threads = threads;
    this.#queue = queue.port1;
    this.#notices = notices.port1.on('message', (notice: Notice) => this.#onNotice(notice));
    this.#notices.unref();
    this.ready = new Promise((resolve, reject) => {
      this.#starting = { resolve, reject };
    });
  }

  get queued(): number {
    this.collect();
    return this.#ended ? 0 : Atomics.load(this.#queued, 0);
  }

  /** Queues a job. Throws if the group has ended or the queue is full. */
  submit(
    name: string,
    args: unknown,
    sharedBytes: number = 0,
    { signal, timeout, transfer }: JobSettings = {},
  ): Job {
    this.collect();
    this.tracks?.sync();
    if (this.#ended) throw this.#ended;
    if (Atomics.load(this.#queueLength, 0) >= MAX_QUEUED) {
      throw new RangeError(`The queue is full: the limit is ${MAX_QUEUED} jobs`);
    }
    const job = new JobState(++this.#submitted, name, this);
    const request: JobRequest = { id: job.id, name, args, stage: job.stage, sharedBytes, timeout, transfer };
    this.#queue.postMessage(request, transfer);
    Atomics.add(this.#queued, 0, 1);
    Atomics.add(this.#queueLength, 0, 1);
    this.#notices.postMessage(null);
    this.#jobs.set(job.id, job);
    if (this.keepAlive) this.#supervisor.ref();
    if (signal !== undefined) job.cancelOn(signal);
    return new JobHandle(job);
  }

  /** Handles the supervisor's waiting notices now, without the event loop. */
  collect(): void {
    for (
      let received = receiveMessageOnPort(this.#notices);
      received;
      received = receiveMessageOnPort(this.#notices)
    ) {
      this.#onNotice(received.message);
    }
  }

  forget(job: JobState): void {
    // A job that has started was taken off the count by its worker.
    if (this.#jobs.delete(job.id) && job.preventStart()) Atomics.sub(this.#queued, 0, 1);
    if (this.#jobs.size === 0) this.#supervisor.unref();
  }

  drained(): Promise<void> {
    return this.#jobs.drained();
  }

  /** Aborts the unfinished jobs, and resolves once the threads have ended. */
  async close(): Promise<void> {
    this.collect();
    for (const job of this.#jobs.values()) job.abort(abortError(job.name, 'its pool was closed'));
    this.#ended ??= new Error('This JobPool is closed');
    this.workers = [];
    this.#supervisor.ref();
    await this.#supervisor.terminate();
  }

  #onNotice(notice: Notice): void {
    if (this.#ended) return;
    const job = 'job' in notice ? this.#jobs.get(notice.job) : undefined;
    const worker = 'thread' in notice ? this.workers.find(({ index }) => index === notice.thread) : undefined;
    if (notice.kind === 'ready') {
      this.#onThreadReady(new WorkerHandle(notice.thread, notice));
    } else if (notice.kind === 'died') {
      this.#onThreadDied(worker, unpackError(notice.reason));
    } else if (notice.kind === 'timedOut') {
      job?.reject(timeoutError(job.name, notice.timeout));
    } else if (notice.kind === 'lost') {
      job?.reject(deathError(`with the job ${show(job.name)}`, unpackError(notice.reason)));
    } else {
      try {
        const result = worker?.takeResult();
        job?.resolve(result);
      } catch (error) {
        job?.reject(error);
      }
    }
  }

  #onThreadReady(worker: WorkerHandle): void {
    this.workers = [...this.workers, worker];
    if (this.#starting === undefined || this.workers.length < this.#threads) return;
    this.#supervisor.unref();
    this.#starting.resolve();
    this.#starting = undefined;
  }

  #onThreadDied(worker: WorkerHandle | undefined, reason: unknown): void {
    if (worker) {
      worker.death = reason;
      this.workers = this.workers.filter((other) => other !== worker);
    } else if (this.#starting) {
      this.#starting.reject(deathError('as it started', reason));
      void this.close();
    } else {
      // A replacement could not start. No call fails while other workers can do the work, so warn instead.
      process.emitWarning(deathError('as it started', reason));
    }
  }

  #onSupervisorEnded(reason: unknown): void {
    this.tracks?.close();
    this.#ended ??= deathError('and ended the whole pool', reason);
    this.workers = [];
    this.#starting?.reject(supervisorStartError(reason));
    for (const job of this.#jobs.values()) job.reject(this.#ended);
  }
}

/** The supervisor loads only this package's files, so a missing module means that a bundler has moved them. */
function supervisorStartError(cause: unknown): Error {
  if ((cause as NodeJS.ErrnoException | undefined)?.code !== 'ERR_MODULE_NOT_FOUND') {
    return deathError('as it started', cause);
  }
  return new Error(
    'tickwright/workers cannot find its own files; mark tickwright as external in the bundler',
    { cause },
  );
}

/**
 * A worker with this many unread layouts is busy with a long job. It is sent no more, because they would pile
 * up.
 */
const MAX_UNREAD = 16;

/** The owner's side of one worker thread. */
export class WorkerHandle {
  readonly index: number;
  /** Why the thread ended, once it has. */
  death: unknown;

  readonly #control: Int32Array;
  readonly #forks: MessagePort;
  readonly #outcomes: MessagePort;
  readonly #sent: DataLayout[] = [];

  constructor(
    index: number,
    { control, forks, outcomes }: Pick<ThreadSetup, 'control' | 'forks' | 'outcomes'>,
  ) {
    this.index = index;
    this.#control = control;
    this.#forks = forks;
    this.#outcomes = outcomes;
  }

  /** Asks the thread to help with the current fork. The caller must `join` before it opens another fork. */
  invite(layout: DataLayout): void {
    const control = this.#control;
    if (this.#sent[layout.id] !== layout) {
      if (Atomics.load(control, Control.UnreadLayouts) >= MAX_UNREAD) return;
      this.#forks.postMessage(layout);
      this.#sent[layout.id] = layout;
      Atomics.add(control, Control.UnreadLayouts, 1);
    }
    Atomics.store(control, Control.ForkState, ForkState.Invited);
    wakeThread(control);
  }

  /** Blocks until the thread has left the fork, and returns `Failed`, `Died` or `None`. */
  join(): ForkState {
    const control = this.#control;
    if (
      Atomics.compareExchange(control, Control.ForkState, ForkState.Invited, ForkState.None) ===
      ForkState.Working
    ) {
      waitWhile(control, Control.ForkState, ForkState.Working);
    }
    return Atomics.exchange(control, Control.ForkState, ForkState.None);
  }

  /** Returns the error that the thread's batch threw. Call it after `join` has returned `Failed`. */
  takeError(): unknown {
    try {
      return unpackError(receiveMessageOnPort(this.#forks)?.message);
    } catch (unreadable) {
      return unreadable;
    }
  }

  /**
   * Returns the result of the thread's latest finished job, or throws that job's error. Also throws if the
   * result is nested too deeply for this thread's stack.
   */
  takeResult(): unknown {
    const outcome: JobOutcome = receiveMessageOnPort(this.#outcomes)?.message;
    if ('error' in outcome) throw unpackError(outcome.error);
    reportSharedBytes(outcome.sharedBytes);
    return outcome.value;
  }
}
