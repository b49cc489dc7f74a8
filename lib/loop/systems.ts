import {
  checkBetween,
  checkBoolean,
  checkFunction,
  checkInteger,
  checkOptions,
  checkString,
} from '../checks/arguments.js';
import { type GameClock, nodeOf } from '../game-clock/game-clock.js';
import { Listener } from '../game-clock/listener.js';
import type { ClockNode } from '../game-clock/node.js';
import { Repeat } from '../game-clock/repeat.js';
import type { Roster } from '../game-clock/roster.js';
import type { System } from '../game-clock/system.js';
import type { LoopProbe, Timed } from '../profile/loop-probe.js';

const MIN_HZ = 1e-6;
const MAX_HZ = 1e6;
const JUST_UNDER_ONE = 1 - Number.EPSILON / 2;

/** Options of `GameLoop.addSystem`. */
export interface SystemOptions {
  /** Names it in errors and profiles, where systems of one name share a zone. Default `'system'`. */
  name?: string;
  /** Steps per second of its clock's time, up to a million. Without it, the system runs once a frame. */
  hz?: number;
  /** A clock of the same loop. Disposing it ends the system. Default `loop.clock`. */
  clock?: GameClock;
  /** With `hz`, the most steps in one frame; the rest are dropped. Default `Infinity`. */
  maxSteps?: number;
  /** `dt` is in milliseconds: `1000 / hz`, or else the clock's `delta`. */
  update(dt: number): void;
}

/** What a system needs of its loop. */
export interface SystemHost {
  readonly defaultClock: GameClock;
  readonly root: ClockNode;
  readonly perFrame: Roster;
  readonly probe: LoopProbe | undefined;
  droppedSteps: number;
}

/** The listener behind a system without `hz`. */
class EachFrame extends Listener {
  onEnd: (() => void) | undefined;

  override dispose(): void {
    super.dispose();
    this.onEnd?.();
    this.onEnd = undefined;
  }
}

/** The repeat behind a system with `hz`. */
class Stepper extends Repeat {
  onEnd: (() => void) | undefined;

  readonly #hz: number;
  readonly #added: number;
  readonly #host: SystemHost;

  constructor(node: ClockNode, hz: number, maxSteps: number, host: SystemHost, step: () => void) {
    super(node, 1000 / hz, step, false, { times: Infinity, perAdvance: maxSteps });
    this.#hz = hz;
    this.#added = node.now;
    this.#host = host;
    this.start(1000 / hz);
  }

  get alpha(): number {
    return Math.min(
      Math.max((this.node.now - this.dueTime(this.slot - 1)) / this.duration, 0),
      JUST_UNDER_ONE,
    );
  }

  override drop(disposing: boolean): void {
    if (disposing) this.cancel();
  }

  protected override end(): void {
    super.end();
    this.onEnd?.();
    this.onEnd = undefined;
  }

  // Dividing last puts step 120 of 120 Hz at exactly 1000.
  protected override dueTime(slot: number): number {
    return this.#added + ((slot + 1) * 1000) / this.#hz;
  }

  protected override skipped(slots: number): void {
    this.#host.droppedSteps += slots;
  }
}

export class LoopSystem implements System {
  readonly name: string;
  readonly hz: number | undefined;

  readonly #node: ClockNode;
  readonly #driver: Stepper | EachFrame;
  #enabled = true;
  #steps = 0;

  constructor(options: SystemOptions, host: SystemHost) {
    checkOptions(options, ['name', 'hz', 'clock', 'maxSteps', 'update']);
    const { name = 'system', hz, clock = host.defaultClock, maxSteps } = options;
    const update = checkFunction('update', options.update).bind(options);
    const node = nodeOf(clock);
    this.name = checkString('name', name);
    this.hz = hz === undefined ? undefined : checkBetween('hz', hz, MIN_HZ, MAX_HZ);
    this.#node = node;
    if (maxSteps !== undefined) checkInteger('maxSteps', maxSteps, 1);
    if (maxSteps !== undefined && hz === undefined) throw new TypeError(`maxSteps (${maxSteps}) needs an hz`);
    if (!node.disposed && node.tree !== host.root.tree) {
      throw new RangeError("clock must be this loop's realClock or a clock below it");
    }
    const step = (): void => update(hz === undefined ? clock.delta : 1000 / hz);
    const run = (): void => this.#run(step, timed);
    this.#driver =
      hz === undefined
        ? new EachFrame(node, host.perFrame, run)
        : new Stepper(node, hz, maxSteps ?? Infinity, host, run);
    // Last, so that a system that was refused leaves no zone.
    const timed: Timed | undefined = host.probe?.system(name, step);
    this.#driver.onEnd = timed?.release;
  }

  get alpha(): number {
    return this.#driver instanceof Stepper ? this.#driver.alpha : 0;
  }

  get steps(): number {
    return this.#steps;
  }

  get enabled(): boolean {
    return this.#enabled;
  }

  set enabled(enabled: boolean) {
    this.#enabled = checkBoolean('enabled', enabled);
  }

  dispose(): void {
    this.#driver[Symbol.dispose]();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #run(step: () => void, timed: Timed | undefined): void {
    if (!this.#enabled) return;
    const { errors } = this.#node.tree;
    this.#steps++;
    try {
      if (timed) timed.run();
      else step();
    } catch (error) {
      errors.report(error, this.#node.clock, this);
    }
  }
}
