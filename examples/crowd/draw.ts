import { CELLS, type Crowd } from './jobs.js';
import { cellAt, HEIGHT, isWall, WIDTH } from './town.js';

const SHADES = ' .:+*%';

/** The town as text: `#` is a wall, `O` the ball, a letter a squad's goal, and the rest how crowded it is. */
export function draw({ positions, ball }: Crowd, goals: number[]): string {
  const people = new Uint32Array(CELLS);
  for (let at = 0; at < positions.length; at += 2) people[cellAt(positions[at], positions[at + 1])]++;
  const average = positions.length / 2 / CELLS;
  const glyph = (x: number, y: number): string => {
    const cell = cellAt(x, y);
    if (isWall(x, y)) return '#';
    if (cell === cellAt(ball.x, ball.y)) return 'O';
    if (goals.includes(cell)) return 'ABCD'[goals.indexOf(cell)];
    return SHADES[Math.min(Math.round(Math.sqrt((2 * people[cell]) / average)), SHADES.length - 1)];
  };
  const row = (y: number): string => Array.from({ length: WIDTH }, (_, x) => glyph(x, y)).join('');
  return Array.from({ length: HEIGHT }, (_, y) => row(y)).join('\n');
}
