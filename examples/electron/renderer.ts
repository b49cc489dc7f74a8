import { GameLoop, Profiler, tween } from 'tickwright';
import { showOverlay } from 'tickwright/overlay';
import { drawNotice, drawPauseBanner, drawScore, drawWorld } from './draw.js';
import { Game } from './game.js';
import { steerPaddle } from './steering.js';

const canvas = document.querySelector('canvas') as HTMLCanvasElement;
const cap = document.querySelector('select') as HTMLSelectElement;
const context = canvas.getContext('2d') as CanvasRenderingContext2D;

const profiler = new Profiler();
const loop = new GameLoop({ profiler });
showOverlay(profiler, { parent: document.querySelector('aside') as HTMLElement });
const banner = { shown: 0 };
const notice = { text: '', shown: 0 };
let game = new Game(loop);

loop.addSystem({
  name: 'draw',
  update() {
    drawWorld(context, game);
    drawPauseBanner(context, banner.shown);
    drawScore(context, game.world.score, game.clock.speed);
    drawNotice(context, notice);
  },
});

function notify(text: string): void {
  notice.text = text;
  tween(loop.realClock, notice, { shown: 0 }, { from: { shown: 1 }, duration: 2000, ease: 'quadIn' });
}

function save(): void {
  try {
    localStorage.setItem('save', JSON.stringify(game.save()));
    notify('Saved');
  } catch (error) {
    console.error(error);
    notify('The game could not be saved');
  }
}

function load(): void {
  try {
    const text = localStorage.getItem('save');
    if (text !== null) replaceGame(new Game(loop, JSON.parse(text)));
    notify(text === null ? 'There is no save' : 'Loaded');
  } catch (error) {
    console.error(error);
    notify('The save could not be loaded');
  }
}

function replaceGame(next: Game): void {
  next.world.aim = game.world.aim; // The player may still be holding a key.
  game.dispose();
  game = next;
}

const KEYS: Record<string, (() => void) | undefined> = {
  KeyP() {
    if (loop.clock.paused) loop.clock.resume();
    else loop.clock.pause();
    // On the real clock, since the game's has just stopped.
    tween(loop.realClock, banner, { shown: loop.clock.paused ? 1 : 0 }, { duration: 250, ease: 'backOut' });
  },
  KeyS: () => game.toggleSlowMotion(),
  KeyW: save,
  KeyL: load,
};

addEventListener('keydown', ({ code, repeat, ctrlKey, metaKey, altKey }: KeyboardEvent) => {
  // Shortcuts such as Ctrl+S are not the game's keys.
  if (!(repeat || ctrlKey || metaKey || altKey)) KEYS[code]?.();
});
steerPaddle(() => game.world, canvas);

function applyCap(): void {
  loop.fps = Number(cap.value);
}
applyCap(); // The player may have chosen a cap before this script ran.
cap.addEventListener('change', applyCap);

await loop.runOnAnimationFrames();
