// Catch stars and dodge hunters for a minute, with three rewinds: npm run example:terminal
import { GameLoop } from 'tickwright';
import { Canvas } from './canvas.js';
import { playDemo } from './demo.js';
import { COLUMNS, draw, ROWS } from './draw.js';
import { Game } from './game.js';
import { Terminal } from './terminal.js';
import { steer } from './world.js';

async function play(): Promise<void> {
  const loop = new GameLoop({ fps: 60 });
  const newGame = (): Game => new Game(loop, 1 + Math.floor(Math.random() * 1e9));
  let game = newGame();

  const keys = new Map<string, () => void>([
    ['up', (): void => steer(game.world, 0, -1)],
    ['down', (): void => steer(game.world, 0, 1)],
    ['left', (): void => steer(game.world, -1, 0)],
    ['right', (): void => steer(game.world, 1, 0)],
    ['space', (): void => steer(game.world, 0, 0)],
    ['p', (): void => game.togglePause()],
    ['.', (): void => game.step()],
    ['s', (): void => game.toggleSlowMotion()],
    ['r', (): void => game.rewind()],
    ['n', restart],
    ['q', (): void => loop.stop()],
  ]);
  function restart(): void {
    game.dispose();
    game = newGame();
  }

  const terminal = new Terminal((name) => keys.get(name)?.());
  const tooSmall = new Canvas(COLUMNS, 1);
  tooSmall.text(0, 0, `The game needs ${COLUMNS} x ${ROWS}. Q quits.`);
  loop.addSystem({
    name: 'draw',
    update(): void {
      const fits = terminal.fits(COLUMNS, ROWS);
      if (!fits && !game.paused) game.togglePause();
      terminal.show(fits ? draw(game) : tooSmall);
    },
  });

  try {
    await loop.run();
  } finally {
    terminal.close();
  }
  console.log(`You scored ${game.world.score}.`);
}

if (process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb') await play();
else playDemo();
