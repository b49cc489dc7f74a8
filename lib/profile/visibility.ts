import type { SlowestFrames } from './slowest-frames.js';

/** Once a timer has made the frames for this many milliseconds, the window counts as hidden, whatever it reports. */
const AWAY = 1000;

/** What made a frame: the display or the loop's own wait, or else a timer in a visible or a hidden window. */
export type FrameMaker = 'display' | 'timer' | 'hidden';

/** Follows whether anybody can see the frames. The late frames of a minimised window are no hitches. */
export class Visibility {
  /** Whether the window was hidden at either end of the latest frame. */
  hidden = false;
  /** Whether the display's frames have stopped, for too short a time to tell a stall from a minimised window. */
  inDoubt = false;

  readonly #slowest: SlowestFrames;
  #wasHidden = false;
  /** When a timer began to make the frames. `Infinity` while none does. */
  #timerSince = Infinity;

  constructor(slowest: SlowestFrames) {
    this.#slowest = slowest;
  }

  /** Call it when a frame ends at `time`. `maker` made the next one. */
  update(time: number, maker: FrameMaker): void {
    const isHidden = maker === 'hidden' || (maker === 'timer' && time - this.#timerSince > AWAY);
    this.hidden = isHidden || this.#wasHidden;
    this.#wasHidden = isHidden;
    if (maker === 'display' && this.inDoubt) this.#slowest.confirmSince(this.#timerSince);
    this.inDoubt = maker === 'timer' && !this.hidden;
    this.#timerSince = maker === 'display' ? Infinity : Math.min(this.#timerSince, time);
  }
}
