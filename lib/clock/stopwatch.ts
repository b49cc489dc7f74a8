import { checkOptions } from '../checks/arguments.js';
import { globalClock } from './global-clock.js';
import { checkSource, type TimeSource } from './time-source.js';

/** Options of a `Stopwatch`. */
export interface StopwatchOptions {
  /** Where time comes from. Default `globalClock`. */
  source?: TimeSource;
}

/**
 * Measures elapsed time. It runs from the moment it is made.
 *
 * @example
 * const watch = new Stopwatch();
 * loadLevel();
 * console.log(`${watch.lap()} ms`);
 */
export class Stopwatch {
  readonly #source: TimeSource;
  #start: number;
  #lapStart: number;

  /** Throws a `TypeError` for a bad option. */
  constructor(options: StopwatchOptions = {}) {
    const { source = globalClock } = checkOptions(options, ['source']);
    this.#source = checkSource(source);
    this.#start = this.#lapStart = source.now();
  }

  /** Milliseconds since it was made or reset. */
  get elapsed(): number {
    return this.#source.now() - this.#start;
  }

  /** Milliseconds since the last lap, or else since the start. `elapsed` runs on. */
  lap(): number {
    const start = this.#lapStart;
    this.#lapStart = this.#source.now();
    return this.#lapStart - start;
  }

  /** Starts again from 0. */
  reset(): void {
    this.#start = this.#lapStart = this.#source.now();
  }
}
