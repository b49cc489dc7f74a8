import type { TimeSource } from '../clock/time-source.js';
import type { Display } from '../platform/display.js';

/** After this many milliseconds with no animation frame, a timer takes over. Displays are never that slow. */
const STALL = 100;
/** The longest wait that is made up frame by frame. Chromium wakes a hidden page's timers once a second. */
const MAX_BACKLOG_HIDDEN = 2500;
const MAX_BACKLOG_VISIBLE = 2 * STALL;

/** What is driven. */
export interface Driven {
  /** Milliseconds between frames while there are no animation frames. */
  period(): number;
  tick(timestamp: number): void;
}

/**
 * Ticks on each animation frame, and on a timer whenever they stop, all on one run of timestamps. It goes by
 * the frames and not by `visibilitychange`, which Electron does not send when background throttling is off.
 */
export class AnimationFrames {
  readonly #display: Display;
  readonly #source: TimeSource;
  readonly #driven: Driven;
  readonly #signal: AbortSignal;
  /** The last timestamp, and the source's time that it stands for. */
  #timestamp: number | undefined;
  #time: number;
  /** Added to an animation frame's timestamp to put it on the run, which a timer may have begun. */
  #offset: number | undefined;
  #stalled = false;
  #wasHidden = false;

  constructor(display: Display, source: TimeSource, driven: Driven, signal: AbortSignal) {
    this.#display = display;
    this.#source = source;
    this.#driven = driven;
    this.#signal = signal;
    this.#time = source.now();
  }

  /** Resolves when the signal aborts, and rejects if a tick throws, whereupon the caller aborts it. */
  run(): Promise<void> {
    return new Promise((resolve, reject) => {
      const onFrame = (timestamp: number): void => {
        request = this.#display.request(onFrame);
        try {
          this.#onFrame(timestamp);
        } catch (error) {
          reject(error);
        }
      };
      let request = this.#display.request(onFrame);
      this.#signal.addEventListener('abort', () => this.#display.cancel(request), { once: true });
      this.#watch().then(resolve, (error) => (error === this.#signal.reason ? resolve() : reject(error)));
    });
  }

  #onFrame(frameTimestamp: number): void {
    if (this.#stalled) this.#catchUp();
    this.#stalled = this.#wasHidden = false;
    const time = this.#source.now();
    this.#offset ??= this.#timestamp === undefined ? 0 : this.#timestamp + time - this.#time - frameTimestamp;
    this.#tick(Math.max(frameTimestamp + this.#offset, this.#timestamp ?? -Infinity), time);
  }

  async #watch(): Promise<void> {
    const options = { signal: this.#signal, maxSpin: 0 };
    for (;;) {
      const last = this.#time;
      await this.#source.sleepUntil(last + (this.#stalled ? this.#driven.period() : STALL), options);
      if (this.#time !== last) continue;
      this.#stalled = true;
      this.#catchUp();
    }
  }

  /** Runs the frames that have fallen due since the last. After a longer gap it runs one, which the loop treats as a gap. */
  #catchUp(): void {
    const now = this.#source.now();
    const period = this.#driven.period();
    this.#wasHidden ||= this.#display.hidden;
    const maxBacklog = period + (this.#wasHidden ? MAX_BACKLOG_HIDDEN : MAX_BACKLOG_VISIBLE);
    if (this.#timestamp === undefined || now - this.#time > maxBacklog) {
      this.#tick((this.#timestamp ?? 0) + now - this.#time, now);
    }
    while (this.#time + period <= now && !this.#signal.aborted)
      this.#tick((this.#timestamp ?? 0) + period, this.#time + period);
  }

  #tick(timestamp: number, time: number): void {
    this.#timestamp = timestamp;
    this.#time = time;
    if (!this.#signal.aborted) this.#driven.tick(timestamp);
  }
}
