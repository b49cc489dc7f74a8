import { clamp, pushLimited } from '../../base/numbers.js';
import type { ClientSettings } from './client-options.js';

/** About three seconds of pings. */
const PING_SAMPLES = 16;
/**
 * Milliseconds. A longer time between updates is a hitch, and must not distort the estimate of the frame
 * time.
 */
const MAX_FRAME_TIME = 100;
/**
 * For how many milliseconds input is still read when the earlier inputs are overdue. The room applies one
 * input a tick, so each input that is read during a stall delays the controls by one tick after the stall.
 */
const MAX_BACKLOG = 400;
/** How much faster or slower the game runs while it moves to a new input delay, as a fraction. */
const DELAY_SLEW = 0.25;

/**
 * Decides when to send an input and when to show a tick. It keeps two estimates of the room's time: the tick
 * that has almost certainly arrived here, and the tick that the room will have reached when a message sent
 * now gets there. Neither estimate assumes that both directions are equally fast.
 */
export class TimeSync {
  /**
   * How many ticks should have been shown by now, with a fraction. It is 0 until the first tick has arrived.
   */
  playhead = 0;
  /** How many ticks should have had their input sent by now. 0 until the room's time is known. */
  inputsDue = 0;
  /** The smoothed round-trip time, in milliseconds. */
  roundTrip = 0;

  private readonly period = 1000 / this.hz;
  private readonly tickSamples = clamp(3 * this.hz, 16, 128);
  private arrived = new RoomClock('behind', this.tickSamples);
  private reached = new RoomClock('ahead', PING_SAMPLES);
  /** The input delay in use, with a fraction while it moves to `inputDelay`. */
  private delay = this.settings.inputDelay;
  /** The usual number of ticks between the last tick that has arrived and the next input. */
  private lead = 0;
  /** The last round trip that no stall delayed, in milliseconds. At first it is a guess. */
  private normalTrip = 150;
  private frameTime = 1000 / 60;
  private updatedAt: number | undefined;

  constructor(
    private readonly hz: number,
    private readonly settings: ClientSettings,
  ) {}

  /** How many milliseconds a typical tick is held back, so that late ticks can be shown on time. */
  get jitterBuffer(): number {
    return this.arrived.estimate?.allowance ?? 0;
  }

  /** The most inputs that may be on their way to the room and back. More would mean that the link has stalled. */
  get maxPendingInputs(): number {
    return Math.ceil(this.lead + MAX_BACKLOG / this.period);
  }

  /** The most inputs that become due between two updates. Older inputs are too late to be worth sending. */
  get inputsPerUpdate(): number {
    return Math.ceil(this.frameTime / this.period) + 1;
  }

  tickArrived(ticks: number, now: number): void {
    this.arrived.sample(ticks * this.period - now, now);
  }

  /**
   * `position` is the room's time, in ticks, when the ping arrived there. One frame time is added to the
   * sample, because an input may have to wait for the next update before it is sent.
   */
  pongArrived(position: number, sentAt: number, now: number): void {
    const trip = now - sentAt;
    this.roundTrip += (trip - this.roundTrip) / (this.roundTrip === 0 ? 1 : 8);
    if (position === 0) return;
    // A first estimate from a stalled ping would send inputs for ticks far ahead, which cannot be taken back.
    const suspect = trip > this.normalTrip + OUTLIER_OVER;
    this.reached.sample(position * this.period - sentAt + this.frameTime, now, suspect);
    if (!this.reached.inDoubt && !this.arrived.inDoubt) this.normalTrip = trip;
  }

  /** Forgets the room's time, because the room has stopped. It is measured again when the room continues. */
  reset(): void {
    this.arrived = new RoomClock('behind', this.tickSamples);
    this.reached = new RoomClock('ahead', PING_SAMPLES);
    this.inputsDue = 0;
  }

  update(now: number): void {
    const elapsed = now - (this.updatedAt ?? now);
    this.updatedAt = now;
    this.frameTime += (Math.min(elapsed, MAX_FRAME_TIME) - this.frameTime) / 16;
    this.arrived.estimate?.steer(elapsed);
    this.reached.estimate?.steer(elapsed);
    const slew = this.arrived.estimate ? (DELAY_SLEW * elapsed) / this.period : Infinity;
    this.delay = clamp(this.settings.inputDelay, this.delay - slew, this.delay + slew);
    if (!this.arrived.estimate) return;

    const arrived = (now + this.arrived.estimate.offset) / this.period;
    const reached = (now + (this.reached.estimate?.offset ?? -Infinity)) / this.period;
    // The input delay hides part of the round trip, and prediction hides the rest. Any part that does not fit
    // in the rollback window becomes extra delay. This is why a window of 0 plays smoothly on any connection.
    const ahead = Math.max(reached - this.delay, arrived);
    this.playhead = Math.min(ahead, arrived + this.settings.rollbackWindow);
    if (!this.reached.estimate) return;
    this.inputsDue = Math.floor(ahead + this.delay);
    // When the room loses time, one estimate jumps before the other. Their difference means nothing until then.
    if (!this.arrived.inDoubt && !this.reached.inDoubt) this.lead = ahead + this.delay - arrived;
  }
}

/** Milliseconds. A sample that is further from the usual ones than this, plus their jitter, is an outlier. */
const OUTLIER_OVER = 150;
/** For how many milliseconds outliers must agree with each other before they replace the estimate. */
const REPLACE_AFTER = 350;

/**
 * Keeps outliers out of an estimate of the room's time.
 *
 * The messages that a stall held back arrive together, each with a different delay. They say nothing about
 * the next messages, but they would count as seconds of jitter. So outliers are left out. Only if they agree
 * with each other for a while has the route changed or the room lost time, and the estimate starts again.
 */
class RoomClock {
  /** Undefined until there has been a sample to trust. */
  estimate: Estimate | undefined;

  /** Follows the latest outliers, since the last normal sample. It may replace `estimate`. */
  private candidate: Estimate | undefined;

  /** The estimate stays `'ahead'` of or `'behind'` nearly all of the last `window` samples. */
  constructor(
    private readonly side: 'ahead' | 'behind',
    private readonly window: number,
  ) {}

  /** Whether the last sample was an outlier, so that the estimate may be about to jump. */
  get inDoubt(): boolean {
    return this.candidate !== undefined;
  }

  /** A `suspect` sample may have been held back, so it counts as an outlier if there is no estimate yet. */
  sample(offset: number, now: number, suspect: boolean = false): void {
    const jitter = this.estimate?.allowance ?? 0;
    if (!this.estimate?.admit(offset, now, jitter)) {
      const isFirst = !this.estimate && !this.candidate && !suspect;
      if (!this.candidate?.admit(offset, now, jitter))
        this.candidate = new Estimate(this.side === 'ahead' ? 1 : -1, this.window, now, offset);
      if (!isFirst && now - this.candidate.startedAt < REPLACE_AFTER) return;
      // Only this sample is used, because the first outliers may still be from the end of a stall.
      this.estimate = this.candidate;
    }
    this.candidate = undefined;
    this.estimate.sample(offset, now);
  }
}

/** Milliseconds added to every allowance, so that there is some even when the samples show no jitter. */
const MARGIN = 2;
/** The milliseconds in which an error shrinks to about a third. */
const SETTLING_TIME = 500;
/** How much faster or slower than real time the estimate may run, as a fraction. */
const MAX_SLEW = 0.1;
/**
 * Milliseconds. A larger error is corrected in one jump, because correcting it gradually would take too long.
 */
const JUMP_OVER = 500;
/** The largest difference in speed between the two clocks that can be learned, as a fraction. */
const MAX_DRIFT = 0.02;
/** Milliseconds over which the drift is learned. The time is long, so that jitter has almost no effect. */
const DRIFT_LEARNING_TIME = 20_000;
/**
 * Milliseconds. If the median moves by more, the cause is a new network route or a pause of the room, and not
 * drift.
 */
const MAX_DRIFT_STEP = 50;

/**
 * Estimates a remote clock from noisy samples of its offset from the local clock. The estimate aims to one
 * side of the samples, and further when they have more jitter. It gets there by running slightly fast or
 * slow.
 */
class Estimate {
  /** Remote time minus local time, in milliseconds. */
  offset = 0;
  /** How far the estimate aims from the median sample, in milliseconds. */
  allowance = 0;

  private readonly samples: number[] = [];
  private target = 0;
  /** How fast the offset changes, in milliseconds per millisecond. */
  private drift = 0;
  /** How far the drift has moved the offset in total. Samples are stored with this subtracted. */
  private trend = 0;
  private median = 0;
  private sampledAt = 0;

  constructor(
    private readonly side: 1 | -1,
    private readonly window: number,
    readonly startedAt: number,
    /** A moving average of the samples that were admitted. */
    private usual: number,
  ) {}

  /** Whether a sample is near enough to the others. If so, it counts toward what is usual. */
  admit(offset: number, now: number, jitter: number): boolean {
    // Jitter counts only as an estimate gets older, because all samples of a new one may come from one stall.
    const limit = OUTLIER_OVER + Math.min(jitter, (now - this.startedAt) / 2);
    if (Math.abs(offset - this.usual) > limit) return false;
    this.usual += (offset - this.usual) / 16;
    return true;
  }

  sample(offset: number, now: number): void {
    this.trend += this.drift * (now - this.sampledAt);
    this.sampledAt = now;
    const wasFull = this.samples.length === this.window;
    pushLimited(this.samples, offset - this.trend, this.window);
    const sorted = Float64Array.from(this.samples).sort();
    const last = sorted.length - 1;
    if (wasFull) this.learnDrift(sorted[last >> 1] - this.median);
    this.median = sorted[last >> 1];
    // Measure the jitter between the quartiles, so that a single stall does not add delay for seconds.
    this.allowance = 2 * (sorted[last - (last >> 2)] - sorted[last >> 2]) + MARGIN;
    this.target = this.trend + this.median + this.side * this.allowance;
    if (last === 0) this.offset = this.target;
  }

  /** Moves `offset` toward its target. `elapsed` is the milliseconds since the last call. */
  steer(elapsed: number): void {
    const error = this.target - this.offset;
    const slew = Math.min(Math.abs(error) * Math.min(elapsed / SETTLING_TIME, 1), elapsed * MAX_SLEW);
    this.offset += Math.abs(error) > JUMP_OVER ? error : Math.sign(error) * slew;
  }

  /**
   * Without this, drift would look like jitter, and a player whose clock runs fast would predict further than
   * the others.
   */
  private learnDrift(moved: number): void {
    if (Math.abs(moved) > MAX_DRIFT_STEP) return;
    this.drift = clamp(this.drift + moved / DRIFT_LEARNING_TIME, -MAX_DRIFT, MAX_DRIFT);
  }
}
