import { checkBoolean, checkFunction, copyOptions } from '../checks/arguments.js';
import { globalClock } from '../clock/global-clock.js';
import { type WakeUp, wakeUpOn } from '../clock/real-time.js';
import { DEFAULT_MAX_SPIN, type TimeSource } from '../clock/time-source.js';
import { bindToAsyncContext } from '../platform/async-context.js';
import { refuseGenerator, type TimerCallback } from './callbacks.js';
import { ClockState } from './clock-state.js';
import { LocalTime } from './local-time.js';
import { fireUntil } from './moves.js';
import { startPlainTimer, type Timer } from './timer.js';
import {
  type AfterOptions,
  type EveryOptions,
  startOneShot,
  startRepeat,
  type WaitOptions,
  wait,
} from './timer-options.js';
import type { TimerTask } from './timer-task.js';
import { ClockTree, Phase } from './tree.js';

/** The option that `globalTimers` adds to those of a `GameClock`. */
export interface GlobalTimerOptions {
  /** Whether the timer keeps the process alive. Default true. */
  ref?: boolean;
}

/**
 * A `GameClock`'s timers on real time, with no loop to run. They are never early. Bad arguments throw as they do on
 * a `GameClock`. As with `setTimeout`, a callback runs in the `AsyncLocalStorage` context that set it, and what it
 * throws is an uncaught exception. They take no `undo`, `key` or action.
 */
export interface GlobalTimers {
  /** Runs `callback` once, after `ms`. */
  after(
    ms: number,
    callback: TimerCallback,
    options?: Omit<AfterOptions, 'undo' | 'key'> & GlobalTimerOptions,
  ): Timer;
  /** Runs `callback` every `ms` without drift. By default it skips the fires that a stall has missed. */
  every(ms: number, callback: TimerCallback, options?: Omit<EveryOptions, 'key'> & GlobalTimerOptions): Timer;
  /** Resolves after `ms`. If `clear` comes first, it stays pending for good. */
  wait(ms: number, options?: WaitOptions & GlobalTimerOptions): Promise<void>;
  /** Cancels all of this thread's global timers. */
  clear(): void;
}

const AFTER_KEYS = ['elapsed', 'fireOnCancel', 'signal'] as const;
const EVERY_KEYS = ['times', 'delay', 'whenLate', 'fireOnCancel', 'signal'] as const;

/** Makes a set of timers that run on the time of `source`. */
export function realTimers(source: TimeSource): GlobalTimers {
  const clock = new RealTimeClock(source);

  /** Throws for an action or null too, because real time cannot be saved. */
  function inThisContext(callback: TimerCallback): TimerCallback {
    refuseGenerator(checkFunction('callback', callback));
    return bindToAsyncContext((cancelled: boolean) => clock.watch(callback(cancelled), callback));
  }

  function handleOf(task: TimerTask, ref: boolean): Timer {
    if (!ref && task.active) clock.unref(task.entry);
    return task.handle;
  }

  return Object.freeze<GlobalTimers>({
    after(ms, callback, options): Timer {
      if (options === undefined) return startPlainTimer(clock, ms, inThisContext(callback));
      const [ref, rest] = splitRef(options, AFTER_KEYS);
      return handleOf(startOneShot(clock, ms, inThisContext(callback), rest), ref);
    },
    every(ms, callback, options = {}): Timer {
      const [ref, { whenLate = 'skip', ...rest }] = splitRef(options, EVERY_KEYS);
      return handleOf(startRepeat(clock, ms, inThisContext(callback), { ...rest, whenLate }), ref);
    },
    async wait(ms, options = {}): Promise<void> {
      const [ref, rest] = splitRef(options, ['signal']);
      return wait(clock, ms, rest, (task) => handleOf(task, ref));
    },
    clear: (): void => clock.collectErrors(() => clock.dropAll(false)),
  });
}

/** Checks the options' keys, and separates `ref` from the others. */
function splitRef<Options extends GlobalTimerOptions>(
  options: Options,
  keys: readonly (keyof Options & string)[],
): [ref: boolean, rest: Omit<Options, 'ref'>] {
  const { ref = true, ...rest } = copyOptions(options, [...keys, 'ref']);
  return [checkBoolean('ref', ref), rest];
}

/** Timers due within this many milliseconds are sorted, so that the precise sleep is for a real deadline. */
const LOOK_AHEAD = 8;

/** A time that is read from a source instead of derived from a parent. */
class SourceTime extends LocalTime {
  constructor(
    tree: ClockTree,
    private readonly source: TimeSource,
  ) {
    super(tree, undefined, 0, 1);
  }

  override get now(): number {
    return this.source.now();
  }
}

/** A lone clock that reads a `TimeSource`. It keeps one sleep pending for its next timer. */
class RealTimeClock extends ClockState {
  readonly #unreferenced = new Set<number>();
  /**
   * Referenced timers with no deadline, such as paused ones. Like unreferenced timers, they do not keep the process
   * alive.
   */
  readonly #withoutDeadline = new Set<number>();
  readonly #wakeUp: WakeUp;
  #setFor: { deadline: number; ref: boolean } | undefined;
  #updateQueued = false;

  constructor(source: TimeSource) {
    const tree = new ClockTree();
    super(source, tree, new SourceTime(tree, source));
    // In a microtask, so that the code after an earlier `await sleep()` comes first.
    this.#wakeUp = wakeUpOn(source, () => void Promise.resolve().then(() => this.#fireDueTimers()));
  }

  override get endOfMove(): number {
    return this.now;
  }

  /** Lets the process exit while this entry is pending. */
  unref(entry: number): void {
    this.#unreferenced.add(entry);
    this.#withoutDeadline.delete(entry);
    this.#queueSleepUpdate();
  }

  // Real time moves on during a callback, so a chain of zero delays needs no limit.
  protected override enqueueIn(entry: number, delay: number): void {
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
    Promise.resolve().then(() => this.#updateSleep()); // Not `queueMicrotask`, which Jest's fake timers hold back.
  }

  #updateSleep(): void {
    const { queue } = this;
    this.#updateQueued = false;
    queue.peek(this.now + LOOK_AHEAD);
    const exact = queue.nextWakeIsExact;
    const deadline = exact ? queue.nextWake : queue.nextWake - LOOK_AHEAD / 2;
    const ref = queue.size > this.#unreferenced.size + this.#withoutDeadline.size;
    if (this.#setFor?.deadline === deadline && this.#setFor.ref === ref) return;
    this.#setFor = { deadline, ref };
    if (deadline === Infinity) this.#wakeUp.cancel();
    else this.#wakeUp.set(deadline, exact ? DEFAULT_MAX_SPIN : 0, ref);
  }

  #fireDueTimers(): void {
    this.#setFor = undefined;
    this.#queueSleepUpdate();
    this.tree.beginMove(Phase.Firing);
    fireUntil(this, this.now, false);
    this.tree.settle();
    try {
      this.tree.endMove(Phase.Idle);
    } catch (error) {
      // Thrown from here it would be an unhandled rejection. `setTimeout` gives an uncaught exception.
      queueMicrotask(() => {
        throw error;
      });
    }
  }
}

/**
 * Timers on real time, with sub-millisecond precision and no loop to run.
 *
 * @example
 * const heartbeat = globalTimers.every(2.5, () => console.log('tick'));
 * await globalTimers.wait(10);
 * heartbeat.cancel();
 */
export const globalTimers: GlobalTimers = realTimers(globalClock);
