import { clamp } from '../../base/numbers.js';
import type { ClientSettings } from './client-options.js';
import { OUTLIER_OVER, RoomClock } from './room-clock.js';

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
