import { onAbort } from '../checks/abort.js';
import { printableLines, show } from '../checks/arguments.js';
import { now } from '../clock/global-clock.js';
import { changeState, Stage } from './control-block.js';
import { startTimeout } from './node-threads.js';
import { sharedInts } from './shared-data.js';

/**
 * A job that was submitted to a `JobPool`. Await it, or poll `done` and then read `result`.
 *
 * An error from another thread keeps its stack, name, built-in type and the fields that can be cloned. If the
 * thread died, the error's `cause` says why. An error that is still unread after a second, or when the process
 * exits, also becomes the `cause` of an `UnreadJobErrorWarning`. A cancelled job gives no warning.
 *
 * @example
 * const job = pool.submit('findPath', { from: 'inn', to: 'mill' });
 * // In a later frame:
 * if (job.done) console.log(job.result);
 */
export class Job<Result = unknown> implements PromiseLike<Result>, Disposable {
  readonly #state: JobState;

  /** @internal */
  constructor(state: JobState) {
    this.#state = state;
  }

  /**
   * Whether the job has returned, failed or been cancelled. Reading this needs no event loop, so it works
   * under `runSync`.
   */
  get done(): boolean {
    return this.#state.poll();
  }

  /**
   * The value that the job returned. Throws the job's error if it failed, an `AbortError` if it was
   * cancelled, and an `Error` if it is not done yet.
   */
  get result(): Result {
    return this.#state.readResult() as Result;
  }

  /** Takes the job out of the queue. If the job has already started, returns false and changes nothing. */
  cancel(): boolean {
    return this.#state.cancel();
  }

  /** Waits for the job, as a promise's `then` does. */
  // biome-ignore lint/suspicious/noThenProperty: a job is meant to be awaited
  then<A = Result, B = never>(
    onResult?: ((result: Result) => A | PromiseLike<A>) | null,
    onError?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    return (this.#state.awaitResult() as Promise<Result>).then(onResult, onError);
  }

  /** Handles the job's error, as a promise's `catch` does. */
  catch<B = never>(onError?: ((error: unknown) => B | PromiseLike<B>) | null): Promise<Result | B> {
    return this.then(undefined, onError);
  }

  /** Calls `onDone` when the job is done, as a promise's `finally` does. */
  finally(onDone?: (() => void) | null): Promise<Result> {
    return this.then().finally(onDone);
  }

  /** The same as `cancel()`, with no result. */
  dispose(): void {
    this.cancel();
  }

  /** The same as `dispose()`. */
  [Symbol.dispose](): void {
    this.dispose();
  }
}

let lastId = 0;

/** The pool's side of a submitted job: whether the job has started, and how it ended. */
export class JobState {
  readonly id = ++lastId;
  /** One cell, which holds the job's `Stage`. */
  readonly stage = sharedInts(1);

  private outcome: { failed: boolean; value: unknown } | undefined;
  private awaited = false;
  private readonly listeners: (() => void)[] = [];

  /** `threads.collect()` gives each job that has ended on another thread its result or its error. */
  constructor(
    readonly name: string,
    private threads: { collect(): void } | undefined,
  ) {}

  /** Reads the news from the threads, and returns whether the job is done. */
  poll(): boolean {
    this.threads?.collect();
    return this.outcome !== undefined;
  }

  /** Returns the job's result or throws its error. Throws an `Error` if the job is not done. */
  readResult(): unknown {
    if (!this.poll()) throw new Error(`The job ${show(this.name)} is not done; check job.done, or await it`);
    removeUnreadError(this);
    if (this.outcome?.failed) throw this.outcome.value;
    return this.outcome?.value;
  }

  /** A job has no promise until this call, so a job that is only polled cannot cause an unhandled rejection. */
  awaitResult(): Promise<unknown> {
    this.awaited = true;
    return new Promise<void>((resolve) => this.whenDone(resolve)).then(() => this.readResult());
  }

  /** Calls `listener` when the job is done, or at once if it is done already. */
  whenDone(listener: () => void): void {
    if (this.outcome) listener();
    else this.listeners.push(listener);
  }

  /** Keeps the job in `unfinished`, by its id, until it is done. */
  listIn(unfinished: Map<number, JobState>): void {
    unfinished.set(this.id, this);
    this.whenDone(() => unfinished.delete(this.id));
  }

  /** Returns false, and changes nothing, if the job has already started or ended. */
  cancel(reason?: unknown): boolean {
    if (this.outcome || !changeState(this.stage, Stage.Queued, Stage.Cancelled)) return false;
    this.abort(reason === undefined ? abortError(this.name, 'it was cancelled') : reason);
    return true;
  }

  /** Fails the job with the signal's reason, if `signal` aborts before the job starts. */
  cancelOn(signal: AbortSignal): void {
    if (signal.aborted) this.cancel(signal.reason);
    else this.whenDone(onAbort(signal, () => this.cancel(signal.reason)));
  }

  resolve(value: unknown): void {
    this.settle(value, false);
  }

  reject(error: unknown): void {
    if (!this.outcome && !this.awaited) addUnreadError(this, error);
    this.settle(error, true);
  }

  /** Fails the job because the user has asked for that, so nobody needs to read the error. */
  abort(reason: unknown): void {
    this.settle(reason, true);
  }

  timeOut(ms: number): void {
    const message = `The job ${show(this.name)} ran for longer than its timeout of ${ms} ms`;
    this.reject(new DOMException(message, 'TimeoutError'));
  }

  private settle(value: unknown, failed: boolean): void {
    this.outcome ??= { failed, value };
    this.threads = undefined;
    for (const listener of this.listeners.splice(0)) listener();
  }
}

export function abortError(name: string, why: string): DOMException {
  return new DOMException(`The job ${show(name)} has no result: ${why}`, 'AbortError');
}

/** Milliseconds for which an error may stay unread, so that a game that polls its jobs gets no warning. */
const GRACE = 1000;

/** The errors that nobody has awaited or read, in the order of `due`. */
const unread = new Map<JobState, { error: unknown; due: number; stopTimeout(): void }>();

/** Warns of `error` after `GRACE` or when the process exits, unless `removeUnreadError` comes first. */
function addUnreadError(job: JobState, error: unknown): void {
  const due = now() + GRACE;
  if (unread.size === 0) process.on('exit', warnOfAll);
  unread.set(job, { error, due, stopTimeout: startTimeout(GRACE, () => warnOfUnreadErrors(due)) });
}

function removeUnreadError(job: JobState): void {
  unread.get(job)?.stopTimeout();
  if (unread.delete(job) && unread.size === 0) process.off('exit', warnOfAll);
}

/** Gives the warnings that are due by `time`. A pool calls this too, because no timeout fires under `runSync`. */
export function warnOfUnreadErrors(time?: number): void {
  if (unread.size === 0) return;
  for (const [job, { error, due }] of unread) {
    if (due > (time ?? now())) return;
    removeUnreadError(job);
    const message = `The job ${show(job.name)} failed, and nobody has read its error`;
    const warning = Object.assign(new Error(message, { cause: error }), {
      name: 'UnreadJobErrorWarning',
      detail: error instanceof Error ? printableLines(String(error.stack ?? error.message)) : show(error),
    });
    // `emitWarning` waits for the event loop, which does not run under `runSync` or at the exit.
    process.emit('warning', warning);
  }
}

function warnOfAll(): void {
  warnOfUnreadErrors(Infinity);
}
