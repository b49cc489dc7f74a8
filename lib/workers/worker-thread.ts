// The entry point of a worker thread. It runs the batches of forks and submitted jobs, and sleeps when there
// are none.

import { writeSync } from 'node:fs';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { sleepSync } from '../clock/global-clock.js';
import { Control, changeState, ForkState, Stage, setForkState, waitWhile } from './control-block.js';
import { runBatches } from './fork-join.js';
import { findJob, hostJobs } from './job-module.js';
import { packError, receive, yieldIsDue, yieldToEventLoop } from './node-threads.js';
import { beginSpan, measureZone, recordTo } from './profiler-tracks.js';
import { type JobOutcome, type JobRequest, type WorkerSetup, WorkerStatus } from './protocol.js';
import { BatchCell, copyData, type DataLayout } from './shared-data.js';
import { reportResult, reportSharedBytes } from './shared-memory.js';

writeDirectly(process.stdout, 1);
writeDirectly(process.stderr, 2);
const { source, queued, batches, spans, control, forks, outcomes } = workerData as WorkerSetup;
const supervisor = parentPort as MessagePort;
const layouts: DataLayout[] = [];
recordTo(spans);
const jobs = await hostJobs(source);

await yieldToEventLoop();
supervisor.postMessage(WorkerStatus.Free);
for (;;) {
  const wakeCount = Atomics.load(control, Control.WakeCount);
  readLayouts();
  // Forks come before jobs, because a frame is waiting for them.
  if (changeState(control, ForkState.Invited, ForkState.Working)) {
    const forkState = helpWithFork();
    // Yield before leaving the fork. If a batch left an unhandled rejection, the thread dies here, while the
    // caller is still waiting and can report it.
    if (yieldIsDue()) await yieldToEventLoop();
    setForkState(control, forkState);
  }
  const request = receive<JobRequest | undefined>(supervisor);
  if (request === undefined) waitWhile(control, Control.WakeCount, wakeCount);
  else {
    await runJob(request);
    supervisor.postMessage(WorkerStatus.Free);
  }
}

function readLayouts(): void {
  for (; Atomics.load(control, Control.UnreadLayouts) > 0; Atomics.sub(control, Control.UnreadLayouts, 1)) {
    const layout = receive<DataLayout>(forks);
    layouts[layout.id] = layout;
    reportSharedBytes(layout.sharedBytes);
  }
}

function helpWithFork(): ForkState {
  readLayouts();
  const { name, data } = layouts[batches.cells[BatchCell.Job]];
  try {
    const current = copyData(data, (_, index) => batches.numbers[index]);
    measureZone(name, () => runBatches(batches.cells, name, findJob(jobs, name), current));
    return ForkState.None;
  } catch (error) {
    forks.postMessage(packError(error));
    return ForkState.Failed;
  }
}

async function runJob({ name, args, stage, sharedBytes, timeout }: JobRequest): Promise<void> {
  reportSharedBytes(sharedBytes);
  if (!changeState(stage, Stage.Queued, Stage.Running)) return;
  Atomics.sub(queued, 0, 1);
  if (timeout < Infinity) supervisor.postMessage(WorkerStatus.Started);
  const endSpan = beginSpan(name);
  try {
    const value = await findJob(jobs, name)(args);
    outcomes.postMessage({ value, sharedBytes: reportResult(value, args) } satisfies JobOutcome);
  } catch (error) {
    outcomes.postMessage({ error: packError(error) } satisfies JobOutcome);
  }
  endSpan?.();
  // If the job left an unhandled rejection, this yield makes the thread die now, and not during the next job.
  await yieldToEventLoop();
  // After a timeout the supervisor ends this thread. Until then, the thread must not join a fork.
  if (!changeState(stage, Stage.Running, Stage.Finished)) Atomics.wait(stage, 0, Stage.TimedOut);
}

/**
 * Makes this thread's `console` write straight to the process's output. By default Node passes each line
 * through the event loops of this thread and the main thread, so a program that blocks them would print
 * nothing.
 */
function writeDirectly(stream: NodeJS.WriteStream, descriptor: number): void {
  // The stream object cannot be replaced, because Node calls its own internal methods on it.
  stream._writev = (writes, done): void => {
    for (const { chunk, encoding } of writes) writeAll(descriptor, Buffer.from(chunk, encoding));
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
