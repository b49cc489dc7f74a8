import { badType, checkBetween, checkFinite } from '../checks/arguments.js';
import { applyEasing, type Curve, Family, Mode } from './curves.js';

/** Maps the fraction of the time that has passed, from 0 to 1, to the progress, which may leave that range. */
export type Easing = (t: number) => number;

/** A key of `easings`. */
export type EasingName =
  | 'linear'
  | `${'quad' | 'cubic' | 'quart' | 'quint' | 'sine' | 'expo' | 'circ' | 'elastic' | 'back' | 'bounce'}${'In' | 'Out' | 'InOut'}`;

/** The curve behind each built-in easing. */
export const curves = new Map<Easing, Curve>();

function easing(family: Family, mode: Mode): Easing {
  const curve = { family, mode };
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
  return Object.freeze({
    linear: easing(Family.Linear, Mode.In),
    quadIn: easing(Family.Quad, Mode.In),
    quadOut: easing(Family.Quad, Mode.Out),
    quadInOut: easing(Family.Quad, Mode.InOut),
    cubicIn: easing(Family.Cubic, Mode.In),
    cubicOut: easing(Family.Cubic, Mode.Out),
    cubicInOut: easing(Family.Cubic, Mode.InOut),
    quartIn: easing(Family.Quart, Mode.In),
    quartOut: easing(Family.Quart, Mode.Out),
    quartInOut: easing(Family.Quart, Mode.InOut),
    quintIn: easing(Family.Quint, Mode.In),
    quintOut: easing(Family.Quint, Mode.Out),
    quintInOut: easing(Family.Quint, Mode.InOut),
    sineIn: easing(Family.Sine, Mode.In),
    sineOut: easing(Family.Sine, Mode.Out),
    sineInOut: easing(Family.Sine, Mode.InOut),
    expoIn: easing(Family.Expo, Mode.In),
    expoOut: easing(Family.Expo, Mode.Out),
    expoInOut: easing(Family.Expo, Mode.InOut),
    circIn: easing(Family.Circ, Mode.In),
    circOut: easing(Family.Circ, Mode.Out),
    circInOut: easing(Family.Circ, Mode.InOut),
    elasticIn: easing(Family.Elastic, Mode.In),
    elasticOut: easing(Family.Elastic, Mode.Out),
    elasticInOut: easing(Family.Elastic, Mode.InOut),
    backIn: easing(Family.Back, Mode.In),
    backOut: easing(Family.Back, Mode.Out),
    backInOut: easing(Family.Back, Mode.InOut),
    bounceIn: easing(Family.Bounce, Mode.In),
    bounceOut: easing(Family.Bounce, Mode.Out),
    bounceInOut: easing(Family.Bounce, Mode.InOut),
  });
}

/** Robert Penner's easings. Each is exactly 0 up to 0, and exactly 1 from 1 on. */
export const easings: Readonly<Record<EasingName, Easing>> = /* @__PURE__ */ createEasings();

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
