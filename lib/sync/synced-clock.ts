import { badNumber, badType, checkOptions } from '../checks/arguments.js';
import { globalClock } from '../clock/global-clock.js';
import { checkSource, type TimeSource } from '../clock/time-source.js';
import { checkSpeed } from './adjusted-time.js';
import { checkTime } from './numbers.js';
import { RemoteTime } from './remote-time.js';

/** Milliseconds. A time that is further in the source's future was taken from another clock, such as `Date`. */
const MAX_AHEAD = 60_000;

/** Options of a `SyncedClock`. */
export interface SyncedClockOptions {
  /** The local clock. Default `globalClock`. */
  source?: TimeSource;
}

/** One question to the other clock, and its answer. All times are in milliseconds. */
export interface RoundTrip {
  /** When the question left, on the source's clock. */
  sent: number;
  /** The other clock's time when it answered. */
  remote: number;
  /** When the answer arrived, on the source's clock. */
  received: number;
}

/**
 * An estimate of another clock: a server's, another process's or the music's. It learns the offset, and a drift of up
 * to 2%, from the last 512 samples. It corrects itself by running at most 5% fast or slow. When three samples in a row
 * show that it is more than 100 ms off, it jumps ahead, or waits. It goes back only if the other clock has. A
 * `TimeSource` must never go back, so this is not one.
 *
 * Give one clock either round trips or readings. Every method throws a `TypeError` or `RangeError` for a bad
 * argument, such as a time beyond `Number.MAX_SAFE_INTEGER`, and then changes nothing.
 *
 * @example
 * const server = new SyncedClock();
 * socket.on('pong', ({ sent, remote }) => server.addRoundTrip({ sent, remote, received: now() }));
 * const timeLeft = matchEnd - server.now();
 */
export class SyncedClock {
  readonly #source: TimeSource;
  #remote = new RemoteTime(1);

  /** Throws a `TypeError` for a bad option. */
  constructor(options: SyncedClockOptions = {}) {
    const { source = globalClock } = checkOptions(options, ['source']);
    this.#source = checkSource(source);
  }

  /** Whether it has had a sample. */
  get ready(): boolean {
    return this.#remote.ready;
  }

  /**
   * The other clock's speed, from 0 for a pause to a billion. Default 1. Set it when the game knows it, or else it is
   * measured from at least three samples. It takes effect at once, and never makes the time go back.
   */
  get speed(): number {
    return this.#remote.speed;
  }

  set speed(speed: number) {
    this.#remote.setSpeed(checkSpeed(speed), this.#source.now());
  }

  /** The median of the last 16 round trips, in milliseconds. 0 if there are none. */
  get roundTrip(): number {
    return this.#remote.estimator.roundTrip;
  }

  /** The mean distance of the last 16 round trips from their median, in milliseconds. Readings count likewise. */
  get jitter(): number {
    return this.#remote.estimator.jitter;
  }

  /** The other clock's time, in milliseconds. 0 before the first sample. */
  now(): number {
    return this.#remote.at(this.#source.now());
  }

  /** The source's time at which the other clock reads `time`, if it runs on from now. It is infinite in a pause. */
  toLocal(time: number): number {
    const local = this.#source.now();
    const distance = checkTime('time', time) - this.#remote.at(local);
    return local + (distance && distance / this.#remote.rate);
  }

  /** The other clock's time when the source reads `time`. It is the inverse of `toLocal`. */
  toRemote(time: number): number {
    const local = this.#source.now();
    return this.#remote.at(local) + (checkTime('time', time) - local) * this.#remote.rate;
  }

  /**
   * Learns from a ping and its answer. A few each second are enough, and a slow one does no harm. Throws if
   * `received` is before `sent` or more than a minute ahead of the source.
   */
  addRoundTrip(trip: RoundTrip): void {
    if (typeof trip !== 'object' || trip === null) badType('trip', '{ sent, remote, received }', trip);
    const sent = checkTime('sent', trip.sent);
    const remote = checkTime('remote', trip.remote);
    const received = checkTime('received', trip.received);
    const local = this.#source.now();
    if (received < sent) badNumber('received', `at least sent, which is ${sent}`, received);
    if (received > local + MAX_AHEAD)
      badNumber('received', `a time of the source, which reads ${local}`, received);
    this.#remote.addRoundTrip(sent, remote, received, local);
  }

  /**
   * Learns from the other clock's `time` in milliseconds, read just now. Call it in every frame. The readings
   * may move in coarse steps, stand still or jump. This clock stands still until they first move, and follows a jump at
   * once. It stops when the reading has not changed for 25 ms plus 1.5 times the time between its recent changes.
   */
  addReading(time: number): void {
    this.#remote.addReading(checkTime('time', time), this.#source.now());
  }

  /** Forgets all that it has learned, as after a move to another server. `ready` is false again, and `speed` stays. */
  reset(): void {
    this.#remote = new RemoteTime(this.speed);
  }
}
