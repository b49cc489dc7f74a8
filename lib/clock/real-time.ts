import type { Alarm, SleepPlatform } from '../platform/platform.js';
import { Wait } from '../platform/wait.js';
import { SleepPlan } from './sleep-plan.js';
import { Sleeper, Sleepers } from './sleepers.js';
import { checkSleepSync, type SleepSyncOptions, type TimeSource } from './time-source.js';

// All times here are in milliseconds.

/**
 * The longest sleep that is planned in one piece. It bounds how long a scheduler hint lasts, how far the OS's
 * timer can drift from our counter, and how long `worker.terminate()` waits for a blocking sleep.
 */
const NEAR = 100;
/** The longest setting of the alarm. */
const MAX_ALARM = 10_000;
/**
 * Async sleeps may hold the thread for this share of the time. Unused time is saved, up to `HOLD_RESERVE`. The two
 * together stay under 30% of any half second.
 */
const HOLD_SHARE = 0.28;
const HOLD_RESERVE = 10;

/** An async sleep that can be set again and again, and that ends with a call. A loop uses one for all its frames. */
export interface WakeUp {
  /** Sets the deadline, in place of any that is pending. Even an overdue wake-up lets I/O and timers run first. */
  set(deadline: number, maxSpin: number, ref?: boolean): void;
  /** Drops the pending deadline, if there is one. */
  cancel(): void;
  /** Blocks until `deadline`, and returns what `end` returns. `end` gets the time of waking, but may run just before it. */
  block<Result>(deadline: number, maxSpin: number, end: (time: number) => Result): Result;
}

/**
 * All the sleeps of one thread. It plans each wait, and the platform carries the plan out.
 *
 * The code that ends a wait has left the CPU's cache during the sleep, and can take tens of microseconds. So with the addon,
 * a wait pauses before its last spin, and that code runs in the pause.
 */
class PreciseSleep {
  /** The async sleeps. They share one alarm, which is set for the first of them. */
  readonly sleepers = new Sleepers(() => this.updateAlarm());
  private readonly blockingPlan: SleepPlan;
  private readonly alarmPlan: SleepPlan;
  private alarm: Alarm | undefined;
  private alarmState: 'off' | 'referenced' | 'unreferenced' | 'ringing' = 'off';
  /** The sleeper that the alarm's wait was planned for. */
  private planned: Sleeper | undefined;
  /** Whether that wait pauses before its last spin. */
  private alarmPauses = false;
  /** The hold budget, stored as a time: the budget is what has built up since then. Each hold moves this time later. */
  private budgetEmptyAt = -Infinity;

  constructor(private readonly platform: SleepPlatform) {
    this.blockingPlan = new SleepPlan(platform.blockingWait, platform.timer);
    this.alarmPlan = new SleepPlan(platform.alarmWait, platform.timer);
  }

  sleepSync(deadline: number, options?: SleepSyncOptions): void {
    this.block(deadline, checkSleepSync(deadline, options), () => {});
  }

  block<Result>(deadline: number, maxSpin: number, end: (time: number) => Result): Result {
    const { now, block, finishesSpins } = this.platform;
    if (block === undefined) {
      throw new Error(
        "This thread may not block, as on a page's main thread; await the async form: sleep(), wait() or run()",
      );
    }
    let time = now();
    for (; deadline - time > NEAR; time = now()) {
      this.blockingPlan.plain(Math.min(deadline - NEAR / 2, time + NEAR), false);
      block();
    }
    if (time >= deadline) return end(time);
    this.blockingPlan.precise(time, deadline, maxSpin, finishesSpins);
    block();
    const result = end(Math.max(now(), deadline));
    if (finishesSpins) {
      this.blockingPlan.resume(deadline);
      block();
    }
    return result;
  }

  wakeUp(sleeper: Sleeper): WakeUp {
    const sleepers = this.sleepers;
    return {
      set: (deadline: number, maxSpin: number, ref: boolean = true): void => {
        if (sleeper.state !== 'idle') sleepers.remove(sleeper);
        if (sleeper === this.planned) this.planned = undefined;
        sleepers.add(sleeper, deadline, maxSpin, ref);
        this.updateAlarm();
      },
      cancel: (): void => {
        if (sleeper.state === 'idle') return;
        sleepers.remove(sleeper);
        this.updateAlarm();
      },
      block: this.block.bind(this),
    };
  }

  private updateAlarm(): void {
    if (this.alarmState === 'ringing') return;
    const { first, referenced } = this.sleepers;
    if (first === undefined) {
      if (this.alarmState !== 'off') this.alarm?.cancel();
      this.alarmState = 'off';
      this.planned = undefined;
      return;
    }
    const state = referenced > 0 ? 'referenced' : 'unreferenced';
    if (first === this.planned && state === this.alarmState) return;
    this.alarm ??= this.platform.startAlarm(this.onRing);
    this.alarmState = state;
    if (first !== this.planned) this.plan(first);
    this.alarm.set(referenced > 0);
  }

  private plan(sleeper: Sleeper): void {
    this.planned = sleeper;
    const { deadline, maxSpin } = sleeper;
    const { now, alarmWait, finishesSpins } = this.platform;
    const time = now();
    this.alarmPauses = false;
    if (deadline - time > NEAR) {
      this.alarmPlan.plain(Math.min(deadline - NEAR / 2, time + MAX_ALARM), false);
    } else if (maxSpin === 0 || deadline <= time) {
      this.alarmPlan.plain(deadline, true);
    } else {
      const full = time - HOLD_RESERVE / HOLD_SHARE;
      this.budgetEmptyAt = Math.max(this.budgetEmptyAt, full) + alarmWait[Wait.Held] / HOLD_SHARE;
      alarmWait[Wait.Held] = 0;
      const budget = Math.min((deadline - this.budgetEmptyAt) * HOLD_SHARE, HOLD_RESERVE);
      this.alarmPauses = finishesSpins && sleeper.onlyResolves;
      this.alarmPlan.precise(time, deadline, Math.max(Math.min(maxSpin, budget), 0), this.alarmPauses);
    }
  }

  // The spin is started from here, so that the slow way into JS, through code that has left the CPU's cache, comes
  // before the deadline.
  private readonly onRing = (): void => {
    const { alarm, planned, sleepers } = this;
    if (alarm === undefined || planned === undefined) return;
    this.alarmState = 'ringing';
    this.planned = undefined;
    try {
      let time = alarm.finish();
      if (this.alarmPauses && time >= this.platform.alarmWait[Wait.Deadline]) {
        sleepers.wake(planned, Math.max(time, planned.deadline));
        this.alarmPlan.resume(planned.deadline);
        time = alarm.finish();
      }
      sleepers.wakeUntil(time);
    } finally {
      this.alarmState = 'off';
      this.updateAlarm();
    }
  };
}

const preciseSleeps = new WeakMap<TimeSource, PreciseSleep>();

/** A platform's clock and precise sleeps, as a `TimeSource`. */
export function realTime(platform: SleepPlatform): TimeSource {
  const precise = new PreciseSleep(platform);
  const source: TimeSource = Object.freeze({
    now: platform.now,
    sleepUntil: precise.sleepers.sleep.bind(precise.sleepers),
    sleepUntilSync: precise.sleepSync.bind(precise),
  });
  preciseSleeps.set(source, precise);
  return source;
}

/** Whether `realTime` made `source` from this clock. Unlike a comparison with `globalClock`, it adds no sleep to a bundle. */
export function isRealTimeOf(source: TimeSource, now: () => number): boolean {
  return preciseSleeps.has(source) && source.now === now;
}

/**
 * Makes a wake-up on the time of `source`. It calls `wake` once the deadline has come, or `fail` if the source's sleep
 * rejects. `wake` does not get the caller's `AsyncLocalStorage` stores: `bindToAsyncContext` gives it those.
 * With `onlyResolves`, `wake` may be called just before the deadline, so it must not run the user's code.
 */
export function wakeUpOn(
  source: TimeSource,
  wake: (time: number) => void,
  fail?: (error: unknown) => void,
  onlyResolves: boolean = false,
): WakeUp {
  const precise = preciseSleeps.get(source);
  if (precise !== undefined) return precise.wakeUp(new Sleeper(wake, onlyResolves));
  let pending: AbortController | undefined;
  const set = async (deadline: number, maxSpin: number, ref: boolean = true): Promise<void> => {
    pending?.abort();
    pending = new AbortController();
    const { signal } = pending;
    try {
      await source.sleepUntil(deadline, { maxSpin, ref, signal });
    } catch (error) {
      if (!signal.aborted) fail?.(error);
      return;
    }
    if (signal.aborted) return;
    pending = undefined;
    wake(source.now());
  };
  const block: WakeUp['block'] = (deadline, maxSpin, end) => {
    source.sleepUntilSync(deadline, { maxSpin });
    return end(source.now());
  };
  return { set, cancel: (): void => pending?.abort(), block };
}
