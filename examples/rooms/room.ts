import type { GameClock, GameLoop } from 'tickwright';

const TICK_RATE = 20;
const SPAWN_PERIOD = 400;
const PICKUP_LIFE = 1500;

/** One match. All that it starts is on its own clock, so disposing that clock is all the clean-up there is. */
export class Room {
  pickups = 0;
  distance = 0;

  readonly #clock: GameClock;

  constructor(loop: GameLoop, name: string, length: number, onEnd: (finished: boolean) => void) {
    const clock = loop.clock.child();
    this.#clock = clock;
    loop.addSystem({ name, clock, hz: TICK_RATE, update: (dt) => this.#tick(dt) });
    clock.every(SPAWN_PERIOD, () => this.#spawnPickup());
    // With fireOnCancel the result is reported exactly once, whether the match ends or the server does.
    clock.after(
      length,
      (cancelled) => {
        clock.dispose();
        onEnd(!cancelled);
      },
      { fireOnCancel: true },
    );
  }

  #tick(dt: number): void {
    this.distance += dt * this.pickups;
  }

  #spawnPickup(): void {
    this.pickups++;
    this.#clock.after(PICKUP_LIFE, () => this.pickups--);
  }
}
