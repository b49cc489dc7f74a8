import type { TimeSource } from '../../clock/time-source.js';

/** Of a longer gap between updates only this many milliseconds count, so a suspend is no burst of ticks. */
const MAX_GAP = 1000;
/** In ticks. Keeps due times clear of the frames of a loop in step with the room, whose jitter would show. */
const HEAD_START = 1 / 8;

/** A room's time, in ticks since the start. */
export class TickClock {
  readonly #source: TimeSource;
  readonly #period: number;
  #updatedAt: number;
  #origin: number | undefined;

  constructor(source: TimeSource, hz: number) {
    this.#source = source;
    this.#period = 1000 / hz;
    this.#updatedAt = source.now();
  }

  get started(): boolean {
    return this.#origin !== undefined;
  }

  /** 0 before the start. Tick n is made once this reaches n + 1. */
  get position(): number {
    if (this.#origin === undefined) return 0;
    return (Math.min(this.#source.now(), this.#updatedAt + MAX_GAP) - this.#origin) / this.#period;
  }

  start(): void {
    this.#origin = this.#updatedAt - HEAD_START * this.#period;
  }

  /** Returns the milliseconds that count since the last update. */
  update(): number {
    const now = this.#source.now();
    const gap = now - this.#updatedAt;
    this.#updatedAt = now;
    if (gap > MAX_GAP && this.#origin !== undefined) this.#origin += gap - MAX_GAP;
    return Math.min(gap, MAX_GAP);
  }
}
