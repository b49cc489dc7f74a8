// Times that are functions of local time: one runs at another speed, and one steers toward a target.
import { clamp, pushLimited } from '../base/numbers.js';
import { checkBetween, checkFinite } from '../checks/arguments.js';

const MAX_SPEED = 1e9;
/** Enough for a speed that is set in every frame, during a slow round trip. */
const MAX_CHANGES = 256;

export function checkSpeed(speed: number): number {
  return checkBetween('speed', speed, 0, MAX_SPEED) + 0;
}

/** A time in milliseconds. The limit keeps every sum and difference of times finite. */
export function checkTime(name: string, value: unknown): number {
  return checkBetween(name, checkFinite(name, value), -Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
}

interface Change {
  readonly local: number;
  readonly time: number;
  readonly speed: number;
}

/** Local time that runs at the other clock's speed. The other clock's offset from it stays the same in a pause. */
export class ScaledTime {
  readonly #changes: Change[] = [{ local: 0, time: 0, speed: 1 }];

  get speed(): number {
    return this.#changes[this.#changes.length - 1].speed;
  }

  at(local: number): number {
    const change = this.#changeBefore(local);
    return change.time + (local - change.local) * change.speed;
  }

  speedAt(local: number): number {
    return this.#changeBefore(local).speed;
  }

  setSpeed(local: number, speed: number): void {
    if (speed !== this.speed) pushLimited(this.#changes, { local, time: this.at(local), speed }, MAX_CHANGES);
  }

  #changeBefore(local: number): Change {
    let index = this.#changes.length - 1;
    while (index > 0 && this.#changes[index].local > local) index--;
    return this.#changes[index];
  }
}

/** How much faster or slower than local time it may run, as a fraction. Players do not notice this much. */
const MAX_SLEW = 0.05;
/** Milliseconds. Even a small error takes this long to correct, so that noise barely changes the speed. */
const MIN_SLEW_TIME = 250;

/**
 * A time that reaches its target by running slightly fast or slow. It is a function of local time, so it does
 * not depend on how often it is read.
 */
export class SlewedTime {
  /** The local time of the last change of course. */
  #since = 0;
  /** This time at `#since`. */
  #start = 0;
  #drift = 0;
  /** The milliseconds to gain, and the local milliseconds over which to gain them. */
  #error = 0;
  #slewTime = MIN_SLEW_TIME;

  at(local: number): number {
    const elapsed = local - this.#since;
    return this.#start + (elapsed * (1 + this.#drift) + this.#error * Math.min(elapsed / this.#slewTime, 1));
  }

  /** Heads for a clock that reads `target` at `local`, and gains `drift` milliseconds in each millisecond. */
  steer(local: number, target: number, drift: number = 0): void {
    this.jump(local, this.at(local));
    this.#drift = clamp(drift, -MAX_SLEW / 2, MAX_SLEW / 2);
    this.#error = target - this.#start;
    const spareSpeed = MAX_SLEW - Math.sign(this.#error) * this.#drift;
    this.#slewTime = Math.max(Math.abs(this.#error) / spareSpeed, MIN_SLEW_TIME);
  }

  /** Reads `time` at `local`, and runs on from there. */
  jump(local: number, time: number): void {
    this.#since = local;
    this.#start = time;
    this.#error = 0;
  }
}
