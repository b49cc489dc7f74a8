import {
  action,
  type GameClock,
  type GameLoop,
  type LoadClockOptions,
  loadClock,
  type SavedClock,
  type Subscription,
  saveClock,
} from 'tickwright';

const TICK_RATE = 20;
const SPAWN_PERIOD = 400;
const PICKUP_LIFE = 1500;
const BET_LENGTH = 2000;

/** All of a room's state that is not on its clock. */
interface RoomState {
  pickups: number;
  distance: number;
}

export interface SavedRoom {
  name: string;
  state: RoomState;
  clock: SavedClock;
}

interface Bet {
  player: string;
  cents: number;
}

export type Outcome = 'finished' | 'failed';
type OnClose = (outcome: Outcome) => Promise<void> | undefined;

/** One match. All that it starts is on its own clock, so disposing that clock is all the clean-up there is. */
export class Room {
  readonly name: string;

  #state: RoomState = { pickups: 0, distance: 0 };
  readonly #clock: GameClock;
  readonly #onClose: OnClose;

  // Each room has its own actions, so they reach the room through `this`.
  readonly #actions = {
    spawn: action('spawn', (): void => {
      this.#state.pickups++;
      this.#clock.after(PICKUP_LIFE, this.#actions.expire());
    }),
    expire: action('expire', () => this.#state.pickups--),
    // The action returns a promise, so a shutdown can wait for it with `settled`.
    finish: action('finish', () => this.#close('finished')),
    settleBet: action('settleBet', ({ player, cents }: Bet, { cancelled }): void => {
      const outcome = cancelled ? 'refunded' : 'paid';
      console.log(`${this.name}: ${outcome} ${cents} cents to ${player}, in process ${process.pid}`);
    }),
    fail: action('fail', () => {
      throw new Error('This bug is here on purpose');
    }),
  };

  // The next save has only the new names, so each old timer is migrated once.
  readonly #migrate: LoadClockOptions['migrate'] = ({ action, data }) => {
    if (action === 'wager') {
      const [player, dollars] = data as [string, number];
      console.log(`${this.name}: migrated 'wager' to 'settleBet'`);
      return this.#actions.settleBet({ player, cents: Math.round(dollars * 100) });
    }
    if (action === 'showAdvert') {
      console.log(`${this.name}: dropped the retired 'showAdvert'`);
      return false;
    }
    return undefined;
  };

  /** Makes an empty room. Call `start` or `load` next. */
  constructor(loop: GameLoop, name: string, onClose: OnClose) {
    this.name = name;
    this.#onClose = onClose;
    this.#clock = loop.clock.child({
      name,
      onError: (error: unknown): void => {
        console.log(`${name} failed, and is closed: ${error}`);
        this.#close('failed');
      },
    });
    // 'spread' keeps the rooms from all ticking in the same frame.
    loop.addSystem({
      name: 'tick',
      clock: this.#clock,
      hz: TICK_RATE,
      phase: 'spread',
      update: (dt: number): void => {
        this.#state.distance += dt * this.#state.pickups;
      },
    });
  }

  /** What the room's players see. */
  get state(): Readonly<RoomState> {
    return this.#state;
  }

  get closed(): boolean {
    return this.#clock.disposed;
  }

  /** Begins a match of `length` milliseconds. A `faulty` one soon throws. */
  start(length: number, faulty: boolean): void {
    this.#clock.every(SPAWN_PERIOD, this.#actions.spawn());
    this.#clock.after(length, this.#actions.finish(), { key: 'end' });
    if (faulty) this.#clock.after(500, this.#actions.fail());
  }

  /** The bet is paid when its time is up, or refunded if the match ends first. */
  bet(bet: Bet): void {
    this.#clock.after(BET_LENGTH, this.#actions.settleBet(bet), { fireOnCancel: true });
  }

  /** Stops the room until the result is disposed. Unlike a pause, a hold is not saved. */
  hold(): Subscription {
    return this.#clock.hold();
  }

  /** Ends this copy of a room that goes on in a save or in another process. Its bets are settled there. */
  discard(): void {
    this.#clock.dispose({ fireOnCancel: false });
  }

  save(): SavedRoom {
    return { name: this.name, state: { ...this.#state }, clock: saveClock(this.#clock) };
  }

  load({ state, clock }: SavedRoom): void {
    loadClock(this.#clock, clock, { actions: Object.values(this.#actions), migrate: this.#migrate });
    this.#state = { ...state };
  }

  #close(outcome: Outcome): Promise<void> | undefined {
    if (this.closed) return undefined;
    this.#clock.dispose();
    return this.#onClose(outcome);
  }
}
