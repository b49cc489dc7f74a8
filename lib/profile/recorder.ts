import { globalClock, now } from '../clock/global-clock.js';
import type { TimeSource } from '../clock/time-source.js';
import { type CollectionListener, type CollectionWatch, watchCollections } from '../platform/collections.js';
import { FrameRing } from './frame-ring.js';
import { beginsIn, Slowest } from './slowest.js';
import { type Span, SpanRing } from './span-ring.js';
import type { Tally, ZoneTime } from './tally.js';
import { ZoneStack } from './zone-stack.js';

const MAX_COLLECTIONS = 4096;
/** A nanosecond, so that a zone that takes exactly its budget on a `ManualClock` is not over it. */
const ROUNDING = 1e-6;

/** A zone that took longer in one frame than its budget. Times are in milliseconds. */
export interface OverBudget {
  readonly name: string;
  /** The zone's total in that frame. */
  readonly time: number;
  readonly budget: number;
  /** The frame's index. */
  readonly frame: number;
}

export interface Capacities {
  readonly frames: number;
  readonly spans: number;
  readonly slowest: number;
}

/** Cuts what the stack measures into frames, and holds all that a profiler remembers. */
export class Recorder implements CollectionListener {
  readonly stack: ZoneStack;
  readonly frames: FrameRing;
  readonly slowest: Slowest;
  /** Budgets exceeded that listeners have yet to hear of. */
  readonly overruns: OverBudget[] = [];

  readonly #watch: CollectionWatch | undefined;
  /** The frame under way. Its `start` is NaN before the first boundary and after an interruption. */
  readonly #frame = { start: NaN, end: NaN, missed: 0, partial: false, firstSpan: 0, endSpan: 0 };
  #collections = new SpanRing(MAX_COLLECTIONS);
  #strictFrom = 0;
  #sleep: Tally | undefined;
  #sleepStart = NaN;
  #innerAtSleep = 0;
  #depthAtSleep = 0;

  constructor(source: TimeSource, enabled: boolean, { frames, spans, slowest }: Capacities) {
    this.stack = new ZoneStack(source, spans);
    this.frames = new FrameRing(frames);
    this.slowest = new Slowest(slowest);
    this.stack.enabled = enabled;
    if (source === globalClock) this.#watch = watchCollections(now, this);
    if (enabled) this.#watch?.listen();
  }

  /** The serial of the window's first span. */
  get firstSpan(): number {
    const { frames } = this;
    return (frames.first < frames.next ? frames.at(frames.first) : this.#frame).firstSpan;
  }

  /** The latest garbage collections, oldest first. */
  collections(): Span[] {
    this.#watch?.flush();
    return this.#collections.read(0);
  }

  collected(name: string, start: number, end: number): void {
    this.#collections.push(name, start, end);
    this.slowest.addCollection({ name, start, end });
  }

  enable(): void {
    if (this.stack.enabled) return;
    this.stack.enabled = this.stack.lenient = this.#frame.partial = true;
    this.#strictFrom = this.frames.next + 2;
    this.#watch?.listen();
  }

  disable(): void {
    if (!this.stack.enabled) return;
    this.stack.unwind(0);
    this.interrupt(true);
    this.stack.enabled = false;
    this.#watch?.windDown();
  }

  /** Ends a frame and begins the next. With `adopt`, zones from before the first boundary make a frame too. */
  boundary(missed: number, adopt: boolean): void {
    const frame = this.#frame;
    if (this.stack.enabled) this.#settle(adopt);
    else frame.end = this.stack.now();
    this.#watch?.check(frame.end);
    if (!this.stack.enabled) return;
    frame.missed = missed;
    this.#close();
    frame.start = frame.end;
  }

  /** Ends a frame that no other follows, so that the pause is not taken for a slow frame. */
  interrupt(adopt: boolean): void {
    const frame = this.#frame;
    this.#settle(adopt);
    if (this.stack.ranCount === 0) frame.start = NaN;
    frame.missed = 0;
    frame.partial = true;
    this.#close();
    frame.start = NaN;
  }

  /**
   * Books the time from now to the frame's end under `tally`. It stays off the stack, where the event loop's
   * other callbacks would find it in their way.
   */
  sleep(tally: Tally): void {
    this.#sleep = tally;
    this.#innerAtSleep = this.stack.innerTime;
    this.#depthAtSleep = this.stack.depth;
    this.#sleepStart = this.stack.now();
  }

  reset(): void {
    this.interrupt(false);
    this.#watch?.flush();
    this.#frame.partial = true;
    this.frames.clear();
    this.slowest.clear();
    this.overruns.length = 0;
    this.#collections = new SpanRing(MAX_COLLECTIONS);
  }

  /** Books what is still going on. */
  #settle(adopt: boolean): void {
    const { stack } = this;
    const frame = this.#frame;
    frame.end = stack.now();
    // Inside a zone that began or ended meanwhile, the sleep would not nest.
    if (this.#sleep !== undefined && this.#depthAtSleep === 0 && stack.depth === 0) {
      const idle = frame.end - this.#sleepStart - (stack.innerTime - this.#innerAtSleep);
      stack.add(this.#sleep, this.#sleepStart, frame.end, idle);
    }
    this.#sleep = undefined;
    stack.split(frame.end);
    if (adopt && Number.isNaN(frame.start) && stack.ranCount > 0) frame.start = stack.firstStart;
  }

  #close(): void {
    const { stack } = this;
    const frame = this.#frame;
    frame.endSpan = stack.spans.next;
    if (!Number.isNaN(frame.start)) this.#store();
    stack.clearSums();
    if (this.frames.next >= this.#strictFrom) stack.lenient = false;
    frame.firstSpan = frame.endSpan;
    frame.partial = false;
  }

  #store(): void {
    const { ran, ranCount } = this.stack;
    const index = this.frames.next;
    this.frames.push(this.#frame);
    for (let at = 0; at < ranCount; at++) {
      const tally = ran[at] as Tally;
      tally.store(index);
      if (tally.total > tally.budget + ROUNDING)
        this.overruns.push({ name: tally.name, time: tally.total, budget: tally.budget, frame: index });
    }
    if (this.#frame.end - this.#frame.start > this.slowest.threshold) this.#keep(index);
  }

  #keep(index: number): void {
    const { ran, ranCount, spans } = this.stack;
    const frame = this.frames.at(index);
    const zones = (ran.slice(0, ranCount) as ZoneTime[]).map(({ name, count, total, self }) => {
      return { name, count, total, self };
    });
    const collections = this.#collections.read(0).filter((span) => beginsIn(span, frame));
    this.slowest.add({ frame, zones, spans: spans.copySince(frame.firstSpan), collections });
  }
}
