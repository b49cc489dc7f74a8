// Paces frames with one contender, in whichever process and thread this is.
import { createRequire } from 'node:module';
import type { Frame } from 'tickwright';
import { Recording } from '#dist/cli/recording.js';
import { runInterval } from '#dist/platform/interval.js';
import { loadContender, type Tickwright } from '../support/baseline.js';

const require = createRequire(import.meta.url);

/** How a contender is run. Times are in milliseconds. */
export interface Conditions {
  fps: number;
  seconds: number;
  /** The work of each frame, which is stamped when it starts. With a range, the frame is stamped when its result leaves. */
  work?: number | [least: number, most: number];
  priority?: boolean;
  /** Whether the thread also answers pings from another process. Only in Node. */
  pings?: boolean;
  /** Seconds that are left out at the start. Default 1. */
  warmUp?: number;
}

export interface Run {
  stamps: number[];
  cpuTime: number;
  missed: number;
  /** How long after its deadline each frame was stamped, in milliseconds. Only our frames have deadlines. */
  delays?: number[];
  /** The pings' round trips, in microseconds. */
  trips?: number[];
}

/** A game. `begin` does a frame's work, and `present` sends its result. Each returns false once enough is recorded. */
interface Game {
  begin(frame?: Frame): boolean;
  present(): boolean;
}

type Driver = (game: Game, fps: number, build: Tickwright) => unknown;

const DRIVERS: Record<string, Driver> = {
  async 'wait()'({ begin, present }, fps, { FrameLimiter }): Promise<void> {
    const limiter = new FrameLimiter({ fps });
    while (begin(await limiter.wait()) && present());
  },
  'waitSync()'({ begin, present }, fps, { FrameLimiter }): void {
    const limiter = new FrameLimiter({ fps });
    while (begin(limiter.waitSync()) && present());
  },
  'run()'({ begin, present }, fps, { GameLoop }): Promise<void> {
    const loop = new GameLoop({ fps });
    loop.onFrameStart((frame) => (begin(frame) && present()) || loop.stop());
    return loop.run();
  },
  async 'endFrame()'({ begin, present }, fps, { FrameLimiter }): Promise<void> {
    const limiter = new FrameLimiter({ fps, pace: 'end' });
    do {
      begin(await limiter.wait());
      await limiter.endFrame();
    } while (present());
  },
  'endFrameSync()'({ begin, present }, fps, { FrameLimiter }): void {
    const limiter = new FrameLimiter({ fps, pace: 'end' });
    do {
      begin(limiter.waitSync());
      limiter.endFrameSync();
    } while (present());
  },
  "run(), pace 'end'"({ begin, present }, fps, { GameLoop }): Promise<void> {
    const loop = new GameLoop({ fps, pace: 'end' });
    loop.onFrameStart(begin);
    loop.onPresent(() => present() || loop.stop());
    return loop.run();
  },
  'busy loop'({ begin, present }, fps): void {
    const origin = performance.now();
    for (let index = 1; begin() && present(); index++)
      while (performance.now() < origin + (index * 1000) / fps);
  },
  setInterval: ({ begin, present }, fps) => runInterval(1000 / fps, () => begin() && present()),
  'node-gameloop': ({ begin }, fps) =>
    new Promise((done) => require('node-gameloop').setGameLoop(() => begin() || done(0), 1000 / fps)),
  nanotimer: ({ begin }, fps) =>
    new Promise((done) =>
      new (require('nanotimer'))().setInterval(() => begin() || done(0), '', `${Math.round(1e9 / fps)}n`),
    ),
};

// Each contender is stamped with the clock that it spins on. Any other would be out of the cache, and so slow.
function clockOf(name: string, { now }: Tickwright): () => number {
  if (name === 'busy loop' || name === 'setInterval') return (): number => performance.now();
  if (name !== 'node-gameloop' && name !== 'nanotimer') return now;
  return (): number => {
    const [whole, nanos] = process.hrtime();
    return whole * 1e3 + nanos / 1e6;
  };
}

/** `beforeStart` runs once all files have been read. */
export async function record(label: string, conditions: Conditions, beforeStart?: () => void): Promise<Run> {
  const { fps, seconds, work = 0, priority, warmUp = 1 } = conditions;
  const [name, build] = await loadContender(label);
  const clock = clockOf(name, build);
  const recording = new Recording(clock, fps * seconds, seconds * 1000, fps * warmUp);
  const stampsEnds = Array.isArray(work);
  const frames: Frame[] = [];
  let more = true;
  const game: Game = {
    begin(frame?: Frame): boolean {
      if (!stampsEnds) more &&= recording.stamp();
      if (frame !== undefined && recording.measuring) frames.push(frame);
      const length = stampsEnds ? work[0] + Math.random() * (work[1] - work[0]) : work;
      if (length > 0) for (const end = clock() + length; clock() < end; );
      return more;
    },
    present: (): boolean => !stampsEnds || recording.stamp(),
  };

  const raised = priority ? build.raisePriority() : undefined;
  if (raised?.granted === false) throw new Error(raised.description);
  if (name === 'node-gameloop' || name === 'nanotimer') require(name);
  beforeStart?.();
  await DRIVERS[name](game, fps, build);
  raised?.dispose();
  const stamps = [...recording.stamps];
  const missed = frames.reduce((sum, frame) => sum + frame.missed, 0);
  const delays = stampsEnds ? [] : frames.map((frame, index) => stamps[index + 1] - frame.deadline);
  return { stamps, cpuTime: recording.cpuTime, missed, delays: delays.filter(Number.isFinite) };
}
