import { now } from '../clock/global-clock.js';

/** The cells of a seat: the shared memory through which one thread is told to work. */
export const enum Seat {
  /** A `Part`. */
  Part,
  /** Rises whenever the thread has something new to look at. It sleeps on this. */
  Bell,
  /** Layouts that wait in its port. */
  Unread,
  /** A cache line, so that seats share none. */
  Length = 16,
}

/**
 * A thread's part in the current fork. The caller invites, and takes back an invitation that is still open
 * when the batches run out. So it waits only for threads that are `Working`, never for a busy or slow one.
 */
export const enum Part {
  None,
  Invited,
  Working,
  /** A batch threw, and the error is in the thread's port. */
  Failed,
  /** Set by the supervisor, for a thread that ended while `Working`. */
  Died,
}

/** About what a sleep and a wake-up cost, and longer than the usual gap between two forks of one frame. */
const SPIN = 0.1;

export function ring(seat: Int32Array): void {
  Atomics.add(seat, Seat.Bell, 1);
  Atomics.notify(seat, Seat.Bell);
}

export function setPart(seat: Int32Array, part: Part): void {
  Atomics.store(seat, Seat.Part, part);
  Atomics.notify(seat, Seat.Part);
}

/** Blocks while a cell holds `value`: a short spin, and then a sleep. */
export function waitWhile(seat: Int32Array, cell: Seat, value: number): void {
  const spinEnd = now() + SPIN;
  while (Atomics.load(seat, cell) === value) {
    if (now() > spinEnd) Atomics.wait(seat, cell, value);
  }
}
