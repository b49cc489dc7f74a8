// The entry point of a pool's supervisor thread, which starts the workers, hands them jobs and replaces any
// that die or pass a job's timeout.
//
// Node reports a thread's end only to its parent, and only through the event loop. The pool's owner may have
// blocked its own event loop. The supervisor runs no jobs, so it is always listening.
import { MessageChannel, type MessagePort, type Worker, workerData } from 'node:worker_threads';
import { Control, changeState, ForkState, Stage, setForkState, wakeThread } from './control-block.js';
import { type PackedError, packError, receive, startThread, startTimeout } from './node-threads.js';
import {
  type JobRequest,
  type Notice,
  type SupervisorSetup,
  type WorkerSetup,
  WorkerStatus,
} from './protocol.js';
import { sharedInts } from './shared-data.js';
import { reportSharedBytes } from './shared-memory.js';

interface Thread {
  readonly index: number;
  readonly control: Int32Array;
  readonly worker: Worker;
  ready: boolean;
  request?: JobRequest;
  /** Stops the timeout of `request`. */
  stopTimeout?: () => void;
}

const { pool, spans, queue, queueLength, notices } = workerData as SupervisorSetup;
const threads = new Map<number, Thread>();
/** Requests to hand out again, because their worker died in a fork before it started them. */
const requeued: JobRequest[] = [];

notices.on('message', () => {
  if (Atomics.load(queueLength, 0) > 0) startMissingThreads();
  dispatch();
});
startMissingThreads();

function startMissingThreads(): void {
  for (const index of spans.keys()) {
    try {
      if (!threads.has(index)) threads.set(index, start(index));
    } catch (error) {
      // The OS refused to start a thread. If this error ended the supervisor, the running workers would end
      // too, and nobody would be told.
      const reason = packError(error);
      notifyOwner({ kind: 'died', thread: index, reason });
      if (threads.size === 0) failQueue(reason);
    }
  }
}

function start(index: number): Thread {
  const control = sharedInts(Control.Length);
  const forks = new MessageChannel();
  const outcomes = new MessageChannel();
  const ports = { forks: forks.port2, outcomes: outcomes.port2 };
  const setup: WorkerSetup = { ...pool, ...ports, control, spans: spans[index] };
  const script = new URL('./worker-thread.js', import.meta.url);
  const worker = startThread(script, setup, Object.values(ports), (reason) => {
    // A thread that timed out has been replaced already.
    if (threads.get(index) === thread) replaceThread(thread, reason);
  });
  const thread: Thread = { index, control, worker, ready: false };
  worker.on('message', (status: WorkerStatus) => {
    if (status === WorkerStatus.Started) watchTimeout(thread);
    if (status !== WorkerStatus.Free) return;
    if (!thread.ready) {
      const link = { control, forks: forks.port1, outcomes: outcomes.port1 };
      notifyOwner({ kind: 'ready', thread: index, link }, [link.forks, link.outcomes]);
      thread.ready = true;
    } else if (thread.request && Atomics.load(thread.request.stage, 0) === Stage.Finished) {
      notifyOwner({ kind: 'finished', thread: index, job: thread.request.id });
    }
    endRequest(thread);
    dispatch();
  });
  return thread;
}

function watchTimeout(thread: Thread): void {
  if (thread.request === undefined) return;
  const { id, stage, timeout } = thread.request;
  thread.stopTimeout = startTimeout(timeout, () => {
    if (!changeState(stage, Stage.Running, Stage.TimedOut)) return;
    // Do not wait for the exit, because a thread that is blocked in native code exits only when that returns.
    void thread.worker.terminate();
    endRequest(thread);
    notifyOwner({ kind: 'timedOut', job: id, timeout });
    replaceThread(thread, new Error('its job timed out'));
  });
}

function endRequest(thread: Thread): void {
  thread.stopTimeout?.();
  thread.request = thread.stopTimeout = undefined;
}

function dispatch(): void {
  for (const thread of threads.values()) {
    if (!thread.ready || thread.request) continue;
    thread.request = nextRequest();
    if (thread.request === undefined) return;
    thread.worker.postMessage(thread.request, thread.request.transfer);
    wakeThread(thread.control);
  }
}

function nextRequest(): JobRequest | undefined {
  if (requeued.length > 0) return requeued.shift();
  for (let request = receive<JobRequest>(queue); request; request = receive(queue)) {
    Atomics.sub(queueLength, 0, 1);
    reportSharedBytes(request.sharedBytes);
    if (Atomics.load(request.stage, 0) === Stage.Queued) return request;
  }
  return undefined;
}

/** Reports the death of a worker, fails or requeues its job, and starts a new worker in its place. */
function replaceThread(thread: Thread, cause: unknown): void {
  const { index, control, request, ready } = thread;
  const reason = packError(cause);
  const inFork = Atomics.load(control, Control.ForkState) === ForkState.Working;
  endRequest(thread);
  threads.delete(index);
  notifyOwner({ kind: 'died', thread: index, reason });
  if (inFork) setForkState(control, ForkState.Died);
  // Buffers that were transferred to the worker are gone, so such a job cannot be handed out again.
  if (request && inFork && request.transfer.length === 0) requeued.push(request);
  else if (request) notifyOwner({ kind: 'lost', job: request.id, reason });

  // If the worker died while loading the module, try again only at the next submit. Retrying now could loop
  // for ever.
  if (ready) startMissingThreads();
  if (threads.size > 0) dispatch();
  else failQueue(reason);
}

/** Fails every queued job, because no worker is left to run them. */
function failQueue(reason: PackedError): void {
  // Empty the queue before reporting. Otherwise a job that is submitted in response to a failure would fail
  // too.
  const lost: number[] = [];
  for (let request = nextRequest(); request; request = nextRequest()) lost.push(request.id);
  for (const job of lost) notifyOwner({ kind: 'lost', job, reason });
}

function notifyOwner(notice: Notice, transfer?: MessagePort[]): void {
  notices.postMessage(notice, transfer);
}
