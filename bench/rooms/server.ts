// Runs one server while another process pings it, and prints its figures: server.js NAME ROOMS SLOW_STEP_MS SECONDS
import { setTimeout as delay } from 'node:timers/promises';
import { answerPings } from '../pacing/answer-pings.js';
import { loadContender } from '../support/baseline.js';
import { NOBODY, quantile } from '../support/measure.js';

/** Round trips and errors are in microseconds. `lost` and `cpu` are in percent. */
export type Figures = Record<'ping90' | 'ping99' | 'error50' | 'lost' | 'cpu', number>;

const PERIOD = 50;
const WORK = 0.05;
const WARM_UP = 3;

const [name, { GameLoop }] = await loadContender(process.argv[2]);
const [rooms, slowStep, seconds] = process.argv.slice(3).map(Number);
const errors: number[] = [];
let measuring = false;

function work(ms: number): void {
  for (const end = performance.now() + ms; performance.now() < end; );
}

/** A room's step. It records by how much the time since the last step differs from the period. */
function roomStep(): () => void {
  let last = 0;
  return (): void => {
    const time = performance.now();
    if (measuring) errors.push(Math.abs(time - last - PERIOD) * 1000);
    last = time;
    work(WORK);
  };
}

const updates = Array.from({ length: rooms }, roomStep);
if (slowStep > 0) updates.push(() => work(slowStep));
const endPings = await answerPings(WARM_UP);
if (process.getuid?.() === 0) process.setuid?.(NOBODY);

if (name === 'setInterval') {
  // Spread over a period, which is the best case for timers too.
  for (const [room, update] of updates.entries())
    setTimeout(() => setInterval(update, PERIOD), (room * PERIOD) / rooms);
} else {
  const loop = new GameLoop();
  for (const [room, update] of updates.entries()) {
    const clock = loop.clock.child({ name: `room ${room}` });
    loop.addSystem({ name: 'tick', clock, hz: 1000 / PERIOD, phase: 'spread', update });
  }
  loop.run();
}

await delay(WARM_UP * 1000);
measuring = true;
const [start, cpuAtStart] = [performance.now(), process.cpuUsage()];
await delay(seconds * 1000);
measuring = false;
const [elapsed, { user, system }] = [performance.now() - start, process.cpuUsage(cpuAtStart)];
const trips = await endPings();
const figures: Figures = {
  ping90: quantile(trips, 0.9),
  ping99: quantile(trips, 0.99),
  error50: quantile(errors, 0.5),
  lost: Math.max(100 - (100 * errors.length * PERIOD) / (rooms * elapsed), 0),
  cpu: (user + system) / 10 / elapsed,
};
process.stdout.write(JSON.stringify(figures), () => process.exit());
