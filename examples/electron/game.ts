import {
  type GameClock,
  type GameLoop,
  loadClock,
  type SavedClock,
  type Script,
  type System,
  saveClock,
  spawn,
  spring,
} from 'tickwright';
import { type SavedWorld, World } from './world.js';

/** Milliseconds for which the world stops when the ball hits a brick. */
export const HIT_STOP = 70;

export interface SavedGame {
  clock: SavedClock;
  world: SavedWorld;
}

/** A world with hit-stop, slow motion and saves. The player's pause is on `loop.clock`, and is not saved. */
export class Game {
  readonly world: World;
  readonly physics: System;
  /** The world's time. Slow motion and hit-stop are speed effects on it, so they multiply and are saved. */
  readonly clock: GameClock;
  /** How far a hit has pushed the field. It is only for show, and is not saved. */
  readonly shake = { y: 0 };

  /** The parent of `clock`. It goes on in a hit-stop. In a pause it stops, and so do the effects. */
  readonly #stage: GameClock;

  /** Throws if `saved` cannot be loaded, and then leaves nothing running. */
  constructor(loop: GameLoop, saved?: SavedGame) {
    this.#stage = loop.clock.child();
    this.clock = this.#stage.child({ name: 'world' });
    this.world = new World(this.clock);
    spawn(this.#stage, this.#reactToHits());
    // The name puts the system in the clock's save, so `alpha` is the same after a load.
    this.physics = loop.addSystem({
      name: 'physics',
      clock: this.clock,
      hz: 120,
      update: (dt) => this.world.step(dt),
    });
    try {
      if (saved !== undefined) this.#load(saved);
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  toggleSlowMotion(): void {
    const slow = this.clock.effects.get('slow');
    if (slow === undefined) this.clock.scaleBy(0.2, { fade: 300, key: 'slow' });
    else slow.dispose();
  }

  save(): SavedGame {
    return { clock: saveClock(this.clock), world: this.world.save() };
  }

  /** Ends all its timers, tweens and systems. */
  dispose(): void {
    this.#stage.dispose();
  }

  #load(saved: SavedGame): void {
    loadClock(this.clock, saved.clock, { actions: this.world.actions });
    this.world.load(saved.world);
  }

  *#reactToHits(): Script {
    for (;;) {
      yield this.world.brickHit;
      this.clock.scaleBy(0, { duration: HIT_STOP });
      spring(this.#stage, this.shake, { y: 0 }, { duration: 120, bounce: 0.6, velocity: { y: -0.4 } });
    }
  }
}
