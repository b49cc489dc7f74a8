// Every change of a clock's time. In an advance or a step, time passes, and what falls due fires in order. In a rewind
// or a jump, time is set, and nothing fires.
import { MAX_TIME } from '../base/max-time.js';
import { checkBetween } from '../checks/arguments.js';
import { CompensatedSum } from '../clock/compensated-sum.js';
import { Entry } from '../wheel/pool.js';
import { TimerQueue } from '../wheel/queue.js';
import { ClockState, type Payload } from './clock-state.js';
import { periodsBefore, TOLERANCE } from './precision.js';
import type { Undo } from './task.js';
import { type ClockTree, Phase } from './tree.js';

/** After a jump back by more than this many milliseconds, the queue is built again. */
const REBUILD_AFTER = 1000;

/** The time of each clock, parents first. */
type Times = ReadonlyMap<ClockState, number>;

/** Moves the whole tree forward. Throws for an `ms` that is negative or takes the tree past `MAX_TIME`. */
export function advance(root: ClockState, ms: number): void {
  const { tree } = root;
  if (!(typeof ms === 'number' && ms >= 0 && ms <= MAX_TIME - tree.now))
    checkBetween('ms', ms, 0, MAX_TIME - tree.now);
  if (root.disposed) return;
  if (tree.phase !== Phase.Idle)
    throw new Error('advance cannot be called during an advance, step or rewind');
  tree.total.add(ms);
  const end = tree.total.value;
  beginPart(tree, end, false);
  const isDue = nextWakeOfTree(root) <= end + TOLERANCE;
  const hasWork =
    isDue ||
    tree.beforeMove.length > 0 ||
    tree.afterMove.size > 0 ||
    tree.afterAdvance.size > 0 ||
    tree.zeroDelays.active ||
    tree.afterTimers.length > 0;
  if (hasWork) tree.beginMove(Phase.Firing);
  try {
    if (isDue) fireUntil(root, end + TOLERANCE, true);
    // A timer within the tolerance may already have taken `now` past the end.
    tree.now = Math.max(tree.now, end);
    tree.moved = ms;
    tree.version++;
    if (!hasWork) return;
    tree.settle();
    tree.phase = Phase.Listening;
    if (tree.afterAdvance.size > 0) tree.afterAdvance.run();
  } finally {
    if (hasWork) tree.endMove(Phase.Idle);
  }
}

/** Begins the part of an advance that goes up to `end`. It is early unless it is the last part. */
function beginPart(tree: ClockTree, end: number, isEarly: boolean): void {
  if (!tree.begunEarly) {
    tree.advanceCount++;
    tree.moved = 0;
  }
  tree.begunEarly = isEarly;
  tree.end = end;
  if (isEarly) tree.beginMove(Phase.Firing);
}

/**
 * Makes a part of the next advance ahead of it: fires what is due until the tree's time is `end`. What runs once in each
 * advance waits for that advance. With `skipping`, whatever repeats fires only once. Returns false if `shouldYield`,
 * which is asked after each fire, has interrupted it.
 */
export function fireEarly(
  root: ClockState,
  end: number,
  skipping: boolean,
  shouldYield?: () => boolean,
): boolean {
  const { tree } = root;
  if (root.disposed || nextWakeOfTree(root) > end + TOLERANCE) return true;
  beginPart(tree, end, true);
  tree.skipping = skipping;
  try {
    return fireUntil(root, end + TOLERANCE, true, shouldYield);
  } finally {
    tree.skipping = false;
    tree.endMove(Phase.Idle);
  }
}

/** Takes the clocks to the `end` of a `fireEarly` that was not interrupted. */
export function moveEarly(root: ClockState, end: number): void {
  const { tree } = root;
  if (root.disposed) return;
  beginPart(tree, end, true);
  try {
    moveTree(tree, Math.max(tree.now, end));
    tree.settleTimers();
  } finally {
    tree.endMove(Phase.Idle);
  }
}

function moveTree(tree: ClockTree, time: number): void {
  tree.moved += time - tree.now;
  tree.now = time;
  tree.version++;
}

/** No entry of the whole tree is due before the tree's `now` reaches this time. */
export function nextWakeOfTree({ queue, time }: ClockState): number {
  const wake = queue.nextWake;
  return wake === Infinity ? wake : time.toParentTime(wake);
}

/**
 * Moves `top` forward by `ms` of its own time, and the clocks below it by their scales. With `skipping`, whatever
 * repeats fires only once.
 */
export function step(top: ClockState, ms: number, skipping: boolean = false): void {
  const { tree, time } = top;
  moveSubtree(top, 'step', Phase.Firing, (before) => {
    const end = top.now + ms;
    tree.step = { time, end };
    tree.skipping = skipping;
    fireUntil(top, end + TOLERANCE, false);
    tree.skipping = false;
    endStep(top, end);
    for (const clock of top.disposed ? [] : top.subtree())
      clock.time.countStep(clock.now - (before.get(clock) ?? clock.time.start));
  });
}

/** Moves `top` and the clocks below it as if its parent had moved by `ms`. No system steps, and no `delta` grows. */
export function catchUp(top: ClockState, ms: number): void {
  const { tree, time } = top;
  const left = new CompensatedSum(ms);
  moveSubtree(top, 'catchUp', Phase.Firing, () => {
    tree.catchingUp = true;
    // One wake at a time, because each callback may change the clock's speed.
    for (;;) {
      const end = time.map.timeAfter(left.value);
      const wake = top.queue.nextWake;
      const span = time.map.spanUntil(wake, time.parentNow);
      if (!(span <= left.value + TOLERANCE)) {
        time.map.skip(Math.max(left.value, 0));
        endStep(top, end);
        return;
      }
      tree.step = { time, end };
      left.add(-span);
      time.map.skip(span);
      time.stepTo(Math.max(wake, top.now));
      fireUntil(top, wake, false, () => true);
    }
  });
}

/** Makes a move of `top` and the clocks below it, while its parent stands still. `move` gets their times before it. */
function moveSubtree(top: ClockState, name: string, phase: Phase, move: (before: Times) => void): void {
  const { tree } = top;
  if (top.disposed) return;
  if (tree.moving) throw new Error(`${name} cannot be called from a timer's callback, while time is moving`);
  const before = anchorSubtree(top);
  const outerPhase = tree.beginMove(phase);
  try {
    move(before);
    tree.settle(top);
  } finally {
    tree.catchingUp = false;
    tree.endMove(outerPhase);
  }
}

function endStep(top: ClockState, end: number): void {
  top.tree.step = undefined;
  if (top.disposed) return;
  top.time.stepTo(Math.max(end, top.now));
  top.updateParentEntry();
}

/**
 * Fires all that is due by `limit` on `top` and the clocks below it, in order, each at its own due time. `limit` is a
 * time of the tree if `movesTree`. Otherwise it is a time of `top`, whose parent stands still. Returns false if
 * `shouldYield` has interrupted it.
 */
export function fireUntil(
  top: ClockState,
  limit: number,
  movesTree: boolean,
  shouldYield?: () => boolean,
): boolean {
  const { pool, tree } = top;
  search: for (let yields = false; ; ) {
    const time = top.queue.nextWake;
    const wake = movesTree ? nextWakeOfTree(top) : time;
    if (!(wake <= limit)) return true;
    if (yields) return false;
    let clock = top;
    let entry = top.queue.peek(time);
    while (entry !== Entry.None) {
      if (joinTies(clock, pool.deadline(entry))) continue search;
      const payload = pool.payload(entry);
      if (!(payload instanceof ClockState)) break;
      clock = payload;
      entry = clock.queue.peek(clock.armedFor);
    }
    // Nothing is due: the timer was cancelled, or the wheel only had entries to move between its levels. The
    // number of these empty wake-ups depends on the frame rate, so they must not move any clock.
    if (entry === Entry.None) {
      clock.updateParentEntry();
      continue;
    }
    if (movesTree) {
      moveTree(tree, wake);
      top.time.pin(time, wake);
    } else {
      top.time.stepTo(time);
    }
    for (let below = clock; below !== top; below = below.parent as ClockState)
      below.time.pin(below.armedFor, pool.deadline(below.parentEntry));
    fire(clock, entry);
    tree.errors.flush();
    yields = shouldYield?.() ?? false;
    // The next iteration would find the same, but would cost an empty wake-up.
    if (clock !== top && clock.queue.nextWake > clock.armedFor) clock.updateParentEntry();
  }
}

/**
 * Deadlines that differ only by rounding are a tie: `now + 1000 + 4000` need not equal `now + 5000`.
 * Gives one deadline to the clock's first entry, which is due at `time`, and to those that are due a rounding error later.
 * They then fire in their order in a tie, and none fires early. Returns whether the queue has changed.
 */
function joinTies(clock: ClockState, time: number): boolean {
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

function fire(clock: ClockState, entry: number): void {
  const { pool, tree } = clock;
  const { zeroDelays, fireObserver } = tree;
  const payload = pool.payload(entry) as Exclude<Payload, ClockState>;
  const generation = pool.generation(entry);
  zeroDelays.noteFiring(entry);
  clock.queue.remove(entry);
  tree.firing = entry;
  fireObserver?.beforeFire(clock.owner);
  try {
    if (typeof payload === 'function') clock.watch(payload(false), payload);
    else payload.fire();
  } catch (error) {
    clock.report(error);
  }
  fireObserver?.afterFire();
  tree.firing = Entry.None;
  // The entry is kept during the callback, so that the timer can reschedule itself.
  if (pool.generation(entry) !== generation) return;
  if (clock.isQueued(entry)) {
    if (tree.skipping && zeroDelays.active && pool.deadline(entry) <= clock.endOfMove)
      zeroDelays.keepLink(entry);
    return;
  }
  // A plain timer may have got a task in its callback.
  const task = pool.payload(entry) as typeof payload;
  if (typeof task === 'function') clock.release(entry);
  else task.afterFire();
}

/**
 * Moves `top` back by `ms` of its own time, and the clocks below it by their scales. What is pending keeps its deadline.
 * With `'carry'`, a task that repeats goes on even if the new time is long before the task began. With `'once'`, nothing is
 * undone or runs again.
 */
export function rewind(top: ClockState, ms: number, repeats: 'again' | 'carry' | 'once' = 'again'): void {
  moveSubtree(top, 'rewind', Phase.Settling, (before) => {
    top.tree.version++;
    for (const [{ parent, time, lock }, now] of before) {
      const parentDistance = parent === undefined ? 0 : (before.get(parent) ?? 0) - parent.now;
      if (time === top.time) time.setTo(now - ms);
      else
        time.setTo(lock === undefined ? now - parentDistance * time.map.speedAt(time.map.parentAnchor) : now);
    }
    const undos: Undo[] = [];
    for (const [clock, time] of before) {
      const carryBack = (start: number, period: number): number =>
        repeats === 'carry' ? periodsBefore(clock.now, start, period) : 0;
      const details = { before: time, undos, carryBack };
      if (repeats !== 'once') for (const listener of clock.rewindListeners ?? []) listener.rewound?.(details);
      clock.updateParentEntry();
    }
    for (const undo of undos.sort((a, b) => b.doneAt - a.doneAt)) undo.run();
  });
}

/**
 * Sets times with no time passing, so each pending task keeps its remaining time. This runs no user code. `setTime`
 * gets `top` and each clock below it, parents first. If it returns false, that clock keeps its own time.
 */
export function jump(top: ClockState, setTime: (clock: ClockState) => boolean): void {
  const before = anchorSubtree(top);
  top.tree.version++;
  for (const [clock, time] of before) if (!setTime(clock)) clock.time.setTo(time);
  for (const [clock, time] of before) {
    if (clock.now !== time) moveEntries(clock, time);
    clock.updateParentEntry();
  }
}

/** Shifts a clock's deadlines, after its time has jumped from `before`. */
function moveEntries(clock: ClockState, before: number): void {
  const { now, pool } = clock;
  const entries = clock.queue.toArray();
  // A wheel cannot go back. It would keep every timer in its slower heap until the clock had caught up again.
  if (now < before - REBUILD_AFTER) {
    for (const entry of entries) clock.queue.remove(entry);
    clock.queue = new TimerQueue(pool);
    for (const entry of entries) clock.queue.add(entry);
  }
  for (const entry of entries) {
    const payload = pool.payload(entry) as Payload;
    if (payload instanceof ClockState) continue;
    const deadline = pool.deadline(entry);
    if (deadline < Infinity) clock.armAt(entry, now + Math.max(deadline - before, 0));
    if (typeof payload !== 'function') payload.timeJumped(now - before);
  }
}

/** Anchors `top` and the clocks below it at this instant, so that a change to their time maps does not alter the past. */
function anchorSubtree(top: ClockState): Times {
  const times = new Map<ClockState, number>();
  for (const clock of top.subtree()) {
    clock.time.rebase();
    clock.updateParentEntry();
    times.set(clock, clock.now);
  }
  return times;
}
