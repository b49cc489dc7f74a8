// A clock's state as plain data. A save stores it as it is, so never change what a field means.
import { TimeMap } from './time-map.js';

/** A number, or null for `Infinity`, which JSON cannot hold. */
export type Unbounded = number | null;

/** What one task saves of itself. If it has a `name`, a load gives it to the living task of that name. */
export interface TaskRecord {
  readonly type: string;
  readonly name?: string;
}

/** The time on which a clock runs. For a root that is the sum of its advances. For a child it is all 0. */
export interface BaseRecord {
  readonly now: number;
  readonly sum: number;
  readonly remainder: number;
}

export interface ClockRecord<Saved extends TaskRecord = TaskRecord> {
  readonly now: number;
  readonly start: number;
  readonly undoSpan: Unbounded;
  readonly paused: boolean;
  readonly anchor: AnchorRecord;
  /** In their order in a tie. */
  readonly entries: readonly (Saved | ChildRecord<Saved>)[];
}

export interface ChildRecord<Saved extends TaskRecord = TaskRecord> {
  readonly type: 'child';
  readonly name: string;
  readonly clock: ClockRecord<Saved>;
}

/** The state of a `TimeMap`. */
export interface AnchorRecord {
  readonly parentTime: number;
  readonly time: number;
  readonly scale: number;
  readonly rampTo: number;
  readonly rampLength: number;
}

export function mapOf(
  { parentTime, time, scale, rampTo, rampLength }: AnchorRecord,
  paused: boolean,
): TimeMap {
  const map = new TimeMap(parentTime, time, scale);
  map.rampTo(rampTo, rampLength);
  map.running = !paused;
  return map;
}

/** The time that `record` gives for its clock when the parent's is `parentTime`. */
export function recordedTimeAt({ anchor, paused }: ClockRecord, parentTime: number): number {
  return mapOf(anchor, paused).timeAt(parentTime);
}

/** Adding 0 turns -0 into 0, as JSON does. */
export function toUnbounded(value: number): Unbounded {
  return value === Infinity ? null : value + 0;
}

export function fromUnbounded(value: Unbounded): number {
  return value ?? Infinity;
}
