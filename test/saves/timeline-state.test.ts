import { expect, test } from 'vitest';
import { cancelTweens, GameClock, loadClock, motion, saveClock, Timeline } from '../../lib/index.js';

/** A game with one saved timeline, which moves two boxes and reports the progress of the first. */
function gameOf(start = { door: { x: 0 }, lamp: { x: 0 } }) {
  const { door, lamp } = structuredClone(start);
  const clock = new GameClock();
  const reports = [];
  const scene = motion('scene', (_, context) =>
    new Timeline(context.clock)
      .tween(door, { x: 100 }, { duration: 100, onUpdate: (progress) => reports.push(progress) })
      .tween(lamp, { x: 100 }, { duration: 200, at: 0 }),
  );
  return { clock, door, lamp, reports, scene };
}

function reload(old) {
  const game = gameOf({ door: old.door, lamp: old.lamp });
  loadClock(game.clock, JSON.parse(JSON.stringify(saveClock(old.clock))), { actions: [game.scene] });
  return game;
}

test('a tween that had reported its end does not report it again after a load', () => {
  const old = gameOf();
  old.scene(old.clock);
  old.clock.advance(150);
  const game = reload(old);
  game.clock.advance(100);
  expect([old.reports.at(-1), game.reports, game.lamp.x]).toEqual([1, [], 100]);
});

test('a target that cancelTweens had taken from a timeline stays still after a load', () => {
  const old = gameOf();
  old.scene(old.clock);
  old.clock.advance(50);
  cancelTweens(old.lamp);
  const game = reload(old);
  game.clock.advance(200);
  expect([game.door.x, game.lamp.x]).toEqual([100, 25]);
});
