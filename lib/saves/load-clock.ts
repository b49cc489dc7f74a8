import { checkFunction, checkOptions } from '../checks/arguments.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { type GameClock, stateOf } from '../game-clock/game-clock.js';
import { type Builder, loadState } from '../game-clock/load-state.js';
import { OneShot } from '../game-clock/one-shot.js';
import { Repeat } from '../game-clock/repeat.js';
import { checkIdle } from '../game-clock/save-state.js';
import type { Task } from '../game-clock/task.js';
import type { ActionCall } from '../game-clock/timer-action.js';
import { FixedRateSteps } from '../loop/fixed-rate-steps.js';
import { type Action, actionTable, type Migrate } from './action.js';
import { checkSave } from './check-save.js';
import type { SavedClock, SavedTask } from './format.js';

/** Options of `loadClock`. */
export interface LoadClockOptions {
  /** Every action that the save's timers may call. Default none. */
  actions?: readonly Action<never>[];
  /**
   * Sees each saved timer that has an action, before names are looked up. It returns an action's call to use in its
   * place, `undefined` to keep it, or `false` to drop the timer. The timer keeps its times, key and place in a tie.
   */
  migrate?: Migrate;
}

const BUILDER: Builder = {
  addChild: (parent: ClockState, name: string): ClockState =>
    stateOf((parent.owner as GameClock).child({ name })),
  restoreTask(
    clock: ClockState,
    record: SavedTask,
    work: ActionCall | null | false,
    living: Task | undefined,
  ): void {
    if (work === false) return;
    if (record.type === 'after') OneShot.restore(clock, record, work);
    else if (record.type === 'every') Repeat.restore(clock, record, work);
    else FixedRateSteps.restoreSystem(clock, record, living);
  },
};

/**
 * Puts a clock and its named descendants in the state that `saveClock` returned, in this process or another. It replaces
 * what a save holds, with no `fireOnCancel` calls. A named child is reused, made or disposed as the save requires.
 * All else on those clocks goes on, with the time that it had left.
 *
 * Throws a `TypeError` or `RangeError`, and changes nothing, if the save is damaged, too large, from a newer format
 * or calls an unknown action. Also throws, and changes nothing, if `migrate` throws, if the clock is disposed, and while
 * its tree is moving.
 *
 * @example
 * loadClock(loop.clock, JSON.parse(text), { actions: [poison, respawn] });
 */
export function loadClock(clock: GameClock, saved: SavedClock, options: LoadClockOptions = {}): void {
  const node = checkIdle(stateOf(clock), 'loadClock').unlessFollowing();
  const { actions = [], migrate } = checkOptions(options, ['actions', 'migrate']);
  if (migrate !== undefined) checkFunction('migrate', migrate);
  const state = checkSave(saved, { actions: actionTable(actions), migrate }, node.depth);
  // `migrate` is user code, and may have disposed the clock.
  loadState(checkIdle(node, 'loadClock'), state, BUILDER);
}
