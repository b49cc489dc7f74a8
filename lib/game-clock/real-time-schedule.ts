import type { TimeSource } from '../clock/time-source.js';
import { ClockState } from './clock-state.js';
import { LocalTime } from './local-time.js';
import { OWN_TIME } from './moves.js';
import { type Payload, Schedule } from './schedule.js';
import { ClockTree } from './tree.js';

/** Timers due within this many milliseconds are sorted, so that the precise sleep is for a real deadline. */
const LOOK_AHEAD = 8;

/** A time that is read from a source instead of derived from a parent. */
class SourceTime extends LocalTime {
  readonly #source: TimeSource;

  constructor(tree: ClockTree, source: TimeSource) {
    super(tree.time, undefined, 0, 1);
    this.#source = source;
  }

  override get now(): number {
    return this.#source.now();
  }

  override get endOfMove(): number {
    return this.now;
  }
}

/** The schedule of a lone clock that reads a `TimeSource`. It keeps one sleep pending for its next timer. */
class RealTimeSchedule extends Schedule {
  readonly #source: TimeSource;
  readonly #unreferenced = new Set<number>();
  /**
   * Referenced timers with no deadline, such as paused ones. Like unreferenced timers, they do not keep the process
   * alive.
   */
  readonly #withoutDeadline = new Set<number>();
  #sleep: { deadline: number; ref: boolean; controller: AbortController } | undefined;
  #updateQueued = false;

  constructor(source: TimeSource) {
    const tree = new ClockTree();
    super(tree, new SourceTime(tree, source), undefined, source);
    this.#source = source;
  }

  /** Lets the process exit while this entry is pending. */
  unref(entry: number): void {
    this.#unreferenced.add(entry);
    this.#withoutDeadline.delete(entry);
    this.#queueSleepUpdate();
  }

  override add(payload: Payload, delay: number): number {
    const entry = this.acquire(payload);
    this.armIn(entry, delay);
    return entry;
  }

  // Real time moves on during a callback, so a chain of zero delays needs no limit.
  override armIn(entry: number, delay: number): void {
    this.armAt(entry, this.now + Math.max(delay, 0));
  }

  override armAt(entry: number, deadline: number): void {
    super.armAt(entry, deadline);
    if (deadline < Infinity) this.#withoutDeadline.delete(entry);
    else if (!this.#unreferenced.has(entry)) this.#withoutDeadline.add(entry);
    this.#queueSleepUpdate();
  }

  override release(entry: number): void {
    super.release(entry);
    this.#unreferenced.delete(entry);
    this.#withoutDeadline.delete(entry);
    this.#queueSleepUpdate();
  }

  // One update covers any number of changes, because replacing the sleep costs far more than setting a timer.
  #queueSleepUpdate(): void {
    if (this.#updateQueued) return;
    this.#updateQueued = true;
    queueMicrotask(() => this.#updateSleep());
  }

  #updateSleep(): void {
    const { queue } = this;
    this.#updateQueued = false;
    queue.peek(this.now + LOOK_AHEAD);
    const exact = queue.nextWakeIsExact;
    const deadline = exact ? queue.nextWake : queue.nextWake - LOOK_AHEAD / 2;
    const ref = queue.size > this.#unreferenced.size + this.#withoutDeadline.size;
    if (this.#sleep?.deadline === deadline && this.#sleep.ref === ref) return;

    this.#sleep?.controller.abort(null);
    this.#sleep = undefined;
    if (deadline === Infinity) return;
    const controller = new AbortController();
    this.#sleep = { deadline, ref, controller };
    const options = { signal: controller.signal, ref, maxSpin: exact ? undefined : 0 };
    this.#source.sleepUntil(deadline, options).then(() => this.#fireDueTimers(controller), ignoreAbort);
  }

  #fireDueTimers(controller: AbortController): void {
    if (this.#sleep?.controller === controller) this.#sleep = undefined;
    this.#queueSleepUpdate();
    try {
      this.tree.runMove('step', (limit) => this.fireUntil(limit, OWN_TIME), this.now);
    } catch (error) {
      // Thrown from here it would be an unhandled rejection. `setTimeout` gives an uncaught exception.
      queueMicrotask(() => {
        throw error;
      });
    }
  }
}

/** Makes a lone clock that reads `source`. `unref` lets the process exit while an entry is pending. */
export function realTimeClock(source: TimeSource): { node: ClockState; unref(entry: number): void } {
  const schedule = new RealTimeSchedule(source);
  return {
    node: new ClockState(schedule, { undoSpan: 0 }),
    unref: (entry: number): void => schedule.unref(entry),
  };
}

function ignoreAbort(): void {}
