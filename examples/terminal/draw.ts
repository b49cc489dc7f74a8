import { Canvas, Ink } from './canvas.js';
import type { Game } from './game.js';
import type { PauseMenu } from './menu.js';
import { type Body, HEIGHT, WIDTH } from './world.js';

export const COLUMNS = WIDTH + 2;
export const ROWS = HEIGHT / 2 + 4;

/** Where the world's origin is, in pixels: inside the frame, under the status line. */
const LEFT = 1;
const TOP = 4;
const MENU_WIDTH = 25;

const SPRITES: Record<Body['kind'] | 'star', { ink: Ink; rows: string[] }> = {
  ship: { ink: Ink.Cyan, rows: ['##', '##'] },
  hunter: { ink: Ink.Red, rows: ['# #', ' # ', '# #'] },
  bolt: { ink: Ink.Magenta, rows: ['#', '#'] },
  star: { ink: Ink.Yellow, rows: [' # ', '###', ' # '] },
};

const NOTICES: Record<Game['state'], string> = {
  playing: '',
  hit: 'Hit! Press R to take it back',
  rewinding: '<< rewinding <<',
  lost: 'Out of rewinds. Press N for a new game',
  won: 'You made it! Press N for a new game',
};

export function draw(game: Game): Canvas {
  const { world, ring, banner, state, clock } = game;
  const canvas = new Canvas(COLUMNS, ROWS);
  const frameInk =
    state === 'rewinding' ? Ink.Blue : state === 'hit' || state === 'lost' ? Ink.Red : Ink.Grey;
  canvas.box(0, 1, COLUMNS, ROWS - 2, frameInk);

  for (let ray = 0; ray < 12 && ring.spread > 0 && ring.spread < 1; ray++) {
    const angle = (ray * Math.PI) / 6;
    plot(
      canvas,
      ring.x + Math.cos(angle) * ring.spread * 8,
      ring.y + Math.sin(angle) * ring.spread * 8,
      Ink.Yellow,
    );
  }
  drawSprite(canvas, 'star', world.star.x, world.star.y);
  // Frames fall between steps of physics, most of all in slow motion. `alpha` says where.
  const { alpha } = game.physics;
  for (const { kind, last, x, y } of [...world.foes, world.ship]) {
    drawSprite(canvas, kind, last.x + (x - last.x) * alpha, last.y + (y - last.y) * alpha);
  }

  const rewinds = '<'.repeat(game.rewinds) || 'none';
  canvas.text(1, 0, `score ${world.score}`, Ink.Yellow);
  canvas.text(13, 0, `rewinds ${rewinds}`, Ink.Cyan);
  canvas.text(28, 0, `time ${(clock.now / 1000).toFixed(3)}`);
  canvas.text(42, 0, `x${clock.speed.toFixed(2)}`, clock.speed < 1 ? Ink.Blue : Ink.Plain);
  canvas.text(52, 0, `physics ${game.physics.steps}  ai ${game.ai.steps}`, Ink.Grey);
  canvas.text(
    1,
    ROWS - 1,
    'arrows steer  space stop  P pause  S slow  R rewind  W save  L load  Q quit',
    Ink.Grey,
  );

  const notice =
    game.message || NOTICES[state] || banner.text.slice(0, Math.round(banner.typed * banner.text.length));
  if (notice !== '') canvas.text((COLUMNS - notice.length) / 2 - 1, 1, ` ${notice} `);
  drawMenu(canvas, game.menu, world.ship);
  return canvas;
}

function plot(canvas: Canvas, x: number, y: number, ink: Ink): void {
  if (x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT) canvas.pixel(LEFT + x, TOP + y, ink);
}

function drawSprite(canvas: Canvas, name: keyof typeof SPRITES, x: number, y: number): void {
  const { ink, rows } = SPRITES[name];
  for (const [down, row] of rows.entries()) {
    for (const [across, mark] of [...row].entries()) {
      if (mark === '#')
        plot(canvas, x + across - (row.length - 1) / 2, y + down - (rows.length - 1) / 2, ink);
    }
  }
}

/** On the side away from the ship, so that single steps can be watched. */
function drawMenu(canvas: Canvas, { drop, lines }: PauseMenu, ship: Body): void {
  const height = lines.length + 4;
  const left = ship.x > WIDTH / 2 ? 3 : COLUMNS - MENU_WIDTH - 3;
  const top = Math.round(drop * (height + 3)) - height;
  canvas.box(left, top, MENU_WIDTH, height, Ink.Cyan);
  canvas.text(left + 3, top + 1, 'PAUSED', Ink.Cyan);
  for (const [index, { text, typed }] of lines.entries()) {
    canvas.text(left + 3, top + 3 + index, text.slice(0, Math.round(typed * text.length)));
  }
}
