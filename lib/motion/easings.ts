import { badType, checkBetween, checkFinite } from '../checks/arguments.js';

/** Maps the fraction of the time that has passed, from 0 to 1, to the progress, which may leave that range. A tween never calls it with 0 or 1. */
export type Easing = (t: number) => number;

/** A key of `easings`. */
export type EasingName =
  | 'linear'
  | `${'quad' | 'cubic' | 'quart' | 'quint' | 'sine' | 'expo' | 'circ' | 'elastic' | 'back' | 'bounce'}${'In' | 'Out' | 'InOut'}`;

const POWERS = { quad: 2, cubic: 3, quart: 4, quint: 5 };
const OTHERS = ['sine', 'expo', 'circ', 'elastic', 'back', 'bounce'] as const;

/** One of the built-in easings. */
export interface Curve {
  /** The power of `t`, or the name of another family. */
  readonly family: number | (typeof OTHERS)[number];
  readonly mode: 'In' | 'Out' | 'InOut';
}

/** The curve behind each built-in easing. */
export const curves = new Map<Easing, Curve>();

function easing(curve: Curve): Easing {
  const ease = (t: number): number => {
    if (t <= 0) return 0;
    if (t >= 1) return 1;
    const holder = { progress: t };
    applyEasing(curve, holder);
    return holder.progress;
  };
  curves.set(ease, curve);
  return ease;
}

function createEasings(): Readonly<Record<EasingName, Easing>> {
  const all: Record<string, Easing> = { linear: easing({ family: 1, mode: 'In' }) };
  for (const [name, family] of [...Object.entries(POWERS), ...OTHERS.map((name) => [name, name] as const)])
    for (const mode of ['In', 'Out', 'InOut'] as const) all[name + mode] = easing({ family, mode });
  return Object.freeze(all as Record<EasingName, Easing>);
}

/**
 * Robert Penner's easings, such as `easings.quadOut`. Each is exactly 0 up to 0, and exactly 1 from 1 on. `back`
 * overshoots by 1.70158 (times 1.525 for in-out), and `elastic` has a period of 0.3 (0.45 for in-out).
 */
export const easings: Readonly<Record<EasingName, Easing>> = /* @__PURE__ */ createEasings();

/** Holds the number that `applyEasing` changes. */
export interface ProgressHolder {
  progress: number;
}

const OVERSHOOT = 1.70158;
const PERIOD = 0.3;

/**
 * Eases `holder.progress`, which is strictly between 0 and 1, in place. The number is not an argument, because V8
 * allocates for each fraction that is passed to a call it did not inline, and it cannot inline a call that reaches
 * a different easing each time.
 *
 * The powers are kept apart from the other families so that this is small enough to inline.
 */
export function applyEasing({ family, mode }: Curve, holder: ProgressHolder): void {
  // Each family is given by its "in" form. "Out" is that curve rotated by 180 degrees, and "in-out" is half of each.
  const both = mode === 'InOut';
  const turned = mode === 'Out' || (both && holder.progress >= 0.5);
  const t = (turned ? 1 - holder.progress : holder.progress) * (both ? 2 : 1);
  let eased = t;
  if (typeof family === 'number') {
    for (let power = 1; power < family; power++) eased *= t;
  } else {
    holder.progress = t;
    applyEaseIn(family, both, holder);
    eased = holder.progress;
  }
  if (both) eased /= 2;
  holder.progress = turned ? 1 - eased : eased;
}

function applyEaseIn(family: Curve['family'], both: boolean, holder: ProgressHolder): void {
  const t = holder.progress;
  if (family === 'sine') {
    holder.progress = 1 - Math.cos((t * Math.PI) / 2);
  } else if (family === 'circ') {
    holder.progress = 1 - Math.sqrt(1 - t * t);
  } else if (family === 'back') {
    holder.progress = t * t * (t + (both ? OVERSHOOT * 1.525 : OVERSHOOT) * (t - 1));
  } else if (family === 'bounce') {
    // Four arcs of one parabola, each half as wide as the last. `x` counts elevenths from the highest peak.
    const x = 11 * (1 - t);
    const halfWidth = x < 4 ? 4 : x < 8 ? 2 : x < 10 ? 1 : 0.5;
    const fromPeak = x - (12 - 3 * halfWidth);
    holder.progress = (halfWidth * halfWidth - fromPeak * fromPeak) / 16;
  } else {
    const wave =
      family === 'elastic' ? Math.cos((2 * Math.PI * (t - 1)) / (both ? PERIOD * 1.5 : PERIOD)) : 1;
    holder.progress = wave * Math.exp(10 * Math.LN2 * (t - 1));
  }
}

/** Turns the option `ease` into a function. Throws a `TypeError` or `RangeError` for a bad one. */
export function toEasing(ease: unknown): Easing {
  if (typeof ease === 'function') return ease as Easing;
  if (typeof ease === 'string' && Object.hasOwn(easings, ease)) return easings[ease as EasingName];
  if (!Array.isArray(ease) || ease.length !== 4)
    badType('ease', "a function, a name such as 'quadOut', or the four numbers of a cubic Bézier", ease);
  const x = bezier(checkBetween('ease[0]', ease[0], 0, 1), checkBetween('ease[2]', ease[2], 0, 1));
  const y = bezier(checkFinite('ease[1]', ease[1]), checkFinite('ease[3]', ease[3]));
  return (t: number): number => {
    // Newton's method finds where `x` is `t`. A step that would leave the known bounds halves them instead.
    let [low, high, at] = [0, 1, t];
    for (let round = 0; round < 50; round++) {
      const error = ((x.cubic * at + x.square) * at + x.linear) * at - t;
      if (Math.abs(error) < 1e-14) break;
      if (error > 0) high = at;
      else low = at;
      const next = at - error / ((3 * x.cubic * at + 2 * x.square) * at + x.linear);
      at = next > low && next < high ? next : (low + high) / 2;
    }
    return ((y.cubic * at + y.square) * at + y.linear) * at;
  };
}

/** The polynomial of one coordinate of a cubic Bézier from 0 to 1, with these two control points. */
function bezier(first: number, second: number): { cubic: number; square: number; linear: number } {
  return { cubic: 1 + 3 * (first - second), square: 3 * second - 6 * first, linear: 3 * first };
}
