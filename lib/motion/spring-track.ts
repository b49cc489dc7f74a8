import { badNumber } from '../checks/arguments.js';
import type { ProgressHolder } from './easings.js';
import { nextRank } from './property-owners.js';
import type { CopyValue, PropertyState } from './saved-state.js';
import { Claim, Formula, Track } from './track.js';

/** Beyond this distance, a spring's velocity could overflow. */
export const MAX_DISTANCE = 1e100;

/** Returns `track` as the goal of a spring. Throws unless it is a number that moves in a straight line. */
export function checkGoal(track: Track): Track {
  if (track.formula !== Formula.Linear)
    throw new TypeError(`${track.name('values')} of a spring must be a number, to.angle() or to.offset()`);
  if (!(Math.abs(track.distance) <= MAX_DISTANCE))
    badNumber(track.name('values'), `within ${MAX_DISTANCE} of ${track.from}`, track.to);
  return track;
}

/** One property of a spring. Its progress and its velocity are in the time of `SpringCurve`. */
export class SpringTrack extends Track {
  /** Not always `to - from`, because an angle goes the short way round. */
  private toGo = 0;
  /** What the target read when the spring last settled. It differs from `to` if the target rounds. */
  restsAt: unknown = undefined;
  /** The rank of the latest call that gave it a goal. */
  rank = nextRank();

  constructor(
    private readonly firstGoal: Track,
    readonly curve: SpringCurve,
    private velocity: number,
  ) {
    super(firstGoal.part, firstGoal.key, firstGoal.to);
    this.aimAt(firstGoal);
  }

  override get formula(): Formula {
    return Formula.Spring;
  }

  override get distance(): number {
    return this.toGo;
  }

  /** As defined at `SpringCurve`. */
  get slope(): number {
    return this.velocity - this.curve.decay * this.toGo;
  }

  override startFrom(value: number, base?: number): void {
    this.firstGoal.startFrom(value, base);
    this.aimAt(this.firstGoal);
  }

  override getState(_started: boolean, copy: CopyValue): PropertyState {
    const { toGo, velocity, rank } = this;
    return Object.assign(super.getState(true, copy), { distance: toGo + 0, velocity: velocity + 0, rank });
  }

  override setState({ goals, start, distance, velocity = 0, rank = 0, lost }: PropertyState): void {
    this.end = this.restored(goals[0] ?? undefined, this.end);
    this.start = this.restored(start, this.start);
    this.toGo = distance ?? this.to - this.from;
    this.velocity = velocity;
    this.rank = rank;
    if (lost) this.claim = Claim.Lost;
  }

  override valueAt(progress: number): number {
    if (progress === 1) return this.to;
    const { curve } = this;
    curve.solve({ progress });
    return this.from + this.toGo * (1 - curve.cosine) + this.slope * curve.sine;
  }

  /** Makes the position and velocity at `progress` those of the start, so that the same path goes on from 0. */
  restartAt(progress: number): void {
    const { curve, toGo, slope } = this;
    this.start = this.valueAt(progress);
    if (progress === 1) {
      this.toGo = this.velocity = 0;
      return;
    }
    const { cosine, sine, decay, frequency } = curve;
    this.toGo = toGo * cosine - slope * sine;
    this.velocity = decay * this.toGo + slope * cosine + toGo * frequency * frequency * sine;
  }

  /** Whether `goal`, which starts where this track now is, leads to the same end by the same way round. */
  leadsTo(goal: Track): boolean {
    const extraTurns = goal.from + goal.distance - (this.from + this.toGo);
    return (
      goal.to === this.to && Math.abs(extraTurns) < 1 + 1e-9 * (Math.abs(goal.from) + Math.abs(this.from))
    );
  }

  /** Takes the start and the end of `goal`, and keeps its velocity. */
  aimAt(goal: Track): void {
    this.start = goal.from;
    this.end = goal.to;
    this.toGo = goal.distance;
    this.restsAt = undefined;
  }
}

/** A spring has settled once it can no longer be further from its goal than this share of its amplitude. */
const SETTLED = 1e-5;

/**
 * The closed form of a damped spring, for one value of `bounce`. Its unit of time is the time that it takes to settle,
 * so time runs from 0 to 1 as in a tween. The offset from the goal at time `t` is
 *
 *     offset(0) * cosine(t) + slope * sine(t),   where slope = velocity(0) + decay * offset(0)
 */
export class SpringCurve {
  /** The time to settle, as a multiple of the spring's `duration`. */
  readonly settleTime: number;
  readonly decay: number;
  readonly frequency: number;
  /** `exp(-decay * t) * cos(frequency * t)`, for the time of the last `solve`. */
  cosine = 1;
  /** `exp(-decay * t) * sin(frequency * t) / frequency`, or its limit for a frequency of 0. */
  sine = 0;

  constructor(bounce: number) {
    const damping = 1 - bounce;
    const frequency = Math.sqrt(1 - damping * damping);
    // With time in radians of the undamped spring, and an amplitude of hypot(offset, velocity) = 1, the offset is at
    // most exp(-damping * t) * (1 + √2 * min(t, 1 / frequency)). This finds where that equals SETTLED.
    let radians = 0;
    for (let round = 0; round < 8; round++)
      radians = Math.log((1 + Math.SQRT2 * Math.min(radians, 1 / frequency)) / SETTLED) / damping;
    this.settleTime = radians / (2 * Math.PI);
    this.decay = damping * radians;
    this.frequency = frequency * radians;
  }

  /** Sets `cosine` and `sine`. The time is in a field for the reason given at `applyEasing`. */
  solve({ progress: time }: ProgressHolder): void {
    const { frequency } = this;
    const envelope = Math.exp(-this.decay * time);
    if (frequency === 0) {
      this.cosine = envelope;
      this.sine = envelope * time;
    } else {
      this.cosine = envelope * Math.cos(frequency * time);
      this.sine = (envelope * Math.sin(frequency * time)) / frequency;
    }
  }
}
