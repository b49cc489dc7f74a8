/** A timer's callback. `cancelled` is true only when `fireOnCancel` runs it. */
export type TimerCallback = (cancelled: boolean) => void;

/** A one-shot or repeating timer. Times are in its clock's milliseconds. */
export interface Timer extends Disposable {
  /** The delay, or for a repeat the period. */
  readonly duration: number;
  /** The time until it next fires, or 0 once it is no longer active. */
  readonly remaining: number;
  /** How much of `duration`, and of what `extend` has added, has passed, from 0 to 1. It is 1 once the timer is no longer active. */
  readonly progress: number;
  /** How many more times it will fire: 1 for a pending one-shot, and `Infinity` for a repeat with no `times`. */
  readonly timesLeft: number;
  /**
   * In the callback of a `'skip'` repeat: how many further fires this advance or step passes over, if the clock's
   * speed does not change. It is at most `timesLeft`. Between advances, and for other timers, it is 0.
   */
  readonly missed: number;
  /** The `key` that it was given, if any. */
  readonly key: string | undefined;
  /** The name of its action. Undefined for a timer with a plain function or null. */
  readonly action: string | undefined;
  /** The frozen data of its action, if it has any. */
  readonly data: unknown;
  /** Whether it will fire again. A paused timer is still active. */
  readonly active: boolean;
  /** Whether its own `pause` has stopped it. A paused clock does not show here. */
  readonly paused: boolean;
  /** Ends it. Returns whether it was active. */
  cancel(): boolean;
  /**
   * Starts it again from now, with `ms` as its duration. A one-shot may do so in its own callback. Returns
   * false if it has ended. Throws a `TypeError` or `RangeError` for a bad `ms`.
   */
  reschedule(ms: number): boolean;
  /**
   * Moves the next fire `ms` later, and a repeat's later fires with it. A negative `ms` moves it earlier, but not
   * before now; a repeat takes the rest off its later periods. `duration` stays. Returns false if it is not active.
   * Throws a `TypeError` or `RangeError` unless `ms` is finite, or if that rest is over 10,000 periods.
   */
  extend(ms: number): boolean;
  /** Stops `remaining` from counting down until `resume`. */
  pause(): void;
  /** Undoes `pause`. */
  resume(): void;
  /** The same as `cancel`, with no result. */
  dispose(): void;
}

/** The `progress` of a timer that `extend` has made longer by `extended`. A rewind can leave more than that whole time. */
export function progressOf({ remaining, duration }: Timer, extended: number): number {
  if (remaining === 0) return 1;
  return remaining < duration + extended ? 1 - remaining / (duration + extended) : 0;
}

/** Calls `onEnd` when a timer has ended, maybe at once and maybe while the clock is changing. Returns a function that stops that. */
export type EndWatch = (onEnd: (fired: boolean) => void) => () => void;

/** The parts of a `TimerAction`. */
export interface ActionCall {
  readonly name: string;
  /** `clock` and `timer` are the public objects, whose types this file cannot import. */
  readonly callback: (data: never, context: { clock: never; timer: never; cancelled: boolean }) => unknown;
  /** Frozen JSON data, or undefined. */
  readonly data: unknown;
}

/** The parts of a `TimerAction`. Undefined for any other value. */
export let callOf: (value: unknown) => ActionCall | undefined;

/** An action together with its data. Pass it to `after` or `every` in place of a callback, as often as you like. */
export class TimerAction {
  readonly #call: ActionCall;

  static {
    callOf = (value: unknown): ActionCall | undefined =>
      typeof value === 'object' && value !== null && #call in value ? value.#call : undefined;
  }

  /** @internal */
  constructor(call: ActionCall) {
    this.#call = call;
  }
}
