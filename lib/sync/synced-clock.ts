import { badNumber, badType, checkOptions } from '../checks/arguments.js';
import { globalClock } from '../clock/global-clock.js';
import { checkSource, type TimeSource } from '../clock/time-source.js';
import { checkSpeed, checkTime, ScaledTime, SlewedTime } from './adjusted-time.js';
import { type Bounds, highest, OffsetEstimator, PROOF } from './offset-estimator.js';
import { SpeedMeter } from './speed-meter.js';
import { StopDetector } from './stop-detector.js';

// All times here are in milliseconds, and `local` is always the source's time.

/** A time that is further in the source's future was taken from another clock, such as `Date`. */
const MAX_AHEAD = 60_000;
/** A larger error is corrected at once, because slewing would take more than two seconds. */
const JUMP_OVER = 100;
/** If one sample shows the estimate this far ahead, the other clock may have paused, so the estimate waits. */
const WAIT_OVER = 500;
/** A reading counts as a seek if it is this much further ahead than jitter can explain. */
const SEEK_OVER = 3;
/** If `StopDetector.patience` is at least this, the readings change rarely, so one change starts the estimate. */
const COARSE = 100;

type State =
  /** There has been no sample. */
  | 'unknown'
  /** The readings stand still. */
  | 'stopped'
  /** The readings stood still, and have changed once. That is a seek, unless a second change follows. */
  | 'starting'
  | 'running'
  /** It runs, but the latest change of the reading may have been a seek with no playing after it. */
  | 'afterSeek'
  /** It runs, but an answer was earlier than the one before it. So this time may go back too. */
  | 'wentBack';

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

const NO_TRIP: RoundTrip = { sent: -Infinity, remote: -Infinity, received: -Infinity };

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
  /** The speed that the game has given. `#scaled` runs at a measured one while the samples disagree with it. */
  #speed = 1;
  #scaled = new ScaledTime();
  #estimator = new OffsetEstimator(this.#scaled);
  #stops = new StopDetector();
  #time = new SlewedTime();
  readonly #meter = new SpeedMeter(PROOF, 0);
  #state: State = 'unknown';
  /** The time that is shown until the estimate has passed it. This keeps the shown time from going back. */
  #heldAt = 0;
  /** How many samples in a row have shown a large error. It is negative if this time was behind. */
  #misses = 0;
  #lastTrip = NO_TRIP;

  /** Throws a `TypeError` for a bad option. */
  constructor(options: SyncedClockOptions = {}) {
    const { source = globalClock } = checkOptions(options, ['source']);
    this.#source = checkSource(source);
  }

  /** Whether it has had a sample. */
  get ready(): boolean {
    return this.#state !== 'unknown';
  }

  /**
   * The other clock's speed, from 0 for a pause to a billion. Default 1. Set it when the game knows it, or else it is
   * measured from at least three samples. It takes effect at once, and never makes the time go back.
   */
  get speed(): number {
    return this.#speed;
  }

  set speed(speed: number) {
    if (checkSpeed(speed) === this.#speed) return;
    this.#speed = speed + 0;
    this.#meter.clear();
    this.#estimator.changeSpeed(this.#source.now(), this.#speed);
  }

  /** The median of the last 16 round trips, in milliseconds. 0 if there are none. */
  get roundTrip(): number {
    return this.#estimator.roundTrip;
  }

  /** The mean distance of the last 16 round trips from their median, in milliseconds. Readings count likewise. */
  get jitter(): number {
    return this.#estimator.jitter;
  }

  /** The other clock's time, in milliseconds. 0 before the first sample. */
  now(): number {
    return this.#at(this.#source.now());
  }

  /** The source's time at which the other clock reads `time`, if it runs on from now. It is infinite in a pause. */
  toLocal(time: number): number {
    const local = this.#source.now();
    const distance = checkTime('time', time) - this.#at(local);
    return local + (distance && distance / this.#rate);
  }

  /** The other clock's time when the source reads `time`. It is the inverse of `toLocal`. */
  toRemote(time: number): number {
    const local = this.#source.now();
    return this.#at(local) + (checkTime('time', time) - local) * this.#rate;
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

    const last = this.#lastTrip;
    // The same answer has arrived again.
    if (sent === last.sent && remote === last.remote && received > last.received) return;
    this.#estimator.addRoundTripTime(received - sent);
    // An answer that was overtaken may be from before a change of the other clock.
    if (sent < Math.min(last.sent, last.received) && last.received <= local) return;
    this.#lastTrip = { sent, remote, received };
    // Two pings that were under way together may have reached the other clock in either order.
    if (remote < last.remote - Math.max(last.received - sent, 0) * Math.max(this.#scaled.speed, 1))
      this.#state = 'wentBack';
    const scaled = this.#scaled;
    const middle = (sent + received) / 2;
    // The speed may have changed during the trip, and not at the same instant on both sides.
    const doubt = Math.abs(scaled.speed - scaled.speedAt(sent)) * (received - sent);
    this.#add(received, remote, local, {
      time: scaled.at(middle),
      lower: remote - scaled.at(received) - doubt,
      upper: remote - scaled.at(sent) + doubt,
    });
  }

  /**
   * Learns from the other clock's `time` in milliseconds, read just now. Call it in every frame. The readings
   * may move in coarse steps, stand still or jump. This clock stands still until they first move, and follows a jump at
   * once. It stops when the reading has not changed for 25 ms plus 1.5 times the time between its recent changes.
   */
  addReading(time: number): void {
    const reading = checkTime('time', time);
    const local = this.#source.now();
    const stops = this.#stops;
    const previous = stops.reading;
    const isSeek = previous === undefined || (reading !== previous && this.#isSeek(reading, previous, local));
    const mayResume = this.#state === 'stopped' || (this.#state === 'starting' && stops.stopped);
    stops.add(reading, local, this.#scaled.speed, isSeek);
    if (reading === previous) {
      if (stops.stopped) this.#stop(reading, local);
      return;
    }
    if (isSeek || !this.#running) {
      // If the speed was measured too low, an ordinary reading looks like a seek ahead. That must not turn time back.
      const mayGoBack = isSeek && !(this.#running && reading > (previous ?? Infinity));
      this.#heldAt = mayGoBack ? reading : Math.max(this.#at(local), reading);
      this.#estimator.restart();
      this.#time.jump(this.#scaled.at(local), reading);
      this.#misses = 0;
    }
    // One change of a stopped clock may be a small seek. Only a second change shows that the clock runs.
    if (!this.#running && (isSeek || (mayResume && stops.patience < COARSE))) {
      this.#state = 'starting';
      return;
    }
    const scaled = this.#scaled.at(local);
    this.#add(local, reading, local, { time: scaled, lower: reading - scaled, upper: Infinity });
    this.#state = isSeek || mayResume ? 'afterSeek' : 'running';
  }

  /** Forgets all that it has learned, as after a move to another server. `ready` is false again, and `speed` stays. */
  reset(): void {
    this.#scaled = new ScaledTime();
    this.#scaled.setSpeed(0, this.#speed);
    this.#estimator = new OffsetEstimator(this.#scaled);
    this.#stops = new StopDetector();
    this.#time = new SlewedTime();
    this.#meter.clear();
    this.#state = 'unknown';
    this.#heldAt = this.#misses = 0;
    this.#lastTrip = NO_TRIP;
  }

  get #running(): boolean {
    return this.#state === 'running' || this.#state === 'afterSeek' || this.#state === 'wentBack';
  }

  /** The other clock's milliseconds in each local one. */
  get #rate(): number {
    return this.#scaled.speed * (1 + this.#estimator.drift);
  }

  #at(local: number): number {
    return this.#running ? Math.max(this.#time.at(this.#scaled.at(local)), this.#heldAt) : this.#heldAt;
  }

  #isSeek(reading: number, previous: number, local: number): boolean {
    if (reading < previous) return true;
    // The clock may move in longer steps than any so far. If they counted as seeks, their length would never be learned.
    if (!this.#running && this.#stops.keepsPace((reading - previous) / this.#scaled.speed, local))
      return false;
    const latest = this.#running
      ? this.#scaled.at(local) + this.#estimator.offsetAt(this.#scaled.at(local))
      : previous + this.#stops.longestStep(local) * this.#scaled.speed;
    return reading > latest + SEEK_OVER + 4 * this.#estimator.jitter;
  }

  #stop(reading: number, local: number): void {
    // The estimate kept running until the stop was certain. Keep that small lead, so that time does not go back.
    const time = this.#at(local);
    const tooFar = time > reading + (this.#stops.patience + JUMP_OVER) * Math.max(this.#scaled.speed, 1);
    const maybeSought = this.#state === 'starting' || this.#state === 'afterSeek';
    this.#heldAt = maybeSought || tooFar ? reading : Math.max(time, reading);
    this.#state = maybeSought ? 'starting' : 'stopped';
  }

  /** Learns from a sample in which the other clock read `remote`, and which arrived at `arrivedAt`. */
  #add(arrivedAt: number, remote: number, local: number, bounds: Bounds): void {
    const estimator = this.#estimator;
    const time = this.#scaled.at(local);
    const error = this.#running ? errorOf(this.#time.at(time) - time, bounds) : 0;
    const direction = Math.abs(error) > JUMP_OVER ? Math.sign(error) : 0;
    this.#misses = direction === Math.sign(this.#misses) ? this.#misses + direction : direction;
    this.#meter.add(arrivedAt, remote);

    const misses = Math.abs(this.#misses);
    const current = this.#scaled.speed;
    const doubtsSpeed = misses >= PROOF || current !== this.#speed;
    const speed = doubtsSpeed ? this.#meter.measure(current, this.#speed, estimator.jitter) : current;
    const changesSpeed = speed !== current;
    // Samples that do not lie on one line may be wrong, so it takes twice as many of them.
    const isProved = misses >= (changesSpeed || this.#meter.isSteady(estimator.jitter) ? PROOF : 2 * PROOF);
    const jumps = !this.ready || isProved || (error > WAIT_OVER && this.#state !== 'wentBack');
    if (changesSpeed || (jumps && errorOf(estimator.offsetAt(time), bounds) !== 0)) estimator.restart();
    estimator.add(bounds);
    if (changesSpeed) estimator.changeSpeed(local, speed);
    this.#headFor(time + estimator.offsetAt(time), local, jumps);
  }

  /** Moves to `target`, at once if `jumps`. The shown time goes back only if the other clock did. */
  #headFor(target: number, local: number, jumps: boolean): void {
    const time = this.#scaled.at(local);
    const shown = this.#at(local);
    if (jumps) {
      this.#heldAt = shown;
      this.#time.jump(time, target);
    }
    if (jumps || this.#misses === 0) {
      if (!this.ready || (this.#state === 'wentBack' && shown - target > JUMP_OVER)) this.#heldAt = -Infinity;
      this.#state = 'running';
    }
    this.#time.steer(time, target, this.#estimator.drift);
  }
}

/** How far `offset` is above what `bounds` allow. It is negative if it is below. A reading counts as exact. */
function errorOf(offset: number, bounds: Bounds): number {
  return Math.max(offset - highest(bounds), 0) + Math.min(offset - bounds.lower, 0);
}
