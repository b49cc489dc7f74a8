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
const SPIN_FACTOR = 1.3;
/**
 * The least time from the end of the long sleep to the end of the nap. With 0 there would be no nap, and the thread would
 * spin whenever `setTimeout` ends early. At some frame rates that happens in every frame.
 */
const MIN_MARGIN = 0.01;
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

/**
 * An exact timer changes little, so after `FIRST_SAMPLES` waits only one in `SAMPLE_EVERY` is learned from. Learning is a
 * large part of a frame's CPU time, because its code has left the CPU's cache during the sleep.
 */
const FIRST_SAMPLES = 48;
const SAMPLE_EVERY = 8;

/** Plans the waits of one kind, blocking or async, and learns from what happened in them. */
export class SleepPlan {
  private readonly wake: WakeLatency;
  private readonly nap = new WakeLatency(FIRST_NAP_LATENESS, 0, 2 * FIRST_NAP_LATENESS);
  private spin = FIRST_NAP_LATENESS;
  private naps: boolean;
  /** Whether the planned wait has a long sleep, whose lateness says something about the timer. */
  private sleepsLong = false;
  private longSleeps = 0;
  /** Until when the machine counts as busy. An idle machine needs no scheduler hint, which saves CPU time. */
  private busyUntil: number | undefined;

  /** Each plan is written into `wait`. */
  constructor(
    private readonly wait: Float64Array,
    private readonly timer: TimerTraits,
  ) {
    this.naps = timer.naps;
    const least = Math.max(timer.minLatency, MIN_MARGIN);
    // A nap costs little CPU time however long it is. So with naps, the margin may also cover waits for a busy core.
    this.wake = new WakeLatency(timer.firstLatency, least, timer.naps ? Infinity : COARSE);
  }

  /** Plans one sleep until `deadline`, with no nap or spin. `last` is false if more of the same wait follows. */
  plain(deadline: number, last: boolean): void {
    const wait = this.wait;
    if (this.sleepsLong) this.learn();
    this.sleepsLong = false;
    wait[Wait.Deadline] = wait[Wait.WakeAt] = wait[Wait.NapUntil] = wait[Wait.HoldFrom] = deadline;
    wait[Wait.Hint] = last && this.timer.alwaysHints ? 1 : 0;
    wait[Wait.Stage] = Stage.LongSleep;
  }

  /**
   * Plans a wait that begins at `time`, and that may hold the thread for `maxHold` before `deadline`. If `pauses` is true,
   * the wait stops before its last spin, until `resume`. The pause counts as part of the nap's lateness.
   */
  precise(time: number, deadline: number, maxHold: number, pauses: boolean): void {
    const wait = this.wait;
    const { exact, alwaysHints } = this.timer;
    const ordinary = exact && this.sleepsLong && wait[Wait.WokeAt] - wait[Wait.WakeAt] <= LATE;
    if (!ordinary || ++this.longSleeps < FIRST_SAMPLES || this.longSleeps % SAMPLE_EVERY === 0) this.learn();

    this.busyUntil ??= time + BUSY_AT_FIRST;
    const busy = time < this.busyUntil;
    const spinFrom = deadline - Math.min(this.spin, maxHold);
    let wakeAt = spinFrom - this.wake.margin;
    if (wakeAt <= time) {
      this.wake.skip();
      wakeAt = deadline - maxHold;
    } else if (busy && exact) {
      wakeAt = Math.min(wakeAt, deadline - Math.min(BUSY_MARGIN, (deadline - time) / 2));
    }
    this.sleepsLong = wakeAt > time;
    wait[Wait.Deadline] = pauses ? spinFrom : deadline;
    wait[Wait.WakeAt] = wakeAt;
    wait[Wait.NapUntil] = this.naps ? spinFrom : wakeAt;
    wait[Wait.HoldFrom] = deadline - maxHold;
    wait[Wait.Hint] = busy || alwaysHints ? 1 : 0;
    wait[Wait.Stage] = Stage.LongSleep;
  }

  /** Plans the spin that is left of a wait that has paused. */
  resume(deadline: number): void {
    this.wait[Wait.Deadline] = deadline;
  }

  /** Learns from the previous wait. Straight after that wait, this work would delay a frame. */
  private learn(): void {
    const wait = this.wait;
    const nap = this.nap;
    if (wait[Wait.Stage] === Stage.Napped) {
      nap.record(wait[Wait.SpunAt] - wait[Wait.NapUntil]);
      this.spin = this.timer.exact ? Math.min(nap.margin, nap.median * SPIN_FACTOR) : nap.margin;
    }
    if (wait[Wait.Stage] === Stage.LongSleep || !this.sleepsLong) return;
    const lateness = wait[Wait.WokeAt] - wait[Wait.WakeAt];
    this.wake.record(lateness);
    this.naps = this.timer.naps && this.wake.median < TICKING;
    if (lateness > LATE) this.busyUntil = wait[Wait.WokeAt] + BUSY_FOR;
  }
}
