/**
 * The nearest-rank percentile of `sorted`, which must be in ascending order. `share` is from 0 to 1, so 0.5
 * gives the median. Returns 0 if there are no values.
 */
export function percentile(sorted: ArrayLike<number>, share: number): number {
  return sorted.length === 0 ? 0 : sorted[Math.max(Math.ceil(share * sorted.length - 1e-9) - 1, 0)];
}

/** How many of the indexes below `count` pass `test`, given that those which do come first. */
export function countWhile(count: number, test: (index: number) => boolean): number {
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = low + Math.floor((high - low) / 2);
    if (test(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The number from `min` to `max` that is nearest to `value`. */
export function clamp(value: number, min: number, max: number): number {
  return Math.min(Math.max(value, min), max);
}

/** How far `clock` is ahead of `other`. An interruption between the two reads lowers a sample, so the largest counts. */
export function clockOffset(clock: () => number, other: () => number): number {
  return Math.max(...Array.from({ length: 16 }, () => clock() - other()));
}

/** Of two middle values, the lower one counts. */
export function median(values: readonly number[]): number {
  return percentile(Float64Array.from(values).sort(), 0.5);
}

/** Appends `item`, and removes the first item if the list is then longer than `limit`. */
export function pushLimited<Item>(list: Item[], item: Item, limit: number): void {
  if (list.push(item) > limit) list.shift();
}

/** A copy of `array` that is cut to `length`, or filled up to it with zeros. */
export function resized(array: Float64Array, length: number): Float64Array<ArrayBuffer> {
  const copy = new Float64Array(length);
  copy.set(array.subarray(0, length));
  return copy;
}
