import { SteeredClock } from './steered-clock.js';

/** About three seconds of pings. */
const PING_SAMPLES = 16;
/** A longer time between updates is a hitch, and says nothing about the frame rate. */
const MAX_FRAME_TIME = 100;

/**
 * Decides when to send an input and when to show a tick, from two views of the room's time: how far its
 * ticks have surely arrived here, and how far it will be when a message sent now gets there. Neither needs
 * the two directions to be equally fast.
 */
export class Pacer {
  /** How many ticks should have been shown by now, with a fraction. 0 until the first has arrived. */
  playhead = 0;
  /** How many ticks should have had their input sent by now. 0 until the room's time is known. */
  inputsDue = 0;
  /** Milliseconds, smoothed. */
  roundTrip = 0;

  readonly #period: number;
  readonly #inputDelay: number;
  readonly #window: number;
  readonly #arrived: SteeredClock;
  readonly #reached = new SteeredClock('ahead', PING_SAMPLES);
  #frameTime = 1000 / 60;
  #updatedAt: number | undefined;

  constructor(hz: number, inputDelay: number, rollbackWindow: number) {
    this.#period = 1000 / hz;
    this.#inputDelay = inputDelay;
    this.#window = rollbackWindow;
    this.#arrived = new SteeredClock('behind', Math.min(Math.max(3 * hz, 16), 128));
  }

  /** The milliseconds for which a typical tick waits, so that late ones can be shown on time. */
  get jitterBuffer(): number {
    return this.#arrived.allowance;
  }

  /** The most inputs that fall due from one update to the next. Any before those are too late to be worth sending. */
  get inputsPerUpdate(): number {
    return Math.ceil(this.#frameTime / this.#period) + 1;
  }

  tickArrived(ticks: number, now: number): void {
    this.#arrived.sample(ticks * this.#period - now, now);
  }

  /** A ping found the room at `position`. An input may have to wait a frame to be sent, so that is added. */
  pongArrived(position: number, sentAt: number, now: number): void {
    this.roundTrip += (now - sentAt - this.roundTrip) / (this.roundTrip === 0 ? 1 : 8);
    if (position > 0) this.#reached.sample(position * this.#period - sentAt + this.#frameTime, now);
  }

  update(now: number): void {
    const elapsed = now - (this.#updatedAt ?? now);
    this.#updatedAt = now;
    this.#frameTime += (Math.min(elapsed, MAX_FRAME_TIME) - this.#frameTime) / 16;
    this.#arrived.steer(elapsed);
    this.#reached.steer(elapsed);
    if (this.#arrived.offset === undefined) return;

    const arrived = (now + this.#arrived.offset) / this.#period;
    const reached = (now + (this.#reached.offset ?? -Infinity)) / this.#period;
    // Prediction covers what the input delay leaves of the round trip. What the window cannot cover becomes
    // further delay, which is how a window of 0 plays evenly on any connection.
    const ahead = Math.max(reached - this.#inputDelay, arrived);
    this.playhead = Math.min(ahead, arrived + this.#window);
    if (this.#reached.offset !== undefined) this.inputsDue = Math.floor(ahead) + this.#inputDelay;
  }
}
