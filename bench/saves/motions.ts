// Measures saved motions in a process of its own: motions.js COUNT
import { GameClock, loadClock, motion, saveClock, spring, Timeline, tween } from 'tickwright';
import { nanosEach, takeTurns } from '../support/measure.js';

/** Nanoseconds for each motion, and the bytes of JSON that it takes. */
export type MotionCosts = Record<'start' | 'save' | 'load' | 'bytes', number>;

const count = Number(process.argv[2]);
/** Both sizes handle as many motions in a sample, and so pay for as many collections. */
const TOTAL = 100_000;

/** Eight in ten are tweens, one is a spring and one is a timeline. */
const move = motion('move', (id: number, { clock }) => {
  const sprite = { x: 0.5, y: 0.5 };
  const duration = 1000 + ((id * 7919) % 59_000);
  if (id % 10 === 0) return spring(clock, sprite, { x: 100, y: 200 }, { duration });
  if (id % 10 !== 1) return tween(clock, sprite, { x: 100, y: 200 }, { duration });
  return new Timeline(clock).tween(sprite, { x: 100 }, { duration }).tween(sprite, { y: 200 }, { duration });
});

function start(): GameClock {
  const clock = new GameClock();
  for (let id = 0; id < count; id++) move(clock, id, id % 2 === 0 ? { key: `sprite ${id}` } : {});
  clock.advance(1000 / 60);
  return clock;
}

function load(): GameClock {
  const clock = new GameClock();
  loadClock(clock, parsed, { actions: [move] });
  clock.advance(1000 / 60);
  return clock;
}

function timed(run: () => unknown): () => number {
  return () => {
    globalThis.gc?.();
    return nanosEach(TOTAL, () => Array.from({ length: TOTAL / count }, run));
  };
}

const playing = start();
const text = JSON.stringify(saveClock(playing));
const parsed = JSON.parse(text);
const times = takeTurns(3, { start: timed(start), save: timed(() => saveClock(playing)), load: timed(load) });
console.log(JSON.stringify({ ...times, bytes: text.length / count } satisfies MotionCosts));
