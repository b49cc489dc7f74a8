// A saved motion in a save. This file imports no code of lib/motion, so a program that only saves timers has none of it.
import { checkBoolean, checkFinite, checkInteger, checkOneOf, checkString } from '../checks/arguments.js';
import { between, type Check, COUNT, closed, is, listOf, optional, orNull } from '../checks/shapes.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { MAX_SCALE } from '../game-clock/game-clock.js';
import type { MotionState } from '../motion/saved-state.js';
import { frozenCopy } from './json-data.js';

export type MotionRecord = MotionState & {
  readonly type: 'motion';
  readonly action: string;
  data?: unknown;
  key?: string;
};

/** Shared by the motions of one load. */
export interface LoadRanks {
  /** What their saved ranks count from. The first motion sets it. */
  first?: number;
}

/** What `loadClock` needs of a result of `motion`. */
export interface MotionLoader {
  /** Puts the motion on the clock, last in a tie. It runs no user code. */
  load(clock: ClockState, record: MotionRecord, data: unknown, ranks: LoadRanks): void;
}

/** Ranks in a save are below this. */
const RANK_LIMIT = 2 ** 29;

const RANK: Check = (name, value) => checkInteger(name, value, 0, RANK_LIMIT - 1);
const FLAG = optional(is('true', (value) => value === true));
/** A spring's limit of 1e100, with room for its unit of time. */
const MODERATE = optional(between(-1e150, 1e150));

function oneOf(...choices: string[]): Check {
  return (name, value) => checkOneOf(name, value as string, choices);
}

function motionOf(fields: Record<string, Check>, ofProperty: Record<string, Check>): Check {
  const property = { name: checkString, goals: listOf(frozenCopy), start: optional(frozenCopy), lost: FLAG };
  return closed({
    type: checkString,
    kind: checkString,
    action: checkString,
    data: () => true,
    key: optional(checkString),
    rank: RANK,
    origin: checkFinite,
    ...fields,
    properties: listOf(closed({ ...property, ...ofProperty })),
  });
}

const LEGS = { due: orNull(checkFinite), delay: between(0), duration: between(0) };
const SHAPES: Record<MotionRecord['kind'], Check> = {
  tween: motionOf(
    { phase: oneOf('waiting', 'moving', 'ending'), ...LEGS, pausedAt: optional(checkFinite) },
    { base: optional(checkFinite) },
  ),
  spring: motionOf(
    { phase: oneOf('waiting', 'moving', 'ending', 'resting'), ...LEGS },
    { goals: listOf(checkFinite), start: checkFinite, rank: RANK, distance: MODERATE, velocity: MODERATE },
  ),
  timeline: motionOf(
    {
      phase: oneOf('waiting', 'moving', 'ending', 'paused'),
      time: between(0),
      timeScale: between(0, MAX_SCALE),
      reversed: checkBoolean,
      passed: COUNT,
      reported: listOf(orNull(checkFinite)),
    },
    { base: optional(checkFinite), held: FLAG, written: FLAG, cancelled: FLAG },
  ),
};
const KINDS = Object.keys(SHAPES);

/** Throws an error that names the field, unless `record` has the form of a saved motion. */
export function checkMotion(record: MotionRecord): void {
  checkOneOf('entry.kind', record.kind, KINDS);
  SHAPES[record.kind]('entry', record);
}

/** Numbers the ranks of a save from 0, in the same order, so that the save does not depend on what ran before. */
export function renumberRanks(top: { readonly entries: readonly { readonly type: string }[] }): void {
  const ranked: { rank?: number }[] = [];
  const clocks = [top];
  for (const { entries } of clocks) {
    for (const entry of entries as readonly (MotionRecord | { type: 'child'; clock: typeof top })[]) {
      if (entry.type === 'child') clocks.push(entry.clock);
      if (entry.type !== 'motion') continue;
      ranked.push(entry);
      if (entry.kind === 'spring') for (const property of entry.properties) ranked.push(property);
    }
  }
  ranked.sort((a, b) => (a.rank as number) - (b.rank as number));
  let [last, next] = [Number.NaN, -1];
  for (const each of ranked) {
    if (each.rank !== last) next++;
    last = each.rank as number;
    each.rank = next;
  }
}
