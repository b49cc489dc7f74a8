import { frameSize } from '../determinism/frame.js';
import { historyTicks, type Rules } from '../wire/rules.js';

/** The latest frames, in a ring of fixed size. */
export class History {
  /** How many frames there have been, which is the number of the next tick. */
  end = 0;

  readonly #frameSize: number;
  readonly #capacity: number;
  readonly #ring: Uint8Array;

  constructor(rules: Rules) {
    this.#frameSize = frameSize(rules);
    this.#capacity = historyTicks(rules);
    this.#ring = new Uint8Array(this.#capacity * this.#frameSize);
  }

  push(frame: Uint8Array): void {
    this.#ring.set(frame, this.#offsetOf(this.end++));
  }

  /** Whether every frame from `tick` on is kept. */
  reaches(tick: number): boolean {
    return this.end - tick <= this.#capacity;
  }

  /** The frames from a `tick` that it reaches. */
  since(tick: number): Uint8Array {
    const frames = new Uint8Array((this.end - tick) * this.#frameSize);
    const start = this.#offsetOf(tick);
    const beforeWrap = this.#ring.subarray(start, start + frames.length);
    frames.set(beforeWrap);
    frames.set(this.#ring.subarray(0, frames.length - beforeWrap.length), beforeWrap.length);
    return frames;
  }

  #offsetOf(tick: number): number {
    return (tick % this.#capacity) * this.#frameSize;
  }
}
