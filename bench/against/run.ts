// How often "tickwright report --against" is right. Each capture comes from a process of its own.
import { formatComparison, type Run, runOf } from '#dist/cli/against.js';
import type { Capture } from '#dist/profile/capture-format.js';
import { inChild } from '../support/measure.js';
import { printTargets } from '../support/print.js';

const TRIALS = Number(process.argv[2] ?? 20);

const play = (aiLoad: number): Run => runOf(inChild<Capture>(new URL('game.js', import.meta.url), [aiLoad]));

let quiet = 0;
let found = 0;
for (let trial = 0; trial < TRIALS; trial++) {
  // Three runs of one build and then three of the next, as a user takes them.
  const [same, old, slower] = [1, 1, 1.1].map((aiLoad) => [play(aiLoad), play(aiLoad), play(aiLoad)]);
  const comparison = formatComparison(old, slower);
  if (trial === 0) console.log(`\n${comparison}`);
  if (/slower {2}ai$/m.test(comparison)) found++;
  if (!/slower|faster/.test(formatComparison(old, same))) quiet++;
}

printTargets([
  [`a zone that is 10% slower is marked, of ${TRIALS}`, found, '≥', 0.95 * TRIALS],
  [`nothing is marked between two runs of one program, of ${TRIALS}`, quiet, '≥', 0.95 * TRIALS],
]);
