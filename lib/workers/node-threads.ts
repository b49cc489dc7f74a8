// Starts Node's worker threads, gives their event loops a turn, and sets timeouts on them.
import { type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { now, sleep } from '../clock/global-clock.js';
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
  const controller = new AbortController();
  const { signal } = controller;
  sleep(ms, { signal, maxSpin: 0 }).then(
    () => signal.aborted || onTimeout(),
    () => {},
  );
  return (): void => controller.abort(null);
}
