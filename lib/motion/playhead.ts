import { countWhile } from '../base/numbers.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { MIN_DELAY } from '../game-clock/precision.js';
import { type Rewind, Task, type TaskRecord } from '../game-clock/task.js';
import { type Cue, endOfClip, INSTANT, type Legs, nthCue, timeInLeg } from './clip.js';
import { type Mover, nextRank } from './property-owners.js';
import { building, type CopyValue, type Label, type Savable, type TimelineState } from './saved-state.js';
import { BEFORE_START, TimelineTargets } from './timeline-targets.js';
import { Claim, type Track } from './track.js';
import { totalOf } from './tween-timing.js';
import { writersOf } from './writers.js';

/** The most tweens and calls that `finish` passes, over all legs. */
const MAX_SKIPPED = 1_000_000;
/** How far ahead it looks to see which tweens are moving. That is past what counts as the present instant. */
const JUST_AHEAD = 100 * INSTANT;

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
  /** The timeline's cues, and one more for the end of each tween. */
  #cues: readonly Cue[] = [];
  #tweenEnds = 0;
  #legs: Legs = { duration: 0, times: 1, yoyo: false, repeatDelay: 0, total: 0 };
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

  constructor(clock: ClockState, onComplete: (() => void) | undefined, play: () => void) {
    super(clock);
    this.#firstPlay = play;
    this.#targets = new TimelineTargets(clock);
    this.#onComplete = onComplete;
  }

  get time(): number {
    const time = this.#pinned ?? this.#anchor + (this.#now - this.#anchorNow) * this.#rate;
    return Math.min(Math.max(time, 0), this.#legs.total);
  }

  /** Takes in the timeline's contents, after a change to them. It must not be active. */
  load(cues: readonly Cue[], legs: Legs): void {
    const { time } = this;
    const known = new Set(this.#cues);
    const ends = cues.flatMap((cue): Cue[] => {
      const at = typeof cue.action === 'function' ? cue.at : Math.min(endOfClip(cue.action), legs.duration);
      return at > cue.at + INSTANT ? [{ ...cue, at, endOf: cue }] : [];
    });
    this.#cues = [...ends, ...cues].sort((a, b) => a.at - b.at);
    this.#tweenEnds = ends.length;
    this.#legs = legs;
    this.#targets.load(cues);
    // Cues that were added at the very time where the playhead stopped have not been passed yet.
    for (this.#cursor = this.#cuesBefore(time); this.#cursor > 0; this.#cursor--) {
      const last = nthCue(this.#cues, legs, this.#cursor - 1);
      if (known.has(last.cue.endOf ?? last.cue) || last.time < time - INSTANT) break;
    }
  }

  play(direction: 1 | -1): void {
    if (!this.active) this.#targets.unmuteAll();
    this.#play(direction);
  }

  /** Passes all cues ahead at once, and completes. Returns false if there was nothing to finish. */
  finish(): boolean {
    const end = this.#endOfSkip();
    const done = this.completed && this.#cursor === end.cursor && Math.abs(this.time - end.time) <= INSTANT;
    if (!this.active && (done || this.clock.disposed)) return false;
    if (this.#skipping) return true;
    const counted = 1 - this.#tweenEnds / this.#cues.length;
    if (Math.abs(end.cursor - this.#cursor) * counted > MAX_SKIPPED + 0.5)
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
      phase: this.#skipping ? 'ending' : this.paused ? 'paused' : waits ? 'waiting' : 'moving',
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
    this.#anchor = Math.min(state.time, this.#legs.total);
    this.#anchorNow = state.origin;
    this.#startsAt = state.phase === 'waiting' ? state.origin : -Infinity;
    this.#skipping = state.phase === 'ending';
    this.paused = state.phase === 'paused';
    this.scale = state.timeScale;
    this.direction = state.reversed ? -1 : 1;
    // If a newer game builds other cues, the count no longer fits the time.
    const { time } = this;
    const [least, most] = [this.#cuesBefore(time - MIN_DELAY), this.#cuesBefore(time + MIN_DELAY)];
    this.#cursor = Math.min(Math.max(state.passed, least), most);
    this.wakeInPlaceOf(standIn, this.#skipping ? this.clock.now : Math.max(this.#deadline, this.clock.now));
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
    if (this.#legs.times === Infinity && this.direction > 0) {
      const began = this.#anchorNow - this.#anchor / this.scale;
      this.timeJumped(-carryBack(began, this.#period / this.scale));
    }
    this.#cursor = this.#cuesBefore(this.time);
    this.#wakeAtNextCue();
  }

  override run(): void {
    const { time } = this;
    if (time !== this.#lastWritten) this.#stopOnError(() => this.#write(time));
  }

  override fire(): void {
    // It was saved by one of the calls that `finish` makes.
    if (this.#skipping) {
      this.#skipping = false;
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
        this.#hasNextCue &&
        Math.abs(this.#nextTime - time) <= INSTANT
      ) {
        this.#passCue();
      }
      if (anchorCount !== this.#anchorCount) return;
      this.#lastWritten = undefined;
      if (this.clock.tree.skipping) this.#skipLegs(time, cursor);
      if (this.#hasNextCue || Math.abs(this.#nextTime - time) > INSTANT) this.#wakeAtNextCue();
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
    return Math.min(Math.max(this.time + ahead, 0), this.#legs.total);
  }

  #timeAhead(ms: number): number {
    return timeInLeg(this.#legs, this.#presentTime + ms * this.direction);
  }

  #timeToWrite(time: number): number {
    return time > 0 || this.#cursor > 0 ? timeInLeg(this.#legs, time) : BEFORE_START;
  }

  #startFromPresent(): void {
    const { now, lag } = this.clock;
    this.#startsAt = lag > 0 ? now + lag : -Infinity;
  }

  get #rate(): number {
    return this.active && !this.paused ? this.direction * this.scale : 0;
  }

  /** The time after which its cues repeat. */
  get #period(): number {
    return (this.#legs.duration + this.#legs.repeatDelay) * (this.#legs.yoyo ? 2 : 1);
  }

  /** The clock's time at the next cue. */
  get #deadline(): number {
    return this.#rate === 0 ? Infinity : this.#anchorNow + (this.#nextTime - this.#anchor) / this.#rate;
  }

  get #hasNextCue(): boolean {
    return this.direction < 0 ? this.#cursor > 0 : this.#cursor < this.#cues.length * this.#legs.times;
  }

  /** The time of the next cue, or else of the end that it is heading for. */
  get #nextTime(): number {
    const backward = this.direction < 0;
    if (this.#hasNextCue) return nthCue(this.#cues, this.#legs, this.#cursor - Number(backward)).time;
    return backward ? 0 : this.#legs.total;
  }

  /** The cursor for a jump to `time`. Cues at that very time count as passed, unless it is the start. */
  #cuesBefore(time: number): number {
    if (time <= 0) return 0;
    const legs = this.#legs;
    const edge = time + (this.active && this.direction < 0 ? -INSTANT : INSTANT);
    const count =
      this.#cues.length * Math.min(legs.times, Math.floor(time / (legs.duration + legs.repeatDelay)) + 2);
    // Far into an endless loop the count would be too large for a double to hold exactly.
    return countWhile(Math.min(count, 2 ** 52), (index) => nthCue(this.#cues, legs, index).time <= edge);
  }

  /** Where `finish` stops. An endless timeline stops at the next end of a forward leg. */
  #endOfSkip(): { time: number; cursor: number } {
    if (this.direction < 0) return { time: 0, cursor: 0 };
    const { duration, times, yoyo, repeatDelay } = this.#legs;
    let legs = times;
    if (times === Infinity) {
      const begun = Math.ceil(this.#cursor / Math.max(this.#cues.length, 1));
      legs = Math.max(Math.ceil((this.time - INSTANT) / (duration + repeatDelay)), begun, 1);
      if (yoyo && legs % 2 === 0) legs++;
    }
    return { time: totalOf(duration, legs, repeatDelay), cursor: legs * this.#cues.length };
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
    const inChain = this.#legs.times < Infinity || this.#pinned !== undefined;
    this.#anchorCount++;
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

  /** At the end of a leg, skips the cues of all the whole legs that the clock's current jump passes over. */
  #skipLegs(time: number, cursorBefore: number): void {
    const perLeg = this.#cues.length;
    const { times, yoyo } = this.#legs;
    const played = this.#cursor / perLeg;
    // The last cue of a leg and the first of the next can fire together, so the cursor may be past the leg's end.
    if (Math.floor(played) === Math.floor(cursorBefore / perLeg)) return;
    const travel = (this.clock.endOfMove - this.clock.now) * this.scale - Math.abs(this.#nextTime - time);
    const left = Math.floor(this.direction > 0 ? times - played : played);
    const stride = yoyo ? 2 : 1;
    const legs = stride * Math.floor(Math.min((travel + INSTANT) / this.#period, left / stride));
    if (legs > 0) this.#cursor += this.direction * legs * perLeg;
  }

  #passCue(): void {
    const anchorCount = this.#anchorCount;
    const { cue, duplicate, backward } = nthCue(
      this.#cues,
      this.#legs,
      this.#cursor - Number(this.direction < 0),
    );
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
      const fromEnd = backward !== this.direction < 0;
      if (fromEnd === (endOf !== undefined) || (endOfClip(action) <= at + INSTANT && endOf === undefined))
        this.#targets.enter(action);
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
