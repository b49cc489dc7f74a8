import { badNumber, badType, show } from '../checks/arguments.js';

/** A target, once its properties have been checked. */
export type Numbers = Record<string, number>;

const SITES = 12;
/** The first property names to be tweened, each with its own `case` in `writeTracks`. */
const sites = new Map<string, number>();

function siteOf(key: string): number {
  const site = sites.get(key) ?? sites.size;
  if (site === sites.size && site < SITES) sites.set(key, site);
  return site;
}

/** One property on its way from one value to another. The tracks of a tween form a list. */
export class Track {
  readonly key: string;
  readonly site: number;
  readonly to: number;
  from = 0;
  next: Track | undefined = undefined;

  constructor(key: string, to: number) {
    this.key = key;
    this.site = siteOf(key);
    this.to = to;
  }

  /** Throws if the way is too long for a number, which would make NaN of it. */
  startFrom(from: number): void {
    if (!Number.isFinite(this.to - from))
      badNumber(`target[${show(this.key)}]`, `in reach of ${this.to}`, from);
    this.from = from;
  }

  valueAt(progress: number): number {
    return progress === 1 ? this.to : this.from + (this.to - this.from) * progress;
  }
}

/** The value of a property. Throws unless it is a finite number. */
export function readProperty(target: Numbers, key: string): number {
  const value = target[key];
  return Number.isFinite(value) ? value : badNumber(`target[${show(key)}]`, 'a finite number', value);
}

/** Checks a target and its end values, and returns the first of their tracks. */
export function createTracks(target: unknown, values: unknown): Track | undefined {
  if (Object(target) !== target) badType('target', 'an object', target);
  if (typeof values !== 'object' || values === null) badType('values', 'an object', values);
  let first: Track | undefined;
  let last: Track | undefined;
  for (const key of Object.keys(values)) {
    const to = (values as Numbers)[key];
    if (!Number.isFinite(to)) badNumber(`values[${show(key)}]`, 'a finite number', to);
    const track = new Track(key, to);
    track.startFrom(readProperty(target as Numbers, key));
    if (last === undefined) first = track;
    else last.next = track;
    last = track;
  }
  return first;
}

/**
 * Writes a list of tracks. V8 learns each assignment in the source on its own. One that only ever sees one
 * name compiles to a plain store; one that sees two looks the name up and allocates the number, every time.
 * Hence the cases, which are all alike.
 */
export function writeTracks(target: Numbers, first: Track | undefined, cell: { progress: number }): void {
  const { progress } = cell;
  for (let track = first; track !== undefined; track = track.next) {
    const { key } = track;
    const value = track.valueAt(progress);
    // biome-ignore format: a line a case
    switch (track.site) {
      case 0: target[key] = value; break;
      case 1: target[key] = value; break;
      case 2: target[key] = value; break;
      case 3: target[key] = value; break;
      case 4: target[key] = value; break;
      case 5: target[key] = value; break;
      case 6: target[key] = value; break;
      case 7: target[key] = value; break;
      case 8: target[key] = value; break;
      case 9: target[key] = value; break;
      case 10: target[key] = value; break;
      case 11: target[key] = value; break;
      default: target[key] = value;
    }
  }
}
