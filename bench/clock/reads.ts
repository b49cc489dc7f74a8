// Prints the cost of one read of each clock, on the backend that the environment picks.
import { performance } from 'node:perf_hooks';
import { backend, now } from 'tickwright';
import { nanosEach, takeTurns } from '../support/measure.js';

const READS = 2_000_000;

function readOurs(): number {
  let sum = 0;
  for (let i = 0; i < READS; i++) sum += now();
  return sum;
}

// Imported, because the global is a getter and slower.
function readNodes(): number {
  let sum = 0;
  for (let i = 0; i < READS; i++) sum += performance.now();
  return sum;
}

const costs = takeTurns(15, {
  ours: () => nanosEach(READS, readOurs),
  node: () => nanosEach(READS, readNodes),
});
console.log(JSON.stringify({ counter: backend.counter, ...costs }));
