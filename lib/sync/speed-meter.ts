import { pushLimited } from '../base/numbers.js';

const MAX_POINTS = 256;
/** Milliseconds. A sample that comes sooner after the last one is left out, so that the points cover enough time. */
const MIN_GAP = 15;
/** Milliseconds by which a sample may be off on a link with no jitter, because clocks are read coarsely. */
const TOLERANCE = 5;

/** The other clock had read `remote` by the local time `local`. */
interface Point {
  readonly local: number;
  readonly remote: number;
}

/**
 * Measures the other clock's speed, for when the game does not say what it is. It splits the latest samples into equal
 * parts. A wrong speed makes the error grow by about as much in every part, which jitter, a stall or a step does not.
 * Few samples show a large error soon, and many samples show a small one later.
 */
export class SpeedMeter {
  #points: Point[] = [];

  /** A measurement needs `parts` parts that agree, over at least `minSpan` local milliseconds. */
  constructor(
    private readonly parts: number,
    private readonly minSpan: number,
  ) {}

  /** The local time of the oldest sample that still counts. */
  get since(): number {
    return this.#points[0]?.local ?? Infinity;
  }

  add(local: number, remote: number): void {
    if (local < (this.#points.at(-1)?.local ?? -Infinity) + MIN_GAP) return;
    pushLimited(this.#points, { local, remote }, MAX_POINTS);
  }

  clear(): void {
    this.#points = [];
  }

  /**
   * The speed to run at: `current`, unless the samples prove it wrong. A result that is near the speed that the game has
   * `stated` is taken to be that speed. `jitter` is in local milliseconds, if it is known.
   */
  measure(current: number, stated: number, jitter: number = 0): number {
    for (let size = 1; size * this.parts <= this.#points.length; size *= 2) {
      const points = this.#leastDelayed(size, current);
      const [first, last] = [points[0], points[points.length - 1]];
      const span = last.local - first.local;
      const speed = slope(first, last);
      const error = Math.abs(speed - current);
      const scatter = (4 * jitter) / Math.sqrt(size);
      const noise = (TOLERANCE + scatter) * Math.max(speed, current);
      if (span < this.minSpan || speed < 0 || error * span <= noise) continue;
      const allowed = Math.max(error / 2, (this.parts * scatter) / span);
      if (points.slice(1).some((point, index) => Math.abs(slope(points[index], point) - speed) > allowed))
        continue;
      this.#points = this.#points.slice(-size * this.parts);
      return speed > 0 && Math.abs(speed - stated) <= Math.min(noise / span, error / 4) ? stated : speed;
    }
    return current;
  }

  /** Whether the last three samples lie on a line that does not run backward. */
  isSteady(jitter: number): boolean {
    if (this.#points.length < 3) return false;
    const [first, middle, last] = this.#points.slice(-3);
    const speed = slope(first, last);
    const distance = Math.abs(slope(first, middle) - speed) * (middle.local - first.local);
    return speed >= 0 && distance <= TOLERANCE + 4 * jitter * Math.max(speed, 1);
  }

  /** From each part of `size` samples, the one that is furthest ahead of a clock that runs at `speed`. */
  #leastDelayed(size: number, speed: number): Point[] {
    const points = this.#points;
    const chosen: Point[] = [];
    for (let start = points.length - size * this.parts; start < points.length; start += size) {
      let best = points[start];
      for (let index = start + 1; index < start + size; index++)
        if (slope(best, points[index]) > speed) best = points[index];
      chosen.push(best);
    }
    return chosen;
  }
}

function slope(from: Point, to: Point): number {
  return (to.remote - from.remote) / (to.local - from.local);
}
