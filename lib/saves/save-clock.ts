import { checkBoolean, checkOptions } from '../checks/arguments.js';
import { type GameClock, stateOf } from '../game-clock/game-clock.js';
import { checkIdle, saveState } from '../game-clock/save-state.js';
import { FORMAT, type SavedClock, VERSION } from './format.js';

/** Options of `saveClock`. */
export interface SaveClockOptions {
  /** Leaves out what a save cannot hold, instead of throwing. Default false. */
  skipUnsaved?: boolean;
}

/**
 * Returns the state of a clock and its named descendants as plain data that survives JSON: their times, speeds and
 * pauses, their timers that have an action or null, and their named fixed-rate systems. It changes nothing.
 *
 * Throws an error that names anything which would be lost, such as a tween or a timer with a plain function. Also
 * throws if the clock is disposed, and while its tree is moving.
 *
 * @example
 * loop.clock.after(5000, null, { key: 'fireball' });
 * localStorage.setItem('clock', JSON.stringify(saveClock(loop.clock)));
 */
export function saveClock(clock: GameClock, options: SaveClockOptions = {}): SavedClock {
  const node = checkIdle(stateOf(clock), 'saveClock');
  const { skipUnsaved = false } = checkOptions(options, ['skipUnsaved']);
  return { format: FORMAT, version: VERSION, ...saveState(node, checkBoolean('skipUnsaved', skipUnsaved)) };
}
