import { countWhile } from '../base/numbers.js';
import { type Clip, INSTANT, progressOf } from './clip.js';
import { hasOwner } from './property-owners.js';
import type { Track } from './track.js';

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
export class Channel {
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
   * Writes the value at `time`, as a call of that `order` sees it. Without `force` it skips an unchanged value, so the
   * game can move an idle property.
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
