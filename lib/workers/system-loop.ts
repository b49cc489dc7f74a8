// The two jobs that a ThreadSystem runs on its one worker thread: `load` finds the step function, and `run`
// calls it until the thread is stopped.
import { globalClock } from '../clock/global-clock.js';
import type { TimeSource } from '../clock/time-source.js';
import { TOLERANCE } from '../game-clock/precision.js';
import type { RelayedClock } from './clock-relay.js';
import { Control } from './control-block.js';
import { checkFinished, findJob, hostJobs, type JobFunction } from './job-module.js';
import { yieldIsDue, yieldToEventLoop } from './node-threads.js';
import { measureZone } from './profiler-tracks.js';
import { copyData, type Data } from './shared-data.js';
import { type SharedSlots, TripleBuffer } from './triple-buffer.js';

/** Typed arrays by name. */
export type Arrays = Readonly<Record<string, NodeJS.TypedArray>>;

/** One published state. */
export interface StateSlot {
  readonly state: Arrays;
  /** How many steps have run, and the clock's travel when the last step was due. */
  readonly stamp: Float64Array;
}

export interface SystemSetup {
  readonly name: string;
  readonly hz: number;
  readonly maxLead: number;
  readonly maxLag: number;
  readonly clock: RelayedClock;
  /** The thread's own copy of the state, which each step updates in place. */
  readonly state: Arrays;
  readonly published: SharedSlots<StateSlot>;
  readonly data: Data;
}

let update: JobFunction;

export async function load({ module, name }: { module: string; name: string }): Promise<void> {
  update = findJob(await hostJobs({ module }), name);
}

export async function run(setup: SystemSetup): Promise<void> {
  const { name, hz } = setup;
  const state = Object.freeze(setup.state);
  const keys = Object.keys(state);
  const data = copyData(setup.data);
  const published = new TripleBuffer(setup.published, 'writer');
  let steps = 0;

  for (const due of pacedSteps(setup, globalClock, Atomics.wait)) {
    measureZone(name, () => {
      checkFinished(name, update(1000 / hz, state, data));
      for (const key of keys) published.slot.state[key].set(state[key] as never);
    });
    published.slot.stamp.set([++steps, due]);
    published.publish();
    if (yieldIsDue()) await yieldToEventLoop();
  }
}

/**
 * A new reading of the clock can end `Atomics.wait`, but on Windows that wait times out only on ticks of
 * 15.625 ms. So this many milliseconds before a step, the precise sleep takes over.
 */
const PRECISE_PART = 20;
/** A step has no use for the last microseconds of precision, which would cost a spin before every step. */
const NO_SPIN = { maxSpin: 0 };

/** Blocks until each step is due in real time, and yields the clock's travel at which the step was due. */
export function* pacedSteps(
  { hz, maxLead, maxLag, clock }: SystemSetup,
  source: TimeSource,
  atomicsWait: (cells: Int32Array, index: number, value: number, ms: number) => unknown,
): Generator<number> {
  const readings = new TripleBuffer(clock.readings, 'reader');
  for (let step = 1; ; ) {
    const wakeCount = Atomics.load(clock.control, Control.WakeCount);
    const [travelRead, readAt, rate] = readings.read();
    const time = source.now();
    const limit = travelRead + maxLead + TOLERANCE;
    // Estimate the clock's time between its advances. This spreads the steps evenly, and keeps them going
    // during a hitch on the main thread.
    const travel = Math.min(travelRead + (time - readAt) * rate + TOLERANCE, limit);
    // Skip the steps that are more than `maxLag` overdue, but never the latest step that is due.
    const oldest = Math.ceil(((travel - maxLag) * hz) / 1000);
    step = Math.max(step, Math.min(oldest, Math.floor((travel * hz) / 1000)));
    const due = (step * 1000) / hz;
    const wait = due > limit ? Infinity : (due - travel) / rate;
    if (due <= travel) {
      step++;
      yield due;
    } else if (wait > PRECISE_PART) {
      atomicsWait(clock.control, Control.WakeCount, wakeCount, wait - PRECISE_PART);
    } else {
      source.sleepUntilSync(time + wait, NO_SPIN);
    }
  }
}
