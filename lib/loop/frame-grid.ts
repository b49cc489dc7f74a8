/** What a wait does when its deadline has already passed. */
export type LatePolicy = 'vsync' | 'skip' | 'reset' | 'burst';

export const LATE_POLICIES: readonly LatePolicy[] = ['vsync', 'skip', 'reset', 'burst'];

/** The most lost time, in milliseconds, that `'burst'` makes up. */
const MAX_BURST = 250;
/** Arriving this many milliseconds after a slot still counts as on it, so rounding never costs a frame. */
export const ON_TIME = 1e-4;

/** Where a frame falls on the grid. */
export interface Slot {
  readonly origin: number;
  readonly index: number;
  readonly deadline: number;
  /** Usable slots passed over on the way here. */
  readonly missed: number;
}

/** The slot that starts a grid at `time`. */
export function originSlot(time: number, missed: number = 0): Slot {
  return { origin: time, index: 0, deadline: time, missed };
}

/** The slot `steps` usable slots after `last`. Its deadline is a product, as a running sum would drift. */
export function slotAfter(last: Slot, steps: number, fps: number, stride: number): Slot {
  const index = last.index + steps * stride;
  return { origin: last.origin, index, deadline: last.origin + (index * 1000) / fps, missed: steps - 1 };
}

/** The same slot of a grid that has moved by `ms`. */
export function shiftSlot(slot: Slot, ms: number): Slot {
  return { origin: slot.origin + ms, index: slot.index, deadline: slot.deadline + ms, missed: slot.missed };
}

/** The slot for a wait that begins at `time`. Only every `stride`th slot is usable. */
export function nextSlot(last: Slot, time: number, fps: number, stride: number, whenLate: LatePolicy): Slot {
  if (fps === Infinity) return originSlot(time);
  const next = slotAfter(last, 1, fps, stride);
  if (time <= next.deadline + ON_TIME) return next;

  const period = (stride * 1000) / fps;
  const elapsed = time - last.deadline;
  const passed = Math.floor((elapsed + ON_TIME) / period);
  switch (whenLate) {
    case 'vsync':
      return slotAfter(last, Math.ceil((elapsed - ON_TIME) / period), fps, stride);
    case 'skip':
      return slotAfter(last, passed, fps, stride);
    case 'reset':
      return originSlot(time, passed - 1);
    case 'burst': {
      const oldestKept = Math.ceil((elapsed - MAX_BURST - ON_TIME) / period);
      return slotAfter(last, Math.min(Math.max(oldestKept, 1), passed), fps, stride);
    }
  }
}

/**
 * The slot of a wait for `slot` that woke at `time`. One that was held up past later slots has missed them,
 * as if it had begun late, except that it does not go back to sleep.
 */
export function slotOnWaking(
  slot: Slot,
  time: number,
  fps: number,
  stride: number,
  whenLate: LatePolicy,
): Slot {
  const passed = Math.floor(((time - slot.deadline) * fps) / (stride * 1000));
  if (!(passed >= 1) || fps === Infinity || whenLate === 'burst') return slot;
  const missed = slot.missed + passed;
  return whenLate === 'reset'
    ? originSlot(time, missed)
    : { ...slotAfter(slot, passed, fps, stride), missed };
}
