import type { TimeSource } from '../clock/time-source.js';
import { TOLERANCE } from '../game-clock/precision.js';
import { Reading, type RelayedClock } from './clock-relay.js';
import { Control } from './control-block.js';
import { TripleBuffer } from './triple-buffer.js';

/**
 * A new reading of the clock can end `Atomics.wait`, but on Windows that wait times out only on ticks of
 * 15.625 ms. So this many milliseconds before a step, the precise sleep takes over.
 */
const PRECISE_PART = 20;
/** A step has no use for the last microseconds of precision, which would cost a spin before every step. */
const NO_SPIN = { maxSpin: 0 };

/** The options of a `ThreadSystem` that decide when it steps. */
export interface StepTiming {
  readonly hz: number;
  readonly maxLead: number;
  readonly maxLag: number;
  readonly clock: RelayedClock;
}

/** Blocks until `control` has another wake count than `wakeCount`, or for about `ms`. */
type WaitForReading = (control: Int32Array, wakeCount: number, ms: number) => void;

const atomicsWait: WaitForReading = (control: Int32Array, wakeCount: number, ms: number): void => {
  Atomics.wait(control, Control.WakeCount, wakeCount, ms);
};

/** Paces the thread of a `ThreadSystem` in real time, from the readings of its game clock. */
export class StepPacer {
  readonly #timing: StepTiming;
  readonly #readings: TripleBuffer<Float64Array>;
  readonly #source: TimeSource;
  readonly #waitForReading: WaitForReading;
  #nextStep = 1;

  constructor(timing: StepTiming, source: TimeSource, waitForReading: WaitForReading = atomicsWait) {
    this.#timing = timing;
    this.#readings = new TripleBuffer(timing.clock.readings, 'reader');
    this.#source = source;
    this.#waitForReading = waitForReading;
  }

  /** Blocks until the next step is due, and returns the clock's travel at which it was due. */
  waitForStep(): number {
    const { hz, maxLead, maxLag, clock } = this.#timing;
    for (;;) {
      const wakeCount = Atomics.load(clock.control, Control.WakeCount);
      const reading = this.#readings.read();
      const time = this.#source.now();
      const rate = reading[Reading.Rate];
      const limit = reading[Reading.Travel] + maxLead + TOLERANCE;
      // Estimate the clock's time between its advances. This spreads the steps evenly, and keeps them going
      // during a hitch on the main thread.
      const estimate = reading[Reading.Travel] + (time - reading[Reading.At]) * rate;
      const travel = Math.min(estimate + TOLERANCE, limit);
      // Skip the steps that are more than `maxLag` overdue, but never the latest step that is due.
      const oldest = Math.ceil(((travel - maxLag) * hz) / 1000);
      this.#nextStep = Math.max(this.#nextStep, Math.min(oldest, Math.floor((travel * hz) / 1000)));
      const due = (this.#nextStep * 1000) / hz;
      if (due <= travel) {
        this.#nextStep++;
        return due;
      }
      const wait = due > limit ? Infinity : (due - travel) / rate;
      if (wait > PRECISE_PART) this.#waitForReading(clock.control, wakeCount, wait - PRECISE_PART);
      else this.#source.sleepUntilSync(time + wait, NO_SPIN);
    }
  }
}
