// A server with many rooms at 20 Hz, by the manual's recipe, beside a setInterval for each room.
import { withBaseline } from '../support/baseline.js';
import { inChild, median } from '../support/measure.js';
import { printTable, printTargets, type Target } from '../support/print.js';
import type { Figures } from './server.js';

const ROUNDS = 3;
const KEYS = ['ping90', 'ping99', 'error50', 'lost', 'cpu'] as const;
const NAMES = [...withBaseline(['run()']), 'setInterval'];

/** Prints and returns the medians of `run()` and of `setInterval`. */
function race(title: string, rooms: number, slowStep: number, seconds: number): [Figures, Figures] {
  const script = new URL('server.js', import.meta.url);
  const rounds = Array.from({ length: ROUNDS }, () =>
    NAMES.map((name) => inChild<Figures>(script, [name, rooms, slowStep, seconds])),
  );
  const medians = NAMES.map(
    (_, index) =>
      Object.fromEntries(
        KEYS.map((key) => [key, median(rounds.map((round) => round[index][key]))]),
      ) as Figures,
  );
  printTable(
    title,
    ['', 'ping p90, µs', 'ping p99, µs', 'step error p50, µs', 'steps lost, %', 'CPU %'],
    NAMES.map((name, index) => [name, ...KEYS.map((key) => medians[index][key])]),
  );
  return [medians[0], medians[NAMES.length - 1]];
}

function ratio(what: string, key: keyof Figures, [ours, peer]: [Figures, Figures], bound: number): Target {
  return [`${what}: run() / setInterval`, ours[key] / peer[key], '≤', bound];
}

const usual = race('300 rooms, whose steps take 50 µs', 300, 0, 4);
const slow = race('The same, and one room whose step takes 60 ms', 300, 60, 4);
race('3,000 rooms, which is three times what one thread can step', 3000, 0, 3);
printTargets([
  ratio("A ping's p90", 'ping90', usual, 1.25),
  ratio("A ping's p99", 'ping99', usual, 1.5),
  ratio("The steps' p50 error", 'error50', usual, 0.5),
  ratio('CPU', 'cpu', usual, 1.15),
  ratio("With a slow room, a ping's p90", 'ping90', slow, 1.25),
  ratio("With a slow room, a ping's p99", 'ping99', slow, 1.25),
  ["With a slow room, the others' lost steps (%)", slow[0].lost, '≤', 5],
]);
