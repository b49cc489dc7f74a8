import type { ErrorSink } from '../game-clock/error-sink.js';
import type { ClockNode, Task } from '../game-clock/node.js';
import { Entry } from '../wheel/pool.js';

/** The key under which a tween, timeline or coroutine shows its `Activity` to a coroutine that waits for it. */
export const ACTIVITY: unique symbol = Symbol('activity');

/** Something on a clock that lasts a while, and then either completes or is cancelled. */
export abstract class Activity implements Task, Disposable {
  /** Whether its last run reached its end. */
  completed = false;
  readonly node: ClockNode;

  protected entry: number = Entry.None;

  private watchers: Set<() => void> | undefined = undefined;
  private promise: Promise<boolean> | undefined = undefined;

  constructor(node: ClockNode) {
    this.node = node;
  }

  get [ACTIVITY](): Activity {
    return this;
  }

  get active(): boolean {
    return this.entry !== Entry.None;
  }

  /** Made on demand, as most are never awaited. */
  get finished(): Promise<boolean> {
    this.promise ??= new Promise((resolve) => {
      if (this.active) this.watch(() => resolve(this.completed));
      else resolve(this.completed);
    });
    return this.promise;
  }

  abstract fire(): void;

  abstract cancel(): boolean;

  drop(): void {
    this.cancel();
  }

  /** Calls `watcher` at the instant this run ends. */
  watch(watcher: () => void): void {
    this.watchers ??= new Set();
    this.watchers.add(watcher);
  }

  unwatch(watcher: () => void): void {
    this.watchers?.delete(watcher);
  }

  [Symbol.dispose](): void {
    this.cancel();
  }

  /** Begins a run, with an entry that the caller must arm. Throws if the clock is disposed or full. */
  protected open(): void {
    this.entry = this.node.acquire(this);
    this.completed = false;
    this.promise = undefined;
  }

  /** Ends the run. Call `announce` when its last effects are in place. */
  protected close(completed: boolean): void {
    this.node.release(this.entry);
    this.entry = Entry.None;
    this.completed = completed;
  }

  /** A watcher throws when it runs code in another tree of clocks, which has no `onError`. */
  protected announce(errors: ErrorSink): void {
    const { watchers } = this;
    if (watchers === undefined) return;
    this.watchers = undefined;
    for (const watcher of watchers) {
      try {
        watcher();
      } catch (error) {
        errors.report(error, this.node.clock);
      }
    }
  }

  /** Cancels this run when `signal` aborts, or at once if it has. */
  protected cancelOn(signal: AbortSignal | undefined): void {
    if (signal?.aborted) {
      this.cancel();
    } else if (signal !== undefined) {
      const cancel = (): boolean => this.cancel();
      signal.addEventListener('abort', cancel);
      this.watch(() => signal.removeEventListener('abort', cancel));
    }
  }

  /** Keeps the entry in the queue, where `clear` and `dispose` find it, but due at no time. */
  protected park(): void {
    this.node.armAt(this.entry, Infinity);
  }
}
