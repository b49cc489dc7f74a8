import type { GameClock } from '../game-clock/game-clock.js';
import type { FireObserver } from '../game-clock/tree.js';
import type { ProfileRecorder } from './profile-recorder.js';
import { type ProfilerZone, releaseZone } from './zone.js';
import type { ZoneStack } from './zone-stack.js';
import type { ZoneTotals } from './zone-totals.js';

/** Each zone keeps a history, so their number is limited. The timers of further clocks count toward "timers". */
const MAX_CLOCKS = 1000;

/** A named clock, to which the time of the clocks below it may count too. */
export interface Account {
  readonly clock: GameClock;
  /** The names on the way down to it, and how many they are. */
  readonly name: string;
  readonly depth: number;
  /** What its systems and timers have taken in this frame. */
  time: number;
  zone: ProfilerZone | undefined;
}

/** Times the timers of each named clock in a zone of its own, such as "timers: room 7", inside the zone "timers". */
export class ClockZones implements FireObserver {
  /** The zone "timers". Fires are timed only while it is the innermost zone. */
  timers: ZoneTotals | undefined;

  readonly #recorder: ProfileRecorder;
  readonly #stack: ZoneStack;
  readonly #maxDepth: number;
  readonly #acquireZone: (name: string) => ProfilerZone;
  readonly #accounts = new WeakMap<GameClock, Account | null>();
  readonly #withZone = new Set<Account>();
  /** The fire that is being timed. */
  #account: Account | undefined;
  #start = NaN;
  #open: ZoneTotals | undefined;
  #depth = 0;
  #leftOpen: Error | undefined;

  constructor(recorder: ProfileRecorder, maxDepth: number, acquireZone: (name: string) => ProfilerZone) {
    this.#recorder = recorder;
    this.#stack = recorder.stack;
    this.#maxDepth = maxDepth;
    this.#acquireZone = acquireZone;
  }

  /** The account of the clock, or of the named ancestor that it counts toward. The loop's own two clocks have none. */
  accountOf(clock: GameClock): Account | null {
    let account = this.#accounts.get(clock);
    if (account !== undefined) return account;
    const { name, parent } = clock;
    const above = parent === undefined ? null : this.accountOf(parent);
    const depth = (above?.depth ?? 0) + 1;
    const isLoops = parent === undefined || (name === 'game' && parent.parent === undefined);
    account =
      name === undefined || isLoops || depth > this.#maxDepth
        ? above
        : { clock, name: above ? `${above.name}/${name}` : name, depth, time: 0, zone: undefined };
    this.#accounts.set(clock, account);
    return account;
  }

  addTime(account: Account, time: number): void {
    if (!(time > 0)) return;
    if (account.time === 0) this.#recorder.clocks.push(account);
    account.time += time;
  }

  beforeFire(clock: object): void {
    const stack = this.#stack;
    if (!stack.enabled || this.timers === undefined || stack.top !== this.timers || stack.isFull) return;
    const account = this.accountOf(clock as GameClock);
    if (account === null) return;
    this.#account = account;
    this.#open = (account.zone ?? this.#addZone(account))?.totals;
    this.#start = this.#open?.total ?? stack.now();
    this.#depth = stack.depth;
    if (this.#open !== undefined) stack.begin(this.#open);
  }

  afterFire(): void {
    if (this.#account === undefined) return;
    const leftOpen = this.#open && this.#stack.endThrough(this.#open, this.#depth);
    this.addTime(this.#account, (this.#open?.total ?? this.#stack.now()) - this.#start);
    this.#leftOpen ??= leftOpen;
    this.#account = this.#open = undefined;
  }

  /** The present fire is a step of a system, which has its own zone. So the clock's zone is not recorded. */
  skipFire(): void {
    if (this.#open !== undefined && this.#stack.top !== this.#open) return;
    if (this.#open !== undefined) this.#stack.cancel();
    this.#account = this.#open = undefined;
  }

  /** Throws if a timer left a zone open. `afterFire` may not throw, so the error has waited until now. */
  checkClosed(): void {
    const error = this.#leftOpen;
    this.#leftOpen = undefined;
    if (error) throw error;
  }

  /** Removes the zones of the clocks that were disposed. */
  sweep(): void {
    if (this.#withZone.size === 0) return;
    for (const account of this.#withZone) {
      if (!account.clock.disposed) continue;
      releaseZone(account.zone as ProfilerZone);
      this.#withZone.delete(account);
    }
  }

  #addZone(account: Account): ProfilerZone | undefined {
    if (this.#withZone.size >= MAX_CLOCKS) return undefined;
    account.zone = this.#acquireZone(`timers: ${account.name}`);
    this.#withZone.add(account);
    return account.zone;
  }
}
