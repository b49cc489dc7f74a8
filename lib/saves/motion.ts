import { badType, checkFunction, checkOptions, checkString, messageOf, show } from '../checks/arguments.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { type GameClock, stateOf } from '../game-clock/game-clock.js';
import { ReadOnlyMap } from '../game-clock/read-only-map.js';
import { type Motion, Task, taskOf } from '../game-clock/task.js';
import { building, type Label, type Savable } from '../motion/motion-task.js';
import { nextRank, reserveRank } from '../motion/property-owners.js';
import type { MotionState } from '../motion/saved-state.js';
import { definitions, type SavedMotion } from './action.js';
import { copyData, frozenCopy } from './json-data.js';
import type { LoadRanks, MotionRecord } from './motion-record.js';
import { describeClock } from './save-clock.js';

type Build = (data: never, context: { readonly clock: GameClock }) => unknown;

/**
 * Gives a name to a function that builds a tween, a spring or a timeline, so that the motion can be saved. Pass the
 * result to `loadClock`, among its `actions`.
 *
 * `build` must do nothing else, because it is called again after a load: when the clock next moves, or the game reads
 * `clock.motions`, or starts a saved motion or one with `to.offset`. If it then throws, or builds another kind of motion,
 * that motion is dropped, and the error goes to `onError`. Loaded motions are newer than any from before the load.
 *
 * Start and end values come from the save. Easings, callbacks and a timeline's times come from `build`. A start value that
 * is not JSON, as `to.custom` can have, needs `from`, or `saveClock` throws. `data` is deeply frozen. Throws a
 * `TypeError` for a bad argument.
 *
 * @example
 * const openDoor = motion('openDoor', ({ id }: { id: number }, { clock }) =>
 *   tween(clock, doors[id], { x: 100 }, { duration: 800 }),
 * );
 * openDoor(world, { id: 3 }, { key: 'door 3' });
 */
export function motion<Data = void, Built extends Motion = Motion>(
  name: string,
  build: (data: Data, context: { readonly clock: GameClock }) => Built,
): SavedMotion<Data, Built> {
  checkString('name', name);
  checkFunction('build', build);
  const dataName = `Motion ${show(name)}: data`;
  const start = (clock: GameClock, data: Data, options: { key?: string } = {}): Built => {
    const state = stateOf(clock);
    const { key } = checkOptions(options, ['key']);
    if (key !== undefined) checkString('key', key);
    const call = new MotionCall(name, build, copyData(dataName, data), key);
    let handle: unknown;
    state.collectErrors(() => {
      state.tree.runBeforeMove();
      handle = call.build(state, building.forLoad);
      // A motion that another one's function starts is in the save on its own, so that function must not replace it.
      if (!building.forLoad) call.attach(handle);
    });
    return handle as Built;
  };
  definitions.set(start, {
    load: (clock, record, data, ranks) =>
      new Unbuilt(clock, new MotionCall(name, build, data, record.key), record, ranks),
  });
  return Object.defineProperty(start, 'name', { value: name });
}

/** One call of a saved motion. */
class MotionCall implements Label {
  #handle: object | undefined;
  #task: Savable | undefined;
  #keeper: SpringKeeper | undefined;

  constructor(
    private readonly name: string,
    private readonly builder: Build,
    private readonly data: unknown,
    private key: string | undefined,
  ) {}

  get description(): string {
    return `the motion ${show(this.name)}`;
  }

  /** Returns the handle. If the function fails, what it has started ends. So does all else that it starts for a load. */
  build(clock: ClockState, forLoad: boolean): unknown {
    const outer = { ...building };
    const started: Savable[] = [];
    let kept: Task | undefined;
    building.started = started;
    building.forLoad = forLoad;
    try {
      const handle = this.builder(this.data as never, { clock: clock.owner as GameClock });
      const task = taskOf(handle);
      if (task === undefined || !('label' in task))
        badType(`The result of ${this.description}`, 'a tween, a spring or a timeline', handle);
      if (task.clock !== clock)
        throw new TypeError(`The result of ${this.description} must run on the clock that it is given`);
      task.beforeWait();
      kept = task;
      return handle;
    } finally {
      Object.assign(building, outer);
      outer.started?.push(...started);
      if (forLoad || kept === undefined) for (const each of started) if (each !== kept) each.abort();
    }
  }

  /** Makes what was built a saved motion, and lists it under its key in place of any other. */
  attach(handle: unknown, standIn?: Task): void {
    const task = taskOf(handle) as Savable;
    const { clock } = task;
    const key = this.key;
    // A function may return the result of another saved motion, or play one timeline again.
    if (task.label instanceof MotionCall) task.label.releaseKey();
    if (key !== undefined) {
      // The old motion's last callbacks may use the key again.
      for (let old = clock.keyedMotions.get(key); old !== undefined; old = clock.keyedMotions.get(key)) {
        ((taskOf(old) as Savable).label as MotionCall).releaseKey();
        (old as Motion).cancel();
      }
    }
    if (task.kind === 'spring' ? task.closed : !task.active) return;
    this.#handle = handle as object;
    this.#task = task;
    task.label = this;
    if (key === undefined) return;
    ReadOnlyMap.put(clock.keyedMotions, key, handle as object);
    if (task.kind === 'spring') this.#keeper = new SpringKeeper(task, this, standIn);
  }

  ended(): void {
    if (this.#task?.closed) this.releaseKey();
    else if (this.#keeper === undefined) this.#unlist();
    else this.#keeper.moveLast();
  }

  playedAgain(): void {
    if (this.key === undefined) return;
    const { keyedMotions, tree } = (this.#task as Savable).clock;
    // Another motion has the key by now, or may have it once a load's motions are built.
    if (keyedMotions.has(this.key) || tree.beforeMove.length > 0) this.key = undefined;
    else ReadOnlyMap.put(keyedMotions, this.key, this.#handle as object);
  }

  releaseKey(): void {
    this.#unlist();
    const keeper = this.#keeper;
    this.key = this.#keeper = undefined;
    keeper?.cancel();
  }

  save(): MotionRecord {
    const task = this.#task as Savable;
    return this.recordOf(task.getState((value, property) => this.#copy(task.clock, value, property)));
  }

  recordOf(state: MotionState): MotionRecord {
    const record: MotionRecord = { type: 'motion', action: this.name, ...state };
    if (this.data !== undefined) record.data = this.data;
    if (this.key !== undefined) record.key = this.key;
    return record;
  }

  #unlist(): void {
    const { keyedMotions } = (this.#task as Savable).clock;
    if (this.key !== undefined && keyedMotions.get(this.key) === this.#handle)
      ReadOnlyMap.remove(keyedMotions, this.key);
  }

  #copy(clock: ClockState, value: unknown, property: string | undefined): unknown {
    if (Number.isFinite(value)) return (value as number) + 0;
    try {
      return frozenCopy('its start value', value);
    } catch (cause) {
      if (property === undefined) return undefined;
      const where = `${describeClock(clock)} has ${this.description}, which moves ${show(property)}`;
      throw new Error(`Cannot save: ${where}, and ${messageOf(cause)}. Give that tween a "from"`, { cause });
    }
  }
}

/** Keeps a spring under its key, and in saves, while it is at rest and so has no entry on its clock. */
class SpringKeeper extends Task {
  constructor(
    private readonly spring: Savable,
    private readonly call: MotionCall,
    standIn: Task | undefined,
  ) {
    super(spring.clock);
    this.start();
    if (!spring.active) this.wakeInPlaceOf(standIn, Infinity);
    this.onEnd(() => call.releaseKey());
    this.cancelOn(spring.signal);
  }

  override get description(): string | undefined {
    return this.mustBeSaved ? this.call.description : undefined;
  }

  override get mustBeSaved(): boolean {
    return !this.spring.active;
  }

  override save(): MotionRecord | undefined {
    return this.mustBeSaved ? this.call.save() : undefined;
  }

  override beforeLoad(): void {
    this.cancel();
  }

  moveLast(): void {
    if (this.active) this.wakeLastIn(Infinity);
  }
}

/**
 * Holds the place of a loaded motion until it is built. That happens as late as possible, so that the game can
 * restore its objects after `loadClock`. It is due at once, so that no move passes it by, and that move builds it first.
 */
class Unbuilt extends Task {
  readonly #state: MotionState;

  constructor(
    clock: ClockState,
    private readonly call: MotionCall,
    record: MotionRecord,
    ranks: LoadRanks,
  ) {
    super(clock);
    // A loaded motion is newer than every call before the load, and older than every call after it.
    ranks.first ??= nextRank();
    this.#state = copyState(record, ranks.first);
    this.start();
    this.wakeAt(clock.now);
    clock.tree.beforeMove.push(() => this.#build());
  }

  override get description(): string {
    return this.call.description;
  }

  override get mustBeSaved(): boolean {
    return true;
  }

  override save(): MotionRecord {
    return this.call.recordOf(copyState(this.#state, 0));
  }

  override beforeLoad(): void {
    this.cancel();
  }

  override timeJumped(ms: number): void {
    this.#state.origin += ms;
    if (this.#state.kind !== 'timeline' && this.#state.due !== null) this.#state.due += ms;
  }

  #build(): void {
    if (!this.active) return;
    const { clock } = this;
    const { kind } = this.#state;
    let task: Savable | undefined;
    try {
      const handle = this.call.build(clock, true);
      task = taskOf(handle) as Savable;
      if (task.kind !== kind) throw new TypeError(`the save has a ${kind}, but it builds a ${task.kind}`);
      if (task.active && this.active) {
        task.setState(this.#state, this);
        this.call.attach(handle, this);
      } else task.abort();
    } catch (cause) {
      task?.abort();
      clock.report(
        new Error(`Cannot build ${this.description} after the load: ${messageOf(cause)}`, { cause }),
      );
    }
    this.cancel();
  }
}

/** Copies what a save may change of a state, and leaves out the fields that a record adds to it. */
function copyState(record: MotionState, rankShift: number): MotionState {
  const { type, action, data, key, ...state } = record as MotionRecord;
  const properties = state.properties.map((each) =>
    each.rank === undefined ? { ...each } : { ...each, rank: reserveRank(each.rank + rankShift) },
  );
  return { ...state, rank: reserveRank(state.rank + rankShift), properties };
}
