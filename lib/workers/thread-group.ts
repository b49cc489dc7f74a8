import { MessageChannel, type Worker } from 'node:worker_threads';
import { show } from '../checks/arguments.js';
import type { Profiler } from '../profile/profiler.js';
import { changeState, Stage } from './control-block.js';
import type { JobState } from './job.js';
import type { JobSource } from './job-module.js';
import { deathError, receive, startThread, unpackError } from './node-threads.js';
import { ProfilerTracks } from './profiler-tracks.js';
import type { JobCall, JobOutcome, Notice, SupervisorSetup, WorkerLink } from './protocol.js';
import { type DataLayout, sharedBatches, sharedInts } from './shared-data.js';
import { reportSharedBytes } from './shared-memory.js';

const MAX_QUEUED = 65_536;

/** The owner's side of one worker thread. */
export interface WorkerHandle extends WorkerLink {
  readonly index: number;
  /** The layout that the worker was last sent for each job. */
  readonly layouts: DataLayout[];
  /** Why the thread ended, once it has. */
  death?: unknown;
}

/** The owner's side of a supervisor and its workers. Once they have started, no method needs the event loop. */
export class ThreadGroup {
  /** Resolves once every worker has loaded the module. If a worker cannot, this rejects. */
  readonly ready: Promise<void>;
  /** The running workers. The array is replaced and never changed, so a fork can keep the one it started with. */
  workers: readonly WorkerHandle[] = [];
  /** Whether unfinished jobs keep the process alive. */
  keepAlive = true;
  /** The jobs that are not done, by id. */
  readonly jobs = new Map<number, JobState>();
  readonly batches = sharedBatches();
  readonly threads: number;
  readonly tracks: ProfilerTracks | undefined;

  private readonly supervisor: Worker;
  private readonly queue = new MessageChannel();
  private readonly notices = new MessageChannel();
  private readonly queuedCell = sharedInts(1);
  private readonly queueLength = sharedInts(1);
  private starting: { resolve(): void; reject(error: unknown): void } | undefined;
  private ended: Error | undefined;
  private closed: Promise<unknown> | undefined;

  /** Starts a worker for each of `names`, which are the names of their tracks in the profiler. */
  constructor(source: JobSource, names: readonly string[], profiler: Profiler | undefined) {
    this.threads = names.length;
    this.tracks = profiler && new ProfilerTracks(profiler, names);
    const setup: SupervisorSetup = {
      pool: { source, batches: this.batches, queued: this.queuedCell },
      spans: names.map((_, index) => this.tracks?.rings[index]),
      queue: this.queue.port2,
      queueLength: this.queueLength,
      notices: this.notices.port2,
    };
    const script = new URL('./supervisor.js', import.meta.url);
    this.supervisor = startThread(script, setup, [setup.queue, setup.notices], (reason) =>
      this.onSupervisorEnded(reason),
    );
    this.notices.port1.on('message', (notice: Notice) => this.onNotice(notice)).unref();
    this.ready = new Promise((resolve, reject) => {
      this.starting = { resolve, reject };
    });
  }

  get queued(): number {
    this.collect();
    return this.ended ? 0 : Atomics.load(this.queuedCell, 0);
  }

  /** Queues a job. Throws if the group has ended or the queue is full. */
  submit(job: JobState, call: JobCall): void {
    const { id, name, stage } = job;
    this.collect();
    this.tracks?.sync();
    if (this.ended) throw this.ended;
    if (Atomics.load(this.queueLength, 0) >= MAX_QUEUED) {
      throw new RangeError(`The queue is full: the limit is ${MAX_QUEUED} jobs`);
    }
    this.queue.port1.postMessage({ id, name, stage, ...call }, call.transfer);
    Atomics.add(this.queuedCell, 0, 1);
    Atomics.add(this.queueLength, 0, 1);
    this.notices.port1.postMessage(null);
    if (this.keepAlive) this.supervisor.ref();
    job.listIn(this.jobs);
    job.whenDone(() => {
      // No thread may start the job now. If one has started it, that thread took the job off the count.
      changeState(stage, Stage.Queued, Stage.Cancelled);
      if (Atomics.load(stage, 0) === Stage.Cancelled) Atomics.sub(this.queuedCell, 0, 1);
      if (this.jobs.size === 0) this.supervisor.unref();
    });
  }

  /** Handles the supervisor's waiting notices now, without the event loop. */
  collect(): void {
    const port = this.notices.port1;
    for (let notice = receive<Notice>(port); notice; notice = receive(port)) this.onNotice(notice);
  }

  /** Aborts the unfinished jobs, and resolves once the threads have ended. */
  async close(): Promise<void> {
    this.ended ??= new Error('This JobPool is closed');
    for (const job of this.jobs.values()) job.abort(this.ended);
    this.supervisor.ref();
    this.closed ??= this.supervisor.terminate();
    await this.closed;
  }

  private onNotice(notice: Notice): void {
    if (this.ended) return;
    const job = 'job' in notice ? this.jobs.get(notice.job) : undefined;
    const worker = 'thread' in notice ? this.workers.find(({ index }) => index === notice.thread) : undefined;
    if (notice.kind === 'ready') this.onThreadReady({ ...notice.link, index: notice.thread, layouts: [] });
    else if (notice.kind === 'died') this.onThreadDied(worker, unpackError(notice.reason));
    else if (notice.kind === 'timedOut') job?.timeOut(notice.timeout);
    else if (notice.kind === 'finished') takeOutcome(worker as WorkerHandle, job);
    else job?.reject(deathError(`with the job ${show(job.name)}`, unpackError(notice.reason)));
  }

  private onThreadReady(worker: WorkerHandle): void {
    this.workers = [...this.workers, worker];
    if (this.starting === undefined || this.workers.length < this.threads) return;
    this.supervisor.unref();
    this.starting.resolve();
    this.starting = undefined;
  }

  private onThreadDied(worker: WorkerHandle | undefined, reason: unknown): void {
    if (worker) {
      worker.death = reason;
      this.workers = this.workers.filter((other) => other !== worker);
    } else if (this.starting) {
      this.starting.reject(deathError('as it started', reason));
    } else {
      // A replacement could not start. No call fails while other workers can do the work, so warn instead.
      process.emitWarning(deathError('as it started', reason));
    }
  }

  private onSupervisorEnded(reason: unknown): void {
    this.tracks?.close();
    this.ended ??= deathError('and ended the whole pool', reason);
    this.workers = [];
    this.starting?.reject(supervisorStartError(reason));
    for (const job of this.jobs.values()) job.reject(this.ended);
  }
}

/** Gives `job` what it returned or threw. It also fails if the result is too deep for this thread's stack. */
function takeOutcome({ outcomes }: WorkerHandle, job: JobState | undefined): void {
  try {
    const outcome = receive<JobOutcome>(outcomes);
    if ('error' in outcome) throw unpackError(outcome.error);
    reportSharedBytes(outcome.sharedBytes);
    job?.resolve(outcome.value);
  } catch (error) {
    job?.reject(error);
  }
}

/** The supervisor loads only this package's files, so a missing module means that a bundler has moved them. */
function supervisorStartError(cause: unknown): Error {
  const missing = (cause as NodeJS.ErrnoException | undefined)?.code === 'ERR_MODULE_NOT_FOUND';
  const advice = 'tickwright/workers cannot find its own files; mark tickwright as external in the bundler';
  return missing ? new Error(advice, { cause }) : deathError('as it started', cause);
}
