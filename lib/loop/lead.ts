// All times here are in milliseconds.

/** How many frames' work is remembered. With fewer, spikes that come every few seconds would each cost a frame. */
const WINDOW = 256;
/** Work that is this many times the longest remembered is a spike. */
const SPIKE = 1.5;
/** A spike raises the lead only for this many frames, unless a similar one came within the last `SPIKE_MEMORY` frames. */
const SPIKE_LIFE = 24;
const SPIKE_MEMORY = 1024;
/** The lead allows for work that is this much longer than the longest remembered, as a factor and then as a time. */
const WORK_FACTOR = 1.1;
const WORK_SLACK = 0.25;

const MARGIN_STEP = 0.5;
/** The margin shrinks by this much in the frame after a miss. That is slow, because too small a margin costs another miss. */
const FIRST_SHRINK = 0.0003;
/** Each frame without a miss shrinks the margin a little faster, so that a large margin does not outlast its cause for long. */
const SHRINK_GROWTH = 1.0005;
/** Misses within this many frames of each other show that the margin is too small. */
const CLOSE_MISSES = 16;
/** If this many steps in a row have not stopped misses that are far apart, the steps are taken back. */
const USELESS_STEPS = 4;

/** Learns how long before its deadline a frame must start, for its work to end in time. */
export class Lead {
  /** The part of the lead that is for other delays than the work, such as a compositor that needs the frame early. */
  margin = 0;

  readonly #works = new Float64Array(WINDOW);
  #frame = 0;
  #longest = 0;
  #spike = { work: 0, frame: -Infinity };
  /** The part of the lead that is for the work. */
  #forWork = WORK_SLACK;
  /** Whether the latest frame started on time, and its work took no longer than expected. */
  #wentAsPlanned = false;
  #shrink = FIRST_SHRINK;
  /** The latest miss, and the margin that it happened with. */
  #miss = { frame: -Infinity, margin: 0 };
  /** The margin that close misses have shown to be needed, and how many steps since then have not helped. */
  #provenMargin = 0;
  #uselessSteps = 0;

  get value(): number {
    return this.#forWork + this.margin;
  }

  /** `period` is the time between two frames. No lead can cover longer work, so such work is soon forgotten. */
  recordWork(work: number, period: number, startedOnTime: boolean): void {
    const frame = ++this.#frame;
    const spike = this.#spike;
    const isSpike = work > this.#longest * SPIKE || work > period;
    const recurs = frame - spike.frame < SPIKE_MEMORY && work <= Math.min(spike.work * SPIKE, period);
    this.#wentAsPlanned = startedOnTime && work <= this.#forWork;
    if (isSpike && !recurs) this.#spike = { work, frame };
    this.#remember(isSpike && !recurs ? 0 : work);
    const recent = frame - this.#spike.frame < SPIKE_LIFE ? this.#spike.work : 0;
    this.#forWork = Math.max(this.#longest, recent) * WORK_FACTOR + WORK_SLACK;
    this.margin = Math.max(this.margin - this.#shrink, 0);
    this.#shrink *= SHRINK_GROWTH;
  }

  /** Records that the latest frame missed its deadline. If its work does not explain that, the margin may be too small. */
  recordMiss(): void {
    if (!this.#wentAsPlanned) return;
    const { margin } = this;
    const isClose = this.#frame - this.#miss.frame <= CLOSE_MISSES;
    this.#provenMargin = isClose ? margin + MARGIN_STEP : Math.min(this.#provenMargin, margin);
    this.#uselessSteps = isClose || margin <= this.#miss.margin ? 0 : this.#uselessSteps + 1;
    this.margin = this.#uselessSteps < USELESS_STEPS ? margin + MARGIN_STEP : this.#provenMargin;
    this.#miss = { frame: this.#frame, margin };
    this.#shrink = FIRST_SHRINK;
  }

  #remember(work: number): void {
    const index = this.#frame % WINDOW;
    const forgotten = this.#works[index];
    this.#works[index] = work;
    if (work >= this.#longest) this.#longest = work;
    else if (forgotten === this.#longest) this.#longest = Math.max(...this.#works);
  }
}
