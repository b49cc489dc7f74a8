import { RefreshRate } from './refresh-rate.js';

/** How a `GameLoop` evens out its deltas: not at all, by a running average, or by snapping to the display's period. */
export type Smoothing = 'off' | 'average' | 'snap';

export const SMOOTHINGS: readonly Smoothing[] = ['off', 'average', 'snap'];

/** The weight of the newest delta in the average, and the share of the remainder that each frame pays back. */
const WEIGHT = 1 / 8;
/** A delta within this share of a period from a whole number of periods is jitter. */
const SNAP_RANGE = 0.25;
/** How many periods game time may trail or lead. Spreading a whole hitch would run the game fast for a second. */
const MAX_REMAINDER = 2;

/** Evens out deltas. What it leaves out of one it adds to later ones, so game time does not drift. */
export class Smoother {
  readonly #mode: Smoothing;
  readonly #display = new RefreshRate();
  #average: number | undefined;
  #remainder = 0;

  constructor(mode: Smoothing) {
    this.#mode = mode;
  }

  smooth(delta: number, period: number, limit: number): number {
    if (this.#mode === 'off' || delta === 0) return delta;
    const owed = delta + this.#remainder;
    const slack = MAX_REMAINDER * period;
    const wanted = this.#mode === 'snap' ? this.#snap(delta, owed) : this.#blend(delta, slack);
    const smoothed = Math.min(Math.max(wanted, owed - slack, 0), owed + slack, limit);
    this.#remainder = owed - smoothed;
    return smoothed;
  }

  #blend(delta: number, slack: number): number {
    const before = this.#average ?? delta;
    this.#average = before + Math.min(delta - before, slack) * WEIGHT;
    return this.#average + this.#remainder * WEIGHT * WEIGHT;
  }

  #snap(delta: number, owed: number): number {
    this.#display.record(delta);
    const { period } = this.#display;
    const snapped = Math.round(owed / period) * period;
    return Math.abs(owed - snapped) <= period * SNAP_RANGE ? snapped : owed;
  }
}
