export const WIDTH = 72;
export const HEIGHT = 20;

/** A border, and three walls with two gaps each. */
export function isWall(x: number, y: number): boolean {
  if (x < 1 || y < 1 || x >= WIDTH - 1 || y >= HEIGHT - 1) return true;
  const [column, row] = [Math.floor(x), Math.floor(y)];
  return column % 18 === 0 && (row + column / 6) % 10 > 2;
}

export function cellAt(x: number, y: number): number {
  return Math.floor(y) * WIDTH + Math.floor(x);
}

export function randomSpot(): [x: number, y: number] {
  for (;;) {
    const [x, y] = [Math.random() * WIDTH, Math.random() * HEIGHT];
    if (!isWall(x, y)) return [x, y];
  }
}
