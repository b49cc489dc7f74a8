import { groupBy } from '../base/lists.js';
import { checkFunction, checkOptions } from '../checks/arguments.js';
import type { TimerAction } from '../game-clock/callbacks.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { applyPause, disposeAll, type GameClock, stateOf } from '../game-clock/game-clock.js';
import { jump } from '../game-clock/moves.js';
import { Repeat } from '../game-clock/repeat.js';
import { TimerTask } from '../game-clock/timer-task.js';
import type { ClockTree } from '../game-clock/tree.js';
import { FixedRateSteps } from '../loop/fixed-rate-steps.js';
import { Entry } from '../wheel/pool.js';
import { type Action, actionTable, type Migrate, type SavedMotion } from './action.js';
import { checkSave, type MotionWork, type Work } from './check-save.js';
import { type BaseRecord, type ClockRecord, mapOf, type SavedClock, type SaveRecord } from './format.js';
import type { LoadRanks } from './motion-record.js';
import { describeClock } from './save-clock.js';

/** Options of `loadClock`. */
export interface LoadClockOptions {
  /** Every action that the save's timers may call, and every saved motion. Default none. */
  actions?: readonly (Action<never> | SavedMotion<never>)[];
  /** Replaces or drops the timers and motions of an older version of the game. Default none. */
  migrate?: Migrate;
}

/** How the clocks that exist compare with a save. */
interface Match {
  /** The record of each clock that the save has, with the time that its parent had then. */
  readonly records: Map<ClockState, [record: ClockRecord, parentNow: number]>;
  /** Named children that were dead at the time of the save, or were made after it. */
  readonly surplus: ClockState[];
  /** False for version 1, which does not tell a new child from one that was dead at the time of the save. */
  readonly keepsSetUp: boolean;
}

/** The state of one load. */
interface Load extends LoadRanks {
  /** The work of the entries that are left, with the next one last. */
  readonly works: Work[];
}

/** Ending a coroutine runs its `finally` blocks, which can start more tasks. Those end too, for this many rounds. */
const ENDING_ROUNDS = 10;

/**
 * Puts a clock and its named descendants in the state that `saveClock` returned, in this process or another.
 *
 * The old game ends first. On the clock and all below it, timers, waits, tweens, timelines, coroutines and effects end,
 * and undo history is forgotten. No callback runs, except the `finally` blocks of coroutines. Springs stop, and can be
 * retargeted. Systems, listeners, holds and `onError` stay.
 *
 * - A named child is reused, or made with no `onError`. One that the save lacks is disposed, unless the game's set-up
 *   has gained it since the save. The set-up is the children that are made before their parent first moves, or is saved
 *   or loaded. A save from 0.3.0 or earlier does not list the set-up, so it keeps no such child.
 * - A named fixed-rate system takes its saved phase and `steps`, and keeps its `hz` and `enabled`. If it has not been
 *   added yet, it takes them at `addSystem`, and the steps in between are not made up.
 * - A clock from `loop.follow` keeps the saved deadlines, and fires what is overdue in the next frame. Until then `now`
 *   is the time of the save, but a new timer counts from the present.
 * - A root that is loaded into a root goes on exactly, to the last bit. A child keeps its timers' exact times, but its
 *   `now` between them is computed from the new parent's time, with other rounding.
 *
 * Throws a `TypeError` or `RangeError`, and changes nothing, if the save is damaged, is from a newer format, calls an
 * unknown action, would dispose `loop.clock` or passes a tree's limits. Also throws, and changes nothing, if `migrate`
 * throws, if the clock is disposed, and while the timers of its tree are firing.
 *
 * @example
 * loadClock(loop.clock, JSON.parse(text), { actions: [poison, respawn] });
 */
export function loadClock(clock: GameClock, saved: SavedClock, options: LoadClockOptions = {}): void {
  const top = stateOf(clock);
  top.checkAlive();
  if (top.tree.moving) {
    throw new Error(
      "loadClock cannot be called while time is moving, as in a timer's callback or a fixed-rate system. " +
        'Call it between advances, such as in loop.onFrameEnd',
    );
  }
  const { actions = [], migrate } = checkOptions(options, ['actions', 'migrate']);
  if (migrate !== undefined) checkFunction('migrate', migrate);
  const works = checkSave(saved, { actions: actionTable(actions), migrate }, top.depth);
  const { base, clock: record } = saved as SaveRecord;
  // `migrate` is user code, and may have disposed the clock.
  top.checkAlive();
  checkRequired(top, record);
  checkRoom(top.subtree(), works.length);

  top.collectErrors(() => {
    for (let round = 0; round < ENDING_ROUNDS && endOldGame(top); round++);
    top.checkAlive();
    for (const each of top.subtree()) if (each.time.map.curve) each.changeSpeed((map) => map.endEffects());
    const match: Match = { records: new Map(), surplus: [], keepsSetUp: saved.version > 1 };
    matchClocks(top, record, base.now, match);
    jump(top, (each) => {
      if (each.depth === 0) setBase(each.tree, base);
      const found = match.records.get(each);
      if (found !== undefined) setTime(each, ...found);
      return found !== undefined;
    });
    loadEntries(top, record, { works: works.reverse() });
    top.onLoad?.();
    // Disposing runs user code, so it must wait until the load is complete.
    disposeAll(match.surplus);
  });
}

/** Ends the tasks that a load does not keep. Returns whether there were any. */
function endOldGame(top: ClockState): boolean {
  for (const clock of top.subtree()) clock.dropPlainTimers();
  const tasks = top.subtree().flatMap((clock) => clock.tasks());
  for (const task of tasks) if (task.active) task.beforeLoad();
  // Coroutines come last, so that their `finally` blocks find no timer to fire and no tween to write.
  for (const task of tasks) if (task.active && task.description !== undefined) task.drop(false);
  return tasks.some((task) => !task.active);
}

/** Throws if the save lacks a clock that is required. Only a root has such a child. */
function checkRequired(top: ClockState, { entries }: ClockRecord): void {
  for (const child of top.children ?? []) {
    if (!child.required || entries.some((entry) => entry.type === 'child' && entry.name === child.name))
      continue;
    throw new RangeError(
      `Cannot load the save: it lacks ${describeClock(child)}, which the loop needs. Load a save of loop.clock into loop.clock`,
    );
  }
}

function matchClocks(clock: ClockState, record: ClockRecord, parentNow: number, match: Match): void {
  match.records.set(clock, [record, parentNow]);
  if (clock.children === undefined) return;
  const saved = new Map<string, ClockRecord>();
  for (const entry of record.entries) if (entry.type === 'child') saved.set(entry.name, entry.clock);
  const inSetUp = match.records.size === 1 || clock.isSetUp;
  const savedSetUp = new Set(record.setUp);
  for (const child of clock.children) {
    if (child.name === undefined) continue;
    // Below a clock that was made during the game, nothing is a part of the set-up.
    if (!inSetUp) child.isSetUp = false;
    const childRecord = saved.get(child.name);
    if (childRecord !== undefined) matchClocks(child, childRecord, record.now, match);
    else if (!(match.keepsSetUp && child.isSetUp) || savedSetUp.has(child.name)) match.surplus.push(child);
  }
}

/** Throws unless the tree can take the save's entries, once the timers that they replace have gone. */
function checkRoom(replaced: readonly ClockState[], entryCount: number): void {
  let excess = replaced[0].pool.size + entryCount - Entry.Limit;
  if (excess <= 0) return;
  for (const clock of replaced) excess -= clock.tasks().filter((task) => task.save() !== undefined).length;
  if (excess > 0)
    throw new RangeError(`Cannot load the save: a tree of clocks holds at most ${Entry.Limit} timers`);
}

/** A clock's fixed-rate systems by name. Of those with one name, the first in a tie is last in the list. */
function systemsOf(clock: ClockState): Map<string | undefined, FixedRateSteps[]> {
  const systems = clock.tasks().flatMap((task) => (task instanceof FixedRateSteps && task.step ? task : []));
  systems.sort((a, b) => clock.pool.order(b.entry) - clock.pool.order(a.entry));
  return groupBy(systems, ({ name }) => name);
}

function setBase(tree: ClockTree, { now, sum, remainder }: BaseRecord): void {
  // The next advance adds its whole length, also the part that has been made already.
  const madeEarly = tree.begunEarly ? tree.now - tree.total.value : 0;
  tree.now = now;
  tree.total.set(sum - madeEarly, remainder);
}

/** `savedParentNow` is the time that the parent had in the save. The parent already has its new time. */
function setTime(clock: ClockState, record: ClockRecord, savedParentNow: number): void {
  const { time } = clock;
  const { parentNow } = time;
  time.start = record.start;
  time.map = mapOf(record.anchor, record.paused);
  if (parentNow !== savedParentNow) {
    time.map.rebase(savedParentNow, record.now);
    time.map.shiftAnchor(parentNow, record.now);
  }
  time.pin(record.now, parentNow);
  clock.undoSpan = record.undoSpan ?? Infinity;
  clock.paused = record.paused;
  clock.wasSavedOrLoaded = true;
  // This stops the clock again if it has a hold.
  applyPause(clock);
}

/** Loads the tasks and children of a clock that already has its new time. Each comes last in a tie when it is loaded. */
function loadEntries(clock: ClockState, record: ClockRecord, load: Load): void {
  const systems = systemsOf(clock);
  for (const entry of record.entries) {
    const work = load.works.pop();
    if (work === false) continue;
    if (entry.type === 'child') {
      const existing = clock.namedChildren.get(entry.name) as GameClock | undefined;
      const child = stateOf(existing ?? (clock.owner as GameClock).child({ name: entry.name }));
      if (existing === undefined) setTime(child, entry.clock, record.now);
      else {
        clock.unlistChild(child);
        clock.listChild(child);
        clock.pool.setOrder(child.parentEntry);
        clock.armAt(child.parentEntry, Infinity);
      }
      loadEntries(child, entry.clock, load);
    } else if (entry.type === 'motion') {
      const { loader, data } = work as MotionWork;
      loader.load(clock, entry, data, load);
    } else if (entry.type === 'system') {
      const system = systems.get(entry.name)?.pop();
      if (system === undefined) new FixedRateSteps(clock, entry.name, entry.hz).load(entry);
      else system.load(entry);
    } else {
      const call = work as TimerAction | null;
      const duration = entry.duration ?? Infinity;
      if (entry.type === 'after') new TimerTask(clock, duration, call, entry).restore(entry);
      else new Repeat(clock, duration, call, entry).restore(entry);
    }
  }
  const setUp = new Set(record.setUp);
  for (const child of clock.children ?? []) if (child.isSetUp) setUp.add(child.name as string);
  clock.setUpNames = setUp.size > 0 ? setUp : undefined;
  clock.updateParentEntry();
}
