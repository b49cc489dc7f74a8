// Deadlines that differ only by rounding are a tie: `now + 1000 + 4000` need not equal `now + 5000`.
import { Entry } from '../wheel/pool.js';
import { ClockState } from './clock-state.js';
import { TOLERANCE } from './precision.js';

/**
 * Gives one deadline to the clock's first entry, which is due at `time`, and to those that are due a rounding error later.
 * They then fire in their order in a tie, and none fires early. Returns whether the queue has changed.
 */
export function joinTies(clock: ClockState, time: number): boolean {
  const { queue, pool } = clock;
  if (time === clock.tiesJoinedAt) return false;
  const entries = queue.severalDueBy(time + Math.min(1e-9 + Math.abs(time) * 2 ** -46, TOLERANCE / 10));
  if (entries === undefined) return false;
  let latest = time;
  for (const entry of entries) latest = Math.max(latest, pool.deadline(entry));
  // A child's empty wake-ups depend on the frame rate, so they must not decide the time of a tie.
  if (latest > time && entries.filter((entry) => skipEmptyWake(pool.payload(entry))).length > 0) return true;
  clock.tiesJoinedAt = latest;
  if (latest === time) return false;
  for (const entry of entries) {
    if (pool.deadline(entry) === latest) continue;
    queue.remove(entry);
    pool.setDeadline(entry, latest);
    queue.add(entry);
  }
  // The parent's entry must follow, because a load computes it from the new deadline.
  if (clock.armedFor === time) clock.updateParentEntry();
  return true;
}

/** If `payload` is a child that would wake with nothing to fire, sets its next wake-up and returns true. */
function skipEmptyWake(payload: object): boolean {
  if (!(payload instanceof ClockState)) return false;
  const entry = payload.queue.peek(payload.armedFor);
  if (entry !== Entry.None) return skipEmptyWake(payload.pool.payload(entry));
  payload.updateParentEntry();
  return true;
}
