// The rules of the Electron example, with no window. test/release/electron-example.test.ts plays it in Electron.
import { GameLoop, ManualClock } from 'tickwright';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Game, HIT_STOP } from '../../examples/electron/game.js';
import { BALL_RADIUS, BRICK } from '../../examples/electron/world.js';

beforeEach(() => void vi.spyOn(Math, 'random').mockReturnValue(0.7));
afterEach(() => vi.restoreAllMocks());

function start(saved?) {
  const loop = new GameLoop({ source: new ManualClock() });
  const game = new Game(loop, saved);
  let time = 0;
  loop.tick(time);
  const play = (ms) => {
    for (const end = time + ms; time < end; ) loop.tick(++time);
  };
  const playToHit = () => {
    for (const { score } = game.world; game.world.score === score; ) play(1);
  };
  return { loop, game, play, playToHit };
}

const picture = ({ world: { ball, paddle, score, bricks }, physics, clock }) =>
  [score, physics.alpha, clock.now, clock.speed, paddle.x, ...Object.values(ball)].concat(
    bricks.map(({ size }) => size),
  );
const near = (numbers) => numbers.map((value) => expect.closeTo(value, 5));

test('a hit stops the world at the contact, while the field shakes', () => {
  const { game, play, playToHit } = start();
  playToHit();
  const { ball, bricks } = game.world;
  const brick = bricks.find(({ solid }) => !solid);
  const drawnY = ball.lastY + (ball.y - ball.lastY) * game.physics.alpha;
  expect(drawnY - brick.y).toBeLessThan(BRICK.height / 2 + BALL_RADIUS);
  const atHit = picture(game);
  play(20);
  expect(game.shake.y).toBeLessThan(-1);
  play(HIT_STOP - 22);
  expect(picture(game)).toEqual(atHit);
  play(3);
  expect(picture(game)).not.toEqual(atHit);
});

test('a pause keeps the rest of a hit-stop, and of a ramp to slow motion', () => {
  const { loop, game, play, playToHit } = start();
  playToHit();
  game.toggleSlowMotion();
  play(30);
  const before = game.save();
  loop.clock.pause();
  play(1000);
  expect(game.save()).toEqual(before);
  loop.clock.resume();
  play(300);
  expect([game.clock.paused, game.clock.speed]).toEqual([false, 0.2]);
});

test.each([
  ['while the wall grows and the serve waits', ({ play }) => play(150)],
  ['in a hit-stop', ({ play, playToHit }) => [playToHit(), play(20)]],
  ['while a brick shrinks', ({ play, playToHit }) => [playToHit(), play(HIT_STOP + 200)]],
  ['on the way to slow motion', ({ game, play }) => [play(900), game.toggleSlowMotion(), play(100)]],
  [
    'before the next wall',
    ({ game, play, playToHit }) => {
      playToHit();
      play(HIT_STOP + 500);
      const last = game.world.bricks[0];
      for (const brick of game.world.bricks.slice(1)) Object.assign(brick, { solid: false, size: 0 });
      Object.assign(game.world.ball, { x: last.x, y: last.y });
      playToHit();
    },
  ],
])('a save made %s goes on as the game would have', (_, reach) => {
  const first = start();
  reach(first);
  const second = start(JSON.parse(JSON.stringify(first.game.save())));
  for (let check = 0; check < 100; check++) {
    expect(picture(second.game)).toEqual(near(picture(first.game)));
    for (const { game, play } of [first, second]) {
      if (check === 50) game.toggleSlowMotion();
      play(37);
    }
  }
});

test('a brick that is hit before it has begun to grow never appears', () => {
  const { game, play } = start();
  const brick = game.world.bricks.at(-1);
  Object.assign(game.world.ball, { x: brick.x, y: brick.y + 5 });
  play(790);
  expect([brick.solid, brick.size]).toEqual([false, 0]);
});

test('a damaged save throws, and leaves nothing running', () => {
  const { loop, game, play } = start();
  const addSystem = vi.spyOn(loop, 'addSystem');
  expect(() => new Game(loop, { ...game.save(), world: {} })).toThrow(TypeError);
  play(100);
  expect([addSystem.mock.results[0].value.steps, game.physics.steps]).toEqual([0, 12]);
});
