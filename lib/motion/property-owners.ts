// Records what is moving each object, across all clocks. A property has one owner at a time.

import { badType } from '../checks/arguments.js';
import { ErrorCollector } from '../checks/error-collector.js';
import { Claim, type Part, type Track } from './track.js';

/** A tween, spring or timeline, as seen by whatever takes something from it. */
export interface Mover {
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

  constructor(first: Part) {
    this.parts.add(first);
    for (let track = first.tracks; track?.part === first; track = track.next) {
      if (track.claim === Claim.Held) this.owners[track.key] = track;
    }
  }
}

/** Most objects have one tween at a time, and need only its part. */
const records = new WeakMap<object, Part | Shared>();

/** Records that `mover` moves the object of `first` and of each later part. Returns whether nothing else does. */
export function register(first: Part, mover: Mover): boolean {
  let alone = true;
  for (let part: Part | undefined = first; part !== undefined; part = part.next) {
    const record = records.get(part.object);
    part.mover = mover;
    if (record === undefined) records.set(part.object, part);
    else share(part.object, record).parts.add(part);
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

/** Makes `first` and each later track the owner of its property, and then tells the former owners. */
export function claimProperties(first: Track | undefined): void {
  const losers: Track[] = [];
  for (let track = first; track !== undefined; track = track.next) {
    const record = records.get(track.part.object);
    track.claim = Claim.Held;
    if (!(record instanceof Shared)) continue;
    const former = record.owners[track.key];
    if (former !== undefined) losers.push(former);
    record.owners[track.key] = track;
  }
  // This comes last because it runs callbacks, which may start more tweens.
  for (const track of losers) track.part.mover?.giveUp(track);
}

/** Whether a tween or spring holds the property that `track` is about. */
export function hasOwner({ part, key }: Track): boolean {
  const record = records.get(part.object);
  return record !== undefined && key in share(part.object, record).owners;
}

/** Takes the property that `track` is about from the tween or spring that holds it, if there is one. */
export function freeProperty({ part, key }: Track): void {
  const record = records.get(part.object);
  if (record === undefined) return;
  const { owners } = share(part.object, record);
  const former = owners[key];
  delete owners[key];
  former?.part.mover?.giveUp(former);
}

/** All that is registered for `object`. */
export function moversOf(object: object): Set<Mover> {
  const record = records.get(object);
  const parts = record instanceof Shared ? [...record.parts] : record === undefined ? [] : [record];
  return new Set(parts.map((part) => part.mover as Mover));
}

function share(object: object, record: Part | Shared): Shared {
  if (record instanceof Shared) return record;
  const shared = new Shared(record);
  records.set(object, shared);
  return shared;
}

/**
 * Ends the tweens and springs that move `target`, on any clock, including those that are still in their delay.
 * Active timelines stop moving it, and go on with their other targets. Returns how many of all these there were.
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
  const errors = new ErrorCollector();
  let count = 0;
  errors.collect(() => {
    for (const mover of moversOf(target)) {
      errors.guard(() => {
        if (mover.abandon(target)) count++;
      });
    }
  });
  return count;
}
