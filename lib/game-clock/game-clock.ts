import {
  badType,
  checkBetween,
  checkFiniteNonNegative,
  checkFunction,
  checkNonNegative,
  checkOptions,
} from '../checks/arguments.js';
import { MAX_TIME } from '../wheel/levels.js';
import type { ErrorHandler } from './error-sink.js';
import { Listener } from './listener.js';
import { advance, rewind, step } from './moves.js';
import { ClockNode } from './node.js';
import { type AfterOptions, after, type EveryOptions, every, type WaitOptions, wait } from './scheduling.js';
import { type Subscription, subscription } from './subscription.js';
import { clear, dispose } from './teardown.js';
import type { Timer, TimerCallback } from './timer.js';
import { Tree } from './tree.js';

/** Levels below the root. Reading a clock recurses through them. */
const MAX_DEPTH = 256;
const MAX_SCALE = 1e9;

/** Options of a child clock. */
export interface ChildClockOptions {
  /** Its speed relative to its parent, from 0 to a billion. Default 1. */
  timeScale?: number;
  /** Its first `now`, and the earliest that a rewind reaches. Default 0. */
  start?: number;
  /** For how many milliseconds a fired timer can still be undone. Default 10,000. */
  undoSpan?: number;
}

/** Options of a root clock. */
export interface GameClockOptions extends ChildClockOptions {
  /** Gets the errors that callbacks throw anywhere in the tree. Without it they are rethrown. */
  onError?: ErrorHandler;
}

const CHILD_KEYS = ['timeScale', 'start', 'undoSpan'] as const;
const ROOT_KEYS = [...CHILD_KEYS, 'onError'] as const;

/** The workings behind a clock, for the parts of the library that build on it. Throws unless it is a clock. */
export let nodeOf: (clock: GameClock) => ClockNode;

/** The parent of the clock under construction. It is no constructor option, so that `child` is the one way in. */
let adopting: ClockNode | undefined;

/**
 * Game time, in milliseconds: it can be scaled, paused, stepped and rewound, and it owns timers and child
 * clocks. However a span is cut into advances, the same timers fire in the same order at the same times.
 *
 * Every method throws a `TypeError` or `RangeError` for a bad argument, and then changes nothing.
 */
export class GameClock implements Disposable {
  readonly #node: ClockNode;
  readonly #depth: number;
  #paused = false;
  #holds = 0;

  static {
    nodeOf = (clock: GameClock): ClockNode =>
      typeof clock === 'object' && clock !== null && #node in clock
        ? clock.#node
        : badType('clock', 'a GameClock', clock);
  }

  /** Makes the root of a new tree. */
  constructor(options: GameClockOptions = {}) {
    const parent = adopting;
    adopting = undefined;
    const {
      timeScale = 1,
      start = 0,
      undoSpan = 10_000,
      onError,
    } = checkOptions(options, parent ? CHILD_KEYS : ROOT_KEYS);
    checkBetween('timeScale', timeScale, 0, MAX_SCALE);
    checkBetween('start', start, -MAX_TIME, MAX_TIME);
    checkNonNegative('undoSpan', undoSpan);
    if (onError !== undefined) checkFunction('onError', onError);
    this.#depth = parent ? parent.clock.#depth + 1 : 0;
    this.#node = new ClockNode(this, parent?.tree ?? new Tree(onError), parent, start, timeScale, undoSpan);
  }

  /** The time. Inside a timer's callback it is the moment the timer was due, on every clock of the tree. */
  get now(): number {
    return this.#node.now;
  }

  /** How far the clock moved in the last advance, and in any `step` just before it. */
  get delta(): number {
    const node = this.#node;
    return node.disposed ? 0 : node.moved + (node.tree.steppedBefore?.get(node) ?? 0);
  }

  /** The speed relative to the parent, from 0 to a billion. Setting it ends a ramp. */
  get timeScale(): number {
    return this.#node.map.scaleAt(this.#node.parentNow);
  }

  set timeScale(scale: number) {
    this.scaleTo(checkBetween('timeScale', scale, 0, MAX_SCALE), 0);
  }

  /** Whether `pause()` or a hold has stopped this clock. A stopped parent does not show here. */
  get paused(): boolean {
    return this.#paused || this.#holds > 0;
  }

  get disposed(): boolean {
    return this.#node.disposed;
  }

  /** Makes a clock that runs on this one's time and ends with it. Throws a `RangeError` past 256 levels. */
  child(options: ChildClockOptions = {}): GameClock {
    if (this.#depth === MAX_DEPTH)
      throw new RangeError(`Clocks are nested too deeply: the limit is ${MAX_DEPTH} levels`);
    adopting = this.#node;
    return new GameClock(options);
  }

  /**
   * Moves the whole tree by `ms` times this clock's scale, and fires what falls due. Then it reports or
   * rethrows what the callbacks threw. Throws on a child clock, and during another advance.
   */
  advance(ms: number): void {
    if (this.#depth > 0) throw new Error('Only a root clock can advance; a child follows its parent');
    checkBetween('ms', ms, 0, MAX_TIME - this.#node.tree.time);
    if (!this.#node.disposed) advance(this.#node, ms);
  }

  /** Moves a paused clock and its children by `ms` of its own time. Throws inside a timer's callback. */
  step(ms: number): void {
    checkBetween('ms', ms, 0, MAX_TIME);
    if (!this.#node.disposed) step(this.#node, ms);
  }

  /** Moves the clock back by `ms`, not past its start, and its children by their scales. Throws inside a timer's callback. */
  rewind(ms: number): void {
    checkNonNegative('ms', ms);
    if (!this.#node.disposed) rewind(this.#node, ms);
  }

  /** Changes the scale linearly over `ms` of the parent's time. */
  scaleTo(scale: number, ms: number): void {
    checkBetween('scale', scale, 0, MAX_SCALE);
    checkFiniteNonNegative('ms', ms);
    this.#node.rebase();
    this.#node.map.rampTo(scale, ms);
    this.#node.rearm();
  }

  /** Stops the clock and its children until `resume()`. */
  pause(): void {
    this.#paused = true;
    this.#applyPause();
  }

  /** Undoes `pause()`. Holds stay. */
  resume(): void {
    this.#paused = false;
    this.#applyPause();
  }

  /** Stops the clock until the result is disposed. Holds are counted, and independent of `pause()`. */
  hold(): Subscription {
    this.#holds++;
    this.#applyPause();
    return subscription(() => {
      this.#holds--;
      this.#applyPause();
    });
  }

  /** Runs `callback` once, after `ms`. Throws if the clock is disposed, and a `RangeError` past 2^24 timers in the tree. */
  after(ms: number, callback: TimerCallback, options?: AfterOptions): Timer {
    return after(this.#node, ms, callback, options);
  }

  /** Runs `callback` every `ms`, at least 0.001, without drift. Throws as `after` does. */
  every(ms: number, callback: TimerCallback, options: EveryOptions = {}): Timer {
    return every(this.#node, ms, callback, options);
  }

  /** Resolves after `ms`. If the clock is cleared or disposed first, it stays pending for good. */
  wait(ms: number, options: WaitOptions = {}): Promise<void> {
    return wait(this.#node, ms, options);
  }

  /** Calls `listener` with `delta` once per advance, after the timers. Throws if the clock is disposed. */
  onAdvance(listener: (delta: number) => void): Subscription {
    checkFunction('listener', listener);
    return new Listener(this.#node, this.#node.tree.listeners, () => listener(this.delta));
  }

  /** Cancels this clock's own timers, tweens and coroutines. Its children, systems and listeners stay. */
  clear(): void {
    clear(this.#node);
  }

  /** Stops the clock for good, with all that it and its children own. */
  dispose(): void {
    dispose(this.#node);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #applyPause(): void {
    const node = this.#node;
    if (node.disposed || node.map.running !== this.paused) return;
    node.rebase();
    node.map.running = !this.paused;
    node.rearm();
  }
}
