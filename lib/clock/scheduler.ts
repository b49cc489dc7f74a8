import type { Alarm, Platform } from '../platform/platform.js';
import type { Approach } from './approach.js';
import { Margin } from './margin.js';
import { type Sleeper, Sleepers } from './sleepers.js';
import type { SleepSettings } from './time-source.js';

/** The share of a thread's time that all its async sleeps together may spin. */
const SPIN_SHARE = 0.1;
/** The most unused spin, in milliseconds, that can be saved up. */
const SPIN_RESERVE = 10;
/** The longest setting of the alarm. The OS's timer and our counter may run at slightly different rates. */
const MAX_ALARM = 10_000;
/** How early, in milliseconds, a timer that counts whole ones may ring. An earlier ring was for another sleep. */
const EARLY_RING = 2;

/** Wakes all the async sleeps of a thread with one alarm and one spin budget. */
export class Scheduler {
  readonly #platform: Pick<Platform, 'now' | 'startAlarm'>;
  readonly #approach: Approach;
  readonly #sleepers = new Sleepers(() => this.#arm());
  readonly #margin = new Margin(0.25);
  #alarm: Alarm | undefined;
  #referenced = false;
  /** The sleep for which the alarm is set. */
  #armedFor: Sleeper | undefined;
  /** When the alarm should ring, or NaN if its lateness would teach nothing. */
  #expectedAt = NaN;
  #credit = SPIN_RESERVE;
  #creditedAt = 0;
  #charged = 0;

  constructor(platform: Pick<Platform, 'now' | 'startAlarm'>, approach: Approach) {
    this.#platform = platform;
    this.#approach = approach;
  }

  // The queue lets a sleep go a little early, and the rest is waited out in the sleep's own reaction.
  // So all bookkeeping is done in time that is spare, and the sleeper's code runs straight after the spin.
  sleepUntil(deadline: number, settings: SleepSettings): Promise<void> {
    const released = this.#sleepers.add(deadline, settings);
    this.#arm();
    return released.then(() =>
      this.#finish(deadline, settings.maxSpin) ? undefined : this.#retry(deadline, settings),
    );
  }

  #finish(deadline: number, maxSpin: number): boolean {
    return this.#approach.finish(deadline, this.#credit > 0 ? maxSpin : 0);
  }

  /** How long before its deadline a sleep may be let go. With no budget left, only a nap could fill that time. */
  #holdFor({ settings }: Sleeper): number {
    return this.#credit > 0 || this.#approach.canBlock ? settings.maxSpin : 0;
  }

  #updateCredit(time: number): void {
    const { spun } = this.#approach;
    this.#credit = Math.min(
      this.#credit + (time - this.#creditedAt) * SPIN_SHARE - (spun - this.#charged),
      SPIN_RESERVE,
    );
    this.#creditedAt = time;
    this.#charged = spun;
  }

  /** For when the clock stands still: leaves the rest of the wait to the alarm. */
  #retry(deadline: number, settings: SleepSettings): Promise<void> {
    return this.sleepUntil(deadline, { ...settings, maxSpin: 0 });
  }

  #arm(): void {
    this.#alarm ??= this.#platform.startAlarm(this.#onRing);
    const { first, referenced } = this.#sleepers;
    if (this.#referenced !== referenced > 0) {
      this.#referenced = referenced > 0;
      this.#alarm.setRef(this.#referenced);
    }
    if (first === this.#armedFor) return;
    this.#armedFor = first;
    this.#expectedAt = NaN;
    if (first === undefined) return;

    const time = this.#platform.now();
    const lead = Math.min(this.#approach.lead(this.#margin), this.#holdFor(first));
    const delay = first.deadline - lead - time;
    if (delay > 0) {
      if (delay <= MAX_ALARM) this.#expectedAt = time + delay;
      this.#alarm.set(Math.min(delay, MAX_ALARM));
    } else {
      this.#margin.skip();
      this.#alarm.soon();
    }
  }

  readonly #onRing = (): void => {
    const first = this.#sleepers.first;
    const time = this.#platform.now();
    if (time >= this.#expectedAt - EARLY_RING) this.#margin.record(time - this.#expectedAt);
    this.#armedFor = undefined;
    this.#updateCredit(time);
    const reach = this.#approach.lead(this.#margin) + EARLY_RING;
    if (first !== undefined && first.deadline - time <= Math.min(reach, this.#holdFor(first))) {
      this.#sleepers.wakeUntil(Math.max(time, first.deadline));
    }
    this.#arm();
  };
}
