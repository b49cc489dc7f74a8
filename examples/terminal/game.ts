// One round of the game, and all that it does with time.
import {
  easings,
  type GameClock,
  type GameLoop,
  History,
  type Script,
  type System,
  spawn,
  tween,
} from 'tickwright';
import { PauseMenu } from './menu.js';
import { type Director, waves } from './waves.js';
import { createWorld, move, type Point, think, type World } from './world.js';

const PHYSICS_HZ = 120;
const REWIND = 2000;
const REWINDS = 3;
const REWIND_SPEED = 2.5;
const SLOW = 0.35;

export class Game implements Director {
  world: World;
  state: 'playing' | 'hit' | 'rewinding' | 'lost' | 'won' = 'playing';
  rewinds = REWINDS;
  paused = false;
  slow = false;
  banner = { text: '', typed: 0 };
  /** The ring that spreads from a caught star. */
  ring = { x: 0, y: 0, spread: 1 };
  readonly clock: GameClock;
  readonly menu: PauseMenu;
  readonly physics: System;
  readonly ai: System;

  /** Never paused, and disposed with the round. */
  readonly #realClock: GameClock;
  /** Physics must go on from a state that it made itself, so records are not blended. */
  readonly #history = new History<World>(REWIND * REWINDS, { interpolate: (earlier) => earlier });

  constructor(loop: GameLoop, seed: number) {
    const clock = loop.clock.child();
    this.clock = clock;
    this.#realClock = loop.realClock.child();
    this.world = createWorld(seed);
    this.menu = new PauseMenu(this.#realClock);
    this.ai = loop.addSystem({ name: 'ai', hz: 10, clock, update: () => think(this.world) });
    this.physics = loop.addSystem({ name: 'physics', hz: PHYSICS_HZ, clock, update: (dt) => this.#move(dt) });
    this.#history.record(0, this.world);
    spawn(clock, this.#level());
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
    this.slow = !this.slow;
    this.clock.scaleTo(this.slow ? SLOW : 1, 250);
  }

  rewind(): void {
    if (this.rewinds > 0 && (this.state === 'playing' || this.state === 'hit'))
      spawn(this.#realClock, this.#rewind());
  }

  // A coroutine cannot go back, but a timer with `undo` fires again. The history does the undoing.
  cue(change: (world: World) => void): void {
    const apply = (): void => {
      change(this.world);
      this.#history.record(this.clock.now, this.world);
    };
    this.clock.after(0, apply, { undo: () => {} });
  }

  *announce(text: string): Script {
    this.banner = { text, typed: 0 };
    yield tween(this.clock, this.banner, { typed: 1 }, { duration: 500 });
    yield tween(this.clock, this.banner, { typed: 0 }, { delay: 1800, duration: 200 });
  }

  /** Ends every system, timer, tween and coroutine of the round. */
  dispose(): void {
    this.clock.dispose();
    this.#realClock.dispose();
  }

  *#level(): Script {
    yield* waves(this);
    this.world.score += 25 * this.rewinds;
    this.#setState('won');
  }

  *#rewind(): Script {
    this.rewinds--;
    this.#setState('rewinding');
    for (let left = Math.min(REWIND, this.clock.now); left > 0; ) {
      yield;
      const ms = Math.min(this.#realClock.delta * REWIND_SPEED, left);
      left -= ms;
      this.clock.rewind(ms);
      this.world = this.#history.sample(this.clock.now) ?? this.world;
    }
    this.#history.truncate(this.clock.now);
    // Time comes back gently, so that the player can get their bearings.
    this.clock.timeScale = 0;
    this.clock.scaleTo(this.slow ? SLOW : 1, 900);
    this.#setState('playing');
  }

  #move(dt: number): void {
    const { star } = this.world;
    const touched = move(this.world, dt);
    this.#history.record(this.clock.now, this.world);
    if (touched === 'foe') this.#setState(this.rewinds > 0 ? 'hit' : 'lost');
    if (touched === 'star') this.#burstAt(star);
  }

  #burstAt(star: Point): void {
    this.ring = { ...star, spread: 0 };
    tween(this.clock, this.ring, { spread: 1 }, { duration: 400, ease: easings.quadOut });
  }

  #setState(state: Game['state']): void {
    this.state = state;
    if (state === 'playing' && !this.paused) this.clock.resume();
    else this.clock.pause();
  }
}
