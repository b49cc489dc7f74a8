import { MAX_TIME } from '../base/max-time.js';
import { badNumber, checkBetween, checkOptions, checkSignal } from '../checks/arguments.js';
import { type GameClock, stateOf } from '../game-clock/game-clock.js';
import { MIN_DELAY } from '../game-clock/precision.js';
import { TaskHandle } from '../game-clock/task.js';
import { building } from './motion-task.js';
import { parseValues } from './parse-values.js';
import { nextRank, register, takeProperty, unregister } from './property-owners.js';
import { RunningTween } from './running-tween.js';
import { checkGoal, MAX_DISTANCE, SpringCurve, SpringTrack } from './spring-track.js';
import { Claim, type Part, type Track, tracksOf } from './track.js';
import { TweenTiming } from './tween-timing.js';
import type { StartValues, TweenTarget, TweenValues } from './value-types.js';

/** Options of `spring`. */
export interface SpringOptions<Target = never> {
  /** About how long it takes to reach the goal, in milliseconds: the period of the spring without damping. At least 0.001. */
  duration: number;
  /** From 0, which does not overshoot from rest, to below 1. The damping ratio is `1 - bounce`. Default 0. */
  bounce?: number;
  /** The velocity at the start, in units per millisecond and in the shape of the values. Default 0. */
  velocity?: StartValues<Target>;
  /** Cancels the spring. */
  signal?: AbortSignal;
}

/**
 * Numbers that follow a goal. It is active from its start or a `retarget`, until it settles, is stopped or loses all its
 * properties. `await` waits for its `finished`, which is true if it settles.
 */
export class Spring<Target = object> extends TaskHandle {
  readonly #spring: RunningSpring;

  /** @internal */
  constructor(spring: RunningSpring) {
    super(spring);
    this.#spring = spring;
  }

  /**
   * Gives some of its properties a new goal, and keeps their velocity. It takes them back from any other motion.
   * A spring that has stopped starts from the target's present values. The same goal again does not keep it from settling.
   * Returns false, and does nothing, after `cancel`, its signal's abort or its clock's disposal. Throws as `spring`
   * does, and for a property that the spring was not made with.
   */
  retarget(values: TweenValues<Target>): boolean {
    return this.#spring.retarget(values);
  }

  /** Brings the target to this instant and ends the spring for good. Returns whether it was active. */
  override cancel(): boolean {
    return this.#spring.close();
  }
}

/**
 * Pulls numeric properties of `target` toward `values`, on the time of `clock`. The path is the same at any frame
 * rate. The values may be nested, and may be `to.angle` or `to.offset`. The spring takes its properties over from
 * any other motion, and follows a rewind as far back as its last new goal.
 *
 * It settles exactly on the goal once at most a 100,000th of the motion is left. With no bounce, that takes 2.3 times
 * `duration`. A settled spring costs nothing in a frame, and its clock does not keep it in memory.
 *
 * Throws a `TypeError` or `RangeError` for a bad argument, a property that is no finite number or a goal that is more
 * than 1e100 away, and an `Error` if the clock is disposed.
 *
 * @example
 * const camera = spring(clock, view, { x: 100 }, { duration: 400 });
 * camera.retarget({ x: 250 });
 */
export function spring<Target extends object>(
  clock: GameClock,
  target: TweenTarget<Target>,
  values: TweenValues<NoInfer<Target>>,
  options: SpringOptions<NoInfer<Target>>,
): Spring<Target> {
  const state = stateOf(clock);
  checkOptions(options, ['duration', 'bounce', 'velocity', 'signal']);
  const { duration, bounce = 0, velocity } = options;
  checkBetween('duration', duration, MIN_DELAY, MAX_TIME);
  if (typeof bounce !== 'number' || !(bounce >= 0 && bounce < 1))
    badNumber('bounce', 'a number from 0 to below 1', bounce);
  const signal = checkSignal(options.signal);
  const curve = new SpringCurve(bounce);
  const timing = new TweenTiming({ duration: duration * curve.settleTime });
  const part = parseValues(state, target, values, velocity, (goal, given = 0) => {
    const perMs = given === 0 ? 0 : checkBetween(goal.name('velocity'), given, -MAX_DISTANCE, MAX_DISTANCE);
    return new SpringTrack(checkGoal(goal), curve, perMs * timing.duration);
  });
  const running = new RunningSpring(state, timing, part);
  running.signal = signal;
  running.begin(signal);
  return new Spring(running);
}

/**
 * A spring. From each goal until it has settled, it runs as a tween whose tracks follow the spring's curve. It keeps
 * its tracks when that run ends, so that `retarget` can start another. Between runs it holds no property.
 */
class RunningSpring extends RunningTween {
  signal: AbortSignal | undefined = undefined;
  /** Made by the first `retarget`. */
  private tracksByObject: Map<object, Map<string, SpringTrack>> | undefined = undefined;

  override get kind(): 'spring' {
    return 'spring';
  }

  /** Whether it can no longer be retargeted. */
  get closed(): boolean {
    return this.target === undefined || this.clock.disposed || this.signal?.aborted === true;
  }

  override rankOf(track: SpringTrack): number {
    return track.rank;
  }

  /** Ends it for good. Returns whether it was active. */
  close(): boolean {
    try {
      return this.cancel();
    } finally {
      this.tracksByObject = undefined;
      super.release();
      this.label?.ended();
    }
  }

  /** Returns false if the spring is closed. If it refuses `values`, it has changed nothing. */
  retarget(values: unknown): boolean {
    if (this.closed) return false;
    const parsed = parseValues(this.clock, (this.target as Part).object, values);
    if (this.closed || building.forLoad) return !this.closed;
    const goals = tracksOf(parsed).map((goal): [SpringTrack, Track] => [
      this.trackFor(checkGoal(goal)),
      goal,
    ]);
    this.clock.collectErrors(() => {
      const rank = nextRank();
      // Ignoring the goal that it already has lets it settle even if this is called in every frame.
      const changes = goals.filter(([track, goal]) => !this.closed && this.prepare(track, goal, rank));
      if (changes.length > 0 && !this.closed) this.aimAt(changes);
    });
    return true;
  }

  protected override reachedEnd(): void {
    this.clock.guard(() => {
      for (const track of tracksOf<SpringTrack>(this.target))
        if (track.claim === Claim.Held) track.restsAt = track.part.object[track.key];
    });
  }

  protected override release(): void {
    if (this.target?.mover !== undefined) unregister(this.target);
    for (const track of tracksOf<SpringTrack>(this.target)) track.claim = Claim.Lost;
    this.trackCount = 0;
  }

  /** Makes `goal` start where the property is at this instant. Returns whether the spring has to change its path. */
  private prepare(track: SpringTrack, goal: Track, rank: number): boolean {
    track.rank = rank;
    if (track.claim === Claim.Held) {
      // The target still holds the value of the last frame.
      goal.startFrom(track.valueAt(this.progress), this.goalOf(track));
      return !track.leadsTo(goal);
    }
    const base = takeProperty(track, false);
    goal.startFrom(goal.read(), base);
    return !(goal.to === track.to && (goal.from === track.restsAt || goal.from === goal.to));
  }

  private aimAt(changes: [SpringTrack, Track][]): void {
    const progress = this.active ? this.progress : 1;
    if (!this.active) {
      this.start();
      this.cancelOn(this.signal);
      register(this.target as Part, this);
    }
    for (const track of tracksOf<SpringTrack>(this.target))
      track.restartAt(track.claim === Claim.Held ? progress : 1);
    for (const [track, goal] of changes) {
      track.aimAt(goal);
      if (track.claim !== Claim.Lost || !this.active) continue;
      track.claim = Claim.Waiting;
      this.trackCount++;
      takeProperty(track);
    }
    if (this.active) this.restart();
  }

  private trackFor(goal: Track): SpringTrack {
    if (this.tracksByObject === undefined) {
      const index = new Map<object, Map<string, SpringTrack>>();
      for (const each of tracksOf<SpringTrack>(this.target))
        index.set(each.part.object, (index.get(each.part.object) ?? new Map()).set(each.key, each));
      this.tracksByObject = index;
    }
    const track = this.tracksByObject.get(goal.part.object)?.get(goal.key);
    if (track === undefined) throw new TypeError(`${goal.name('values')} is not a property of this spring`);
    return track;
  }
}
