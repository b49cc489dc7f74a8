import { visitAll } from '../checks/error-collector.js';
import { now } from '../clock/global-clock.js';
import type { TimeSource } from '../clock/time-source.js';
import { type CollectionWatch, MAX_COLLECTIONS, watchCollections } from '../platform/collections.js';
import { platform } from '../platform/current.js';
import type { Counter } from './counter.js';
import { type FrameRecord, FrameRing } from './frame-ring.js';
import { CLOCKS_PER_FRAME, wasBlocked } from './report.js';
import type { FrameWatcher, Sample } from './samples.js';
import { type FrameMaker, type Row, type SavedFrame, SlowestFrames } from './slowest-frames.js';
import { during, type Span, SpanRing, type ThreadSpans } from './span-ring.js';
import type { OverBudget, Zone } from './zone.js';
import { ZoneStack } from './zone-stack.js';
import { SLEEP, type ZoneTotals } from './zone-totals.js';

const MAX_SAMPLES = 10_000;
/** How many ended async spans are kept, and how many running ones are listed. */
const MAX_ASYNC_SPANS = 10_000;
/** One nanosecond. Without it, rounding could put a zone that takes exactly its budget over that budget. */
const BUDGET_TOLERANCE = 1e-6;

/** A loop, as the profiler sees it. */
export type ProfiledLoop = { readonly running: boolean };

/** Divides the measurements of a `ZoneStack` into frames, and holds all of a profiler's recorded data. */
export class ProfileRecorder {
  readonly stack: ZoneStack;
  readonly frames: FrameRing;
  readonly slowest: SlowestFrames;
  /** The oldest async spans that are still running, and the latest that have ended. */
  readonly runningAsync = new Set<Omit<Span, 'end'>>();
  endedAsync: SpanRing | undefined;
  readonly zones = new Map<string, Zone>();
  /** Each named clock's time in each frame. They are kept like zones, but are never on the stack. */
  readonly clockHistories = new Map<string, Zone>();
  /** The zones that no system or clock uses any more. Each is disposed once no recorded frame has it. */
  readonly endedZones = new Set<Zone>();
  readonly counters = new Map<string, Counter>();
  /** The totals of the named clocks that have taken time in this frame. */
  readonly clocks: ZoneTotals[] = [];
  /** The latest garbage collections and samples of the call stack, oldest first. */
  readonly collections: Span[] = [];
  readonly samples: Sample[] = [];
  readonly budgetListeners = new Set<{ listener: (event: OverBudget) => void }>();
  /** Every trace and capture calls these, and adds a track for each thread that they return. */
  readonly otherThreads = new Set<() => readonly ThreadSpans[]>();
  watcher: FrameWatcher | undefined;
  /** A loop reports when the thread is idle. Without a loop, the time in a zone named "sleep" counts as idle. */
  hasLoop = false;
  /** Which loop makes the frames. `displaced` is the one before it, if that did not stop and `current` has ticked only once. */
  readonly turns: { current?: ProfiledLoop; displaced?: ProfiledLoop } = {};
  /** How long the loop's own steps have run during its present sleep. */
  workInSleep = 0;

  /** Events that have not yet been passed to the `budgetListeners`. */
  readonly #overBudget: OverBudget[] = [];
  readonly #gcInbox: Span[] = [];
  readonly #gcWatch: CollectionWatch | undefined;
  /** The thread's CPU time when the current frame began. */
  #cpuAtStart = NaN;
  /** From the frame with this index on, an `end` without a `begin` is an error again. */
  #strictFrom = 0;
  #sleep: ZoneTotals | undefined;
  #sleepStart = NaN;
  /** How long the loop slept in the frame that is ending, and how much of that time went to zones. */
  #idle = 0;
  #zonesInSleep = 0;
  #period = 0;
  #childTimeAtSleep = 0;
  #depthAtSleep = 0;

  /** `source` is undefined for the global clock. Only then do CPU time, collections and samples apply. */
  constructor(
    readonly source: TimeSource | undefined,
    enabled: boolean,
    { frames, spans, slowest }: Record<'frames' | 'spans' | 'slowest', number>,
  ) {
    this.stack = new ZoneStack(source, spans);
    this.frames = new FrameRing(frames);
    this.slowest = new SlowestFrames(slowest);
    this.stack.enabled = enabled;
    if (source === undefined) this.#gcWatch = watchCollections(now, this.#gcInbox);
    if (enabled) this.#gcWatch?.listen();
  }

  /** Takes the samples and the garbage collections that the runtime has ready. */
  flush(): void {
    this.watcher?.flush();
    this.#gcWatch?.flush();
    this.#takeCollections();
  }

  addSample(sample: Sample): void {
    if (this.samples.push(sample) > MAX_SAMPLES) this.samples.shift();
    this.slowest.addSample(sample);
  }

  /** Returns the function that ends the span. Call that only once. */
  beginAsync(name: string, start: number = this.stack.now()): () => void {
    const span = { name, start };
    if (this.runningAsync.size < MAX_ASYNC_SPANS) this.runningAsync.add(span);
    return (): void => {
      this.runningAsync.delete(span);
      if (!this.stack.enabled) return;
      this.endedAsync ??= new SpanRing(MAX_ASYNC_SPANS);
      this.endedAsync.push(name, start, this.stack.now());
    };
  }

  enable(): void {
    if (this.stack.enabled) return;
    this.stack.enabled = this.stack.ignoreUnmatchedEnd = this.frames.current.partial = true;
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
  nextFrame(missed: number, keepEarlyZones: boolean, discarded: number, maker: FrameMaker): void {
    const frame = this.frames.current;
    frame.end = this.stack.now();
    this.#gcWatch?.check(frame.end);
    if (!this.stack.enabled) {
      this.watcher?.endWork(frame.end, Infinity);
      return;
    }
    this.#recordToEnd(frame, keepEarlyZones, maker);
    frame.gap = this.#isGap(frame, discarded);
    frame.partial ||= frame.gap;
    frame.missed = frame.gap ? 0 : missed;
    this.#close(frame);
    this.frames.current.start = frame.end;
    this.watcher?.beginFrame(frame.end);
  }

  /** Ends a frame without beginning the next, so that the pause that follows is not recorded as a slow frame. */
  interrupt(keepEarlyZones: boolean): void {
    const frame = this.frames.current;
    frame.end = this.stack.now();
    this.#recordToEnd(frame, keepEarlyZones, 'display');
    if (this.stack.ranCount === 0) frame.start = NaN;
    frame.missed = 0;
    frame.partial = true;
    this.#close(frame);
    this.watcher?.endWork(frame.end, Infinity);
  }

  /**
   * Adds the time from now until the end of the frame to `totals`. The sleep is not put on the stack, because
   * other callbacks of the event loop begin and end their own zones during it.
   */
  beginSleep(totals: ZoneTotals, period: number): void {
    const { stack, frames } = this;
    this.#sleep = totals;
    this.#period = period;
    this.workInSleep = 0;
    this.#childTimeAtSleep = stack.top.childTime;
    this.#depthAtSleep = stack.depth;
    this.#sleepStart = stack.now();
    if (this.watcher === undefined) return;
    // An uncapped loop has no period, but a display may still pace it. Use the shorter of the last
    // two frames, because the other may have been a hitch.
    const interval =
      period || Math.min(frames.durationOf(frames.next - 1), frames.durationOf(frames.next - 2));
    // The start is NaN if the profiler was reset or enabled during this frame.
    const due = (frames.current.start || this.#sleepStart) + interval;
    this.watcher.endWork(this.#sleepStart, Math.max(due, this.#sleepStart));
  }

  /** Tells the listeners of the zones that went over their budgets. Rethrows their errors, after all have run. */
  notifyOverBudget(): void {
    if (this.#overBudget.length === 0) return;
    const listeners = this.budgetListeners;
    const calls = this.#overBudget
      .splice(0)
      .flatMap((event) => [...listeners].map((entry) => ({ entry, event })));
    visitAll(calls, ({ entry, event }) => listeners.has(entry) && entry.listener(event));
  }

  reset(): void {
    this.interrupt(false);
    this.#gcWatch?.flush();
    this.frames.current.partial = true;
    this.frames.first = this.frames.next;
    this.slowest.clear();
    for (const list of [this.#overBudget, this.samples, this.collections, this.#gcInbox]) list.length = 0;
    this.endedAsync = undefined;
    this.#sweepZones();
  }

  /** Records the CPU time, the sleep and the open zones up to the frame's end. */
  #recordToEnd(frame: FrameRecord, keepEarlyZones: boolean, maker: FrameMaker): void {
    const { stack } = this;
    const cpuTime = this.source === undefined && platform.threadCpuTime ? platform.threadCpuTime() : NaN;
    // The two clocks are read one after the other, so the CPU time could come out a little longer than the frame.
    frame.cpu = Math.min(cpuTime - this.#cpuAtStart, frame.end - frame.start);
    this.#cpuAtStart = cpuTime;
    this.#idle = this.#sleep === undefined ? 0 : frame.end - this.#sleepStart - this.workInSleep;
    this.#zonesInSleep = 0;
    // Spans must nest. If a zone was open at either end of the sleep, the two could overlap only in part.
    if (this.#sleep !== undefined && this.#depthAtSleep === 0 && stack.depth === 0) {
      const self = frame.end - this.#sleepStart - (stack.top.childTime - this.#childTimeAtSleep);
      this.#zonesInSleep = this.#idle - self;
      stack.add(this.#sleep, this.#sleepStart, frame.end, self);
    }
    this.#sleep = undefined;
    stack.split(frame.end);
    if (keepEarlyZones && Number.isNaN(frame.start) && stack.ranCount > 0) frame.start = stack.firstStart;
    this.slowest.follow(frame, maker);
  }

  /** Whether the frame says nothing about the game's speed, as in a suspend or a hidden window. */
  #isGap({ start, end, cpu }: FrameRecord, discarded: number): boolean {
    const time = end - start;
    const idle = this.#idle;
    const { hidden } = this.slowest;
    // A hidden window's timer comes late, and then makes up its frames all at once.
    if (hidden && time < this.#period / 2) return true;
    const unpaced = hidden && idle > 2 * this.#period ? idle : Math.min(discarded, idle);
    const used = Math.max(cpu - (time - idle) || 0, this.#zonesInSleep);
    return unpaced > time / 2 && !wasBlocked(idle, used);
  }

  /** Stores the frame if it had begun, and sets everything up for the next. */
  #close(frame: FrameRecord): void {
    const { stack, frames } = this;
    frame.endSpan = stack.spans.next;
    if (this.#gcInbox.length > 0) this.#takeCollections();
    if (!Number.isNaN(frame.start)) this.#store(frame);
    stack.clearTotals();
    if (frames.next >= this.#strictFrom) stack.ignoreUnmatchedEnd = false;
    frames.current.start = NaN;
    frames.current.firstSpan = frame.endSpan;
    frames.current.partial = frames.current.gap = false;
    while (this.clocks.length > 0) this.clocks.pop()?.clear();
    if (this.endedZones.size > 0) this.#sweepZones();
  }

  #store(frame: FrameRecord): void {
    const { ran, ranCount } = this.stack;
    const { index } = frame;
    frame.work = Math.max(frame.end - frame.start - this.#idle, 0);
    for (let at = 0; at < ranCount; at++) {
      const totals = ran[at] as ZoneTotals;
      const { name, total, budget } = totals;
      if (frame.gap && name === SLEEP) continue;
      totals.store(index);
      if (!this.hasLoop && name === SLEEP) frame.work = Math.max(frame.work - total, 0);
      if (total > budget + BUDGET_TOLERANCE)
        this.#overBudget.push({ name, time: total, budget, frame: index });
    }
    if (this.counters.size > 0) for (const counter of this.counters.values()) counter.store(index);
    for (let at = 0; at < this.clocks.length; at++) this.clocks[at].store(index);
    this.frames.finish();
    const { slowest } = this;
    if (frame.end - frame.start <= slowest.threshold || (frame.gap && slowest.hidden)) return;
    const mayBeHidden = slowest.inDoubt && this.#idle > Math.max(2 * this.#period, frame.work);
    slowest.add(this.#copyOf(frame), frame.gap || mayBeHidden);
  }

  #copyOf(frame: FrameRecord): SavedFrame {
    const ran = this.stack.ran.slice(0, this.stack.ranCount) as ZoneTotals[];
    const clocks = this.clocks.toSorted((a, b) => b.total - a.total).slice(0, CLOCKS_PER_FRAME);
    return {
      ...frame,
      zones: new Map(ran.map(({ name, count, total, self }) => [name, [count, total, self]])),
      counters: Array.from(this.counters, ([name, counter]): Row => [name, [counter.valueIn(frame.index)]]),
      clocks: clocks.map(({ name, total }) => [name, [total]]),
      spans: this.stack.spans.copySince(frame.firstSpan),
      collections: during(frame, this.collections),
      samples: during(frame, this.samples),
    };
  }

  #sweepZones(): void {
    for (const zone of this.endedZones) {
      const { lastFrame, name } = zone.totals;
      if (lastFrame >= this.frames.first || this.slowest.hasZone(name)) zone.totals.shrink();
      else zone.dispose();
    }
  }

  #takeCollections(): void {
    for (const span of this.#gcInbox.splice(0)) {
      if (this.collections.push(span) > MAX_COLLECTIONS) this.collections.shift();
      this.slowest.addCollection(span);
    }
  }
}
