// What a save needs from a tween, a spring or a timeline. docs/reference/save-format.md describes these records.
import type { Task, TaskRecord } from '../game-clock/task.js';
import type { Unbounded } from '../game-clock/timer-task.js';
import type { Mover } from './property-owners.js';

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
  /** When it next wakes. */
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

/** What makes a motion a saved one. */
export interface Label {
  readonly description: string;
  save(): TaskRecord;
  /** Called at the end of each run, and when a spring is closed. */
  ended(): void;
  /** Called when a timeline that had ended begins another run. */
  playedAgain(): void;
}

/** The task of a tween, a spring or a timeline. */
export interface Savable extends Task, Mover {
  readonly kind: MotionState['kind'];
  label: Label | undefined;
  /** A spring's: whether it can no longer be retargeted, and the signal that ends it. */
  readonly closed?: boolean;
  readonly signal?: AbortSignal | undefined;
  /** The objects that it moves. */
  objects(): Iterable<object>;
  getState(copy: CopyValue): MotionState;
  /** Goes on from a state of its own kind, after it was built for a load. In a tie it takes the place of `standIn`. */
  setState(state: MotionState, standIn: Task): void;
  /** Ends it with no further write. */
  abort(): void;
}

/** Set while the function of a saved motion runs. */
export const building: {
  /** The motions that the function has started. */
  started: Savable[] | undefined;
  /** Whether this is for a load. A new motion then takes no property and writes nothing, until its `setState`. */
  forLoad: boolean;
} = { started: undefined, forLoad: false };

/** Returns a function that hands out the saved properties by name, in order. A newer game may build other properties. */
export function byName(properties: readonly PropertyState[]): (name: string) => PropertyState | undefined {
  let next = 0;
  let rest: Map<string, PropertyState[]> | undefined;
  return (name: string): PropertyState | undefined => {
    if (rest === undefined && properties[next]?.name === name) return properties[next++];
    if (rest === undefined) {
      rest = new Map();
      for (const each of properties.slice(next).reverse())
        if (rest.get(each.name)?.push(each) === undefined) rest.set(each.name, [each]);
    }
    return rest.get(name)?.pop();
  };
}
