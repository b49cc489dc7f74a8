// A grid is a row of evenly spaced times, its slots, which are the frames' deadlines. Times are in milliseconds.

/**
 * What a frame does when its deadline has already passed. While frames follow a display, it is always `'skip'`.
 *
 * - `'skip'` starts it at once, and later frames keep their deadlines. 20 ms of work at 60 fps gives 50 fps.
 * - `'vsync'` waits for the next deadline if the last frame's work took longer than a period, which gives 30 fps.
 * - `'reset'` starts it at once, and counts later deadlines from now.
 * - `'burst'` makes up the missed frames of up to 250 ms, one right after the other.
 */
export type LatePolicy = 'vsync' | 'skip' | 'reset' | 'burst';

export const LATE_POLICIES: readonly LatePolicy[] = ['vsync', 'skip', 'reset', 'burst'];

/** The rate of a loop that paces itself, or must assume one, when no `fps` was given. */
export const DEFAULT_FPS = 60;
/** The most lost time that `'burst'` makes up. */
const MAX_BURST = 250;
/** Arriving this long after a slot still counts as on time, so that rounding never costs a frame. */
export const ON_TIME = 1e-4;
/** Frames take a display's rate if that changes theirs by at most this share. */
const RATE_TOLERANCE = 0.01;

/** Where a frame falls on a grid. */
export interface Slot {
  readonly origin: number;
  readonly fps: number;
  readonly index: number;
  readonly deadline: number;
  /** Usable slots that were passed over on the way here. */
  readonly missed: number;
}

/** The slot that starts a grid at `time`. */
export function originSlot(time: number, fps: number, missed: number = 0): Slot {
  return { origin: time, fps, index: 0, deadline: time, missed };
}

/** The slot `steps` usable slots after `last`. Its deadline is a product, because a running sum would drift. */
export function slotAfter(last: Slot, steps: number, stride: number, missed: number = steps - 1): Slot {
  const { origin, fps } = last;
  const index = last.index + steps * stride;
  return { origin, fps, index, deadline: origin + (index * 1000) / fps, missed };
}

/**
 * The slot for a wait that begins at `time`. Only every `stride`th slot is usable. `overran` says that the last frame's
 * own work took longer than a period.
 */
export function nextSlot(
  last: Slot,
  time: number,
  stride: number,
  whenLate: LatePolicy,
  overran: boolean,
): Slot {
  if (last.fps === Infinity) return originSlot(time, Infinity);
  const next = slotAfter(last, 1, stride);
  if (time <= next.deadline + ON_TIME) return next;

  const period = (stride * 1000) / last.fps;
  const elapsed = time - last.deadline;
  const passed = Math.floor((elapsed + ON_TIME) / period);
  switch (whenLate) {
    case 'vsync':
      // A late wake-up alone is no reason to give up a slot.
      return slotAfter(last, overran ? Math.ceil((elapsed - ON_TIME) / period) : passed, stride);
    case 'skip':
      return slotAfter(last, passed, stride);
    case 'reset':
      return originSlot(time, last.fps, passed - 1);
    case 'burst': {
      const oldestKept = Math.ceil((elapsed - MAX_BURST - ON_TIME) / period);
      return slotAfter(last, Math.min(Math.max(oldestKept, 1), passed), stride);
    }
  }
}

/**
 * The slot for a wait that aimed at `slot` and woke at `time`. If later slots have passed by then, they count as
 * missed, but the wait does not sleep again.
 */
export function slotOnWaking(slot: Slot, time: number, stride: number, whenLate: LatePolicy): Slot {
  const passed = Math.floor(((time - slot.deadline) * slot.fps) / (stride * 1000));
  if (!(passed >= 1) || slot.fps === Infinity || whenLate === 'burst') return slot;
  const missed = slot.missed + passed;
  return whenLate === 'reset' ? originSlot(time, slot.fps, missed) : slotAfter(slot, passed, stride, missed);
}

/** How many refreshes make up `period`. It is 0 if no whole number of them comes within 1% of it. */
export function refreshesIn(period: number, refresh: number): number {
  const refreshes = Math.round(period / refresh);
  return Math.abs(refreshes * refresh - period) <= period * RATE_TOLERANCE ? refreshes : 0;
}
