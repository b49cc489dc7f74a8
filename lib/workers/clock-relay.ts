import { now } from '../clock/global-clock.js';
import type { ClockState } from '../game-clock/clock-state.js';
import { Listener } from '../game-clock/task.js';
import { Control, wakeThread } from './control-block.js';
import { sharedFloats, sharedInts } from './shared-data.js';
import { type SharedSlots, sharedSlots, TripleBuffer } from './triple-buffer.js';

/** What a thread needs to follow a clock. */
export interface RelayedClock {
  /**
   * A reading has three numbers: how far the clock has moved forward since the relay began (its travel), the real
   * time at which it was read, and its milliseconds for each real millisecond.
   */
  readonly readings: SharedSlots<Float64Array>;
  /** The thread is woken after each reading. */
  readonly control: Int32Array;
}

/** Makes the shared memory for one `ClockRelay`. */
export function relayedClock(): RelayedClock {
  return { readings: sharedSlots(() => sharedFloats(3)), control: sharedInts(Control.Length) };
}

/** Sends a clock's time and speed to another thread, each time the clock's tree advances. */
export class ClockRelay extends Listener<object | undefined> {
  /** The clock's time at a travel of 0. A rewind lowers it, because the other thread cannot go back. */
  origin: number;

  private readonly readings = new TripleBuffer(this.shared.readings, 'writer');
  private lastTime: number;
  private lastRate = 0;

  constructor(
    clock: ClockState,
    private readonly shared: RelayedClock,
    onMove: () => void,
  ) {
    super(clock, clock.tree.afterMove, onMove);
    this.origin = this.lastTime = clock.now;
  }

  override run(): void {
    const time = this.clock.now;
    const rate = this.clock.speed;
    // While the clock stands still, the thread is left asleep.
    if (time !== this.lastTime || rate !== this.lastRate) {
      this.origin -= Math.max(this.lastTime - time, 0);
      this.lastTime = time;
      this.lastRate = rate;
      this.readings.slot.set([time - this.origin, now(), rate]);
      this.readings.publish();
      wakeThread(this.shared.control);
    }
    super.run(undefined);
  }

  override timeJumped(ms: number): void {
    this.origin += ms;
    this.lastTime += ms;
  }
}
