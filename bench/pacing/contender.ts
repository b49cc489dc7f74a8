// Paces frames with one contender and prints the stamps: contender.js NAME FPS SECONDS
import { createRequire } from 'node:module';
import { FrameLimiter } from 'tickwright';
import { Recording } from '#dist/cli/recording.js';
import { referenceNow, runInterval } from '#dist/platform/reference.js';

const require = createRequire(import.meta.url);
const [name, ...numbers] = process.argv.slice(2);
const [fps, seconds] = numbers.map(Number);
const period = 1000 / fps;
const recording = new Recording(fps * seconds, seconds * 1000, fps);

function tickOrExit(): void {
  if (!recording.stamp()) report();
}

function report(missed: number = 0): void {
  const result = { stamps: [...recording.stamps], cpuTime: recording.cpuTime, missed };
  process.stdout.write(JSON.stringify(result), () => process.exit());
  recording.stamp = (): boolean => true;
}

const contenders: Record<string, () => unknown> = {
  async wait(): Promise<void> {
    const limiter = new FrameLimiter({ fps });
    let missed = 0;
    for (let more = true; more; ) {
      const frame = await limiter.wait();
      more = recording.stamp();
      if (frame.index > fps) missed += frame.missed;
    }
    report(missed);
  },
  waitSync(): void {
    const limiter = new FrameLimiter({ fps });
    let missed = 0;
    for (let more = true; more; ) {
      const frame = limiter.waitSync();
      more = recording.stamp();
      if (frame.index > fps) missed += frame.missed;
    }
    report(missed);
  },
  busy(): void {
    const origin = referenceNow();
    for (let frame = 1; recording.stamp(); frame++) while (referenceNow() < origin + frame * period);
    report();
  },
  setInterval: (): Promise<void> => runInterval(period, () => recording.stamp()).then(() => report()),
  gameloop: (): void => require('node-gameloop').setGameLoop(tickOrExit, period),
  nanotimer: (): void =>
    new (require('nanotimer'))().setInterval(tickOrExit, '', `${Math.round(period * 1e6)}n`),
};

// A game has soon used every page of V8's young generation once, and so has a contender that spins. One that
// allocates little would still be taking a page fault every other frame, which costs 25 µs in a virtual machine.
const garbage: number[][] = [[]];
for (let count = 0; count < 2e6; count++) garbage[0] = [count, 0.5];

await contenders[name]();
