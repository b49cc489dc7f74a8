import { type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { unpackError } from './packed-error.js';
import type { Layout, Outcome, ThreadSetup } from './protocol.js';
import { Part, ring, Seat, waitWhile } from './seat.js';

/** A thread with this many unread layouts is deep in a long job. More would only pile up. */
const MAX_UNREAD = 16;

/** One of a pool's threads, as the owner sees it. */
export class Helper {
  readonly index: number;
  /** Why the thread ended, once it has. */
  death: unknown;

  readonly #seat: Int32Array;
  readonly #forks: MessagePort;
  readonly #outcomes: MessagePort;
  readonly #sent: Layout[] = [];

  constructor(index: number, { seat, forks, outcomes }: Pick<ThreadSetup, 'seat' | 'forks' | 'outcomes'>) {
    this.index = index;
    this.#seat = seat;
    this.#forks = forks;
    this.#outcomes = outcomes;
  }

  /** Asks the thread to help with the open fork. Each `invite` needs its `join`. */
  invite(layout: Layout): void {
    const seat = this.#seat;
    if (this.#sent[layout.id] !== layout) {
      if (Atomics.load(seat, Seat.Unread) >= MAX_UNREAD) return;
      this.#forks.postMessage(layout);
      this.#sent[layout.id] = layout;
      Atomics.add(seat, Seat.Unread, 1);
    }
    Atomics.store(seat, Seat.Part, Part.Invited);
    ring(seat);
  }

  /** Blocks until the thread is out of the fork, and returns how it left. */
  join(): Part {
    const seat = this.#seat;
    if (Atomics.compareExchange(seat, Seat.Part, Part.Invited, Part.None) === Part.Working) {
      waitWhile(seat, Seat.Part, Part.Working);
    }
    return Atomics.exchange(seat, Seat.Part, Part.None);
  }

  /** What its batch threw, after `Part.Failed`. */
  takeError(): unknown {
    try {
      return unpackError(receiveMessageOnPort(this.#forks)?.message);
    } catch (unreadable) {
      return unreadable;
    }
  }

  /** Returns or throws as its latest finished job did. Also throws for a result too deep for this thread's stack. */
  takeResult(): unknown {
    const outcome: Outcome = receiveMessageOnPort(this.#outcomes)?.message;
    if ('error' in outcome) throw unpackError(outcome.error);
    return outcome.value;
  }
}
