import {
  badNumber,
  badType,
  checkBoolean,
  checkNonNegative,
  checkOptions,
  checkSignal,
} from '../checks/arguments.js';

/** Milliseconds. It covers a timer that counts whole milliseconds and also wakes late. Most sleeps spin for far less. */
const DEFAULT_MAX_SPIN = 2;

/** Options of a blocking sleep. */
export interface SleepSyncOptions {
  /** The most milliseconds to spin before the deadline. 0 never spins, which saves CPU time and is less precise. Default 2. */
  maxSpin?: number;
}

/** Options of an async sleep. */
export interface SleepOptions extends SleepSyncOptions {
  /** Rejects the sleep with the signal's reason. */
  signal?: AbortSignal;
  /** Whether the sleep keeps the process alive. Default true. */
  ref?: boolean;
}

/** Where time comes from: `globalClock` in a game, a `ManualClock` in its tests. */
export interface TimeSource {
  /** Milliseconds. Never decreases. */
  now(): number;
  /** Resolves once `now() >= deadline`. */
  sleepUntil(deadline: number, options?: SleepOptions): Promise<void>;
  /** Returns once `now() >= deadline`. */
  sleepUntilSync(deadline: number, options?: SleepSyncOptions): void;
}

/** `SleepOptions`, checked and with defaults filled in. */
export interface SleepSettings {
  readonly maxSpin: number;
  readonly signal: AbortSignal | undefined;
  readonly ref: boolean;
}

const DEFAULTS: SleepSettings = { maxSpin: DEFAULT_MAX_SPIN, signal: undefined, ref: true };
const SLEEP_KEYS = ['signal', 'maxSpin', 'ref'] as const;
const SLEEP_SYNC_KEYS = ['maxSpin'] as const;

export function checkSleepOptions(options: SleepOptions | undefined): SleepSettings {
  if (options === undefined) return DEFAULTS;
  const { maxSpin = DEFAULT_MAX_SPIN, signal, ref = true } = checkOptions(options, SLEEP_KEYS);
  return {
    maxSpin: checkNonNegative('maxSpin', maxSpin),
    signal: checkSignal(signal),
    ref: checkBoolean('ref', ref),
  };
}

/** Returns `maxSpin`. */
export function checkSleepSyncOptions(options: SleepSyncOptions | undefined): number {
  if (options === undefined) return DEFAULT_MAX_SPIN;
  const { maxSpin = DEFAULT_MAX_SPIN } = checkOptions(options, SLEEP_SYNC_KEYS);
  return checkNonNegative('maxSpin', maxSpin);
}

export function checkSource(source: TimeSource): TimeSource {
  const methods = [source?.now, source?.sleepUntil, source?.sleepUntilSync];
  return methods.every((method) => typeof method === 'function')
    ? source
    : badType('source', 'a TimeSource', source);
}

/** Checks an argument of a blocking sleep. `Infinity` is refused, because nothing could end that sleep. */
export function checkReachable(name: string, value: unknown): number {
  return typeof value === 'number' && value < Infinity
    ? value
    : badNumber(name, 'a number below Infinity', value);
}
