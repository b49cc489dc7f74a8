import { ScaledTime, SlewedTime } from './adjusted-time.js';
import { pushLimited } from './numbers.js';
import { type Bounds, highest, OffsetEstimator, PROOF } from './offset-estimator.js';
import { SpeedMeter } from './speed-meter.js';

// All times here are in milliseconds.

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

/** The estimate behind a `SyncedClock`. `local` is always the source's time. */
export class RemoteTime {
  readonly estimator: OffsetEstimator;
  readonly #scaled: ScaledTime;
  readonly #meter = new SpeedMeter(PROOF, 0);
  readonly #stops = new StopDetector();
  readonly #time = new SlewedTime();
  #state: State = 'unknown';
  /** The time that is shown until the estimate has passed it. This keeps the shown time from going back. */
  #heldAt = 0;
  /** How many samples in a row have shown a large error. It is negative if this time was behind. */
  #misses = 0;
  #lastTrip = { sent: -Infinity, remote: -Infinity, received: -Infinity };

  /** `speed` is the one that the game has given. `#scaled` runs at a measured one while the samples disagree with it. */
  constructor(public speed: number) {
    this.estimator = new OffsetEstimator(speed);
    this.#scaled = new ScaledTime(speed);
  }

  get ready(): boolean {
    return this.#state !== 'unknown';
  }

  get #running(): boolean {
    return this.#state === 'running' || this.#state === 'afterSeek' || this.#state === 'wentBack';
  }

  /** The other clock's milliseconds in each local one. */
  get rate(): number {
    return this.#scaled.speed * (1 + this.estimator.drift);
  }

  at(local: number): number {
    return this.#running ? Math.max(this.#time.at(this.#scaled.at(local)), this.#heldAt) : this.#heldAt;
  }

  setSpeed(speed: number, local: number): void {
    if (speed === this.speed) return;
    this.speed = speed;
    this.#meter.clear();
    this.#runAt(speed, local);
  }

  addRoundTrip(sent: number, remote: number, received: number, local: number): void {
    const last = this.#lastTrip;
    // The same answer has arrived again.
    if (sent === last.sent && remote === last.remote && received > last.received) return;
    this.estimator.addRoundTripTime(received - sent);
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

  addReading(reading: number, local: number): void {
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
      this.#heldAt = mayGoBack ? reading : Math.max(this.at(local), reading);
      this.estimator.restart();
      this.#time.jump(this.#scaled.at(local), reading);
      this.#misses = 0;
    }
    // One change of a stopped clock may be a small seek. Only a second change shows that the clock runs.
    if (!this.#running && (isSeek || (mayResume && stops.patience < COARSE))) {
      this.#state = 'starting';
      return;
    }
    const time = this.#scaled.at(local);
    this.#add(local, reading, local, { time, lower: reading - time, upper: Infinity });
    this.#state = isSeek || mayResume ? 'afterSeek' : 'running';
  }

  #runAt(speed: number, local: number): void {
    this.estimator.changeSpeed(speed);
    this.#scaled.setSpeed(local, speed);
  }

  #isSeek(reading: number, previous: number, local: number): boolean {
    if (reading < previous) return true;
    // The clock may move in longer steps than any so far. If they counted as seeks, their length would never be learned.
    if (!this.#running && this.#stops.keepsPace((reading - previous) / this.#scaled.speed, local))
      return false;
    const latest = this.#running
      ? this.#scaled.at(local) + this.estimator.offsetAt(this.#scaled.at(local))
      : previous + this.#stops.longestStep(local) * this.#scaled.speed;
    return reading > latest + SEEK_OVER + 4 * this.estimator.jitter;
  }

  #stop(reading: number, local: number): void {
    // The estimate kept running until the stop was certain. Keep that small lead, so that time does not go back.
    const time = this.at(local);
    const tooFar = time > reading + (this.#stops.patience + JUMP_OVER) * Math.max(this.#scaled.speed, 1);
    const maybeSought = this.#state === 'starting' || this.#state === 'afterSeek';
    this.#heldAt = maybeSought || tooFar ? reading : Math.max(time, reading);
    this.#state = maybeSought ? 'starting' : 'stopped';
  }

  /** Learns from a sample in which the other clock read `remote`, and which arrived at `arrivedAt`. */
  #add(arrivedAt: number, remote: number, local: number, bounds: Bounds): void {
    const { estimator } = this;
    const time = this.#scaled.at(local);
    const error = this.#running ? errorOf(this.#time.at(time) - time, bounds) : 0;
    const direction = Math.abs(error) > JUMP_OVER ? Math.sign(error) : 0;
    this.#misses = direction === Math.sign(this.#misses) ? this.#misses + direction : direction;
    this.#meter.add(arrivedAt, remote);

    const misses = Math.abs(this.#misses);
    const current = this.#scaled.speed;
    const doubtsSpeed = misses >= PROOF || current !== this.speed;
    const speed = doubtsSpeed ? this.#meter.measure(current, this.speed, estimator.jitter) : current;
    const changesSpeed = speed !== current;
    // Samples that do not lie on one line may be wrong, so it takes twice as many of them.
    const isProved = misses >= (changesSpeed || this.#meter.isSteady(estimator.jitter) ? PROOF : 2 * PROOF);
    const jumps = !this.ready || isProved || (error > WAIT_OVER && this.#state !== 'wentBack');
    if (changesSpeed || (jumps && errorOf(estimator.offsetAt(time), bounds) !== 0)) estimator.restart();
    estimator.add(bounds);
    if (changesSpeed) this.#runAt(speed, local);
    this.#headFor(time + estimator.offsetAt(time), local, jumps);
  }

  /** Moves to `target`, at once if `jumps`. The shown time goes back only if the other clock did. */
  #headFor(target: number, local: number, jumps: boolean): void {
    const time = this.#scaled.at(local);
    const shown = this.at(local);
    if (jumps) {
      this.#heldAt = shown;
      this.#time.jump(time, target);
    }
    if (jumps || this.#misses === 0) {
      if (!this.ready || (this.#state === 'wentBack' && shown - target > JUMP_OVER)) this.#heldAt = -Infinity;
      this.#state = 'running';
    }
    this.#time.steer(time, target, this.estimator.drift);
  }
}

/** How far `offset` is above what `bounds` allow. It is negative if it is below. A reading counts as exact. */
function errorOf(offset: number, bounds: Bounds): number {
  return Math.max(offset - highest(bounds), 0) + Math.min(offset - bounds.lower, 0);
}

/** Milliseconds for which any clock may give the same reading and still count as running. */
const MIN_PATIENCE = 25;
/** Milliseconds. A clock that takes longer between steps has stopped in between. */
const MAX_STEP_TIME = 500;
/** The number of steps from which their length is learned. */
const STEPS = 16;

/** Tells a clock that has stopped from one that moves in coarse steps. */
class StopDetector {
  /** The last reading, if there is one. */
  reading: number | undefined;
  /** The local times at which `reading` was first and last seen. */
  #firstSeen = 0;
  #lastSeen = 0;
  readonly #stepTimes: number[] = [];

  /** The milliseconds for which a reading may stay the same before the clock counts as stopped. */
  get patience(): number {
    return MIN_PATIENCE + 1.5 * Math.max(0, ...this.#stepTimes);
  }

  /** The largest ordinary step, in local milliseconds, that a reading at `local` can show. */
  longestStep(local: number): number {
    const step = this.#stepTimes.length > 0 ? Math.max(...this.#stepTimes) : MAX_STEP_TIME;
    return local - this.#lastSeen + step;
  }

  /** Whether a change worth `ms` of local time is an ordinary step: about that long has passed since the last change. */
  keepsPace(ms: number, local: number): boolean {
    // Each of the two changes may have been seen up to a frame late.
    const doubt = 2 * (local - this.#lastSeen);
    return ms <= MAX_STEP_TIME && Math.abs(ms - (local - this.#firstSeen)) <= doubt;
  }

  get stopped(): boolean {
    return this.#lastSeen - this.#firstSeen > this.patience;
  }

  /** `wasSeek` says that the reading has jumped, and so tells nothing about the length of a step. */
  add(reading: number, local: number, speed: number, wasSeek: boolean): void {
    if (reading !== this.reading) {
      // A step both repeats a reading and then moves it. A pause does only the first, and a slow frame only the second.
      const moved = (reading - (this.reading ?? reading)) / speed;
      const stepTime = Math.min(this.#lastSeen - this.#firstSeen, moved);
      if (!wasSeek && stepTime <= MAX_STEP_TIME) pushLimited(this.#stepTimes, stepTime, STEPS);
      this.reading = reading;
      this.#firstSeen = local;
    }
    this.#lastSeen = local;
  }
}
