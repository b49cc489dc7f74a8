import { FrameLimiter } from '../loop/frame-limiter.js';
import { runInterval } from '../platform/reference.js';
import type { Flags } from './flags.js';
import { type Pacing, Recording, summarise } from './recording.js';

const PROGRESS_WIDTH = 24;
/** Seconds between redraws. Drawing counts toward the CPU figure, so it is rare. */
const PROGRESS_PERIOD = 0.25;

/** Calls `tick` once a frame until it returns false. */
type Driver = (fps: number, tick: () => boolean) => Promise<void>;

const DRIVERS: Record<string, Driver> = {
  async tickwright(fps: number, tick: () => boolean): Promise<void> {
    const limiter = new FrameLimiter({ fps });
    do await limiter.wait();
    while (tick());
  },
  setInterval: (fps: number, tick: () => boolean): Promise<void> => runInterval(1000 / fps, tick),
};

/** Runs the contenders in turn, with a progress line if stderr is a terminal. */
export async function race({ fps, seconds }: Flags): Promise<Record<string, Pacing>> {
  const results: Record<string, Pacing> = {};
  const intervals = Math.ceil(fps * seconds);
  const redrawEvery = Math.ceil(fps * PROGRESS_PERIOD);
  for (const [name, drive] of Object.entries(DRIVERS)) {
    const recording = new Recording(intervals, seconds * 1000);
    let frames = 0;
    await drive(fps, () => {
      const more = recording.stamp();
      if (frames++ % redrawEvery === 0) showProgress(`${name} ${bar(frames / intervals)}`);
      return more;
    });
    results[name] = summarise(recording.stamps, recording.cpuTime, fps);
  }
  showProgress('');
  return results;
}

function bar(share: number): string {
  return '█'.repeat(Math.round(Math.min(share, 1) * PROGRESS_WIDTH)).padEnd(PROGRESS_WIDTH, '░');
}

function showProgress(line: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${line}`);
}
