// All times here are in milliseconds.

/** How many frames' work is remembered. With fewer, spikes that come every few seconds would each cost a frame. */
const WINDOW = 256;
/** The lead allows for work that is this much longer than the longest remembered, as a factor and then as a time. */
const WORK_FACTOR = 1.1;
const WORK_SLACK = 0.25;
const MARGIN_STEP = 0.5;
/**
 * The margin shrinks by this much in the frame after a miss. It shrinks slowly, because too small a margin costs
 * another miss.
 */
const FIRST_SHRINK = 0.0003;
/**
 * Each frame without a miss shrinks the margin a little faster, so that a large margin does not outlast its cause for
 * long.
 */
const SHRINK_GROWTH = 1.0005;

/** Learns how long before its deadline a frame must start, for its work to end in time. */
export class Lead {
  /**
   * The part of the lead that is for other delays, such as late wake-ups or a compositor that needs the frame early.
   */
  margin = 0;

  readonly #works = new Float64Array(WINDOW);
  /** The part of the lead that is for the work. */
  #forWork = WORK_SLACK;
  /** Whether the latest frame started on time, and its work took no longer than expected. */
  #wentAsPlanned = false;
  #next = 0;
  #longest = 0;
  #shrink = FIRST_SHRINK;

  get value(): number {
    return this.#forWork + this.margin;
  }

  recordWork(work: number, startedOnTime: boolean): void {
    this.#wentAsPlanned = startedOnTime && work <= this.#forWork;
    const forgotten = this.#works[this.#next];
    this.#works[this.#next] = work;
    this.#next = (this.#next + 1) % WINDOW;
    if (work >= this.#longest) this.#longest = work;
    else if (forgotten === this.#longest) this.#longest = Math.max(...this.#works);
    this.#forWork = this.#longest * WORK_FACTOR + WORK_SLACK;
    this.margin = Math.max(this.margin - this.#shrink, 0);
    this.#shrink *= SHRINK_GROWTH;
  }

  /** Records that the latest frame missed its deadline. If its work does not explain that, the margin was too small. */
  recordMiss(): void {
    if (!this.#wentAsPlanned) return;
    this.margin += MARGIN_STEP;
    this.#shrink = FIRST_SHRINK;
  }
}
