// A clock that takes its time from a source. The rest of the clock knows nothing of this file.
import { MAX_TIME } from '../base/max-time.js';
import { checkBetween, checkMethods } from '../checks/arguments.js';
import { isWallTime } from '../platform/interval.js';
import type { CallbackList } from './callback-list.js';
import type { ClockState } from './clock-state.js';
import { applyPause, type GameClock, MAX_SCALE, stateOf } from './game-clock.js';
import { jump, rewind, step } from './moves.js';
import { TOLERANCE } from './precision.js';
import { Listener } from './task.js';

/** What `GameLoop.follow` can follow, such as a `SyncedClock`. */
export interface FollowSource {
  /** Milliseconds. It may stand still, jump and go back. */
  now(): number;
  /** While this is false, `now` is not read. */
  readonly ready?: boolean;
  /**
   * For a song that loops: the position, in milliseconds, at which it goes on from `loopStart`. All that is on the clock
   * then runs on through the loop point. `now` may start again there, or keep counting. Default: no loop.
   */
  readonly loopEnd?: number | undefined;
  /** Milliseconds. Default 0. */
  readonly loopStart?: number | undefined;
}

/** Milliseconds by which a song's position may be off, because it moves in steps. A larger difference is a seek. */
const LOOP_TOLERANCE = 300;

/** The followed clocks that are still at the time of their save. Each function gives the distance to the source. */
const backlogs = new WeakMap<ClockState, () => number>();

function backlogOf(clock: ClockState | undefined): number {
  if (clock === undefined) return 0;
  return backlogs.get(clock)?.() ?? clock.time.travelIn(backlogOf(clock.parent));
}

function endBacklog(clock: ClockState): boolean {
  if (!backlogs.delete(clock)) return false;
  if (![...(clock.parent?.children ?? [])].some((each) => backlogs.has(each)))
    clock.tree.backlogOf = undefined;
  return true;
}

/**
 * Makes a child of `root` whose time is that of `source`. `beforeAdvance` runs with what is left of each coming advance.
 *
 * The child gets the scale that takes it to the source's time in that advance. So its timers fire in time order with
 * those of the whole tree.
 */
export function childFollowing(
  root: GameClock,
  source: FollowSource,
  beforeAdvance: CallbackList<number>,
  maxGap: number,
): GameClock {
  checkMethods('source', source, ['now'], 'an object with a now() method');
  let loopEnd = Infinity;
  let loopLength = Infinity;
  const read = (): number | undefined => {
    if (source.ready === false) return undefined;
    const now = checkBetween('source.now()', source.now(), -MAX_TIME, MAX_TIME);
    const { loopStart = 0, loopEnd: end = Infinity } = source;
    checkBetween('source.loopStart', loopStart, -MAX_TIME, MAX_TIME);
    loopEnd = checkBetween('source.loopEnd', end, loopStart + 1, Infinity);
    loopLength = loopEnd - loopStart;
    return now < loopEnd ? now : loopStart + ((now - loopStart) % loopLength);
  };
  let target = read();
  /** How fast the source went in the latest advance. */
  let speed = 0;
  const child = root.child({ start: target, timeScale: 0 });
  const clock = stateOf(child);
  const { time } = clock;
  time.start = -MAX_TIME;
  clock.lock = 'This clock follows a source, so only a child of it can be paused, scaled, stepped or rewound';

  const setScale = (scale: number): void => clock.changeSpeed((map) => map.rampTo(scale, 0));
  const jumpTo = (now: number): void =>
    jump(clock, (each): boolean => {
      if (each === clock) time.setTo(now);
      return each === clock;
    });

  /** Passes the loop point as often as the song has, in `delta` on its way to `position`. Gives the time to go to. */
  const passLoopPoint = (position: number, delta: number): number => {
    const missing = clock.now + delta - position;
    const loops = Math.round(missing / loopLength);
    const isSeek = Math.abs(missing - loops * loopLength) > LOOP_TOLERANCE + delta / 2;
    if (loops === 0 || isSeek || position === clock.now || position < loopEnd - loopLength) return position;
    // An estimated position passed the loop point a little early.
    if (loops < 0) return clock.now;
    step(clock, Math.max(loopEnd - clock.now, 0), delta > maxGap);
    if (!clock.disposed) jumpTo(clock.now - loops * loopLength);
    return position;
  };

  // After a load, the clock catches up with the source in the next frame.
  clock.onLoad = (): void => {
    time.start = -MAX_TIME;
    clock.paused = false;
    applyPause(clock);
    clock.changeSpeed((map) => map.endEffects());
    speed = 0;
    setScale(0);
    // A timer that the game sets before the next frame counts from the source's time, and not from the save's.
    backlogs.set(clock, (): number => Math.max((read() ?? clock.now) - clock.now, 0));
    clock.tree.backlogOf = backlogOf;
  };
  new Listener(clock, beforeAdvance, (delta: number): void => {
    const wasReady = target !== undefined;
    setScale(0); // The clock stands still if the source throws.
    speed = 0;
    time.map.stopAt(Infinity);
    target = read();
    if (target === undefined) return;
    // A jump would move the loaded deadlines.
    if (!endBacklog(clock) && !wasReady) jumpTo(target);
    if (loopEnd < Infinity) target = passLoopPoint(target, delta);
    if (clock.disposed) return;
    const distance = target - clock.now;
    const span = delta * stateOf(root).speed;
    const madeEarly = clock.tree.begunEarly ? stateOf(root).delta : 0;
    const isGap = distance > Math.max(maxGap, delta);
    // A song that goes back plays its beats again. A wall clock that is set back must not pay anything twice.
    if (distance < -TOLERANCE) rewind(clock, -distance, isWallTime(target) ? 'once' : 'carry');
    else if (isGap || distance > span * MAX_SCALE) step(clock, distance, isGap);
    else if (distance > 0) {
      // Do not pass the source's time, even if the parent is stepped or sped up later in this frame.
      time.map.stopAt(target);
      setScale(distance / span);
      speed = distance / (span + madeEarly);
    }
  });
  // Scaling rounds the time. This makes it exact, and keeps the clock there until the source is read again.
  new Listener(clock, clock.tree.afterAdvance, (): void => {
    if (target === undefined || Math.abs(target - clock.now) > TOLERANCE) return;
    time.stepTo(target);
    setScale(speed);
    time.map.stopAt(target);
  });
  return child;
}
