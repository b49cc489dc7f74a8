// The level, as a script. It runs on game time, so it pauses and slows down with everything else.
import { all, race, type Script, until } from 'tickwright';
import { addHunter, addWall, type World } from './world.js';

/** What the script can see and do. */
export interface Director {
  readonly world: World;
  /** Changes the world in a way that happens again if a rewind passes back over it. */
  cue(change: (world: World) => void): void;
  announce(text: string): Script;
}

function* repeat(game: Director, change: (world: World) => void, times: number, gap: number): Script {
  for (let count = 0; count < times; count++) {
    game.cue(change);
    yield gap;
  }
}

/** Lasts about a minute. */
export function* waves(game: Director): Script {
  yield race([game.announce('Arrows steer. Catch the stars.'), until(() => game.world.score > 0)]);

  yield* game.announce('WAVE 1: hunters');
  yield* repeat(game, addHunter, 3, 3500);

  yield* game.announce('WAVE 2: walls. They smash hunters too.');
  yield all([repeat(game, addWall, 3, 5000), repeat(game, addHunter, 3, 5000)]);

  yield* game.announce('LAST WAVE: everything');
  yield all([repeat(game, addWall, 5, 4500), repeat(game, addHunter, 9, 2500)]);
  yield 2000;
}
