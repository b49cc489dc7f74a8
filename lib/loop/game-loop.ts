import type { Subscription } from '../base/subscription.js';
import { onAbort } from '../checks/abort.js';
import { checkFinite, checkMethods, checkOptions, signalOf } from '../checks/arguments.js';
import { globalClock } from '../clock/global-clock.js';
import type { TimeSource } from '../clock/time-source.js';
import { childFollowing, type FollowSource } from '../game-clock/following.js';
import type { ErrorHandler } from '../game-clock/game-clock.js';
import { checkDisposeOptions, type DisposeOptions, GameClock, stateOf } from '../game-clock/game-clock.js';
import type { System } from '../game-clock/system.js';
import { outsideAsyncContext } from '../platform/async-context.js';
import type { LoopProbe } from '../profile/loop-probe.js';
import type { Profiler } from '../profile/profiler.js';
import type { FrameMaker } from '../profile/slowest-frames.js';
import { AnimationFrames } from './animation-frames.js';
import type { Frame, FrameRecord } from './frame.js';
import type { DeltaOptions } from './frame-deltas.js';
import { FrameLimiter, type FrameLimiterOptions, LIMITER_OPTIONS, type Pace } from './frame-limiter.js';
import { FrameRunner, type GameLoopStats } from './frame-runner.js';
import { SLICE, StepTimer } from './step-timer.js';
import type { SystemOptions } from './systems.js';

/** Options of a `GameLoop`. */
export interface GameLoopOptions extends FrameLimiterOptions, DeltaOptions {
  /** The frame rate, or `Infinity`. Without it, `run` and `runSync` go at the display's rate or else at 60, and the rest have no cap. */
  fps?: number;
  /**
   * Gets the frames, and a zone for each system's name, `timers`, `listeners`, `present` and `sleep`. It must have the
   * loop's `source`. Starting the loop throws while another loop is running with the same profiler.
   */
  profiler?: Profiler;
  /** Gets the errors that callbacks throw. Without it, the first frame with one ends `run` or `runSync`. */
  onError?: ErrorHandler;
}

const OWN_OPTIONS = ['maxDelta', 'maxGap', 'smoothing', 'smoothingFrames', 'profiler', 'onError'] as const;

/** Options of `GameLoop.run` and `runOnAnimationFrames`. */
export interface RunOptions {
  /** Stops the loop, as `stop()` does. */
  signal?: AbortSignal;
}

/** One call of `run`, `runSync` or `runOnAnimationFrames`. */
interface Run {
  /** Set on animation frames, where the limiter only caps the rate. */
  readonly animationFrames?: AnimationFrames;
}

/** Rejects the wait of a run that has been stopped. */
const STOPPED = Symbol('stopped');

/**
 * Runs a game. In each frame it advances the clocks, which fire timers and fixed-rate systems, and then
 * updates the per-frame systems. It paces itself with `run` or `runSync`, follows a display with
 * `runOnAnimationFrames`, or is driven with `tick`.
 *
 * @example
 * const loop = new GameLoop({ fps: 60 });
 * const physics = loop.addSystem({ hz: 120, update: (dt) => world.step(dt) });
 * loop.addSystem({ update: () => world.draw(physics.alpha) });
 * await loop.run();
 */
export class GameLoop implements Disposable {
  readonly #realClock: GameClock;
  readonly #clock: GameClock;
  readonly #source: TimeSource;
  readonly #limiter: FrameLimiter;
  readonly #runner: FrameRunner;
  readonly #steps: StepTimer;
  readonly #probe: LoopProbe | undefined;
  #run: Run | undefined;
  /** Resolves when the latest async run has presented its last frame. */
  #runEnded: Promise<unknown> | undefined;
  /** Whether `tick` made the latest frame. */
  #ticked = false;

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: GameLoopOptions = {}) {
    checkOptions(options, [...LIMITER_OPTIONS, ...OWN_OPTIONS]);
    const { fps, pace, whenLate, swapInterval, maxSpin, source = globalClock, profiler, onError } = options;
    // Not `instanceof`, which would put the profiler in every bundle.
    if (profiler !== undefined) checkMethods('profiler', profiler, ['loopProbe'], 'a Profiler');
    this.#limiter = new FrameLimiter({ fps, pace, whenLate, swapInterval, maxSpin, source });
    this.#limiter.setFps(fps);
    this.#source = source;
    this.#realClock = new GameClock({ onError });
    this.#clock = this.#realClock.child({ name: 'game' });
    stateOf(this.#clock).required = true;
    this.#probe = profiler?.loopProbe(source, this);
    this.#runner = new FrameRunner(this.#clock, source, options, this.#reach, this.#probe);
    this.#steps = new StepTimer(source, this.#runner, (error) => this.#limiter.waiter.abort(error));
  }

  /** The clock that keeps real time, also in a pause or a hitch. Use it for menus or a debug camera. */
  get realClock(): GameClock {
    return this.#realClock;
  }

  /** Game time, a child of `realClock` named `'game'`. This is the clock to pause or to scale. */
  get clock(): GameClock {
    return this.#clock;
  }

  /** The frame rate, as in the options. A change also moves a pending wait. Throws for a bad rate. */
  get fps(): number | undefined {
    return this.#limiter.optionalFps;
  }

  set fps(fps: number | undefined) {
    this.#limiter.setFps(fps);
    this.#rateChanged();
  }

  /**
   * Under `run` and `runSync`, what happens on a frame's deadline: the frame starts, or its `onPresent` listeners run.
   * It may change at any time. Setting anything but `'start'` or `'end'` throws a `TypeError` or `RangeError`.
   */
  get pace(): Pace {
    return this.#limiter.pace;
  }

  set pace(pace: Pace) {
    this.#limiter.pace = pace;
  }

  /** How many milliseconds before its deadline a frame starts. It is 0 unless `run` or `runSync` is pacing with `'end'`. */
  get lead(): number {
    return this.#pacesItself() ? this.#limiter.lead : 0;
  }

  /** The swap interval in use now. Under `'auto'`, that is the one it has chosen. It can be set like the option. */
  get swapInterval(): number {
    return this.#limiter.swapInterval;
  }

  set swapInterval(interval: number | 'auto') {
    this.#limiter.swapInterval = interval;
    this.#rateChanged();
  }

  /** The display's rate in Hz, as measured from `align` or from animation frames. Undefined until it is steady. */
  get refreshRate(): number | undefined {
    return this.#limiter.refreshRate;
  }

  /** Whether one of the `run` methods is under way. It is false from `stop()` on, while the last frame still runs. */
  get running(): boolean {
    return this.#run !== undefined;
  }

  /** The counters as they are now. */
  get stats(): GameLoopStats {
    return this.#runner.stats;
  }

  /** Adds a fixed-rate or per-frame system. Throws a `TypeError` or `RangeError` for a bad option. */
  addSystem(options: SystemOptions): System {
    return this.#runner.systems.add(options);
  }

  /** Calls `listener` first in each frame, before time moves. */
  onFrameStart(listener: (frame: Frame) => void): Subscription {
    return this.#runner.listen('start', listener);
  }

  /** Calls `listener` in each frame, after its timers and systems. */
  onFrameEnd(listener: (frame: Frame) => void): Subscription {
    return this.#runner.listen('end', listener);
  }

  /**
   * Calls `listener` last in each frame, to show or send the result. Under `pace: 'end'` that is on the frame's
   * deadline, and otherwise right after `onFrameEnd`. Its time is not part of the frame's `work`. Throws a
   * `TypeError` unless `listener` is a function.
   *
   * @example
   * const loop = new GameLoop({ fps: 30, pace: 'end' });
   * loop.onPresent(() => socket.send(snapshot));
   */
  onPresent(listener: (frame: Frame) => void): Subscription {
    return this.#runner.listen('present', listener);
  }

  /**
   * Tells `run` or `runSync` that the display refreshed at `time`, as `FrameLimiter.align` does. The other drivers
   * ignore it. Throws a `RangeError` if `time` is more than a minute from the source's `now()`.
   *
   * @example
   * loop.onPresent(() => {
   *   window.swapBuffers();
   *   loop.align(now());
   * });
   */
  align(time: number): void {
    this.#limiter.align(time);
  }

  /**
   * The time on `clock` at which `timestamp` falls, at the clock's present speed. `timestamp` is on the same time
   * base as a frame's `timestamp`. The result is never before `clock.now`, nor beyond what `maxDelta` and `maxGap` allow.
   * Throws a `TypeError` or `RangeError` for a bad argument.
   *
   * @example
   * addEventListener('keydown', (event) => inputs.push({ key: event.code, time: loop.timeAt(event.timeStamp) }));
   */
  timeAt(timestamp: number, clock: GameClock = this.clock): number {
    const { deltas, frame, systems, time } = this.#runner;
    const elapsed = checkFinite('timestamp', timestamp) - (frame?.timestamp ?? 0);
    const state = systems.stateOfOwn(clock);
    return state.now + time.timeUntil(state, deltas.hasBase ? elapsed : 0);
  }

  /**
   * Makes a clock of this loop whose time is `source.now()`, as read in each frame. So its timers run only in frames.
   * `maxDelta` does not cut it. It cannot be paused, scaled, stepped or rewound, but its children can. Throws a `TypeError` or
   * `RangeError` unless `source` has a `now()` that gives a finite number.
   *
   * @example
   * const beat = loop.follow(music);
   * beat.every(500, flash);
   */
  follow(source: FollowSource): GameClock {
    const { time, deltas } = this.#runner;
    return childFollowing(this.realClock, source, time.beforeAdvance, deltas.maxGap);
  }

  /**
   * Runs frames until `stop()` or `signal`, leaving the event loop free between them. With no `fps`, no display and
   * `pace: 'start'`, each timer and fixed step runs on its own deadline, also between frames. Those that are due within a
   * millisecond may share a wake-up, and none runs early. Callbacks get no `AsyncLocalStorage` store. Rejects if the loop
   * is already running or, without `onError`, after a frame in which a callback threw.
   */
  run(options: RunOptions = {}): Promise<void> {
    return this.#runAsync({}, options);
  }

  /**
   * Runs a frame on each of the display's frames that `fps` allows, and on a timer while the window is hidden.
   * An error that no handler takes goes to `reportError`, and the loop goes on. Rejects if the loop is already
   * running, and where there is no `requestAnimationFrame`.
   */
  async runOnAnimationFrames(options: RunOptions = {}): Promise<void> {
    const animationFrames = new AnimationFrames(this.#source, this.#limiter, this.#poll);
    await this.#runAsync({ animationFrames }, options);
  }

  /** Runs frames until `stop()`, blocking between them, so no I/O, promise or signal handler runs. Throws as `run` rejects. */
  runSync(): void {
    const run: Run = {};
    const limiter = this.#limiter;
    this.#prepareSyncFrame();
    this.#begin(run);
    try {
      for (let frame: Frame | undefined; this.#run === run; ) {
        try {
          if (frame !== undefined && this.#stepsAreOnTime())
            this.#steps.runSync(frame.deadline + limiter.period);
          if (this.#realClock.disposed) return;
          frame = limiter.waitSync();
          this.#open(frame);
          this.#runner.run(Infinity);
          if (!this.#realClock.disposed) limiter.endFrameSync();
        } finally {
          this.#present();
        }
      }
    } finally {
      this.#end(run);
    }
  }

  /**
   * Runs one frame at `timestamp`, in milliseconds from any origin, unless the cap says it is too soon.
   * Returns whether it ran. Throws while the loop is running, and what callbacks threw if there is no `onError`.
   */
  tick(timestamp: number): boolean {
    checkFinite('timestamp', timestamp);
    this.#prepareSyncFrame();
    this.#probe?.claim();
    if (!this.#ticked) this.#changeDriver();
    this.#ticked = true;
    return this.#poll(timestamp, timestamp, this.#source.now(), 'display');
  }

  /** Ends the run once the current frame, if any, has been presented. The next run's first frame counts as one period. */
  stop(): void {
    if (this.#run !== undefined) this.#end(this.#run);
  }

  /** Makes `clock` move by one period in the next frame, however late that frame comes. Call it after loading a level. */
  resync(): void {
    this.#runner.deltas.resyncs = true;
  }

  /**
   * Stops the loop for good, and disposes its clocks, systems and listeners. A frame under way is not presented. It takes
   * the options of `GameClock.dispose`, and throws a `TypeError` for a bad one.
   */
  dispose(options: DisposeOptions = {}): void {
    checkDisposeOptions(options);
    try {
      this.#abortWait();
      if (this.running) this.stop();
      else this.#runner.rest();
    } finally {
      this.#realClock.dispose(options);
    }
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Whether `run` or `runSync` is under way. */
  #pacesItself(): boolean {
    return this.#run !== undefined && this.#run.animationFrames === undefined;
  }

  /** Whether timers and fixed steps run on their own deadlines, and not only in frames. */
  #stepsAreOnTime(): boolean {
    const limiter = this.#limiter;
    if (limiter.optionalFps !== undefined || limiter.pace === 'end') return false;
    return !limiter.display?.isActive(this.#source.now(), limiter.period);
  }

  /** How much of the time `elapsed` since the latest frame `clock` will get. */
  readonly #reach = (elapsed: number): number =>
    this.#run?.animationFrames?.makesUp(elapsed)
      ? elapsed
      : this.#runner.deltas.reach(elapsed, this.#limiter.period);

  #rateChanged(): void {
    this.#steps.stop();
    if (!this.#runner.frameIsOpen) this.#startSteps();
    this.#run?.animationFrames?.rateChanged();
  }

  /** Call it between two frames. Under `run`, it lets the steps before the next frame run on their own deadlines. */
  #startSteps(): void {
    const { frame, deltas } = this.#runner;
    if (frame !== undefined && deltas.hasBase && this.#pacesItself() && this.#stepsAreOnTime())
      this.#steps.start(frame.deadline + this.#limiter.period);
  }

  async #runFrames(run: Run): Promise<void> {
    const limiter = this.#limiter;
    const runner = this.#runner;
    const steps = this.#steps;
    const source = this.#source;
    await this.#runEnded; // This is still the previous run's.
    while (this.#run === run) {
      try {
        const frame = await limiter.wait();
        steps.stop();
        if (this.#run !== run && !runner.frameIsOpen) return;
        this.#open(frame);
        // An overdue sleep gives I/O a turn.
        while (!runner.run(this.#stepsAreOnTime() ? SLICE : Infinity)) await source.sleepUntil(source.now());
        if (!this.#realClock.disposed && limiter.markEnd() !== undefined) await limiter.endFrame();
      } finally {
        steps.stop();
        this.#present();
      }
      this.#startSteps();
    }
  }

  /** Begins a new series of frames. A run that begins inside a frame keeps that frame's grid. */
  #changeDriver(): void {
    if (!this.#runner.frameIsOpen || !this.#pacesItself()) this.#limiter.reset();
    this.#runner.deltas.hasBase = false;
    this.#ticked = false;
  }

  #checkStopped(): void {
    if (this.#realClock.disposed) throw new Error('This GameLoop is disposed');
    if (this.#run) throw new Error('This GameLoop is already running; stop() it first');
  }

  #prepareSyncFrame(): void {
    this.#checkStopped();
    if (this.#runner.inCallbacks) throw new Error('A frame cannot be started from inside a frame');
    this.#presentEarly();
  }

  #begin(run: Run): void {
    this.#checkStopped();
    this.#probe?.claim();
    this.#run = run;
    this.#runner.running = true;
    this.#changeDriver();
  }

  #end(run: Run): void {
    if (this.#run !== run) return;
    this.#run = undefined;
    this.#runner.running = false;
    run.animationFrames?.stop();
    // A frame that is under way still waits for its deadline, and its run ends after that.
    if (!this.#runner.frameIsOpen) this.#abortWait();
    this.#runner.rest();
  }

  async #runAsync(run: Run, options: RunOptions): Promise<void> {
    const signal = signalOf(options);
    if (signal?.aborted) return;
    this.#begin(run);
    const stopListening = signal && onAbort(signal, () => this.#end(run));
    try {
      const frames = run.animationFrames?.run() ?? outsideAsyncContext(() => this.#runFrames(run));
      this.#runEnded = frames.catch(() => {});
      await frames;
    } catch (error) {
      if (error !== STOPPED) throw error;
    } finally {
      stopListening?.();
      this.#end(run);
    }
  }

  /**
   * Runs a whole frame at `time` if the cap allows, and returns whether it did. `timestamp` is the same instant on the
   * time base that the listeners get, and `sourceTime` on the source's.
   */
  readonly #poll = (time: number, timestamp: number, sourceTime: number, kind: FrameMaker): boolean => {
    const limiter = this.#limiter;
    const { cap } = limiter;
    this.#presentEarly();
    const frame: FrameRecord | undefined = limiter.pollFrom(time, kind);
    if (frame === undefined) return false;
    const refresh = kind === 'display' ? cap.display.period : undefined;
    this.#runner.deltas.measure(frame, limiter.period, cap.paced, !this.#ticked, refresh);
    const offset = timestamp - time;
    frame.deadline += offset;
    frame.time += offset;
    frame.timestamp += offset;
    if (this.#probe) this.#probe.maker = kind;
    if (this.#realClock.disposed) this.stop();
    else this.#runner.open(frame, limiter.period, sourceTime);
    if (this.#ticked) this.#present();
    else this.#runner.present();
    return true;
  };

  /** Gives its deltas to a frame that the limiter has waited for, and opens it. */
  #open(frame: FrameRecord): void {
    const { period, paced, followsDisplay } = this.#limiter;
    this.#runner.deltas.measure(frame, period, paced, followsDisplay);
    if (this.#realClock.disposed) this.stop();
    else this.#runner.open(frame, period, frame.timestamp);
  }

  /** Finishes the open frame, if there is one. An error that no handler took in it ends the run. */
  #present(): void {
    try {
      this.#runner.present();
    } catch (error) {
      this.stop(); // A callback may have begun another run before it threw.
      throw error;
    }
  }

  /** A run that was stopped may still be waiting to present its last frame. That frame must come before the next. */
  #presentEarly(): void {
    if (!this.#runner.frameIsOpen) return;
    this.#abortWait();
    this.#present();
  }

  #abortWait(): void {
    this.#steps.stop();
    this.#limiter.waiter.abort(STOPPED);
  }
}
