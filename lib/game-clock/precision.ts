/** A delay under this many milliseconds counts as zero. */
export const MIN_DELAY = 1e-3;

/** A timer due this many milliseconds after an advance's end fires in it, so that rounding never costs a frame. */
export const TOLERANCE = 1e-4;

/**
 * Returns `delay` if `timeLeft` exceeds it by no more than a rounding error, and otherwise `timeLeft`.
 * `now + delay - now` is often a little more than `delay`. After a rewind, more time can really be left.
 */
export function trimRounding(timeLeft: number, delay: number, now: number): number {
  const error = TOLERANCE + 2 * Number.EPSILON * (Math.abs(now) + delay);
  return timeLeft > delay && timeLeft - delay <= error ? delay : timeLeft;
}

/** Whether `a` is later than `b` by more than rounding can explain, in a calculation with numbers as large as `size`. */
export function clearlyAfter(a: number, b: number, size: number): boolean {
  return a > b && !(a - b <= 0.01 + 1e-12 * size && a - b < Infinity);
}

/** Whether two times differ by more than rounding can explain. */
export function clearlyApart(a: number, b: number, size: number): boolean {
  return clearlyAfter(a, b, size) || clearlyAfter(b, a, size);
}

/** The time from `time` to `start`, rounded down to whole periods. It is 0 if `start` is not later. */
export function periodsBefore(time: number, start: number, period: number): number {
  return start - time >= period ? Math.floor((start - time) / period) * period : 0;
}
