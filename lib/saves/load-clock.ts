import { checkFunction, checkOptions } from '../checks/arguments.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { applyPause, checkUnlocked, disposeAll, type GameClock, stateOf } from '../game-clock/game-clock.js';
import { jump } from '../game-clock/moves.js';
import { OneShot } from '../game-clock/one-shot.js';
import { Repeat } from '../game-clock/repeat.js';
import { fromUnbounded } from '../game-clock/timer-task.js';
import { FixedRateSteps, WaitingRecord } from '../loop/fixed-rate-steps.js';
import { Entry } from '../wheel/pool.js';
import { type Action, actionTable, type Migrate } from './action.js';
import { type CheckedClock, checkSave, type Work } from './check-save.js';
import { type ClockRecord, mapOf, type SavedClock } from './format.js';
import { checkIdle, describeClock } from './save-clock.js';

/** Options of `loadClock`. */
export interface LoadClockOptions {
  /** Every action that the save's timers may call. Default none. */
  actions?: readonly Action<never>[];
  /**
   * Sees each saved timer that has an action, before names are looked up. It returns an action's call to use in its
   * place, `undefined` to keep it, or `false` to drop the timer. The timer keeps its times, key and place in a tie.
   */
  migrate?: Migrate;
}

/** How the clocks that exist compare with a save. */
interface Match {
  /** The record of each clock that the save has, with the time that its parent had then. */
  readonly records: Map<ClockState, [record: ClockRecord, parentNow: number]>;
  /** Named children that the save lacks. */
  readonly surplus: ClockState[];
}

/** A clock's fixed-rate systems by name. Of those with one name, the first in a tie is last in the list. */
type SystemsByName = Map<string | undefined, FixedRateSteps[]>;

/**
 * Puts a clock and its named descendants in the state that `saveClock` returned, in this process or another. It replaces
 * what a save holds, with no `fireOnCancel` calls. A named child is reused, made or disposed as the save requires.
 * All else on those clocks goes on, with the time that it had left.
 *
 * Throws a `TypeError` or `RangeError`, and changes nothing, if the save is damaged, too large, from a newer format
 * or calls an unknown action. Also throws, and changes nothing, if `migrate` throws, if the clock is disposed, and while
 * its tree is moving.
 *
 * @example
 * loadClock(loop.clock, JSON.parse(text), { actions: [poison, respawn] });
 */
export function loadClock(clock: GameClock, saved: SavedClock, options: LoadClockOptions = {}): void {
  const top = checkUnlocked(checkIdle(stateOf(clock), 'loadClock'));
  const { actions = [], migrate } = checkOptions(options, ['actions', 'migrate']);
  if (migrate !== undefined) checkFunction('migrate', migrate);
  const checked = checkSave(saved, { actions: actionTable(actions), migrate }, top.depth);
  // `migrate` is user code, and may have disposed the clock.
  checkIdle(top, 'loadClock');
  const { base } = checked;
  const match: Match = { records: new Map(), surplus: [] };
  matchClocks(top, checked.clock.record, base.now, match);
  const replaced = namedSubtree(top);
  checkRoom(replaced, checked.entryCount);

  top.collectErrors(() => {
    const systems = new Map(replaced.map((each) => [each, prepareTasks(each)]));
    for (const each of top.subtree()) each.endEffects();
    jump(top, (each) => {
      if (each.depth === 0) {
        each.tree.now = base.now;
        each.tree.total.set(base.sum, base.remainder);
      }
      const found = match.records.get(each);
      if (found !== undefined) setTime(each, ...found);
      return found !== undefined;
    });
    loadEntries(top, checked.clock, systems);
    // Disposing runs user code, so it must wait until the load is complete.
    disposeAll(match.surplus);
  });
}

/** Throws if the load would dispose a clock that is required. */
function matchClocks(clock: ClockState, record: ClockRecord, parentNow: number, match: Match): void {
  match.records.set(clock, [record, parentNow]);
  if (clock.children === undefined) return;
  const saved = new Map<string | undefined, ClockRecord>();
  for (const entry of record.entries) if (entry.type === 'child') saved.set(entry.name, entry.clock);
  for (const child of clock.children) {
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
  const clocks = [top];
  for (const clock of clocks)
    for (const child of clock.children ?? []) if (child.name !== undefined) clocks.push(child);
  return clocks;
}

/** Throws unless the tree can take the save's entries, once the timers that they replace have gone. */
function checkRoom(replaced: readonly ClockState[], entryCount: number): void {
  let excess = replaced[0].pool.size + entryCount - Entry.Limit;
  if (excess <= 0) return;
  for (const clock of replaced) excess -= clock.tasks().filter((task) => task.save() !== undefined).length;
  if (excess > 0)
    throw new RangeError(`Cannot load the save: a tree of clocks holds at most ${Entry.Limit} timers`);
}

/** Tells a clock's tasks of the load, and returns its fixed-rate systems. */
function prepareTasks(clock: ClockState): SystemsByName {
  const systems: FixedRateSteps[] = [];
  for (const task of clock.tasks()) {
    if (task instanceof FixedRateSteps) systems.push(task);
    else task.beforeLoad();
  }
  const byName: SystemsByName = new Map();
  for (const system of systems.sort((a, b) => clock.pool.order(b.entry) - clock.pool.order(a.entry))) {
    if (byName.get(system.name)?.push(system) === undefined) byName.set(system.name, [system]);
  }
  return byName;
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
  clock.undoSpan = fromUnbounded(record.undoSpan);
  clock.paused = record.paused;
  // This stops the clock again if it has a hold.
  applyPause(clock);
}

/** Loads the tasks and children of a clock that already has its new time. Each comes last in a tie when it is loaded. */
function loadEntries(
  clock: ClockState,
  { record, details }: CheckedClock,
  systems: ReadonlyMap<ClockState, SystemsByName>,
): void {
  for (let index = 0; index < details.length; index++) {
    const entry = record.entries[index];
    if (entry.type === 'child') {
      const existing = clock.namedChildren.get(entry.name) as GameClock | undefined;
      const child = stateOf(existing ?? (clock.owner as GameClock).child({ name: entry.name }));
      if (existing === undefined) setTime(child, entry.clock, record.now);
      else {
        clock.unlistChild(child);
        clock.listChild(child);
        clock.armLastIn(child.parentEntry, Infinity);
      }
      loadEntries(child, details[index] as CheckedClock, systems);
    } else if (entry.type === 'system') {
      const system = systems.get(clock)?.get(entry.name)?.pop();
      if (system === undefined) new WaitingRecord(clock, entry);
      else system.load(entry);
    } else {
      const work = details[index] as Work;
      if (work === false) continue;
      if (entry.type === 'after') OneShot.restore(clock, entry, work);
      else Repeat.restore(clock, entry, work);
    }
  }
  clock.updateParentEntry();
}
