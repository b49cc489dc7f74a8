import { type Subscription, subscription } from '../base/subscription.js';
import { checkFunction } from '../checks/arguments.js';
import type { TimeSource } from '../clock/time-source.js';
import { CallbackList } from '../game-clock/callback-list.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { type GameClock, stateOf } from '../game-clock/game-clock.js';
import { Listener } from '../game-clock/task.js';
import type { LoopProbe } from '../profile/loop-probe.js';
import type { Frame, FrameRecord } from './frame.js';
import type { FrameLimiterStats } from './frame-limiter.js';
import { ResumedClocks } from './resumed-clocks.js';
import { Systems } from './systems.js';

/** Counters that only rise. To measure a stretch of time, subtract two readings. */
export interface GameLoopStats extends FrameLimiterStats {
  /** Frames whose work took longer than a period. */
  readonly overruns: number;
  /** The sum of the frames' `work`, in milliseconds. */
  readonly workTime: number;
  /** The sum of the frames' `dropped`, in milliseconds. */
  readonly droppedTime: number;
  /** Steps that systems lost to `maxSteps`. */
  readonly droppedSteps: number;
}

/** Runs the inside of a frame: listeners, timers and systems. The loop decides when frames happen. */
export class FrameRunner {
  readonly systems: Systems;
  /** Runs just before the clocks advance, with the frame's delta. */
  readonly beforeAdvance = new CallbackList<number>();
  /** Whether a frame's callbacks are running. */
  inFrame = false;
  /** The latest frame's. */
  timestamp = 0;

  readonly #root: ClockState;
  readonly #probe: LoopProbe | undefined;
  readonly #resumed: ResumedClocks;
  readonly #source: TimeSource;
  readonly #listeners = {
    start: new CallbackList<Frame>(),
    end: new CallbackList<Frame>(),
    present: new CallbackList<Frame>(),
  };
  readonly #totals = { frames: 0, missed: 0, overruns: 0, workTime: 0, droppedTime: 0 };
  /** The frame that has begun, until it has been presented. */
  #open: Frame | undefined;
  /** The errors of the open frame that no handler took. */
  readonly #unhandled: unknown[] = [];
  /** The tree's count of advances before the open frame's. */
  #advancesBefore = 0;
  #restAfterFrame = false;

  constructor(
    realClock: GameClock,
    defaultClock: GameClock,
    source: TimeSource,
    probe: LoopProbe | undefined,
  ) {
    this.#root = stateOf(realClock);
    this.systems = new Systems(this.#root, defaultClock, probe);
    this.#probe = probe;
    probe?.observe(this.#root);
    this.#source = source;
    this.#resumed = new ResumedClocks(realClock, source);
    this.#root.tree.resumeObserver = (clock: object): void => {
      if (!this.inFrame) this.#resumed.add(clock as GameClock);
    };
  }

  get stats(): GameLoopStats {
    return { ...this.#totals, droppedSteps: this.systems.droppedSteps };
  }

  /** Whether a frame has begun and has not been presented. */
  get frameIsOpen(): boolean {
    return this.#open !== undefined;
  }

  /** How much of the open frame's delta the clocks have yet to advance by. */
  get deltaLeft(): number {
    const root = this.#root;
    if (this.#open === undefined) return 0;
    if (root.tree.advanceCount === this.#advancesBefore) return this.#open.delta;
    return root.speed > 0 ? Math.max(this.#open.delta - root.delta / root.speed, 0) : 0;
  }

  listen(phase: 'start' | 'end' | 'present', listener: (frame: Frame) => void): Subscription {
    const task = new Listener(this.#root, this.#listeners[phase], checkFunction('listener', listener));
    return subscription(task.cancel.bind(task));
  }

  /** Runs a frame up to its `onPresent` listeners. `sourceTime` is its time on the source's clock. Call `present` next. */
  run(frame: FrameRecord, period: number, sourceTime: number, followsGap: boolean): void {
    frame.index = this.#totals.frames;
    this.#open = frame;
    this.timestamp = frame.timestamp;
    this.#advancesBefore = this.#root.tree.advanceCount;
    try {
      this.#root.collectErrors(this.#runPhases, frame, period, sourceTime, followsGap);
    } catch (error) {
      this.#unhandled.push(error);
    }
  }

  /** Finishes the open frame, if there is one, and then throws the errors that no handler took in it. */
  present(): void {
    const frame = this.#open;
    if (frame === undefined) return;
    const unhandled = this.#unhandled;
    try {
      if (this.#listeners.present.size > 0) this.#root.collectErrors(this.#present, frame);
    } catch (error) {
      unhandled.push(error);
    }
    this.#open = undefined;
    if (this.#restAfterFrame) this.rest();
    if (unhandled.length > 1) throw new AggregateError(unhandled.splice(0), 'Several callbacks threw');
    if (unhandled.length === 1) throw unhandled.pop();
  }

  /** Tells the profiler that no frame follows, so that it does not take the pause for a slow frame. */
  rest(): void {
    const probe = this.#probe;
    this.#restAfterFrame = this.frameIsOpen;
    if (probe && !this.#restAfterFrame) this.#root.guard(() => probe.interrupt());
  }

  // The calls to the probe are guarded because a budget listener can throw, and so can a zone that was left open.
  readonly #runPhases = (
    frame: FrameRecord,
    period: number,
    sourceTime: number,
    followsGap: boolean,
  ): void => {
    const probe = this.#probe;
    const root = this.#root;
    const totals = this.#totals;
    const began = this.#source.now();
    this.inFrame = true;
    try {
      if (probe) root.guard(() => probe.beginFrame(frame.missed, followsGap ? frame.dropped : 0));
      this.#notify(this.#listeners.start, frame);
      if (probe) root.guard(() => probe.timers(() => this.#advance(frame, sourceTime, period)));
      else this.#advance(frame, sourceTime, period);
      this.systems.runPerFrame();

      frame.work = this.#source.now() - began;
      totals.frames++;
      totals.missed += frame.missed;
      totals.workTime += frame.work;
      totals.droppedTime += frame.dropped;
      if (frame.work > period) totals.overruns++;
      this.#notify(this.#listeners.end, frame);
    } finally {
      this.inFrame = false;
      // No sleep follows a run's last frame, unless that frame must still wait for its deadline or be presented.
      const isLast =
        this.#restAfterFrame && frame.deadline <= frame.time && this.#listeners.present.size === 0;
      if (!isLast) probe?.endWork(period);
    }
  };

  readonly #present = (frame: Frame): void => {
    const listeners = this.#listeners.present;
    const probe = this.#probe;
    this.inFrame = true;
    try {
      if (probe) this.#root.guard(() => probe.present(() => listeners.run(frame)));
      else listeners.run(frame);
    } finally {
      this.inFrame = false;
    }
  };

  #advance({ delta, dropped }: Frame, sourceTime: number, period: number): void {
    if (this.beforeAdvance.size > 0) this.beforeAdvance.run(delta);
    this.#resumed.advance(delta, delta + dropped, sourceTime, period);
  }

  #notify(listeners: CallbackList<Frame>, frame: Frame): void {
    if (listeners.size === 0) return;
    const probe = this.#probe;
    if (probe) this.#root.guard(() => probe.listeners(() => listeners.run(frame)));
    else listeners.run(frame);
  }
}
