import { checkBoolean, checkOptions } from '../checks/arguments.js';
import type { TimeSource } from '../clock/time-source.js';
import { finishFiring, fireUntil } from './firing.js';
import type { GameClock } from './game-clock.js';
import { BY_HAND } from './moves.js';
import { ClockNode, type Payload } from './node.js';
import {
  type AfterOptions,
  after,
  EVERY_KEYS,
  type EveryOptions,
  every,
  type WaitOptions,
  wait,
} from './scheduling.js';
import { clear } from './teardown.js';
import type { Timer, TimerCallback } from './timer.js';
import { Tree } from './tree.js';

/** Timers due within this many milliseconds are sorted, so that the precise sleep is for a real deadline. */
const LOOK_AHEAD = 8;

/** The option that real time adds. */
export interface RefOptions {
  /** Whether the timer keeps the process alive. Default true. */
  ref?: boolean;
}

/**
 * A `GameClock`'s timers on real time, with no loop to run. They are never early. Bad arguments throw as
 * they do there, and what a callback throws is an uncaught exception, as with `setTimeout`.
 */
export interface GlobalTimers {
  /** Runs `callback` once, after `ms`. */
  after(ms: number, callback: TimerCallback, options?: Omit<AfterOptions, 'undo'> & RefOptions): Timer;
  /** Runs `callback` every `ms` without drift. By default it skips the fires that a stall has missed. */
  every(ms: number, callback: TimerCallback, options?: EveryOptions & RefOptions): Timer;
  /** Resolves after `ms`. If `clear` comes first, it stays pending for good. */
  wait(ms: number, options?: WaitOptions & RefOptions): Promise<void>;
  /** Cancels all of this thread's global timers. */
  clear(): void;
}

/** A lone clock that reads a `TimeSource`, and keeps one sleep pending for its next timer. */
class RealNode extends ClockNode {
  readonly #source: TimeSource;
  readonly #unreferenced = new Set<number>();
  /** Referenced timers with no deadline, such as paused ones. They keep nothing alive either. */
  readonly #parked = new Set<number>();
  #nextIsReferenced = true;
  #sleep: { deadline: number; ref: boolean; controller: AbortController } | undefined;
  #syncQueued = false;

  constructor(source: TimeSource) {
    // With no `onError`, nothing ever asks which clock an error came from.
    super(undefined as unknown as GameClock, new Tree(), undefined, 0, 1, 0);
    this.#source = source;
  }

  override get now(): number {
    return this.#source.now();
  }

  /** Runs `schedule`, which makes one timer, with the options that are not `ref`. */
  withRef<Options extends RefOptions, Result>(
    options: Options,
    keys: readonly (keyof Options & string)[],
    schedule: (rest: Omit<Options, 'ref'>) => Result,
  ): Result {
    const { ref = true, ...rest } = checkOptions(options, [...keys, 'ref']);
    this.#nextIsReferenced = checkBoolean('ref', ref);
    try {
      return schedule(rest);
    } finally {
      this.#nextIsReferenced = true;
    }
  }

  override acquire(payload: Payload): number {
    const entry = super.acquire(payload);
    if (!this.#nextIsReferenced) this.#unreferenced.add(entry);
    this.#nextIsReferenced = true;
    return entry;
  }

  override armIn(entry: number, delay: number): void {
    this.armAt(entry, this.now + Math.max(delay, 0));
  }

  override armAt(entry: number, deadline: number): void {
    super.armAt(entry, deadline);
    if (deadline < Infinity) this.#parked.delete(entry);
    else if (!this.#unreferenced.has(entry)) this.#parked.add(entry);
    this.#queueSync();
  }

  override release(entry: number): void {
    super.release(entry);
    this.#unreferenced.delete(entry);
    this.#parked.delete(entry);
    this.#queueSync();
  }

  // Once for any number of changes, as replacing the sleep costs far more than a timer does.
  #queueSync(): void {
    if (this.#syncQueued) return;
    this.#syncQueued = true;
    queueMicrotask(() => this.#sync());
  }

  #sync(): void {
    this.#syncQueued = false;
    const horizon = this.now + LOOK_AHEAD;
    this.queue.peek(horizon);
    const exact = this.queue.boundIsExact;
    const deadline = exact ? this.queue.bound : this.queue.bound - LOOK_AHEAD / 2;
    const ref = this.queue.size > this.#unreferenced.size + this.#parked.size;
    if (this.#sleep?.deadline === deadline && this.#sleep.ref === ref) return;

    this.#sleep?.controller.abort(null);
    this.#sleep = undefined;
    if (deadline === Infinity) return;
    const controller = new AbortController();
    this.#sleep = { deadline, ref, controller };
    const options = { signal: controller.signal, ref, maxSpin: exact ? undefined : 0 };
    this.#source.sleepUntil(deadline, options).then(() => this.#fire(controller), ignoreAbort);
  }

  #fire(controller: AbortController): void {
    const tree = this.tree;
    if (this.#sleep?.controller === controller) this.#sleep = undefined;
    tree.errors.open();
    fireUntil(this, this.now, BY_HAND);
    finishFiring(tree);
    this.#queueSync();
    try {
      tree.errors.close();
    } catch (error) {
      queueMicrotask(() => {
        throw error;
      });
    }
  }
}

function ignoreAbort(): void {}

export function realTimers(source: TimeSource): GlobalTimers {
  const node = new RealNode(source);
  const timers: GlobalTimers = {
    after: (ms, callback, options) =>
      options === undefined
        ? after(node, ms, callback, undefined)
        : node.withRef(options, ['elapsed', 'fireOnCancel', 'signal'], (rest) =>
            after(node, ms, callback, rest),
          ),
    every: (ms, callback, options = {}) =>
      node.withRef(options, EVERY_KEYS, ({ whenLate = 'skip', ...rest }) =>
        every(node, ms, callback, { ...rest, whenLate }),
      ),
    wait: async (ms, options = {}) => node.withRef(options, ['signal'], (rest) => wait(node, ms, rest)),
    clear: () => clear(node),
  };
  return Object.freeze(timers);
}
