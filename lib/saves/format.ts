// The save, which docs/reference/save-format.md describes. Every later release must open each version, so never change what
// a field of these records means. To add a field after a release, raise the version.

import type { RepeatRecord } from '../game-clock/repeat.js';
import type { Effect, Ramp } from '../game-clock/speed-curve.js';
import { TimeMap } from '../game-clock/time-map.js';
import type { TimerRecord, Unbounded } from '../game-clock/timer-task.js';
import type { SystemRecord } from '../loop/fixed-rate-steps.js';
import type { MotionRecord } from './motion-record.js';

export const FORMAT = 'tickwright-clock';
export const VERSION = 2;

/** What `saveClock` returns: plain data that survives JSON. Store it whole, and pass it to `loadClock`. */
export interface SavedClock {
  /** Marks the data as a saved clock. */
  readonly format: 'tickwright-clock';
  /** The version of the format. Later releases open every earlier version. */
  readonly version: number;
}

export type SavedTask = TimerRecord<'after'> | RepeatRecord | SystemRecord;

export interface SaveRecord extends SavedClock {
  readonly base: BaseRecord;
  readonly clock: ClockRecord;
}

/** The time on which a clock runs. For a root that is the sum of its advances. For a child it is all 0. */
export interface BaseRecord {
  readonly now: number;
  readonly sum: number;
  readonly remainder: number;
}

export interface ClockRecord {
  readonly now: number;
  readonly start: number;
  readonly undoSpan: Unbounded;
  readonly paused: boolean;
  readonly anchor: AnchorRecord;
  /** The names of the children that were made before the clock first moved, sorted. Left out if there are none. */
  readonly setUp?: readonly string[];
  /** In their order in a tie. */
  readonly entries: readonly (SavedTask | MotionRecord | ChildRecord)[];
}

export interface ChildRecord {
  readonly type: 'child';
  readonly name: string;
  readonly clock: ClockRecord;
}

/** The state of a `TimeMap`. */
export interface AnchorRecord {
  readonly parentTime: number;
  readonly time: number;
  readonly scale: number;
  readonly rampTo: number;
  readonly rampLength: number;
  /** Left out if the clock has no effects. */
  readonly effects?: { readonly product: Ramp; readonly list: readonly EffectRecord[] };
}

/** A speed effect. Its times are the parent's milliseconds since the anchor. */
export type EffectRecord = Readonly<Omit<Effect, 'end' | 'handle'> & { end: Unbounded }>;

export function mapOf(
  { parentTime, time, scale, rampTo, rampLength, effects }: AnchorRecord,
  paused: boolean,
): TimeMap {
  const map = new TimeMap(parentTime, time, scale);
  map.rampTo(rampTo, rampLength);
  map.running = !paused;
  if (effects === undefined) return map;
  const list = effects.list.map((effect) => ({ ...effect, end: effect.end ?? Infinity }));
  // By name, so that the next save has the same text even if a database has reordered the fields.
  const { from, to, length } = effects.product;
  map.setEffects(list, { from, to, length });
  return map;
}
