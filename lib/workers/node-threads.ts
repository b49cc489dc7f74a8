// Starts Node's worker threads, gives their event loops a turn, and carries errors between them.

import { type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { messageOf, show } from '../checks/arguments.js';
import { succeeds } from '../checks/error-collector.js';
import { globalClock, now } from '../clock/global-clock.js';
import { wakeUpOn } from '../clock/real-time.js';
import { platform } from '../platform/current.js';

/**
 * This is Node 20's default. A thread that reaches its heap limit gets only a little extra memory in which to
 * stop. With the larger young generation of Node 24 it can need more than that, which aborts the whole
 * process.
 */
const resourceLimits = { maxYoungGenerationSizeMb: 48 };

/** Runs `script` on a new thread. `onEnd` is called once, with the reason, when the thread has ended. */
export function startThread(
  script: URL,
  workerData: unknown,
  transferList: MessagePort[],
  onEnd: (reason: unknown) => void,
): Worker {
  // The entry point is a data: URL, because a thread inherits the process's flags, and with --input-type Node
  // refuses a file. Passing execArgv without that flag does not work, because execArgv refuses V8's flags.
  const entry = `data:text/javascript,${encodeURIComponent(`import ${JSON.stringify(script.href)}`)}`;
  const worker = new Worker(new URL(entry), { workerData, transferList, resourceLimits });
  let cause: unknown;
  worker.on('error', (error: unknown) => {
    cause ??= error;
  });
  worker.on('exit', (code: number) => onEnd(cause ?? new Error(`it exited with code ${code}`)));
  return worker;
}

/** Takes the next message from `port`, without the event loop. Returns undefined if there is none. */
export function receive<Message>(port: MessagePort): Message {
  return receiveMessageOnPort(port)?.message;
}

/**
 * Milliseconds between yields. They are rare because each takes tens of microseconds, and a frame may be
 * waiting.
 */
const YIELD_INTERVAL = 1000;

let lastYield = 0;

/**
 * A thread that only runs batches or steps would never return to its event loop, so it must yield now and
 * then. Until it does, Node keeps a report of each garbage collection for a `Profiler`, the target of each
 * `WeakRef`, and each unhandled rejection.
 */
export function yieldIsDue(): boolean {
  return now() - lastYield >= YIELD_INTERVAL;
}

/** Lets this thread's event loop run once. */
export async function yieldToEventLoop(): Promise<void> {
  await platform.settle();
  lastYield = now();
}

/** Calls `onTimeout` after `ms`, and returns a function that prevents the call. */
export function startTimeout(ms: number, onTimeout: () => void): () => void {
  const wakeUp = wakeUpOn(globalClock, onTimeout);
  wakeUp.set(now() + ms, 0);
  return wakeUp.cancel;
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
  if (!(thrown instanceof Error)) return { value: clonable(thrown) };
  const shown = Object.keys(thrown);
  const keys = new Set(['name', 'message', 'stack', ...Object.getOwnPropertyNames(thrown)]);
  return {
    kind: BUILT_IN.findLastIndex((type) => thrown instanceof type),
    fields: [...keys].map((key) => [key, clonable(Reflect.get(thrown, key)), shown.includes(key)]),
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

function clonable(value: unknown): unknown {
  return succeeds(() => structuredClone(value)) ? value : show(value);
}
