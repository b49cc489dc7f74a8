// Hands out the state of a clock and its named descendants.
import { show } from '../checks/arguments.js';
import { type ClockState, MAX_SCALE } from './clock-state.js';
import { Schedule } from './schedule.js';
import {
  type AnchorRecord,
  type BaseRecord,
  type ClockRecord,
  mapOf,
  type TaskRecord,
  toUnbounded,
} from './state.js';
import type { Task } from './task.js';
import type { TimeMap } from './time-map.js';

/** Throws an error that names anything which would be lost, unless `skipUnsaved`. */
export function saveState(node: ClockState, skipUnsaved: boolean): { base: BaseRecord; clock: ClockRecord } {
  const isRoot = node.depth === 0;
  const { now, total } = node.schedule.tree.time;
  return {
    base: isRoot
      ? { now, sum: total.value, remainder: total.remainder + 0 }
      : { now: 0, sum: 0, remainder: 0 },
    clock: clockRecord(node, !isRoot, skipUnsaved),
  };
}

function clockRecord(node: ClockState, detach: boolean, skipUnsaved: boolean): ClockRecord {
  const { pool } = node.schedule.tree;
  const entries: TaskRecord[] = [];
  // Children are listed in their order in a tie, so they come up here in the same order as their entries.
  const children = node.children?.values();
  for (const entry of entriesInOrder(node.schedule)) {
    const payload = pool.payload(entry);
    const record =
      payload instanceof Schedule
        ? childRecord(children?.next().value as ClockState, skipUnsaved)
        : taskRecord(node, payload, skipUnsaved);
    if (record !== undefined) entries.push(record);
  }
  return {
    now: node.now + 0,
    start: node.time.start + 0,
    undoSpan: toUnbounded(node.undoSpan),
    paused: node.paused,
    anchor: anchorOf(node, detach),
    entries,
  };
}

function childRecord(child: ClockState, skipUnsaved: boolean): ClockRecord['entries'][number] | undefined {
  const { name } = child;
  if (name !== undefined) return { type: 'child', name, clock: clockRecord(child, false, skipUnsaved) };
  if (!skipUnsaved) child.visitSubtree(checkNothingToSave);
  return undefined;
}

function taskRecord(node: ClockState, payload: object, skipUnsaved: boolean): TaskRecord | undefined {
  const task = typeof payload === 'function' ? undefined : (payload as Task);
  const record = task?.save();
  if (record !== undefined || skipUnsaved) return record;
  const lost = task === undefined ? 'a wait, or a timer with a plain function' : task.description;
  if (lost === undefined) return undefined;
  refuse(
    node,
    lost,
    'Use a timer with an action in its place, or move it to an unnamed child if it is only for show',
  );
}

/** Throws if an unnamed child, or a clock below it, holds something that the user probably meant to save. */
function checkNothingToSave(node: ClockState): void {
  const fix =
    'A save leaves out unnamed children and all that is below them, so give the unnamed clock a name';
  if (node.name !== undefined) refuse(node, 'a name, but is below an unnamed clock', fix);
  for (const task of node.schedule.tasks() as Task[]) {
    if (task.save() !== undefined) refuse(node, task.description as string, fix);
  }
}

function refuse(node: ClockState, thing: string, fix: string): never {
  throw new Error(
    `Cannot save: ${describeClock(node)} has ${thing}. ${fix}. To leave it out, pass skipUnsaved: true`,
  );
}

/** Names a clock by the names on the way down to it, such as `clock "game" > "room 7" > (unnamed)`. */
export function describeClock(node: ClockState): string {
  const names: string[] = [];
  for (let each: ClockState | undefined = node; each !== undefined; each = each.parent) {
    if (each.name !== undefined) names.unshift(show(each.name));
    else if (each.depth > 0) names.unshift('(unnamed)');
  }
  return names.length > 0 ? `clock ${names.join(' > ')}` : 'the root clock';
}

/** Throws unless the clock is alive and its tree stands still. */
export function checkIdle(node: ClockState, caller: 'saveClock' | 'loadClock'): ClockState {
  if (node.disposed) throw new Error(`${caller} cannot use ${describeClock(node)}, because it is disposed`);
  if (!node.schedule.tree.moving) return node;
  throw new Error(
    `${caller} cannot be called while time is moving, as in a timer's callback or a fixed-rate system. ` +
      'Call it between advances, such as in loop.onFrameEnd',
  );
}

/** `detach` measures the parent's time from now, for a clock that is saved without its parent. */
function anchorOf(node: ClockState, detach: boolean): AnchorRecord {
  const { map, parentNow, running } = node.time;
  const anchor = recordOf(map);
  // Holds are not saved. So a clock that only a hold is stopping is saved as if the hold had ended just now.
  if (!detach && (running || node.paused)) return anchor;
  const copy = mapOf(anchor, node.paused);
  copy.rebase(parentNow, node.now);
  if (detach) copy.shiftAnchor(0, node.now);
  // The scale of a clock that follows a source is only the speed of the latest frame.
  if (node.follows) copy.rampTo(1, 0);
  return recordOf(copy);
}

function recordOf(map: TimeMap): AnchorRecord {
  const [parentTime, time, scale, rampTo, rampLength] = map.state;
  return {
    parentTime: parentTime + 0,
    time: time + 0,
    // Rounding can take a ramp just past its end.
    scale: Math.min(Math.max(scale, 0), MAX_SCALE),
    rampTo,
    rampLength: rampLength + 0,
  };
}

/** The entries of a schedule, in their order in a tie. */
function entriesInOrder({ queue, tree: { pool } }: Schedule): Int32Array {
  const entries = queue.toArray();
  // A typed array sorts several times faster with no comparator. So the orders are sorted, and then searched.
  const orders = new Float64Array(entries.length);
  for (let index = 0; index < entries.length; index++) orders[index] = pool.order(entries[index]);
  orders.sort();
  const sorted = new Int32Array(entries.length);
  for (const entry of entries) sorted[indexIn(orders, pool.order(entry))] = entry;
  return sorted;
}

/**
 * `sorted` holds distinct whole numbers, including `value`. So its first and last elements limit where `value` can
 * be.
 */
function indexIn(sorted: Float64Array, value: number): number {
  const last = sorted.length - 1;
  let low = Math.max(last - (sorted[last] - value), 0) | 0;
  let high = Math.min(value - sorted[0], last) | 0;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
