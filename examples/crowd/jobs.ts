// Every thread loads this module.
import { measureZone } from 'tickwright/workers';
import { cellAt, HEIGHT, isWall, WIDTH } from './town.js';

export const SQUADS = 4;
export const JOINTS = 8;
export const CELLS = WIDTH * HEIGHT;

const STEPS = [1, -1, WIDTH, -WIDTH];
/** In cells per millisecond. */
const SPEED = 0.012;

export interface Crowd {
  /** Two numbers for each person. Person n is in squad `n % SQUADS`. */
  positions: Float32Array;
  /** The angles of each person's joints. */
  poses: Float32Array;
  /** For each squad and cell, the next cell on the way to the squad's goal. */
  routes: Uint16Array;
  ball: { x: number; y: number };
  time: number;
  dt: number;
}

/** For `parallelFor`: moves and poses the people from `start` up to `end`. */
export function animate(start: number, end: number, crowd: Crowd): void {
  for (let person = start; person < end; person++) walk(person, crowd);
  measureZone('pose', () => {
    for (let joint = start * JOINTS; joint < end * JOINTS; joint++) {
      crowd.poses[joint] =
        0.8 * Math.sin(crowd.time / 150 + joint) + 0.2 * Math.sin(crowd.time / 900 + joint);
    }
  });
}

function walk(person: number, { positions, routes, ball, time, dt }: Crowd): void {
  const [x, y] = [positions[2 * person], positions[2 * person + 1]];
  const next = routes[(person % SQUADS) * CELLS + cellAt(x, y)];
  const scared = (x - ball.x) ** 2 + (y - ball.y) ** 2 < 16;
  const heading = scared
    ? Math.atan2(y - ball.y, x - ball.x)
    : Math.atan2(Math.floor(next / WIDTH) + 0.5 - y, (next % WIDTH) + 0.5 - x) +
      2 * Math.sin(person + time / 400);
  const stride = SPEED * Math.min(dt, 50) * (1 + (person % 7) / 4);
  const [toX, toY] = [
    Math.fround(x + stride * Math.cos(heading)),
    Math.fround(y + stride * Math.sin(heading)),
  ];
  if (isWall(toX, toY)) return;
  positions[2 * person] = toX;
  positions[2 * person + 1] = toY;
}

/** For `submit`: searches outward from the goal, and returns each cell's next cell on the way there. */
export function findRoutes(goal: number): Uint16Array {
  const routes = new Uint16Array(CELLS);
  const frontier = [goal];
  routes[goal] = goal;
  for (const cell of frontier) {
    for (const step of STEPS) {
      const from = cell + step;
      if (routes[from] !== 0 || isWall(from % WIDTH, Math.floor(from / WIDTH))) continue;
      routes[from] = cell;
      frontier.push(from);
    }
  }
  return routes;
}

/** For a `ThreadSystem`: one step of a ball that bounces off the walls. */
export function roll(dt: number, { position, velocity }: Record<string, Float64Array>): void {
  for (const axis of [0, 1]) {
    position[axis] += velocity[axis] * dt;
    if (!isWall(position[0], position[1])) continue;
    position[axis] -= velocity[axis] * dt;
    velocity[axis] *= -1;
  }
}
