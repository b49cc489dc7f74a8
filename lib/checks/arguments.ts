const MAX_SHOWN = 60;

/** Escapes the characters that a terminal treats as commands: control codes, line breaks and text direction marks. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu,
    (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** As `printable`, but keeps the text's lines. */
export function printableLines(text: string): string {
  return text.split(/\r?\n/).map(printable).join('\n');
}

/** A short form of a value for an error message, safe to print in a terminal. */
export function show(value: unknown): string {
  if (typeof value === 'string')
    return printable(JSON.stringify(value.length > MAX_SHOWN ? `${value.slice(0, MAX_SHOWN)}…` : value));
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return 'an array';
  return isObject(value) ? 'an object' : printable(String(value));
}

/** The way to a nested value, such as `data.units[3]`, safe to print in a terminal. */
export function showPath(root: string, keys: readonly unknown[]): string {
  const step = (key: unknown): string =>
    typeof key === 'string' && /^\w{1,60}$/.test(key) ? `.${key}` : `[${show(key)}]`;
  return root + keys.map(step).join('');
}

/** Throws for an argument of the wrong type. */
export function badType(name: string, expected: string, value: unknown): never {
  throw new TypeError(`${name} must be ${expected}, got ${show(value)}`);
}

/** Throws a `RangeError` for a number that is not as expected, and a `TypeError` for anything else. */
export function badNumber(name: string, expected: string, value: unknown): never {
  if (typeof value !== 'number') badType(name, expected, value);
  throw new RangeError(`${name} must be ${expected}, got ${show(value)}`);
}

/** Any number but NaN. */
export function checkNumber(name: string, value: unknown): number {
  return typeof value === 'number' && !Number.isNaN(value) ? value : badNumber(name, 'a number', value);
}

export function checkFinite(name: string, value: unknown): number {
  return Number.isFinite(value) ? (value as number) : badNumber(name, 'a finite number', value);
}

/** From 0 to `Infinity`. */
export function checkNonNegative(name: string, value: unknown): number {
  return typeof value === 'number' && value >= 0 ? value : badNumber(name, 'a number of at least 0', value);
}

export function checkFiniteNonNegative(name: string, value: unknown): number {
  if (typeof value === 'number' && value >= 0 && value < Infinity) return value;
  return badNumber(name, 'a finite number of at least 0', value);
}

/** Above 0, up to `Infinity`. */
export function checkPositive(name: string, value: unknown): number {
  return typeof value === 'number' && value > 0 ? value : badNumber(name, 'a number above 0', value);
}

export function checkBetween(name: string, value: unknown, min: number, max: number): number {
  if (typeof value === 'number' && value >= min && value <= max) return value;
  return badNumber(name, `a number from ${min} to ${max}`, value);
}

/** A whole number from `min` to `max`. With no `max`, `Infinity` passes too. */
export function checkInteger(name: string, value: unknown, min: number, max: number = Infinity): number {
  if (typeof value === 'number' && value >= min && value <= max && Math.floor(value) === value) return value;
  const range = max < Infinity ? `from ${min} to ${max}` : `of at least ${min}`;
  return badNumber(name, `a whole number ${range}`, value);
}

export function checkBoolean(name: string, value: unknown): boolean {
  return typeof value === 'boolean' ? value : badType(name, 'true or false', value);
}

export function checkString(name: string, value: unknown): string {
  return typeof value === 'string' ? value : badType(name, 'a string', value);
}

export function checkFunction<F>(name: string, value: F): F {
  return typeof value === 'function' ? value : badType(name, 'a function', value);
}

export function checkOneOf<T extends string>(name: string, value: T, choices: readonly T[]): T {
  if (choices.includes(value)) return value;
  const expected = `one of ${choices.map(show).join(', ')}`;
  if (typeof value !== 'string') badType(name, expected, value);
  throw new RangeError(`${name} must be ${expected}, got ${show(value)}`);
}

/** An `AbortSignal` of any realm, or none. */
export function checkSignal(value: AbortSignal | undefined): AbortSignal | undefined {
  const valid = typeof value?.aborted === 'boolean' && typeof value.addEventListener === 'function';
  return value === undefined || valid ? value : badType('signal', 'an AbortSignal', value);
}

/** An object with no keys but the `known` ones, so that a misspelt option cannot pass unnoticed. */
export function checkOptions<T extends object>(options: T, known: readonly (keyof T & string)[]): T {
  if (!isObject(options as unknown) || Array.isArray(options)) badType('options', 'an object', options);
  for (const key in options) {
    if (!known.includes(key))
      throw new TypeError(`Unknown option ${show(key)}; expected ${known.join(', ')}`);
  }
  return options;
}

/** Like `checkOptions`, but returns a copy that is safe to spread: it also has the options that were inherited. */
export function copyOptions<T extends object>(options: T, known: readonly (keyof T & string)[]): T {
  checkOptions(options, known);
  return Object.fromEntries(known.map((key) => [key, options[key]])) as T;
}

export type Fields = Record<string, unknown>;

/** False for null and for a function. */
export function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null;
}

/** The signal of options that have no other key. */
export function signalOf(options: { signal?: AbortSignal }): AbortSignal | undefined {
  return checkSignal(checkOptions(options, ['signal']).signal);
}

/** An object that has a function under each of these keys. */
export function checkMethods<T>(name: string, value: T, keys: readonly (keyof T)[], expected: string): T {
  return keys.every((key) => typeof value?.[key] === 'function') ? value : badType(name, expected, value);
}

/** Whether `value` is an object of any realm that is not an instance of a class. */
export function isPlainObject(value: unknown): value is Fields {
  if (!isObject(value)) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** The message of something that was thrown, safe to print in a terminal. */
export function messageOf(error: unknown): string {
  return printableLines(String(error instanceof Error ? error.message : error));
}

/** Also accepts a promise from another realm, such as an Electron preload script. */
export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | null)?.then === 'function';
}
