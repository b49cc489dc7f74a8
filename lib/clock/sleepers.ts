import { onAbort } from '../checks/abort.js';
import {
  checkBoolean,
  checkNonNegative,
  checkNumber,
  checkOptions,
  checkSignal,
} from '../checks/arguments.js';
import { visitAll } from '../checks/error-collector.js';
import { EntryHeap } from '../wheel/heap.js';
import { Entry, EntryPool } from '../wheel/pool.js';
import { DEFAULT_MAX_SPIN, type SleepOptions } from './time-source.js';

/** An async sleep. A loop uses the same one for all its frames. */
export class Sleeper {
  deadline = 0;
  maxSpin = 0;
  /** Whether the sleep keeps the process alive. */
  ref = true;
  /** `'due'` means that it has left the queue, and is about to be woken. */
  state: 'idle' | 'queued' | 'due' = 'idle';
  /** Its entry in the heap, if it is there. */
  entry: number = Entry.None;

  /**
   * `wake` gets the time at which the sleep ends. Set `onlyResolves` if `wake` resolves a promise and runs none of the
   * user's code. `wake` may then be called just before the deadline.
   */
  constructor(
    readonly wake: (time: number) => void,
    readonly onlyResolves: boolean,
  ) {}
}

/** Pending async sleeps, in deadline order and then in order of arrival. */
export class Sleepers {
  /** Read-only. The sleep that is due first, and how many sleeps keep the process alive. */
  first: Sleeper | undefined = undefined;
  referenced = 0;

  private readonly pool = new EntryPool<Sleeper>();
  /**
   * Empty while there is only one sleep. So a single paced loop never touches the heap, which would be cold after
   * each sleep.
   */
  private readonly heap = new EntryHeap(this.pool);

  /** `changed` is called when `sleep` has queued a sleeper, and when a signal has removed one. */
  constructor(private readonly changed?: () => void) {}

  /** Queues a sleeper that is not queued. */
  add(sleeper: Sleeper, deadline: number, maxSpin: number, ref: boolean): void {
    sleeper.deadline = deadline;
    sleeper.maxSpin = maxSpin;
    sleeper.ref = ref;
    sleeper.state = 'queued';
    if (ref) this.referenced++;
    const { first } = this;
    if (first === undefined || deadline < first.deadline) this.first = sleeper;
    if (first === undefined) return;
    if (first.entry === Entry.None) this.addToHeap(first);
    this.addToHeap(sleeper);
  }

  /** Makes a sleeper idle, whatever its state. */
  remove(sleeper: Sleeper): void {
    const { entry, state } = sleeper;
    sleeper.state = 'idle';
    if (state !== 'queued') return;
    if (sleeper.ref) this.referenced--;
    this.first = undefined;
    if (entry === Entry.None) return;
    sleeper.entry = Entry.None;
    this.heap.remove(entry);
    this.pool.release(entry);
    if (this.heap.size > 0) this.first = this.pool.payload(this.heap.first);
  }

  /** Queues a sleeper that resolves the promise, and that leaves the queue if its signal aborts. Rejects for a bad argument. */
  sleep(deadline: number, options?: SleepOptions): Promise<void> {
    return new Promise((resolve, reject) => {
      const { maxSpin = DEFAULT_MAX_SPIN, signal, ref = true } = options ?? {};
      checkNumber('deadline', deadline);
      if (options !== undefined) {
        checkOptions(options, ['signal', 'maxSpin', 'ref']);
        checkNonNegative('maxSpin', maxSpin);
        checkBoolean('ref', ref);
        checkSignal(signal)?.throwIfAborted();
      }
      const stopListening =
        signal &&
        onAbort(signal, () => {
          this.remove(sleeper);
          reject(signal.reason);
          this.changed?.();
        });
      const sleeper = new Sleeper(() => {
        stopListening?.();
        resolve();
      }, true);
      this.add(sleeper, deadline, maxSpin, ref);
      this.changed?.();
    });
  }

  wake(sleeper: Sleeper, time: number): void {
    this.remove(sleeper);
    sleeper.wake(time);
  }

  /** Wakes every sleeper that is due at `time`, even if one throws. A sleeper that is queued meanwhile has to wait. */
  wakeUntil(time: number): void {
    const { first } = this;
    if (first === undefined || first.deadline > time) return;
    if (first.entry === Entry.None) this.wake(first, time);
    else this.wakeSeveral(time);
  }

  private wakeSeveral(time: number): void {
    const due: Sleeper[] = [];
    for (let next = this.first; next !== undefined && next.deadline <= time; next = this.first) {
      this.remove(next);
      next.state = 'due';
      due.push(next);
    }
    visitAll(due, (sleeper) => sleeper.state === 'due' && this.wake(sleeper, time));
  }

  private addToHeap(sleeper: Sleeper): void {
    sleeper.entry = this.pool.acquire(sleeper);
    this.pool.setDeadline(sleeper.entry, sleeper.deadline);
    this.heap.add(sleeper.entry);
  }
}
