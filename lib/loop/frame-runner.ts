import { type Subscription, subscription } from '../base/subscription.js';
import { checkFunction } from '../checks/arguments.js';
import type { TimeSource } from '../clock/time-source.js';
import { CallbackList } from '../game-clock/callback-list.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { type GameClock, stateOf } from '../game-clock/game-clock.js';
import { LoopTime } from '../game-clock/loop-time.js';
import { Listener } from '../game-clock/task.js';
import type { LoopProbe } from '../profile/loop-probe.js';
import type { Frame, FrameRecord } from './frame.js';
import { type DeltaOptions, FrameDeltas } from './frame-deltas.js';
import type { FrameLimiterStats } from './frame-limiter.js';
import { Systems } from './systems.js';

/** Counters that only rise. To measure a stretch of time, subtract two readings. */
export interface GameLoopStats extends FrameLimiterStats {
  /** Frames whose work took longer than a period. */
  readonly overruns: number;
  /** The sum of the frames' `work`, in milliseconds. */
  readonly workTime: number;
  /** The sum of the frames' `dropped`, in milliseconds. */
  readonly droppedTime: number;
  /** Steps that systems lost: to `maxSteps`, in a gap, or because overload stopped their own clock. */
  readonly droppedSteps: number;
}

type Phase = 'start' | 'end' | 'present';

/** Where the loop is in its cycle. */
const enum Stage {
  /** The latest frame has been presented. */
  Between,
  /** As `Between`, but a step has stopped the loop or has thrown. The run ends after the frame of that step. */
  FrameOwed,
  Opened,
  /** The frame's start listeners have run, and its timers are firing. */
  Advancing,
  /** All has run but the present listeners. */
  Ended,
}

/** Runs the inside of a frame: listeners, timers and systems. The loop decides when frames happen. */
export class FrameRunner {
  readonly systems: Systems;
  readonly deltas: FrameDeltas;
  readonly time: LoopTime;
  /** Whether the loop's callbacks are running. */
  inCallbacks = false;
  /** Whether the loop makes its own frames. Only then does it know the present moment between two of them. */
  running = false;
  /** The latest frame. */
  frame: FrameRecord | undefined;

  private readonly root: ClockState;
  private readonly listeners = {
    start: new CallbackList<Frame>(),
    end: new CallbackList<Frame>(),
    present: new CallbackList<Frame>(),
  };
  private readonly totals = { frames: 0, missed: 0, overruns: 0, workTime: 0, droppedTime: 0 };
  /** The errors that no handler has taken since the last frame was presented. */
  private readonly unhandled: unknown[] = [];
  private stage = Stage.Between;
  private period = 0;
  /** The work of the coming or open frame so far, and when its present part began and should end. */
  private work = 0;
  private enteredAt = 0;
  private yieldAt = 0;
  private restAfterFrame = false;

  /** `reach` says how much of the time since the latest frame `game` will get. Throws for a bad option. */
  constructor(
    game: GameClock,
    private readonly source: TimeSource,
    options: DeltaOptions,
    reach: (elapsed: number) => number,
    private readonly probe?: LoopProbe,
  ) {
    const root = stateOf(game.parent as GameClock);
    this.systems = new Systems(game, source, probe);
    this.deltas = new FrameDeltas(options, this.systems);
    this.time = new LoopTime(root, stateOf(game), source, reach);
    this.root = root;
    root.tree.fireObserver = probe?.clockZones;
    root.tree.resumeObserver = (clock: ClockState): void => {
      if (!this.inCallbacks) this.time.noteResume(clock);
    };
  }

  get stats(): GameLoopStats {
    return { ...this.totals, droppedSteps: this.systems.overload.droppedSteps };
  }

  /** Whether a frame, or one of its steps, has begun and must still be presented. */
  get frameIsOpen(): boolean {
    return this.stage !== Stage.Between || this.inCallbacks;
  }

  listen(phase: Phase, listener: (frame: Frame) => void): Subscription {
    const task = new Listener(this.root, this.listeners[phase], checkFunction('listener', listener));
    return subscription(task.cancel.bind(task));
  }

  /** Takes the next frame, with its deltas. `sourceTime` is its timestamp on the source's clock. */
  open(frame: FrameRecord, period: number, sourceTime: number): void {
    frame.index = this.totals.frames;
    this.frame = frame;
    this.stage = Stage.Opened;
    this.period = period;
    this.time.openFrame(frame.delta, frame.dropped, sourceTime, period);
    const mayDropTime = (this.running || this.time.isReal) && this.deltas.maxDelta < Infinity;
    this.systems.overload.openFrame(period, mayDropTime);
  }

  /**
   * Runs the open frame up to its present listeners. Returns false if its timers have taken `slice` milliseconds and more
   * are due. It must then be called again. The calls to the probe are guarded, because a budget listener can throw.
   */
  run(slice: number): boolean {
    const { frame, systems, probe } = this;
    if (frame === undefined || (this.stage !== Stage.Opened && this.stage !== Stage.Advancing)) return true;
    this.enter(slice);
    try {
      if (this.stage === Stage.Opened) {
        if (probe)
          this.root.guard(() => probe.beginFrame(frame.missed, this.deltas.wasGap ? frame.dropped : 0));
        this.notify('start', frame);
      }
      if (probe) this.root.guard(() => probe.timers(() => this.advance(frame, slice)));
      else this.advance(frame, slice);
      if (this.stage === Stage.Advancing) return false;
      systems.runPerFrame();
      this.count(frame);
      this.notify('end', frame);
      // No sleep follows a run's last frame, unless that frame must still wait for its deadline or be presented.
      if (!this.restAfterFrame || frame.deadline > frame.time || this.listeners.present.size > 0)
        probe?.endWork(this.period);
      return true;
    } finally {
      this.leave(this.stage === Stage.Advancing);
    }
  }

  /** Between two frames: runs the timers and steps that are due by `time`, for at most about `slice` milliseconds. */
  runSteps(time: number, slice: number): void {
    const probe = this.probe;
    this.enter(slice);
    try {
      if (probe)
        this.root.guard(() => probe.timersInSleep(() => this.time.advanceTo(time, this.shouldYield)));
      else this.time.advanceTo(time, this.shouldYield);
    } finally {
      this.leave(true);
    }
    if (this.unhandled.length > 0 || this.restAfterFrame) this.stage = Stage.FrameOwed;
  }

  /** Finishes the open frame, if there is one, and then throws the errors that no handler took in it. */
  present(): void {
    const { frame, unhandled } = this;
    if (this.stage !== Stage.Ended) this.run(Infinity);
    if (this.stage === Stage.Ended && frame !== undefined && this.listeners.present.size > 0) {
      this.enter(Infinity);
      this.notify('present', frame);
      this.leave(false);
    }
    this.stage = Stage.Between;
    if (this.restAfterFrame) this.rest();
    if (unhandled.length > 1) throw new AggregateError(unhandled.splice(0), 'Several callbacks threw');
    if (unhandled.length === 1) throw unhandled.pop();
  }

  /** Says that no frame follows the open one. The profiler then does not take the pause for a slow frame. */
  rest(): void {
    const probe = this.probe;
    this.restAfterFrame = this.frameIsOpen;
    if (this.restAfterFrame) return;
    this.root.tree.lagOf = undefined;
    this.deltas.hasBase = false;
    this.time.stop();
    if (probe) this.root.guard(() => probe.interrupt());
  }

  private advance(frame: Frame, slice: number): void {
    const { time } = this;
    if (this.stage === Stage.Opened) time.beginAdvance(frame.dropped, this.deltas.wasGap);
    this.stage = Stage.Advancing;
    if (slice < Infinity && !time.catchUp(this.shouldYield)) return;
    this.stage = Stage.Ended;
    time.endAdvance();
  }

  private count(frame: FrameRecord): void {
    const totals = this.totals;
    frame.work = this.work + this.source.now() - this.enteredAt;
    this.work = 0;
    totals.frames++;
    totals.missed += frame.missed;
    totals.workTime += frame.work;
    const { overload } = this.systems;
    const lost = Math.min(overload.lostTime, frame.delta);
    frame.delta -= lost;
    frame.dropped += lost;
    totals.droppedTime += frame.dropped;
    if (frame.work > this.period) totals.overruns++;
    overload.endFrame();
  }

  /** Call it before any of the loop's callbacks run, and `leave` afterwards. */
  private enter(slice: number): void {
    this.inCallbacks = true;
    this.enteredAt = this.source.now();
    this.yieldAt = this.enteredAt + slice;
    this.root.tree.lagOf = undefined;
    this.root.tree.errors.begin();
  }

  /** `workGoesOn` says that the frame's work is not complete. */
  private leave(workGoesOn: boolean): void {
    const root = this.root;
    try {
      root.tree.errors.end();
    } catch (error) {
      this.unhandled.push(error);
    }
    this.inCallbacks = false;
    if (workGoesOn) this.work += this.source.now() - this.enteredAt;
    this.time.afterCallbacks();
    if (this.running && !root.disposed) root.tree.lagOf = this.time.lagOf;
  }

  private readonly shouldYield = (): boolean => this.source.now() >= this.yieldAt;

  /** Never throws, because each listener reports its own errors. */
  private notify(phase: Phase, frame: Frame): void {
    const listeners = this.listeners[phase];
    if (listeners.size === 0) return;
    const probe = this.probe;
    const zone = phase === 'present' ? phase : 'listeners';
    if (probe) this.root.guard(() => probe.listeners(zone, () => listeners.run(frame)));
    else listeners.run(frame);
  }
}
