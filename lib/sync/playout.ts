import { median, percentile, pushLimited } from '../base/numbers.js';
import { type ScaledTime, SlewedTime } from './adjusted-time.js';

/** Milliseconds of delay until arrivals have been measured. It is two snapshots at the usual 20 a second. */
const FIRST_DELAY = 100;
/** The delay is chosen from this many arrivals. */
const MAX_ARRIVALS = 256;
/** Milliseconds. Older arrivals are forgotten, unless they are among the `RECENT` ones. */
const MAX_AGE = 15_000;
const RECENT = 16;
/** This many arrivals may be too late. Waiting for a rare stall would add delay to all frames. */
const IGNORED = 2;
/** For exponential jitter, the 98th percentile is this many times as far from the median as the 90th. */
const TAIL = 2;
/** Milliseconds added to the delay, so that there is some to spare even without jitter. */
const MARGIN = 2;
/** The most milliseconds that jitter can add to the delay. */
const MAX_JITTER = 500;
/** Milliseconds. A larger error is corrected at once, because slewing would take more than five seconds. */
const JUMP_OVER = 250;
/** Milliseconds. Drawing is never further behind the second newest snapshot, whatever the server's speed is. */
const MAX_BEHIND = 750;
/** A lower speed counts as a pause, so that dividing by it is safe. */
const MIN_SPEED = 1e-9;

/** `lag` and `gap` are in local milliseconds, so they stay valid when the server's speed changes. */
interface Arrival {
  readonly local: number;
  /** The snapshot's server time. */
  readonly time: number;
  /** How much later than `Playout.#offset` predicts this snapshot arrived. */
  lag: number;
  /** The time between the previous snapshot and this one. Drawing must lag by `lag + gap`, or it runs out of snapshots. */
  gap: number;
}

/** Decides which server time to draw, from the times at which snapshots arrive. `local` is the source's time. */
export class Playout {
  /** It follows the scaled time of `#delay` ago, so a change of speed is drawn at the server time when it happened. */
  readonly #time = new SlewedTime();
  #delay = FIRST_DELAY;
  /** The server time minus the scaled time at which a typical snapshot arrives. */
  #offset: number;
  #arrivals: Arrival[] = [];
  /** How long each of the latest snapshots had to wait. */
  readonly #waits = [FIRST_DELAY];
  /** Drawing does not fall behind this server time. */
  #floor = -Infinity;
  /** How many snapshots in a row were far too late. It is negative if they were far too early. */
  #misses = 0;
  /** Server milliseconds by which drawing is put back, until it is clear whether late snapshots are a stall. */
  #setback = 0;

  /** Starts from the first snapshot, which has the server time `newest`. */
  constructor(
    private readonly scaled: ScaledTime,
    private readonly maxExtrapolation: number,
    private newest: number,
    private newestArrivedAt: number,
  ) {
    this.#offset = newest - scaled.at(newestArrivedAt);
    this.#headFor(newestArrivedAt, FIRST_DELAY, true);
  }

  /** The local milliseconds between the arrival of a typical snapshot and the drawing of its time. */
  get delay(): number {
    return Math.max(median(this.#waits), 0);
  }

  /** The server time to draw. It goes back if the delay has to grow by a lot. */
  timeAt(local: number): number {
    return Math.max(this.#plannedAt(local) - this.#setback, this.#floor);
  }

  /** Whether a snapshot is too old to be merely out of order, or newer than the server's clock can be. */
  isImplausible(time: number, local: number): boolean {
    const { scaled } = this;
    const slack = JUMP_OVER * Math.max(scaled.speed, 1);
    const isOld = time < Math.min(this.newest - slack, this.timeAt(local));
    return isOld || time - this.newest > scaled.at(local) - scaled.at(this.newestArrivedAt) + 4 * slack;
  }

  add(time: number, local: number): void {
    const { speed } = this.scaled;
    const previous = this.newest;
    if (time < previous) return;
    const elapsed = local - this.newestArrivedAt;
    this.newest = time;
    if (time > previous) {
      this.newestArrivedAt = local;
      if (speed >= MIN_SPEED) this.#addArrival(previous, local, elapsed);
      this.#floor = previous - MAX_BEHIND * Math.max(speed, 1);
    } else if (elapsed > JUMP_OVER && this.timeAt(local) >= time) {
      // A paused server repeats its time, which is already drawn.
      pushLimited(this.#waits, 0, RECENT);
    }
    if (speed < MIN_SPEED && this.scaled.speedAt(local - this.#delay) < MIN_SPEED) {
      // A paused server may still step. Time cannot slew during a pause, so it jumps.
      this.#offset = time - this.scaled.at(local);
      this.#misses = this.#setback = 0;
      this.#headFor(local, this.#delay, true);
    }
  }

  /** The server turns out to have run at `speed` from the local time `since`. Measures the arrivals again. */
  correctSpeed(speed: number, since: number, local: number): void {
    const { scaled } = this;
    const ratio = scaled.speed / speed;
    const drawing = this.timeAt(local);
    scaled.setSpeed(local - this.#delay, speed);
    this.#time.jump(scaled.at(local - this.#delay), drawing);
    this.#offset = this.newest - scaled.at(local);
    this.#misses = this.#setback = 0;
    this.#arrivals = this.#arrivals.filter((arrival) => arrival.local >= since);
    for (const arrival of this.#arrivals) {
      arrival.lag = arrival.local - local + (this.newest - arrival.time) / speed;
      arrival.gap *= ratio;
    }
    if (this.#arrivals.length > 0) this.#steer(local);
    else this.#headFor(local, this.#delay, true);
  }

  #plannedAt(local: number): number {
    return this.#time.at(this.scaled.at(local - this.#delay));
  }

  /** Learns from the newest snapshot, which arrived `elapsed` after the one with the time `previous`. */
  #addArrival(previous: number, local: number, elapsed: number): void {
    const { speed } = this.scaled;
    const time = this.newest;
    const lag = (this.scaled.at(local) + this.#offset - time) / speed;
    const gap = (time - previous) / speed;
    const planned = this.#plannedAt(local);
    const ranOut = this.#misses > 0 || planned > previous + this.maxExtrapolation;
    const miss = ranOut && planned > time && lag > 0 ? 1 : lag < -JUMP_OVER ? -1 : 0;
    // The snapshots that queued behind a late one arrive together with it. They are one stall, not many.
    const wasQueued = elapsed < gap / 4 && miss >= 0;
    if (miss <= 0) this.#setback = 0;
    else if (this.#misses <= 0) this.#setback = lag * speed;
    else if (wasQueued) this.#setback = Math.min(this.#setback, lag * speed);
    if (miss !== Math.sign(this.#misses)) this.#misses = miss;
    else if (!wasQueued) this.#misses += miss;

    if (!wasQueued) {
      pushLimited(this.#arrivals, { local, time, lag, gap }, MAX_ARRIVALS);
      while (this.#arrivals.length > RECENT && this.#arrivals[0].local < local - MAX_AGE)
        this.#arrivals.shift();
      if (Math.abs(this.#misses) > IGNORED) this.#acceptMisses(local);
      if (this.#misses === 0) this.#steer(local);
    }
    if (!wasQueued || miss === 0) pushLimited(this.#waits, (time - this.timeAt(local)) / speed, RECENT);
  }

  /** The latency or the server's clock has changed. What the older arrivals show about jitter still holds. */
  #acceptMisses(local: number): void {
    const missed = this.#arrivals.splice(-1 - IGNORED);
    const lags = missed.map(({ lag }) => lag);
    this.#shift(missed, this.#misses > 0 ? median(lags) : Math.min(...lags));
    this.#arrivals.push(...missed.filter(({ lag }) => Math.abs(lag) <= this.#delay));
    if (this.#arrivals.length === 0) this.#arrivals = missed;
    this.#time.jump(this.scaled.at(local - this.#delay), this.timeAt(local));
    if (this.#misses < 0) this.#headFor(local, this.#delay, true);
    this.#misses = this.#setback = 0;
  }

  /** Makes `lag` the typical one, and measures `arrivals` from it. */
  #shift(arrivals: readonly Arrival[], lag: number): void {
    this.#offset -= lag * this.scaled.speed;
    for (const arrival of arrivals) arrival.lag -= lag;
  }

  #steer(local: number): void {
    const needed = this.#neededLags();
    const usualLag = median(this.#arrivals.map((arrival) => arrival.lag));
    this.#shift(this.#arrivals, usualLag);
    const usual = percentile(needed, 0.5);
    const nearlyAll = Math.max(needed.at(-1 - IGNORED) ?? usual, usual);
    // A snapshot that is later than both ordinary jitter and one lost snapshot can explain is a stall.
    const jitter = TAIL * (percentile(needed, 0.9) - usual);
    const oneLost = 1.5 * (usual - usualLag);
    const lag = Math.min(nearlyAll, usual + Math.min(Math.max(jitter, oneLost), MAX_JITTER));
    this.#headFor(local, lag - usualLag + MARGIN, false);
  }

  /** Moves to `delay` behind the typical snapshot: at once if `jumps` or if that is far away, and otherwise gradually. */
  #headFor(local: number, delay: number, jumps: boolean): void {
    const planned = this.#plannedAt(local);
    const scaled = this.scaled.at(local - delay);
    const target = scaled + this.#offset;
    const isFar = Math.abs(target - planned) > JUMP_OVER * this.scaled.speed;
    this.#delay = delay;
    this.#time.jump(scaled, jumps || isFar ? target : planned);
    this.#time.steer(scaled, target);
  }

  /** In ascending order. If the connection has clearly changed, the arrivals from before are forgotten first. */
  #neededLags(): Float64Array {
    const lags = this.#arrivals.map(({ lag, gap }) => lag + gap);
    const sorted = Float64Array.from(lags).sort();
    const usual = percentile(sorted, 0.5);
    const slower = lags.slice(-2 * IGNORED).every((lag) => lag > usual + JUMP_OVER);
    const faster = lags.slice(-RECENT).every((lag) => lag < percentile(sorted, 0.25) - MARGIN);
    // A step of the latency widens the range of the lags, but not the usual change from one to the next.
    const usualChange = median(lags.slice(1).map((lag, index) => Math.abs(lag - lags[index])));
    const calmer = spread(lags.slice(-RECENT), 0) < usualChange - MARGIN;
    const latest = lags.slice(-RECENT / 2);
    const rougher = median(latest) > usual && spread(latest, 0.3) > 2 * spread(sorted, 0.1) + MARGIN;
    const kept = slower ? 2 * IGNORED : faster || calmer ? RECENT : rougher ? RECENT / 2 : Infinity;
    if (kept >= lags.length) return sorted;
    this.#arrivals = this.#arrivals.slice(-kept);
    return this.#neededLags();
  }
}

/** The width of the range of `values`, without the share `cut` at each end. */
function spread(values: ArrayLike<number>, cut: number): number {
  const sorted = Float64Array.from(values).sort();
  return percentile(sorted, 1 - cut) - percentile(sorted, cut);
}
