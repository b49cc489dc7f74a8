// A game server to copy. docs/guides/servers.md explains it. Put your own game in `Room`.
import { createHistogram, performance } from 'node:perf_hooks';
import {
  action,
  type GameClock,
  GameLoop,
  globalClock,
  loadClock,
  type Migrate,
  saveClock,
  type TimeSource,
} from 'tickwright';

const MATCH_LENGTH = 30_000;
const BET_LENGTH = 2000;
const RETRY_DELAY = 1000;
const BACKUP_PERIOD = 5000;
/** How long a room's last save waits for the room's database calls. */
const PATIENCE = 10_000;

/** What the server needs from your database. A call whose signal has aborted must change nothing. */
export interface Database {
  /** The names of the rooms that belong to this server. */
  list(signal: AbortSignal): Promise<string[]>;
  get(name: string, signal: AbortSignal): Promise<string>;
  put(name: string, text: string, signal: AbortSignal): Promise<void>;
  delete(name: string): Promise<void>;
  /** Must ignore an `id` that it has already paid, because a payment may be tried again. */
  pay(id: string, player: string, cents: number): Promise<void>;
}

export interface Bet {
  id: string;
  player: string;
  cents: number;
}

/** One match. All that it starts is on its own clock, so disposing that clock ends it. */
export class Room {
  readonly state = { distance: 0, winnings: 0 };
  readonly clock: GameClock;
  readonly #name: string;
  readonly #server: Server;
  #lastStep: number | undefined;
  #releasing: Promise<void> | undefined;

  readonly #settleBet = action('settleBet', async (bet: Bet, { cancelled }): Promise<void> => {
    const winnings = cancelled ? 0 : bet.cents;
    try {
      // A payment must also finish for a room that has closed, so it does not get the room's signal.
      await this.#server.database.pay(bet.id, bet.player, bet.cents + winnings);
      this.state.winnings += winnings;
    } catch (error) {
      console.error(`${this.#name} could not pay`, bet, error);
      if (!this.clock.disposed) this.clock.after(RETRY_DELAY, this.#settleBet(bet), { fireOnCancel: true });
    }
  });

  readonly #endMatch = action('endMatch', async (): Promise<void> => {
    this.clock.dispose();
    await this.clock.settled();
    await this.#server.database.delete(this.#name);
    this.#server.rooms.delete(this.#name);
  });

  /** An older version of this server had a `wager`, in dollars. */
  readonly #migrate: Migrate = ({ action, data }) => {
    if (action !== 'wager') return undefined;
    const { id, player, dollars } = data as { id: string; player: string; dollars: number };
    return this.#settleBet({ id, player, cents: Math.round(dollars * 100) });
  };

  /** Makes an empty room. Call `start` or `load` next. */
  constructor(server: Server, name: string) {
    const { loop, rooms } = server;
    if (rooms.has(name)) throw new Error(`There is already a room "${name}"`);
    const clock = loop.clock.child({
      name,
      onError(error: unknown): void {
        console.error(`${name} failed:`, error);
        clock.dispose(); // Each timer that has `fireOnCancel` runs now.
      },
    });
    loop.addSystem({ name: 'tick', clock, hz: 20, phase: 'spread', update: (dt) => this.#step(dt) });
    const backup = loop.addSystem({
      clock,
      hz: 1000 / BACKUP_PERIOD,
      phase: 'spread',
      update: async (): Promise<void> => {
        backup.enabled = false; // A slow backup must not overlap the next.
        await this.#save().catch((error) => clock.disposed || console.error(`${name} has no backup:`, error));
        backup.enabled = true;
      },
    });
    this.clock = clock;
    this.#name = name;
    this.#server = server;
    rooms.set(name, this);
  }

  start(): void {
    this.clock.after(MATCH_LENGTH, this.#endMatch(), { fireOnCancel: true });
  }

  /** The bet wins when its time is up. If the room closes first, it is refunded. */
  bet(bet: Bet): void {
    if (!this.#server.ready || this.clock.paused) throw new Error(`${this.#name} takes no bets now`);
    this.clock.after(BET_LENGTH, this.#settleBet(bet), { fireOnCancel: true });
  }

  load(text: string): void {
    try {
      const { state, clock } = JSON.parse(text);
      loadClock(this.clock, clock, { actions: [this.#settleBet, this.#endMatch], migrate: this.#migrate });
      Object.assign(this.state, state); // A field that an older version lacks keeps its first value.
    } catch (cause) {
      this.#discard();
      throw new Error(`Cannot load ${this.#name}`, { cause });
    }
  }

  /** Saves the room and ends it here, so that it can go on after a restart or on another server. */
  release(): Promise<void> {
    this.#releasing ??= this.#saveAndDiscard();
    return this.#releasing;
  }

  #step(dt: number): void {
    const time = this.#server.source.now();
    this.#server.recordLateness(time - (this.#lastStep ?? time) - dt);
    this.#lastStep = time;

    this.state.distance += dt;
  }

  async #save(): Promise<void> {
    const text = JSON.stringify({ state: this.state, clock: saveClock(this.clock, { skipUnsaved: true }) });
    await this.#server.database.put(this.#name, text, this.clock.signal);
  }

  async #saveAndDiscard(): Promise<void> {
    const hold = this.clock.hold(); // Unlike a pause, a hold is not saved.
    try {
      await waitForCalls(this.clock);
      if (this.clock.disposed) return;
      await this.#save();
      this.#discard();
    } finally {
      hold.dispose(); // If the save has failed, the room goes on.
      this.#releasing = undefined;
    }
  }

  /** Ends this copy of the room. Its bets are not refunded, because they are in the database. */
  #discard(): void {
    this.clock.dispose({ fireOnCancel: false });
    this.#server.rooms.delete(this.#name);
  }
}

export class Server {
  readonly loop: GameLoop;
  readonly rooms = new Map<string, Room>();
  readonly database: Database;
  readonly source: TimeSource;
  /** True from the end of the loading until the last saves begin. Input at any other time would be lost. */
  ready = false;
  readonly #stopping = new AbortController();
  /** In microseconds, because Node's histogram takes only whole numbers. */
  readonly #lateness = createHistogram();

  /** A test passes a `ManualClock` as `source`. */
  constructor(database: Database, source: TimeSource = globalClock) {
    this.database = database;
    this.source = source;
    this.loop = new GameLoop({ source });
  }

  /** Loads the rooms, runs them until a signal or `stop()`, and saves them. Rejects if a room cannot be loaded or saved. */
  async run(): Promise<void> {
    const { signal } = this.#stopping;
    process.on('SIGTERM', this.stop).on('SIGINT', this.stop);
    try {
      // The rooms have not run yet, so after a stop or a failure here the database still has their state.
      await this.#loadAll().catch((error) => {
        if (!signal.aborted) throw error;
      });
      if (signal.aborted) return;
      this.ready = true;
      await this.loop.run({ signal }).finally(() => this.#releaseAll());
    } finally {
      this.stop();
      this.loop.dispose({ fireOnCancel: false }); // The rooms that are left keep their bets in the database.
      process.off('SIGTERM', this.stop).off('SIGINT', this.stop);
    }
  }

  readonly stop = (): void => this.#stopping.abort();

  /** Starts a new match. Throws if the name is taken, or while the server is loading or stopping. */
  open(name: string): Room {
    if (!this.ready) throw new Error('The server is loading or stopping');
    const room = new Room(this, name);
    room.start();
    return room;
  }

  /** Goes on with a room from the database. */
  async load(name: string): Promise<void> {
    const { signal } = this.#stopping;
    const text = await this.database.get(name, signal);
    signal.throwIfAborted();
    new Room(this, name).load(text);
  }

  recordLateness(ms: number): void {
    this.#lateness.record(Math.max(Math.round(ms * 1000), 1));
  }

  /** Times are in milliseconds. The lateness is that of the steps since the last call. The other times only rise. */
  metrics(): Record<'rooms' | 'lateP99' | 'lateMax' | 'droppedTime' | 'busyTime', number> {
    const [lateP99, lateMax] = [this.#lateness.percentile(99) / 1000, this.#lateness.max / 1000];
    this.#lateness.reset();
    const busyTime = performance.eventLoopUtilization().active;
    return { rooms: this.rooms.size, lateP99, lateMax, droppedTime: this.loop.stats.droppedTime, busyTime };
  }

  async #loadAll(): Promise<void> {
    const names = await this.database.list(this.#stopping.signal);
    await Promise.all(names.map((name) => this.load(name)));
  }

  async #releaseAll(): Promise<void> {
    this.ready = false;
    this.stop();
    const releases = [...this.rooms.values()].map((room) => room.release());
    // `realClock` also knows the calls of rooms that have closed, such as their refunds.
    const results = await Promise.allSettled([...releases, waitForCalls(this.loop.realClock)]);
    const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
    if (errors.length > 0) throw new AggregateError(errors, 'Some rooms could not be saved');
  }
}

/** Waits for the async callbacks on a clock and below it, but not for ever. */
function waitForCalls(clock: GameClock): Promise<void> {
  return clock.settled({ signal: AbortSignal.timeout(PATIENCE) }).catch(console.error);
}
