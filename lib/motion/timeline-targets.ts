import type { ClockState } from '../game-clock/clock-state.js';
import { Channel } from './channel.js';
import { type Clip, type Cue, INSTANT, progressOf } from './clip.js';
import { freeProperty, type Mover, register, unregister } from './property-owners.js';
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

/** What a timeline has of one object: of its own properties, and of those nested in it. */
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
