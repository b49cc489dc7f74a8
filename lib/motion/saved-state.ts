// What a save needs from a tween, a spring or a timeline. docs/reference/save-format.md describes these records.
import { groupBy } from '../base/lists.js';
import type { Unbounded } from '../game-clock/timer-task.js';

/** One property of a motion. */
export interface PropertyState {
  /** Its path in the target, such as `scale.x`. */
  readonly name: string;
  /** The end value of each of its tweens, or null for one that is not JSON. */
  readonly goals: readonly unknown[];
  start?: unknown;
  /** What `to.offset` counts from, if that is not `start`. */
  base?: number;
  /** A newer motion has taken it. */
  lost?: true;
  /** A spring's. */
  rank?: number;
  distance?: number;
  velocity?: number;
  /** A timeline's. */
  held?: true;
  written?: true;
  cancelled?: true;
}

interface CommonState {
  /** Of two motions, the one with the higher rank was called later. */
  rank: number;
  /** The clock's time from which the motion's own time counts. */
  origin: number;
  readonly properties: readonly PropertyState[];
}

export interface TweenState extends CommonState {
  readonly kind: 'tween' | 'spring';
  readonly phase: 'waiting' | 'moving' | 'ending' | 'resting';
  /** When it ends, if it is moving. */
  due: Unbounded;
  readonly delay: number;
  readonly duration: number;
  pausedAt?: number;
}

export interface TimelineState extends CommonState {
  readonly kind: 'timeline';
  readonly phase: 'waiting' | 'moving' | 'ending' | 'paused';
  readonly time: number;
  readonly timeScale: number;
  readonly reversed: boolean;
  readonly passed: number;
  readonly reported: readonly (number | null)[];
}

export type MotionState = TweenState | TimelineState;

/** Returns a copy of a value for a save, or undefined if it is not JSON. With a `property`, it throws instead. */
export type CopyValue = (value: unknown, property?: string) => unknown;

/** Returns a function that hands out the saved properties by name, in order. A newer game may build other properties. */
export function byName(properties: readonly PropertyState[]): (name: string) => PropertyState | undefined {
  const lists = groupBy(properties.toReversed(), ({ name }) => name);
  return (name: string): PropertyState | undefined => lists.get(name)?.pop();
}
