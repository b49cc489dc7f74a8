// Catch stars and dodge hunters for a minute, with three rewinds: npm run example:terminal [-- SAVE_FILE]
import { GameLoop } from 'tickwright';
import { Canvas } from './canvas.js';
import { playDemo } from './demo.js';
import { COLUMNS, draw, ROWS } from './draw.js';
import { Game, type SavedGame } from './game.js';
import { readSaveFile, writeSaveFile } from './save-file.js';
import { Terminal } from './terminal.js';
import { steer } from './world.js';

const file = process.argv[2] ?? 'terminal.save.json';

async function play(): Promise<void> {
  const loop = new GameLoop({ fps: 60, pace: 'end' });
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
    ['w', (): void => attempt(save, 'Saved')],
    ['l', (): void => attempt(load, 'Loaded. Press P to go on')],
    ['n', restart],
    ['q', (): void => loop.stop()],
  ]);
  function restart(): void {
    game.dispose();
    game = newGame();
  }
  function save(): void {
    writeSaveFile(file, game.save());
  }
  // The present game ends only once the save has loaded and can be drawn.
  function load(): void {
    const loaded = newGame();
    try {
      loaded.load(readSaveFile(file) as SavedGame);
      draw(loaded);
    } catch (error) {
      loaded.dispose();
      throw error;
    }
    game.dispose();
    game = loaded;
  }
  function attempt(command: () => void, success: string): void {
    try {
      command();
      game.notify(success);
    } catch (error) {
      // The message may quote the file, whose control characters must not reach the terminal.
      game.notify((error as Error).message.replace(/[^ -~]/g, '?').slice(0, COLUMNS - 4));
    }
  }

  const terminal = new Terminal((name) => keys.get(name)?.());
  const tooSmall = new Canvas(COLUMNS, 1);
  tooSmall.text(0, 0, `The game needs ${COLUMNS} x ${ROWS}. Q quits.`);
  let picture = tooSmall;
  loop.addSystem({
    name: 'draw',
    update(): void {
      const fits = terminal.fits(COLUMNS, ROWS);
      if (!fits && !game.paused) game.togglePause();
      picture = fits ? draw(game) : tooSmall;
    },
  });
  // The picture goes to the terminal on the frame's deadline, however long the frame's work took.
  loop.onPresent(() => terminal.show(picture));

  try {
    await loop.run();
  } finally {
    terminal.close();
  }
  console.log(`You scored ${game.world.score}.`);
}

if (process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb') await play();
else playDemo();
