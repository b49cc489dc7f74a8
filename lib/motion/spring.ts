import { MAX_TIME } from '../base/max-time.js';
import { badNumber, checkBetween, checkOptions, checkSignal } from '../checks/arguments.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { type GameClock, stateOf } from '../game-clock/game-clock.js';
import { MIN_DELAY } from '../game-clock/precision.js';
import { TaskHandle, TimelessTask } from '../game-clock/task.js';
import { parseValues } from './parse-values.js';
import { RunningTween } from './running-tween.js';
import { checkGoal, SpringCurve, SpringTrack } from './spring-track.js';
import { Claim, type Part, type Track } from './track.js';
import { TweenTiming } from './tween-timing.js';
import type { StartValues, TweenTarget, TweenValues } from './value-types.js';

/** Options of `spring`. */
export interface SpringOptions<Target = never> {
  /** About how long it takes to reach the goal, in milliseconds: the period of the spring without damping. */
  duration: number;
  /** From 0, which does not overshoot, to below 1, which would swing for ever. Default 0. */
  bounce?: number;
  /** The velocity at the start, in units per millisecond and in the shape of the values. Default 0. */
  velocity?: StartValues<Target>;
  /** Cancels the spring. */
  signal?: AbortSignal;
}

/** Numbers that follow a goal. */
export interface Spring<Target = object> extends Disposable {
  /** True while it moves: from its start or a `retarget`, until it settles or is cancelled. */
  readonly active: boolean;
  /** Resolves with true when it settles, and with false when it is cancelled. Each new start has a new promise. */
  readonly finished: Promise<boolean>;
  /**
   * Gives some of its properties a new goal, and keeps their velocity. Returns false, and does nothing, if the spring
   * was cancelled. Throws as `spring` does, and for a property that the spring was not made with.
   */
  retarget(values: TweenValues<Target>): boolean;
  /** Brings the target to this instant and ends the spring for good. Returns whether it was active. */
  cancel(): boolean;
  /** The same as `cancel`, with no result. */
  dispose(): void;
}

class SpringHandle extends TaskHandle {
  readonly #spring: RunningSpring;

  constructor(spring: RunningSpring) {
    super(spring);
    this.#spring = spring;
  }

  retarget(values: unknown): boolean {
    return this.#spring.retarget(values);
  }
}

/**
 * Pulls numeric properties of `target` toward `values`, on the time of `clock`. The path is the same at any frame
 * rate, and ends exactly on the goal. The spring takes its properties over from any tween or other spring.
 *
 * Throws a `TypeError` or `RangeError` for a bad argument or a property that is no finite number, and an
 * `Error` if the clock is disposed.
 *
 * @example
 * const camera = spring(clock, view, { x: 100 }, { duration: 400 });
 * camera.retarget({ x: 250 });
 */
export function spring<Target extends object>(
  clock: GameClock,
  target: Target,
  values: TweenValues<NoInfer<Target>>,
  options: SpringOptions<NoInfer<Target>>,
): Spring<Target>;
/** The same, for a target whose type is `this` or a type parameter. */
export function spring<Target extends object>(
  clock: GameClock,
  target: TweenTarget<Target>,
  values: TweenValues<NoInfer<Target>>,
  options: SpringOptions<NoInfer<Target>>,
): Spring<Target>;
export function spring(
  clock: GameClock,
  target: object,
  values: object,
  options: SpringOptions<unknown>,
): Spring {
  const state = stateOf(clock);
  const {
    duration,
    bounce = 0,
    velocity,
  } = checkOptions(options, ['duration', 'bounce', 'velocity', 'signal']);
  checkBetween('duration', duration, MIN_DELAY, MAX_TIME);
  if (typeof bounce !== 'number' || !(bounce >= 0 && bounce < 1))
    badNumber('bounce', 'a number from 0 to below 1', bounce);
  const signal = checkSignal(options.signal);
  const curve = new SpringCurve(bounce);
  const timing = new TweenTiming({ duration: duration * curve.settleTime });
  const part = parseValues(
    target,
    values,
    velocity,
    (goal, given) => new SpringTrack(checkGoal(goal), curve, given, timing.duration),
  );
  const running = new RunningSpring(state, part, timing, signal);
  running.begin(0, signal);
  return new SpringHandle(running);
}

/**
 * Lasts until its clock is cleared or disposed. The springs of a clock share one, and learn from it that they were
 * ended while they were settled. The clock does not hold settled springs, because it would keep their targets alive.
 */
class ClearMarker extends TimelessTask {
  constructor(clock: ClockState) {
    super(clock);
    this.start();
  }

  override get description(): undefined {
    return undefined;
  }
}

const markers = new WeakMap<ClockState, ClearMarker>();

function markerOf(clock: ClockState): ClearMarker {
  let marker = markers.get(clock);
  if (!marker?.active) {
    marker = new ClearMarker(clock);
    markers.set(clock, marker);
  }
  return marker;
}

/**
 * A spring. From each goal until it has settled, it runs as a tween whose tracks follow the spring's curve. It keeps
 * its properties when that run completes, so that `retarget` can start another.
 */
class RunningSpring extends RunningTween {
  private readonly marker: ClearMarker;
  private readonly signal: AbortSignal | undefined;
  /** Made by the first `retarget`. */
  private tracksByObject: Map<object, Map<string, SpringTrack>> | undefined = undefined;

  /** Throws if the clock is disposed or the tree is full. */
  constructor(clock: ClockState, target: Part, timing: TweenTiming, signal: AbortSignal | undefined) {
    super(clock, target, timing, undefined, undefined);
    this.marker = markerOf(clock);
    this.signal = signal;
  }

  override get description(): string {
    return 'a spring';
  }

  override cancel(): boolean {
    if (this.active) return super.cancel();
    this.abort();
    return false;
  }

  /** Stops where it is, as if it had settled there, so that `retarget` can start it again. */
  override beforeLoad(): void {
    for (const track of this.tracks()) track.restsAt = Number.NaN;
    this.leaveTable();
    this.end(false);
  }

  override abandon(): boolean {
    const { ended } = this;
    this.abort();
    return !ended;
  }

  /** Returns false if the spring has ended. If it throws, it has changed nothing. */
  retarget(values: unknown): boolean {
    if (this.ended) return false;
    const parsed = parseValues((this.target as Part).object, values);
    if (this.ended) return false;
    const progress = this.active ? this.progress : 1;
    const changes: [SpringTrack, Track][] = [];
    for (let each = parsed.tracks; each !== undefined; each = each.next) {
      const goal = checkGoal(each);
      const track = this.trackFor(goal);
      // While it moves, the target holds the value of the last frame. Once it has settled, the game may move the target.
      if (this.active) goal.startFrom(track.valueAt(progress));
      const isAtRest = goal.to === track.to && (goal.from === track.restsAt || goal.from === goal.to);
      const changed = this.active && progress < 1 ? !track.leadsTo(goal) : !isAtRest;
      if (changed && track.claim === Claim.Held) changes.push([track, goal]);
    }
    // Ignoring the goal that it already has lets it settle even if this is called in every frame.
    if (changes.length > 0) this.aimAt(changes, progress);
    return true;
  }

  protected override reachedEnd(): void {
    this.clock.guard(() => {
      for (const track of this.tracks()) track.restsAt = track.part.object[track.key];
    });
  }

  protected override release(completed: boolean): void {
    if (completed) return;
    this.tracksByObject = undefined;
    super.release(completed);
  }

  private get ended(): boolean {
    return (
      this.target === undefined || (!this.active && (!this.marker.active || this.signal?.aborted === true))
    );
  }

  private aimAt(changes: [SpringTrack, Track][], progress: number): void {
    const settled = !this.active;
    if (settled) {
      this.start();
      this.cancelOn(this.signal);
    }
    for (const track of this.tracks()) {
      track.restartAt(progress);
      // The game may have moved a property that gets no new goal. It then returns to its goal, and does not jump there.
      const present = settled && track.claim === Claim.Held ? track.part.object[track.key] : undefined;
      if (Number.isFinite(present)) track.startFrom(present as number);
    }
    for (const [track, goal] of changes) track.aimAt(goal);
    this.restart();
  }

  private tracks(): SpringTrack[] {
    const tracks: SpringTrack[] = [];
    for (let track = this.target?.tracks; track !== undefined; track = track.next)
      tracks.push(track as SpringTrack);
    return tracks;
  }

  private trackFor(goal: Track): SpringTrack {
    this.tracksByObject ??= indexByObject(this.tracks());
    const track = this.tracksByObject.get(goal.part.object)?.get(goal.key);
    if (track === undefined) throw new TypeError(`${goal.name('values')} is not a property of this spring`);
    return track;
  }
}

function indexByObject(tracks: SpringTrack[]): Map<object, Map<string, SpringTrack>> {
  const index = new Map<object, Map<string, SpringTrack>>();
  for (const track of tracks) {
    const { object } = track.part;
    index.set(object, (index.get(object) ?? new Map()).set(track.key, track));
  }
  return index;
}
