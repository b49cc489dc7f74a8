// The two jobs that a ThreadSystem runs on its one worker thread: `load` finds the step function, and `run`
// calls it until the thread is stopped.
import { globalClock } from '../clock/global-clock.js';
import { checkFinished, findJob, hostJobs, type JobFunction } from './job-module.js';
import { beginSpan, endSpan } from './measure-zone.js';
import { yieldIsDue, yieldToEventLoop } from './node-threads.js';
import { type Data, packData } from './shared-data.js';
import { StepPacer, type StepTiming } from './step-pacer.js';
import { type Arrays, Stamp, type StateSlot } from './system-state.js';
import { type SharedSlots, TripleBuffer } from './triple-buffer.js';

export interface SystemSetup extends StepTiming {
  readonly name: string;
  /** The thread's own copy of the state, which each step updates in place. */
  readonly state: Arrays;
  readonly published: SharedSlots<StateSlot>;
  readonly data: Data;
}

let update: JobFunction;

export async function load({ module, name }: { module: string; name: string }): Promise<void> {
  update = findJob(await hostJobs({ module }), name);
}

export async function run(setup: SystemSetup): Promise<never> {
  const { name, hz } = setup;
  const state = Object.freeze(setup.state);
  const keys = Object.keys(state);
  const data = packData(setup.data);
  const pacer = new StepPacer(setup, globalClock);
  const published = new TripleBuffer(setup.published, 'writer');

  for (let steps = 0; ; ) {
    const due = pacer.waitForStep();
    const start = beginSpan();
    checkFinished(name, update(1000 / hz, state, data));
    const copy = published.slot;
    for (const key of keys) copy.state[key].set(state[key] as never);
    copy.stamp[Stamp.Steps] = ++steps;
    copy.stamp[Stamp.Travel] = due;
    endSpan(name, start);
    published.publish();
    if (yieldIsDue()) await yieldToEventLoop();
  }
}
