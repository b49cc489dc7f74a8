export const enum Family {
  Linear,
  Quad,
  Cubic,
  Quart,
  Quint,
  Sine,
  Expo,
  Circ,
  Elastic,
  Back,
  Bounce,
}

export const enum Mode {
  In,
  Out,
  InOut,
}

/** One of the built-in easings. */
export interface Curve {
  readonly family: Family;
  readonly mode: Mode;
}

const OVERSHOOT = 1.70158;
const PERIOD = 0.3;

/**
 * Eases `cell.progress`, which is strictly between 0 and 1, in place. It is one function that passes no
 * number, because V8 allocates for each fraction that crosses a call it did not inline, and it cannot
 * inline a call that reaches a different easing each time.
 */
export function bend({ family, mode }: Curve, cell: { progress: number }): void {
  // Each family is given by its "in" form. "Out" is that turned half around, and "in-out" is one of each.
  const both = mode === Mode.InOut;
  const turned = mode === Mode.Out || (both && cell.progress >= 0.5);
  const t = (turned ? 1 - cell.progress : cell.progress) * (both ? 2 : 1);
  let eased = t;
  switch (family) {
    case Family.Quad:
      eased = t * t;
      break;
    case Family.Cubic:
      eased = t * t * t;
      break;
    case Family.Quart:
      eased = t * t * t * t;
      break;
    case Family.Quint:
      eased = t * t * t * t * t;
      break;
    case Family.Sine:
      eased = 1 - Math.cos((t * Math.PI) / 2);
      break;
    case Family.Expo:
      eased = Math.exp(10 * Math.LN2 * (t - 1));
      break;
    case Family.Circ:
      eased = 1 - Math.sqrt(1 - t * t);
      break;
    case Family.Elastic: {
      const period = both ? PERIOD * 1.5 : PERIOD;
      eased = Math.exp(10 * Math.LN2 * (t - 1)) * Math.cos((2 * Math.PI * (t - 1)) / period);
      break;
    }
    case Family.Back: {
      const overshoot = both ? OVERSHOOT * 1.525 : OVERSHOOT;
      eased = t * t * (t + overshoot * (t - 1));
      break;
    }
    case Family.Bounce: {
      // Four arcs of one parabola, each half as wide as the last. `x` counts elevenths from the highest peak.
      const x = 11 * (1 - t);
      const halfWidth = x < 4 ? 4 : x < 8 ? 2 : x < 10 ? 1 : 0.5;
      const fromPeak = x - (12 - 3 * halfWidth);
      eased = (halfWidth * halfWidth - fromPeak * fromPeak) / 16;
      break;
    }
  }
  if (both) eased /= 2;
  cell.progress = turned ? 1 - eased : eased;
}
