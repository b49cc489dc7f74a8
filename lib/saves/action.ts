import { badType, checkFunction, checkString, show } from '../checks/arguments.js';
import { TimerAction } from '../game-clock/callbacks.js';
import type { GameClock } from '../game-clock/game-clock.js';
import type { Motion } from '../game-clock/task.js';
import type { Timer } from '../game-clock/timer.js';
import { copyData } from './json-data.js';
import type { MotionLoader } from './motion-record.js';

/** What an action's callback gets, after its data. */
export interface ActionContext {
  /** The clock that owns the timer. */
  readonly clock: GameClock;
  /** The timer that is firing. */
  readonly timer: Timer;
  /** True only when `fireOnCancel` runs the action. */
  readonly cancelled: boolean;
}

/** What an action does. `data` is deeply frozen. */
export type ActionCallback<Data> = (data: Data, context: ActionContext) => void;

/** A callback with a name, which a save can refer to. Make one with `action`. */
export interface Action<Data = void> {
  /**
   * Returns what `after` and `every` take in place of a callback. `data` is copied and deeply frozen. Throws a
   * `TypeError` unless it is plain JSON data or left out, and a `RangeError` past 32 levels or 100,000 values.
   */
  (data: Data): TimerAction;
  /** The name that saves know it by. */
  readonly name: string;
}

/** A function that builds a tween, a spring or a timeline, with a name that a save can refer to. Make one with `motion`. */
export interface SavedMotion<Data = void, Built = Motion> {
  /**
   * Builds the motion on `clock` and returns it. A timeline is played. With a `key`, it is listed in `clock.motions`
   * and cancels the motion that had that key. `data` is checked as an action's is. Throws what the function throws,
   * and a `TypeError` if it returns anything but a motion on `clock`.
   */
  (clock: GameClock, data: Data, options?: { key?: string }): Built;
  /** The name that saves know it by. */
  readonly name: string;
}

/**
 * The `migrate` option of `loadClock`. It sees each saved timer that has an action, and each saved motion, before names
 * are looked up. `data` is deeply frozen. Return `undefined` to keep it, `false` to drop it, or a replacement: an action's
 * call for a timer, and `{ motion, data }` for a motion. A replacement keeps the times, the key and the place in a tie.
 * If it throws or returns anything else, nothing is loaded.
 */
export type Migrate = (timer: {
  readonly action: string;
  readonly data: unknown;
  readonly key: string | undefined;
}) => TimerAction | { readonly motion: SavedMotion<never>; readonly data?: unknown } | false | undefined;

/** What an action or a saved motion does. */
type Definition = ActionCallback<never> | MotionLoader;
export type ActionTable = ReadonlyMap<string, Definition>;

/** By the results of `action` and `motion`. */
export const definitions = new WeakMap<object, Definition>();

/**
 * Gives a callback a name, so that timers which call it can be saved. Nothing is registered: pass the result to
 * `loadClock`. Throws a `TypeError` for a bad argument.
 *
 * @example
 * const poison = action('poison', ({ target }: { target: number }) => hurt(target));
 * clock.every(1000, poison({ target: 7 }), { times: 5, key: 'poison' });
 */
export function action<Data = void>(name: string, callback: ActionCallback<Data>): Action<Data> {
  checkString('name', name);
  checkFunction('callback', callback);
  const dataName = `Action ${show(name)}: data`;
  const withData = (data: Data): TimerAction => new TimerAction(name, callback, copyData(dataName, data));
  definitions.set(withData, callback);
  return Object.defineProperty(withData, 'name', { value: name });
}

/** Throws a `TypeError` for anything but an array of actions, and a `RangeError` if two share a name. */
export function actionTable(actions: readonly (Action<never> | SavedMotion<never>)[]): ActionTable {
  if (!Array.isArray(actions)) badType('actions', 'an array', actions);
  const table = new Map<string, Definition>();
  for (const [index, each] of actions.entries()) {
    const callback =
      definitions.get(each) ?? badType(`actions[${index}]`, 'a result of action() or motion()', each);
    if ((table.get(each.name) ?? callback) !== callback)
      throw new RangeError(`actions has two different actions with the name ${show(each.name)}`);
    table.set(each.name, callback);
  }
  return table;
}
