import { type MessagePort, Worker } from 'node:worker_threads';

/**
 * Node 20's default. A thread at its heap limit has little room in which to stop, and with the larger young
 * generation of Node 24 it can overrun that, which aborts the process.
 */
const resourceLimits = { maxYoungGenerationSizeMb: 48 };

/** Runs `script` on a new thread. `onEnd` hears once that the thread has ended, and why. */
export function startThread(
  script: URL,
  workerData: unknown,
  transferList: MessagePort[],
  onEnd: (reason: unknown) => void,
): Worker {
  // A thread inherits the process's flags, and under --input-type Node refuses a file as its entry point.
  // Passing a filtered execArgv is no way out, as that refuses V8's flags.
  const entry = `data:text/javascript,${encodeURIComponent(`import ${JSON.stringify(script.href)}`)}`;
  const worker = new Worker(new URL(entry), { workerData, transferList, resourceLimits });
  let cause: unknown;
  worker.on('error', (error: unknown) => {
    cause ??= error;
  });
  worker.on('exit', (code: number) => onEnd(cause ?? new Error(`it exited with code ${code}`)));
  return worker;
}
