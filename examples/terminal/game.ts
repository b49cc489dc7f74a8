// One round of the game, and all that it does with time.
import {
  action,
  type GameClock,
  type GameLoop,
  History,
  loadClock,
  motion,
  type SavedClock,
  type Script,
  type System,
  saveClock,
  spawn,
  Timeline,
  tween,
} from 'tickwright';
import { PauseMenu } from './menu.js';
import { LEVEL, type LevelEvent } from './waves.js';
import { addHunter, addWall, createWorld, move, think, type World } from './world.js';

const PHYSICS_HZ = 120;
const REWIND = 2000;
const REWINDS = 3;
const REWIND_SPEED = 2.5;

/** A round as plain data. The clock holds the time, the speed effects, the systems' steps, the motions and the rest of the level. */
export interface SavedGame {
  clock: SavedClock;
  world: World;
  state: Game['state'];
  rewinds: number;
  banner: Game['banner'];
  ring: Game['ring'];
}

export class Game {
  world: World;
  state: 'playing' | 'hit' | 'rewinding' | 'lost' | 'won' = 'playing';
  rewinds = REWINDS;
  paused = false;
  message = '';
  banner = { text: '', typed: 0 };
  /** The ring that spreads from a caught star. */
  ring = { x: 0, y: 0, spread: 1 };
  readonly clock: GameClock;
  readonly menu: PauseMenu;
  readonly physics: System;
  readonly ai: System;

  /** Never paused, and disposed with the round. */
  readonly #realClock: GameClock;
  readonly #levelEvent = action('level event', (event: LevelEvent) => this.#apply(event));
  readonly #typeBanner = motion('type banner', (_, { clock }) =>
    new Timeline(clock)
      .tween(this.banner, { typed: 1 }, { duration: 500 })
      .tween(this.banner, { typed: 0 }, { delay: 1800, duration: 200 }),
  );
  readonly #spreadRing = motion('spread ring', (_, { clock }) =>
    tween(clock, this.ring, { spread: 1 }, { duration: 400, ease: 'quadOut' }),
  );
  /** Physics must go on from a state that it made itself, so records are not blended. */
  readonly #history = new History<World>(REWIND * REWINDS, { interpolate: (earlier) => earlier });
  /** A save holds no history, so a rewind stops at the time of the load. */
  #historyStart = 0;

  constructor(loop: GameLoop, seed: number) {
    const clock = loop.clock.child();
    this.clock = clock;
    this.#realClock = loop.realClock.child();
    this.world = createWorld(seed);
    this.menu = new PauseMenu(this.#realClock);
    this.ai = loop.addSystem({ name: 'ai', hz: 10, clock, update: () => think(this.world) });
    this.physics = loop.addSystem({ name: 'physics', hz: PHYSICS_HZ, clock, update: (dt) => this.#move(dt) });
    this.#history.record(0, this.world);
    this.#scheduleLevel();
  }

  togglePause(): void {
    this.paused = !this.paused;
    this.menu.setOpen(this.paused);
    this.#setState(this.state);
  }

  /** Pauses, or if paused runs one step of physics. */
  step(): void {
    if (!this.paused) this.togglePause();
    else if (this.state === 'playing') this.clock.step(1000 / PHYSICS_HZ);
  }

  toggleSlowMotion(): void {
    const slow = this.clock.effects.get('slow');
    if (slow === undefined) this.clock.scaleBy(0.35, { fade: 250, key: 'slow' });
    else slow.dispose();
  }

  rewind(): void {
    if (this.rewinds > 0 && (this.state === 'playing' || this.state === 'hit'))
      spawn(this.#realClock, this.#rewind());
  }

  /** Shows a short message, even while the game is paused. */
  notify(text: string): void {
    this.message = text;
    const clear = (): void => {
      this.message = '';
    };
    this.#realClock.after(2500, clear, { key: 'message' });
  }

  /** Throws during a rewind. */
  save(): SavedGame {
    const { world, state, rewinds, banner, ring } = this;
    if (state === 'rewinding') throw new Error('Wait until the rewind is over');
    return { clock: saveClock(this.clock), ...structuredClone({ world, state, rewinds, banner, ring }) };
  }

  /** Loads into a new game, and pauses it so that the player can get ready. Throws for a damaged save. */
  load({ clock, world, state, rewinds, banner, ring }: SavedGame): void {
    loadClock(this.clock, clock, { actions: [this.#levelEvent, this.#typeBanner, this.#spreadRing] });
    Object.assign(this, structuredClone({ world, state, rewinds, banner, ring }));
    this.#historyStart = this.clock.now;
    this.#history.record(this.clock.now, this.world);
    this.togglePause();
  }

  /** Ends every system, timer, tween and coroutine of the round. */
  dispose(): void {
    this.clock.dispose();
    this.#realClock.dispose();
  }

  /** Sets a timer for each event that is still ahead. Its key replaces the timer that the event may already have. */
  #scheduleLevel(): void {
    const { now } = this.clock;
    for (const [index, [time, event]] of LEVEL.entries()) {
      if (time > now) this.clock.at(time, this.#levelEvent(event), { key: `event ${index}` });
    }
  }

  #apply(event: LevelEvent): void {
    if (event.kind === 'announce') {
      this.banner = { text: event.text, typed: 0 };
      this.#typeBanner(this.clock, undefined, { key: 'banner' });
    }
    if (event.kind === 'hunter') addHunter(this.world);
    if (event.kind === 'wall') addWall(this.world);
    if (event.kind === 'win') {
      this.world.score += 25 * this.rewinds;
      this.#setState('won');
    }
    this.#history.record(this.clock.now, this.world);
  }

  *#rewind(): Script {
    this.rewinds--;
    this.#setState('rewinding');
    for (let left = Math.min(REWIND, this.clock.now - this.#historyStart); left > 0; ) {
      yield;
      const ms = Math.min(this.#realClock.delta * REWIND_SPEED, left);
      left -= ms;
      this.clock.rewind(ms);
      this.world = this.#history.sample(this.clock.now) ?? this.world;
    }
    this.#history.truncate(this.clock.now);
    this.#scheduleLevel();
    // Time comes back gently, so that the player can get their bearings.
    this.clock.timeScale = 0;
    this.clock.scaleTo(1, 900);
    this.#setState('playing');
  }

  #move(dt: number): void {
    const { star } = this.world;
    const touched = move(this.world, dt);
    this.#history.record(this.clock.now, this.world);
    if (touched === 'foe') this.#setState(this.rewinds > 0 ? 'hit' : 'lost');
    if (touched !== 'star') return;
    this.ring = { ...star, spread: 0 };
    this.#spreadRing(this.clock, undefined, { key: 'ring' });
    this.clock.scaleBy(0, { duration: 60 }); // Hit-stop.
  }

  #setState(state: Game['state']): void {
    this.state = state;
    if (state === 'playing' && !this.paused) this.clock.resume();
    else this.clock.pause();
  }
}
