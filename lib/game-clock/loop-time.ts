import type { TimeSource } from '../clock/time-source.js';
import { CallbackList } from './callback-list.js';
import { ClockState, type Payload } from './clock-state.js';
import { advance, fireEarly, moveEarly, nextWakeOfTree } from './moves.js';
import { TimerTask } from './timer-task.js';

/** A wait for a frame is long if it lasts more than this many periods. */
const LONG_WAIT = 2;
/** How much of the drift between the frames and the source is still counted a frame later. */
const DRIFT_MEMORY = 0.95;
/** Moments that are closer together than this many milliseconds count as one. */
const SAME_MOMENT = 1;

/** What a clock was expected to read at a moment between two frames. The entries from `order` on count from that time. */
interface Forecast {
  readonly moment: number;
  readonly time: number;
  readonly order: number;
  /** The tree's `version`. If a user has moved a clock since, the forecast says nothing. */
  readonly version: number;
}

/** Moves a loop's clocks, and knows how far they are behind real time between two frames. Times are in milliseconds. */
export class LoopTime {
  /** Runs in each frame before the clocks advance, with how far they have to go. */
  readonly beforeAdvance = new CallbackList<number>();
  /** Whether the frames' timestamps keep up with the source. Those that a test passes to `tick` may be made up. */
  isReal = true;

  /** The latest frame's time on the source's clock, until the loop stops. */
  private frameTime: number | undefined;
  private period = 0;
  private drift = 0;
  /** Whether the last frame dropped time too. */
  private droppedBefore = false;
  /** Until this time on the source's clock, code that goes on after an `await` still belongs to the frame. */
  private continuesUntil = -Infinity;
  private readonly forecasts = new Map<ClockState, Forecast[]>();
  /** The part of the latest frame's length that is not yet in the tree's total. */
  private owed = 0;
  /** The clocks that were resumed in a long wait, and when. Each stands still until that moment. */
  private readonly resumed = new Map<ClockState, number>();

  constructor(
    private readonly root: ClockState,
    private readonly game: ClockState,
    private readonly source: TimeSource,
    /** Says how much of the time since the latest frame `game` will get. */
    private readonly reach: (elapsed: number) => number,
  ) {}

  /** When the next timer or step is due, on the source's clock. It may be earlier than the truth, but never later. */
  get nextDue(): number {
    return (this.frameTime ?? Infinity) + nextWakeOfTree(this.root) - this.treeTimeAt(0);
  }

  /** Calls `listener` whenever something may be due before the present `nextDue`. Undefined removes the listener. */
  onSooner(listener: (() => void) | undefined): void {
    this.root.tree.onSooner = listener;
    this.root.armedFor = this.root.queue.nextWake;
  }

  /** How far `clock` has yet to move, to reach the moment that is `elapsed` after the latest frame. */
  timeUntil(clock: ClockState, elapsed: number): number {
    return clock.time.travelIn(this.parentTimeUntil(clock, elapsed));
  }

  /** How far `clock` is behind the present moment, in its own milliseconds or in its parent's. */
  readonly lagOf = (clock: ClockState, inParentTime: boolean): number => {
    const moment = this.source.now();
    if (this.frameTime === undefined || moment < this.continuesUntil) return 0;
    if (inParentTime) return this.parentTimeUntil(clock, moment - this.frameTime);
    const lag = this.timeUntil(clock, moment - this.frameTime);
    const forecasts = this.forecasts.get(clock) ?? [];
    const forecast = {
      moment,
      time: clock.now + lag,
      order: clock.pool.nextOrder,
      version: clock.tree.version,
    };
    if (!(Math.abs(forecast.time - (forecasts.at(-1)?.time ?? NaN)) < SAME_MOMENT)) forecasts.push(forecast);
    this.forecasts.set(clock, forecasts);
    return lag;
  };

  /** Call it when the loop's callbacks have run. Without it, a loop of awaited waits would miss a frame's edge each time. */
  afterCallbacks(): void {
    const { tree } = this.root;
    if (tree.resolvedPromise) this.continuesUntil = this.source.now() + SAME_MOMENT;
    tree.resolvedPromise = false;
  }

  private parentTimeUntil(clock: ClockState, elapsed: number): number {
    if (clock.parent === undefined) return this.treeTimeAt(elapsed) - clock.tree.now;
    return this.timeUntil(clock.parent, clock === this.game ? this.reach(elapsed) : elapsed);
  }

  /**
   * Hears of a clock that has been resumed between two frames. After a long wait it gets only the time since then. A
   * game that resumes when its window is shown would otherwise get all the time for which the window was hidden.
   */
  noteResume(clock: ClockState): void {
    const now = this.source.now();
    const elapsed = now - (this.frameTime ?? now);
    if (elapsed <= LONG_WAIT * this.period) return;
    const { parent } = clock;
    clock.standStillUntil(
      parent === undefined ? this.treeTimeAt(elapsed) : parent.now + this.timeUntil(parent, elapsed),
    );
    this.resumed.set(clock, now);
  }

  /** The frames have stopped, so the time until the next one does not count. */
  stop(): void {
    this.frameTime = undefined;
    this.correctForecasts();
    this.releaseResumed(Infinity);
  }

  /** Takes a frame, whose time on the source's clock is `time`. */
  openFrame(delta: number, dropped: number, time: number, period: number): void {
    const drift = this.frameTime === undefined ? 0 : delta + dropped - (time - this.frameTime);
    this.drift = this.drift * DRIFT_MEMORY + drift;
    this.isReal = Math.abs(this.drift) <= LONG_WAIT * period;
    // With made-up timestamps, the source's time says nothing about when in the frame a clock was resumed.
    if (Math.abs(drift) > Math.min(LONG_WAIT * period, (delta + dropped) / 2)) this.releaseResumed(Infinity);
    this.frameTime = time;
    this.period = period;
    this.owed = delta;
  }

  /**
   * Gives the frame's dropped time to every clock but the game's. In a gap, whatever repeats fires only once in that time.
   * So it does if the last frame dropped time too, because slow timers would otherwise cause ever longer frames.
   */
  beginAdvance(dropped: number, isGap: boolean): void {
    const root = this.root;
    const end = root.tree.now + dropped;
    this.owed += dropped;
    if (dropped > 0) this.game.standStillUntil(root.time.map.timeAt(end));
    if (this.forecasts.size > 0) this.correctForecasts();
    if (dropped > 0 && (isGap || this.droppedBefore)) {
      fireEarly(root, end, true);
      moveEarly(root, end);
    }
    this.droppedBefore = dropped > 0;
    if (this.beforeAdvance.size > 0) this.beforeAdvance.run(Math.max(this.treeTimeAt(0) - root.tree.now, 0));
  }

  /** Fires what is due in the open frame. Returns false if `shouldYield` has interrupted that. */
  catchUp(shouldYield: () => boolean): boolean {
    return fireEarly(this.root, this.treeTimeAt(0), false, shouldYield);
  }

  /** Moves the clocks to the end of the open frame. */
  endAdvance(): void {
    const owed = this.owed;
    this.owed = 0;
    advance(this.root, owed);
    if (this.resumed.size > 0) this.releaseResumed(this.frameTime ?? Infinity);
  }

  /** Between two frames: fires what is due by `time` on the source's clock, unless `shouldYield` interrupts that. */
  advanceTo(time: number, shouldYield: () => boolean): void {
    if (this.forecasts.size > 0) this.correctForecasts();
    const end = this.treeTimeAt(time - (this.frameTime ?? time));
    if (fireEarly(this.root, end, false, shouldYield)) moveEarly(this.root, end);
  }

  private treeTimeAt(elapsed: number): number {
    return this.root.tree.total.value + this.owed + elapsed;
  }

  /** A pause, a lower speed, a gap or a stop may keep a clock from reaching a forecast. What counts from it then moves back. */
  private correctForecasts(): void {
    const frameTime = this.frameTime;
    for (const [clock, forecasts] of this.forecasts) {
      const errors = forecasts.map(({ moment, time, version }) =>
        version === clock.tree.version
          ? time - clock.now - (frameTime === undefined ? 0 : this.timeUntil(clock, moment - frameTime))
          : 0,
      );
      if (!errors.some((error) => error > SAME_MOMENT)) continue;
      const { pool } = clock;
      for (const entry of clock.queue.toArray()) {
        const error = errors[forecasts.findLastIndex(({ order }) => order <= pool.order(entry))];
        const payload = pool.payload(entry) as Payload;
        if (!(error > 0) || payload instanceof ClockState || pool.deadline(entry) === Infinity) continue;
        if (payload instanceof TimerTask && payload.isAbsolute) continue;
        clock.armAt(entry, Math.max(pool.deadline(entry) - error, clock.now));
        if (typeof payload !== 'function') payload.timeJumped(-error);
      }
    }
    this.forecasts.clear();
  }

  /** Lets the clocks run that were resumed by `time`. */
  private releaseResumed(time: number): void {
    for (const [clock, resumedAt] of this.resumed) {
      if (resumedAt > time) continue;
      const { map, parentNow } = clock.time;
      if (!clock.disposed && map.standstillLeft(parentNow) > 0)
        clock.changeSpeed(() => map.shiftAnchor(parentNow, clock.now));
      this.resumed.delete(clock);
    }
  }
}
