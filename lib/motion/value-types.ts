// The types of a tween's values, which follow the shape of its target.
import type { QuaternionLike } from '../base/rotation.js';
import type { Part, Track } from './track.js';

type Method = (...args: never[]) => unknown;

type MethodKey<Target> = {
  [Key in keyof Target]-?: unknown extends Target[Key] ? never : Target[Key] extends Method ? Key : never;
}[keyof Target];

/** An instance of the class of `Target`, which is known by its methods. */
type InstanceLike<Target> = [MethodKey<Target>] extends [never] ? never : Pick<Target, MethodKey<Target>>;

/** The items of a typed array. `TweenTarget` keeps only named properties, so such a target is known by its `length`. */
type Items<Target, Item> = Target extends { readonly length: number }
  ? { readonly [index: number]: Item }
  : never;

type EndValueFor<Value> = unknown extends Value
  ? unknown
  : [Value] extends [number]
    ? number | EndValue<number>
    : [Value] extends [Method]
      ? Method
      : [Value] extends [object]
        ?
            | TweenValues<Value>
            | EndValue<Value>
            | (Value extends QuaternionLike ? EndValue<QuaternionLike> : never)
        : EndValue<Value>;

/**
 * The end values for a `Target`: some of its properties, or a whole object of its type, such as a vector. Of such an
 * object only the numbers count, and they are copied at once. Values may be nested 64 levels deep.
 */
export type TweenValues<Target> = Target extends readonly (infer Item)[]
  ? { readonly [index: number]: EndValueFor<Item> }
  :
      | { readonly [Key in keyof Target]?: EndValueFor<NonNullable<Target[Key]>> }
      | InstanceLike<Target>
      | Items<Target, EndValueFor<number>>;

/** The start values for a `Target`, in the shape of the end values. They take nothing from `to`. */
export type StartValues<Target> = Target extends Method
  ? Method
  : Target extends string | number | boolean | null | undefined
    ? Target
    : Target extends readonly (infer Item)[]
      ? { readonly [index: number]: StartValues<Item> }
      :
          | { readonly [Key in keyof Target]?: StartValues<Target[Key]> }
          | InstanceLike<Target>
          | Items<Target, number>;

/**
 * The object that a tween or a spring moves. TypeScript infers `Shape` from it property by property, so that the values
 * can also be checked against `this`.
 */
export type TweenTarget<Shape> = Readonly<Shape> | object;

/** What the functions of `to` return: an end value, with the way to reach it. It can be used any number of times. */
export class EndValue<Value> {
  /** Only tells TypeScript which properties this fits. */
  declare protected readonly type?: Value;

  /** @internal */
  constructor(/** @internal */ readonly createTrack: (part: Part, key: string) => Track) {}
}
