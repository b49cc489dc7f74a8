// The entry point of a thread that works: it helps with forks, runs submitted jobs, and else sleeps.
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { Batches } from './batches.js';
import { useDirectOutput } from './direct-output.js';
import { findJob, hostJobs } from './job-module.js';
import { packError } from './packed-error.js';
import { claim, type Layout, type Order, type Outcome, Signal, type ThreadSetup } from './protocol.js';
import { Part, Seat, setPart, waitWhile } from './seat.js';
import { unpackData } from './shared-data.js';
import { SharedSpans } from './shared-spans.js';
import { turn, turnIsDue } from './turns.js';
import { beginSpan, endSpan, recordTo } from './zones.js';

useDirectOutput();
const setup = workerData as ThreadSetup;
const { seat, forks, outcomes } = setup;
const supervisor = parentPort as MessagePort;
const batches = new Batches(setup.batches);
const layouts: Layout[] = [];
if (setup.spans) recordTo(new SharedSpans(setup.spans));
const jobs = await hostJobs(setup.module);

await turn();
supervisor.postMessage(Signal.Ready);
for (;;) {
  const rung = Atomics.load(seat, Seat.Bell);
  readLayouts();
  // Forks come first, as a frame is waiting for them.
  if (Atomics.compareExchange(seat, Seat.Part, Part.Invited, Part.Working) === Part.Invited) {
    const part = help();
    // Before it leaves the fork, so that there is a caller to hear of an error that a batch left behind.
    if (turnIsDue()) await turn();
    setPart(seat, part);
  }
  const order: Order | undefined = receiveMessageOnPort(supervisor)?.message;
  if (order === undefined) waitWhile(seat, Seat.Bell, rung);
  else supervisor.postMessage(claim(order.claim) ? await run(order) : Signal.Skipped);
}

function readLayouts(): void {
  for (; Atomics.load(seat, Seat.Unread) > 0; Atomics.sub(seat, Seat.Unread, 1)) {
    const layout: Layout = receiveMessageOnPort(forks)?.message;
    layouts[layout.id] = layout;
  }
}

function help(): Part {
  readLayouts();
  const { name, data } = layouts[batches.job];
  const start = beginSpan();
  try {
    batches.work(name, findJob(jobs, name), unpackData(data, batches.numbers));
    return Part.None;
  } catch (error) {
    forks.postMessage(packError(error));
    return Part.Failed;
  } finally {
    endSpan(name, start);
  }
}

async function run({ name, args }: Order): Promise<Signal> {
  const start = beginSpan();
  try {
    outcomes.postMessage({ value: await findJob(jobs, name)(args) } satisfies Outcome);
  } catch (error) {
    outcomes.postMessage({ error: packError(error) } satisfies Outcome);
  }
  endSpan(name, start);
  // A rejection that the job left unhandled ends the thread now, and not in the middle of the next job.
  await turn();
  return Signal.Finished;
}
