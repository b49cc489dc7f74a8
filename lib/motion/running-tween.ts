import { MIN_DELAY, TOLERANCE } from '../game-clock/precision.js';
import type { Rewind, Task } from '../game-clock/task.js';
import { toUnbounded } from '../game-clock/timer-task.js';
import { building, MotionTask } from './motion-task.js';
import {
  cancelledSince,
  freeIfIdle,
  nextRank,
  register,
  takeProperty,
  takePropertyAgain,
  unregister,
} from './property-owners.js';
import { byName, type CopyValue, type TweenState } from './saved-state.js';
import { Claim, type Track, tracksOf } from './track.js';

/**
 * A tween. It wakes when its delay ends and again when it completes, so both happen at their exact times. In
 * between, its values are a function of the clock's time, so they follow a rewind. Its first leg begins at `origin`.
 */
export class RunningTween extends MotionTask {
  /** How many of its tracks have not lost their property. */
  protected trackCount = 0;
  /** It is `'waiting'` until it has its start values, `'ending'` during its last write, and `'resting'` once it has ended. */
  private phase: TweenState['phase'] = 'waiting';
  /** The elapsed time while it is paused or has ended, which is negative during the delay. */
  private pausedAt: number | undefined = undefined;

  get kind(): TweenState['kind'] {
    return 'tween';
  }

  get progress(): number {
    if (this.writes) {
      this.timing.elapsed = this.elapsed;
      this.timing.update();
    }
    return this.timing.progress;
  }

  get time(): number {
    return Math.max(this.timing.delay + this.elapsed, 0);
  }

  get paused(): boolean {
    return this.pausedAt !== undefined && this.active;
  }

  /** Throws if the clock is disposed or the tree is full. */
  begin(signal: AbortSignal | undefined, elapsed: number = 0): void {
    const { timing } = this;
    const delay = Math.max(timing.delay - elapsed, 0);
    const played = Math.min(Math.max(elapsed - timing.delay, 0), timing.total);
    const { lag } = this.clock;
    this.start(lag + (delay > 0 ? delay : timing.total - played));
    this.origin = this.clock.now + lag + delay - played;
    this.cancelOn(signal);
    building.started?.push(this);
    if (!this.active || building.forLoad) return;
    const { target } = this;
    const alone = target === undefined || register(target, this);
    let hasFrom = false;
    for (let track = target?.tracks; track !== undefined; track = track.next) {
      this.trackCount++;
      hasFrom ||= track.givenStart !== undefined;
      if (alone && delay === 0) track.claim = Claim.Held;
    }
    // With nothing to take over, no user code runs, and the start values that were read for the checks still hold.
    if (delay === 0 && alone) this.startMoving();
    else if (delay === 0) this.takeOverTarget();
    if (hasFrom) this.showGivenStarts();
    if (elapsed > timing.delay) this.clock.collectErrors(this.update.bind(this));
  }

  override fire(): void {
    if (this.phase === 'waiting') this.endDelay();
    else this.complete();
  }

  getState(copy: CopyValue): TweenState {
    const { kind, phase, rank, origin, timing } = this;
    const state: TweenState = {
      kind,
      phase,
      rank,
      origin: origin + 0,
      due: phase === 'moving' ? toUnbounded(Math.max(this.wakeTime, this.clock.now)) : null,
      delay: timing.delay + 0,
      duration: timing.duration + 0,
      properties: tracksOf(this.target).map((track) => track.getState(phase !== 'waiting', copy)),
    };
    if (this.paused && phase !== 'ending') state.pausedAt = this.elapsed + 0;
    return state;
  }

  setState(state: TweenState, standIn: Task): void {
    const { phase } = state;
    const tracks = tracksOf(this.target);
    const savedAs = byName(state.properties);
    for (const track of tracks) {
      const saved = savedAs(track.path);
      if (saved !== undefined) track.setState(saved);
      if (track.claim !== Claim.Lost) this.trackCount++;
    }
    this.timing.setDuration(state.duration);
    this.timing.delay = state.delay;
    this.rank = state.rank;
    this.origin = state.origin;
    this.pausedAt = state.pausedAt;
    if (phase === 'resting') {
      this.stop(true);
      return;
    }
    const expected = phase === 'waiting' ? this.origin : this.origin + this.timing.total;
    // The saved `due` keeps the original rounding. It is ignored if a newer version of the game builds other legs.
    const due = state.due !== null && Math.abs(state.due - expected) < MIN_DELAY ? state.due : expected;
    const { now } = this.clock;
    this.wakeInPlaceOf(standIn, this.paused ? Infinity : phase === 'ending' ? now : Math.max(due, now));
    if (this.target !== undefined) register(this.target, this);
    for (let part = this.target; part !== undefined; part = part.next)
      if (cancelledSince(part.object, this.rank)) this.abort();
    if (phase === 'waiting') return;
    for (const track of tracks) if (this.active && track.claim !== Claim.Lost) takePropertyAgain(track);
    if (this.active) this.startMoving();
  }

  override timeJumped(ms: number): void {
    this.origin += ms;
    if (this.table !== undefined) this.joinTable();
  }

  override rewound({ carryBack, before }: Rewind): void {
    if (this.paused) return;
    this.timeJumped(-carryBack(Math.min(this.origin, before), this.timing.cycle));
    if (this.phase === 'waiting') this.wakeAt(this.origin);
  }

  protected override get hearsRewinds(): boolean {
    return this.timing.times === Infinity;
  }

  override cancel(): boolean {
    if (!this.active) return false;
    this.clock.collectErrors(() => this.stop(false, this.writes));
    return true;
  }

  finish(): boolean {
    if (!this.active) return false;
    this.clock.collectErrors(() => {
      this.rank = nextRank();
      if (this.phase === 'waiting') this.endDelay();
      this.complete();
    });
    return true;
  }

  pause(): void {
    if (!this.active || this.paused || this.phase === 'ending') return;
    this.pausedAt = this.elapsed;
    this.leaveTable();
    this.wakeAt(Infinity);
    this.clock.collectErrors(() => this.update());
  }

  resume(): void {
    if (!this.paused) return;
    const { elapsed } = this;
    const { lag } = this.clock;
    this.pausedAt = undefined;
    this.origin = this.clock.now + lag - elapsed;
    this.wakeIn(lag + (this.writes ? this.timing.total : 0) - elapsed);
    if (this.writes) this.joinTable();
  }

  isMoving(): boolean {
    return this.elapsed < this.timing.total - TOLERANCE;
  }

  goalOf(track: Track): number | undefined {
    const { times, yoyo, lastProgress } = this.timing;
    if (!this.isMoving()) return undefined;
    // An endless yoyo has no end, but it keeps returning to its start.
    if (times === Infinity) return yoyo ? track.goalAt(0, true) : undefined;
    return track.goalAt(lastProgress, yoyo);
  }

  giveUp(track: Track): void {
    this.clock.collectErrors(() => {
      this.update();
      if (track.claim === Claim.Lost) return;
      track.claim = Claim.Lost;
      this.table?.skip(this, track);
      // A tween that has reached its end values still completes.
      const arrived = this.phase === 'ending' || (this.writes && !this.paused && !this.isMoving());
      if (--this.trackCount === 0 && !arrived) this.abort();
    });
  }

  abandon(): boolean {
    const { active } = this;
    this.abort();
    return active;
  }

  update(): void {
    if (this.writes && !this.write(this.elapsed)) this.abort();
  }

  abort(): void {
    if (this.active) this.clock.collectErrors(() => this.stop(false));
  }

  /** Plays the tracks again from their start, which is this instant. The task must be active. */
  protected restart(): void {
    const { lag } = this.clock;
    this.leaveTable();
    this.origin = this.clock.now + lag;
    this.lastWritten = Number.NaN;
    this.pausedAt = undefined;
    this.wakeIn(lag + this.timing.total);
    this.startMoving();
  }

  /** Called after the last write of a run that completes. */
  protected reachedEnd(): void {}

  /** Lets go of the target and the callbacks. */
  protected release(): void {
    if (this.target?.mover !== undefined) unregister(this.target);
    this.target = this.onComplete = this.timing.onUpdate = this.timing.custom = undefined;
  }

  private get writes(): boolean {
    return this.phase === 'moving' || this.phase === 'ending';
  }

  // `lag` is the time since the last frame. A tween that is replaced between two frames thus ends where the new one begins.
  private get elapsed(): number {
    if (this.phase === 'ending') return this.timing.total;
    return this.pausedAt ?? this.clock.now + this.clock.lag - this.origin;
  }

  private endDelay(): void {
    this.origin = this.clock.now;
    this.pausedAt = undefined;
    this.wakeIn(this.timing.total);
    this.takeOverTarget();
  }

  /** Claims the properties and reads their start values. */
  private takeOverTarget(): void {
    this.abortOnError(() => {
      for (let track = this.target?.tracks; track !== undefined && this.active; track = track.next) {
        const base = track.claim === Claim.Lost ? undefined : takeProperty(track);
        if (this.active && track.claim === Claim.Held && track.givenStart === undefined)
          track.startFrom(track.read(), base);
      }
      if (this.active) this.startMoving();
    });
  }

  /** Writes the values of `from`, so that no frame shows the old ones. It leaves alone what something else is moving. */
  private showGivenStarts(): void {
    this.abortOnError(() => {
      for (let track = this.target?.tracks; track !== undefined && this.active; track = track.next)
        if (track.givenStart !== undefined && freeIfIdle(track)) track.write(track.givenStart);
    });
  }

  private startMoving(): void {
    this.phase = 'moving';
    if (!this.paused) this.joinTable();
  }

  /** Writes the values for `elapsed`, unless the target has them. Returns false if the easing or the target threw. */
  private write(elapsed: number): boolean {
    const { timing, target } = this;
    timing.elapsed = Math.max(elapsed, 0);
    const stale = timing.elapsed !== (this.table?.noteWrite(this) ?? this.lastWritten);
    this.lastWritten = timing.elapsed;
    let written = false;
    try {
      timing.update();
      if (!stale) return true;
      // A setter may end the tween, whose last values must then stay.
      for (let track = target?.tracks; track !== undefined && this.target === target; track = track.next)
        if (track.claim === Claim.Held) track.writeAt(timing.progress, timing.turned);
      written = true;
      timing.onUpdate?.call(undefined, timing.progress);
    } catch (error) {
      this.clock.report(error);
    }
    return written;
  }

  /** The last write comes before the end, so that `onUpdate` can cancel the tween as in any other frame. */
  private complete(): void {
    if (this.phase !== 'moving') return;
    this.leaveTable();
    this.phase = 'ending';
    this.wakeAt(Infinity); // So that a `clear` or a `dispose` in `onUpdate` finds it.
    this.update();
    if (this.phase === 'ending') this.reachedEnd();
    if (this.phase === 'ending') this.stop(true);
  }

  /** Ends the tween. With `writes`, the target is first brought to this instant. */
  private stop(completed: boolean, writes: boolean = false): void {
    const { onComplete } = this;
    this.leaveTable();
    this.endSilently(completed);
    const { elapsed } = this;
    this.phase = 'resting';
    this.pausedAt = elapsed < Infinity ? elapsed : (this.pausedAt ?? this.clock.now - this.origin);
    if (writes) this.write(elapsed);
    this.release();
    this.label?.ended();
    this.announceEnd();
    if (completed && onComplete !== undefined) this.clock.guard(onComplete);
  }
}
