import { Stage, type TimerTraits, Wait } from '../platform/wait.js';
import { WakeLatency } from './wake-latency.js';

// All times here are in milliseconds.

/** A timer that can be later than this is coarse. */
const COARSE = 2;
/** A timer that is usually later than this fires on ticks, so a nap on it would end after the deadline. */
const TICKING = 3;
/** A first guess of how late a nap ends. */
const FIRST_NAP_LATENESS = 0.1;
/**
 * On an exact timer, the spin is at most this many times a nap's median lateness. A longer spin would cost CPU time
 * in every frame, and on a busy core the thread would more often be preempted in it.
 */
const SPIN_FACTOR = 1.7;
/** A wake-up this late has waited for a core. The machine then counts as busy for `BUSY_FOR`. */
const LATE = 1;
const BUSY_FOR = 30_000;
/** Until there are wake-ups to judge by, the machine counts as busy too. */
const BUSY_AT_FIRST = 500;
/**
 * On a busy machine the long sleep ends up to this much early, which leaves time to wait for a core. The longer nap
 * helps too: after it, a fair OS scheduler no longer penalizes the thread for its earlier work.
 */
const BUSY_MARGIN = 1.8;

/** Plans the waits of one kind, blocking or async, and learns from what happened in each. */
export class SleepPlan {
  readonly #wait: Float64Array;
  readonly #timerNaps: boolean;
  readonly #exact: boolean;
  readonly #wake: WakeLatency;
  readonly #nap = new WakeLatency(FIRST_NAP_LATENESS, 0, 2 * FIRST_NAP_LATENESS);
  /** Whether the planned wait has a long sleep whose lateness says something about the timer. */
  #measuresWake = false;
  /** Until when the machine counts as busy. An idle machine needs no scheduler hint, which saves CPU time. */
  #busyUntil: number | undefined;

  /** Each plan is written into `wait`. */
  constructor(wait: Float64Array, { firstLatency, minLatency, naps, exact = false }: TimerTraits) {
    this.#wait = wait;
    this.#timerNaps = naps;
    this.#exact = exact;
    // A nap costs little CPU time however long it is. So with naps, the margin may also cover waits for a busy core.
    this.#wake = new WakeLatency(firstLatency, minLatency, naps ? Infinity : COARSE);
  }

  /** Plans one sleep until `deadline`, with no nap, spin or hint. */
  plain(deadline: number): void {
    this.#learn();
    const wait = this.#wait;
    wait[Wait.Deadline] = wait[Wait.WakeAt] = wait[Wait.NapUntil] = wait[Wait.HoldFrom] = deadline;
    wait[Wait.Hint] = 0;
    wait[Wait.Stage] = Stage.LongSleep;
    this.#measuresWake = false;
  }

  /** Plans a wait that begins at `time`, and that may hold the thread for `maxHold` before `deadline`. */
  precise(time: number, deadline: number, maxHold: number): void {
    this.#learn();
    const wait = this.#wait;
    const wake = this.#wake;
    const nap = this.#nap;
    this.#busyUntil ??= time + BUSY_AT_FIRST;
    const busy = time < this.#busyUntil;
    const spin = this.#exact ? Math.min(nap.margin, nap.median * SPIN_FACTOR) : nap.margin;
    const spinFrom = deadline - Math.min(spin, maxHold);
    let wakeAt = spinFrom - wake.margin;
    if (wakeAt <= time) {
      wake.skip();
      wakeAt = deadline - maxHold;
    } else if (busy && this.#exact) {
      wakeAt = Math.min(wakeAt, deadline - Math.min(BUSY_MARGIN, (deadline - time) / 2));
    }
    wait[Wait.Deadline] = deadline;
    wait[Wait.WakeAt] = wakeAt;
    wait[Wait.NapUntil] = this.#timerNaps && wake.median < TICKING ? spinFrom : wakeAt;
    wait[Wait.HoldFrom] = deadline - maxHold;
    wait[Wait.Hint] = busy ? 1 : 0;
    wait[Wait.Stage] = Stage.LongSleep;
    this.#measuresWake = wakeAt > time;
  }

  /** Learns from the previous wait. Straight after that wait, this work would delay a frame. */
  #learn(): void {
    const wait = this.#wait;
    const stage = wait[Wait.Stage];
    if (stage === Stage.Napped) this.#nap.record(wait[Wait.SpunAt] - wait[Wait.NapUntil]);
    if (stage === Stage.LongSleep || !this.#measuresWake) return;
    const lateness = wait[Wait.WokeAt] - wait[Wait.WakeAt];
    this.#wake.record(lateness);
    if (lateness > LATE) this.#busyUntil = wait[Wait.WokeAt] + BUSY_FOR;
  }
}
