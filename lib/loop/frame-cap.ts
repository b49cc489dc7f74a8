import type { FrameMaker } from '../profile/slowest-frames.js';
import { type FrameRecord, newFrame } from './frame.js';
import { DEFAULT_FPS, originSlot, refreshesIn, type Slot, slotAfter } from './frame-grid.js';
import { RefreshRate } from './refresh-rate.js';

/** How many milliseconds before its slot a timestamp may pass, to absorb a display's jitter. */
const EARLY = 1;
/** If timestamps are more than this many milliseconds apart, the game is slow, not the display. */
const SLOWEST_REFRESH = 21;
/** The share of a phase error that one frame corrects. More would copy the jitter. */
const PHASE_GAIN = 0.25;
/** After a timer has made the frames for this many milliseconds, the display's frames count as stopped, and not as missed. */
const AWAY = 1000;

/** Chooses which timestamps of another loop, such as animation frames, get a frame. It follows their phase. */
export class FrameCap {
  /** Whether the cap chose when the latest frame began. False if a slow game or a slow display delayed the frame. */
  paced = false;
  readonly display = new RefreshRate();

  /** The latest frame's slot and time. */
  #slot: Slot | undefined;
  #time = 0;
  /** The latest timestamp, and the latest that came from the display. */
  #timestamp = 0;
  #refreshedAt: number | undefined;
  #turnedAway = false;

  /** Makes the next timestamp begin a new grid. */
  reset(): void {
    this.#slot = this.#refreshedAt = undefined;
  }

  /** A frame, if `timestamp` has reached a new slot. Only every `stride`th slot is usable. */
  frameAt(timestamp: number, kind: FrameMaker, fps: number, stride: number): FrameRecord | undefined {
    // Timestamps that go back must have a new origin.
    if (timestamp < this.#timestamp - EARLY) this.reset();
    const last = this.#slot;
    const missedRefreshes = this.#countRefreshes(timestamp, kind, fps);
    this.#timestamp = timestamp;
    this.paced = false;
    const slot =
      last === undefined || fps === Infinity
        ? originSlot(timestamp, fps, missedRefreshes)
        : this.#nextSlot(last, fps, stride, missedRefreshes);
    if (slot === undefined) return undefined;

    const delta = last === undefined ? 0 : Math.max(timestamp - this.#time, 0);
    const time = last === undefined || delta > 0 ? timestamp : this.#time;
    this.#slot = slot;
    this.#time = time;
    return newFrame(slot.deadline, time, time, delta, time - slot.deadline, slot.missed);
  }

  /** Takes note of a timestamp, and returns how many of the display's frames failed to come before it. */
  #countRefreshes(timestamp: number, kind: FrameMaker, fps: number): number {
    const { display } = this;
    const interval = timestamp - (this.#refreshedAt ?? timestamp);
    if (kind !== 'display') {
      if (kind === 'hidden' || interval > AWAY) this.#refreshedAt = undefined;
      return 0;
    }
    // A cap takes any irregular timestamps for a 60 Hz display. With no cap, only a steady display can miss a frame.
    const assumed =
      display.period > 0 && display.period < SLOWEST_REFRESH ? display.period : 1000 / DEFAULT_FPS;
    const refresh = fps < Infinity ? assumed : (display.steadyPeriod ?? Infinity);
    this.#refreshedAt = timestamp;
    if (interval > 0) display.record(interval);
    return Math.max(Math.round(interval / refresh) - 1, 0);
  }

  #nextSlot(from: Slot, fps: number, stride: number, missedRefreshes: number): Slot | undefined {
    const timestamp = this.#timestamp;
    const last = from.fps === fps ? from : originSlot(from.deadline, fps);
    const period = (stride * 1000) / fps;
    const early = Math.min(EARLY, period / 2);
    const steps = Math.floor((timestamp + early - last.deadline) / period);
    const waited = this.#turnedAway;
    this.#turnedAway = steps < 1;
    if (steps < 1) return undefined;

    // A slot counts as missed only if a refresh was missed too. The display may be slower than the cap.
    const slot = slotAfter(last, steps, stride, Math.min(steps - 1, missedRefreshes));
    this.paced = steps === 1 && (waited || timestamp - slot.deadline <= early);
    const refresh = this.display.period;
    const refreshes = refreshesIn(period, refresh);
    // Do not follow the phase of a very fast display. Several of its timestamps fit in the early allowance, and
    // following the first would move the grid earlier in every frame.
    if (refreshes === 0 || refresh < 2 * early) return slot;
    // Add the difference in rate in full. `PHASE_GAIN` alone would leave a constant phase error.
    const shift = (timestamp - slot.deadline) * PHASE_GAIN + refreshes * refresh - period;
    return { ...slot, origin: slot.origin + shift, deadline: slot.deadline + shift };
  }
}
