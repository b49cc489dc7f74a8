// Paces frames with one contender and prints the stamps: contender.js NAME CONDITIONS_AS_JSON
import { NOBODY } from '../support/measure.js';
import { answerPings } from './answer-pings.js';
import { type Conditions, record } from './record.js';

const conditions: Conditions = JSON.parse(process.argv[3]);
const endPings = conditions.pings ? await answerPings(conditions.warmUp ?? 1) : undefined;
const run = await record(process.argv[2], conditions, () => {
  if (!conditions.priority && process.getuid?.() === 0) process.setuid?.(NOBODY);
});
process.stdout.write(JSON.stringify({ ...run, trips: await endPings?.() }), () => process.exit());
