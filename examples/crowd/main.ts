// A crowd on every core: parallelFor animates it, jobs find its routes, and a ball rolls on a thread of its own.
// npm run example:crowd -- [--people 10000] [--seconds 10] [--threads N] [--trace crowd.json]
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { GameLoop, Profiler } from 'tickwright';
import { type Job, JobPool, ThreadSystem } from 'tickwright/workers';
import { draw } from './draw.js';
import { CELLS, type Crowd, JOINTS, SQUADS } from './jobs.js';
import { cellAt, HEIGHT, randomSpot } from './town.js';

const text = { type: 'string' } as const;
const flags = parseArgs({ options: { people: text, seconds: text, threads: text, trace: text } }).values;
const people = Math.ceil(numberFlag('people', 1, 1e6) ?? 10_000);
const seconds = numberFlag('seconds', 0, 3600) ?? 10;

const module = new URL('./jobs.js', import.meta.url);
const profiler = new Profiler();
const loop = new GameLoop({ fps: 60, profiler });
const pool = await JobPool.create<typeof import('./jobs.js')>({
  module,
  threads: numberFlag('threads', 0, 256),
  profiler,
});
const physics = await ThreadSystem.create({
  module,
  name: 'roll',
  hz: 240,
  clock: loop.clock,
  state: { position: Float64Array.from(randomSpot()), velocity: Float64Array.of(0.02, 0.007) },
  profiler,
});

const crowd: Crowd = {
  positions: new Float32Array(new SharedArrayBuffer(4 * 2 * people)),
  poses: new Float32Array(new SharedArrayBuffer(4 * JOINTS * people)),
  routes: new Uint16Array(new SharedArrayBuffer(2 * SQUADS * CELLS)),
  ball: { x: 0, y: 0 },
  time: 0,
  dt: 0,
};
for (let person = 0; person < people; person++) crowd.positions.set(randomSpot(), 2 * person);

const goals: number[] = [];
const searches = new Map<number, Job<Uint16Array>>();
let found = 0;
for (let squad = 0; squad < SQUADS; squad++) {
  const chooseGoal = (): void => {
    goals[squad] = cellAt(...randomSpot());
    searches.get(squad)?.cancel();
    searches.set(squad, pool.submit('findRoutes', goals[squad]));
  };
  loop.clock.every(4000 + 500 * squad, chooseGoal, { delay: 0 });
}

loop.addSystem({
  name: 'crowd',
  update(dt: number): void {
    for (const [squad, search] of searches) {
      if (!search.done) continue;
      crowd.routes.set(search.result, squad * CELLS);
      searches.delete(squad);
      found++;
    }
    const [x, y] = physics.read().state.position;
    Object.assign(crowd, { ball: { x, y }, time: loop.clock.now, dt });
    pool.parallelFor('animate', people, crowd);
  },
});
if (process.stdout.isTTY) {
  const redraw = (): void => void process.stdout.write(`${draw(crowd, goals)}\n\x1b[${HEIGHT}F`);
  loop.realClock.every(50, redraw, { whenLate: 'skip' });
}
loop.realClock.after(seconds * 1000, () => loop.stop());
loop.runSync();

const { steps } = physics.read();
const animate = profiler.report().zones.find(({ name }) => name === 'animate');
await Promise.all([pool.close(), physics.close()]);
console.log(draw(crowd, goals));
console.log(`${people} people, ${pool.threads + 1} animating threads: ${animate?.p50.toFixed(2)} ms a frame`);
console.log(`${loop.stats.frames} frames, ${found} routes found, ${steps} steps of the ball`);
if (flags.trace !== undefined) writeFileSync(flags.trace, profiler.toTrace());

function numberFlag(name: keyof typeof flags, min: number, max: number): number | undefined {
  if (flags[name] === undefined) return undefined;
  const value = Number(flags[name]);
  if (value >= min && value <= max) return value;
  console.error(`--${name} must be a number from ${min} to ${max}, got ${JSON.stringify(flags[name])}`);
  return process.exit(2);
}
