import { show } from '../checks/arguments.js';
import { now } from '../clock/global-clock.js';
import type { TimeSource } from '../clock/time-source.js';
import { SpanRing } from './span-ring.js';
import type { ZoneTotals } from './zone-totals.js';

export const MAX_DEPTH = 256;

/** One place on the stack. It is an object, because typed arrays need bounds checks and are slower here. */
class Level {
  totals: ZoneTotals | undefined = undefined;
  start = NaN;
  /** The total time of the spans that have ended directly inside this one. */
  childTime = 0;
}

/**
 * The zones that are open now. `begin` and `end` are the hot path: each reads the clock once and allocates nothing.
 *
 * Fields that the constructor sets and the hot path reads are `private` instead of `#`. Such a `#` field starts
 * as undefined, so V8 checks its type on every use. Those checks would be a large part of a zone's cost.
 */
export class ZoneStack {
  enabled = true;
  /** While true, an `end` without a `begin` is ignored. The `begin` may have been called while disabled. */
  ignoreUnmatchedEnd = false;
  depth = 0;
  /**
   * The first `ranCount` entries are the zones that ran in this frame. The array is never shortened, because V8
   * would then free its memory and allocate it again in every frame.
   */
  readonly ran: (ZoneTotals | undefined)[] = [];
  ranCount = 0;
  /** When the first zone of this frame began. */
  firstStart = Infinity;
  readonly spans: SpanRing;

  /** The outermost open zone is at index 1. Index 0 has no zone, and stands for the frame. */
  private readonly levels = Array.from({ length: MAX_DEPTH + 1 }, () => new Level());

  /** `source` is undefined for the global clock. Its `now` is called directly, so V8 inlines it and allocates no number. */
  constructor(
    private readonly source: TimeSource | undefined,
    spans: number,
  ) {
    this.spans = new SpanRing(spans);
  }

  /** The level of the innermost open zone. */
  get top(): Level {
    return this.levels[this.depth];
  }

  now(): number {
    return this.source === undefined ? now() : this.source.now();
  }

  begin(totals: ZoneTotals): void {
    if (this.depth === MAX_DEPTH) this.#throwTooDeep(totals);
    const level = this.levels[++this.depth];
    level.totals = totals;
    level.childTime = 0;
    totals.open++;
    level.start = this.now();
  }

  end(totals: ZoneTotals): void {
    // The clock is read first, because V8 must check each object again after a call into the addon.
    const end = this.now();
    const { depth, levels } = this;
    const level = levels[depth];
    if (level.totals !== totals) {
      this.#rejectUnmatchedEnd(totals);
      return;
    }
    const { start } = level;
    const time = end - start;
    if (!totals.listed) this.#addToRan(totals);
    totals.count++;
    totals.self += time - level.childTime;
    if (--totals.open === 0) totals.total += time;
    levels[depth - 1].childTime += time;
    this.depth = depth - 1;
    this.spans.push(totals.name, start, end);
  }

  /** Takes back the latest `begin`. No zone may have run since. */
  cancel(): void {
    (this.levels[this.depth--].totals as ZoneTotals).open--;
  }

  /** Ends zones, innermost first, until only `depth` zones are open. */
  unwind(depth: number): void {
    while (this.depth > depth) this.end(this.top.totals as ZoneTotals);
  }

  /**
   * Ends the zone that began at `depth`, and any zones left open inside it. Leaving a zone open is an error. That
   * error is returned instead of thrown, because the caller may already have a more useful error to throw.
   */
  endThrough(totals: ZoneTotals, depth: number): Error | undefined {
    if (this.depth <= depth || this.levels[depth + 1].totals !== totals) return undefined;
    const inner = this.depth > depth + 1 ? this.levels[depth + 2].totals : undefined;
    this.unwind(depth);
    return inner && new Error(`Zone ${show(inner.name)} was still open at the end of ${show(totals.name)}`);
  }

  /** Records a span that was never on the stack. No zone may be open. */
  add(totals: ZoneTotals, start: number, end: number, self: number): void {
    if (!totals.listed) this.#addToRan(totals);
    totals.count++;
    totals.total += end - start;
    totals.self += self;
    this.spans.push(totals.name, start, end);
  }

  /** Records the open zones up to `time` and restarts them there, so that no span crosses a frame boundary. */
  split(time: number): void {
    const { levels } = this;
    for (let depth = this.depth; depth > 0; depth--) {
      const level = levels[depth];
      const totals = level.totals as ZoneTotals;
      const elapsed = time - level.start;
      if (!totals.listed) this.#addToRan(totals);
      totals.self += elapsed - level.childTime;
      // A zone that is nested in itself counts once.
      if (levels.findIndex((outer) => outer.totals === totals) === depth) totals.total += elapsed;
      this.spans.push(totals.name, level.start, time);
      levels[depth - 1].childTime += elapsed;
      level.childTime = 0;
      level.start = time;
    }
    levels[0].childTime = 0;
  }

  /** Sets the totals of the current frame back to 0. */
  clearTotals(): void {
    for (let index = 0; index < this.ranCount; index++) {
      this.ran[index]?.clear();
      this.ran[index] = undefined;
    }
    this.ranCount = 0;
    this.firstStart = Infinity;
  }

  #addToRan(totals: ZoneTotals): void {
    if (this.ranCount === 0 && this.depth > 0) this.firstStart = this.levels[1].start;
    totals.listed = true;
    this.ran[this.ranCount++] = totals;
  }

  #throwTooDeep(totals: ZoneTotals): never {
    throw new RangeError(
      `Zone ${show(totals.name)} cannot begin inside ${MAX_DEPTH} others; does ${show(this.top.totals?.name)} lack an end()?`,
    );
  }

  #rejectUnmatchedEnd(totals: ZoneTotals): void {
    if (totals.open > 0)
      throw new Error(
        `Zone ${show(totals.name)} cannot end while ${show(this.top.totals?.name)} is open inside it`,
      );
    if (!this.ignoreUnmatchedEnd) throw new Error(`Zone ${show(totals.name)} has an end() without a begin()`);
  }
}
