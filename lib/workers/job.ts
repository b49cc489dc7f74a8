import { types } from 'node:util';
import { onAbort } from '../checks/abort.js';
import { badType, checkOptions, checkPositive, checkSignal, show } from '../checks/arguments.js';
import { changeStage, Stage } from './protocol.js';
import { sharedInts } from './shared-data.js';
import { addUnreadError, removeUnreadError } from './unread-errors.js';

/**
 * A job that was submitted to a `JobPool`. Await it, or poll `done` and then read `result`. If the job fails,
 * its error is kept until you do one of those. An error that is still unread after a second, or when the
 * process exits, is also reported as a process warning.
 *
 * @example
 * const job = pool.submit('findPath', { from: 'inn', to: 'mill' });
 * // In a later frame:
 * if (job.done) console.log(job.result);
 */
export interface Job<Result = unknown> extends PromiseLike<Result>, Disposable {
  /**
   * Whether the job has returned, failed or been cancelled. Reading this needs no event loop, so it works
   * under `runSync`.
   */
  readonly done: boolean;
  /**
   * The value that the job returned. Throws the job's error if it failed, an `AbortError` if it was
   * cancelled, and an `Error` if it is not done yet.
   */
  readonly result: Result;
  /** Takes the job out of the queue. If the job has already started, returns false and changes nothing. */
  cancel(): boolean;
  /** The same as `cancel()`, with no result. */
  dispose(): void;
  then: Promise<Result>['then'];
  catch: Promise<Result>['catch'];
  finally: Promise<Result>['finally'];
}

/** The `Job` that users hold. It hides the `JobState`, through which the pool sets the result. */
export class JobHandle implements Job {
  readonly #state: JobState;
  /** Made by the first `then`, so that a job that is only polled cannot cause an unhandled rejection. */
  #promise: Promise<unknown> | undefined;

  constructor(state: JobState) {
    this.#state = state;
  }

  get done(): boolean {
    return this.#state.poll();
  }

  get result(): unknown {
    return this.#state.readResult();
  }

  cancel(): boolean {
    return this.#state.cancel();
  }

  // biome-ignore lint/suspicious/noThenProperty: a job is meant to be awaited
  then<A = unknown, B = never>(
    onResult?: ((result: unknown) => A | PromiseLike<A>) | null,
    onError?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.#promise ??= new Promise<void>((resolve) => this.#state.whenDone(resolve)).then(() => this.result);
    return this.#promise.then(onResult, onError);
  }

  catch<B = never>(onError?: ((error: unknown) => B | PromiseLike<B>) | null): Promise<unknown> {
    return this.then(undefined, onError);
  }

  finally(onDone?: (() => void) | null): Promise<unknown> {
    return this.then().finally(onDone);
  }

  dispose(): void {
    this.cancel();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** What a job needs from the `ThreadGroup` or `InlineRunner` that runs it. */
export interface JobHost {
  /** How many jobs wait for a thread. */
  readonly queued: number;
  /** Gives each job that has ended its result or its error. */
  collect(): void;
  /** Called once, when `job` is done. */
  forget(job: JobState): void;
}

/** The jobs of one `JobHost` that are not done, by id. */
export class UnfinishedJobs extends Map<number, JobState> {
  #onEmpty: (() => void) | undefined;

  override delete(id: number): boolean {
    const deleted = super.delete(id);
    if (this.size === 0) this.#onEmpty?.();
    return deleted;
  }

  /** Resolves once every job is done. Call it at most once. */
  drained(): Promise<void> {
    return new Promise((resolve) => {
      if (this.size === 0) resolve();
      else this.#onEmpty = resolve;
    });
  }
}

/** The pool's side of a submitted job: whether the job has started, and how it ended. */
export class JobState {
  readonly id: number;
  readonly name: string;
  /** One cell, which holds the job's `Stage`. */
  readonly stage = sharedInts(1);

  /** Undefined once the job is done. */
  #host: JobHost | undefined;
  #failed = false;
  /** The result, or the error if the job failed. */
  #value: unknown;
  #onDone: (() => void) | undefined;
  #releaseSignal: (() => void) | undefined;

  constructor(id: number, name: string, host: JobHost) {
    this.id = id;
    this.name = name;
    this.#host = host;
  }

  /** Reads the news from the threads, and returns whether the job is done. */
  poll(): boolean {
    this.#host?.collect();
    return this.#host === undefined;
  }

  /** Returns the job's result or throws its error. Throws an `Error` if the job is not done. */
  readResult(): unknown {
    if (!this.poll()) throw new Error(`The job ${show(this.name)} is not done; check job.done, or await it`);
    if (!this.#failed) return this.#value;
    removeUnreadError(this);
    throw this.#value;
  }

  /** Calls `callback` when the job is done, or at once if it is done already. A job has one such callback. */
  whenDone(callback: () => void): void {
    if (this.poll()) callback();
    else this.#onDone = callback;
  }

  /** Returns false if the job has already started or ended. */
  cancel(): boolean {
    if (this.#host === undefined || !this.preventStart()) return false;
    this.abort(abortError(this.name, 'it was cancelled'));
    return true;
  }

  /** Makes sure that no thread starts the job. Returns false if a thread has already started it. */
  preventStart(): boolean {
    return (
      changeStage(this.stage, Stage.Queued, Stage.Cancelled) ||
      Atomics.load(this.stage, 0) === Stage.Cancelled
    );
  }

  /** Fails the job with the signal's reason, if `signal` aborts before the job starts. */
  cancelOn(signal: AbortSignal): void {
    const cancel = (): void => {
      if (this.preventStart()) this.abort(signal.reason);
    };
    if (signal.aborted) cancel();
    else this.#releaseSignal = onAbort(signal, cancel);
  }

  resolve(value: unknown): void {
    this.#settle(value, false);
  }

  reject(error: unknown): void {
    if (this.#host && !this.#onDone) addUnreadError(this, error);
    this.#settle(error, true);
  }

  /** Fails the job because the user has asked for that, so nobody needs to read the error. */
  abort(reason: unknown): void {
    this.#settle(reason, true);
  }

  #settle(value: unknown, failed: boolean): void {
    if (this.#host === undefined) return;
    this.#host.forget(this);
    this.#host = undefined;
    this.#value = value;
    this.#failed = failed;
    this.#releaseSignal?.();
    this.#onDone?.();
  }
}

export function abortError(name: string, why: string): DOMException {
  return new DOMException(`The job ${show(name)} has no result: ${why}`, 'AbortError');
}

export function timeoutError(name: string, ms: number): DOMException {
  return new DOMException(
    `The job ${show(name)} ran for longer than its timeout of ${ms} ms`,
    'TimeoutError',
  );
}

/** Options of `JobPool.submit`. */
export interface SubmitOptions {
  /** Cancels the job if it has not started. The job then fails with the signal's reason. Default none. */
  signal?: AbortSignal;
  /**
   * How many real milliseconds the job may run, counted from its start. After that it fails with a
   * `TimeoutError`, and its thread is replaced. Default `Infinity`.
   */
  timeout?: number;
  /**
   * `ArrayBuffer`s in `args` to move to the job without a copy. They become empty on this thread. Default none.
   */
  transfer?: readonly ArrayBufferLike[];
}

/** `SubmitOptions` after their check. An option that has no effect is undefined. */
export interface JobSettings {
  readonly signal?: AbortSignal;
  readonly timeout?: number;
  readonly transfer?: ArrayBuffer[];
}

const KEYS = ['signal', 'timeout', 'transfer'] as const;

export function checkSubmitOptions(options: SubmitOptions): JobSettings {
  const { signal, timeout = Infinity, transfer } = checkOptions(options, KEYS);
  return {
    signal: checkSignal(signal),
    timeout: checkPositive('timeout', timeout) < Infinity ? timeout : undefined,
    transfer: transfer === undefined ? undefined : checkTransfer(transfer),
  };
}

function checkTransfer(transfer: unknown): ArrayBuffer[] | undefined {
  if (!Array.isArray(transfer)) badType('transfer', 'an array of ArrayBuffers', transfer);
  // A set, because several arrays of a job may be views of one buffer.
  const buffers = new Set<ArrayBuffer>();
  for (const [index, buffer] of transfer.entries()) {
    const name = `transfer[${index}]`;
    if (types.isSharedArrayBuffer(buffer)) throw new TypeError(`${name} is shared, so it needs no transfer`);
    if (!types.isArrayBuffer(buffer)) badType(name, 'an ArrayBuffer, like array.buffer', buffer);
    if (isDetached(buffer)) throw new TypeError(`${name} has already been transferred`);
    buffers.add(buffer);
  }
  return buffers.size > 0 ? [...buffers] : undefined;
}

/** Node 20 has no `buffer.detached`. */
function isDetached(buffer: ArrayBuffer): boolean {
  try {
    new DataView(buffer);
    return false;
  } catch {
    return true;
  }
}
