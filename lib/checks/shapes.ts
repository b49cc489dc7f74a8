// Checks the shape of stored data. A path such as `frames[3].end` is put together only as an error passes up.
import { badType, checkBetween, checkInteger, isObject, show } from './arguments.js';

/** Throws for a wrong `value`, with a message that begins with `name`. The checks of arguments are such functions. */
export type Check = (name: string, value: unknown) => unknown;

export function is(expected: string, test: (value: unknown) => boolean): Check {
  return (name, value) => test(value) || badType(name, expected, value);
}

export const COUNT: Check = (name, value) => checkInteger(name, value, 0, Number.MAX_SAFE_INTEGER);
export const ARRAY = is('an array', Array.isArray);
export const OBJECT = is('an object', (value) => isObject(value) && !Array.isArray(value));

export function between(min: number, max: number = Number.MAX_VALUE): Check {
  return (name, value) => checkBetween(name, value, min, max);
}

export function orNull(check: Check): Check {
  return (name, value) => value === null || check(name, value);
}

export function optional(check: Check): Check {
  return (name, value) => value === undefined || check(name, value);
}

/** A flat list, in which the `checks` repeat. */
export function listOf(...checks: Check[]): Check {
  return (name, value) => {
    ARRAY(name, value);
    const list = value as unknown[];
    let at = 0;
    try {
      for (; at < list.length || at % checks.length > 0; at++) checks[at % checks.length]('', list[at]);
    } catch (error) {
      throw prefixed(`${name}[${at}]`, error);
    }
  };
}

/** An object with these fields. Others are ignored. */
export function objectOf(fields: Readonly<Record<string, Check>>): Check {
  const checks = Object.entries(fields);
  return (name, value) => {
    OBJECT(name, value);
    try {
      for (const [key, check] of checks) check(key, (value as Record<string, unknown>)[key]);
    } catch (error) {
      throw prefixed(`${name}.`, error);
    }
  };
}

/** An object with these fields and no others. */
export function closed(fields: Readonly<Record<string, Check>>): Check {
  const check = objectOf(fields);
  const keys = Object.keys(fields);
  return (name, value) => {
    OBJECT(name, value);
    checkKnown(name, value as object, keys);
    check(name, value);
  };
}

/** Refuses unknown fields, because a damaged name would otherwise pass for a field that was left out. */
export function checkKnown(name: string, object: object, known: readonly string[]): void {
  for (const key in object)
    if (!known.includes(key)) throw new TypeError(`${name} has the unknown field ${show(key)}`);
}

export function prefixed(prefix: string, error: unknown): unknown {
  if (error instanceof Error) error.message = prefix + error.message;
  return error;
}
