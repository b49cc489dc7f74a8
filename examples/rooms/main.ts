// A server that ticks 200 rooms on one loop, and shuts down cleanly on SIGTERM or Ctrl+C.
import { GameLoop } from 'tickwright';
import { Room } from './room.js';

const ROOMS = 200;

const loop = new GameLoop({
  fps: 60,
  // A fault in one room closes that room alone.
  onError(error, { clock, system }) {
    console.error(`${system?.name ?? 'a timer'} failed:`, error);
    if (clock !== loop.clock && clock !== loop.realClock) clock.dispose();
  },
});

const matches = { started: 0, finished: 0, interrupted: 0 };

function openRoom(): void {
  new Room(loop, `room ${++matches.started}`, 3000 + Math.random() * 7000, (finished) => {
    matches[finished ? 'finished' : 'interrupted']++;
    if (loop.running) openRoom();
  });
}

// Opened a quarter of a millisecond apart, so that their ticks spread evenly over the frames.
loop.clock.every(0.25, openRoom, { times: ROOMS });

let before = loop.stats;
loop.realClock.every(1000, () => {
  const stats = loop.stats;
  const work = (stats.workTime - before.workTime) / (stats.frames - before.frames);
  const open = matches.started - matches.finished - matches.interrupted;
  console.log(
    `${open} rooms, ${matches.finished} finished, ${work.toFixed(2)} ms a frame, ${stats.missed} frames missed`,
  );
  before = stats;
});

for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => loop.stop());

await loop.run();
loop.dispose();
console.log(`stopped: ${matches.finished} matches finished, ${matches.interrupted} interrupted`);
