// The rules. The world is plain data, so that a History can keep it. Lengths are pixels, times milliseconds.

export const WIDTH = 76;
export const HEIGHT = 40;

const SHIP_SPEED = 0.026;
const HUNTER_SPEED = 0.014;
const BOLT_SPEED = 0.018;
/** The share of the gap between a body's velocity and the one it wants that closes in a millisecond. */
const GRIP = { ship: 0.014, hunter: 0.002, bolt: 0 };
/** How far ahead of the ship each hunter aims, so that they fan out and cut it off. */
const LEADS = [0, 900, 400, 1400];

export interface Point {
  x: number;
  y: number;
}

export interface Body extends Point {
  kind: keyof typeof GRIP;
  /** Where it was one step ago, for drawing between steps. */
  last: Point;
  velocity: Point;
  wanted: Point;
}

export interface World {
  ship: Body;
  foes: Body[];
  star: Point;
  score: number;
  /** Part of the world, so that stars come in the same places after a rewind. */
  seed: number;
}

function body(kind: Body['kind'], x: number, y: number, speed: number = 0): Body {
  return { kind, x, y, last: { x, y }, velocity: { x: speed, y: 0 }, wanted: { x: speed, y: 0 } };
}

export function createWorld(seed: number): World {
  return { ship: body('ship', WIDTH / 2, HEIGHT / 2), foes: [], star: { x: 54, y: 20 }, score: 0, seed };
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

function random(world: World): number {
  world.seed = (world.seed * 48_271) % 2_147_483_647;
  return world.seed / 2_147_483_647;
}

export function steer({ ship }: World, x: number, y: number): void {
  ship.wanted = { x: x * SHIP_SPEED, y: y * SHIP_SPEED };
}

/** Adds a hunter in the corner farthest from the ship. */
export function addHunter({ ship, foes }: World): void {
  foes.push(body('hunter', ship.x < WIDTH / 2 ? WIDTH : 0, ship.y < HEIGHT / 2 ? HEIGHT : 0));
}

/** Adds a wall of bolts with one gap, which sweeps in from the side farthest from the ship. */
export function addWall(world: World): void {
  const gap = 8 + random(world) * (HEIGHT - 16);
  const [x, speed] = world.ship.x < WIDTH / 2 ? [WIDTH, -BOLT_SPEED] : [0, BOLT_SPEED];
  for (let y = 1; y < HEIGHT; y += 2) if (Math.abs(y - gap) > 7) world.foes.push(body('bolt', x, y, speed));
}

/** One step of the AI: each hunter picks a heading, and keeps it until the next. */
export function think({ ship, foes }: World): void {
  for (const [index, hunter] of foes.filter(({ kind }) => kind === 'hunter').entries()) {
    const lead = LEADS[index % LEADS.length] * Math.min(distance(hunter, ship) / 25, 1);
    const aim = { x: ship.x + ship.velocity.x * lead, y: ship.y + ship.velocity.y * lead };
    const scale = HUNTER_SPEED / Math.max(distance(aim, hunter), 1);
    hunter.wanted = { x: (aim.x - hunter.x) * scale, y: (aim.y - hunter.y) * scale };
  }
}

/** One step of physics. Walls smash the hunters that they meet. Returns what the ship touched. */
export function move(world: World, dt: number): 'foe' | 'star' | undefined {
  const { ship } = world;
  for (const each of [ship, ...world.foes]) {
    for (const axis of ['x', 'y'] as const) {
      each.last[axis] = each[axis];
      each.velocity[axis] += (each.wanted[axis] - each.velocity[axis]) * GRIP[each.kind] * dt;
      each[axis] += each.velocity[axis] * dt;
    }
  }
  ship.x = Math.min(Math.max(ship.x, 1), WIDTH - 1);
  ship.y = Math.min(Math.max(ship.y, 1), HEIGHT - 1);
  const bolts = world.foes.filter(({ kind, x }) => kind === 'bolt' && x >= 0 && x <= WIDTH);
  const hunters = world.foes.filter(({ kind }) => kind === 'hunter');
  const survivors = hunters.filter((hunter) => bolts.every((bolt) => distance(bolt, hunter) > 1.5));
  world.score += 5 * (hunters.length - survivors.length);
  world.foes = [...survivors, ...bolts];

  if (world.foes.some((foe) => distance(foe, ship) < 1.8)) return 'foe';
  if (distance(world.star, ship) > 3.5) return undefined;
  world.score += 10;
  world.star = { x: 4 + random(world) * (WIDTH - 8), y: 4 + random(world) * (HEIGHT - 8) };
  return 'star';
}
