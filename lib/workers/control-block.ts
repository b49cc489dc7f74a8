import { now } from '../clock/global-clock.js';

/** The cells of a control block: the shared memory through which one worker thread is told to work. */
export const enum Control {
  /** A `ForkState`. */
  ForkState,
  /** Rises whenever the thread has something new to do. The thread sleeps until this cell changes. */
  WakeCount,
  /** How many `DataLayout` messages wait in the thread's port. */
  UnreadLayouts,
  /** The size of a cache line, so that two threads' blocks never share one. */
  Length = 16,
}

/**
 * What a thread is doing in the current fork. The calling thread invites each worker. When the batches run
 * out, it takes back the invitations that were not accepted. So it waits only for threads that are `Working`,
 * and never for a thread that is busy with a job or slow to wake.
 */
export const enum ForkState {
  None,
  Invited,
  Working,
  /** A batch threw, and the error is in the thread's port. */
  Failed,
  /** The thread died while it was `Working`. The supervisor sets this state. */
  Died,
}

/**
 * How far a job has come. Two threads race for each change, and `changeState` picks the winner. A worker starts
 * a queued job, or the owner cancels it. The worker finishes a running job, or the supervisor times it out.
 */
export const enum Stage {
  Queued,
  Cancelled,
  Running,
  Finished,
  TimedOut,
}

/**
 * Milliseconds to spin before sleeping. This is about the cost of a sleep and a wake-up, and longer than the
 * usual gap between two forks in one frame.
 */
const SPIN = 0.1;

/** Tells the thread that it has something new to do. */
export function wakeThread(control: Int32Array): void {
  Atomics.add(control, Control.WakeCount, 1);
  Atomics.notify(control, Control.WakeCount);
}

/**
 * Changes the first cell, which holds a control block's `ForkState` or a job's `Stage`. Returns false, and changes
 * nothing, if it does not hold `from`.
 */
export function changeState<State extends number>(cells: Int32Array, from: State, to: State): boolean {
  return Atomics.compareExchange(cells, 0, from, to) === from;
}

/** Sets the state, and wakes the caller that waits for it to change. */
export function setForkState(control: Int32Array, state: ForkState): void {
  Atomics.store(control, Control.ForkState, state);
  Atomics.notify(control, Control.ForkState);
}

/** Blocks while `cell` holds `value`. It spins for a short time, and then sleeps. */
export function waitWhile(control: Int32Array, cell: Control, value: number): void {
  for (let spinEnd: number | undefined; Atomics.load(control, cell) === value; ) {
    spinEnd ??= now() + SPIN;
    if (now() > spinEnd) Atomics.wait(control, cell, value);
  }
}
