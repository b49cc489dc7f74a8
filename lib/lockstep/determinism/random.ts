import { badType, checkInteger } from '../../checks/arguments.js';
import { rotateLeft } from '../bytes.js';

const SPAN = 2 ** 32;
const MAX = Number.MAX_SAFE_INTEGER;

/**
 * The state of a `Random`: four whole numbers from 0 to 2^32 − 1, not all 0. Every later release can load it.
 */
export type RandomState = [number, number, number, number];

/**
 * A seeded random number generator that gives the same numbers on every machine and in every release. It is
 * `xoshiro128**` 1.1, seeded through SplitMix64. Do not use it for secrets.
 *
 * @example
 * const random = new Random(42);
 * const saved = random.state;
 * const roll = random.int(1, 6);
 * random.state = saved; // The next roll is the same again.
 */
export class Random {
  readonly #words = new Int32Array(4);

  /** Throws a `TypeError` or `RangeError` unless `seed` is a safe integer. */
  constructor(seed: number) {
    const start = BigInt(checkInteger('seed', seed, -MAX, MAX));
    for (const half of [0, 1]) {
      const mixed = splitMix64(start, BigInt(half + 1));
      this.#words[2 * half] = Number(mixed & 0xffffffffn);
      this.#words[2 * half + 1] = Number(mixed >> 32n);
    }
  }

  /**
   * Returns a generator that continues from `state`. Throws a `TypeError` or `RangeError` for a bad state.
   */
  static fromState(state: ArrayLike<number>): Random {
    const random = new Random(0);
    random.state = state;
    return random;
  }

  /**
   * A copy of the state. Read it in `save()` and set it in `load()`. Setting a bad state throws a `TypeError`
   * or `RangeError`.
   */
  get state(): RandomState {
    const words = this.#words;
    return [words[0] >>> 0, words[1] >>> 0, words[2] >>> 0, words[3] >>> 0];
  }

  set state(state: ArrayLike<number>) {
    if (typeof state !== 'object' || state?.length !== 4) badType('state', 'four numbers', state);
    const words = Array.from(state, (word, index) => checkInteger(`state[${index}]`, word, 0, SPAN - 1));
    if (words.every((word) => word === 0)) throw new RangeError('state must not be all zeros');
    this.#words.set(words);
  }

  /** A whole number from 0 to 2^32 − 1. */
  nextUint32(): number {
    const words = this.#words;
    const result = Math.imul(rotateLeft(Math.imul(words[1], 5), 7), 9);
    const shifted = words[1] << 9;
    words[2] ^= words[0];
    words[3] ^= words[1];
    words[1] ^= words[2];
    words[0] ^= words[3];
    words[2] ^= shifted;
    words[3] = rotateLeft(words[3], 11);
    return result >>> 0;
  }

  /**
   * A whole number from `min` to `max`, both included, without bias. Throws a `TypeError` or `RangeError`
   * unless both are safe integers, `min` is at most `max`, and the range has at most 2^32 values.
   */
  int(min: number, max: number): number {
    checkInteger('min', min, -MAX, MAX);
    const count = checkInteger('max', max, min, Math.min(min + (SPAN - 1), MAX)) - min + 1;
    const fairBelow = SPAN - (SPAN % count);
    let draw = this.nextUint32();
    while (draw >= fairBelow) draw = this.nextUint32();
    return min + (draw % count);
  }
}

/** The `nth` output of SplitMix64, which turns similar seeds into unrelated states. */
function splitMix64(seed: bigint, nth: bigint): bigint {
  let value = BigInt.asUintN(64, seed + nth * 0x9e3779b97f4a7c15n);
  value = BigInt.asUintN(64, (value ^ (value >> 30n)) * 0xbf58476d1ce4e5b9n);
  value = BigInt.asUintN(64, (value ^ (value >> 27n)) * 0x94d049bb133111ebn);
  return value ^ (value >> 31n);
}
