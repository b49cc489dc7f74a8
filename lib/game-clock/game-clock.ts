import { MAX_TIME } from '../base/max-time.js';
import { type Subscription, subscription } from '../base/subscription.js';
import {
  badType,
  checkBetween,
  checkBoolean,
  checkFiniteNonNegative,
  checkFunction,
  checkNonNegative,
  checkOptions,
  checkString,
  isObject,
  show,
  signalOf,
} from '../checks/arguments.js';
import { abortForDisposal, type TimerAction, type TimerCallback } from './callbacks.js';
import { ClockState } from './clock-state.js';
import { keyedEffects, type ScaleByOptions, type SpeedEffect, startEffect } from './effects.js';
import { LocalTime } from './local-time.js';
import { advance, catchUp, rewind, step } from './moves.js';
import type { System } from './system.js';
import { Listener, type Motion } from './task.js';
import { startPlainTimer, type Timer } from './timer.js';
import {
  type AfterOptions,
  type EveryOptions,
  startAt,
  startOneShot,
  startRepeat,
  type WaitOptions,
  wait,
} from './timer-options.js';
import { TimerTask } from './timer-task.js';
import { ClockTree } from './tree.js';

/** The most levels below the root. Reading a clock recurses through them, so the stack sets a limit. */
export const MAX_DEPTH = 256;
export const MAX_SCALE = 1e9;

/** Where an error was thrown. */
export interface ErrorContext {
  /** The clock that owns the callback. */
  readonly clock: GameClock;
  /** The system whose `update` threw, if it was one. */
  readonly system: System | undefined;
}

/**
 * Gets a callback's error right after that callback, at the same game time. What it throws goes to the next handler up
 * the tree. With no handler left, the advance finishes and then throws the error, or an `AggregateError` of several.
 *
 * It also gets the rejection of a promise that a callback returns, even after the clock is disposed. With no handler, an
 * `async` function's error is an unhandled rejection. Any other function may return a promise that the game catches
 * elsewhere, so its error only goes to `console.error`.
 */
export type ErrorHandler = (error: unknown, context: ErrorContext) => void;

/** Options of `new GameClock` and of `child`. */
export interface GameClockOptions {
  /** Lists it in its parent's `children`, and makes it part of its parent's saves. Default none. */
  name?: string;
  /** Its speed relative to its parent, from 0 to a billion. Default 1. */
  timeScale?: number;
  /** Its first `now`, and the earliest that a rewind reaches. Default 0. */
  start?: number;
  /** For how many milliseconds a fired timer can still be undone. Default 10,000. */
  undoSpan?: number;
  /** Gets the errors of this clock and of the clocks below it that have no `onError`. With none up the tree, they are rethrown. */
  onError?: ErrorHandler;
}

/** Options of `dispose`. */
export interface DisposeOptions {
  /** Whether timers that have `fireOnCancel` make that call. Default true. */
  fireOnCancel?: boolean;
}

/** The private state of a clock. Throws a `TypeError` unless `clock` is a `GameClock`. */
export let stateOf: (clock: GameClock) => ClockState;

/**
 * Game time, in milliseconds. A clock can be scaled, paused, stepped and rewound, and it owns timers and child
 * clocks. The frame rate does not matter: the same timers fire in the same order at the same times.
 *
 * An idle clock costs nothing per frame, and a change of speed does not touch its timers or children.
 * Every method throws a `TypeError` or `RangeError` for a bad argument, and then changes nothing.
 *
 * @example
 * const world = new GameClock();
 * const enemy = world.child({ timeScale: 0.5 });
 * enemy.every(100, () => console.log(`shot at ${world.now}`));
 * world.advance(450); // Shots at 200 and 400.
 * enemy.dispose();
 */
export class GameClock implements Disposable {
  readonly #state: ClockState;

  static {
    stateOf = (clock: GameClock): ClockState =>
      isObject(clock) && #state in clock ? clock.#state : badType('clock', 'a GameClock', clock);
  }

  /** Makes the root of a new tree. It holds up to 2^24 timers, tweens, listeners and clocks. */
  constructor(options?: GameClockOptions);
  /** @internal */
  constructor(options: GameClockOptions, parent: ClockState);
  constructor(options: GameClockOptions = {}, parent?: unknown) {
    // Users never hold a `ClockState`, so only `child` can name a parent.
    this.#state = createState(this, options, parent instanceof ClockState ? parent : undefined);
  }

  /** The name that it was given, if any. */
  get name(): string | undefined {
    return this.#state.name;
  }

  /** The clock that it runs on. Undefined for a root, and once it is disposed. */
  get parent(): GameClock | undefined {
    return this.#state.parent?.owner as GameClock | undefined;
  }

  /** The children that have a name and are not disposed, oldest first. The map is live and read-only. */
  get children(): ReadonlyMap<string, GameClock> {
    return this.#state.namedChildren as ReadonlyMap<string, GameClock>;
  }

  /** The pending timers that have a key, oldest first. The map is live and read-only. */
  get timers(): ReadonlyMap<string, Timer> {
    return this.#state.keyedTimers as ReadonlyMap<string, Timer>;
  }

  /**
   * Milliseconds of this clock's time until the next timer fires, here or on a running clock below. `Infinity` if none
   * will. Systems, motion and coroutines do not count. It looks at every timer, so it is meant for tests.
   */
  get untilNextTimer(): number {
    return Math.max(nextTimerTime(this.#state) - this.now, 0);
  }

  /**
   * Aborts when the clock is disposed, before its timers are dropped. A callback whose promise rejects with this
   * signal's reason has not failed, so no `onError` hears of it.
   */
  get signal(): AbortSignal {
    const state = this.#state;
    if (state.controller === undefined) {
      state.controller = new AbortController();
      if (state.disposed) abortForDisposal(state.controller);
    }
    return state.controller.signal;
  }

  /**
   * The time in milliseconds. Inside a timer's callback it is the moment the timer was due, on every clock of the tree.
   * In a tie between clocks it may differ in its last digit from one callback to the next. Past 2^53 it cannot show
   * single milliseconds, but timers still fire in order.
   */
  get now(): number {
    return this.#state.now;
  }

  /** How many milliseconds the clock moved in the last advance, and in any `step` just before it. */
  get delta(): number {
    return this.#state.delta;
  }

  /** The speed relative to the parent, from 0 to a billion. Setting it ends a ramp. */
  get timeScale(): number {
    return this.#state.time.scale;
  }

  set timeScale(scale: number) {
    this.scaleTo(checkBetween('timeScale', scale, 0, MAX_SCALE), 0);
  }

  /** The present speed relative to the parent: `timeScale` times the effects, or 0 while it is paused or held. */
  get speed(): number {
    const { time, parentLag } = this.#state;
    return time.map.speedAt(time.parentNow + parentLag);
  }

  /**
   * The saved motions that have a key: active tweens and timelines, and springs until they are cancelled. The map is
   * live and read-only. Reading it builds the motions of a load. A timeline that is played again gets a free key back.
   */
  get motions(): ReadonlyMap<string, Motion> {
    this.#state.tree.runBeforeMove();
    return this.#state.keyedMotions as ReadonlyMap<string, Motion>;
  }

  /** The active effects that have a key, oldest first. Each read makes a new map. */
  get effects(): ReadonlyMap<string, SpeedEffect> {
    return keyedEffects(this.#state);
  }

  /** Whether `pause()` or a hold has stopped this clock. A stopped parent does not show here. */
  get paused(): boolean {
    return this.#state.paused || this.#state.holds > 0;
  }

  /** Whether this clock or one above it has been disposed. */
  get disposed(): boolean {
    return this.#state.disposed;
  }

  /** Makes a clock that runs on this one's time and ends with it. Throws a `RangeError` past 256 levels, or if a child has that name. */
  child(options: GameClockOptions = {}): GameClock {
    return new GameClock(options, this.#state);
  }

  /**
   * Moves the whole tree by `ms` times this clock's scale, and fires what falls due. Then it rethrows what the
   * callbacks threw and no `onError` took. A timer that is due at most 100 ns after the end fires too, so rounding never
   * costs a frame. Throws on a child clock, during another advance, and past 2^52 ms in total.
   */
  advance(ms: number): void {
    if (this.#state.depth > 0) throw new Error('Only a root clock can advance; a child follows its parent');
    advance(this.#state, ms);
  }

  /** Moves this clock, paused or not, by `ms` of its own time. Its children follow. Throws inside a timer's callback. */
  step(ms: number): void {
    checkBetween('ms', ms, 0, MAX_TIME);
    step(checkUnlocked(this.#state), ms);
  }

  /**
   * Offline progress: moves this clock and its children as if its parent had moved by `ms`, so its pause, scale and
   * effects count. Timers fire in order. No system runs, and the next `delta` leaves it out. Throws inside a timer's callback.
   */
  catchUp(ms: number): void {
    checkBetween('ms', ms, 0, MAX_TIME);
    catchUp(checkUnlocked(this.#state), ms);
  }

  /**
   * Moves the clock back by `ms`, not past its start, and its children by their scales. Throws inside a timer's callback.
   *
   * Pending one-shots keep their deadlines. Fired ones stay fired, unless they have an `undo`; those are undone newest
   * first. Repeats and fixed-rate systems fire again at their usual times, but not before they were made or rescheduled,
   * and used `times` are not given back. Effects and ramps keep the time that they have left. Running motion moves back.
   */
  rewind(ms: number): void {
    checkNonNegative('ms', ms);
    rewind(checkUnlocked(this.#state), ms);
  }

  /** Changes `timeScale` linearly over `ms` of the parent's time. This ramp goes on while the clock is paused. */
  scaleTo(scale: number, ms: number): void {
    checkBetween('scale', scale, 0, MAX_SCALE);
    checkFiniteNonNegative('ms', ms);
    const state = checkUnlocked(this.#state);
    const resumes = scale > 0 && state.time.scale === 0;
    state.changeSpeed((map) => map.rampTo(scale, ms));
    if (resumes) state.tree.resumeObserver?.(state as never);
  }

  /**
   * Multiplies the speed by `factor`, from 0 to a billion, until the effect ends. Effects multiply with each other and
   * with `timeScale`, and are saved. Throws if the clock is disposed, and a `RangeError` past 256 effects.
   *
   * @example
   * world.scaleBy(0, { duration: 80 }); // Hit-stop.
   * world.scaleBy(0.25, { duration: 2000, fade: 200, key: 'aim' }); // Bullet time.
   */
  scaleBy(factor: number, options: ScaleByOptions = {}): SpeedEffect {
    return startEffect(checkUnlocked(this.#state), factor, options);
  }

  /** Stops the clock and its children until `resume()`. They fire nothing meanwhile, not even a zero delay. */
  pause(): void {
    checkUnlocked(this.#state).paused = true;
    applyPause(this.#state);
  }

  /** Undoes `pause()`. Holds stay. */
  resume(): void {
    this.#state.paused = false;
    applyPause(this.#state);
  }

  /** Stops the clock until the result is disposed. Holds are counted, are independent of `pause()`, and are not saved. */
  hold(): Subscription {
    const state = checkUnlocked(this.#state);
    state.holds++;
    applyPause(state);
    return subscription((): void => {
      state.holds--;
      applyPause(state);
    });
  }

  /**
   * Runs `callback` once, after `ms`. With an action, or null to call nothing, the timer can be saved.
   * Throws if the clock is disposed, and a `RangeError` past 2^24 timers in the tree.
   */
  after(ms: number, callback: TimerCallback | TimerAction | null, options?: AfterOptions): Timer {
    if (options === undefined && typeof callback === 'function')
      return startPlainTimer(this.#state, ms, callback);
    return startOneShot(this.#state, ms, callback, options).handle;
  }

  /** Like `after`, for the moment at which the clock reads `time`. A time that has passed fires at the next advance. */
  at(time: number, callback: TimerCallback | TimerAction | null, options?: AfterOptions): Timer {
    return startAt(this.#state, time, callback, options).handle;
  }

  /** Runs `callback` every `ms`, at least 0.001, without drift. Throws as `after` does. */
  every(ms: number, callback: TimerCallback | TimerAction | null, options: EveryOptions = {}): Timer {
    return startRepeat(this.#state, ms, callback, options).handle;
  }

  /**
   * Resolves after `ms`. If the clock is cleared or disposed first, it stays pending, so closing a room leaves no unhandled
   * rejection. With `{ signal: clock.signal }` it rejects when the clock is disposed, so that `finally` blocks run.
   */
  wait(ms: number, options: WaitOptions = {}): Promise<void> {
    return wait(this.#state, ms, options);
  }

  /**
   * Resolves once no promise is pending that a callback or system returned, on this clock or below it, disposed or not.
   * Pause the clock first, or new ones may keep it waiting. Called by a callback before its first `await`, it waits
   * only for the earlier promises. It rejects only for a bad option, or with the reason of `signal`.
   */
  async settled(options: WaitOptions = {}): Promise<void> {
    const { promises, tree } = this.#state;
    await promises.settled(!tree.errors.collecting, signalOf(options));
  }

  /** Calls `listener` with `delta` once per advance, after the timers. Throws if the clock is disposed. */
  onAdvance(listener: (delta: number) => void): Subscription {
    checkFunction('listener', listener);
    const state = this.#state;
    const task = new Listener(state, state.tree.afterAdvance, () =>
      state.watch(listener(state.delta), listener),
    );
    return subscription(task.cancel.bind(task));
  }

  /** Cancels this clock's own timers, tweens, springs and coroutines. Its children, systems, listeners and effects stay. */
  clear(): void {
    this.#state.collectErrors(() => this.#state.dropAll(false));
  }

  /**
   * Stops the clock for good, with all that it and its children own. Setting a timer on it then throws. With
   * `fireOnCancel: false`, no timer makes its `fireOnCancel` call, as for a room that now lives in another process.
   *
   * Running motion writes its targets for this instant before `signal` aborts, so you can destroy them on that signal.
   */
  dispose(options: DisposeOptions = {}): void {
    const fireOnCancel = checkDisposeOptions(options);
    const state = this.#state;
    if (state.disposed) return;
    if (!fireOnCancel) for (const each of state.subtree()) each.firesOnCancel = false;
    state.collectErrors(disposeAll, [state]);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** Returns `fireOnCancel`. */
export function checkDisposeOptions(options: DisposeOptions): boolean {
  const { fireOnCancel = true } = checkOptions(options, ['fireOnCancel']);
  return checkBoolean('fireOnCancel', fireOnCancel);
}

/** Throws unless users may change the clock's time. */
export function checkUnlocked(state: ClockState): ClockState {
  if (state.lock !== undefined) throw new Error(state.lock);
  return state;
}

/** Runs or stops the clock, after a change of its pause or its holds. A disposed clock stays stopped. */
export function applyPause(state: ClockState): void {
  const running = !state.paused && state.holds === 0;
  if (state.disposed || state.time.map.running === running) return;
  state.changeSpeed((map) => {
    map.running = running;
  });
  if (running) state.tree.resumeObserver?.(state as never);
}

/**
 * Disposes clocks, inside an operation. All of them are closed before any user code runs, because that code might
 * dispose their parent as well. The tasks of the deepest clocks end first.
 */
export function disposeAll(states: readonly ClockState[]): void {
  for (const state of states) state.close();
  for (const state of states) {
    // With nothing in that list, no motion is running.
    if (state.tree.afterMove.size > 0)
      for (const task of state.subtree().flatMap((each) => each.tasks()))
        if (task.active) task.beforeDispose();
    abortAndDrop(state);
  }
}

function abortAndDrop(state: ClockState): void {
  if (state.controller !== undefined) abortForDisposal(state.controller);
  for (const child of state.children ?? []) {
    child.close();
    abortAndDrop(child);
  }
  state.dropAll(true);
}

function createState(owner: GameClock, options: GameClockOptions, parent?: ClockState): ClockState {
  checkOptions(options, ['timeScale', 'start', 'undoSpan', 'onError', 'name']);
  const { name, timeScale = 1, start = 0, undoSpan = 10_000, onError } = options;
  if (name !== undefined) checkString('name', name);
  if (onError !== undefined) checkFunction('onError', onError);
  checkBetween('timeScale', timeScale, 0, MAX_SCALE);
  checkBetween('start', start, -MAX_TIME, MAX_TIME);
  checkNonNegative('undoSpan', undoSpan);
  if (parent?.depth === MAX_DEPTH)
    throw new RangeError(`Clocks are nested too deeply: the limit is ${MAX_DEPTH} levels`);
  if (name !== undefined && parent?.namedChildren.has(name))
    throw new RangeError(`This clock already has a child with the name ${show(name)}`);

  const tree = parent?.tree ?? new ClockTree();
  const state = new ClockState(owner, tree, new LocalTime(tree, parent?.time, start, timeScale), parent);
  state.name = name;
  state.undoSpan = undoSpan;
  if (onError !== undefined) state.errorHandlers = [onError, ...state.errorHandlers];
  parent?.addChild(state);
  return state;
}

function nextTimerTime({ queue, pool }: ClockState): number {
  let next = Infinity;
  for (const entry of queue.toArray()) {
    const payload = pool.payload(entry);
    if (payload instanceof ClockState)
      next = Math.min(next, payload.time.toParentTime(nextTimerTime(payload)));
    else if (typeof payload === 'function' || payload instanceof TimerTask)
      next = Math.min(next, pool.deadline(entry));
  }
  return next;
}
