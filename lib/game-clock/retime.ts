// The only two ways in which a clock's time is set. Loading and following use them too.
import { TimerQueue } from '../wheel/queue.js';
import type { ClockState, Undo } from './clock-state.js';
import { periodsBefore } from './precision.js';
import { type Payload, Schedule } from './schedule.js';

/** After a jump back by more than this many milliseconds, the queue is built again. */
const REBUILD_AFTER = 1000;

/** The times of a clock and of all the clocks below it, parents first. */
type Times = ReadonlyMap<ClockState, number>;

/**
 * Sets times with no time passing, so each pending task keeps its remaining time. This runs no user code. `setTime`
 * gets `top` and each clock below it, parents first. If it returns false, that clock keeps its own time.
 */
export function jump(top: ClockState, setTime: (node: ClockState) => boolean): void {
  const before = anchorSubtree(top);
  top.schedule.tree.time.invalidate();
  for (const [node, time] of before) if (!setTime(node)) node.time.setTo(time);
  for (const [node, time] of before) {
    if (node.now !== time) moveEntries(node.schedule, time);
    node.schedule.updateParentEntry();
  }
}

/** Moves `top` back by `ms` of its own time, and the clocks below it by their scales. What is pending keeps its deadline. */
export function rewind(top: ClockState, ms: number): void {
  if (top.disposed) return;
  const { tree } = top.schedule;
  tree.checkCanBegin('rewind');
  tree.runMove(
    'rewind',
    (before: Times): void => {
      tree.time.invalidate();
      for (const [node, time] of before)
        node.time.setTo(time - (node === top ? ms : distanceWithParent(node, before)));
      const undos: Undo[] = [];
      for (const [node, time] of before) {
        node.announceRewind({
          before: time,
          undos,
          carryBack: (start, period) => (top.follows ? periodsBefore(node.now, start, period) : 0),
        });
        node.schedule.updateParentEntry();
      }
      for (const undo of undos.sort((a, b) => b.doneAt - a.doneAt)) undo.run();
    },
    anchorSubtree(top),
  );
}

/**
 * How far a clock goes back after its parent has gone back. A clock that follows a source is moved only by that
 * source.
 */
function distanceWithParent({ parent, time, follows }: ClockState, before: Times): number {
  return follows || parent === undefined
    ? 0
    : time.rewindDistance((before.get(parent) as number) - parent.now);
}

/** Anchors the clocks at this instant, so that a change to their time maps does not alter the past. */
export function anchorSubtree(top: ClockState): Times {
  const times = new Map<ClockState, number>();
  top.visitSubtree((node) => {
    node.time.rebase();
    node.schedule.updateParentEntry();
    times.set(node, node.now);
  });
  return times;
}

/** Shifts a clock's deadlines, after its time has jumped from `before`. */
function moveEntries(schedule: Schedule, before: number): void {
  const { now } = schedule;
  const { pool } = schedule.tree;
  const entries = schedule.queue.toArray();
  // A wheel cannot go back. It would keep every timer in its slower heap until the clock had caught up again.
  if (now < before - REBUILD_AFTER) {
    for (const entry of entries) schedule.queue.remove(entry);
    schedule.queue = new TimerQueue(pool);
    for (const entry of entries) schedule.queue.add(entry);
  }
  for (const entry of entries) {
    const payload = pool.payload(entry) as Payload;
    if (payload instanceof Schedule) continue;
    const deadline = pool.deadline(entry);
    if (deadline < Infinity) schedule.armAt(entry, now + Math.max(deadline - before, 0));
    if (typeof payload !== 'function') payload.timeJumped(now - before);
  }
}
