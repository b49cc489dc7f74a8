import { percentile } from '../base/numbers.js';

/** Upper bounds of the histogram's bins, in milliseconds. A last bin takes the rest. */
export const BIN_BOUNDS: readonly number[] = [0.001, 0.01, 0.1, 1];

/** How well frames were paced. */
export interface Pacing {
  /** Intervals measured. */
  frames: number;
  fps: number;
  /** |interval − period|, in milliseconds. */
  error: { p50: number; p90: number; p99: number };
  /** The percentage of intervals whose error is 1 ms or more. */
  late: number;
  /** The whole process, in percent of one core. */
  cpu: number;
  /** How many errors fell in each bin. */
  histogram: number[];
}

/** The times of a run of frames. */
export class Recording {
  /** Milliseconds of CPU that the process used during the recording. */
  cpuTime = 0;
  /** How many frames were stamped, with those of the warm-up. */
  count = 0;

  readonly #stamps: Float64Array;
  #cpuAtStart: NodeJS.CpuUsage | undefined;

  /** Records for `duration` milliseconds or `intervals` intervals, whichever ends first, after `warmUp` frames. */
  constructor(
    private readonly now: () => number,
    intervals: number,
    private readonly duration: number,
    private readonly warmUp: number,
  ) {
    this.#stamps = new Float64Array(warmUp + Math.max(intervals, 1) + 1);
  }

  /** The frames' times, the warm-up left out. */
  get stamps(): Float64Array {
    return this.#stamps.subarray(this.warmUp, this.count);
  }

  /** Whether the latest frame ended an interval that counts. */
  get measuring(): boolean {
    return this.count > this.warmUp + 1;
  }

  /** Records a frame's time. Returns false when the recording is complete. */
  stamp(): boolean {
    const time = this.now();
    const index = this.count++;
    this.#stamps[index] = time;
    if (index === this.warmUp) this.#cpuAtStart = process.cpuUsage();
    if (index <= this.warmUp) return true;
    if (this.count < this.#stamps.length && time - this.#stamps[this.warmUp] < this.duration) return true;
    const { user, system } = process.cpuUsage(this.#cpuAtStart);
    this.cpuTime = (user + system) / 1000;
    return false;
  }
}

export function summarise(stamps: Float64Array, cpuTime: number, fps: number): Pacing {
  const errors = stamps
    .slice(1)
    .map((time, index) => Math.abs(time - stamps[index] - 1000 / fps))
    .sort();
  const histogram = new Array<number>(BIN_BOUNDS.length + 1).fill(0);
  for (const error of errors) histogram[BIN_BOUNDS.filter((bound) => error >= bound).length]++;
  const elapsed = stamps[stamps.length - 1] - stamps[0];
  return {
    frames: errors.length,
    fps: (errors.length * 1000) / elapsed,
    error: { p50: percentile(errors, 0.5), p90: percentile(errors, 0.9), p99: percentile(errors, 0.99) },
    late: (100 * histogram[BIN_BOUNDS.length]) / errors.length,
    cpu: (100 * cpuTime) / elapsed,
    histogram,
  };
}
