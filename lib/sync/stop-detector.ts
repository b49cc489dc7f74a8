import { pushLimited } from '../base/numbers.js';

/** Milliseconds for which any clock may give the same reading and still count as running. */
const MIN_PATIENCE = 25;
/** Milliseconds. A clock that takes longer between steps has stopped in between. */
const MAX_STEP_TIME = 500;
/** The number of steps from which their length is learned. */
const STEPS = 16;

/** Tells a clock that has stopped from one that moves in coarse steps. */
export class StopDetector {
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
