import { countWhile } from '../base/numbers.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { type Clip, type Cue, INSTANT, progressOf } from './clip.js';
import { freeProperty, hasOwner, type Mover, register, unregister } from './property-owners.js';
import { Part, type Track } from './track.js';

/** A time before everything on a timeline, even a zero-length tween at 0. */
export const BEFORE_START = -1;

/** The state of a clip's `onUpdate`. */
interface Report {
  readonly order: number;
  /** The progress that it was last given. */
  progress: number | undefined;
  muted: boolean;
}

/** The parts of a timeline that move one object, or the objects nested in it. */
interface Uses {
  readonly part: Part;
  readonly byKey: Map<string, Channel>;
  readonly writers: Set<Channel | Report>;
}

/** The targets of one timeline. It can write their values for any time of a leg. */
export class TimelineTargets {
  readonly #clock: ClockState;
  readonly #byObject = new Map<object, Uses>();
  readonly #channels: Channel[] = [];
  readonly #reports = new Map<Clip, Report>();
  #cues: readonly Cue[] = [];
  /** How many of the cues are known to have their start values. */
  #captured = 0;
  #mutedChannels = 0;
  /** Counts calls of `write`, so that a write can stop when a setter or a callback has made a newer one. */
  #writeCount = 0;

  constructor(clock: ClockState) {
    this.#clock = clock;
  }

  /** Whether `mute` has left the timeline with nothing to do. */
  get allMuted(): boolean {
    if (this.#mutedChannels < this.#channels.length) return false;
    return this.#cues.every(({ action }) => typeof action !== 'function' && action.tracks.length > 0);
  }

  /** Takes in the timeline's tweens, after a change to them. Start values that were read are kept. */
  load(cues: readonly Cue[]): void {
    this.#cues = cues;
    this.#captured = 0;
    for (const channel of this.#channels) channel.reset();
    for (const { at, order, action: clip } of cues) {
      if (typeof clip === 'function') continue;
      if (clip.onUpdate !== undefined && !this.#reports.has(clip))
        this.#reports.set(clip, { order, progress: undefined, muted: false });
      for (const track of clip.tracks) {
        const channel = this.#channelOf(track);
        channel.append(at, order, clip, track);
        this.#noteUses(track, channel, this.#reports.get(clip));
      }
    }
  }

  /** Lets `cancelTweens` find the timeline, until `unregister`. */
  register(mover: Mover): void {
    for (const { part } of this.#byObject.values()) register(part, mover);
  }

  unregister(): void {
    for (const { part } of this.#byObject.values()) unregister(part);
  }

  /** Stops moving `object` and what is nested in it. Returns whether that changed anything. */
  mute(object: object): boolean {
    const before = this.#mutedChannels;
    for (const use of this.#byObject.get(object)?.writers ?? []) {
      if (use instanceof Channel && !use.muted) this.#mutedChannels++;
      use.muted = true;
    }
    return this.#mutedChannels > before;
  }

  unmuteAll(): void {
    if (this.#mutedChannels === 0) return;
    for (const use of [...this.#channels, ...this.#reports.values()]) use.muted = false;
    this.#mutedChannels = this.#captured = 0;
  }

  showGivenStarts(): void {
    for (const channel of this.#channels) channel.showGivenStart();
  }

  /** Takes a clip's properties from running tweens, and reads their start values if it is the first to move them. */
  enter(clip: Clip): void {
    for (const track of clip.tracks) {
      const channel = this.#channelOf(track);
      if (!channel.muted) freeProperty(track);
      // The tween that gave the property up has run its `onUpdate`, which may have called `cancelTweens`.
      if (!channel.muted) channel.enter();
    }
  }

  /** Enters the clips that start by `time` and lack start values, as happens when a seek jumps over them. */
  captureUpTo(time: number): void {
    while (this.#captured < this.#cues.length && this.#cues[this.#captured].at <= time + INSTANT) {
      const { action } = this.#cues[this.#captured];
      if (typeof action !== 'function' && action.tracks.some((track) => !this.#channelOf(track).captured))
        this.enter(action);
      this.#captured++;
    }
  }

  /**
   * Writes the values at `time`. For a call, pass its `order`, which leaves out the tweens that follow it in the same
   * instant. Throws what an easing or a target throws; errors of `onUpdate` go to the clock.
   */
  write(time: number, force: boolean, order: number = Infinity): void {
    const writeCount = ++this.#writeCount;
    for (const channel of this.#channels) {
      channel.write(time, order, force);
      if (writeCount !== this.#writeCount) return;
    }
    for (const [clip, report] of this.#reports) {
      if (report.muted) continue;
      const last = report.progress;
      const progress = progressOf(clip, time, report.order > order) ?? (last === undefined ? undefined : 0);
      if (progress === undefined || progress === last) continue;
      report.progress = progress;
      try {
        clip.onUpdate?.(progress);
      } catch (error) {
        this.#clock.report(error);
      }
      if (writeCount !== this.#writeCount) return;
    }
  }

  #noteUses(track: Track, channel: Channel, report: Report | undefined): void {
    const objects = track.changedInPlace === undefined ? [] : [track.changedInPlace];
    for (let part: Part | undefined = track.part; part !== undefined; part = part.parent)
      objects.push(part.object);
    for (const object of objects) {
      const { writers } = this.#usesOf(object);
      writers.add(channel);
      if (report !== undefined) writers.add(report);
    }
  }

  #usesOf(object: object): Uses {
    let uses = this.#byObject.get(object);
    if (uses === undefined) {
      uses = { part: new Part(object, undefined, ''), byKey: new Map(), writers: new Set() };
      this.#byObject.set(object, uses);
    }
    return uses;
  }

  #channelOf(track: Track): Channel {
    const { byKey } = this.#usesOf(track.part.object);
    let channel = byKey.get(track.key);
    if (channel === undefined) {
      channel = new Channel(track);
      byKey.set(track.key, channel);
      this.#channels.push(channel);
    }
    return channel;
  }
}

interface Segment {
  readonly at: number;
  readonly order: number;
  readonly clip: Clip;
  readonly track: Track;
  start: unknown;
}

/** Stands for "no value", because `to.custom` may move a property to or from `undefined`. */
const NONE: unique symbol = Symbol();

/**
 * One property, and every tween that a timeline has of it. Once the start value is known the property is a
 * function of the timeline's time alone, which is why seeking and playing agree.
 */
class Channel {
  /** Set by `cancelTweens`. The property is then neither read nor written. */
  muted = false;

  /** In order of their start. */
  #segments: Segment[] = [];
  /** How many segments know their start value. */
  #linked = 0;
  /** The start value, read when the playhead first reaches a tween of this property. */
  #initial: unknown = NONE;
  #written: unknown = NONE;
  /** The track that gave the latest result of `#valueAt`, and so knows how to write it. */
  #source: Track;

  constructor(first: Track) {
    this.#source = first;
  }

  get captured(): boolean {
    return this.#initial !== NONE;
  }

  /** Forgets the tweens, but not the start value. */
  reset(): void {
    this.#segments = [];
    this.#linked = 0;
  }

  append(at: number, order: number, clip: Clip, track: Track): void {
    this.#segments.push({ at, order, clip, track, start: NONE });
  }

  /** Writes the `from` of the first tween ahead of that tween's start, unless something else holds the property. */
  showGivenStart(): void {
    const [{ track }] = this.#segments;
    if (!this.captured && !this.muted && track.givenStart !== undefined && !hasOwner(track))
      track.write(track.givenStart);
  }

  /** A tween starts. Reads the start value the first time, and throws if the tween cannot start from it. */
  enter(): void {
    // The game may have changed the property since the last write. If one long frame then passes over the whole
    // tween, the value to write is the same as last time, and it must still be written.
    this.#written = NONE;
    if (this.captured) return;
    const [{ track }] = this.#segments;
    this.#initial = track.givenStart === undefined ? track.read() : track.givenStart;
  }

  /**
   * Writes the value at `time`, leaving out tweens that start at that instant but were added after `order`. Without
   * `force` it skips an unchanged value, so the game can move an idle property.
   */
  write(time: number, order: number, force: boolean): void {
    if (!this.captured || this.muted) return;
    // Each tween starts from wherever those before it have brought the property.
    for (; this.#linked < this.#segments.length; this.#linked++) {
      const segment = this.#segments[this.#linked];
      const { at, track } = segment;
      segment.start =
        track.givenStart === undefined
          ? track.check(this.#valueAt(at, this.#linked, Infinity), 'target')
          : track.givenStart;
    }
    const value = this.#valueAt(time, this.#startedBy(time), order);
    if (value === this.#written && !force) return;
    this.#written = value;
    this.#source.write(value);
  }

  #startedBy(time: number): number {
    return countWhile(this.#segments.length, (index) => this.#segments[index].at <= time + INSTANT);
  }

  /** The value from the latest of the first `count` tweens that has started in this leg of its nested timeline. */
  #valueAt(time: number, count: number, callOrder: number): unknown {
    for (let index = count - 1; index >= 0; index--) {
      const { clip, order, track, start } = this.#segments[index];
      const progress = progressOf(clip, time, order > callOrder);
      if (progress === undefined) continue;
      this.#source = track;
      track.startFrom(start);
      return track.valueAt(progress);
    }
    this.#source = this.#segments[0].track;
    return this.#initial;
  }
}
