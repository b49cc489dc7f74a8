import type { ClockState } from '../game-clock/clock-state.js';
import { TimelessTask } from '../game-clock/task.js';
import { parseValues } from './parse-values.js';
import { RunningTween } from './running-tween.js';
import { checkGoal, type SpringTrack } from './spring-track.js';
import { Claim, type Part, type Track } from './track.js';
import type { TweenTiming } from './tween-timing.js';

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
export class RunningSpring extends RunningTween {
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
