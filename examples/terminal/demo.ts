// With no terminal, the game plays itself. The loop is driven from outside, so a minute takes a moment.
import { GameLoop } from 'tickwright';
import { draw } from './draw.js';
import { Game } from './game.js';
import { distance, HEIGHT, type Point, steer, WIDTH, type World } from './world.js';

const HEADINGS = [
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
];

/** The gap of a wall that is closing in, or else the star. */
function goalIn({ ship, foes, star }: World): Point {
  const bolts = foes.filter(({ kind }) => kind === 'bolt');
  const near = bolts.find(
    ({ x, velocity }) => (ship.x - x) * velocity.x > -0.04 && Math.abs(ship.x - x) < 30,
  );
  const beforeGap = bolts.find(({ x, y }, index) => x === near?.x && bolts[index + 1]?.y > y + 2);
  return beforeGap ? { x: ship.x - Math.sign(beforeGap.velocity.x) * 2, y: beforeGap.y + 8 } : star;
}

/** Takes the heading that nears its goal and shuns foes and edges, more so the more `wary` it is. */
function pilot(world: World, wary: number): void {
  const goal = goalIn(world);
  const costs = HEADINGS.map(([x, y]) => {
    const ahead = { x: world.ship.x + 4 * x, y: world.ship.y + 4 * y };
    const outside = ahead.x < 0 || ahead.x > WIDTH || ahead.y < 0 || ahead.y > HEIGHT;
    const danger = world.foes.reduce(
      (sum, foe) => sum + (foe.kind === 'bolt' ? 20 : wary) / (1 + distance(foe, ahead) ** 2),
      0,
    );
    return outside ? Infinity : distance(goal, ahead) + danger;
  });
  const [x, y] = HEADINGS[costs.indexOf(Math.min(...costs))];
  steer(world, x, y);
}

export function playDemo(): void {
  const loop = new GameLoop();
  const game = new Game(loop, 1);
  let told = '';
  // The pilot may never be hit, and a rewind is worth showing.
  game.clock.after(20_000, () => game.rewind());
  console.log('This is no terminal, so the game plays itself.');
  loop.addSystem({
    name: 'pilot',
    hz: 10,
    clock: game.clock,
    update: () => pilot(game.world, 600 - 150 * game.rewinds),
  });
  for (let frame = 0; game.state !== 'won' && game.state !== 'lost'; frame++) {
    if (game.state === 'hit') game.rewind();
    loop.tick((frame * 1000) / 60);
    const news = game.state === 'playing' ? game.banner.text : game.state;
    if (news !== told) console.log(`${(game.clock.now / 1000).toFixed(2).padStart(6)} s  ${news}`);
    told = news;
  }
  console.log(draw(game).lines(false).join('\n'));
  loop.dispose();
}
