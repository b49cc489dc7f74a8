import { ScaledTime, SlewedTime } from './adjusted-time.js';
import { pushLimited } from './numbers.js';
import { type Bounds, highest, OffsetEstimator, PROOF } from './offset-estimator.js';

// All times here are in milliseconds.

/** A larger error is corrected at once, because slewing would take more than two seconds. */
const JUMP_OVER = 100;
/** If one sample shows the estimate this far ahead, the other clock may have paused, so the estimate waits. */
const WAIT_OVER = 500;
/** An estimate that is further ahead than this goes back, instead of waiting for the other clock. */
const MAX_LEAD = 2000;
/** A reading counts as a seek if it is this much further ahead than jitter can explain. */
const SEEK_OVER = 3;
/** From this `patience` on, readings change so rarely that one change must be enough to start the estimate. */
const COARSE = 100;

/** The estimate behind a `SyncedClock`. `local` is always the source's time. */
export class RemoteTime {
  readonly estimator = new OffsetEstimator();
  ready = false;
  /** The speed that the game has given. `#scaled` runs at a measured one while the samples disagree with that. */
  speed: number;

  readonly #scaled: ScaledTime;
  readonly #meter = new SpeedMeter();
  readonly #stops = new StopDetector();
  readonly #time = new SlewedTime();
  #running = false;
  /** The time that is shown until the estimate has passed it. This keeps the shown time from going back. */
  #heldAt = 0;
  /** How many samples in a row have shown a large error. It is negative if this time was behind. */
  #misses = 0;
  /** Whether the other clock has been seen to go back, since the samples last agreed with this time. */
  #wentBack = false;
  #lastTrip = { sent: -Infinity, remote: -Infinity, received: -Infinity };
  /** Whether the latest change of the reading may have been a seek, with no playing after it. */
  #maybeSought = false;

  constructor(speed: number) {
    this.speed = speed;
    this.#scaled = new ScaledTime(speed);
    this.estimator.changeSpeed(speed, speed);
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
    this.#runAt(speed, local);
  }

  addRoundTrip(sent: number, remote: number, received: number, local: number): void {
    const last = this.#lastTrip;
    if (sent === last.sent && remote === last.remote && received > last.received) return;
    this.estimator.addRoundTripTime(received - sent);
    // An answer that was overtaken may be from before a change of the other clock.
    if (sent < Math.min(last.sent, last.received) && last.received <= local) return;
    this.#lastTrip = { sent, remote, received };
    // Two pings that were under way together may have reached the other clock in either order.
    this.#wentBack ||=
      remote < last.remote - Math.max(last.received - sent, 0) * Math.max(this.#scaled.speed, 1);
    const scaled = this.#scaled;
    const middle = (sent + received) / 2;
    // The speed may have changed during the trip, and not at the same instant on both sides.
    const doubt = Math.abs(scaled.speed - scaled.speedAt(sent)) * (received - sent);
    this.#add(middle, remote, local, {
      time: scaled.at(middle),
      lower: remote - scaled.at(received) - doubt,
      upper: remote - scaled.at(sent) + doubt,
    });
  }

  addReading(reading: number, local: number): void {
    const stops = this.#stops;
    const previous = stops.reading;
    const isSeek = previous === undefined || (reading !== previous && this.#isSeek(reading, previous, local));
    const mayResume = !this.#running && !(this.#maybeSought && !stops.stopped);
    stops.add(reading, local, this.#scaled.speed, isSeek);
    this.ready = true;
    if (reading === previous) {
      if (stops.stopped) this.#stop(reading, local);
      return;
    }
    if (isSeek || !this.#running) {
      // A reading can be ahead of a speed that was measured too low, and still be behind this time.
      const mayGoBack = isSeek && !(this.#running && reading > (previous ?? Infinity));
      this.#heldAt = mayGoBack ? reading : Math.max(this.at(local), reading);
      this.estimator.restart();
      this.#time.jump(this.#scaled.at(local), reading);
      this.#misses = 0;
    }
    this.#maybeSought = isSeek || mayResume;
    // One change of a stopped clock may be a small seek. Only a second change shows that the clock runs.
    if (!this.#running && (isSeek || (mayResume && stops.patience < COARSE))) return;
    const time = this.#scaled.at(local);
    this.#add(local, reading, local, { time, lower: reading - time, upper: Infinity });
  }

  #runAt(speed: number, local: number): void {
    this.estimator.changeSpeed(this.#scaled.speed, speed);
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
    this.#heldAt = this.#maybeSought || tooFar ? reading : Math.max(time, reading);
    this.#running = false;
  }

  /** Learns from a sample in which the other clock read `remote`, at about `takenAt`. */
  #add(takenAt: number, remote: number, local: number, bounds: Bounds): void {
    const { estimator } = this;
    const time = this.#scaled.at(local);
    const error = this.#running ? errorOf(this.#time.at(time) - time, bounds) : 0;
    const direction = Math.abs(error) > JUMP_OVER ? Math.sign(error) : 0;
    this.#misses = direction === Math.sign(this.#misses) ? this.#misses + direction : direction;
    this.#meter.add(takenAt, remote);

    const misses = Math.abs(this.#misses);
    const doubtsSpeed = misses >= PROOF || this.#scaled.speed !== this.speed;
    const speed = doubtsSpeed ? this.#meter.measure(this.speed, estimator.jitter) : undefined;
    const changesSpeed = speed !== undefined && speed !== this.#scaled.speed;
    // Samples that do not lie on one line may be wrong, so it takes twice as many of them.
    const isProved = misses >= (speed === undefined ? 2 * PROOF : PROOF);
    const jumps = !this.ready || isProved || (error > WAIT_OVER && !this.#wentBack);
    if (changesSpeed || (jumps && errorOf(estimator.offsetAt(time), bounds) !== 0)) estimator.restart();
    estimator.add(bounds);
    if (changesSpeed) this.#runAt(speed, local);
    this.#headFor(time + estimator.offsetAt(time), local, jumps);
  }

  /** Moves to `target`, at once if `jumps`. The shown time goes back only if the other clock did, or is far behind. */
  #headFor(target: number, local: number, jumps: boolean): void {
    const time = this.#scaled.at(local);
    const shown = this.at(local);
    const misses = Math.abs(this.#misses);
    if (jumps) {
      this.#heldAt = shown;
      this.#time.jump(time, target);
    }
    if (jumps || misses === 0) {
      const isTooFarAhead = shown - target > MAX_LEAD && (misses === 0 || misses >= PROOF);
      if (!this.ready || isTooFarAhead || (this.#wentBack && shown - target > JUMP_OVER))
        this.#heldAt = -Infinity;
      this.#wentBack = false;
    }
    this.#time.steer(time, target, this.estimator.drift);
    this.ready = this.#running = true;
  }
}

/** How far `offset` is above what `bounds` allow. It is negative if it is below. A reading counts as exact. */
function errorOf(offset: number, bounds: Bounds): number {
  return Math.max(offset - highest(bounds), 0) + Math.min(offset - bounds.lower, 0);
}

/** The least number of samples from which a speed is measured. Fewer could be wrong. */
const MIN_SAMPLES = 3;
const MAX_SAMPLES = 256;
/** The samples span this many times the jitter. Over a shorter time, the jitter would hide the speed. */
const MIN_SPAN = 16;
/** Milliseconds by which a sample may be off on a link with no jitter, because clocks are read coarsely. */
const TOLERANCE = 5;

/** The other clock read `remote` at about the local time `local`. */
interface Point {
  readonly local: number;
  readonly remote: number;
}

/** Measures the other clock's speed from its latest samples, for when the game does not say what it is. */
class SpeedMeter {
  readonly #points: Point[] = [];

  add(local: number, remote: number): void {
    pushLimited(this.#points, { local, remote }, MAX_SAMPLES);
  }

  /** Gives `expected` if the samples allow that, and undefined if they do not lie on a line that runs forward. */
  measure(expected: number, jitter: number): number | undefined {
    const points = this.#points;
    let start = points.length - MIN_SAMPLES;
    if (start < 0) return undefined;
    const last = points[points.length - 1];
    while (start > 0 && last.local - points[start].local < MIN_SPAN * jitter) start--;
    const first = points[start];
    if (!(last.local > first.local)) return undefined;
    const span = last.local - first.local;
    const speed = (last.remote - first.remote) / span;
    const noise = TOLERANCE + 4 * jitter * Math.max(speed, expected);
    const isOffLine = ({ local, remote }: Point): boolean =>
      Math.abs(remote - first.remote - (local - first.local) * speed) > noise;
    if (speed < 0 || points.slice(start).some(isOffLine)) return undefined;
    return speed > 0 && Math.abs(speed - expected) * span <= noise ? expected : speed;
  }
}

/** Milliseconds for which any clock may give the same reading and still count as running. */
const MIN_PATIENCE = 25;
/** Milliseconds. A clock that takes longer between steps has stopped in between. */
const MAX_STEP_TIME = 500;
/** The number of steps from which their length is learned. */
const STEPS = 16;

/** Tells a clock that has stopped from one that moves in coarse steps. */
class StopDetector {
  #reading: number | undefined;
  /** The local times at which `#reading` was first and last seen. */
  #firstSeen = 0;
  #lastSeen = 0;
  readonly #stepTimes: number[] = [];

  /** The last reading, if there is one. */
  get reading(): number | undefined {
    return this.#reading;
  }

  /** The milliseconds for which a reading may stay the same before the clock counts as stopped. */
  get patience(): number {
    return MIN_PATIENCE + 1.5 * Math.max(0, ...this.#stepTimes);
  }

  /** The largest ordinary step, in local milliseconds, that a reading at `local` can show. */
  longestStep(local: number): number {
    return (
      local - this.#lastSeen + (this.#stepTimes.length > 0 ? Math.max(...this.#stepTimes) : MAX_STEP_TIME)
    );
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
    if (reading !== this.#reading) {
      // A pause is long but moves the reading little. A hitch moves it far, but shows no repeated reading.
      const stepTime = Math.min(
        this.#lastSeen - this.#firstSeen,
        (reading - (this.#reading ?? reading)) / speed,
      );
      if (!wasSeek && stepTime <= MAX_STEP_TIME) pushLimited(this.#stepTimes, stepTime, STEPS);
      this.#reading = reading;
      this.#firstSeen = local;
    }
    this.#lastSeen = local;
  }
}
