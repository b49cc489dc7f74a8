import type { Fields } from '../checks/arguments.js';
import { Channel } from './channel.js';
import { type Clip, type Cue, progressOf } from './clip.js';
import type { Playhead } from './playhead.js';
import { register, unregister } from './property-owners.js';
import { byName, type CopyValue, type TimelineState } from './saved-state.js';
import { Claim, Part, type Track } from './track.js';

/** The state of a clip's `onUpdate`. */
interface Report {
  readonly order: number;
  /** The progress that it was last given. */
  progress: number | undefined;
}

/** The parts of a timeline that move one object, or the objects nested in it. */
interface Uses {
  readonly part: Part;
  readonly byKey: Map<string, Channel>;
  readonly channels: Set<Channel>;
}

/** The targets of one timeline. It can write their values for any time of a leg. */
export class TimelineTargets {
  readonly channels: Channel[] = [];
  readonly byObject = new Map<object, Uses>();
  readonly #reports = new Map<Clip, Report>();
  /** Whether the timeline has no calls and no tweens without a target. */
  #onlyMoves = true;
  #mutedChannels = 0;
  /** Counts calls of `write`, so that a write can stop when a setter or a callback has made a newer one. */
  #writeCount = 0;

  constructor(private readonly playhead: Playhead) {}

  /** Whether `mute` has left the timeline with nothing to do. */
  get allMuted(): boolean {
    return this.#onlyMoves && this.#mutedChannels === this.channels.length;
  }

  /** Takes in the timeline's tweens, after a change to them. Start values that were read are kept. */
  load(cues: readonly Cue[]): void {
    this.#onlyMoves = cues.every(({ action }) => typeof action !== 'function' && action.tracks.length > 0);
    for (const channel of this.channels) channel.reset();
    for (const { at, order, action: clip } of cues) {
      if (typeof clip === 'function') continue;
      for (const track of clip.tracks) {
        const channel = this.channelOf(track);
        channel.append(at, order, clip, track);
        if (track.changedInPlace !== undefined) this.#usesOf(track.changedInPlace).channels.add(channel);
        for (let part: Part | undefined = track.part; part !== undefined; part = part.parent)
          this.#usesOf(part.object).channels.add(channel);
      }
      if (clip.timing.onUpdate !== undefined && !this.#reports.has(clip))
        this.#reports.set(clip, { order, progress: undefined });
    }
  }

  /** Lets it hold properties, and lets `cancelTweens` find it, until `unregister`. */
  register(): void {
    for (const { part } of this.byObject.values()) register(part, this.playhead);
  }

  unregister(): void {
    for (const { part } of this.byObject.values()) unregister(part);
    for (const { slot } of this.channels) if (slot.claim === Claim.Held) slot.claim = Claim.Waiting;
  }

  /** Stops moving `object` and what is nested in it. Returns whether that changed anything. */
  mute(object: object): boolean {
    const before = this.#mutedChannels;
    for (const channel of this.byObject.get(object)?.channels ?? []) {
      if (!channel.muted) this.#mutedChannels++;
      channel.muted = true;
    }
    return this.#mutedChannels > before;
  }

  unmuteAll(): void {
    for (const channel of this.channels) channel.muted = false;
    this.#mutedChannels = 0;
  }

  getState(time: number, copy: CopyValue): Pick<TimelineState, 'properties' | 'reported'> {
    return {
      properties: this.channels.map((channel) => channel.getState(time, copy)),
      reported: Array.from(this.#reports.values(), ({ progress }) =>
        progress === undefined ? null : progress + 0,
      ),
    };
  }

  /** It must be registered. */
  setState(time: number, { properties, reported }: TimelineState): void {
    const savedAs = byName(properties);
    for (const channel of this.channels) {
      const saved = savedAs(channel.path);
      if (saved !== undefined) channel.setState(time, saved);
      if (channel.muted) this.#mutedChannels++;
    }
    let index = 0;
    for (const report of this.#reports.values()) report.progress = reported[index++] ?? undefined;
  }

  /**
   * Writes the values at `time`. For a call, pass its `order`, which leaves out the tweens that follow it in the same
   * instant. Throws what an easing or a target throws; errors of `onUpdate` go to the clock.
   */
  write(time: number, order: number = Infinity): void {
    const writeCount = ++this.#writeCount;
    for (const channel of this.channels) {
      channel.write(time, order);
      if (writeCount !== this.#writeCount) return;
    }
    for (const [clip, report] of this.#reports) {
      if (this.#mutedChannels > 0 && clip.tracks.some((track) => this.channelOf(track).muted)) continue;
      const last = report.progress;
      const progress = progressOf(clip, time, report.order > order) ?? (last === undefined ? undefined : 0);
      if (progress === undefined || progress === last) continue;
      report.progress = progress;
      try {
        clip.timing.onUpdate?.call(undefined, progress);
      } catch (error) {
        this.playhead.clock.report(error);
      }
      if (writeCount !== this.#writeCount) return;
    }
  }

  channelOf(track: Track): Channel {
    const { byKey, part } = this.#usesOf(track.part.object);
    let channel = byKey.get(track.key);
    if (channel === undefined) {
      channel = new Channel(this.playhead, part, track);
      byKey.set(track.key, channel);
      this.channels.push(channel);
    }
    return channel;
  }

  #usesOf(object: object): Uses {
    let uses = this.byObject.get(object);
    if (uses === undefined) {
      uses = { part: new Part(object as Fields), byKey: new Map(), channels: new Set() };
      this.byObject.set(object, uses);
    }
    return uses;
  }
}
