/** The most characters that V8 allows in a string. */
export const MAX_JSON = 2 ** 29 - 24;
/** The estimate reads one number in this many. A prime, so that it meets every column of a flat list. */
const STRIDE = 101;
/** If the estimate is this close to the limit, the exact length is counted. */
const MARGIN = MAX_JSON / 50;

/** Throws the `RangeError` for a capture or a trace that is too long for a string. */
export function refuseJson(what: string): never {
  throw new RangeError(
    `The ${what} is over the 512 MB limit of JSON. Lower the profiler's frames, spans or slowest option`,
  );
}

/** Whether `JSON.stringify(value)` would fit in a string. It keeps no part of the value. */
export function fitsInJson(value: object): boolean {
  const estimate = jsonLength(value, STRIDE);
  return (Math.abs(estimate - MAX_JSON) < MARGIN ? jsonLength(value, 1) : estimate) <= MAX_JSON;
}

/** Exact if `stride` is 1. It stops counting once the length is clearly over the limit. */
export function jsonLength(root: object, stride: number): number {
  let length = 0;
  let next = 0;
  const add = (value: unknown): void => {
    if (length > MAX_JSON + MARGIN) return;
    if (typeof value !== 'object' || value === null) length += JSON.stringify(value).length;
    else if (!Array.isArray(value)) {
      const fields = value as Record<string, unknown>;
      length++;
      for (const key in fields) {
        length += key.length + 4;
        add(fields[key]);
      }
    } else {
      length += Math.max(value.length, 1) + 1;
      if (typeof value[0] !== 'number') value.forEach(add);
      else {
        for (; next < value.length; next += stride) length += stride * String(value[next]).length;
        next -= value.length;
      }
    }
  };
  add(root);
  return length;
}
