import { badNumber, type Fields, isPlainObject, show } from '../checks/arguments.js';
import type { Mover } from './property-owners.js';
import type { CopyValue, PropertyState } from './saved-state.js';

/** An object that a tween moves: its target, or an object nested in the target. The parts of a tween form a list. */
export class Part {
  next: Part | undefined = undefined;
  /** The first of this part's tracks, which follow one another. The target's is the first of the whole tween. */
  tracks: Track | undefined = undefined;
  /** Set while the part is registered. */
  mover: Mover | undefined = undefined;

  /** `parent` is the part that holds this one under `key`. The target has none. */
  constructor(
    readonly object: Fields,
    readonly parent?: Part,
    readonly key: string = '',
  ) {}

  /** A property's name for an error message, such as `target["scale"]["x"]`. */
  nameOf(argument: string, key: string): string {
    return `${this.parent?.nameOf(argument, this.key) ?? argument}[${show(key)}]`;
  }

  /** A property's name in a save, such as `scale.x`. */
  pathOf(key: string): string {
    return this.parent === undefined ? key : `${this.parent.pathOf(this.key)}.${key}`;
  }
}

/** How `TweenTable` computes a track's values. */
export const enum Formula {
  Linear,
  Color,
  Spring,
  /** The table calls `writeAt`. */
  Other,
}

/** Whether a track is the one that moves its property. */
export const enum Claim {
  Waiting,
  Held,
  Lost,
}

/**
 * One property on its way from one value to another. The tracks of a tween form a list. This class moves a number in
 * a straight line, and the forms of `to` extend it. There is no abstract class above it, because V8 is slower to
 * construct a subclass.
 */
export class Track {
  next: Track | undefined = undefined;
  claim = Claim.Waiting;
  /** Its place in its tween's row. Only `TweenTable` writes this. */
  slot = 0;
  /** The start value that the option `from` gave. */
  givenStart: unknown = undefined;
  /** The value that `startFrom` was given. */
  start: unknown = 0;
  readonly isOffset?: true;
  /** What an offset counts from, if that is not `start`: the goal of the motion that it replaced. */
  base?: number;
  /** The object in the property, if the track changes that object and not the property. */
  readonly changedInPlace?: object;

  /** `end` is the end value as the user gave it. Call `startFrom` after changing it. */
  constructor(
    readonly part: Part,
    readonly key: string,
    public end: unknown,
  ) {}

  get formula(): Formula {
    return Formula.Linear;
  }

  get from(): number {
    return this.start as number;
  }

  get to(): number {
    return this.end as number;
  }

  get distance(): number {
    return this.to - this.from;
  }

  get path(): string {
    return this.part.pathOf(this.key);
  }

  /** Returns `value` in a form that later writes cannot change. Throws unless the track can start from it. */
  check(value: unknown, argument: string): unknown {
    if (!Number.isFinite(value)) badNumber(this.name(argument), 'a finite number', value);
    // A distance that overflows to `Infinity` would make the values NaN.
    if (!Number.isFinite((this.end as number) + (this.isOffset ? 1 : -1) * (value as number)))
      badNumber(this.name(argument), `in reach of ${this.end}`, value);
    return value;
  }

  /** Takes a value that `check` has returned, and the goal of the motion that this one replaces. */
  startFrom(value: unknown, _base?: number): void {
    this.start = value;
  }

  /** `turned` says that a yoyo is past its first leg. */
  valueAt(progress: number, _turned?: boolean): unknown {
    return this.checkNext(progress === 1 ? this.to : this.from + this.distance * progress);
  }

  /** The number at a `progress` of 0 or 1, with the whole turns that an angle drops in its last write. */
  goalAt(progress: number, turned: boolean): number | undefined {
    const { formula, from, to, distance } = this;
    if (formula === Formula.Color || formula === Formula.Other) return undefined;
    if (progress === 0) return turned ? (this.base ?? from) : from;
    return Math.abs(from + distance - to) < 1 ? to : from + distance;
  }

  /** The property's present value. Throws as `check` does. */
  read(): unknown {
    return this.check(this.part.object[this.key], 'target');
  }

  write(value: unknown): void {
    this.part.object[this.key] = value;
  }

  writeAt(progress: number, turned?: boolean): void {
    this.write(this.valueAt(progress, turned));
  }

  name(argument: string): string {
    return this.part.nameOf(argument, this.key);
  }

  /** `started` says whether it has read its start value. */
  getState(started: boolean, copy: CopyValue): PropertyState {
    const { path, base } = this;
    const given = this.givenStart !== undefined;
    const state: PropertyState = { name: path, goals: [copy(this.end) ?? null] };
    const start = started || given ? copy(this.start, given ? undefined : path) : undefined;
    if (start !== undefined) state.start = start;
    if (base !== undefined) state.base = base + 0;
    if (this.claim === Claim.Lost) state.lost = true;
    return state;
  }

  /** Throws as `check` does. */
  setState({ goals, start, base, lost }: PropertyState): void {
    this.end = this.restored(goals[0] ?? undefined, this.end);
    this.startFrom(this.restored(start, this.start), base);
    if (this.givenStart !== undefined) this.givenStart = this.start;
    if (lost) this.claim = Claim.Lost;
  }

  /** The value to use after a load: `saved` if there is one. An equal object that was `built` keeps its identity. */
  restored(saved: unknown, built: unknown): unknown {
    if (saved === undefined) return built;
    this.check(saved, 'the saved target');
    if (typeof saved !== 'object') return saved;
    const text = JSON.stringify(saved);
    return isPlainObject(built) && text === JSON.stringify(built) ? built : JSON.parse(text);
  }

  protected checkNext(value: number): number {
    if (Number.isFinite(value)) return value;
    return badNumber(`The next value of ${this.name('target')}`, 'a finite number', value);
  }
}

/** All the tracks of a tween, in order. Hot paths follow `next` instead. */
export function tracksOf<Kind extends Track = Track>(target: Part | undefined): Kind[] {
  const tracks: Kind[] = [];
  for (let track = target?.tracks; track !== undefined; track = track.next) tracks.push(track as Kind);
  return tracks;
}

/** Blends two 0xRRGGBB colors channel by channel. A channel stays from 0 to 255 when `progress` overshoots. */
export function blendColors(from: number, to: number, progress: number): number {
  let color = 0;
  for (let shift = 0; shift <= 16; shift += 8) {
    const start = (from >> shift) & 255;
    const channel = start + (((to >> shift) & 255) - start) * progress;
    color |= (channel <= 0 ? 0 : channel >= 255 ? 255 : (channel + 0.5) | 0) << shift;
  }
  return color;
}
