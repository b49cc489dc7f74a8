import type { ClockState } from '../game-clock/clock-state.js';
import { MIN_DELAY } from '../game-clock/precision.js';
import { type Rewind, Task, type TaskRecord } from '../game-clock/task.js';
import { type Cue, type CueInLeg, endOfClip, INSTANT, type Legs, Schedule, timeInLeg } from './clip.js';
import { type Mover, nextRank } from './property-owners.js';
import { building, type CopyValue, type Label, type Savable, type TimelineState } from './saved-state.js';
import { BEFORE_START, TimelineTargets } from './timeline-targets.js';
import { Claim, type Track } from './track.js';
import { writersOf } from './writers.js';

/** The most tweens and calls that `finish` passes, over all legs. */
const MAX_SKIPPED = 1_000_000;
/** How far ahead it looks to see which tweens are moving. That is past what counts as the present instant. */
const JUST_AHEAD = 100 * INSTANT;
const NO_LEGS: Legs = { duration: 0, times: 1, yoyo: false, repeatDelay: 0, total: 0 };

/**
 * Plays a timeline. Its time is a linear function of the clock's, through an anchor. It wakes at each cue and at
 * the end, so calls and completion happen at their exact times.
 */
export class Playhead extends Task implements Mover, Savable {
  readonly kind = 'timeline';
  label: Label | undefined = undefined;
  direction: 1 | -1 = 1;
  scale = 1;
  paused = false;

  readonly #targets: TimelineTargets;
  readonly #onComplete: (() => void) | undefined;
  /** Its place in its clock's `ClockWriters`. */
  readonly #writer = { listIndex: -1, run: (): void => this.run() };
  /** Plays the timeline. Undefined once it has been played. */
  #firstPlay: (() => void) | undefined;
  #rank = 0;
  #schedule = new Schedule([], NO_LEGS);
  #anchor = 0;
  #anchorNow = 0;
  /** If it began to move between two frames: the clock's time at that moment. It stands still until then. */
  #startsAt = -Infinity;
  /** How many cues lie before the playhead, over all legs. Cues can share a time, so the time alone cannot tell. */
  #cursor = 0;
  /** The exact time of the cue that is firing. Going to the clock's time and back would round it. */
  #pinned: number | undefined;
  /** The time for which the targets were last written. */
  #lastWritten: number | undefined;
  /** Rises with each seek, stop and change of speed, so that a loop can tell when a callback has made one. */
  #anchorCount = 0;
  /** True while `finish` passes the cues. A seek, a stop or a turn ends that, but a change of speed does not. */
  #skipping = false;
  /** True after the load of a save that was made while it was skipping. */
  #finishesNext = false;

  constructor(clock: ClockState, onComplete: (() => void) | undefined, play: () => void) {
    super(clock);
    this.#firstPlay = play;
    this.#targets = new TimelineTargets(clock);
    this.#onComplete = onComplete;
  }

  get time(): number {
    const time = this.#pinned ?? this.#anchor + (this.#now - this.#anchorNow) * this.#rate;
    return Math.min(Math.max(time, 0), this.#schedule.legs.total);
  }

  /** Takes in the timeline's contents, after a change to them. It must not be active. */
  load(cues: readonly Cue[], legs: Legs): void {
    const { time } = this;
    const known = new Set(this.#schedule.cues);
    this.#schedule = new Schedule(cues, legs);
    this.#targets.load(cues);
    // Cues that were added at the very time where the playhead stopped have not been passed yet.
    for (this.#cursor = this.#cuesBefore(time); ; this.#cursor--) {
      const last = this.#schedule.next(this.#cursor, -1);
      if (last === undefined || known.has(last.cue.endOf ?? last.cue) || last.time < time - INSTANT) break;
    }
  }

  play(direction: 1 | -1): void {
    if (!this.active) this.#targets.unmuteAll();
    this.#play(direction);
  }

  /** Passes all cues ahead at once, and completes. Returns false if there was nothing to finish. */
  finish(): boolean {
    const end =
      this.direction < 0 ? { time: 0, cursor: 0 } : this.#schedule.endAfter(this.time, this.#cursor);
    const done = this.completed && this.#cursor === end.cursor && Math.abs(this.time - end.time) <= INSTANT;
    if (!this.active && (done || this.clock.disposed)) return false;
    if (this.#skipping) return true;
    if (Math.abs(end.cursor - this.#cursor) * this.#schedule.addedShare > MAX_SKIPPED + 0.5)
      throw new RangeError(`Too many tweens and calls are ahead to finish: the limit is ${MAX_SKIPPED}`);
    this.#stopOnError(() => {
      this.#play(this.direction);
      this.#skipping = this.active;
      while (this.#skipping && (end.cursor - this.#cursor) * this.direction > 0) {
        // Motion that a call has started would have ended in the time that is skipped, so it must not win.
        this.#rank = nextRank();
        this.#anchorAt(this.#nextTime);
        this.#passCue();
      }
      if (!this.#skipping) return;
      this.#anchorAt(end.time);
      this.#write(end.time);
      if (this.#skipping) this.#stopAtEnd();
    });
    return true;
  }

  override beforeWait(): void {
    this.#firstPlay?.();
  }

  rankOf(): number {
    return this.#rank;
  }

  isMoving(track: Track): boolean {
    return this.#targets.channelOf(track).movesAt(this.#timeAhead(JUST_AHEAD));
  }

  goalOf(track: Track): number | undefined {
    const time = this.#timeAhead(JUST_AHEAD);
    return this.#targets.channelOf(track).goalAt(time, this.#timeAhead(2 * JUST_AHEAD) < time);
  }

  giveUp(track: Track): void {
    if (track.claim === Claim.Held)
      this.#stopOnError(() =>
        this.#targets.channelOf(track).write(this.#timeToWrite(this.#presentTime), Infinity),
      );
    track.claim = Claim.Lost;
  }

  abandon(object: object): boolean {
    if (!this.#targets.mute(object)) return false;
    if (this.#targets.allMuted) this.cancel();
    return true;
  }

  abort(): void {
    if (this.active) this.#stop(false);
  }

  /** Changes the speed from this instant on. */
  setSpeed(scale: number, paused: boolean): void {
    const { time } = this;
    if (this.#rate === 0) this.#startFromPresent();
    this.scale = scale;
    this.paused = paused && this.active;
    this.#anchorAt(time);
    if (this.paused) this.run();
  }

  seek(time: number): void {
    if (!this.active) this.#targets.unmuteAll();
    this.#skipping = false;
    this.#cursor = this.#cuesBefore(time);
    this.#startFromPresent();
    this.#anchorAt(time);
    this.#rank = nextRank();
    if (!building.forLoad) this.#stopOnError(() => this.#jump(time));
  }

  override get description(): string {
    return this.label?.description ?? 'a timeline';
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

  objects(): Iterable<object> {
    return this.#targets.objects();
  }

  getState(copy: CopyValue): TimelineState {
    const waits = this.#startsAt > this.clock.now;
    return {
      kind: this.kind,
      phase:
        this.#skipping || this.#finishesNext
          ? 'ending'
          : this.paused
            ? 'paused'
            : waits
              ? 'waiting'
              : 'moving',
      rank: this.#rank,
      origin: this.#anchorNow + 0,
      time: this.#anchor + 0,
      timeScale: this.scale + 0,
      reversed: this.direction < 0,
      passed: this.#cursor,
      ...this.#targets.getState(this.#timeToWrite(this.time), copy),
    };
  }

  setState(state: TimelineState, standIn: Task): void {
    this.#rank = state.rank;
    this.#anchor = Math.min(state.time, this.#schedule.legs.total);
    this.#anchorNow = state.origin;
    this.#startsAt = state.phase === 'waiting' ? state.origin : -Infinity;
    this.#finishesNext = state.phase === 'ending';
    this.paused = state.phase === 'paused';
    this.scale = state.timeScale;
    this.direction = state.reversed ? -1 : 1;
    // If a newer game builds other cues, the count no longer fits the time.
    const { time } = this;
    const [least, most] = [this.#cuesBefore(time - MIN_DELAY), this.#cuesBefore(time + MIN_DELAY)];
    this.#cursor = Math.min(Math.max(state.passed, least), most);
    this.wakeInPlaceOf(
      standIn,
      this.#finishesNext ? this.clock.now : Math.max(this.#deadline, this.clock.now),
    );
    this.#targets.setState(this.#timeToWrite(time), state);
    if (time > 0) this.#targets.captureUpTo(time - MIN_DELAY);
  }

  timeJumped(ms: number): void {
    this.#anchorNow += ms;
    this.#startsAt += ms;
  }

  rewound({ carryBack }: Rewind): void {
    this.#startsAt = -Infinity;
    if (this.#rate === 0) return;
    if (this.#schedule.legs.times === Infinity && this.direction > 0) {
      const began = this.#anchorNow - this.#anchor / this.scale;
      this.timeJumped(-carryBack(began, this.#schedule.period / this.scale));
    }
    this.#cursor = this.#cuesBefore(this.time);
    this.#wakeAtNextCue();
  }

  override run(): void {
    const { time } = this;
    if (time !== this.#lastWritten) this.#stopOnError(() => this.#write(time));
  }

  override fire(): void {
    if (this.#finishesNext) {
      this.finish();
      return;
    }
    const anchorCount = this.#anchorCount;
    const time = this.#nextTime;
    const cursor = this.#cursor;
    this.wakeAt(Infinity);
    this.#pinned = time;
    this.#stopOnError(() => {
      // All cues of one instant fire together, or a long row of them would count as a chain of zero delays.
      while (
        anchorCount === this.#anchorCount &&
        Math.abs((this.#nextCue?.time ?? Infinity) - time) <= INSTANT
      )
        this.#passCue();
      if (anchorCount !== this.#anchorCount) return;
      this.#lastWritten = undefined;
      if (this.clock.tree.skipping) {
        const travel = (this.clock.endOfMove - this.clock.now) * this.scale - Math.abs(this.#nextTime - time);
        this.#cursor = this.#schedule.skipLegs(this.#cursor, cursor, this.direction, travel);
      }
      if (this.#nextCue !== undefined || Math.abs(this.#nextTime - time) > INSTANT) this.#wakeAtNextCue();
      else this.#complete();
    });
    this.#pinned = undefined;
  }

  override cancel(): boolean {
    if (!this.active) return false;
    this.#stopOnError(() => {
      this.#stop(false);
      if (this.time !== this.#lastWritten) this.#write(this.time);
    });
    return true;
  }

  get #now(): number {
    return Math.max(this.clock.now, this.#startsAt);
  }

  /** Between two frames, this is ahead of `time`. */
  get #presentTime(): number {
    const { now, lag } = this.clock;
    const ahead = Math.max(now + lag - this.#now, 0) * this.#rate;
    return Math.min(Math.max(this.time + ahead, 0), this.#schedule.legs.total);
  }

  #timeAhead(ms: number): number {
    return timeInLeg(this.#schedule.legs, this.#presentTime + ms * this.direction);
  }

  #timeToWrite(time: number): number {
    return time > 0 || this.#cursor > 0 ? timeInLeg(this.#schedule.legs, time) : BEFORE_START;
  }

  #startFromPresent(): void {
    const { now, lag } = this.clock;
    this.#startsAt = lag > 0 ? now + lag : -Infinity;
  }

  get #rate(): number {
    return this.active && !this.paused ? this.direction * this.scale : 0;
  }

  /** The clock's time at the next cue. */
  get #deadline(): number {
    return this.#rate === 0 ? Infinity : this.#anchorNow + (this.#nextTime - this.#anchor) / this.#rate;
  }

  get #nextCue(): CueInLeg | undefined {
    return this.#schedule.next(this.#cursor, this.direction);
  }

  /** The time of the next cue, or else of the end that it is heading for. */
  get #nextTime(): number {
    return this.#nextCue?.time ?? (this.direction < 0 ? 0 : this.#schedule.legs.total);
  }

  #cuesBefore(time: number): number {
    return this.#schedule.cursorAt(time, this.active && this.direction < 0);
  }

  #play(direction: 1 | -1): void {
    const { time, active } = this;
    if (this.#rate === 0) this.#startFromPresent();
    if (!active) {
      this.start();
      const writers = writersOf(this.clock);
      writers.add(this.#writer);
      this.joinList(writers.ofTree.timelines);
      this.#targets.register(this);
      building.started?.push(this);
      this.label?.playedAgain();
    }
    this.#firstPlay = undefined;
    this.#rank = nextRank();
    this.#skipping &&= direction === this.direction;
    this.direction = direction;
    this.paused = false;
    this.#anchorAt(time);
    if (building.forLoad) return;
    this.#stopOnError(() => {
      if (time > 0) this.#targets.captureUpTo(time - 2 * INSTANT);
      this.#targets.takeOver(this.#timeAhead(JUST_AHEAD));
      if (!active) this.#targets.showGivenStarts();
    });
  }

  #anchorAt(time: number): void {
    // While a followed clock jumps far ahead, timelines that start each other or seek themselves could run without end.
    // So they wake after a delay, since the clock limits a chain of delays. An endless timeline skips whole legs instead.
    const inChain = this.#schedule.legs.times < Infinity || this.#pinned !== undefined;
    this.#anchorCount++;
    this.#finishesNext = false;
    this.#pinned = undefined;
    this.#anchor = time;
    this.#anchorNow = this.#now;
    if (this.active) this.#wakeAtNextCue(inChain && this.clock.tree.skipping);
  }

  #wakeAtNextCue(asDelay: boolean = false): void {
    const deadline = this.#skipping ? Infinity : this.#deadline;
    const delay = deadline - this.clock.now;
    if (delay >= MIN_DELAY && !asDelay) this.wakeAt(deadline);
    else this.wakeIn(Math.max(delay, 0));
  }

  #passCue(): void {
    const anchorCount = this.#anchorCount;
    const { cue, duplicate, backward } = this.#nextCue as CueInLeg;
    const { at, order, action, endOf } = cue;
    const calls = typeof action === 'function' && !duplicate;
    // If the call pauses or cancels the timeline, the targets must stay as the call saw them.
    this.#lastWritten = calls ? this.time : undefined;
    if (calls) this.#targets.write(at, order);
    // An `onUpdate` has just cancelled, paused or moved the playhead, so this cue has not been passed.
    if (anchorCount !== this.#anchorCount) return;
    this.#cursor += this.direction;
    if (calls) {
      const context = { skipped: this.#skipping };
      this.clock.guard(() => this.clock.watch(action(context), action));
    } else if (typeof action !== 'function') {
      // A tween that plays backward begins at its end. One with no length has only the cue of its start.
      const fromEnd = backward === this.direction > 0;
      const begins = endOf === undefined ? !fromEnd || endOfClip(action) <= at + INSTANT : fromEnd;
      if (begins) this.#targets.enter(action);
    }
  }

  #jump(time: number): void {
    if (time > 0) this.#targets.captureUpTo(time);
    this.#targets.takeOver();
    this.#targets.showGivenStarts();
    this.#write(time);
  }

  #write(time: number): void {
    this.#lastWritten = time;
    this.#targets.write(this.#timeToWrite(time));
  }

  #complete(): void {
    const anchorCount = this.#anchorCount;
    this.#pinned = this.#nextTime;
    this.#write(this.time);
    if (anchorCount === this.#anchorCount) this.#stopAtEnd();
  }

  #stopAtEnd(): void {
    this.#stop(true);
    if (this.#onComplete !== undefined) this.clock.guard(this.#onComplete);
  }

  #stop(completed: boolean): void {
    const { time } = this;
    if (this.active) writersOf(this.clock).remove(this.#writer);
    this.endSilently(completed);
    this.#targets.unregister();
    this.paused = this.#skipping = false;
    this.#anchorAt(time);
    this.label?.ended();
    this.announceEnd();
  }

  /** Runs an action that touches the targets. If an easing or a target throws, the error ends the run. */
  #stopOnError(action: () => void): void {
    this.clock.collectErrors(Playhead.#runOrStop, this, action);
  }

  static #runOrStop(playhead: Playhead, action: () => void): void {
    try {
      action();
    } catch (error) {
      playhead.clock.report(error);
      if (playhead.active) playhead.#stop(false);
    }
  }
}
