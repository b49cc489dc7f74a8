import type { ClockState } from '../game-clock/clock-state.js';
import type { Rewind } from '../game-clock/task.js';
import { Task } from '../game-clock/task.js';
import { claimProperties, hasOwner, type Mover, register, unregister } from './property-owners.js';
import { Claim, type Part, type Track } from './track.js';
import { type TableTween, type TweenTable, tableOf } from './tween-table.js';
import type { TweenTiming } from './tween-timing.js';

/**
 * A tween. It wakes when its delay ends and again when it completes, so both happen at their exact times. In
 * between, its values are a function of the clock's time, so they follow a rewind.
 */
export class RunningTween extends Task implements TableTween, Mover {
  row = -1;
  origin = 0;
  target: Part | undefined;
  onUpdate: ((progress: number) => void) | undefined;
  readonly timing: TweenTiming;

  private onComplete: (() => void) | undefined;
  /** Set while the tween has a row in the table, which is while it moves. */
  private table: TweenTable | undefined = undefined;
  /** The elapsed time of the last write, or NaN before the first. While there is a row, the row has this value. */
  private lastWritten = Number.NaN;
  private hasStartValues = false;
  /** How many of its tracks have not lost their property. */
  private trackCount = 0;
  /** True during the last write of a tween that is about to complete. */
  private completing = false;
  private delay = 0;
  /** The elapsed time while it is paused or has ended, which is negative during the delay. */
  private pausedAt: number | undefined = undefined;

  constructor(
    clock: ClockState,
    target: Part | undefined,
    timing: TweenTiming,
    onUpdate: ((progress: number) => void) | undefined,
    onComplete: (() => void) | undefined,
  ) {
    super(clock);
    this.target = target;
    this.timing = timing;
    this.onUpdate = onUpdate;
    this.onComplete = onComplete;
  }

  get progress(): number {
    if (this.active && this.hasStartValues) {
      this.timing.elapsed = this.elapsed;
      this.timing.update();
    }
    return this.timing.progress;
  }

  get time(): number {
    return Math.max(this.delay + this.elapsed, 0);
  }

  get paused(): boolean {
    return this.pausedAt !== undefined && this.active;
  }

  /** Throws if the clock is disposed or the tree is full. */
  begin(fullDelay: number, signal: AbortSignal | undefined, elapsed: number = 0): void {
    const delay = Math.max(fullDelay - elapsed, 0);
    const played = Math.min(Math.max(elapsed - fullDelay, 0), this.timing.total);
    const { lag } = this.clock;
    this.start(lag + (delay > 0 ? delay : this.timing.total - played));
    this.delay = fullDelay;
    this.origin = this.clock.now + lag + delay - played;
    this.cancelOn(signal);
    if (!this.active) return;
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
    else if (delay === 0) this.clock.collectErrors(RunningTween.takeOverTarget, this);
    if (hasFrom) this.clock.collectErrors(RunningTween.showGivenStart, this);
    if (elapsed > fullDelay) this.clock.collectErrors(this.update.bind(this));
  }

  override fire(): void {
    if (this.hasStartValues) this.complete();
    else this.endDelay();
  }

  override get description(): string {
    return 'a tween';
  }

  timeJumped(ms: number): void {
    this.origin += ms;
    if (this.table !== undefined) this.joinTable();
  }

  rewound({ carryBack, before }: Rewind): void {
    if (this.paused) return;
    const { duration, yoyo } = this.timing;
    this.timeJumped(-carryBack(Math.min(this.origin, before), duration * (yoyo ? 2 : 1)));
    if (!this.hasStartValues) this.wakeAt(this.origin);
  }

  protected override get hearsRewinds(): boolean {
    return this.timing.times === Infinity;
  }

  override cancel(): boolean {
    if (!this.active) return false;
    this.clock.collectErrors(RunningTween.stopEarly, this);
    return true;
  }

  override drop(): void {
    this.stop(false);
  }

  override beforeLoad(): void {
    this.abort();
  }

  finish(): boolean {
    if (!this.active) return false;
    this.clock.collectErrors(() => {
      if (!this.hasStartValues) this.endDelay();
      if (this.active) this.complete();
    });
    return true;
  }

  pause(): void {
    if (!this.active || this.completing || this.pausedAt !== undefined) return;
    this.pausedAt = this.elapsed;
    this.leaveTable();
    this.wakeAt(Infinity);
    this.clock.collectErrors(() => this.update());
  }

  resume(): void {
    const elapsed = this.pausedAt;
    if (elapsed === undefined || !this.active) return;
    this.pausedAt = undefined;
    const { lag } = this.clock;
    this.origin = this.clock.now + lag - elapsed;
    this.wakeIn(lag + (this.hasStartValues ? this.timing.total : 0) - elapsed);
    if (this.hasStartValues) this.joinTable();
  }

  giveUp(track: Track): void {
    this.clock.collectErrors(() => {
      this.update();
      if (track.claim === Claim.Lost) return;
      track.claim = Claim.Lost;
      this.table?.skip(this, track);
      // A tween that is started by this one's last `onUpdate` does not keep it from completing.
      if (--this.trackCount === 0 && !this.completing) this.abort();
    });
  }

  abandon(): boolean {
    const { active } = this;
    this.abort();
    return active;
  }

  update(): void {
    if (!this.active || !this.hasStartValues) return;
    this.timing.elapsed = Math.max(this.elapsed, 0);
    if (!this.write()) this.abort();
  }

  abort(): void {
    this.hasStartValues = false;
    if (this.active) this.cancel();
    else this.release(false);
  }

  /** Plays the tracks again from their start, which is this instant. The task must be active. */
  protected restart(): void {
    const { lag } = this.clock;
    this.leaveTable();
    this.origin = this.clock.now + lag;
    this.lastWritten = Number.NaN;
    this.completing = false;
    this.pausedAt = undefined;
    this.wakeIn(lag + this.timing.total);
    this.joinTable();
  }

  /** Called after the last write of a run that completes. */
  protected reachedEnd(): void {}

  /** Lets go of the target and the callbacks. */
  protected release(_completed: boolean): void {
    if (this.target?.mover !== undefined) unregister(this.target);
    this.target = this.onUpdate = this.onComplete = undefined;
    this.timing.releaseEasing();
  }

  // With the lag, a tween that is replaced between two frames gets as far as the moment at which the new one begins.
  private get elapsed(): number {
    return this.completing
      ? this.timing.total
      : (this.pausedAt ?? this.clock.now + this.clock.lag - this.origin);
  }

  private endDelay(): void {
    this.origin = this.clock.now;
    this.pausedAt = undefined;
    this.wakeIn(this.timing.total);
    RunningTween.takeOverTarget(this);
  }

  // These three are static so that creating and cancelling a tween allocate no closure.
  private static stopEarly(tween: RunningTween): void {
    tween.stop(false);
  }

  /** Claims the properties and reads their start values. */
  private static takeOverTarget(tween: RunningTween): void {
    const first = tween.target?.tracks;
    try {
      claimProperties(first);
      for (let track = first; track !== undefined && tween.active; track = track.next) {
        if (track.givenStart === undefined) track.startFrom(track.read());
      }
      if (tween.active) tween.startMoving();
    } catch (error) {
      tween.clock.report(error);
      tween.abort();
    }
  }

  /** Writes the values of `from`, so that no frame shows the old ones. It leaves alone what another tween holds. */
  private static showGivenStart(tween: RunningTween): void {
    try {
      for (let track = tween.target?.tracks; track !== undefined && tween.active; track = track.next) {
        const free = track.claim === Claim.Held || !hasOwner(track);
        if (free && track.givenStart !== undefined) track.write(track.givenStart);
      }
    } catch (error) {
      tween.clock.report(error);
      tween.abort();
    }
  }

  private startMoving(): void {
    this.hasStartValues = true;
    if (!this.paused) this.joinTable();
  }

  /** Writes the values for `timing.elapsed`, unless the target has them. Returns false if the easing or target threw. */
  private write(): boolean {
    const { timing, target } = this;
    const stale = timing.elapsed !== (this.table?.lastWritten(this.row) ?? this.lastWritten);
    this.lastWritten = timing.elapsed;
    this.table?.setLastWritten(this.row, timing.elapsed);
    let written = false;
    try {
      timing.update();
      if (!stale) return true;
      // A setter may end the tween, whose last values must then stay.
      for (let track = target?.tracks; track !== undefined && this.target === target; track = track.next) {
        if (track.claim === Claim.Held) track.writeAt(timing.progress);
      }
      written = true;
      this.onUpdate?.call(undefined, timing.progress);
    } catch (error) {
      this.clock.report(error);
    }
    return written;
  }

  /** Takes a new row, in place of any that it has. */
  private joinTable(): void {
    this.leaveTable();
    this.table = tableOf(this.clock);
    this.table.add(this, this.lastWritten);
  }

  protected leaveTable(): void {
    if (this.table === undefined) return;
    this.lastWritten = this.table.lastWritten(this.row);
    this.table.remove(this);
    this.table = undefined;
  }

  /** The last write comes before the end, so that `onUpdate` can cancel the tween as in any other frame. */
  private complete(): void {
    if (this.completing) return;
    this.leaveTable();
    this.completing = true;
    this.wakeAt(Infinity); // So that a `clear` or a `dispose` in `onUpdate` finds it.
    this.update();
    if (this.active && this.completing) this.reachedEnd();
    if (this.active && this.completing) this.stop(true);
    this.completing = false;
  }

  /** Ends the tween. One that has not completed is first brought to this instant. */
  private stop(completed: boolean): void {
    const { timing, onComplete } = this;
    this.leaveTable();
    this.endSilently(completed);
    const { elapsed } = this;
    timing.elapsed = Math.max(elapsed, 0);
    this.pausedAt = elapsed < Infinity ? elapsed : (this.pausedAt ?? this.clock.now - this.origin);
    if (this.hasStartValues && !completed) this.write();
    this.release(completed);
    this.announceEnd();
    if (completed && onComplete !== undefined) this.clock.guard(onComplete);
  }
}
