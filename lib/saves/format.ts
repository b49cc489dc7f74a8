// Version 1 of the save, which docs/reference/save-format.md describes. Every later release must open it, so never change what
// a field of these records means. To add a field, raise the version.

import type { OneShotRecord } from '../game-clock/one-shot.js';
import type { RepeatRecord } from '../game-clock/repeat.js';
import type { BaseRecord, ClockRecord } from '../game-clock/state.js';
import type { SystemRecord } from '../loop/waiting-system.js';

export const FORMAT = 'tickwright-clock';
export const VERSION = 1;

/** What `saveClock` returns: plain data that survives JSON. Store it whole, and pass it to `loadClock`. */
export interface SavedClock {
  readonly format: 'tickwright-clock';
  /** The version of the format. Later releases open every earlier version. */
  readonly version: number;
}

export type SavedTask = OneShotRecord | RepeatRecord | SystemRecord;

export interface SaveRecord extends SavedClock {
  readonly base: BaseRecord;
  readonly clock: ClockRecord<SavedTask>;
}
