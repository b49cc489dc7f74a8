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

const MIN_HZ = 1e-6;
const MAX_HZ = 1e6;
const JUST_UNDER_ONE = 1 - Number.EPSILON / 2;

/** Options of `GameLoop.addSystem`. */
export interface SystemOptions {
  /** Names it in errors and profiles. Default `'system'`. */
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
  droppedSteps: number;
}

/** The repeat behind a system with `hz`. */
class Stepper extends Repeat {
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
  readonly #driver: Stepper | Listener;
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
    this.#driver =
      hz === undefined
        ? new Listener(node, host.perFrame, () => this.#run(update, clock.delta))
        : new Stepper(node, hz, maxSteps ?? Infinity, host, () => this.#run(update, 1000 / hz));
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

  #run(update: (dt: number) => void, dt: number): void {
    if (!this.#enabled) return;
    const { errors } = this.#node.tree;
    this.#steps++;
    try {
      update(dt);
    } catch (error) {
      errors.report(error, this.#node.clock, this);
    }
  }
}
