import { MAX_TIME } from '../base/max-time.js';
import { badType, checkBetween } from '../checks/arguments.js';
import type { CallbackList } from './callback-list.js';
import { follow } from './follow.js';
import { type GameClock, stateOf } from './game-clock.js';

/** What `GameLoop.follow` can follow, such as a `SyncedClock`. */
export interface FollowSource {
  /** Milliseconds. It may stand still, jump and go back. */
  now(): number;
  /** While this is false, `now` is not read. */
  readonly ready?: boolean;
}

/** Makes a child of `root` whose time is that of `source`. `beforeAdvance` runs with the length of each coming advance. */
export function childFollowing(
  root: GameClock,
  source: FollowSource,
  beforeAdvance: CallbackList<number>,
  maxGap: number,
): GameClock {
  if (typeof source?.now !== 'function') badType('source', 'an object with a now() method', source);
  const read = (): number | undefined =>
    source.ready === false ? undefined : checkBetween('source.now()', source.now(), -MAX_TIME, MAX_TIME);
  const start = read();
  const clock = root.child({ start, timeScale: 0 });
  follow(stateOf(clock), read, start, beforeAdvance, maxGap);
  return clock;
}
