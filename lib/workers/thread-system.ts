import { types } from 'node:util';
import {
  badType,
  checkBetween,
  checkNonNegative,
  checkOptions,
  checkString,
  isPlainObject,
  showPath,
} from '../checks/arguments.js';
import { type GameClock, stateOf } from '../game-clock/game-clock.js';
import { type Profiler, recorderOf } from '../profile/profiler.js';
import { ClockRelay, relayedClock } from './clock-relay.js';
import { JobState } from './job.js';
import { checkModule } from './job-module.js';
import { copyData, sharedFloats } from './shared-data.js';
import { reportNewBuffers, sharedBuffersIn } from './shared-memory.js';
import type { Arrays, StateSlot, SystemSetup } from './system-loop.js';
import { ThreadGroup } from './thread-group.js';
import { sharedSlots, TripleBuffer } from './triple-buffer.js';

const KEYS = ['module', 'name', 'hz', 'clock', 'state', 'data', 'maxLead', 'maxLag', 'profiler'] as const;

/** Options of `ThreadSystem.create`. */
export interface ThreadSystemOptions<State> {
  /** The URL of a module. Only the system's thread loads it. */
  module: URL | string;
  /** The exported function that makes one step, called as `(dt, state, data)` with `dt = 1000 / hz`. */
  name: string;
  /** Steps per second of the clock's time, up to a million. */
  hz: number;
  /** The clock to follow. Disposing it ends the system. */
  clock: GameClock;
  /** Typed arrays by name, with the first state. The thread updates a copy of its own. */
  state: State;
  /** Input, as for `parallelFor`. The thread sees writes to its shared arrays at once. Default `{}`. */
  data?: object;
  /**
   * How far past the clock's `now` the thread may step before the next advance, in the clock's milliseconds.
   * With 0, it makes only the steps that the clock has reached, which suits tests. Default 250.
   */
  maxLead?: number;
  /** How far the thread may fall behind, in the clock's milliseconds. Older steps are dropped. Default 1000. */
  maxLag?: number;
  /** A profiler whose trace shows the thread as a track, with each step as a zone. Default none. */
  profiler?: Profiler;
}

/** A system's state after a whole step. */
export interface ThreadSystemSnapshot<State> {
  /** The arrays, for reading only. They do not change until the next `read()`, which reuses them. */
  readonly state: Readonly<State>;
  /** How many steps have run. */
  readonly steps: number;
  /** The clock's time at which the last step was due, in milliseconds. */
  readonly time: number;
}

/**
 * A fixed-rate system on a thread of its own, which follows a game clock's pause and scale. If a step throws
 * or the thread dies, the system ends, and the clock's next advance reports the error as it would a timer's.
 * The system does not keep the process alive, and rewinding the clock undoes no step.
 *
 * The thread waits with the precise sleep, and does not spin. With the pure-JS fallback on Windows, that sleep can
 * be 15.6 ms late, so the steps of a faster system come in bursts.
 *
 * @example
 * const module = new URL('./physics.js', import.meta.url);
 * const state = { positions: new Float32Array(3000) };
 * await using physics = await ThreadSystem.create({ module, name: 'step', hz: 240, clock: loop.clock, state });
 * loop.addSystem({ update: () => draw(physics.read().state.positions) });
 */
export class ThreadSystem<State> implements Disposable, AsyncDisposable {
  readonly #setup: SystemSetup;
  readonly #group: ThreadGroup;
  readonly #job: JobState;
  readonly #relay: ClockRelay;
  readonly #published: TripleBuffer<StateSlot>;

  private constructor(group: ThreadGroup, clock: GameClock, setup: SystemSetup) {
    if (!(group instanceof ThreadGroup))
      throw new TypeError('Make a system with await ThreadSystem.create(options)');
    this.#setup = setup;
    this.#group = group;
    this.#published = new TripleBuffer(setup.published, 'reader');
    group.keepAlive = false;
    this.#job = submit(group, 'run', setup);
    this.#relay = new ClockRelay(stateOf(clock), setup.clock, () => this.#check());
    this.#relay.onEnd(() => void this.close());
  }

  /**
   * Resolves once the thread has loaded the module. Step k is due `k * 1000 / hz` after that, on the clock.
   * Rejects for a bad option, a disposed clock, or if the module does not load or lacks the function.
   */
  static async create<State extends { [Key in keyof State]: ArrayBufferView }>(
    options: ThreadSystemOptions<State>,
  ): Promise<ThreadSystem<State>> {
    const {
      name,
      hz,
      clock,
      data = {},
      maxLead = 250,
      maxLag = 1000,
      profiler,
    } = checkOptions(options, KEYS);
    const module = checkModule(options.module);
    if (profiler !== undefined) recorderOf(profiler);
    stateOf(clock);
    const setup: SystemSetup = {
      name: checkString('name', name),
      hz: checkBetween('hz', hz, 1e-6, 1e6),
      maxLead: checkNonNegative('maxLead', maxLead),
      maxLag: checkNonNegative('maxLag', maxLag),
      data: copyData(data),
      clock: relayedClock(),
      state: stateSlot(options.state).state,
      published: sharedSlots(() => stateSlot(options.state)),
    };
    reportNewBuffers(sharedBuffersIn(setup));
    const loop = new URL('./system-loop.js', import.meta.url).href;
    const group = new ThreadGroup({ module: loop }, [name], profiler);
    try {
      await group.ready;
      await submit(group, 'load', { module, name }).awaitResult();
      return new ThreadSystem(group, clock, setup);
    } catch (error) {
      await group.close();
      throw error;
    }
  }

  /** The name of the step function. */
  get name(): string {
    return this.#setup.name;
  }

  /** Steps per second of the clock's time. */
  get hz(): number {
    return this.#setup.hz;
  }

  /** False once the system has failed or been closed, or its clock has been disposed. */
  get active(): boolean {
    return !this.#job.poll();
  }

  /** Returns the state after the latest whole step, without waiting or copying. It also works after `close()`. */
  read(): ThreadSystemSnapshot<State> {
    const { state, stamp } = this.#published.read();
    return { state: state as State, steps: stamp[0], time: this.#relay.origin + stamp[1] };
  }

  /** Ends the thread, and resolves once it has exited. */
  close(): Promise<void> {
    this.#relay.cancel();
    return this.#group.close();
  }

  /** Ends the thread without waiting for it to exit. */
  dispose(): void {
    void this.close();
  }

  /** The same as `dispose()`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** The same as `close()`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #check(): void {
    this.#group.tracks?.sync();
    if (!this.#job.poll()) return;
    void this.close();
    // The job never returns, so this throws what ended it.
    this.#job.readResult();
  }
}

function submit(group: ThreadGroup, name: 'load' | 'run', args: unknown): JobState {
  const job = new JobState(name, group);
  group.submit(job, { args, sharedBytes: 0, timeout: Infinity, transfer: [] });
  return job;
}

/** Checks `state`, and copies it to shared memory. */
function stateSlot(state: unknown): StateSlot {
  if (!isPlainObject(state)) badType('state', 'an object of typed arrays', state);
  const arrays = Object.entries(state).map(([key, array]) => {
    if (!types.isTypedArray(array)) badType(showPath('state', [key]), 'a typed array', array);
    // Find the constructor by the array's tag, because that of a subclass such as Buffer takes other arguments.
    const type = globalThis[array[Symbol.toStringTag]] as new (memory: ArrayBufferLike) => Arrays[string];
    const copy = new type(new SharedArrayBuffer(array.byteLength));
    copy.set(array as never);
    return [key, copy];
  });
  return { state: Object.freeze(Object.fromEntries(arrays)), stamp: sharedFloats(2) };
}
