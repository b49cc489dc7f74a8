// Turns the `values` and `from` of a tween into its parts and tracks.
import { badNumber, badType, type Fields, isObject, isPlainObject } from '../checks/arguments.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { building } from './motion-task.js';
import { Part, Track } from './track.js';
import { EndValue } from './value-types.js';

const MAX_DEPTH = 64;

/** Makes a spring's track from a goal, and from the velocity that was given for it. */
type ToSpring = (goal: Track, velocity: unknown) => Track;

/** Checks a target and its values, and returns the target's part. With `convert`, `from` holds a spring's velocities. */
export function parseValues(
  clock: ClockState,
  target: unknown,
  values: unknown,
  from?: unknown,
  convert?: ToSpring,
): Part {
  if (Object(target) !== target) badType('target', 'an object', target);
  if (!isObject(values)) badType('values', 'an object', values);
  if (values instanceof EndValue)
    throw new TypeError('values must name a property, as in { quaternion: to.quaternion(end) }');
  if (from !== undefined && !isObject(from)) badType(convert ? 'velocity' : 'from', 'an object', from);
  const root = new Part(target as Fields);
  const parser = new Parser(root, convert);
  parser.parse(root, values, from, 1);
  // An offset may count from the goal of a loaded motion, so the loaded motions must be built first.
  if (parser.hasOffset && !building.forLoad) clock.tree.runBeforeMove();
  return root;
}

class Parser {
  hasOffset = false;
  private lastTrack: Track | undefined = undefined;
  private readonly fromName = this.convert ? 'velocity' : 'from';

  constructor(
    private readonly root: Part,
    private readonly convert: ToSpring | undefined,
  ) {}

  parse(part: Part, given: Fields, from: Fields | undefined, depth: number): void {
    const values = isPlain(given) ? given : fieldsOf(given, part);
    if (from !== undefined && isPlain(from)) {
      for (const key of Object.keys(from))
        if (!Object.hasOwn(values, key))
          throw new TypeError(`${part.nameOf(this.fromName, key)} has no end value`);
    }
    let nested: string[] | undefined;
    // V8 reads `values[key]` without a look-up in a loop of exactly this form.
    for (const key in values) {
      // biome-ignore lint/suspicious/noPrototypeBuiltins: V8 does not optimize Object.hasOwn here
      if (!Object.prototype.hasOwnProperty.call(values, key)) continue;
      const end = values[key];
      if (Number.isFinite(end)) {
        this.addTrack(new Track(part, key, end), from?.[key]);
      } else if (end instanceof EndValue) {
        this.addTrack(end.createTrack(part, key), from?.[key]);
      } else if (isObject(end)) {
        nested ??= [];
        nested.push(key);
      } else {
        badNumber(part.nameOf('values', key), 'a finite number', end);
      }
    }
    // These come last, so that the tracks of each part follow one another.
    if (nested === undefined) return;
    if (depth === MAX_DEPTH)
      throw new RangeError(`values is circular, or nested more than ${MAX_DEPTH} levels deep`);
    for (const key of nested) {
      const object = part.object[key];
      const start = from?.[key];
      if (Object(object) !== object) badType(part.nameOf('target', key), 'an object', object);
      if (start !== undefined && !isObject(start))
        badType(part.nameOf(this.fromName, key), 'an object', start);
      this.parse(this.addPart(object as object, part, key), values[key] as Fields, start, depth + 1);
    }
  }

  private addPart(object: object, parent: Part, key: string): Part {
    const part = new Part(object as Fields, parent, key);
    part.next = this.root.next;
    this.root.next = part;
    return part;
  }

  private addTrack(parsed: Track, given: unknown): void {
    const givenStart = this.convert ? undefined : given;
    const present = parsed.read();
    if (givenStart !== undefined) parsed.givenStart = parsed.check(givenStart, 'from');
    parsed.startFrom(givenStart === undefined ? present : parsed.givenStart);
    const track = this.convert?.(parsed, given) ?? parsed;
    this.root.tracks ??= track;
    track.part.tracks ??= track;
    if (this.lastTrack !== undefined) this.lastTrack.next = track;
    this.lastTrack = track;
    if (parsed.isOffset) this.hasOffset = true;
    if (track.changedInPlace !== undefined) this.addPart(track.changedInPlace, track.part, track.key);
  }
}

/** False for an instance of a class. */
function isPlain(value: object): boolean {
  // This first test is much quicker than `getPrototypeOf`.
  if (value.constructor === Object) return true;
  return isPlainObject(value) || Array.isArray(value) || ArrayBuffer.isView(value);
}

/**
 * The properties to move, from an instance of a class. An engine's vector also holds flags, names and callbacks,
 * which are left out. It may keep `x` in `_x`. Then the setter of `x` is used, so that the engine learns of the change.
 */
function fieldsOf(values: Fields, part: Part): Fields {
  const keys = Object.keys(values)
    .filter((key) => typeof values[key] === 'number' || (isObject(values[key]) && !key.startsWith('_')))
    .map((key) => (key.startsWith('_') && hasSetter(values, key.slice(1)) ? key.slice(1) : key));
  // An instance that keeps its numbers in private fields would make a tween that silently moves nothing.
  if (keys.length === 0)
    badType(
      part.parent?.nameOf('values', part.key) ?? 'values',
      'an object with properties of its own',
      values,
    );
  return Object.fromEntries(keys.map((key) => [key, values[key]]));
}

function hasSetter(object: object, key: string): boolean {
  for (let owner: object | null = object; owner !== null; owner = Object.getPrototypeOf(owner)) {
    const descriptor = Object.getOwnPropertyDescriptor(owner, key);
    if (descriptor !== undefined) return descriptor.set !== undefined;
  }
  return false;
}
