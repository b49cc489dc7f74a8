import type { ClockState } from '../game-clock/clock-state.js';
import { MIN_DELAY, TOLERANCE } from '../game-clock/precision.js';
import { type Rewind, Task, type TaskRecord } from '../game-clock/task.js';
import {
  freeIfIdle,
  type Mover,
  nextRank,
  register,
  takeProperty,
  takePropertyAgain,
  unregister,
} from './property-owners.js';
import {
  building,
  byName,
  type CopyValue,
  type Label,
  type Savable,
  type TweenState,
} from './saved-state.js';
import { Claim, type Part, type Track } from './track.js';
import type { TableTween } from './tween-table.js';
import { checkEndless, type TweenTiming } from './tween-timing.js';
import { type ClockWriters, writersOf } from './writers.js';

/**
 * A tween. It wakes when its delay ends and again when it completes, so both happen at their exact times. In
 * between, its values are a function of the clock's time, so they follow a rewind.
 */
export class RunningTween extends Task implements TableTween, Mover, Savable {
  row = -1;
  origin = 0;
  target: Part | undefined;
  onUpdate: ((progress: number) => void) | undefined;
  label: Label | undefined = undefined;
  readonly timing: TweenTiming;

  /** How many of its tracks have not lost their property. */
  protected trackCount = 0;
  private rank = nextRank();
  private onComplete: (() => void) | undefined;
  /** Set while the tween has a row in the table, which is while it moves. */
  private writers: ClockWriters | undefined = undefined;
  /** The elapsed time of the last write, or NaN before the first. While there is a row, the row has this value. */
  private lastWritten = Number.NaN;
  private hasStartValues = false;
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

  get kind(): TweenState['kind'] {
    return 'tween';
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
    else if (delay === 0) this.clock.collectErrors(RunningTween.takeOverTarget, this);
    if (hasFrom) this.clock.collectErrors(RunningTween.showGivenStart, this);
    if (elapsed > fullDelay) this.clock.collectErrors(this.update.bind(this));
  }

  override fire(): void {
    if (this.hasStartValues) this.complete();
    else this.endDelay();
  }

  override get description(): string {
    return this.label?.description ?? `a ${this.kind}`;
  }

  override run(): void {
    this.writers?.ofTree.table.run(this);
  }

  override get mustBeSaved(): boolean {
    return this.label !== undefined;
  }

  override save(): TaskRecord | undefined {
    return this.label?.save();
  }

  override beforeLoad(): void {
    this.abort();
  }

  *objects(): Iterable<object> {
    for (let part = this.target; part !== undefined; part = part.next) yield part.object;
  }

  getState(copy: CopyValue): TweenState {
    const { active, hasStartValues, completing, pausedAt, origin, delay, rank, kind } = this;
    const phase = !active ? 'resting' : completing ? 'ending' : hasStartValues ? 'moving' : 'waiting';
    const paused = this.paused && !completing;
    const due = !active || paused ? Infinity : phase === 'moving' ? this.wakeTime : this.dueIn(phase);
    const state: TweenState = {
      kind,
      phase,
      rank,
      origin: origin + 0,
      due: due < Infinity ? Math.max(due, this.clock.now) + 0 : null,
      delay: delay + 0,
      duration: this.timing.duration + 0,
      properties: this.tracks().map((track) => track.getState(hasStartValues || !active, copy)),
    };
    if (paused) state.pausedAt = (pausedAt as number) + 0;
    return state;
  }

  setState(state: TweenState, standIn: Task): void {
    const { phase } = state;
    const tracks = this.tracks();
    const savedAs = byName(state.properties);
    for (const track of tracks) {
      const saved = savedAs(track.path);
      if (saved !== undefined) track.setState(saved);
      if (track.claim !== Claim.Lost) this.trackCount++;
    }
    checkEndless(state.duration + this.timing.repeatDelay, this.timing.times);
    this.timing.duration = state.duration;
    this.rank = state.rank;
    this.origin = state.origin;
    this.delay = state.delay;
    this.pausedAt = state.pausedAt;
    if (phase === 'resting') {
      this.stop(true);
      return;
    }
    // The saved time has the rounding that the old tween had. It is wrong only if a newer game builds other legs.
    const expected = this.paused ? Infinity : this.dueIn(phase);
    const due = state.due !== null && Math.abs(state.due - expected) < MIN_DELAY ? state.due : expected;
    this.wakeInPlaceOf(standIn, Math.max(due, this.clock.now));
    if (this.target !== undefined) register(this.target, this);
    if (phase === 'waiting') return;
    for (const track of tracks) if (this.active && track.claim !== Claim.Lost) takePropertyAgain(track);
    if (this.active) this.startMoving();
  }

  timeJumped(ms: number): void {
    this.origin += ms;
    if (this.writers !== undefined) this.joinTable();
  }

  rewound({ carryBack, before }: Rewind): void {
    if (this.paused) return;
    const { duration, repeatDelay, yoyo } = this.timing;
    this.timeJumped(-carryBack(Math.min(this.origin, before), (duration + repeatDelay) * (yoyo ? 2 : 1)));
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

  finish(): boolean {
    if (!this.active) return false;
    this.clock.collectErrors(() => {
      this.rank = nextRank();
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

  rankOf(_track: Track): number {
    return this.rank;
  }

  isMoving(): boolean {
    return this.elapsed < this.timing.total - TOLERANCE;
  }

  goalOf(track: Track): number | undefined {
    return this.timing.times < Infinity ? track.goalAt(this.timing.lastProgress) : undefined;
  }

  giveUp(track: Track): void {
    this.clock.collectErrors(() => {
      this.update();
      if (track.claim === Claim.Lost) return;
      track.claim = Claim.Lost;
      this.writers?.ofTree.table.skip(this, track);
      // A tween that has reached its end values still completes.
      const arrived = this.completing || (this.hasStartValues && !this.paused && !this.isMoving());
      if (--this.trackCount === 0 && !arrived) this.abort();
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
    this.cancel();
  }

  protected tracks(): Track[] {
    const tracks: Track[] = [];
    for (let track = this.target?.tracks; track !== undefined; track = track.next) tracks.push(track);
    return tracks;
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
    this.startMoving();
  }

  /** Called after the last write of a run that completes. */
  protected reachedEnd(): void {}

  /** Lets go of the target and the callbacks. */
  protected release(): void {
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

  /** When a tween that is not paused wakes. */
  private dueIn(phase: TweenState['phase']): number {
    return phase === 'moving'
      ? this.origin + this.timing.total
      : phase === 'waiting'
        ? this.origin
        : this.clock.now;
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
    try {
      for (let track = tween.target?.tracks; track !== undefined && tween.active; track = track.next) {
        const base = track.claim === Claim.Lost ? undefined : takeProperty(track);
        if (tween.active && track.claim === Claim.Held && track.givenStart === undefined)
          track.startFrom(track.read(), base);
      }
      if (tween.active) tween.startMoving();
    } catch (error) {
      tween.clock.report(error);
      tween.abort();
    }
  }

  /** Writes the values of `from`, so that no frame shows the old ones. It leaves alone what something else is moving. */
  private static showGivenStart(tween: RunningTween): void {
    try {
      for (let track = tween.target?.tracks; track !== undefined && tween.active; track = track.next) {
        if (track.givenStart !== undefined && freeIfIdle(track)) track.write(track.givenStart);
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
    const table = this.writers?.ofTree.table;
    const stale = timing.elapsed !== (table?.lastWritten(this.row) ?? this.lastWritten);
    this.lastWritten = timing.elapsed;
    table?.setLastWritten(this.row, timing.elapsed);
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
    this.writers = writersOf(this.clock);
    this.writers.add(this);
    this.writers.ofTree.table.add(this, this.lastWritten);
  }

  private leaveTable(): void {
    const { writers } = this;
    if (writers === undefined) return;
    this.lastWritten = writers.ofTree.table.lastWritten(this.row);
    writers.ofTree.table.remove(this);
    writers.remove(this);
    this.writers = undefined;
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
    this.release();
    this.label?.ended();
    this.announceEnd();
    if (completed && onComplete !== undefined) this.clock.guard(onComplete);
  }
}
