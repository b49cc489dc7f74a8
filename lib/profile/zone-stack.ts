import { show } from '../checks/arguments.js';
import { globalClock, now } from '../clock/global-clock.js';
import type { TimeSource } from '../clock/time-source.js';
import { SpanRing } from './span-ring.js';
import type { Tally } from './tally.js';

const MAX_DEPTH = 256;

/**
 * The open zones. `begin` and `end` are the hot path: one clock read each, and no allocation. Fields on that
 * path which a constructor sets are `private`, not `#`: those begin as undefined, so V8 checks their type at
 * each use, which cost a quarter of what a zone adds to its clock reads.
 */
export class ZoneStack {
  enabled = true;
  /** While true, an `end` without a `begin` passes: the `begin` may have come while disabled. */
  lenient = false;
  depth = 0;
  /** The zones that ran in this frame are the first `ranCount`. Cutting the array would free its store each frame. */
  readonly ran: (Tally | undefined)[] = [];
  ranCount = 0;
  /** When the first zone of this frame began. */
  firstStart = Infinity;
  readonly spans: SpanRing;

  /** Undefined for the global clock, whose `now` is called directly so that it is inlined and its result never boxed. */
  private readonly source: TimeSource | undefined;
  readonly #open = new Array<Tally | undefined>(MAX_DEPTH).fill(undefined);
  readonly #starts = new Float64Array(MAX_DEPTH);
  /** For each depth, the time of the spans that have ended there since their parent began. */
  readonly #inner = new Float64Array(MAX_DEPTH + 1);

  constructor(source: TimeSource, spans: number) {
    this.source = source === globalClock ? undefined : source;
    this.spans = new SpanRing(spans);
  }

  /** The innermost open zone. */
  get top(): Tally | undefined {
    return this.depth === 0 ? undefined : this.#open[this.depth - 1];
  }

  /** A running sum of the time of the zones that end at the present depth. */
  get innerTime(): number {
    return this.#inner[this.depth];
  }

  now(): number {
    return this.source === undefined ? now() : this.source.now();
  }

  begin(tally: Tally): void {
    const depth = this.depth;
    if (depth === MAX_DEPTH) this.#tooDeep(tally);
    this.#open[depth] = tally;
    this.#inner[depth + 1] = 0;
    this.depth = depth + 1;
    tally.open++;
    this.#starts[depth] = this.now();
  }

  end(tally: Tally): void {
    const depth = this.depth - 1;
    if (depth < 0 || this.#open[depth] !== tally) {
      this.#unbalanced(tally);
      return;
    }
    const end = this.now();
    const start = this.#starts[depth];
    const time = end - start;
    if (!tally.listed) this.#list(tally);
    tally.count++;
    tally.self += time - this.#inner[depth + 1];
    if (--tally.open === 0) tally.total += time;
    this.#inner[depth] += time;
    this.depth = depth;
    this.spans.push(tally.name, start, end);
  }

  /** Ends every zone above `depth`. */
  unwind(depth: number): void {
    while (this.depth > depth) this.end(this.top as Tally);
  }

  /**
   * Ends `tally`, which began at `depth`, and whatever was left open inside it. Returns the error for that, as
   * the caller may have a better one to throw.
   */
  leave(tally: Tally, depth: number): Error | undefined {
    if (this.depth <= depth || this.#open[depth] !== tally) return undefined;
    const inner = this.depth > depth + 1 ? this.#open[depth + 1] : undefined;
    this.unwind(depth);
    return inner && new Error(`Zone ${show(inner.name)} was still open at the end of ${show(tally.name)}`);
  }

  /** Books a span that was never on the stack. */
  add(tally: Tally, start: number, end: number, self: number): void {
    if (!tally.listed) this.#list(tally);
    tally.count++;
    tally.total += end - start;
    tally.self += self;
    this.#inner[this.depth] += self;
    this.spans.push(tally.name, start, end);
  }

  /** Books the open zones up to `time`, and lets them go on from there. So no span crosses a frame's edge. */
  split(time: number): void {
    for (let depth = this.depth - 1; depth >= 0; depth--) {
      const tally = this.#open[depth] as Tally;
      const elapsed = time - this.#starts[depth];
      if (!tally.listed) this.#list(tally);
      tally.self += elapsed - this.#inner[depth + 1];
      if (this.#open.indexOf(tally) === depth) tally.total += elapsed;
      this.spans.push(tally.name, this.#starts[depth], time);
      this.#inner[depth] += elapsed;
      this.#inner[depth + 1] = 0;
      this.#starts[depth] = time;
    }
    this.#inner[0] = 0;
  }

  /** Zeroes the sums of this frame. */
  clearSums(): void {
    for (let index = 0; index < this.ranCount; index++) {
      this.ran[index]?.clear();
      this.ran[index] = undefined;
    }
    this.ranCount = 0;
    this.firstStart = Infinity;
  }

  #list(tally: Tally): void {
    if (this.ranCount === 0 && this.depth > 0) this.firstStart = this.#starts[0];
    tally.listed = true;
    this.ran[this.ranCount++] = tally;
  }

  #tooDeep(tally: Tally): never {
    throw new RangeError(
      `Zone ${show(tally.name)} cannot begin inside ${MAX_DEPTH} others; does ${show(this.top?.name)} lack an end()?`,
    );
  }

  #unbalanced(tally: Tally): void {
    if (tally.open > 0)
      throw new Error(`Zone ${show(tally.name)} cannot end while ${show(this.top?.name)} is open inside it`);
    if (!this.lenient) throw new Error(`Zone ${show(tally.name)} has an end() without a begin()`);
  }
}
