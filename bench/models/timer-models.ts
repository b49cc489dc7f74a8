// Seeded models of each system's timer, on which the real sleeps and limiters run in simulated time. They are
// built from published descriptions, so what they give is modelled and not measured. Times are in milliseconds.
import { type EventLoopTimer, jsSleeps } from '#dist/platform/js-sleep.js';
import type { SleepPlatform } from '#dist/platform/platform.js';
import {
  LINUX_TIMER,
  MACOS_TIMER,
  NODE_TIMER,
  TICKING_TIMER,
  type TimerTraits,
  type Wait,
  WINDOWS_TIMER,
} from '#dist/platform/wait.js';

export interface TimerModel {
  /** What the library assumes of this timer. */
  readonly traits: TimerTraits;
  /** Whether the addon sleeps on it. If not, the alarm is a `setTimeout`, which counts whole milliseconds. */
  readonly addon: boolean;
  readonly canBlock?: false;
  /** Whether a thread of normal priority keeps each core busy, under the scheduler of Windows. */
  readonly busy?: true;
  /** False if a sleep's hint, which raises the thread's priority, is ignored. */
  readonly hints?: false;
  /** When a wait of `ms` that begins at `time` ends. `random` gives numbers from 0 to 1. */
  fires(time: number, ms: number, random: () => number): number;
}

/** The build leaves no `const enum` to import. The type checks the value. */
const HINT: Wait.Hint = 4;

const exponential = (mean: number, random: () => number): number => -mean * Math.log(1 - random());

function onTicks(tick: number): TimerModel['fires'] {
  return (time, ms) => Math.ceil((time + ms) / tick) * tick;
}

/** macOS delays a timer by up to a share of the wait, so that it can fire together with others. */
function coalesced(share: number, most: number): TimerModel['fires'] {
  return (time, ms, random) => time + ms + random() * Math.min(ms * share, most);
}

/** alexheretic/spin-sleep#22: a short wait takes 0.45 on average and 0.73 at most, and one of 1 takes 1.5 to 2. */
const slowWindows: TimerModel['fires'] = (time, ms, random) =>
  time + (ms < 0.5 ? Math.max(ms, 0.17 + random() * 0.56) : ms + 0.5 + random() * 0.5);

// The scheduler of Windows, from Microsoft's "Scheduling Priorities", "Context Switches" and "Multitasking":
// - A thread that wakes with a higher priority than the running thread takes the core at once, for a full time slice.
// - With the same priority, it waits until the running thread's slice ends. The model gives it no boost for waking.
// - A running thread loses the core only when its slice ends, when it waits, or to a higher priority. So it keeps the
//   core when it goes back to its usual priority.
const TIME_SLICE = 20;
/** The longest wait for a core that alexheretic/spin-sleep#22 reports. */
const LONGEST_TURN = 30;

export const TIMER_MODELS = {
  Linux: { traits: LINUX_TIMER, addon: true, fires: (time, ms) => time + ms },
  // rust-lang/rust#43376
  'Windows, at best': { traits: WINDOWS_TIMER, addon: true, fires: onTicks(0.5) },
  'Windows, at worst': { traits: WINDOWS_TIMER, addon: true, fires: slowWindows },
  'Windows, every core busy': { traits: WINDOWS_TIMER, addon: true, busy: true, fires: slowWindows },
  'Windows, busy, hints off': {
    traits: WINDOWS_TIMER,
    addon: true,
    busy: true,
    hints: false,
    fires: slowWindows,
  },
  // oven-sh/bun#34834
  'Windows, the fallback': { traits: TICKING_TIMER, addon: false, fires: onTicks(15.625) },
  // Chromium's base/time/time_win.cc
  'Chromium on Windows, on mains': {
    traits: TICKING_TIMER,
    addon: false,
    canBlock: false,
    fires: onTicks(1),
  },
  'Chromium on Windows, on battery': {
    traits: TICKING_TIMER,
    addon: false,
    canBlock: false,
    fires: onTicks(8),
  },
  // XNU's arm_timer.c. The addon's timer is critical; the other two show what happens if that is not honoured.
  'macOS, critical': { traits: MACOS_TIMER, addon: true, fires: coalesced(0, 0) },
  'macOS, user-interactive': { traits: MACOS_TIMER, addon: true, fires: coalesced(1 / 8, 1) },
  'macOS, default': { traits: MACOS_TIMER, addon: true, fires: coalesced(1 / 4, 5) },
  'macOS, the fallback': { traits: NODE_TIMER, addon: false, fires: coalesced(1 / 4, 5) },
} satisfies Record<string, TimerModel>;

/** One thread and its event loop, on a modelled timer. The fallback's code stands in for the addon's, which takes the same steps. */
export class ModelThread implements SleepPlatform {
  time = 1000;
  /** How long one reading of the clock takes. At 0 the clock stands still between sleeps. */
  readCost = 0.00005;
  /** How long the thread has spun, and how long it has spun or blocked: in all, and at most in one go. */
  spun = 0;
  held = 0;
  longestHold = 0;
  longestBlock = 0;
  alarms = 0;

  readonly timer: TimerTraits;
  readonly blockingWait: Float64Array;
  readonly alarmWait: Float64Array;
  readonly block: SleepPlatform['block'];
  readonly finishesSpins: boolean;
  readonly startAlarm: SleepPlatform['startAlarm'];
  readonly #model: TimerModel;
  #seed: number;
  #hold = 0;
  #ring = (): void => {};
  #alarmAt: number | undefined;
  #sliceEndsAt = Infinity;

  constructor(model: TimerModel, seed: number = 1) {
    this.#model = model;
    this.#seed = seed;
    this.timer = model.traits;
    const sleeps = jsSleeps({ ...this, sleep: model.canBlock === false ? undefined : this.sleep });
    this.blockingWait = sleeps.blockingWait;
    this.alarmWait = sleeps.alarmWait;
    this.block = sleeps.block;
    this.finishesSpins = model.addon;
    this.startAlarm = sleeps.startAlarm;
  }

  readonly now = (): number => {
    this.time += this.readCost;
    while (this.time > this.#sliceEndsAt) {
      this.time += LONGEST_TURN;
      this.#sliceEndsAt += LONGEST_TURN + TIME_SLICE;
    }
    return this.time;
  };

  readonly spin = (time: number): number => {
    this.spun += Math.max(time - this.time, 0);
    this.#holdUntil(time);
    this.#hold = 0;
    return this.now();
  };

  readonly startTimer = (ring: () => void): EventLoopTimer => {
    this.alarms++;
    this.#ring = ring;
    return {
      step: this.#model.addon ? 0 : 1,
      set: (wakeAt: number): void => {
        const ms = this.#model.addon ? wakeAt - this.time : Math.max(Math.floor(wakeAt - this.time), 1);
        // The step from the alarm thread to the event loop takes some tens of microseconds on Linux.
        this.#alarmAt = this.#wakeAfter(ms, this.alarmWait) + 0.02 + exponential(0.015, this.random);
      },
      soon: (): void => {
        this.#alarmAt = this.time;
      },
      cancel: (): void => {
        this.#alarmAt = undefined;
      },
    };
  };

  /** A Lehmer generator. */
  readonly random = (): number => {
    this.#seed = (this.#seed * 48_271) % 2_147_483_647;
    return this.#seed / 2_147_483_647;
  };

  /** Plays the event loop until the alarm is no longer set. */
  async run(): Promise<void> {
    for (;;) {
      for (let hop = 0; hop < 8; hop++) await undefined;
      if (this.#alarmAt === undefined) return;
      if (this.#alarmAt > this.time) this.#startSlice(this.#alarmAt);
      this.time = Math.max(this.time, this.#alarmAt);
      this.#alarmAt = undefined;
      this.#hold = 0;
      this.#resume();
      this.#ring();
    }
  }

  /** Waking a core takes a little while on any system. */
  #wakeAfter(ms: number, wait: Float64Array): number {
    const { fires, busy, hints = true } = this.#model;
    const ready = fires(this.time, Math.max(ms, 0), this.random) + 0.01 + exponential(0.01, this.random);
    const preempts = hints && wait[HINT] === 1;
    return busy && !preempts ? ready + this.random() * LONGEST_TURN : ready;
  }

  #startSlice(time: number): void {
    if (this.#model.busy) this.#sliceEndsAt = time + TIME_SLICE;
  }

  readonly sleep = (time: number): void => {
    this.longestBlock = Math.max(this.longestBlock, time - this.time);
    this.#holdUntil(this.#wakeAfter(time - this.time, this.blockingWait));
    this.#startSlice(this.time);
    this.#resume();
  };

  /** JS starts slowly after a sleep, since its code has left the cache. */
  #resume(): void {
    this.time += 0.02 + 0.02 * this.random();
  }

  #holdUntil(time: number): void {
    const span = Math.max(time - this.time, 0);
    this.time += span;
    this.held += span;
    this.#hold += span;
    this.longestHold = Math.max(this.longestHold, this.#hold);
  }
}

/** What `paceModel` needs of a `FrameLimiter`. */
interface Limiter {
  wait(): Promise<unknown>;
  waitSync(): unknown;
}

export interface ModelledPacing {
  fps: number;
  /** The share of intervals that are within 50 µs of the period. */
  within50: number;
  /** The share of the time spent spinning. */
  spinning: number;
}

/** Paces `frames` frames. Each works for a random time of up to `work`, or for exactly `work` if it is `steady`. */
export async function paceModel(
  thread: ModelThread,
  limiter: Limiter,
  { fps, frames = 3000, work = 300 / fps, steady = false, blocking = false }: PaceOptions,
): Promise<ModelledPacing> {
  const stamps: number[] = [];
  const pace = async (): Promise<void> => {
    while (stamps.length <= frames) {
      if (blocking) limiter.waitSync();
      else await limiter.wait();
      stamps.push(thread.time);
      thread.time += steady ? work : work * thread.random();
    }
  };
  await Promise.all([pace(), thread.run()]);
  const elapsed = stamps[frames] - stamps[0];
  const close = stamps.slice(1).filter((time, index) => Math.abs(time - stamps[index] - 1000 / fps) <= 0.05);
  return { fps: (frames * 1000) / elapsed, within50: close.length / frames, spinning: thread.spun / elapsed };
}

interface PaceOptions {
  fps: number;
  frames?: number;
  work?: number;
  steady?: boolean;
  blocking?: boolean;
}
