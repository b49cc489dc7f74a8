import { percentile } from '../base/numbers.js';
import { checkBetween, checkFinite } from '../checks/arguments.js';

/** A time in milliseconds. The limit keeps every sum and difference of times finite. */
export function checkTime(name: string, value: unknown): number {
  return checkBetween(name, checkFinite(name, value), -Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
}

/** Of two middle values, the lower one counts. */
export function median(values: readonly number[]): number {
  return percentile(Float64Array.from(values).sort(), 0.5);
}

/** Appends `item`, and removes the first item if the list is then longer than `limit`. */
export function pushLimited<Item>(list: Item[], item: Item, limit: number): void {
  if (list.push(item) > limit) list.shift();
}
