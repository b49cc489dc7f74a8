import { show } from '../checks/arguments.js';
import { claim } from './protocol.js';
import { sharedInts } from './shared-data.js';

/**
 * A submitted job. Await it, or poll `done` and then read `result`. Its error waits to be collected in
 * either way, and is never an unhandled rejection.
 */
export interface Job<Result = unknown> extends PromiseLike<Result>, Disposable {
  /** Whether it has returned, failed or been cancelled. Needs no event loop, so it works under `runSync`. */
  readonly done: boolean;
  /** What it returned. Throws what it threw, an `AbortError` if it was cancelled, and an `Error` before it is done. */
  readonly result: Result;
  /** Takes it out of the queue. Returns false, and changes nothing, once it has started. */
  cancel(): boolean;
  then: Promise<Result>['then'];
  catch: Promise<Result>['catch'];
  finally: Promise<Result>['finally'];
}

/** What a job needs of its pool. */
export interface JobHost {
  /** Settles the jobs that have ended. */
  collect(): void;
  forget(job: PoolJob): void;
}

export class PoolJob implements Job {
  readonly id: number;
  readonly name: string;
  readonly claim = sharedInts(1);

  /** Undefined once it is done. */
  #host: JobHost | undefined;
  #failed = false;
  #value: unknown;
  /** Made on demand, so that a job which is only polled has no promise to leave unhandled. */
  #promise: Promise<unknown> | undefined;
  #wake: (() => void) | undefined;
  #unlisten: (() => void) | undefined;

  constructor(id: number, name: string, host: JobHost) {
    this.id = id;
    this.name = name;
    this.#host = host;
  }

  get done(): boolean {
    this.#host?.collect();
    return this.#host === undefined;
  }

  get result(): unknown {
    if (!this.done) throw new Error(`The job ${show(this.name)} is not done; check job.done, or await it`);
    if (this.#failed) throw this.#value;
    return this.#value;
  }

  cancel(): boolean {
    if (this.#host === undefined || !claim(this.claim)) return false;
    this.abort('it was cancelled');
    return true;
  }

  cancelOn(signal: AbortSignal): void {
    if (this.#host === undefined) return;
    const cancel = (): void => {
      if (claim(this.claim)) this.reject(signal.reason);
    };
    signal.addEventListener('abort', cancel);
    this.#unlisten = (): void => signal.removeEventListener('abort', cancel);
    if (signal.aborted) cancel();
  }

  // biome-ignore lint/suspicious/noThenProperty: a job is meant to be awaited
  then<A = unknown, B = never>(
    onResult?: ((result: unknown) => A | PromiseLike<A>) | null,
    onError?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.#promise ??= new Promise<void>((resolve) => {
      if (this.done) resolve();
      else this.#wake = resolve;
    }).then(() => this.result);
    return this.#promise.then(onResult, onError);
  }

  catch<B = never>(onError?: ((error: unknown) => B | PromiseLike<B>) | null): Promise<unknown> {
    return this.then(undefined, onError);
  }

  finally(onDone?: (() => void) | null): Promise<unknown> {
    return this.then().finally(onDone);
  }

  [Symbol.dispose](): void {
    this.cancel();
  }

  resolve(value: unknown): void {
    this.#settle(value, false);
  }

  reject(error: unknown): void {
    this.#settle(error, true);
  }

  abort(why: string): void {
    this.reject(new DOMException(`The job ${show(this.name)} has no result: ${why}`, 'AbortError'));
  }

  #settle(value: unknown, failed: boolean): void {
    if (this.#host === undefined) return;
    this.#host.forget(this);
    this.#host = undefined;
    this.#value = value;
    this.#failed = failed;
    this.#unlisten?.();
    this.#wake?.();
  }
}
