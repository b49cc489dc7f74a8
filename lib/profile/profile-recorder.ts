import { now } from '../clock/global-clock.js';
import type { TimeSource } from '../clock/time-source.js';
import { type CollectionWatch, watchCollections } from '../platform/collections.js';
import { platform } from '../platform/current.js';
import { AsyncSpans } from './async-spans.js';
import type { CounterValues } from './counter.js';
import { FrameRing } from './frame-ring.js';
import type { FrameWatcher, Sample } from './samples.js';
import { beginsIn, CLOCKS_PER_FRAME, type SavedFrame, SlowestFrames, wasBlocked } from './slowest-frames.js';
import { type Span, SpanRing } from './span-ring.js';
import { type FrameMaker, Visibility } from './visibility.js';

import { ZoneStack } from './zone-stack.js';
import { SLEEP, type ZoneTime, type ZoneTotals } from './zone-totals.js';

const MAX_COLLECTIONS = 4096;
const MAX_SAMPLES = 10_000;
/** One nanosecond. Without it, rounding could put a zone that takes exactly its budget over that budget. */
const BUDGET_TOLERANCE = 1e-6;

/** A zone that took longer in one frame than its budget. Times are in milliseconds. */
export interface OverBudget {
  readonly name: string;
  /** The zone's total time in that frame. */
  readonly time: number;
  readonly budget: number;
  /** The index of the frame. */
  readonly frame: number;
}

/** A zone that no system or clock uses any more. */
interface EndedZone {
  readonly totals: ZoneTotals;
  dispose(): void;
}

/** A named clock's time in this frame. `history` keeps it for the window. */
export interface ClockAccount {
  readonly name: string;
  time: number;
  history?: { readonly totals: ZoneTotals };
}

/** How many of each kind of record are kept. */
export interface Capacities {
  readonly frames: number;
  readonly spans: number;
  readonly slowest: number;
}

/**
 * Holds garbage collections until the recorder takes them. The watch has a `WeakRef` to its listener, and V8 keeps
 * the target of a `WeakRef` until the event loop turns. So the listener must be small, and not lead to the recorder.
 */
class CollectionInbox {
  readonly spans: Span[] = [];

  collected(name: string, start: number, end: number): void {
    if (this.spans.push({ name, start, end }) > MAX_COLLECTIONS) this.spans.shift();
  }
}

/** Divides the measurements of a `ZoneStack` into frames, and holds all of a profiler's recorded data. */
export class ProfileRecorder {
  readonly stack: ZoneStack;
  readonly frames: FrameRing;
  readonly slowest: SlowestFrames;
  /** Events that have not yet been passed to the `onOverBudget` listeners. */
  readonly overBudgetEvents: OverBudget[] = [];
  /** Whether the source is the global clock. Only then do CPU time, collections and samples apply. */
  readonly isRealTime: boolean;
  readonly counters: CounterValues[] = [];
  /** The latest samples of the call stack, oldest first. */
  readonly samples: Sample[] = [];
  /** The named clocks that have taken time in this frame. Each `time` is set back to 0 when the frame ends. */
  readonly clocks: ClockAccount[] = [];
  /** Each is disposed once it is in neither the window nor a slowest frame. */
  readonly endedZones = new Set<EndedZone>();
  readonly asyncSpans: AsyncSpans;
  watcher: FrameWatcher | undefined;
  /** A loop reports when the thread is idle. Without a loop, the time in a zone named "sleep" counts as idle. */
  hasLoop = false;
  /** How long the loop's own steps have run during its present sleep. */
  workInSleep = 0;

  readonly #visibility: Visibility;
  readonly #gcInbox = new CollectionInbox();
  readonly #threadCpuTime: (() => number) | undefined;
  readonly #gcWatch: CollectionWatch | undefined;
  /** The current frame. Its `start` is NaN before the first `nextFrame` and after `interrupt`. */
  readonly #frame = {
    start: NaN,
    end: NaN,
    missed: 0,
    work: NaN,
    cpu: NaN,
    cpuAtStart: NaN,
    partial: false,
    gap: false,
    firstSpan: 0,
    endSpan: 0,
  };
  #collections = new SpanRing(MAX_COLLECTIONS);
  /** From the frame with this index on, an `end` without a `begin` is an error again. */
  #strictFrom = 0;
  #sleep: ZoneTotals | undefined;
  #sleepStart = NaN;
  /** How long the loop slept in the frame that is ending. */
  #idle = 0;
  /** How much of that time went to zones. */
  #zonesInSleep = 0;
  #period = 0;
  #childTimeAtSleep = 0;
  #depthAtSleep = 0;

  /** `source` is undefined for the global clock. */
  constructor(source: TimeSource | undefined, enabled: boolean, { frames, spans, slowest }: Capacities) {
    this.stack = new ZoneStack(source, spans);
    this.frames = new FrameRing(frames);
    this.slowest = new SlowestFrames(slowest);
    this.asyncSpans = new AsyncSpans(this.stack);
    this.#visibility = new Visibility(this.slowest);
    this.stack.enabled = enabled;
    this.isRealTime = source === undefined;
    if (this.isRealTime) {
      this.#gcWatch = watchCollections(now, this.#gcInbox);
      this.#threadCpuTime = platform.threadCpuTime;
    }
    if (enabled) this.#gcWatch?.listen();
  }

  /** The serial number of the window's first span. */
  get firstSpan(): number {
    const { frames } = this;
    return (frames.first < frames.next ? frames.at(frames.first) : this.#frame).firstSpan;
  }

  /** The latest garbage collections, oldest first. */
  collections(): Span[] {
    this.#gcWatch?.flush();
    this.#takeCollections();
    return this.#collections.read(0);
  }

  addSample(sample: Sample): void {
    if (this.samples.push(sample) > MAX_SAMPLES) this.samples.shift();
    this.slowest.addSample(sample);
  }

  enable(): void {
    if (this.stack.enabled) return;
    this.stack.enabled = this.stack.ignoreUnmatchedEnd = this.#frame.partial = true;
    this.#strictFrom = this.frames.next + 2;
    this.#gcWatch?.listen();
  }

  disable(): void {
    if (!this.stack.enabled) return;
    this.stack.unwind(0);
    this.interrupt(true);
    this.stack.enabled = false;
    this.#gcWatch?.windDown();
  }

  /**
   * Ends a frame and begins the next. Zones may have run while no frame had begun. If `keepEarlyZones` is true,
   * they are recorded as a frame of their own. Otherwise they count toward no frame. `discarded` is how much of the
   * frame's time the loop has discarded as a gap, and `maker` is what made the next frame.
   */
  nextFrame(
    missed: number,
    keepEarlyZones: boolean,
    discarded: number = 0,
    maker: FrameMaker = 'display',
  ): void {
    const frame = this.#frame;
    if (this.stack.enabled) this.#recordUntilNow(keepEarlyZones);
    else frame.end = this.stack.now();
    this.#gcWatch?.check(frame.end);
    if (!this.stack.enabled) {
      this.watcher?.rest(frame.end);
      return;
    }
    this.#visibility.update(frame.end, maker);
    frame.gap = this.#isGap(discarded);
    frame.partial ||= frame.gap;
    frame.missed = frame.gap ? 0 : missed;
    this.#closeFrame();
    frame.start = frame.end;
    this.watcher?.beginFrame(frame.start);
  }

  /** Ends a frame without beginning the next, so that the pause that follows is not recorded as a slow frame. */
  interrupt(keepEarlyZones: boolean): void {
    const frame = this.#frame;
    this.#recordUntilNow(keepEarlyZones);
    if (this.stack.ranCount === 0) frame.start = NaN;
    this.#visibility.update(frame.end, 'display');
    frame.missed = 0;
    frame.partial = true;
    this.#closeFrame();
    frame.start = NaN;
    this.watcher?.rest(frame.end);
  }

  /**
   * Adds the time from now until the end of the frame to `totals`. The sleep is not put on the stack, because
   * other callbacks of the event loop begin and end their own zones during it.
   */
  beginSleep(totals: ZoneTotals, period: number): void {
    this.#sleep = totals;
    this.#period = period;
    this.workInSleep = 0;
    this.#childTimeAtSleep = this.stack.childTime;
    this.#depthAtSleep = this.stack.depth;
    this.#sleepStart = this.stack.now();
    if (this.watcher === undefined) return;
    // An uncapped loop has no period, but a display may still pace it. Use the shorter of the last
    // two frames, because the other may have been a hitch.
    const { frames } = this;
    const interval =
      period || Math.min(frames.durationOf(frames.next - 1), frames.durationOf(frames.next - 2));
    // The start is NaN if the profiler was reset or enabled during this frame.
    const due = (this.#frame.start || this.#sleepStart) + interval;
    this.watcher.endWork(this.#sleepStart, Math.max(due, this.#sleepStart));
  }

  reset(): void {
    this.interrupt(false);
    this.#gcWatch?.flush();
    this.#frame.partial = true;
    this.frames.clear();
    this.slowest.clear();
    this.overBudgetEvents.length = this.samples.length = this.#gcInbox.spans.length = 0;
    this.#collections = new SpanRing(MAX_COLLECTIONS);
    this.asyncSpans.forgetEnded();
    this.#sweepZones();
  }

  /** Whether the frame that is ending says nothing about the game's speed, as in a suspend or a hidden window. */
  #isGap(discarded: number): boolean {
    const { start, end, cpu } = this.#frame;
    const time = end - start;
    const idle = this.#idle;
    const { hidden } = this.#visibility;
    // A hidden window's timer comes late, and then makes up its frames all at once.
    if (hidden && time < this.#period / 2) return true;
    const unpaced = hidden && idle > 2 * this.#period ? idle : Math.min(discarded, idle);
    const used = Math.max(cpu - (time - idle) || 0, this.#zonesInSleep);
    return unpaced > time / 2 && !wasBlocked(idle, used);
  }

  #sweepZones(): void {
    for (const zone of this.endedZones) {
      const { lastFrame, name } = zone.totals;
      if (lastFrame >= this.frames.first || this.slowest.hasZone(name)) zone.totals.shrink();
      else zone.dispose();
    }
  }

  #takeCollections(): void {
    for (const span of this.#gcInbox.spans.splice(0)) {
      this.#collections.push(span.name, span.start, span.end);
      this.slowest.addCollection(span);
    }
  }

  /** Sets the frame's end, and records the sleep and the open zones up to that time. */
  #recordUntilNow(keepEarlyZones: boolean): void {
    const { stack } = this;
    const frame = this.#frame;
    frame.end = stack.now();
    this.#recordCpuTime();
    this.#idle = this.#sleep === undefined ? 0 : frame.end - this.#sleepStart - this.workInSleep;
    this.#zonesInSleep = 0;
    // Spans must nest. If a zone was open at either end of the sleep, the two could overlap only in part.
    if (this.#sleep !== undefined && this.#depthAtSleep === 0 && stack.depth === 0) {
      const idle = frame.end - this.#sleepStart - (stack.childTime - this.#childTimeAtSleep);
      this.#zonesInSleep = this.#idle - idle;
      stack.add(this.#sleep, this.#sleepStart, frame.end, idle);
    }
    this.#sleep = undefined;
    stack.split(frame.end);
    if (keepEarlyZones && Number.isNaN(frame.start) && stack.ranCount > 0) frame.start = stack.firstStart;
  }

  #recordCpuTime(): void {
    if (this.#threadCpuTime === undefined) return;
    const frame = this.#frame;
    const cpuTime = this.#threadCpuTime();
    // The two clocks are read one after the other, so the CPU time could come out a little longer than the frame.
    frame.cpu = Math.min(cpuTime - frame.cpuAtStart, frame.end - frame.start);
    frame.cpuAtStart = cpuTime;
  }

  #closeFrame(): void {
    const { stack } = this;
    const frame = this.#frame;
    frame.endSpan = stack.spans.next;
    if (this.#gcInbox.spans.length > 0) this.#takeCollections();
    if (!Number.isNaN(frame.start)) this.#storeFrame();
    stack.clearTotals();
    if (this.frames.next >= this.#strictFrom) stack.ignoreUnmatchedEnd = false;
    frame.firstSpan = frame.endSpan;
    frame.partial = frame.gap = false;
    for (let clock = this.clocks.pop(); clock !== undefined; clock = this.clocks.pop()) {
      clock.time = 0;
      clock.history?.totals.clear();
    }
    if (this.endedZones.size > 0) this.#sweepZones();
  }

  #storeFrame(): void {
    const { ran, ranCount } = this.stack;
    const index = this.frames.next;
    const frame = this.#frame;
    frame.work = Math.max(frame.end - frame.start - this.#idle, 0);
    for (let at = 0; at < ranCount; at++) {
      const totals = ran[at] as ZoneTotals;
      if (frame.gap && totals.name === SLEEP) continue;
      totals.store(index);
      if (!this.hasLoop && totals.name === SLEEP) frame.work = Math.max(frame.work - totals.total, 0);
      if (totals.total > totals.budget + BUDGET_TOLERANCE)
        this.overBudgetEvents.push({
          name: totals.name,
          time: totals.total,
          budget: totals.budget,
          frame: index,
        });
    }
    this.frames.push(frame);
    for (let at = 0; at < this.counters.length; at++) this.counters[at].store(index);
    for (let at = 0; at < this.clocks.length; at++) this.clocks[at].history?.totals.store(index);
    if (frame.gap && this.#visibility.hidden) return;
    if (frame.end - frame.start > this.slowest.threshold) this.#saveSlowFrame(index);
  }

  #saveSlowFrame(index: number): void {
    const { ran, ranCount, spans } = this.stack;
    const frame = this.frames.at(index);
    const zones = new Map<string, ZoneTime>();
    for (const { name, count, total, self } of ran.slice(0, ranCount) as ZoneTime[])
      zones.set(name, { name, count, total, self });
    const collections = this.#collections.read(0).filter((span) => beginsIn(span, frame));
    const counters = this.counters.map(({ name, value }) => ({ name, value }));
    const samples = this.samples.filter((sample) => beginsIn(sample, frame));
    const clocks = this.clocks
      .toSorted((a, b) => b.time - a.time)
      .slice(0, CLOCKS_PER_FRAME)
      .map(({ name, time }) => ({ name, time }));
    const saved: SavedFrame = {
      frame,
      zones,
      spans: spans.copySince(frame.firstSpan),
      counters,
      clocks,
      collections,
      samples,
    };
    const mayBeHidden = this.#visibility.inDoubt && this.#idle > Math.max(2 * this.#period, frame.work);
    const isSampled = samples.some(({ end }) => end > frame.start + frame.work);
    if ((frame.gap || mayBeHidden) && !isSampled) this.slowest.addDoubtful(saved);
    else this.slowest.add(saved);
  }
}
