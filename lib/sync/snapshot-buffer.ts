import { clamp, pushLimited } from '../base/numbers.js';
import { checkFinite, checkFiniteNonNegative, checkOptions } from '../checks/arguments.js';
import { globalClock } from '../clock/global-clock.js';
import { checkSource, type TimeSource } from '../clock/time-source.js';
import { BLEND_KEYS, Blender, type BlendOptions } from '../history/blender.js';
import { RecordList, type TimedRecord } from '../history/record-list.js';
import { checkSpeed, checkTime, ScaledTime } from './adjusted-time.js';
import { Playout } from './playout.js';
import { SpeedMeter } from './speed-meter.js';

/** The most snapshots that are kept. It is a second of delay at 1,000 snapshots a second. */
const MAX_SNAPSHOTS = 1024;
/** This many snapshots in a row prove that the server's clock has jumped. */
const PROOF = 3;
/**
 * Snapshots that may be repeats prove a jump only if they keep coming: `LONG_PROOF` of them over `LONG_PROOF_TIME`
 * milliseconds, or `PROOF` of them over `SLOW_PROOF_TIME`.
 */
const LONG_PROOF = 10;
const LONG_PROOF_TIME = 400;
const SLOW_PROOF_TIME = 1500;
/** Milliseconds. A suspect that is this much older than the one before it is from another clock. */
const MAX_REORDER = 1000;
/** A speed is measured from this many parts, over at least this many milliseconds. A burst after a stall is shorter. */
const SPEED_PARTS = 8;
const SPEED_SPAN = 300;

/** Options of a `SnapshotBuffer`. */
export interface SnapshotBufferOptions<State> extends BlendOptions<State> {
  /** The local clock. Default `globalClock`. */
  source?: TimeSource;
  /** The most server milliseconds for which motion goes on past the newest snapshot. With 0, nothing overshoots. Default 100. */
  maxExtrapolation?: number;
}

interface Snapshot<State> extends TimedRecord<State> {
  readonly arrivedAt: number;
}

/**
 * Turns a server's snapshots into smooth motion, by drawing a little in the past. It needs no pings: from the
 * times of arrival it picks the least delay at which about 98% of the last 15 seconds' snapshots came in time. Jitter
 * adds at most 500 ms. To reach a new delay it draws at most 5% fast or slow, unless it is over 250 ms off.
 *
 * Snapshots may be late, repeated or out of order. It keeps at most 1,024, and copies each on the way in and out. If the
 * server's clock jumps, it starts again after three snapshots, or after ten (at most 1.5 s) if they could be repeats.
 *
 * @example
 * const others = new SnapshotBuffer<Player[]>({ angles: ['heading'] });
 * socket.on('snapshot', ({ time, players }) => others.record(time, players));
 * loop.addSystem({ update: () => draw(others.sample() ?? []) });
 */
export class SnapshotBuffer<State = unknown> {
  readonly #source: TimeSource;
  readonly #maxExtrapolation: number;
  readonly #blender: Blender<State>;
  readonly #snapshots = new RecordList<State>();
  /** The speed that the game has given. `#scaled` runs at a measured one while the snapshots disagree with that. */
  #speed = 1;
  readonly #scaled = new ScaledTime();
  readonly #meter = new SpeedMeter(SPEED_PARTS, SPEED_SPAN);
  /** The latest snapshots, if their times do not fit the others. */
  #suspects: Snapshot<State>[] = [];
  #playout: Playout | undefined;
  /** A snapshot between these server times may be a repeat. */
  #seen = { from: Infinity, to: -Infinity };
  #time = 0;
  /** Drawing never goes back before this server time, until the server's clock jumps. */
  #notBefore = -Infinity;

  /** Throws a `TypeError` or `RangeError` for a bad option. */
  constructor(options: SnapshotBufferOptions<State> = {}) {
    checkOptions(options, ['source', ...BLEND_KEYS, 'maxExtrapolation']);
    const { source = globalClock, maxExtrapolation = 100 } = options;
    this.#source = checkSource(source);
    this.#maxExtrapolation = checkFiniteNonNegative('maxExtrapolation', maxExtrapolation);
    this.#blender = new Blender(options);
  }

  /** Whether it has had a snapshot. */
  get ready(): boolean {
    return this.#playout !== undefined;
  }

  /**
   * The speed of the server's clock, from 0 for a pause to a billion. Default 1. Set it when the game knows it, or
   * else the buffer measures it from at least eight snapshots. A change is drawn `delay` later, and never makes `time` go
   * back. Throws a `TypeError` or `RangeError` for a bad value.
   */
  get speed(): number {
    return this.#speed;
  }

  set speed(speed: number) {
    if (checkSpeed(speed) !== this.#speed) this.#runAt(speed + 0);
  }

  /** The server time that the last `sample()` drew, in milliseconds, or 0. It goes back only if the server's clock has. */
  get time(): number {
    return this.#time;
  }

  /** The local milliseconds that a typical recent snapshot waits here until its time is drawn, or 0 if none has come. */
  get delay(): number {
    return this.#playout?.delay ?? 0;
  }

  /**
   * Adds the state that the server had at `serverTime`, in milliseconds. Call it as soon as the snapshot
   * arrives. Throws a `TypeError` or `RangeError`, and changes nothing, if `serverTime` is beyond ±2^53 or NaN, or if
   * `state` cannot be copied.
   */
  record(serverTime: number, state: State): void {
    const time = checkTime('serverTime', serverTime);
    if (typeof state === 'number') checkFinite('state', state);
    const snapshot = { time, value: this.#blender.accept('state', state), arrivedAt: this.#source.now() };
    if (this.#playout?.isImplausible(time, snapshot.arrivedAt)) {
      this.#addSuspect(snapshot);
    } else {
      this.#suspects = [];
      this.#add(snapshot);
    }
  }

  /** The state to draw now, or undefined before the first snapshot. Call it once in each frame. */
  sample(): State | undefined {
    const { first, secondLast, last } = this.#snapshots;
    if (!this.#playout || !first || !last) return undefined;
    const wanted = Math.max(this.#playout.timeAt(this.#source.now()), this.#notBefore);
    const time = clamp(wanted, first.time, last.time + (secondLast ? this.#maxExtrapolation : 0));
    const [earlier = first, later] = this.#snapshots.around(time);
    const state = later
      ? this.#blender.valueAt(time, earlier, later)
      : this.#blender.valueAt(time, secondLast ?? last, last);
    this.#time = this.#notBefore = time;
    return state;
  }

  /** Forgets the snapshots and all that it has learned, as after a move to another server. `speed` stays. */
  reset(): void {
    this.#playout = undefined;
    this.#suspects = [];
    this.#seen = { from: Infinity, to: -Infinity };
    this.#snapshots.removeAfter(-Infinity);
    this.#time = 0;
    this.#notBefore = -Infinity;
    this.#runAt(this.#speed);
  }

  #runAt(speed: number): void {
    this.#speed = speed;
    this.#scaled.setSpeed(this.#source.now(), speed);
    this.#meter.clear();
  }

  #add(snapshot: Snapshot<State>): void {
    const { time, arrivedAt } = snapshot;
    const snapshots = this.#snapshots;
    this.#playout ??= new Playout(this.#scaled, this.#maxExtrapolation, time, arrivedAt);
    this.#playout.add(time, arrivedAt);
    if (this.#speed > 0 && time > (snapshots.last?.time ?? -Infinity)) {
      this.#meter.add(arrivedAt, time);
      const speed = this.#meter.measure(this.#scaled.speed, this.#speed);
      if (speed !== this.#scaled.speed) this.#playout.correctSpeed(speed, this.#meter.since, arrivedAt);
    }
    snapshots.set(snapshot);
    this.#seen.from = Math.min(this.#seen.from, time);
    this.#seen.to = Math.max(this.#seen.to, time);
    // Old snapshots are dropped here and not in `sample`, which a hidden window does not call.
    const drawing = this.#playout.timeAt(arrivedAt);
    while (snapshots.size > 2 && (snapshots.second?.time ?? Infinity) <= drawing) snapshots.removeFirst();
    if (snapshots.size > MAX_SNAPSHOTS) snapshots.removeFirst();
  }

  /** Starts again from the suspects, once they show that the server's clock has jumped. */
  #addSuspect(snapshot: Snapshot<State>): void {
    const previous = this.#suspects.at(-1)?.time ?? -Infinity;
    if (snapshot.time < previous - MAX_REORDER * Math.max(this.#scaled.speed, 1)) this.#suspects = [];
    pushLimited(this.#suspects, snapshot, MAX_SNAPSHOTS);
    if (!this.#hasJumped()) return;
    const latest = this.#suspects.splice(0).slice(-PROOF);
    const wentBack = snapshot.time < (this.#snapshots.last?.time ?? Infinity);
    if (wentBack) this.#notBefore = -Infinity;
    this.#playout = undefined;
    this.#snapshots.removeAfter(-Infinity);
    for (const each of latest) this.#add(each);
  }

  #hasJumped(): boolean {
    const suspects = this.#suspects;
    if (suspects.length < PROOF) return false;
    const [first, middle, last] = suspects.slice(-PROOF);
    const lasted = last.arrivedAt - suspects[0].arrivedAt;
    if (lasted >= (suspects.length < LONG_PROOF ? SLOW_PROOF_TIME : LONG_PROOF_TIME)) return true;
    if (first.time >= middle.time || middle.time >= last.time) return false;
    // Old snapshots that are sent again arrive in a burst, much faster than their times advance.
    const isPaced = (last.arrivedAt - first.arrivedAt) * this.#scaled.speed >= (last.time - first.time) / 2;
    return first.time > this.#seen.to || (last.time < this.#seen.from && isPaced);
  }
}
