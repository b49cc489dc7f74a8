import type { GameClock } from '../game-clock/game-clock.js';
import type { FireObserver } from '../game-clock/tree.js';
import type { ProfileRecorder } from './profile-recorder.js';
import { Zone } from './zone.js';
import { MAX_DEPTH } from './zone-stack.js';
import { ZoneTotals } from './zone-totals.js';

/** How many live clocks have a history and a zone. The timers of further clocks count toward "timers". */
const MAX_CLOCKS = 1000;

/** A named clock, to which the time of the clocks below it may count too. */
export interface Account {
  readonly clock: GameClock;
  /** How many names there are on the way down to it. */
  readonly depth: number;
  /** Its name, and its time in this frame for as long as it has no `history`. */
  readonly totals: ZoneTotals;
  history?: Zone;
  zone?: Zone;
}

/**
 * Adds up the time of each named clock, and times its timers in a zone of its own, such as "timers: room 7". All the
 * loops that use a profiler, one after the other, share this object.
 */
export class ClockZones implements FireObserver {
  /** The zone "timers". Fires are timed only while it is the innermost zone. */
  timers: ZoneTotals | undefined;

  readonly #accounts = new WeakMap<GameClock, Account | null>();
  readonly #tracked = new Set<Account>();
  /** The fire that is being timed. */
  #account: Account | undefined;
  #start = NaN;
  #open: ZoneTotals | undefined;
  #depth = 0;
  #leftOpen: Error | undefined;

  constructor(
    private readonly recorder: ProfileRecorder,
    private readonly maxDepth: number,
  ) {}

  /** Returns the zone with this name, for one more system or clock. */
  acquire(name: string, registry: Map<string, Zone> = this.recorder.zones): Zone {
    const zone = registry.get(name) ?? new Zone(name, this.recorder, registry);
    zone.totals.loopUsers++;
    this.recorder.endedZones.delete(zone);
    return zone;
  }

  /** Undoes one `acquire`. After the last, the zone stays only as long as a recorded frame has it. */
  release(zone: Zone | undefined): void {
    if (zone !== undefined && --zone.totals.loopUsers === 0) this.recorder.endedZones.add(zone);
  }

  /** The account of the clock, or of the named ancestor that it counts toward. The loop's own two clocks have none. */
  accountOf(clock: GameClock): Account | null {
    let account = this.#accounts.get(clock);
    if (account !== undefined) return account;
    const { name, parent } = clock;
    const above = parent === undefined ? null : this.accountOf(parent);
    const depth = (above?.depth ?? 0) + 1;
    const isLoops = parent === undefined || (name === 'game' && parent.parent === undefined);
    if (name === undefined || isLoops || depth > this.maxDepth) account = above;
    else account = { clock, depth, totals: new ZoneTotals(above ? `${above.totals.name}/${name}` : name, 0) };
    this.#accounts.set(clock, account);
    return account;
  }

  addTime(account: Account, time: number): void {
    const { totals } = this.#historyOf(account) ?? account;
    if (!(time > 0)) return;
    if (totals.total === 0) this.recorder.clocks.push(totals);
    totals.total += time;
  }

  beforeFire(clock: object): void {
    const { stack } = this.recorder;
    if (!stack.enabled || !this.timers || stack.top.totals !== this.timers || stack.depth === MAX_DEPTH)
      return;
    const account = this.accountOf(clock as GameClock);
    if (account === null) return;
    this.#account = account;
    account.zone ??= this.#historyOf(account) && this.acquire(`timers: ${account.totals.name}`);
    this.#open = account.zone?.totals;
    this.#start = this.#open?.total ?? stack.now();
    this.#depth = stack.depth;
    if (this.#open !== undefined) stack.begin(this.#open);
  }

  afterFire(): void {
    if (this.#account === undefined) return;
    const leftOpen = this.#open && this.recorder.stack.endThrough(this.#open, this.#depth);
    this.addTime(this.#account, (this.#open?.total ?? this.recorder.stack.now()) - this.#start);
    this.#leftOpen ??= leftOpen;
    this.#account = this.#open = undefined;
  }

  /** The present fire is a step of a system, which has its own zone. So the clock's zone is not recorded. */
  skipFire(): void {
    if (this.#open !== undefined && this.recorder.stack.top.totals !== this.#open) return;
    if (this.#open !== undefined) this.recorder.stack.cancel();
    this.#account = this.#open = undefined;
  }

  /** Throws if a timer left a zone open. `afterFire` may not throw, so the error has waited until now. */
  checkClosed(): void {
    const error = this.#leftOpen;
    this.#leftOpen = undefined;
    if (error) throw error;
  }

  /** Releases the zones of the clocks that were disposed. */
  sweep(): void {
    if (this.#tracked.size === 0) return;
    for (const account of this.#tracked) {
      if (!account.clock.disposed) continue;
      this.release(account.zone);
      this.release(account.history);
      this.#tracked.delete(account);
    }
  }

  #historyOf(account: Account): Zone | undefined {
    if (account.history === undefined && this.#tracked.size < MAX_CLOCKS) {
      account.history = this.acquire(account.totals.name, this.recorder.clockHistories);
      this.#tracked.add(account);
    }
    return account.history;
  }
}
