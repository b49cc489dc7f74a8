import { clamp } from '../base/numbers.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { MIN_DELAY } from '../game-clock/precision.js';
import type { Rewind, Task } from '../game-clock/task.js';
import { type Cue, type CueInLeg, endOfClip, INSTANT, inOrder, Schedule, timeInLeg } from './clip.js';
import { building, MotionTask } from './motion-task.js';
import { cancelledSince, nextRank } from './property-owners.js';
import type { CopyValue, TimelineState } from './saved-state.js';
import { TimelineTargets } from './timeline-targets.js';
import { Claim, type Track } from './track.js';
import { TweenTiming } from './tween-timing.js';

/** The most tweens and calls that `finish` passes, over all legs. */
const MAX_SKIPPED = 1_000_000;
/** The playhead looks this many milliseconds ahead to see which tweens are moving. It must be more than `INSTANT`. */
const JUST_AHEAD = 100 * INSTANT;
/** A time before everything on a timeline, even a zero-length tween at 0. */
const BEFORE_START = -1;

/**
 * Plays a timeline. It was at `#anchor` when the clock read `origin`, and has moved at a constant speed since. It wakes
 * at each cue and at the end, so calls and completion happen at their exact times.
 */
export class Playhead extends MotionTask {
  readonly kind = 'timeline';
  direction: 1 | -1 = 1;
  scale = 1;
  paused = false;

  readonly #targets = new TimelineTargets(this);
  /** Plays the timeline. Undefined once it has been played. */
  #firstPlay: (() => void) | undefined;
  #schedule = new Schedule([], this.timing);
  #anchor = 0;
  /** A playhead that was started between two frames stands still until the clock reaches this time. */
  #startsAt = -Infinity;
  /** How many cues lie before the playhead, over all legs. Cues can share a time, so the time alone cannot tell. */
  #cursor = 0;
  /** The exact time of the cue that is firing. Going to the clock's time and back would round it. */
  #pinned: number | undefined;
  /** The time for which the targets were last written. */
  #writtenAt: number | undefined;
  /** Counts seeks, stops and changes of speed. Comparing it shows whether a callback has moved the playhead. */
  #anchorCount = 0;
  /** True while `finish` passes the cues. A seek, a stop or a turn ends that, but a change of speed does not. */
  #skipping = false;
  /** True after the load of a save that was made while it was skipping. */
  #finishesNext = false;

  constructor(clock: ClockState, onComplete: (() => void) | undefined, play: () => void) {
    super(clock, new TweenTiming({ duration: 0 }), undefined, onComplete);
    this.#firstPlay = play;
  }

  get time(): number {
    const time = this.#pinned ?? this.#anchor + (this.#now - this.origin) * this.#rate;
    return clamp(time, 0, this.timing.total);
  }

  /** Whether it is past the first leg of a yoyo. */
  get turned(): boolean {
    return this.timing.yoyo && this.time >= this.timing.duration;
  }

  /** Takes in the timeline's contents, after a change to them. It must not be active. */
  load(cues: readonly Cue[], legs: TweenTiming): void {
    const { time } = this;
    const known = this.#schedule.added.length;
    this.timing = legs;
    this.#schedule = new Schedule(inOrder(cues), legs);
    this.#targets.load(this.#schedule.added);
    // Cues that were added at the very time where the playhead stopped have not been passed yet.
    for (this.#cursor = this.#cuesBefore(time); ; this.#cursor--) {
      const last = this.#schedule.next(this.#cursor, -1);
      if (last === undefined || last.cue.order < known || last.time < time - INSTANT) break;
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
    const { added, cues } = this.#schedule;
    if ((Math.abs(end.cursor - this.#cursor) * added.length) / cues.length > MAX_SKIPPED + 0.5)
      throw new RangeError(`Too many tweens and calls are ahead to finish: the limit is ${MAX_SKIPPED}`);
    this.abortOnError(() => {
      this.#play(this.direction);
      this.#skipping = this.active;
      while (this.#skipping && (end.cursor - this.#cursor) * this.direction > 0) {
        // A call may start other motion. That would have ended during the skipped time, so the timeline wins over it.
        this.rank = nextRank();
        this.#anchorAt(this.#nextTime);
        this.#passCue();
      }
      if (!this.#skipping) return;
      this.#anchorAt(end.time);
      this.#write(end.time);
      if (this.#skipping) this.#stop(true);
    });
    return true;
  }

  override beforeWait(): void {
    this.#firstPlay?.();
  }

  isMoving(track: Track): boolean {
    return this.#targets.channelOf(track).movesAt(this.#timeAhead(JUST_AHEAD));
  }

  goalOf(track: Track): number | undefined {
    return this.#targets.channelOf(track).goalAt(this.#timeAhead(JUST_AHEAD));
  }

  giveUp(track: Track): void {
    if (track.claim === Claim.Held)
      this.abortOnError(() =>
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
    if (this.paused) this.clock.collectErrors(() => this.update());
  }

  seek(ms: number): void {
    const time = Math.min(ms, this.timing.total);
    if (!this.active) this.#targets.unmuteAll();
    this.#skipping = false;
    this.#cursor = this.#cuesBefore(time);
    this.#startFromPresent();
    this.#anchorAt(time);
    this.rank = nextRank();
    if (building.forLoad) return;
    this.abortOnError(() => {
      for (const channel of this.#targets.channels) {
        if (channel.captured) channel.enter();
        else if (time > 0) channel.captureBy(time);
        channel.showGivenStart();
      }
      this.#write(time);
    });
  }

  getState(copy: CopyValue): TimelineState {
    const motion = this.#startsAt > this.clock.now ? 'waiting' : 'moving';
    return {
      kind: this.kind,
      phase: this.#skipping || this.#finishesNext ? 'ending' : this.paused ? 'paused' : motion,
      rank: this.rank,
      origin: this.origin + 0,
      time: this.#anchor + 0,
      timeScale: this.scale + 0,
      reversed: this.direction < 0,
      passed: this.#cursor,
      ...this.#targets.getState(this.#timeToWrite(this.time), copy),
    };
  }

  setState(state: TimelineState, standIn: Task): void {
    this.rank = state.rank;
    this.#anchor = Math.min(state.time, this.timing.total);
    this.origin = state.origin;
    this.#startsAt = state.phase === 'waiting' ? state.origin : -Infinity;
    this.#finishesNext = state.phase === 'ending';
    this.paused = state.phase === 'paused';
    this.scale = state.timeScale;
    this.direction = state.reversed ? -1 : 1;
    // A newer version of the game may build other cues. The saved cursor must then be made to fit the saved time.
    const { time } = this;
    this.#cursor = clamp(
      state.passed,
      this.#cuesBefore(time - MIN_DELAY),
      this.#cuesBefore(time + MIN_DELAY),
    );
    const { now } = this.clock;
    this.wakeInPlaceOf(standIn, this.#finishesNext ? now : Math.max(this.#deadline, now));
    this.#targets.setState(this.#timeToWrite(time), state);
    if (time > 0) for (const channel of this.#targets.channels) channel.captureBy(time - MIN_DELAY);
    for (const object of this.#targets.byObject.keys())
      if (cancelledSince(object, this.rank)) this.abandon(object);
  }

  override timeJumped(ms: number): void {
    this.origin += ms;
    this.#startsAt += ms;
  }

  override rewound({ carryBack }: Rewind): void {
    this.#startsAt = -Infinity;
    if (this.#rate === 0) return;
    if (this.timing.times === Infinity && this.direction > 0) {
      const began = this.origin - this.#anchor / this.scale;
      this.timeJumped(-carryBack(began, this.timing.cycle / this.scale));
    }
    this.#cursor = this.#cuesBefore(this.time);
    this.#wakeAtNextCue();
  }

  /** This runs in every frame, and always inside an operation, so it does without the cost of `abortOnError`. */
  update(): void {
    const { time } = this;
    try {
      if (time !== this.#writtenAt) this.#write(time);
    } catch (error) {
      this.clock.report(error);
      this.abort();
    }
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
    this.abortOnError(() => {
      // All cues of one instant fire in one wake-up, because the clock limits how many wake-ups an instant can have.
      while (
        anchorCount === this.#anchorCount &&
        Math.abs((this.#nextCue?.time ?? Infinity) - time) <= INSTANT
      )
        this.#passCue();
      if (anchorCount !== this.#anchorCount) return;
      this.#writtenAt = undefined;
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
    this.abortOnError(() => {
      this.#stop(false);
      this.update();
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
    return clamp(this.time + ahead, 0, this.timing.total);
  }

  #timeAhead(ms: number): number {
    return timeInLeg(this.timing, this.#presentTime + ms * this.direction);
  }

  #timeToWrite(time: number): number {
    return time > 0 || this.#cursor > 0 ? timeInLeg(this.timing, time) : BEFORE_START;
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
    return this.#rate === 0 ? Infinity : this.origin + (this.#nextTime - this.#anchor) / this.#rate;
  }

  get #nextCue(): CueInLeg | undefined {
    return this.#schedule.next(this.#cursor, this.direction);
  }

  /** The time of the next cue, or else of the end that it is heading for. */
  get #nextTime(): number {
    return this.#nextCue?.time ?? (this.direction < 0 ? 0 : this.timing.total);
  }

  #cuesBefore(time: number): number {
    return this.#schedule.cursorAt(time, this.active && this.direction < 0);
  }

  #play(direction: 1 | -1): void {
    const { time, active } = this;
    if (this.#rate === 0) this.#startFromPresent();
    if (!active) {
      this.start();
      this.joinTable();
      this.#targets.register();
      building.started?.push(this);
      this.label?.playedAgain();
    }
    this.#firstPlay = undefined;
    this.rank = nextRank();
    this.#skipping &&= direction === this.direction;
    this.direction = direction;
    this.paused = false;
    this.#anchorAt(time);
    if (building.forLoad) return;
    this.abortOnError(() => {
      const ahead = this.#timeAhead(JUST_AHEAD);
      for (const channel of this.#targets.channels) {
        if (time > 0) channel.captureBy(time - 2 * INSTANT);
        if (channel.captured && channel.movesAt(ahead)) channel.enter();
        if (!active) channel.showGivenStart();
      }
    });
  }

  #anchorAt(time: number): void {
    // When a followed clock jumps far ahead, timelines that start each other or seek themselves could run for ever.
    // The clock limits how many delays may follow one another in such a jump, so these timelines wake with `wakeIn`.
    // An endless timeline needs no limit, because `fire` skips its whole legs.
    const inChain = this.timing.times < Infinity || this.#pinned !== undefined;
    this.#anchorCount++;
    this.#finishesNext = false;
    this.#pinned = undefined;
    this.#anchor = time;
    this.origin = this.#now;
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
    const { at, order, action, isEnd } = cue;
    const calls = typeof action === 'function' && !duplicate;
    // If the call pauses or cancels the timeline, the targets must stay as the call saw them.
    this.#writtenAt = calls ? this.time : undefined;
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
      const begins = isEnd ? fromEnd : !fromEnd || endOfClip(action) <= at + INSTANT;
      if (begins) for (const track of action.tracks) this.#targets.channelOf(track).enter();
    }
  }

  #write(time: number): void {
    this.#writtenAt = time;
    this.#targets.write(this.#timeToWrite(time));
  }

  #complete(): void {
    const anchorCount = this.#anchorCount;
    this.#pinned = this.#nextTime;
    this.#write(this.time);
    if (anchorCount === this.#anchorCount) this.#stop(true);
  }

  #stop(completed: boolean): void {
    const { time } = this;
    this.leaveTable();
    this.endSilently(completed);
    this.#targets.unregister();
    this.paused = this.#skipping = false;
    this.#anchorAt(time);
    this.label?.ended();
    this.announceEnd();
    if (completed && this.onComplete !== undefined) this.clock.guard(this.onComplete);
  }
}
