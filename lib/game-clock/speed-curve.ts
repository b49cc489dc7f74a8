import { TOLERANCE } from './precision.js';

/** A value that moves linearly over `length` milliseconds, and then stays. With a length of 0, `from` equals `to`. */
export interface Ramp {
  readonly from: number;
  readonly to: number;
  readonly length: number;
}

/** One call of `scaleBy`. */
export interface Effect {
  readonly factor: number;
  fade: number;
  key?: string;
  /** Undefined if it has already started. */
  start?: number;
  end: number;
  /** Its `SpeedEffect`, once a user has asked for one. */
  handle?: object;
}

/** A span of time in which no effect starts or ends, and no ramp ends. */
interface Segment {
  readonly start: number;
  /** How far the clock has moved by `start`. */
  readonly travel: number;
  readonly scale: Ramp;
  readonly product: Ramp;
}

/** The most that the effects of one clock multiply its speed by. */
export const MAX_PRODUCT = 1e9;

/**
 * The whole future speed of a clock that has effects: its scale times the product of the effects. Times are the
 * parent's milliseconds since the anchor of the clock's `TimeMap`. So an effect needs no timer, and a pause, a rewind
 * or a load treats it as it treats a ramp of the scale.
 */
export class SpeedCurve {
  /** In time order. The last one never ends, and its speed is constant. */
  readonly #segments: Segment[] = [];

  constructor(
    scale: Ramp,
    /** The product at the anchor, before the effects that start or end there. */
    readonly product: Ramp,
    readonly effects: readonly Effect[],
  ) {
    const inForce = new Set(effects.filter(({ start }) => start === undefined));
    const changes = effects
      .flatMap((effect) => [effect.start ?? Infinity, effect.end].map((time) => ({ time, effect })))
      .filter(({ time }) => time < Infinity)
      .sort((a, b) => a.time - b.time);
    for (let start = 0, travel = 0, next = 0; ; ) {
      while (changes[next]?.time <= start) {
        const { effect } = changes[next++];
        if (!inForce.delete(effect)) inForce.add(effect);
        const to = productOf(inForce);
        product = { from: effect.fade === 0 ? to : product.from, to, length: effect.fade };
      }
      const segment = { start, travel, scale, product };
      this.#segments.push(segment);
      const nextChange = changes[next]?.time ?? Infinity;
      const span = Math.min(nextChange - start, scale.length || Infinity, product.length || Infinity);
      if (span === Infinity) return;
      start = span === nextChange - start ? nextChange : start + span;
      travel += travelIn(segment, span);
      scale = restOf(scale, span);
      product = restOf(product, span);
    }
  }

  /**
   * The curve that is left after `time`, or undefined if the effects are over. It takes over the `Effect` objects.
   * `scale` must be the map's own ramp, to the last bit, because a load builds the curve from that.
   */
  after(time: number, scale: Ramp): SpeedCurve | undefined {
    const segment = this.#segments[this.#indexAt(time)];
    const product = restOf(segment.product, time - segment.start);
    const effects = this.effects.filter(({ end }) => end > time);
    for (const effect of effects) {
      effect.start = effect.start !== undefined && effect.start > time ? effect.start - time : undefined;
      effect.end -= time;
    }
    if (effects.length === 0 && product.length === 0) return undefined;
    return new SpeedCurve(scale, product, effects);
  }

  speedAt(time: number): number {
    const segment = this.#segments[this.#indexAt(time + TOLERANCE)];
    return speedIn(segment, Math.max(time - segment.start, 0));
  }

  stoppedAt(time: number): boolean {
    return isStopped(this.#segments[this.#indexAt(time + TOLERANCE)]);
  }

  /** How far the clock has moved by `time`. */
  travelAt(time: number): number {
    const segment = this.#segments[this.#indexAt(time)];
    return segment.travel + travelIn(segment, time - segment.start);
  }

  /** How far the clock moves in the `span` that ends at `time`. */
  travelDuring(span: number, time: number): number {
    const index = this.#indexAt(time - span + TOLERANCE);
    const segment = this.#segments[index];
    // Multiply where possible, because subtracting two large times loses precision.
    if (isSteady(segment) && index === this.#indexAt(time - TOLERANCE)) return travelIn(segment, span);
    return this.travelAt(time) - this.travelAt(Math.max(time - span, 0));
  }

  /** When the clock has moved by `travel` and is running, which may be never. The search starts at `now`. */
  timeOf(travel: number, now: number): number {
    for (let index = this.#indexAt(now); index < this.#segments.length; index++) {
      const segment = this.#segments[index];
      const next: Segment | undefined = this.#segments[index + 1];
      const { start } = segment;
      const left = travel - segment.travel;
      if (isStopped(segment)) {
        // What is due just as a planned stop begins fires before the stop, however the two times were rounded.
        if (start > 0 && now <= start + TOLERANCE && left <= TOLERANCE) return start;
      } else if (next === undefined || travel <= next.travel) {
        if (left <= 0) return start;
        return (
          start + (isSteady(segment) ? left / speedIn(segment, 0) : solve(segment, left, next.start - start))
        );
      }
    }
    return Infinity;
  }

  #indexAt(time: number): number {
    let index = this.#segments.length - 1;
    while (index > 0 && this.#segments[index].start > time) index--;
    return index;
  }
}

const ONE: Ramp = { from: 1, to: 1, length: 0 };

/** A ramp that has arrived. Most clocks have a scale of 1, and share that ramp. */
export function steady(value: number): Ramp {
  return value === 1 ? ONE : { from: value, to: value, length: 0 };
}

export function productOf(effects: Iterable<{ readonly factor: number }>): number {
  let product = 1;
  for (const { factor } of effects) product = Math.min(product * factor, Number.MAX_VALUE);
  return Math.min(product, MAX_PRODUCT);
}

export function valueAt({ from, to, length }: Ramp, time: number): number {
  return time >= length ? to : from + ((to - from) * time) / length;
}

export function restOf(ramp: Ramp, time: number): Ramp {
  if (ramp.length === 0) return ramp;
  return { from: valueAt(ramp, time), to: ramp.to, length: Math.max(ramp.length - time, 0) };
}

function isSteady({ scale, product }: Segment): boolean {
  return scale.from === scale.to && product.from === product.to;
}

function isStopped({ scale, product }: Segment): boolean {
  return scale.from + scale.to === 0 || product.from + product.to === 0;
}

function speedIn({ scale, product }: Segment, time: number): number {
  return valueAt(scale, time) * valueAt(product, time);
}

/** Simpson's rule, which is exact for a product of two linear ramps. */
function travelIn(segment: Segment, span: number): number {
  const first = speedIn(segment, 0);
  if (isSteady(segment)) return span * first;
  return (span * (first + 4 * speedIn(segment, span / 2) + speedIn(segment, span))) / 6;
}

/** Finds by bisection how long the clock takes to move by `travel`. The answer is at most `high`. */
function solve(segment: Segment, travel: number, high: number): number {
  for (let low = 0, middle = high / 2; low < middle && middle < high; middle = low + (high - low) / 2) {
    if (travelIn(segment, middle) < travel) low = middle;
    else high = middle;
  }
  return high;
}
