// Prints how many MB a day a watch with no hitch keeps. It collects without a pause, in place of once a minute.
import { now } from 'tickwright';
import { startV8Profiler } from '#dist/platform/v8-profiler.js';
import { median } from '../support/measure.js';

const COLLECTIONS_A_DAY = 24 * 60;
/** The heap grows to its working size in the first days. */
const WARM_UP_DAYS = 10;
const DAYS = 20;

const sampler = startV8Profiler(now, () => {}, now);
const sizes = Array.from({ length: WARM_UP_DAYS + DAYS }, (): number => {
  for (let minute = 0; minute < COLLECTIONS_A_DAY; minute++) sampler.collect();
  return process.memoryUsage.rss() / 1e6;
}).slice(WARM_UP_DAYS);
await sampler.stop();
const half = DAYS / 2;
console.log((median(sizes.slice(half)) - median(sizes.slice(0, half))) / half);
