// The entry point of a worker thread. It runs the batches of forks and submitted jobs, and sleeps when there
// are none.

import { writeSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { sleepSync } from '../clock/global-clock.js';
import { BatchQueue } from './batch-queue.js';
import { Control, ForkState, setForkState, waitWhile } from './control-block.js';
import { findJob, hostJobs } from './job-module.js';
import { beginSpan, endSpan, recordTo } from './measure-zone.js';
import { yieldIsDue, yieldToEventLoop } from './node-threads.js';
import { SharedSpans } from './profiler-tracks.js';
import {
  changeStage,
  type DataLayout,
  type JobOutcome,
  type JobRequest,
  packError,
  Stage,
  type ThreadSetup,
  WorkerStatus,
} from './protocol.js';
import { unpackData } from './shared-data.js';
import { reportResult, reportSharedBytes } from './shared-memory.js';

useDirectOutput();
const setup = workerData as ThreadSetup;
const { control, forks, outcomes } = setup;
const supervisor = parentPort as MessagePort;
const batches = new BatchQueue(setup.batches);
const layouts: DataLayout[] = [];
if (setup.spans) recordTo(new SharedSpans(setup.spans));
const jobs = await hostJobs(setup.source);

await yieldToEventLoop();
supervisor.postMessage(WorkerStatus.Ready);
for (;;) {
  const wakeCount = Atomics.load(control, Control.WakeCount);
  readLayouts();
  // Forks come before jobs, because a frame is waiting for them.
  if (
    Atomics.compareExchange(control, Control.ForkState, ForkState.Invited, ForkState.Working) ===
    ForkState.Invited
  ) {
    const forkState = runBatches();
    // Yield before leaving the fork. If a batch left an unhandled rejection, the thread dies here, while the
    // caller is still waiting and can report it.
    if (yieldIsDue()) await yieldToEventLoop();
    setForkState(control, forkState);
  }
  const request: JobRequest | undefined = receiveMessageOnPort(supervisor)?.message;
  if (request === undefined) waitWhile(control, Control.WakeCount, wakeCount);
  else supervisor.postMessage(await runJob(request));
}

function readLayouts(): void {
  for (; Atomics.load(control, Control.UnreadLayouts) > 0; Atomics.sub(control, Control.UnreadLayouts, 1)) {
    const layout: DataLayout = receiveMessageOnPort(forks)?.message;
    layouts[layout.id] = layout;
    reportSharedBytes(layout.sharedBytes);
  }
}

function runBatches(): ForkState {
  readLayouts();
  const { name, data } = layouts[batches.job];
  const start = beginSpan();
  try {
    batches.work(name, findJob(jobs, name), unpackData(data, batches.numbers));
    return ForkState.None;
  } catch (error) {
    forks.postMessage(packError(error));
    return ForkState.Failed;
  } finally {
    endSpan(name, start);
  }
}

async function runJob({ name, args, stage, sharedBytes, timeout }: JobRequest): Promise<WorkerStatus> {
  reportSharedBytes(sharedBytes);
  if (!changeStage(stage, Stage.Queued, Stage.Running)) return WorkerStatus.Skipped;
  Atomics.sub(setup.queued, 0, 1);
  if (timeout !== undefined) supervisor.postMessage(WorkerStatus.Started);
  const start = beginSpan();
  try {
    const value = await findJob(jobs, name)(args);
    outcomes.postMessage({ value, sharedBytes: reportResult(value, args) } satisfies JobOutcome);
  } catch (error) {
    outcomes.postMessage({ error: packError(error) } satisfies JobOutcome);
  }
  endSpan(name, start);
  // If the job left an unhandled rejection, this yield makes the thread die now, and not during the next job.
  await yieldToEventLoop();
  // After a timeout the supervisor ends this thread. Until then, the thread must not join a fork.
  if (!changeStage(stage, Stage.Running, Stage.Finished)) Atomics.wait(stage, 0, Stage.TimedOut);
  return WorkerStatus.Finished;
}

/**
 * Makes this thread's `console` write straight to the process's output. By default Node passes each line
 * through the event loops of this thread and the main thread, so a program that blocks them would print
 * nothing.
 */
function useDirectOutput(): void {
  redirect(process.stdout, 1);
  redirect(process.stderr, 2);
}

// The stream objects cannot be replaced, because Node calls its own internal methods on them.
function redirect(stream: Writable, descriptor: number): void {
  stream._writev = (
    writes: { chunk: string | Uint8Array; encoding: BufferEncoding }[],
    done: () => void,
  ): void => {
    for (const { chunk, encoding } of writes) {
      writeAll(descriptor, typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk);
    }
    done();
  };
}

function writeAll(descriptor: number, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      // EAGAIN means that the pipe is full, so wait. Any other error, such as the closed output of a windowed
      // app, is ignored, because it must not fail a job.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return;
      sleepSync(1, { maxSpin: 0 });
    }
  }
}
