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

/** Carries a progress to a function and back. */
export interface Cell {
  progress: number;
}

const OVERSHOOT = 1.70158;
const PERIOD = 0.3;

/**
 * Eases `cell.progress`, which is strictly between 0 and 1, in place. No number is passed, because V8 allocates
 * for each fraction that crosses a call it did not inline, and it cannot inline a call that reaches a different
 * easing each time. The powers are kept apart from the other families so that this is small enough to inline.
 */
export function bend({ family, mode }: Curve, cell: Cell): void {
  // Each family is given by its "in" form. "Out" is that turned half around, and "in-out" is one of each.
  const both = mode === Mode.InOut;
  const turned = mode === Mode.Out || (both && cell.progress >= 0.5);
  const t = (turned ? 1 - cell.progress : cell.progress) * (both ? 2 : 1);
  let eased = t;
  if (family <= Family.Quint) {
    for (let power = Family.Linear; power < family; power++) eased *= t;
  } else {
    cell.progress = t;
    bendIn(family, both, cell);
    eased = cell.progress;
  }
  if (both) eased /= 2;
  cell.progress = turned ? 1 - eased : eased;
}

function bendIn(family: Family, both: boolean, cell: Cell): void {
  const t = cell.progress;
  if (family === Family.Sine) {
    cell.progress = 1 - Math.cos((t * Math.PI) / 2);
  } else if (family === Family.Circ) {
    cell.progress = 1 - Math.sqrt(1 - t * t);
  } else if (family === Family.Back) {
    cell.progress = t * t * (t + (both ? OVERSHOOT * 1.525 : OVERSHOOT) * (t - 1));
  } else if (family === Family.Bounce) {
    // Four arcs of one parabola, each half as wide as the last. `x` counts elevenths from the highest peak.
    const x = 11 * (1 - t);
    const halfWidth = x < 4 ? 4 : x < 8 ? 2 : x < 10 ? 1 : 0.5;
    const fromPeak = x - (12 - 3 * halfWidth);
    cell.progress = (halfWidth * halfWidth - fromPeak * fromPeak) / 16;
  } else {
    const wave =
      family === Family.Elastic ? Math.cos((2 * Math.PI * (t - 1)) / (both ? PERIOD * 1.5 : PERIOD)) : 1;
    cell.progress = wave * Math.exp(10 * Math.LN2 * (t - 1));
  }
}
