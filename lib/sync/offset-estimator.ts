import { clamp, median, pushLimited } from '../base/numbers.js';
import type { ScaledTime } from './adjusted-time.js';

/** At five pings a second, 100 seconds. */
const MAX_SAMPLES = 512;
/** The number of samples that describe the connection as it is now. */
const RECENT = 16;
/** This many samples in a row prove a change. Fewer could be wrong. */
export const PROOF = 3;
/** Milliseconds by which samples may contradict each other, because clocks are read coarsely. */
const TOLERANCE = 20;
/** The drift is measured between this many equal parts of the samples. */
const PARTS = 8;
/** The largest drift that can be learned, as a fraction. */
const MAX_DRIFT = 0.02;
/** The drift of an ordinary pair of quartz clocks, as a fraction. */
const USUAL_DRIFT = 50e-6;
/** The drift is never known better than this fraction, because it changes with temperature. */
const MIN_DRIFT_ERROR = 5e-6;

/** The range that the offset was in at `time`, which is a `ScaledTime`. The offset is the remote time minus `time`. */
export interface Bounds {
  readonly time: number;
  lower: number;
  /** `Infinity` for a reading, which shows only that the remote clock has reached some time. */
  upper: number;
}

/**
 * Estimates a remote clock's offset and drift. A delay can only loosen a sample's bounds, so the estimate is
 * the middle between the highest lower bound and the lowest upper bound of all samples. These two need not come
 * from the same sample.
 */
export class OffsetEstimator {
  /** The milliseconds that the remote clock gains in each local millisecond. */
  drift = 0;
  /** The median of the recent round trips, and the mean distance of the recent delays from their median. */
  roundTrip = 0;
  jitter = 0;

  #samples: Bounds[] = [];
  /** The latest samples, if they contradict the others. */
  #suspects: Bounds[] = [];
  /** The measured drift. `drift` is this value, reduced while the measurement is uncertain. */
  #slope = 0;
  #driftError = USUAL_DRIFT;
  readonly #delays: number[] = [];

  constructor(private readonly scaled: ScaledTime) {}

  /** Notes how long a round trip took, in local milliseconds. */
  addRoundTripTime(ms: number): void {
    this.roundTrip = this.#addDelay(ms);
  }

  add(sample: Bounds): void {
    if (this.#contradicts(sample, this.#samples)) {
      if (this.#contradicts(sample, this.#suspects)) this.#suspects = [];
      if (this.#suspects.push(sample) < PROOF) return;
      this.#samples = this.#suspects;
    } else {
      pushLimited(this.#samples, sample, MAX_SAMPLES);
    }
    this.#suspects = [];
    // A reading has no round trip. Its delay is how far it is behind the estimate.
    if (sample.upper === Infinity) this.#addDelay(this.offsetAt(sample.time) - sample.lower);
    this.#forgetBeforeStep(sample.time);
    this.#measureDrift();
  }

  /** Sets the scaled time's speed. The samples' bounds widen, because the offset moved while the news was on its way. */
  changeSpeed(local: number, speed: number): void {
    const ms = Math.abs(speed - this.scaled.speed) * (this.roundTrip + 4 * this.jitter);
    for (const sample of this.#samples) {
      sample.lower -= ms;
      sample.upper += ms;
    }
    this.scaled.setSpeed(local, speed);
  }

  /** Forgets the offset, and keeps the drift and what it knows of the link. */
  restart(): void {
    this.#samples = [];
    this.#suspects = [];
  }

  /** The estimated offset. It is not finite until there is a sample. */
  offsetAt(time: number): number {
    return middle(this.#intersect(this.#samples, time, this.#driftError));
  }

  /** The jitter in the remote clock's milliseconds. Round trips are in local time, so their jitter is scaled. */
  get #noise(): number {
    return this.roundTrip > 0 ? this.jitter * Math.max(this.scaled.speed, 1) : this.jitter;
  }

  /** The range at `time` that fits all `samples`. A sample's bounds widen by `driftError` for each millisecond of age. */
  #intersect(samples: readonly Bounds[], time: number, driftError: number = 0): Bounds {
    let lower = -Infinity;
    let upper = Infinity;
    for (const sample of samples) {
      const age = time - sample.time;
      const doubt = Math.abs(age) * driftError;
      lower = Math.max(lower, sample.lower + age * this.drift - doubt);
      upper = Math.min(upper, sample.upper + age * this.drift + doubt);
    }
    return { time, lower, upper };
  }

  #contradicts(sample: Bounds, others: readonly Bounds[]): boolean {
    if (others.length === 0) return false;
    const known = this.#intersect(others, sample.time, this.#driftError);
    // A reading can be behind by one step of its clock, and those steps show as jitter.
    const tolerance = TOLERANCE + (sample.upper === Infinity ? 4 * this.#noise : 0);
    return sample.lower > highest(known) + tolerance || highest(sample) < known.lower - tolerance;
  }

  /** Returns the median of the recent delays. */
  #addDelay(ms: number): number {
    const delays = this.#delays;
    pushLimited(delays, ms, RECENT);
    const usual = median(delays);
    this.jitter = delays.reduce((sum, delay) => sum + Math.abs(delay - usual), 0) / delays.length;
    return usual;
  }

  /**
   * Looks for a step of the offset that is too small to contradict the older samples. A step moves both bounds the
   * same way. Congestion only loosens them, and then the older samples are still the better ones.
   */
  #forgetBeforeStep(time: number): void {
    const samples = this.#samples;
    const recent = this.#intersect(samples.slice(-RECENT), time);
    const areReadings = recent.upper === Infinity;
    // Allow for drift that is still uncertain. Mistaking it for a step would drop the samples that measure it.
    const doubt = this.#driftError + Math.abs(this.#slope - this.drift);
    const noise = areReadings ? 1 + 3 * this.#noise : (1 + this.#noise) / 2;
    let lower = -Infinity;
    let upper = Infinity;
    let stale = 0;
    for (let count = 1; count <= samples.length - RECENT; count++) {
      const older = this.#intersect([samples[count - 1]], time, doubt);
      lower = Math.max(lower, older.lower);
      upper = Math.min(upper, older.upper);
      const lowerMoved = recent.lower - lower;
      const upperMoved = areReadings ? lowerMoved : recent.upper - upper;
      const margin = noise + (areReadings ? 1 : 2) * doubt * Math.abs(time - samples[count - 1].time);
      if (Math.min(lowerMoved, upperMoved) > margin || Math.max(lowerMoved, upperMoved) < -margin)
        stale = count;
    }
    samples.splice(0, stale);
  }

  /** The bounds of each of the `PARTS`, except congested ones: one slow direction would look like drift. */
  #clearParts(): Bounds[] {
    const size = this.#samples.length / PARTS;
    if (size < 1) return [];
    const parts = Array.from({ length: PARTS }, (_, index) => {
      const part = this.#samples.slice(index * size, (index + 1) * size);
      return this.#intersect(part, part[part.length >> 1].time);
    });
    const widest = Math.min(...parts.map(width)) + 1 + this.#noise;
    return parts.filter((part) => width(part) <= widest);
  }

  /** Takes the median slope between the parts (the Theil-Sen estimator), which a few bad parts cannot move. */
  #measureDrift(): void {
    const parts = this.#clearParts();
    if (parts.length < PARTS / 2) return;
    const duration = parts[parts.length - 1].time - parts[0].time;
    if (duration <= 0) return;
    const slopes = parts.flatMap((from) =>
      parts
        .filter((to) => to.time > from.time)
        .map((to) => (middle(to) - middle(from)) / (to.time - from.time)),
    );
    const slope = median(slopes);
    const scatter = median(slopes.map((each) => Math.abs(each - slope)));
    // Over a short time, the parts can lie on a steep line by chance. The jitter limits how well they are known.
    const error = Math.max(scatter, (PARTS * this.#noise) / this.#samples.length / duration, MIN_DRIFT_ERROR);
    // Use the whole slope if it is far above its error. Otherwise, the larger the error, the less of it is used.
    const weight = Math.abs(slope) > 4 * error ? 1 : USUAL_DRIFT ** 2 / (USUAL_DRIFT ** 2 + error ** 2);
    this.#slope = slope;
    this.drift = clamp(weight * slope, -MAX_DRIFT, MAX_DRIFT);
    this.#driftError = Math.min(error, USUAL_DRIFT + Math.abs(this.drift));
  }
}

/** The upper bound. A reading has none, so it is taken as exact and its lower bound is used. */
export function highest({ lower, upper }: Bounds): number {
  return upper === Infinity ? lower : upper;
}

function middle(bounds: Bounds): number {
  return (bounds.lower + highest(bounds)) / 2;
}

function width(bounds: Bounds): number {
  return highest(bounds) - bounds.lower;
}
