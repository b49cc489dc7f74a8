import { checkFunction } from '../checks/arguments.js';
import type { TimeSource } from '../clock/time-source.js';
import type { ErrorSink } from '../game-clock/error-sink.js';
import { type GameClock, nodeOf } from '../game-clock/game-clock.js';
import { Listener } from '../game-clock/listener.js';
import type { ClockNode } from '../game-clock/node.js';
import { Roster } from '../game-clock/roster.js';
import type { Subscription } from '../game-clock/subscription.js';
import type { LoopProbe } from '../profile/loop-probe.js';
import type { SystemHost } from './systems.js';

/** A frame that is about to run. Times are in real milliseconds. */
export interface FrameStart {
  /** Counts from 0. */
  readonly index: number;
  /** How far `realClock` advances. */
  readonly delta: number;
  /** How long after its deadline the frame began. */
  readonly late: number;
  /** Slots passed over since the last frame. */
  readonly missed: number;
  /** Time that `maxDelta`, `maxGap` or `resync` cut from the delta. */
  readonly dropped: number;
}

/** A frame that has run. */
export interface FrameEnd extends FrameStart {
  /** How long its listeners, timers and systems took. */
  readonly work: number;
}

/** Counters that only rise. To measure a stretch of time, subtract two readings. */
export interface GameLoopStats {
  readonly frames: number;
  /** The sum of the frames' `missed`. */
  readonly missed: number;
  /** Frames whose work took longer than a period. */
  readonly overruns: number;
  /** The sum of the frames' `work`, in milliseconds. */
  readonly workTime: number;
  /** The sum of the frames' `dropped`, in milliseconds. */
  readonly droppedTime: number;
  /** Steps that systems lost to `maxSteps`. */
  readonly droppedSteps: number;
}

/** What happens inside a frame. When frames happen is the loop's business. */
export class FrameRunner implements SystemHost {
  readonly root: ClockNode;
  readonly defaultClock: GameClock;
  readonly probe: LoopProbe | undefined;
  readonly perFrame = new Roster();
  droppedSteps = 0;
  frames = 0;
  inFrame = false;

  readonly #source: TimeSource;
  readonly #startListeners = new Roster();
  readonly #endListeners = new Roster();
  readonly #totals = { missed: 0, overruns: 0, workTime: 0, droppedTime: 0 };
  #current: FrameStart | FrameEnd | undefined;
  #restAfterFrame = false;

  constructor(
    realClock: GameClock,
    defaultClock: GameClock,
    source: TimeSource,
    probe: LoopProbe | undefined,
  ) {
    this.probe = probe;
    this.root = nodeOf(realClock);
    this.defaultClock = defaultClock;
    this.#source = source;
  }

  get stats(): GameLoopStats {
    return { frames: this.frames, ...this.#totals, droppedSteps: this.droppedSteps };
  }

  onStart(listener: (frame: FrameStart) => void): Subscription {
    checkFunction('listener', listener);
    return new Listener(this.root, this.#startListeners, () => listener(this.#current as FrameStart));
  }

  onEnd(listener: (frame: FrameEnd) => void): Subscription {
    checkFunction('listener', listener);
    return new Listener(this.root, this.#endListeners, () => listener(this.#current as FrameEnd));
  }

  /** Runs the whole frame, and then reports or throws what its callbacks threw. */
  run(frame: FrameStart, period: number): void {
    const { index, delta, late, missed, dropped } = frame;
    const { errors } = this.root.tree;
    const { probe } = this;
    const began = this.#source.now();
    errors.open();
    this.inFrame = true;
    try {
      this.#current = frame;
      if (probe) this.#guarded(errors, () => probe.beginFrame(missed));
      this.#notify(errors, this.#startListeners);
      if (probe) this.#guarded(errors, () => probe.timers(() => this.root.clock.advance(delta)));
      else this.root.clock.advance(delta);
      this.perFrame.run();

      const work = this.#source.now() - began;
      this.frames++;
      this.#totals.missed += missed;
      this.#totals.workTime += work;
      this.#totals.droppedTime += dropped;
      if (work > period) this.#totals.overruns++;
      this.#current = { index, delta, late, missed, dropped, work };
      this.#notify(errors, this.#endListeners);
    } finally {
      this.inFrame = false;
      if (this.#restAfterFrame) this.rest(errors);
      else probe?.endWork();
      errors.close();
    }
  }

  /** Tells the profiler that no frame follows, so that it does not take the pause for a slow frame. */
  rest(errors: ErrorSink = this.root.tree.errors): void {
    const { probe } = this;
    this.#restAfterFrame = this.inFrame;
    if (probe && !this.inFrame) this.#guarded(errors, () => probe.interrupt());
  }

  #notify(errors: ErrorSink, listeners: Roster): void {
    const { probe } = this;
    if (probe && listeners.size > 0) this.#guarded(errors, () => probe.listeners(() => listeners.run()));
    else listeners.run();
  }

  /** A budget listener that throws, or a zone left open, is one more error of the frame. */
  #guarded(errors: ErrorSink, action: () => void): void {
    try {
      action();
    } catch (error) {
      errors.report(error, this.root.clock);
    }
  }
}
