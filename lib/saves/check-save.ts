// Checks a whole save before a load changes anything.
import { MAX_TIME } from '../base/max-time.js';
import {
  badType,
  checkBetween,
  checkBoolean,
  checkFinite,
  checkInteger,
  checkOneOf,
  checkString,
  messageOf,
  show,
} from '../checks/arguments.js';
import {
  ARRAY,
  between,
  COUNT,
  checkKnown,
  closed,
  listOf,
  OBJECT,
  optional,
  orNull,
  prefixed,
} from '../checks/shapes.js';
import { TimerAction } from '../game-clock/callbacks.js';
import { MAX_EFFECTS } from '../game-clock/effects.js';
import { MAX_DEPTH, MAX_SCALE } from '../game-clock/game-clock.js';
import { clearlyAfter, clearlyApart, MIN_DELAY } from '../game-clock/precision.js';
import { MAX_OVERDUE } from '../game-clock/repeat.js';
import { productOf } from '../game-clock/speed-curve.js';
import { MAX_HZ, MIN_HZ } from '../loop/fixed-rate-steps.js';
import { Entry } from '../wheel/pool.js';
import { type ActionTable, definitions, type Migrate } from './action.js';
import {
  type AnchorRecord,
  type ClockRecord,
  FORMAT,
  mapOf,
  type SavedTask,
  type SaveRecord,
  VERSION,
} from './format.js';
import { copyData } from './json-data.js';
import { checkMotion, type MotionLoader, type MotionRecord } from './motion-record.js';

type SavedTimer = Exclude<SavedTask, { type: 'system' }>;
type Resolver = { readonly actions: ActionTable; readonly migrate: Migrate | undefined };
/** What builds a motion. */
export type MotionWork = { readonly loader: MotionLoader; readonly data: unknown };
/** What an entry runs. Null if it has no action, and false if `migrate` has dropped it. */
export type Work = TimerAction | MotionWork | null | false;

const SCALE = between(0, MAX_SCALE);
const TIME = between(-MAX_TIME);
/** Past this, rounding can give two slots the same time, and a repeat or a system would fire without end. */
const MAX_SLOT = 2 ** 51;
const SLOT = (name: string, slot: unknown): number => checkInteger(name, slot, 0, MAX_SLOT);
const STEPS = { due: checkFinite, anchor: checkFinite, origin: checkFinite, slot: SLOT, steps: COUNT };
const RAMP = { scale: SCALE, rampTo: SCALE, rampLength: between(0) };
const TIMES = { now: TIME, start: between(-MAX_TIME, MAX_TIME), undoSpan: orNull(between(0)) };
const BASE = closed({ now: between(0), sum: between(0, MAX_TIME), remainder: checkFinite });
const SAVE = closed({ format: checkString, version: COUNT, base: BASE, clock: OBJECT });
const SPAN = between(0, MAX_TIME);
const EFFECT = closed({
  factor: SCALE,
  fade: SPAN,
  key: optional(checkString),
  start: optional(between(0)),
  end: orNull(between(0)),
});
const EFFECTS = closed({ product: closed({ from: SCALE, to: SCALE, length: SPAN }), list: listOf(EFFECT) });
const ANCHOR = closed({ parentTime: TIME, time: TIME, ...RAMP, effects: optional(EFFECTS) });
const CLOCK = closed({
  ...TIMES,
  paused: checkBoolean,
  anchor: ANCHOR,
  setUp: optional(listOf(checkString)),
  entries: ARRAY,
});
const SYSTEM = closed({ type: checkString, name: checkString, hz: between(MIN_HZ, MAX_HZ), ...STEPS });
const CHILD = closed({ type: checkString, name: checkString, clock: OBJECT });
const WAITS = ['delay', 'pausedWith', 'extended'];
const AFTER = ['type', 'duration', 'due', 'action', 'data', 'key', 'fireOnCancel', ...WAITS];
const EVERY = [...AFTER, 'origin', 'slot', 'timesLeft', 'whenLate', 'neverSkips', 'overdue'];
const ENTRY_TYPES = ['after', 'every', 'system', 'child', 'motion'];
const LATE_POLICIES = ['burst', 'skip'];

/**
 * Throws an error that says what is wrong and where, unless `value` can be loaded `depth` levels below a root. Returns
 * the work of every entry, in the order of the save's text.
 */
export function checkSave(value: unknown, resolver: Resolver, depth: number): Work[] {
  const save = checkVersion(value);
  /** The index of the entry that is being checked, at each level of clocks. */
  const path: number[] = [];
  const works: Work[] = [];

  function checkClock(record: ClockRecord, parentNow: number): void {
    if (depth + path.length > MAX_DEPTH)
      throw new RangeError(`clocks would be nested too deeply: the limit is ${MAX_DEPTH} levels`);
    CLOCK('clock', record);
    checkEffects(record.anchor);
    checkClockTimes(record, parentNow, path.length === 0 ? 0 : -MAX_TIME);
    const { entries, now } = record;
    if (works.length + entries.length > Entry.Limit)
      throw new RangeError(`it is too large: the limit is ${Entry.Limit} timers, systems and clocks`);
    const [keys, names, motionKeys] = [new Set<string>(), new Set<string>(), new Set<string>()];
    const level = path.push(0) - 1;
    for (let index = 0; index < entries.length; index++) {
      path[level] = index;
      const entry = entries[index];
      OBJECT('entry', entry);
      checkOneOf('entry.type', entry.type, ENTRY_TYPES);
      if (entry.type === 'child') {
        CHILD('entry', entry);
        checkUnique('name', entry.name, names);
        works.push(null);
        checkClock(entry.clock, now);
      } else if (entry.type === 'motion') {
        checkMotion(entry);
        checkUnique('key', entry.key, motionKeys);
        works.push(workOf(entry, resolver));
      } else {
        if (entry.type === 'system') SYSTEM('entry', entry);
        else checkTimer(entry, keys);
        checkDue(entry, now);
        works.push(entry.type === 'system' ? null : workOf(entry, resolver));
      }
    }
    path.pop();
  }

  try {
    SAVE('saved', save);
    const { base } = save;
    checkAgrees('base.now', base.now, base.sum, base.sum);
    checkAgrees('base.remainder', base.remainder, 0, base.sum);
    checkClock(save.clock, base.now);
    return works;
  } catch (error) {
    const steps = path.map((index) => `clock.entries[${index}]`);
    if (steps.length > 6) steps.splice(3, steps.length - 6, '…');
    throw prefixed(`Cannot load the save${steps.length > 0 ? `, at ${steps.join('.')}` : ''}: `, error);
  }
}

function checkVersion(value: unknown): SaveRecord {
  const save = value as SaveRecord | undefined;
  if (save?.format !== FORMAT) {
    const hint = typeof value === 'string' ? '. Pass the text through JSON.parse first' : '';
    const found =
      typeof value === 'object' && value !== null ? `an object with no format: "${FORMAT}"` : show(value);
    throw new TypeError(`saved must be a result of saveClock, got ${found}${hint}`);
  }
  if (checkInteger('saved.version', save.version, 1) > VERSION) {
    throw new RangeError(
      `The save has format version ${save.version}, and this release of tickwright reads up to ${VERSION}. Update tickwright`,
    );
  }
  return save;
}

/** Written out, because a save can hold millions of timers and a shape takes twice as long. */
function checkTimer(timer: SavedTimer, keys: Set<string>): void {
  const { duration, due, key, delay, pausedWith, extended, fireOnCancel } = timer;
  const repeats = timer.type === 'every';
  checkKnown('entry', timer, repeats ? EVERY : AFTER);
  if (duration !== null) checkBetween('entry.duration', duration, repeats ? MIN_DELAY : 0, Number.MAX_VALUE);
  if (due !== null) checkFinite('entry.due', due);
  if (key !== undefined) checkUnique('key', checkString('entry.key', key), keys);
  if (delay != null) checkBetween('entry.delay', delay, 0, Number.MAX_VALUE);
  if (pausedWith != null) checkBetween('entry.pausedWith', pausedWith, 0, Number.MAX_VALUE);
  if (extended != null) checkBetween('entry.extended', extended, 0, Number.MAX_VALUE);
  if (fireOnCancel !== undefined) checkBoolean('entry.fireOnCancel', fireOnCancel);
  if (!repeats) return;
  const mostOverdue = Math.min(MAX_OVERDUE * (duration ?? Infinity), Number.MAX_VALUE);
  if (timer.overdue !== undefined) checkBetween('entry.overdue', timer.overdue, 0, mostOverdue);
  SLOT('entry.slot', timer.slot);
  if (timer.origin !== null) checkFinite('entry.origin', timer.origin);
  if (timer.timesLeft !== null) checkInteger('entry.timesLeft', timer.timesLeft, 1);
  checkOneOf('entry.whenLate', timer.whenLate, LATE_POLICIES);
  if (timer.neverSkips !== undefined) checkBoolean('entry.neverSkips', timer.neverSkips);
}

/** Asks `migrate` about an entry, and then looks its name up. Throws if neither knows it. */
function workOf(entry: SavedTimer | MotionRecord, { actions, migrate }: Resolver): Work {
  const { type, action, data: saved } = entry;
  if (action === undefined && saved === undefined) return null;
  const isMotion = type === 'motion';
  const name = checkString('entry.action', action);
  const data = copyData('entry.data', saved);
  let result: ReturnType<Migrate>;
  try {
    result = migrate?.({ action: name, data, key: entry.key });
  } catch (cause) {
    throw new Error(`migrate threw for the action ${show(name)}: ${messageOf(cause)}`, { cause });
  }
  if (result === false || (result instanceof TimerAction && !isMotion)) return result;
  if (result !== undefined && isMotion) return migratedMotion(result);
  if (result !== undefined) badType('the result of migrate', "an action's call, false or undefined", result);
  const known = actions.get(name);
  if (known === undefined)
    throw new RangeError(
      `the action ${show(name)} is unknown. Add it to "actions" or handle it in "migrate"`,
    );
  if (typeof known === 'function' && !isMotion) return new TimerAction(name, known, data);
  if (typeof known === 'object' && isMotion) return { loader: known, data };
  const [found, given] = isMotion ? ['a motion', 'an action'] : ['an action', 'a motion'];
  throw new TypeError(`${show(name)} is ${found} in the save, but ${given} in "actions"`);
}

function migratedMotion(result: unknown): MotionWork {
  const { motion, data } = Object(result);
  const loader = definitions.get(motion);
  if (typeof loader !== 'object')
    badType('the result of migrate', '{ motion, data }, false or undefined', result);
  return { loader, data: copyData('the data from migrate', data) };
}

function checkClockTimes(record: ClockRecord, parentNow: number, parentStart: number): void {
  const { now, start, paused, anchor } = record;
  const { parentTime, time, scale, rampTo, rampLength } = anchor;
  checkBetween('clock.now', now, start, Number.MAX_VALUE);
  checkBetween('clock.anchor.time', time, start, Number.MAX_VALUE);
  const parentSize = Math.abs(parentNow) + Math.abs(parentTime);
  const possible = Math.min(Math.max(parentTime, parentStart), parentNow);
  checkAgrees('clock.anchor.parentTime', parentTime, possible, parentSize);
  // Only a scale at which the clock has run can have magnified the rounding of the parent's time.
  const ramped = Math.min((Math.abs(parentNow - parentTime) + 1e-12 * parentSize) / rampLength, 1);
  const fastest = paused ? 0 : rampLength === 0 ? rampTo : Math.max(scale, rampTo * ramped);
  const size = Math.abs(time) + Math.abs(now) + fastest * mostProduct(anchor) * parentSize;
  checkAgrees('clock.now', now, mapOf(anchor, paused).timeAt(parentNow), size);
}

function checkEffects({ effects }: AnchorRecord): void {
  if (effects === undefined) return;
  const { product, list } = effects;
  const name = 'clock.anchor.effects';
  // A replaced effect stays in the list until its end is behind the anchor, so the list may be a little over the limit.
  checkBetween(`${name}.list.length`, list.length, 0, MAX_EFFECTS + 1);
  const keys = new Set<string>();
  for (const [index, { key, start = 0, end }] of list.entries()) {
    checkUnique(`${name}.list[${index}].key`, key, keys);
    checkBetween(`${name}.list[${index}].end`, end ?? Infinity, start, Infinity);
  }
  const to = productOf(list.filter(({ start }) => start === undefined));
  checkBetween(`${name}.product.to`, product.to, to * (1 - 1e-9), to * (1 + 1e-9));
  if (product.length === 0) checkBetween(`${name}.product.from`, product.from, product.to, product.to);
}

/** The most that the effects ever multiply the speed by, and at least 1. */
function mostProduct({ effects }: AnchorRecord): number {
  return effects
    ? Math.max(effects.product.from, productOf(effects.list.filter(({ factor }) => factor > 1)))
    : 1;
}

function checkDue(entry: SavedTask, now: number): void {
  const due = entry.due ?? Infinity;
  if (clearlyAfter(now, due, Math.abs(now)))
    throw new RangeError(`due (${due}) is before the clock's time (${now})`);
  if (entry.type !== 'system' && entry.pausedWith !== undefined) {
    if (due < Infinity) badType('due', 'null while the timer is paused', due);
  } else if (entry.type === 'after') {
    const delay = (entry.delay === undefined ? entry.duration : entry.delay) ?? Infinity;
    // A rewind can leave a timer any finite time from its fire, so only "never" can be checked.
    if (due === Infinity || delay === Infinity) checkAgrees('due', due, now + delay, 0);
  } else {
    const period = entry.type === 'system' ? 1000 / entry.hz : (entry.duration ?? Infinity);
    const origin = entry.origin ?? Infinity;
    const slots = entry.type === 'system' ? entry.slot + 1 : entry.slot;
    // However many slots there are, this forgives about ten periods at most.
    const size = Math.abs(due) + (period < Infinity ? Math.min(slots, 1e13) * period : 0);
    if (entry.type === 'system') checkAgrees('origin', origin, entry.anchor + period, size);
    checkAgrees('due', due, entry.slot === 0 ? origin : origin + entry.slot * period, size);
  }
}

/** Times that contradict each other would make a clock jump, or a timer fire never or without end. */
function checkAgrees(name: string, value: number, expected: number, size: number): void {
  if (Number.isNaN(expected) || clearlyApart(value, expected, Math.min(size, Number.MAX_VALUE)))
    throw new RangeError(`${name} is ${value}, but the other fields give ${expected}`);
}

function checkUnique(name: string, value: string | undefined, seen: Set<string>): void {
  if (value !== undefined && seen.size === seen.add(value).size)
    throw new RangeError(`the ${name} ${show(value)} is used twice on one clock`);
}
