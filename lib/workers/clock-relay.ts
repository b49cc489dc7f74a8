import { now } from '../clock/global-clock.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { Listener } from '../game-clock/task.js';
import { Control, wakeThread } from './control-block.js';
import { sharedInts } from './shared-data.js';
import { type SharedSlots, sharedSlots, TripleBuffer } from './triple-buffer.js';

/** The cells of one reading of a game clock. */
export const enum Reading {
  /** How far it has moved forward since the relay began. */
  Travel,
  /** The real time at which it was read. */
  At,
  /** Its milliseconds for each real one. */
  Rate,
  Length,
}

/** What a thread needs to follow a clock. */
export interface RelayedClock {
  readonly readings: SharedSlots<Float64Array>;
  /** The thread is woken after each reading. */
  readonly control: Int32Array;
}

/** Makes the shared memory for one `ClockRelay`. */
export function relayedClock(): RelayedClock {
  const readings = sharedSlots(() => new Float64Array(new SharedArrayBuffer(8 * Reading.Length)));
  return { readings, control: sharedInts(Control.Length) };
}

/** Tells another thread where a clock stands and how fast it goes, each time its tree moves. */
export class ClockRelay extends Listener<object | undefined> {
  /** The clock's time at a travel of 0. A rewind lowers it, because the other thread cannot go back. */
  origin: number;

  readonly #control: Int32Array;
  readonly #readings: TripleBuffer<Float64Array>;
  readonly #onDispose: () => void;
  #time: number;
  #rate = 0;

  constructor(
    clock: ClockState,
    { readings, control }: RelayedClock,
    onMove: () => void,
    onDispose: () => void,
  ) {
    super(clock, clock.tree.afterMove, onMove);
    this.origin = this.#time = clock.now;
    this.#control = control;
    this.#readings = new TripleBuffer(readings, 'writer');
    this.#onDispose = onDispose;
  }

  override run(): void {
    const time = this.clock.now;
    const rate = this.clock.speed;
    // While the clock stands still, the thread is left asleep.
    if (time !== this.#time || rate !== this.#rate) {
      this.origin -= Math.max(this.#time - time, 0);
      this.#time = time;
      this.#rate = rate;
      const reading = this.#readings.slot;
      reading[Reading.Travel] = time - this.origin;
      reading[Reading.At] = now();
      reading[Reading.Rate] = rate;
      this.#readings.publish();
      wakeThread(this.#control);
    }
    super.run(undefined);
  }

  override timeJumped(ms: number): void {
    this.origin += ms;
    this.#time += ms;
  }

  override drop(disposing: boolean): void {
    if (disposing) this.#onDispose();
  }
}
