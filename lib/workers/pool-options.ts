import { types } from 'node:util';
import { badType, checkOptions, checkPositive, checkSignal } from '../checks/arguments.js';
import type { Profiler } from '../profile/profiler.js';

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

/** `SubmitOptions` after their check. */
export interface JobSettings {
  readonly signal?: AbortSignal;
  readonly timeout: number;
  readonly transfer: ArrayBuffer[];
}

export function checkSubmitOptions(options: SubmitOptions): JobSettings {
  const {
    signal,
    timeout = Infinity,
    transfer = [],
  } = checkOptions(options, ['signal', 'timeout', 'transfer']);
  if (!Array.isArray(transfer)) badType('transfer', 'an array of ArrayBuffers', transfer);
  return {
    signal: checkSignal(signal),
    timeout: checkPositive('timeout', timeout),
    // A set, because several arrays of a job may be views of one buffer.
    transfer: [...new Set(Array.from(transfer, checkTransferable))],
  };
}

function checkTransferable(buffer: unknown, index: number): ArrayBuffer {
  const name = `transfer[${index}]`;
  if (types.isSharedArrayBuffer(buffer)) throw new TypeError(`${name} is shared, so it needs no transfer`);
  if (!types.isArrayBuffer(buffer)) badType(name, 'an ArrayBuffer, like array.buffer', buffer);
  try {
    // Node 20 has no `buffer.detached`, but a view of a detached buffer throws.
    return new DataView(buffer).buffer;
  } catch {
    throw new TypeError(`${name} has already been transferred`);
  }
}
