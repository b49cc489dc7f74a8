const SAMPLES = 64;
/** One sample is forgotten each time this many sleeps have been too short to measure. */
const SKIPS_PER_SAMPLE = 16;
/** A wake-up this many times later than the median has waited for another thread, and not for the timer. */
const PREEMPTED = 6;
/**
 * The estimate of the median moves toward each sample by this factor. It settles where half of the samples are above
 * it.
 */
const MEDIAN_STEP = 1.1;
const MIN_MEDIAN = 0.005;
/**
 * The margin is the third worst sample plus headroom. The headroom is this share of the gap from the median to that
 * sample.
 */
const HEADROOM = 0.8;
/** Subtracted from the headroom, because an error this small is not worth a longer spin in every frame. */
const HARMLESS = 0.04;

/** Learns how late one kind of wake-up is, from the latest 64. Times are in milliseconds. */
export class WakeLatency {
  /** How much lateness to allow for. It covers about 97 wake-ups in 100. */
  margin: number;
  median: number;

  private readonly samples = new Float64Array(SAMPLES);
  private thirdWorst: number;
  private next = 0;
  private skips = 0;

  /** `least` is the smallest margin. Lateness up to `ordinary` is always blamed on the timer, not on a busy core. */
  constructor(
    guess: number,
    private readonly least: number,
    private readonly ordinary: number,
  ) {
    this.margin = this.median = this.thirdWorst = guess;
    // Three copies keep the guess in force until a quarter of the samples are real.
    this.samples.fill(guess, SAMPLES / 4, SAMPLES / 4 + 3);
  }

  record(lateness: number): void {
    const median = this.median;
    this.median = Math.max(lateness > median ? median * MEDIAN_STEP : median / MEDIAN_STEP, MIN_MEDIAN);
    // Ignore a wait for a busy core. A wider margin means more spinning, and the OS would then make the thread wait
    // longer.
    if (lateness > this.ordinary && lateness > median * PREEMPTED) return;
    const replaced = this.samples[this.next];
    this.samples[this.next] = lateness;
    this.next = (this.next + 1) % SAMPLES;
    if (lateness > this.thirdWorst || replaced >= this.thirdWorst)
      this.thirdWorst = Math.max(this.samples.toSorted()[SAMPLES - 3], 0);
    // Lateness within one tick of the timer has a fixed bound, so it needs no headroom.
    const gap = this.thirdWorst - Math.max(this.median, this.least);
    const headroom = Math.max(gap * HEADROOM - HARMLESS, 0);
    this.margin = Math.max(this.thirdWorst + headroom, this.least);
  }

  /**
   * Notes that the margin left no time to sleep. Without this, a margin that grew under load would never
   * shrink, because no sleep would be long enough to measure.
   */
  skip(): void {
    if (++this.skips % SKIPS_PER_SAMPLE === 0) this.record(0);
  }
}
