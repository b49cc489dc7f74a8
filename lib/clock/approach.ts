import type { Platform } from '../platform/platform.js';
import { Margin } from './margin.js';

/** `worker.terminate()` cannot interrupt a native sleep, so it waits for at most one slice. */
const SLICE = 100;
/** Equal readings in a row after which the clock counts as standing still. */
const MAX_STILL_READS = 100_000;
/** Learned margins are widened by this factor, to cover wake-ups a little later than those seen. */
const HEADROOM = 1.5;

/**
 * Meets a deadline in three stages: a long sleep, a nap and a spin.
 *
 * A core that has slept for a frame wakes about ten times later than one that has just run. So the long
 * sleep ends well ahead, which costs nothing, and the spin has to cover only the nap's lateness.
 */
export class Approach {
  /** Milliseconds spent spinning so far. */
  spun = 0;

  readonly #now: () => number;
  readonly #block: ((ms: number) => void) | undefined;
  readonly #sleepMargin = new Margin(0.25);
  readonly #napMargin = new Margin(0.05, 0.1);

  constructor({ now, block }: Pick<Platform, 'now' | 'block'>) {
    this.#now = now;
    this.#block = block;
  }

  get canBlock(): boolean {
    return this.#block !== undefined;
  }

  /** How long before the deadline a long sleep should end, given how late such sleeps are. */
  lead(sleepMargin: Margin): number {
    return (sleepMargin.value + (this.#block ? this.#napMargin.value : 0)) * HEADROOM;
  }

  /** All three stages, blocking. */
  sleepUntil(deadline: number, maxSpin: number): void {
    this.sleepNear(deadline, maxSpin);
    while (!this.#spin(deadline, maxSpin)) this.#block?.(1);
  }

  /** The long sleep and the nap, for a caller that has work to do before it spins. */
  sleepNear(deadline: number, maxSpin: number): void {
    const block = this.#block;
    if (block === undefined) {
      throw new Error(
        "This thread may not block, as on a page's main thread; await the async form: sleep(), wait() or run()",
      );
    }
    const wake = deadline - Math.min(this.lead(this.#sleepMargin), maxSpin);
    let time = this.#now();
    if (time < wake) {
      for (; time < wake; time = this.#now()) block(Math.min(wake - time, SLICE));
      this.#sleepMargin.record(time - wake);
    } else {
      this.#sleepMargin.skip();
    }
    this.#nap(deadline, maxSpin);
  }

  /** The nap and the spin. Returns false, short of the deadline, if the clock stands still or it cannot wait. */
  finish(deadline: number, maxSpin: number): boolean {
    this.#nap(deadline, maxSpin);
    return this.#spin(deadline, maxSpin);
  }

  #nap(deadline: number, maxSpin: number): void {
    const now = this.#now;
    let time = now();
    if (time >= deadline) return;
    const wake = deadline - Math.min(this.#napMargin.value * HEADROOM, maxSpin);
    if (this.#block !== undefined && time < wake) {
      // A signal cuts a nap short, and a clock that stands still would have it go on for ever.
      for (let before = -1; time < wake && time > before; time = now()) {
        before = time;
        this.#block(Math.min(wake - time, SLICE));
      }
      this.#napMargin.record(time - wake);
    } else {
      this.#napMargin.skip();
    }
  }

  #spin(deadline: number, maxSpin: number): boolean {
    const left = deadline - this.#now();
    if (left <= 0 || left > maxSpin) return left <= 0;
    this.spun += left;
    return spinUntil(deadline, this.#now) >= deadline;
  }
}

/** Returns the last reading, which is short of the deadline only if the clock stands still. */
export function spinUntil(deadline: number, now: () => number): number {
  let last = 0;
  for (let still = 0; still < MAX_STILL_READS; still++) {
    const time = now();
    if (time >= deadline) return time;
    if (time !== last) still = 0;
    last = time;
  }
  return last;
}
