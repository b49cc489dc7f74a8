import { countWhile } from '../base/numbers.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { MIN_DELAY } from '../game-clock/precision.js';
import type { Rewind } from '../game-clock/task.js';
import { Task } from '../game-clock/task.js';
import { type Cue, INSTANT, type Legs, nthCue, timeInLeg } from './clip.js';
import type { Mover } from './property-owners.js';
import { BEFORE_START, TimelineTargets } from './timeline-targets.js';

/** The most tweens and calls that `finish` passes, over all legs. */
const MAX_SKIPPED = 1_000_000;

/**
 * Plays a timeline. Its time is a linear function of the clock's, through an anchor. It wakes at each cue and at
 * the end, so calls and completion happen at their exact times.
 */
export class Playhead extends Task implements Mover {
  direction: 1 | -1 = 1;
  scale = 1;
  paused = false;

  readonly #targets: TimelineTargets;
  readonly #onComplete: (() => void) | undefined;
  #cues: readonly Cue[] = [];
  #legs: Legs = { duration: 0, times: 1, yoyo: false, total: 0 };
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

  constructor(clock: ClockState, onComplete: (() => void) | undefined) {
    super(clock);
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
    this.#cues = cues;
    this.#legs = legs;
    this.#targets.load(cues);
    // Cues that were added at the very time where the playhead stopped have not been passed yet.
    for (this.#cursor = this.#cuesBefore(time); this.#cursor > 0; this.#cursor--) {
      const last = nthCue(cues, legs, this.#cursor - 1);
      if (known.has(last.cue) || last.time < time - INSTANT) break;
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
    if (Math.abs(end.cursor - this.#cursor) > MAX_SKIPPED)
      throw new RangeError(`Too many tweens and calls are ahead to finish: the limit is ${MAX_SKIPPED}`);
    this.#stopOnError(() => {
      if (!this.active) this.#play(this.direction);
      this.#skipping = this.active;
      while (this.#skipping && (end.cursor - this.#cursor) * this.direction > 0) {
        this.#anchorAt(this.#nextTime);
        this.#passCue();
      }
      if (!this.#skipping) return;
      this.#anchorAt(end.time);
      this.#write(end.time, false);
      if (this.#skipping) this.#stopAtEnd();
    });
    return true;
  }

  /** A timeline claims no property, so none is ever taken from it. */
  giveUp(): void {}

  abandon(object: object): boolean {
    if (!this.#targets.mute(object)) return false;
    if (this.#targets.allMuted) this.cancel();
    return true;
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
    this.#stopOnError(() => this.#jump(time));
  }

  override get description(): string {
    return 'a timeline';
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
    if (time !== this.#lastWritten) this.#stopOnError(() => this.#write(time, false));
  }

  override fire(): void {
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

  override beforeLoad(): void {
    this.#stop(false);
  }

  override cancel(): boolean {
    if (!this.active) return false;
    this.#stopOnError(() => {
      this.#stop(false);
      if (this.time !== this.#lastWritten) this.#write(this.time, false);
    });
    return true;
  }

  get #now(): number {
    return Math.max(this.clock.now, this.#startsAt);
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
    return this.#legs.duration * (this.#legs.yoyo ? 2 : 1);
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
    const count = this.#cues.length * Math.min(legs.times, Math.floor(time / legs.duration) + 2);
    // Far into an endless loop the count would be too large for a double to hold exactly.
    return countWhile(Math.min(count, 2 ** 52), (index) => nthCue(this.#cues, legs, index).time <= edge);
  }

  /** Where `finish` stops. An endless timeline stops at the next end of a forward leg. */
  #endOfSkip(): { time: number; cursor: number } {
    if (this.direction < 0) return { time: 0, cursor: 0 };
    const { duration, times, yoyo } = this.#legs;
    let legs = times;
    if (times === Infinity) {
      const begun = Math.ceil(this.#cursor / Math.max(this.#cues.length, 1));
      legs = Math.max(Math.ceil((this.time - INSTANT) / duration), begun, 1);
      if (yoyo && legs % 2 === 0) legs++;
    }
    return { time: legs * duration, cursor: legs * this.#cues.length };
  }

  #play(direction: 1 | -1): void {
    const { time, active } = this;
    if (this.#rate === 0) this.#startFromPresent();
    if (!active) {
      this.start();
      this.joinList(this.clock.tree.afterMove);
      this.#targets.register(this);
    }
    this.#skipping &&= direction === this.direction;
    this.direction = direction;
    this.paused = false;
    this.#anchorAt(time);
    this.#stopOnError(() => {
      if (time > 0) this.#targets.captureUpTo(time - 2 * INSTANT);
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
    const deadline =
      this.#rate === 0 || this.#skipping
        ? Infinity
        : this.#anchorNow + (this.#nextTime - this.#anchor) / this.#rate;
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
    const { cue, duplicate } = nthCue(this.#cues, this.#legs, this.#cursor - Number(this.direction < 0));
    const { at, order, action } = cue;
    const calls = typeof action === 'function' && !duplicate;
    // If the call pauses or cancels the timeline, the targets must stay as the call saw them.
    this.#lastWritten = calls ? this.time : undefined;
    if (calls) this.#targets.write(at, false, order);
    // An `onUpdate` has just cancelled, paused or moved the playhead, so this cue has not been passed.
    if (anchorCount !== this.#anchorCount) return;
    this.#cursor += this.direction;
    if (typeof action !== 'function') this.#targets.enter(action);
    else if (calls) this.clock.guard(action);
  }

  #jump(time: number): void {
    if (time > 0) this.#targets.captureUpTo(time);
    this.#targets.showGivenStarts();
    this.#write(time, true);
  }

  #write(time: number, force: boolean): void {
    const started = time > 0 || this.#cursor > 0;
    this.#lastWritten = time;
    this.#targets.write(started ? timeInLeg(this.#legs, time) : BEFORE_START, force);
  }

  #complete(): void {
    const anchorCount = this.#anchorCount;
    this.#pinned = this.#nextTime;
    this.#write(this.time, false);
    if (anchorCount === this.#anchorCount) this.#stopAtEnd();
  }

  #stopAtEnd(): void {
    this.#stop(true);
    if (this.#onComplete !== undefined) this.clock.guard(this.#onComplete);
  }

  #stop(completed: boolean): void {
    const { time } = this;
    this.endSilently(completed);
    this.#targets.unregister();
    this.paused = this.#skipping = false;
    this.#anchorAt(time);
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
