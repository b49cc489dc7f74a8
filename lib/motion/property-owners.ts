// Records what is moving each object, across all clocks. A property has one owner at a time, and the newest call wins.

import { badType } from '../checks/arguments.js';
import { visitAll } from '../checks/error-collector.js';
import { Claim, type Part, type Track } from './track.js';

/** A tween, spring or timeline, as seen by whatever takes something from it. */
export interface Mover {
  /** The `nextRank` of the latest call that asked it to move the track's property. */
  rankOf(track: Track): number;
  /** Whether it still has some way to go with a property that it holds. */
  isMoving(track: Track): boolean;
  /** Where it is taking a property that it holds. Undefined if it has arrived, has no end, or moves no plain number. */
  goalOf(track: Track): number | undefined;
  /** Brings the target to this instant, and stops writing the track's property. */
  giveUp(track: Track): void;
  /** Stops moving `object` with no further write. Returns false if it had already stopped. */
  abandon(object: object): boolean;
}

/** The record of an object that has had several movers at once. */
class Shared {
  readonly parts = new Set<Part>();
  /** Not a `Map`, because in V8 deleting and setting one key again and again is slow in a large one. */
  readonly owners: Record<string, Track | undefined> = Object.create(null);

  /** Takes the place of `first` as its object's record. */
  constructor(first: Part) {
    records.set(first.object, this);
    this.parts.add(first);
    for (let track = first.tracks; track?.part === first; track = track.next) {
      if (track.claim === Claim.Held) this.owners[track.key] = track;
    }
  }
}

/** Most objects have one tween at a time, and need only its part. */
const records = new WeakMap<object, Part | Shared>();

/** The rank of the latest `cancelTweens` of each object, for motion that a load has not built yet. */
const cancellations = new WeakMap<object, number>();
let lastRank = 0;

/** Numbers the calls that start motion. */
export function nextRank(): number {
  return ++lastRank;
}

/** Returns `rank`, and makes every later `nextRank` higher. */
export function reserveRank(rank: number): number {
  lastRank = Math.max(lastRank, rank);
  return rank;
}

/** Records that `mover` moves the object of `first` and of each later part. Returns whether nothing else does. */
export function register(first: Part, mover: Mover): boolean {
  let alone = true;
  for (let part: Part | undefined = first; part !== undefined; part = part.next) {
    const record = records.get(part.object);
    part.mover = mover;
    if (record === undefined) records.set(part.object, part);
    else share(record).parts.add(part);
    alone &&= record === undefined;
  }
  return alone;
}

/** Undoes `register`, and frees the properties that the tracks hold. */
export function unregister(first: Part): void {
  for (let part: Part | undefined = first; part !== undefined; part = part.next) {
    const record = records.get(part.object);
    part.mover = undefined;
    if (record instanceof Shared) {
      for (let track: Track | undefined = part.tracks; track?.part === part; track = track.next) {
        if (record.owners[track.key] === track) delete record.owners[track.key];
      }
      record.parts.delete(part);
      if (record.parts.size === 0) records.delete(part.object);
    } else if (record === part) {
      records.delete(part.object);
    }
  }
}

/**
 * Takes the track's property from its owner, and returns that owner's goal. If a newer motion is still moving the
 * property, the track's own mover gives it up instead. Without `holds`, the property is left with no owner.
 *
 * This runs user code, which may start or end any motion.
 */
export function takeProperty(track: Track, holds: boolean = true): number | undefined {
  const { part, key } = track;
  const owners = ownersOf(part);
  const former = owners?.[key];
  const owner = former === track ? undefined : former?.part.mover;
  const moving = former !== undefined && owner?.isMoving(former) === true;
  const goal = owner?.goalOf(former as Track);
  if (moving && holds && owner.rankOf(former) > (part.mover as Mover).rankOf(track)) {
    part.mover?.giveUp(track);
    return goal;
  }
  if (holds) track.claim = Claim.Held;
  if (owners !== undefined) owners[key] = holds ? track : undefined;
  owner?.giveUp(former as Track);
  return goal;
}

/** Gives a loaded motion a property that it held, unless a motion that was started after the load owns it. */
export function takePropertyAgain(track: Track): void {
  const former = ownersOf(track.part)?.[track.key];
  const mover = track.part.mover as Mover;
  if (former !== undefined && (former.part.mover as Mover).rankOf(former) > mover.rankOf(track))
    mover.giveUp(track);
  else takeProperty(track);
}

/** Takes the track's property from an owner that has finished with it. Returns false if another motion is moving it. */
export function freeIfIdle(track: Track): boolean {
  const former = ownersOf(track.part)?.[track.key];
  if (former === undefined || former === track) return true;
  if (former.part.mover?.isMoving(former)) return false;
  takeProperty(track, false);
  return true;
}

/** Whether `cancelTweens(object)` was called after the call that got `rank`. */
export function cancelledSince(object: object, rank: number): boolean {
  return (cancellations.get(object) ?? 0) > rank;
}

/** The owners of the properties of the part's object. Undefined if no other part is registered for it. */
function ownersOf(part: Part): Shared['owners'] | undefined {
  const record = records.get(part.object);
  return record === undefined || record === part ? undefined : share(record).owners;
}

function share(record: Part | Shared): Shared {
  return record instanceof Shared ? record : new Shared(record);
}

/**
 * Ends the tweens that move `target`, on any clock, including those that are still in their delay, and stops its
 * springs. Active timelines stop moving it, and are cancelled if they have nothing else to do. Returns how many motions
 * there were. A timeline that is no longer active moves `target` again after a `play`, `reverse` or `seek`.
 *
 * It neither reads nor writes `target`, so it is safe after the target was destroyed. For the same reason it finds a
 * nested object's tweens only if they name it through `target`, as `{ scale: { x: 2 } }` does.
 *
 * Throws a `TypeError` unless `target` is an object.
 *
 * @example
 * sprite.once('destroyed', () => cancelTweens(sprite));
 */
export function cancelTweens(target: object): number {
  if (Object(target) !== target) badType('target', 'an object', target);
  const record = records.get(target);
  const parts = record === undefined ? [] : share(record).parts;
  const movers = new Set(Array.from(parts, (part) => part.mover as Mover));
  let count = 0;
  cancellations.set(target, nextRank());
  visitAll(movers, (mover) => mover.abandon(target) && count++);
  return count;
}
