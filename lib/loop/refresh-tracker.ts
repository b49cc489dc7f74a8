// All times here are in milliseconds.

/** How many reports a measurement takes. */
const REPORTS = 20;
/**
 * While measuring, every second frame is delayed by one of these shares of a period. A fixed-rate display keeps its
 * own rhythm. With no vsync or a variable rate, the reports move with the delays. These shares have no common rhythm.
 */
const DELAYS = [0.25, 0.35, 0.53, 0.67, 0.22, 0.15, 0.37, 0.44, 0.74, 0.6];
const MIN_PERIOD = 1000 / 600;
const MAX_PERIOD = 1000 / 23;
/** How well the reports must agree with a period, from 0 for random times to 1 for exact ones. */
const MIN_AGREEMENT = 0.8;
/** A report that is further than this share of a period from a refresh is a stray. */
const MAX_ERROR = 0.2;
/** A stray adds 1 to the strays, and any other report subtracts `FORGIVEN`. At `MAX_STRAYS` the display is measured again. */
const MAX_STRAYS = 6;
const FORGIVEN = 0.25;
/** The estimate follows about this many of the latest reports. */
const MEMORY = 64;
/**
 * If vsync is turned off, the reports follow our own frames, and no correction can catch up with them. That shows as a
 * rate that has moved by `MAX_DRIFT`, or as `MAX_ONE_SIDED` errors in a row of one sign and over `NO_ERROR`.
 */
const MAX_DRIFT = 0.015;
const MAX_ONE_SIDED = 48;
const NO_ERROR = 0.02;
/** A pause in the reports that is longer than this, and than three frames, means that they have stopped. */
const SILENCE = 1000;
/** With no rate found, the swaps' mean wait is checked after each this many reports. */
const CHECK_EVERY = 60;
/** A swap that takes longer than this seems to wait for something. A failed measurement is then tried a second time. */
const WAITING_SWAP = 1;

interface Measuring {
  readonly is: 'measuring';
  readonly times: number[];
  readonly firstFrame: number;
  swapTime: number;
}

/** The display refreshes at `phase`, and at every `period` before and after it. */
class Steady {
  readonly is = 'steady';
  private readonly measuredPeriod: number;
  private reports = REPORTS;
  private strays = 0;
  /** How many reports in a row have been late, or if negative, early. */
  private oneSided = 0;

  constructor(
    public phase: number,
    public period: number,
  ) {
    this.measuredPeriod = period;
  }

  /** Corrects the estimate by one report. Returns false if it no longer describes the display. */
  follow(time: number): boolean {
    const refreshes = Math.round((time - this.phase) / this.period);
    const expected = this.phase + refreshes * this.period;
    const error = time - expected;
    if (Math.abs(error) > this.period * MAX_ERROR) return ++this.strays < MAX_STRAYS;
    // With these gains, the estimate is the least-squares line through the latest reports.
    this.reports = Math.min(this.reports + 1, MEMORY);
    this.phase = expected + (error * 4) / this.reports;
    this.period += (error * 6) / this.reports ** 2 / Math.max(refreshes, 1);
    this.strays = Math.max(this.strays - FORGIVEN, 0);
    const side = Math.abs(error) > NO_ERROR ? Math.sign(error) : 0;
    this.oneSided = side === Math.sign(this.oneSided) ? this.oneSided + side : side;
    return (
      Math.abs(this.oneSided) < MAX_ONE_SIDED && Math.abs(this.period / this.measuredPeriod - 1) < MAX_DRIFT
    );
  }
}

/** The display has no fixed rate, or the swap does not wait for it. */
interface Unsteady {
  readonly is: 'unsteady';
  /** If a swap takes longer than this on average, vsync may have been turned on. */
  readonly usualSwap: number;
  reports: number;
  swapTime: number;
}

/** Finds a display's rate and phase from the refreshes that `align` reports, or finds that it has none. */
export class RefreshTracker {
  /** The latest report. */
  reportedAt = -Infinity;
  /** How long to delay the next frame, for the measurement. Whoever plans that frame sets it back to 0. */
  delay = 0;

  #state: Measuring | Steady | Unsteady | undefined;
  #failures = 0;

  /** The time between two refreshes, if it is steady. */
  get period(): number | undefined {
    return this.#state?.is === 'steady' ? this.#state.period : undefined;
  }

  /** Whether refreshes are still being reported at `time`. */
  isActive(time: number, framePeriod: number): boolean {
    return time - this.reportedAt <= Math.max(SILENCE, 3 * framePeriod);
  }

  /** The refresh that is nearest to `time`. With no steady rate it is `time` itself. */
  nearestRefresh(time: number): number {
    if (this.#state?.is !== 'steady') return time;
    const { phase, period } = this.#state;
    return phase + Math.round((time - phase) / period) * period;
  }

  /**
   * The refresh on which a frame begins at `time`, if the cap is above the display's rate, so that the swap alone paces the
   * frames. The frame before it began at `previous`.
   */
  pacedAt(time: number, previous: number, framePeriod: number): number | undefined {
    const { period = 0, reportedAt } = this;
    const paces = period > framePeriod && reportedAt > previous && time - reportedAt < period;
    return paces ? this.nearestRefresh(reportedAt) : undefined;
  }

  /** Takes a refresh. `frame` counts the frames so far, and `swap` is how long after the frame's work the refresh came. */
  report(time: number, frame: number, framePeriod: number, swap: number): void {
    const interval = time - this.reportedAt;
    if (!(interval > 0)) return;
    let state = this.#state;
    if (state?.is === 'measuring' && !this.isActive(time, framePeriod)) state = undefined;
    if (state?.is === 'steady' && !state.follow(time)) state = undefined;
    if (state?.is === 'unsteady' && swapsGotLonger(state, swap)) state = undefined;
    this.reportedAt = time;
    this.#state = state ??= { is: 'measuring', times: [], firstFrame: frame, swapTime: 0 };
    if (state.is !== 'measuring') return;

    const count = state.times.push(time);
    state.swapTime += swap;
    if (count === REPORTS) this.#state = this.#conclude(state, frame);
    else if (count % 2 === 1 && interval < Infinity) {
      const meanInterval = (time - state.times[0]) / Math.max(count - 1, 1);
      this.delay = DELAYS[count >> 1] * Math.min(Math.max(framePeriod, meanInterval / 1.25), MAX_PERIOD);
    }
  }

  #conclude({ times, firstFrame, swapTime }: Measuring, frame: number): Steady | Unsteady {
    // A display refreshes at least once for each frame. The 3 ms and the 1.5% allow for jitter and for a slower display.
    const perFrame = ((times[REPORTS - 1] - times[0] + 3) / (frame - firstFrame)) * 1.015;
    const found = findPeriod(times, Math.min(perFrame, MAX_PERIOD));
    if (found !== undefined) {
      this.#failures = 0;
      return found;
    }
    const swap = Math.max(swapTime / REPORTS, 0);
    const usualSwap = this.#failures++ === 0 && swap > WAITING_SWAP ? WAITING_SWAP : 1.5 * swap + 0.25;
    return { is: 'unsteady', usualSwap, reports: 0, swapTime: 0 };
  }
}

function swapsGotLonger(state: Unsteady, swap: number): boolean {
  state.swapTime += swap;
  if (++state.reports < CHECK_EVERY) return false;
  const mean = state.swapTime / CHECK_EVERY;
  state.reports = state.swapTime = 0;
  return mean > state.usualSwap;
}

/** The longest period up to `longest` that all `times` are whole multiples of, apart from jitter. */
function findPeriod(times: readonly number[], longest: number): Steady | undefined {
  const last = times[times.length - 1];
  // Each time becomes a point on a circle, which goes round once in a period. At the right period the points gather.
  const step = 1 / (8 * (last - times[0]));
  let best = { agreement: MIN_AGREEMENT, phase: NaN, period: NaN };
  for (let rate = 1 / longest; rate <= 1 / MIN_PERIOD; rate += step) {
    let [x, y] = [0, 0];
    for (const time of times) {
      x += Math.cos(2 * Math.PI * rate * (time - last));
      y += Math.sin(2 * Math.PI * rate * (time - last));
    }
    const agreement = Math.hypot(x, y) / times.length;
    if (agreement > best.agreement)
      best = { agreement, phase: last + Math.atan2(y, x) / (2 * Math.PI * rate), period: 1 / rate };
    else if (best.agreement > MIN_AGREEMENT) return fitLine(times, best.phase, best.period);
  }
  return undefined;
}

/** Improves a rough phase and period by least squares. */
function fitLine(times: readonly number[], phase: number, period: number): Steady {
  let [count, sumX, sumY, sumXX, sumXY] = [0, 0, 0, 0, 0];
  for (const time of times) {
    const refresh = Math.round((time - phase) / period);
    const error = time - phase - refresh * period;
    if (Math.abs(error) > period * MAX_ERROR) continue;
    count++;
    sumX += refresh;
    sumY += error;
    sumXX += refresh * refresh;
    sumXY += refresh * error;
  }
  const slope = (count * sumXY - sumX * sumY) / (count * sumXX - sumX * sumX);
  return new Steady(phase + (sumY - slope * sumX) / count, period + slope);
}
