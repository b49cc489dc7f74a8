// Runs one scenario and prints its figures: scenario.js NAME ARGUMENT
import { FrameLimiter, now, sleep } from 'tickwright';
import { liveBytes } from '../support/measure.js';

const DURATION = 4000;

async function pace(fps: number, until: number): Promise<number> {
  const limiter = new FrameLimiter({ fps });
  while (now() < until) await limiter.wait();
  return limiter.stats.missed;
}

const scenarios: Record<string, (argument: number) => Promise<unknown>> = {
  /** `count` limiters at 60 fps, their phases spread evenly, which is the worst case. */
  async limiters(count: number): Promise<unknown> {
    const end = now() + 1000 + DURATION;
    const loops = Array.from({ length: count }, (_, index) =>
      sleep((index * 1000) / 60 / count).then(() => pace(60, end)),
    );
    await sleep(1000);
    const before = process.cpuUsage();
    const missed = (await Promise.all(loops)).reduce((sum, each) => sum + each);
    const { user, system } = process.cpuUsage(before);
    return { cpu: (user + system) / 10 / DURATION, missed };
  },

  /** Growth of the live heap over `frames` real frames. */
  async memory(frames: number): Promise<unknown> {
    const limiter = new FrameLimiter({ fps: 100_000, whenLate: 'skip' });
    for (let frame = 0; frame < 100_000; frame++) await limiter.wait();
    const before = liveBytes();
    for (let frame = 0; frame < frames; frame++) await limiter.wait();
    return liveBytes() - before;
  },
};

console.log(JSON.stringify(await scenarios[process.argv[2]](Number(process.argv[3]))));
