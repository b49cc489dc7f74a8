import { checkBetween, checkNonNegative, checkOptions, checkString } from '../checks/arguments.js';
import { type GameClock, stateOf } from '../game-clock/game-clock.js';
import type { Profiler } from '../profile/profiler.js';
import { ClockRelay, relayedClock } from './clock-relay.js';
import type { Job } from './job.js';
import { checkModule } from './job-module.js';
import { checkProfiler, ProfilerTracks } from './profiler-tracks.js';
import { packData } from './shared-data.js';
import { reportNewBuffers, sharedBuffersIn } from './shared-memory.js';
import type { SystemSetup } from './system-loop.js';
import { checkState, Stamp, type StateSlot, stateSlot } from './system-state.js';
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
  /** Input, as for `parallelFor`. What is written to its shared arrays shows at once. Default `{}`. */
  data?: object;
  /**
   * How far past the clock's `now` it may step while it waits for the next advance, in the clock's
   * milliseconds. At 0 it makes only the steps that the clock has reached. Default 250, as a loop's `maxDelta`.
   */
  maxLead?: number;
  /** How far it may fall behind, in the clock's milliseconds. Older steps are dropped. Default 1000. */
  maxLag?: number;
  /** Shows the thread as a track of its trace, with each step as a zone. Default none. */
  profiler?: Profiler;
}

/** A system's state after a whole step. */
export interface ThreadSystemSnapshot<State> {
  /** For reading only. These arrays do not change until the next `read()`, after which they are reused. */
  readonly state: Readonly<State>;
  /** How many steps led to it. */
  readonly steps: number;
  /** The time on the clock at which the last of them was due. */
  readonly time: number;
}

/**
 * A fixed-rate system on a thread of its own, which follows a game clock's pause and scale. If a step throws
 * or the thread dies, the system ends, and the clock's next advance reports the error as it would a timer's.
 * It does not keep the process alive.
 *
 * @example
 * const module = new URL('./physics.js', import.meta.url);
 * const state = { positions: new Float32Array(3000) };
 * await using physics = await ThreadSystem.create({ module, name: 'step', hz: 240, clock: loop.clock, state });
 * loop.addSystem({ update: () => draw(physics.read().state.positions) });
 */
export class ThreadSystem<State> implements Disposable, AsyncDisposable {
  readonly #name: string;
  readonly #hz: number;
  readonly #group: ThreadGroup;
  readonly #job: Job;
  readonly #relay: ClockRelay;
  readonly #published: TripleBuffer<StateSlot>;
  #closed: Promise<void> | undefined;

  private constructor(group: ThreadGroup, clock: GameClock, setup: SystemSetup) {
    if (!(group instanceof ThreadGroup))
      throw new TypeError('Make a system with await ThreadSystem.create(options)');
    this.#name = setup.name;
    this.#hz = setup.hz;
    this.#group = group;
    this.#published = new TripleBuffer(setup.published, 'reader');
    group.keepAlive = false;
    this.#job = group.submit('run', setup);
    this.#relay = new ClockRelay(
      stateOf(clock),
      setup.clock,
      () => this.#check(),
      () => void this.close(),
    );
  }

  /**
   * Resolves once the thread has loaded the module. Step k is due `k * 1000 / hz` after that, on the clock.
   * Rejects for a bad option, a disposed clock, or if the module does not load or lacks the function.
   */
  static async create<State extends { [Key in keyof State]: ArrayBufferView }>(
    options: ThreadSystemOptions<State>,
  ): Promise<ThreadSystem<State>> {
    const { name, hz, clock, data = {}, maxLead = 250, maxLag = 1000 } = checkOptions(options, KEYS);
    const module = checkModule(options.module);
    const first = checkState(options.state);
    const profiler = checkProfiler(options.profiler);
    stateOf(clock);
    const setup: SystemSetup = {
      name: checkString('name', name),
      hz: checkBetween('hz', hz, 1e-6, 1e6),
      maxLead: checkNonNegative('maxLead', maxLead),
      maxLag: checkNonNegative('maxLag', maxLag),
      data: packData(data),
      clock: relayedClock(),
      state: stateSlot(first).state,
      published: sharedSlots(() => stateSlot(first)),
    };
    reportNewBuffers(sharedBuffersIn(setup));
    const group = new ThreadGroup(
      { module: new URL('./system-loop.js', import.meta.url).href },
      1,
      profiler && new ProfilerTracks(profiler, [name]),
    );
    try {
      await group.ready;
      await group.submit('load', { module, name });
      return new ThreadSystem(group, clock, setup);
    } catch (error) {
      await group.close();
      throw error;
    }
  }

  /** The name of its function. */
  get name(): string {
    return this.#name;
  }

  /** Steps per second of its clock's time. */
  get hz(): number {
    return this.#hz;
  }

  /** False once it has failed or been closed, or its clock has been disposed. */
  get active(): boolean {
    return !this.#job.done;
  }

  /** The latest whole state, without waiting or copying. After the system has ended, that is its last. */
  read(): ThreadSystemSnapshot<State> {
    const { state, stamp } = this.#published.read();
    return {
      state: state as State,
      steps: stamp[Stamp.Steps],
      time: this.#relay.origin + stamp[Stamp.Travel],
    };
  }

  /** Ends the thread, and resolves once it has gone. */
  close(): Promise<void> {
    this.#relay.cancel();
    this.#closed ??= this.#group.close();
    return this.#closed;
  }

  /** Ends the thread without waiting for it to go. */
  dispose(): void {
    void this.close();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #check(): void {
    this.#group.tracks?.sync();
    if (!this.#job.done) return;
    void this.close();
    // The job never returns, so this throws what ended it.
    void this.#job.result;
  }
}
