import { countWhile } from '../base/numbers.js';
import { type Clip, endOfClip, hasTurned, INSTANT, progressOf } from './clip.js';
import type { Playhead } from './playhead.js';
import { freeIfIdle, takeProperty, takePropertyAgain } from './property-owners.js';
import type { CopyValue, PropertyState } from './saved-state.js';
import { Claim, type Part, Track } from './track.js';

/** One tween of a property. */
interface Segment {
  readonly at: number;
  readonly order: number;
  readonly clip: Clip;
  readonly track: Track;
  /** How many nested timelines contain both this segment and the previous one. In deeper ones, this segment comes first. */
  readonly shared: number;
  /** The arguments of its track's `startFrom`. */
  start: unknown;
  base: number | undefined;
}

/** The segment's track, set to its start value. Other timelines may have used the track since. */
function trackOf({ track, start, base }: Segment): Track {
  track.startFrom(start, base);
  return track;
}

/** Stands for "no value", because `to.custom` may move a property to or from `undefined`. */
const NONE: unique symbol = Symbol();

/**
 * One property, and every tween that a timeline has of it. Once the start value is known the property is a
 * function of the timeline's time alone, which is why seeking and playing agree.
 */
export class Channel {
  /** Set by `cancelTweens`. The property is then neither read nor written. */
  muted = false;
  /** The timeline owns the property through this track. It cannot use its tweens' tracks, which other timelines may share. */
  readonly slot: Track;

  /** In order of their start. */
  #segments: Segment[] = [];
  /** How many segments know their start value. */
  #linked = 0;
  /** The start value, read when the playhead first reaches a tween of this property. */
  #initial: unknown = NONE;
  /** The goal of the motion that had the property at that time. */
  #base: number | undefined;
  /** The start value from which the segments are linked. */
  #linkedFrom: unknown = NONE;
  #written: unknown = NONE;

  /** `part` is the timeline's own part for the object. `source` is the track of the latest `#valueAt`, which knows how to write it. */
  constructor(
    private readonly playhead: Playhead,
    part: Part,
    private source: Track,
  ) {
    this.slot = new Track(part, source.key, 0);
    this.slot.next = part.tracks;
    part.tracks = this.slot;
  }

  get captured(): boolean {
    return this.#initial !== NONE;
  }

  get path(): string {
    return this.#segments[0].track.path;
  }

  /** Forgets the tweens, but not the start value. */
  reset(): void {
    this.#segments = [];
    this.#linked = 0;
  }

  append(at: number, order: number, clip: Clip, track: Track): void {
    const before = this.#segments.at(-1)?.clip.path ?? [];
    let shared = 0;
    while (shared < before.length && before[shared] === clip.path[shared]) shared++;
    this.#segments.push({ at, order, clip, track, shared, start: NONE, base: undefined });
  }

  /** Writes the `from` of the first tween ahead of that tween's start, unless something else is moving the property. */
  showGivenStart(): void {
    const [{ track }] = this.#segments;
    if (!this.captured && !this.muted && track.givenStart !== undefined && freeIfIdle(this.slot))
      track.write(track.givenStart);
  }

  /** A tween starts, and takes the property. Reads the start value the first time, and throws if it is not valid. */
  enter(): void {
    if (this.muted) return;
    const { slot } = this;
    const playing = slot.part.mover !== undefined;
    if (slot.claim === Claim.Lost) slot.claim = Claim.Waiting;
    const base = takeProperty(slot, playing);
    // The game may have changed the property since the last write. If one long frame then passes over the whole
    // tween, the value to write is the same as last time, and it must still be written.
    this.#written = NONE;
    // The motion that gave the property up has run its `onUpdate`, which may have called `cancelTweens`.
    if (this.captured || this.muted) return;
    const [{ track }] = this.#segments;
    if (track.givenStart !== undefined) {
      this.#initial = track.givenStart;
    } else {
      // If a newer motion keeps the property, the target has the last frame's value. So start from that motion's goal.
      this.#initial = this.#isLost && base !== undefined ? base : track.read();
      this.#base = base;
    }
  }

  /** Reads the start value, if a tween starts by `time` and it is not known yet. A seek can jump over that start. */
  captureBy(time: number): void {
    if (!this.captured && this.#segments[0].at <= time + INSTANT) this.enter();
  }

  /** Whether a tween is on its way at `time`. */
  movesAt(time: number): boolean {
    return !this.muted && this.#movingAt(time, this.#startedBy(time)) !== undefined;
  }

  /** Where the tween that is on its way at `time` leads, or the start if the timeline is a yoyo that returns there. */
  goalAt(time: number): number | undefined {
    if (!this.captured || this.muted) return undefined;
    const { timing, direction } = this.playhead;
    this.#link();
    if (timing.yoyo && timing.times % 2 !== 1) return trackOf(this.#segments[0]).goalAt(0, true);
    return this.#goalAt(time, this.#startedBy(time), direction < 0, 0);
  }

  /**
   * Writes the value at `time`, leaving out tweens that start at that instant but were added after `order`. It skips an
   * unchanged value, so the game can move an idle property.
   */
  write(time: number, order: number): void {
    if (!this.captured || this.muted || this.#isLost) return;
    const value = this.#linkedValueAt(time, order);
    if (value === this.#written) return;
    this.#written = value;
    this.source.write(value);
  }

  getState(time: number, copy: CopyValue): PropertyState {
    const { path, captured } = this;
    const state: PropertyState = {
      name: path,
      goals: this.#segments.map(({ track }) => copy(track.end) ?? null),
    };
    const given = this.#segments[0].track.givenStart !== undefined;
    const start = captured ? copy(this.#initial, given ? undefined : path) : undefined;
    if (start !== undefined) state.start = start;
    if (this.#base !== undefined) state.base = this.#base + 0;
    if (this.#isLost) state.lost = true;
    else if (captured && this.#written === this.#linkedValueAt(time, Infinity)) state.written = true;
    if (this.slot.claim === Claim.Held) state.held = true;
    if (this.muted) state.cancelled = true;
    return state;
  }

  setState(time: number, { goals, start, base, lost, held, written, cancelled }: PropertyState): void {
    if (goals.length === this.#segments.length)
      for (const [index, { track }] of this.#segments.entries())
        track.end = track.restored(goals[index] ?? undefined, track.end);
    const [{ track, at }] = this.#segments;
    // A start value that is not JSON is missing, and comes from `from`.
    const isGiven = track.givenStart !== undefined && (time > at || held || written);
    this.#initial = track.restored(start, isGiven ? track.givenStart : NONE);
    this.#base = base;
    this.muted = cancelled === true;
    if (lost) this.slot.claim = Claim.Lost;
    else if (held) takePropertyAgain(this.slot);
    if (written && this.captured) this.#written = this.#linkedValueAt(time, Infinity);
  }

  get #isLost(): boolean {
    return this.slot.claim === Claim.Lost;
  }

  #linkedValueAt(time: number, order: number): unknown {
    this.#link();
    return this.#valueAt(time, this.#startedBy(time), order);
  }

  /** Each tween starts from wherever those before it have brought the property. */
  #link(): void {
    // After a yoyo has turned, an offset starts from its base. Otherwise yoyos that replace each other would drift.
    const fromBase = this.#base !== undefined && this.#segments[0].track.isOffset && this.playhead.turned;
    const from = fromBase ? this.#base : this.#initial;
    if (from !== this.#linkedFrom) this.#linked = 0;
    this.#linkedFrom = from;
    for (; this.#linked < this.#segments.length; this.#linked++) {
      const count = this.#linked;
      const segment = this.#segments[count];
      const { at, track, shared } = segment;
      const given = track.givenStart !== undefined;
      segment.start = given ? track.givenStart : track.check(this.#valueAt(at, count, Infinity), 'target');
      segment.base = given ? undefined : count === 0 ? this.#base : this.#goalAt(at, count, false, shared);
    }
  }

  #startedBy(time: number): number {
    const segments = this.#segments;
    // Most properties have one tween, and need no search.
    if (segments[segments.length - 1].at <= time) return segments.length;
    return countWhile(segments.length, (index) => segments[index].at <= time + INSTANT);
  }

  /** The latest of the first `count` tweens, unless it has ended by `time`. */
  #movingAt(time: number, count: number): Segment | undefined {
    const segment = count > 0 ? this.#segments[count - 1] : undefined;
    return segment !== undefined && time < endOfClip(segment.clip) - INSTANT ? segment : undefined;
  }

  /** A nested yoyo leads back to the start of its first tween, unless it is one of the outermost `depth` timelines. */
  #goalAt(time: number, count: number, backward: boolean, depth: number): number | undefined {
    const segment = this.#movingAt(time, count);
    if (segment === undefined) return undefined;
    const { path } = segment.clip;
    for (let level = depth; level < path.length; level++) {
      if (path[level].legs.lastProgress === 1) continue;
      let first = count - 1;
      while (this.#segments[first].shared > level) first--;
      return trackOf(this.#segments[first]).goalAt(0, !backward);
    }
    const { lastProgress, yoyo } = segment.clip.timing;
    return trackOf(segment).goalAt(backward ? 0 : lastProgress, yoyo && !backward);
  }

  /** The value from the latest of the first `count` tweens that has started in this leg of its nested timeline. */
  #valueAt(time: number, count: number, callOrder: number): unknown {
    for (let index = count - 1; index >= 0; index--) {
      const { clip, order, track, shared, base } = this.#segments[index];
      // An offset that begins a nested yoyo returns to its base, and stays there if the yoyo begins with a wait.
      const returns = base !== undefined && track.isOffset === true && hasTurned(clip, time, shared);
      const progress = progressOf(clip, time, order > callOrder) ?? (returns ? 0 : undefined);
      if (progress === undefined) continue;
      this.source = trackOf(this.#segments[index]);
      return this.source.valueAt(progress, returns || (base !== undefined && clip.timing.turned));
    }
    this.source = this.#segments[0].track;
    return this.#linkedFrom;
  }
}
