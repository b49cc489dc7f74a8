import { type ClockNode, MIN_DELAY, type Rewindable } from '../game-clock/node.js';
import type { Rostered } from '../game-clock/roster.js';
import { Activity } from './activity.js';
import { type Cue, INSTANT, type Legs, meet, timeInLeg } from './clip.js';
import { countWhile } from './search.js';
import { BEFORE_START, Stage } from './stage.js';

type Report = (error: unknown) => void;

/**
 * Plays a timeline. Its time is a straight line through an anchor on the clock, and its entry is due at the
 * next cue, so calls and the end come at their exact times.
 */
export class Playhead extends Activity implements Rostered, Rewindable {
  seat = -1;
  direction: 1 | -1 = 1;
  scale = 1;
  paused = false;

  readonly #stage = new Stage();
  readonly #onComplete: (() => void) | undefined;
  #cues: readonly Cue[] = [];
  #legs: Legs = { duration: 0, times: 1, yoyo: false, total: 0 };
  #anchor = 0;
  #anchorNow = 0;
  /** How many cues lie before the playhead, over all legs. A time alone cannot say which of a tie have fired. */
  #cursor = 0;
  /** The exact time of the cue that is firing. Going to the clock's time and back would round it. */
  #pinned: number | undefined;
  /** The time that the targets show. */
  #shown: number | undefined;
  /** Counts changes of course, so that a loop can tell when a callback has made one. */
  #course = 0;

  constructor(node: ClockNode, onComplete: (() => void) | undefined) {
    super(node);
    this.#onComplete = onComplete;
  }

  get time(): number {
    const time = this.#pinned ?? this.#anchor + (this.node.now - this.#anchorNow) * this.#rate;
    return Math.min(Math.max(time, 0), this.#legs.total);
  }

  /** Takes in the timeline's contents, after a change to them. It must not be active. */
  load(cues: readonly Cue[], legs: Legs): void {
    const { time } = this;
    const known = new Set(this.#cues);
    this.#cues = cues;
    this.#legs = legs;
    this.#stage.load(cues);
    // What was appended right where the playhead stopped has yet to happen.
    for (this.#cursor = this.#cuesBefore(time); this.#cursor > 0; this.#cursor--) {
      const last = meet(cues, legs, this.#cursor - 1);
      if (known.has(last.cue) || last.time < time - INSTANT) break;
    }
  }

  play(direction: 1 | -1): void {
    const { time } = this;
    if (!this.active) {
      this.open();
      this.node.watchRewinds(this);
      this.node.tree.followers.add(this);
    }
    this.direction = direction;
    this.paused = false;
    this.#setCourse(time);
    if (time > 0) this.#guard(() => this.#stage.captureUpTo(time - 2 * INSTANT));
  }

  /** Changes the speed from this instant on. */
  steer(scale: number, paused: boolean): void {
    const { time } = this;
    this.scale = scale;
    this.paused = paused && this.active;
    this.#setCourse(time);
    if (this.paused) this.run();
  }

  seek(time: number): void {
    this.#cursor = this.#cuesBefore(time);
    this.#setCourse(time);
    this.#guard((report) => this.#jump(time, report));
  }

  rewound(): void {
    if (this.#rate === 0) return;
    this.#cursor = this.#cuesBefore(this.time);
    this.#arm();
  }

  run(): void {
    const { time } = this;
    if (time !== this.#shown) this.#guard((report) => this.#show(time, false, report));
  }

  fire(): void {
    const course = this.#course;
    const time = this.#nextTime;
    this.park();
    this.#pinned = time;
    this.#guard((report) => {
      // All cues of one instant fire together, or a long row of them would count as a chain of zero delays.
      while (course === this.#course && this.#hasNextCue && Math.abs(this.#nextTime - time) <= INSTANT) {
        this.#passCue(report);
      }
      if (course !== this.#course) return;
      if (this.#hasNextCue || Math.abs(this.#nextTime - time) > INSTANT) this.#arm();
      else this.#complete(report);
    });
    this.#pinned = undefined;
  }

  cancel(): boolean {
    if (!this.active) return false;
    this.#guard((report) => {
      this.#stop(false);
      if (this.time !== this.#shown) this.#show(this.time, false, report);
    });
    return true;
  }

  get #rate(): number {
    return this.active && !this.paused ? this.direction * this.scale : 0;
  }

  get #hasNextCue(): boolean {
    return this.direction < 0 ? this.#cursor > 0 : this.#cursor < this.#cues.length * this.#legs.times;
  }

  /** The time of the next cue, or else of the end that it is heading for. */
  get #nextTime(): number {
    const backward = this.direction < 0;
    if (this.#hasNextCue) return meet(this.#cues, this.#legs, this.#cursor - Number(backward)).time;
    return backward ? 0 : this.#legs.total;
  }

  /** The cursor for a jump to `time`. Cues at that very time count as passed, unless it is the start. */
  #cuesBefore(time: number): number {
    if (time <= 0) return 0;
    const legs = this.#legs;
    const edge = time + (this.active && this.direction < 0 ? -INSTANT : INSTANT);
    const count = this.#cues.length * Math.min(legs.times, Math.floor(time / legs.duration) + 2);
    // Far into an endless loop, the count would pass the whole numbers that can be told apart.
    return countWhile(Math.min(count, 2 ** 52), (index) => meet(this.#cues, legs, index).time <= edge);
  }

  #setCourse(time: number): void {
    this.#course++;
    this.#pinned = undefined;
    this.#anchor = time;
    this.#anchorNow = this.node.now;
    if (this.active) this.#arm();
  }

  #arm(): void {
    const { node, entry } = this;
    const deadline =
      this.#rate === 0 ? Infinity : this.#anchorNow + (this.#nextTime - this.#anchor) / this.#rate;
    if (deadline - node.now >= MIN_DELAY) node.armAt(entry, deadline);
    else node.armIn(entry, 0);
  }

  #passCue(report: Report): void {
    const course = this.#course;
    const { cue, echo } = meet(this.#cues, this.#legs, this.#cursor - Number(this.direction < 0));
    const { at, action } = cue;
    if (typeof action === 'function' && !echo) this.#stage.show(at, false, report);
    this.#shown = undefined;
    // An `onUpdate` has just cancelled, paused or moved it, so the call is still to come, if at all.
    if (course !== this.#course) return;
    this.#cursor += this.direction;
    if (typeof action !== 'function') this.#stage.enter(action);
    else if (!echo) attempt(action, report);
  }

  #jump(time: number, report: Report): void {
    if (time > 0) this.#stage.captureUpTo(time);
    this.#show(time, true, report);
  }

  #show(time: number, force: boolean, report: Report): void {
    const started = time > 0 || this.#cursor > 0;
    this.#shown = time;
    this.#stage.show(started ? timeInLeg(this.#legs, time) : BEFORE_START, force, report);
  }

  #complete(report: Report): void {
    const course = this.#course;
    this.#pinned = this.#nextTime;
    this.#show(this.time, false, report);
    if (course !== this.#course) return;
    this.#stop(true);
    if (this.#onComplete !== undefined) attempt(this.#onComplete, report);
  }

  #stop(completed: boolean): void {
    const { time, node } = this;
    node.tree.followers.remove(this);
    node.rewindables?.delete(this);
    this.close(completed);
    this.paused = false;
    this.#setCourse(time);
    this.announce(node.tree.errors);
  }

  /** Runs `action` with its errors kept until it is over. One from an easing or a target ends the run. */
  #guard(action: (report: Report) => void): void {
    const { errors } = this.node.tree;
    const report = (error: unknown): void => errors.report(error, this.node.clock);
    errors.open();
    try {
      action(report);
    } catch (error) {
      report(error);
      if (this.active) this.#stop(false);
    }
    errors.close();
  }
}

function attempt(callback: () => void, report: Report): void {
  try {
    callback();
  } catch (error) {
    report(error);
  }
}
