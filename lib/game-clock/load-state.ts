// Puts a clock and its named descendants in a state that has been checked.
import { Entry } from '../wheel/pool.js';
import type { ClockState } from './clock-state.js';
import { NamedQueues } from './named-queues.js';
import { jump } from './retime.js';
import { describeClock } from './save-state.js';
import { type BaseRecord, type ChildRecord, type ClockRecord, fromUnbounded, mapOf } from './state.js';
import type { Task } from './task.js';

export interface CheckedClock {
  readonly record: ClockRecord;
  /** For each of the record's entries: a child's `CheckedClock`, or what `restoreTask` needs beside the record. */
  readonly details: readonly unknown[];
}

export interface CheckedState {
  readonly base: BaseRecord;
  readonly clock: CheckedClock;
  /** How many timers, systems and children it holds, at all levels. */
  readonly entryCount: number;
}

/** Makes the clocks and the tasks of a load. Neither function may run user code. */
export interface Builder {
  addChild(parent: ClockState, name: string): ClockState;
  /** The task must come last in a tie. `living` is the task that has the record's name, if there is one. */
  restoreTask(clock: ClockState, record: never, detail: never, living: Task | undefined): void;
}

/** How the clocks that exist compare with a save. */
interface Match {
  /** The record of each clock that the save has, with the time that its parent had then. */
  readonly records: Map<ClockState, [record: ClockRecord, parentNow: number]>;
  /** Named children that the save lacks. */
  readonly surplus: ClockState[];
}

/** Throws, and changes nothing, if the tree has no room for the state or would lose a clock that it must keep. */
export function loadState(
  top: ClockState,
  { base, clock, entryCount }: CheckedState,
  builder: Builder,
): void {
  const match: Match = { records: new Map(), surplus: [] };
  matchClocks(top, clock.record, base.now, match);
  const replaced = namedSubtree(top);
  checkRoom(replaced, entryCount);
  top.collectErrors(() => {
    const living = new Map(replaced.map((node) => [node, prepareTasks(node)]));
    jump(top, (node) => {
      if (node.depth === 0) node.schedule.tree.time.restore(base.now, base.sum, base.remainder);
      const saved = match.records.get(node);
      if (saved !== undefined) setTime(node, ...saved);
      return saved !== undefined;
    });
    loadEntries(top, clock, living, builder);
    // Disposing runs user code, so it must wait until the load is complete.
    for (const node of match.surplus) node.leaveTree();
    for (const node of match.surplus) node.endContents();
  });
}

function matchClocks(node: ClockState, record: ClockRecord, parentNow: number, match: Match): void {
  match.records.set(node, [record, parentNow]);
  if (node.children === undefined) return;
  const saved = new Map<string | undefined, ClockRecord>();
  for (const entry of record.entries)
    if (entry.type === 'child') saved.set(entry.name, (entry as ChildRecord).clock);
  for (const child of node.children) {
    const childRecord = saved.get(child.name);
    if (childRecord !== undefined) matchClocks(child, childRecord, record.now, match);
    else if (child.required) {
      throw new RangeError(
        `Cannot load the save: it lacks ${describeClock(child)}, which the loop needs. Load a save of loop.clock into loop.clock`,
      );
    } else if (child.name !== undefined) match.surplus.push(child);
  }
}

/** A clock and the descendants that a save of it holds. */
function namedSubtree(top: ClockState): ClockState[] {
  const nodes = [top];
  for (const node of nodes)
    for (const child of node.children ?? []) if (child.name !== undefined) nodes.push(child);
  return nodes;
}

/** Throws unless the tree can take the save's entries, once the timers that they replace have gone. */
function checkRoom(replaced: readonly ClockState[], entryCount: number): void {
  let excess = replaced[0].schedule.tree.pool.size + entryCount - Entry.Limit;
  if (excess <= 0) return;
  for (const { schedule } of replaced)
    excess -= (schedule.tasks() as Task[]).filter((task) => task.save() !== undefined).length;
  if (excess > 0)
    throw new RangeError(`Cannot load the save: a tree of clocks holds at most ${Entry.Limit} timers`);
}

/** Tells a clock's tasks of the load, and returns those that wait for a record. */
function prepareTasks(node: ClockState): NamedQueues<Task> {
  const { pool } = node.schedule.tree;
  const named: [name: string, task: Task][] = [];
  node.placeholders = undefined;
  for (const task of node.schedule.tasks() as Task[]) {
    const name = task.beforeLoad();
    if (name !== undefined) named.push([name, task]);
  }
  const queues = new NamedQueues<Task>();
  named.sort(([, a], [, b]) => pool.order(a.entry) - pool.order(b.entry));
  for (const [name, task] of named) queues.add(name, task);
  return queues;
}

/** `savedParentNow` is the time that the parent had in the save. The parent already has its new time. */
function setTime(node: ClockState, record: ClockRecord, savedParentNow: number): void {
  const { time } = node;
  const { parentNow } = time;
  time.start = record.start;
  time.map = mapOf(record.anchor, record.paused);
  if (parentNow !== savedParentNow) {
    time.map.rebase(savedParentNow, record.now);
    time.map.shiftAnchor(parentNow, record.now);
  }
  time.pin(record.now, parentNow);
  node.undoSpan = fromUnbounded(record.undoSpan);
  // This stops the clock again if it has a hold.
  node.setPaused(record.paused);
}

/** Loads the tasks and children of a clock that already has its new time. */
function loadEntries(
  node: ClockState,
  { record, details }: CheckedClock,
  living: ReadonlyMap<ClockState, NamedQueues<Task>>,
  builder: Builder,
): void {
  const tasks = living.get(node);
  const children = new Map([...(node.children ?? [])].map((child) => [child.name, child]));
  for (let index = 0; index < details.length; index++) {
    const entry = record.entries[index];
    const { name } = entry;
    if (entry.type !== 'child') {
      const task = name === undefined ? undefined : tasks?.take(name);
      builder.restoreTask(node, entry as never, details[index] as never, task);
      continue;
    }
    const checked = details[index] as CheckedClock;
    const child = children.get(name) ?? builder.addChild(node, name as string);
    if (children.has(name)) node.putChildLast(child);
    else setTime(child, checked.record, record.now);
    loadEntries(child, checked, living, builder);
  }
  node.schedule.updateParentEntry();
}
