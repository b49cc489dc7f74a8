import {
  badNumber,
  checkBetween,
  checkBoolean,
  checkFinite,
  checkFunction,
  checkInteger,
  checkOptions,
  checkString,
} from '../checks/arguments.js';
import type { TimeSource } from '../clock/time-source.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { type GameClock, stateOf } from '../game-clock/game-clock.js';
import type { System } from '../game-clock/system.js';
import { Listener, type Task } from '../game-clock/task.js';
import type { LoopProbe, Timed } from '../profile/loop-probe.js';
import { FixedRateSteps, MAX_HZ, MIN_HZ } from './fixed-rate-steps.js';
import { Overload } from './overload.js';

/** Options of `GameLoop.addSystem`. */
export interface SystemOptions {
  /**
   * Names it in errors and profiles, where systems of one name share a zone. With `hz`, a name also makes it part of
   * its clock's saves. Default `'system'`.
   */
  name?: string;
  /** Steps per second of its clock's time, up to a million. Without it, the system runs once a frame. */
  hz?: number;
  /** A clock of the same loop. Disposing it ends the system. Default `loop.clock`. */
  clock?: GameClock;
  /** Without `hz`: systems run from the lowest order to the highest, and within one order as they were added. Default 0. */
  order?: number;
  /**
   * With `hz`: milliseconds by which the first step is delayed, and with it all the others. `'spread'` chooses a
   * delay that spreads this loop's systems of that rate evenly over a period, so that rooms do not all step at once.
   * Running systems never move for that. Default 0.
   */
  phase?: number | 'spread';
  /** With `hz`: the most steps in one frame, or in one wake-up between frames. The rest are dropped. Default `Infinity`. */
  maxSteps?: number;
  /** `dt` is in milliseconds: `1000 / hz`, or else the clock's `delta`, which is 0 during a pause. */
  update(dt: number): void;
}

/** The systems of one loop. */
export class Systems {
  readonly overload: Overload;

  /** Kept here, because the default clock leaves the tree if it is disposed. */
  private readonly tree: ClockState['tree'];
  private readonly fixedRate = new Set<FixedRateSteps>();
  /** For `phase: 'spread'`: how the systems of each `hz` are spread. */
  private readonly spreads = new Map<number, Spread>();
  /** The per-frame systems, each with its order. */
  private readonly perFrame = new Map<Listener, number>();
  /** The per-frame systems in running order, or undefined after a change. */
  private sorted: [Listener, number][] | undefined;

  constructor(
    private readonly defaultClock: GameClock,
    source: TimeSource,
    private readonly probe: LoopProbe | undefined,
  ) {
    this.overload = new Overload(stateOf(defaultClock), source);
    this.tree = stateOf(defaultClock).tree;
  }

  /** Raises a limit on a frame's delta for the sake of slow systems. One below 1 Hz, such as an autosave, does not count. */
  widen(limit: number): number {
    for (const { hz } of this.fixedRate) if (hz >= 1) limit = Math.max(limit, 1000 / hz);
    return limit + this.overload.slowWork;
  }

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  add(options: SystemOptions): System {
    checkOptions(options, ['name', 'hz', 'clock', 'order', 'phase', 'maxSteps', 'update']);
    const { name = 'system', hz, clock = this.defaultClock } = options;
    const update = checkFunction('update', options.update).bind(options);
    const state = this.stateOfOwn(clock);
    checkString('name', name);
    const start = (run: () => void): Task =>
      hz === undefined ? this.startPerFrame(state, options, run) : this.startFixedRate(state, options, run);
    return new LoopSystem(name, start, update, this.probe);
  }

  /** Throws unless `clock` belongs to this loop. */
  stateOfOwn(clock: GameClock): ClockState {
    const state = stateOf(clock);
    if (state.disposed || state.tree === this.tree) return state;
    throw new RangeError("clock must be this loop's realClock or a clock below it");
  }

  /** A system that is added meanwhile first runs in the next frame. */
  runPerFrame(): void {
    this.sorted ??= [...this.perFrame].sort((a, b) => a[1] - b[1]);
    const sorted = this.sorted;
    for (let index = 0; index < sorted.length; index++) sorted[index][0].run();
  }

  private startPerFrame(state: ClockState, options: SystemOptions, run: () => void): Task {
    const { order = 0, phase, maxSteps } = options;
    if (maxSteps !== undefined)
      throw new TypeError(`maxSteps (${checkInteger('maxSteps', maxSteps, 1)}) needs an hz`);
    if (phase !== undefined) throw new TypeError('phase needs an hz');
    checkFinite('order', order);
    const task = new Listener(state, undefined, run);
    this.perFrame.set(task, order);
    this.sorted = undefined;
    task.onEnd(() => {
      this.perFrame.delete(task);
      this.sorted = undefined;
    });
    return task;
  }

  private startFixedRate(state: ClockState, options: SystemOptions, run: () => void): FixedRateSteps {
    const { name, order, phase = 0, maxSteps = Infinity } = options;
    const hz = checkBetween('hz', options.hz, MIN_HZ, MAX_HZ);
    if (order !== undefined)
      throw new TypeError('order cannot go with hz: fixed-rate systems run in time order');
    if (phase !== 'spread' && !(Number.isFinite(phase) && phase >= 0)) {
      badNumber('phase', 'a finite number of at least 0, or "spread"', phase);
    }
    checkInteger('maxSteps', maxSteps, 1);
    // A system that is added late in a long wait makes up none of that wait's steps. Whole periods keep its phase.
    const wait = Math.floor((state.lag * hz) / 1000) * (1000 / hz);
    const { now } = this.defaultClock;
    const spread = this.spreads.get(hz) ?? new Spread(now + (phase === 'spread' ? 0 : phase), 1000 / hz);
    const place = spread.emptiestPlace();
    const delay = phase === 'spread' ? spread.delayUntil(place, now) : phase;
    const task = new FixedRateSteps(state, name, hz, run, this.overload, wait + delay, maxSteps);
    // A system with a numeric phase takes a place only if it is the first of its rate.
    if (phase === 'spread' || !this.spreads.has(hz)) {
      this.spreads.set(hz, spread);
      spread.add(place, 1);
      task.onEnd(() => spread.add(place, -1) === 0 && this.spreads.delete(hz));
    }
    this.fixedRate.add(task);
    task.onEnd(() => this.fixedRate.delete(task));
    return task;
  }
}

class LoopSystem implements System {
  readonly #name: string;
  readonly #task: Task;
  /** The same task, if the system has a fixed rate. */
  readonly #fixed: FixedRateSteps | undefined;
  /** Counts the updates. A fixed-rate system's task does that, because the count is saved. */
  readonly #counter: { steps: number };
  #enabled = true;

  constructor(
    name: string,
    start: (run: () => void) => Task,
    update: (dt: number) => void,
    probe?: LoopProbe,
  ) {
    const step = (): void =>
      task.clock.watch(update(fixed ? 1000 / fixed.hz : task.clock.delta), update, this);
    const task = start((): void => {
      if (!this.#enabled) return;
      this.#counter.steps++;
      if (fixed) fixed.heldAlpha = 0;
      try {
        if (timed === undefined) step();
        else timed.run();
      } catch (error) {
        task.clock.report(error, this);
        task.clock.flushErrors();
      }
    });
    const fixed = task instanceof FixedRateSteps ? task : undefined;
    // This comes last, so that a system that was refused leaves no zone in the profiler.
    const timed: Timed | undefined = probe?.system(name, step, task.clock.owner as GameClock);
    task.onEnd(() => {
      if (this.#enabled && fixed) fixed.heldAlpha = Math.max(fixed.alpha, fixed.heldAlpha);
      timed?.release();
    });
    this.#name = name;
    this.#task = task;
    this.#fixed = fixed;
    this.#counter = fixed ?? { steps: 0 };
  }

  get name(): string {
    return this.#name;
  }

  get hz(): number | undefined {
    return this.#fixed?.hz;
  }

  set hz(hz: number | undefined) {
    if (this.#fixed === undefined) throw new TypeError('hz cannot be set on a system that runs once a frame');
    this.#fixed.hz = checkBetween('hz', hz, MIN_HZ, MAX_HZ);
  }

  // While no steps run, the game keeps drawing between the same two states. So alpha must not go back to 0.
  get alpha(): number {
    const fixed = this.#fixed;
    if (fixed === undefined) return 0;
    return this.#enabled && fixed.active ? Math.max(fixed.alpha, fixed.heldAlpha) : fixed.heldAlpha;
  }

  get steps(): number {
    return this.#counter.steps;
  }

  get enabled(): boolean {
    return this.#enabled;
  }

  set enabled(enabled: boolean) {
    if (!checkBoolean('enabled', enabled) && this.#fixed) this.#fixed.heldAlpha = this.alpha;
    this.#enabled = enabled;
  }

  dispose(): void {
    this.#task.cancel();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** A period is cut into this many places. Past that number, systems share places. */
const PLACES = 2 ** 16;
/** Milliseconds by which a step comes early, so that rounding does not move it across a frame's edge. */
const MARGIN = 1e-6;

/** Spreads the systems of one rate evenly over their period. */
class Spread {
  /** Systems in each part of the period. Part 1 is all of it, and part n has the halves 2n and 2n + 1. */
  private readonly counts: number[] = [];

  /** `origin` is a time at which the first system of this rate steps. */
  constructor(
    private readonly origin: number,
    private readonly period: number,
  ) {}

  emptiestPlace(): number {
    const { counts } = this;
    let part = 1;
    while (part < PLACES) part = 2 * part + ((counts[2 * part + 1] ?? 0) < (counts[2 * part] ?? 0) ? 1 : 0);
    return part;
  }

  delayUntil(place: number, now: number): number {
    const { origin, period } = this;
    // Places count backwards, because a frame includes its end and not its start.
    const turns = (origin - now) / period - (place / PLACES - 1);
    return (turns - Math.floor(turns)) * period - (Number.isInteger(period) ? 0 : MARGIN);
  }

  /** Adds `count` systems to `place`, and returns how many there are in all. */
  add(place: number, count: number): number {
    for (let part = place; part > 0; part >>= 1) this.counts[part] = (this.counts[part] ?? 0) + count;
    return this.counts[1];
  }
}
