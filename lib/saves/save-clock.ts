import { clamp, countWhile } from '../base/numbers.js';
import { checkBoolean, checkOptions, show } from '../checks/arguments.js';
import { ClockState, type Payload } from '../game-clock/clock-state.js';
import { type GameClock, MAX_SCALE, stateOf } from '../game-clock/game-clock.js';
import type { Effect } from '../game-clock/speed-curve.js';
import { Task } from '../game-clock/task.js';
import type { TimeMap } from '../game-clock/time-map.js';
import { toUnbounded } from '../game-clock/timer-task.js';
import { type ClockTree, Phase } from '../game-clock/tree.js';
import { Entry } from '../wheel/pool.js';
import {
  type AnchorRecord,
  type BaseRecord,
  type ChildRecord,
  type ClockRecord,
  type EffectRecord,
  FORMAT,
  mapOf,
  type SavedClock,
  type SavedTask,
  type SaveRecord,
  VERSION,
} from './format.js';
import { renumberRanks } from './motion-record.js';

const OR_SKIP = '. To leave it out, pass skipUnsaved: true';

/** Options of `saveClock`. */
export interface SaveClockOptions {
  /** Leaves out what a save cannot hold, instead of throwing. It never leaves out a timer that has an action. Default false. */
  skipUnsaved?: boolean;
}

/**
 * Returns the state of a clock and its named descendants as plain data that survives JSON. That is their times, speeds,
 * effects and pauses, their timers that have an action or null, their saved motions, and the timing of their named
 * fixed-rate systems. Holds, signals, undo history, `delta`, listeners, other systems and unnamed children are left out.
 *
 * It works inside any callback, and the save then loads as if the advance had ended at that instant. What is due and has
 * not yet fired is in the save. Fires that a repeat has counted in `missed` stay skipped, and the limits on zero delays
 * start again.
 *
 * Throws an error that names anything which would be lost: a timer with a plain function or an `undo`, a wait, a
 * coroutine, a motion that `motion` did not build, or anything that could be saved but is on or below an unnamed child.
 * Also throws if the clock is disposed.
 *
 * @example
 * loop.clock.after(5000, null, { key: 'fireball' });
 * localStorage.setItem('clock', JSON.stringify(saveClock(loop.clock)));
 */
export function saveClock(clock: GameClock, options: SaveClockOptions = {}): SavedClock {
  const state = stateOf(clock);
  state.checkAlive();
  const { skipUnsaved = false } = checkOptions(options, ['skipUnsaved']);
  checkBoolean('skipUnsaved', skipUnsaved);
  const isRoot = state.depth === 0;
  const save: SaveRecord = {
    format: FORMAT,
    version: VERSION,
    base: isRoot ? baseOf(state.tree) : { now: 0, sum: 0, remainder: 0 },
    clock: clockRecord(state, !isRoot, skipUnsaved),
  };
  renumberRanks(save.clock);
  return save;
}

/** In the middle of an advance, the save is that of an advance which ends at this instant. */
function baseOf({ now, total, phase, step, begunEarly }: ClockTree): BaseRecord {
  if (begunEarly || (phase === Phase.Firing && step === undefined)) return { now, sum: now, remainder: 0 };
  return { now, sum: total.value, remainder: total.remainder + 0 };
}

function clockRecord(clock: ClockState, detach: boolean, skipUnsaved: boolean): ClockRecord {
  const entries: (SavedTask | ChildRecord)[] = [];
  for (const entry of entriesInOrder(clock)) {
    const payload = clock.pool.payload(entry) as Payload;
    const record =
      payload instanceof ClockState
        ? childRecord(payload, skipUnsaved)
        : taskRecord(clock, payload, skipUnsaved);
    if (record !== undefined) entries.push(record);
  }
  clock.wasSavedOrLoaded = true;
  return {
    now: clock.now + 0,
    start: clock.time.start + 0,
    undoSpan: toUnbounded(clock.undoSpan),
    paused: clock.paused,
    anchor: anchorOf(clock, detach),
    ...(clock.setUpNames && { setUp: [...clock.setUpNames].sort() }),
    entries,
  };
}

function childRecord(child: ClockState, skipUnsaved: boolean): ChildRecord | undefined {
  const { name } = child;
  if (name !== undefined) return { type: 'child', name, clock: clockRecord(child, false, skipUnsaved) };
  for (const clock of child.subtree()) checkNothingToSave(clock, skipUnsaved);
  return undefined;
}

function taskRecord(
  clock: ClockState,
  payload: Exclude<Payload, ClockState>,
  skipUnsaved: boolean,
): SavedTask | undefined {
  const task = typeof payload === 'function' ? undefined : payload;
  const record = task?.save() as SavedTask | undefined;
  if (record !== undefined || (skipUnsaved && !task?.mustBeSaved)) return record;
  const lost = task === undefined ? 'a wait, or a timer with a plain function' : task.description;
  if (lost === undefined) return undefined;
  if (task?.mustBeSaved) refuse(clock, lost, 'A save cannot hold a function, so remove that option');
  const fix =
    'Use a timer with an action, or a motion(), in its place, or move it to an unnamed child if it is only for show';
  refuse(clock, lost, fix + OR_SKIP);
}

/** Throws if an unnamed child, or a clock below it, holds something that the user probably meant to save. */
function checkNothingToSave(clock: ClockState, skipUnsaved: boolean): void {
  const fix =
    'A save leaves out unnamed children and all that is below them, so give the unnamed clock a name';
  if (!skipUnsaved && clock.name !== undefined)
    refuse(clock, 'a name, but is below an unnamed clock', fix + OR_SKIP);
  for (const task of clock.tasks()) {
    if (task.mustBeSaved) refuse(clock, task.description as string, fix);
    if (!skipUnsaved && task.save() !== undefined) refuse(clock, task.description as string, fix + OR_SKIP);
  }
}

function refuse(clock: ClockState, thing: string, fix: string): never {
  throw new Error(`Cannot save: ${describeClock(clock)} has ${thing}. ${fix}`);
}

/** Names a clock by the names on the way down to it, such as `clock "game" > "room 7" > (unnamed)`. */
export function describeClock(clock: ClockState): string {
  const names: string[] = [];
  for (let each: ClockState | undefined = clock; each !== undefined; each = each.parent) {
    if (each.name !== undefined) names.unshift(show(each.name));
    else if (each.depth > 0) names.unshift('(unnamed)');
  }
  return names.length > 0 ? `clock ${names.join(' > ')}` : 'the root clock';
}

/** `detach` measures the parent's time from now, for a clock that is saved without its parent. */
function anchorOf(clock: ClockState, detach: boolean): AnchorRecord {
  const { map, parentNow } = clock.time;
  // During a standstill the anchor is in the future. The standstill is not saved.
  const anchor =
    map.standstillLeft(parentNow) > 0 ? { ...recordOf(map), parentTime: parentNow } : recordOf(map);
  // Holds are not saved. So a clock that only a hold is stopping is saved as if the hold had ended just now.
  if (!detach && (map.running || clock.paused)) return anchor;
  const copy = mapOf(anchor, clock.paused);
  copy.rebase(parentNow, clock.now);
  if (detach) copy.shiftAnchor(0, clock.now);
  if (clock.lock !== undefined) copy.rampTo(1, 0);
  return recordOf(copy);
}

function recordOf(map: TimeMap): AnchorRecord {
  const { from, to, length } = map.scale;
  return {
    parentTime: map.parentAnchor + 0,
    time: map.anchor + 0,
    // Rounding can take a ramp just past its end.
    scale: clamp(from, 0, MAX_SCALE),
    rampTo: to,
    rampLength: length + 0,
    ...(map.curve && { effects: { product: { ...map.curve.product }, list: map.effects.map(effectRecord) } }),
  };
}

function effectRecord({ factor, fade, key, start, end }: Effect): EffectRecord {
  return {
    factor,
    fade,
    ...(key !== undefined && { key }),
    ...(start !== undefined && { start }),
    end: toUnbounded(end),
  };
}

/** The entries of a clock, in their order in a tie. */
function entriesInOrder(clock: ClockState): Int32Array {
  const { queue, pool } = clock;
  const entries = queue.toArray();
  // The task that called for the save, such as a timeline, may go on afterwards.
  const { firing } = clock.tree;
  const task = firing === Entry.None ? undefined : pool.payload(firing);
  if (task instanceof Task && task.clock === clock && !clock.isQueued(firing)) entries.push(firing);
  // A typed array sorts several times faster with no comparator. So the orders are sorted, and then searched.
  const orders = new Float64Array(entries.length);
  for (let index = 0; index < entries.length; index++) orders[index] = pool.order(entries[index]);
  orders.sort();
  const sorted = new Int32Array(entries.length);
  for (const entry of entries) sorted[indexIn(orders, pool.order(entry))] = entry;
  return sorted;
}

/** `sorted` holds distinct whole numbers, including `value`. So its first and last elements limit where `value` can be. */
function indexIn(sorted: Float64Array, value: number): number {
  const last = sorted.length - 1;
  const low = Math.max(last - (sorted[last] - value), 0) | 0;
  const high = Math.min(value - sorted[0], last) | 0;
  return low + countWhile(high - low, (index) => sorted[low + index] < value);
}
