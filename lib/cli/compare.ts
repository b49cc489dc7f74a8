import { printable } from '../checks/arguments.js';
import { backend, now } from '../clock/global-clock.js';
import { raisePriority } from '../clock/priority.js';
import { Random } from '../lockstep/determinism/random.js';
import type { Pace } from '../loop/frame-limiter.js';
import { FrameLimiter } from '../loop/frame-limiter.js';
import { platform } from '../platform/current.js';
import { runInterval } from '../platform/interval.js';
import type { Backend, Grant } from '../platform/platform.js';
import { MAX_FRAMES, Profiler } from '../profile/profiler.js';
import { mergeTraces } from '../profile/trace.js';
import type { Flags } from './flags.js';
import { withBusyCores } from './load.js';
import { checkOutputs, write } from './outputs.js';
import { BIN_BOUNDS, type Pacing, Recording, summarise } from './recording.js';

/** Paces frames with tickwright and with `setInterval`, and prints how each did. */
export async function compare(flags: Flags): Promise<void> {
  const { fps, seconds, work, pace, load, json, html, trace } = flags;
  checkOutputs({ '--html': html, '--trace': trace });
  const hints = platform.osScheduler?.tryHints() ?? { granted: false, description: 'they need the addon' };
  const priority = flags.priority ? raisePriority() : undefined;
  const setup: Setup = { backend, hints, priority, load, fps, seconds, work, pace };

  if (!json) console.log(formatSetup(setup));
  const { results, profilers } = await withBusyCores(load ? 1 : 0, () => race(flags));
  priority?.dispose();
  process.stdout.write(
    json ? `${JSON.stringify({ ...setup, results }, null, 2)}\n` : formatResults(results, setup),
  );
  if (html) write(html, profilers.tickwright.toHtml());
  if (trace) write(trace, mergeTraces(Object.values(profilers).map((profiler) => profiler.toTrace())));
}

const CLEAR_LINE = '\r\x1b[K';
const PROGRESS_WIDTH = 24;
/** Seconds between redraws. Drawing counts toward the CPU figure, so it is rare. */
const PROGRESS_PERIOD = 0.25;
/** Seconds that are not measured, while the limiter learns how late its wake-ups are and how long the work takes. */
const WARM_UP = 0.5;

/** The two halves of a frame. `present` returns false when no more frames are wanted. */
interface Frames {
  work(missed: number): void;
  present(): boolean;
}

const DRIVERS: Record<string, (flags: Flags, frames: Frames) => Promise<void>> = {
  async tickwright({ fps, pace }: Flags, { work, present }: Frames): Promise<void> {
    const limiter = new FrameLimiter({ fps, pace });
    do {
      work((await limiter.wait()).missed);
      if (pace === 'end') await limiter.endFrame();
    } while (present());
  },
  setInterval: ({ fps }: Flags, { work, present }: Frames): Promise<void> =>
    runInterval(1000 / fps, () => {
      work(0);
      return present();
    }),
};

/** By contender. There are profilers only if a flag asks for their output. */
interface Race {
  results: Record<string, Pacing>;
  profilers: Record<string, Profiler>;
}

/** Runs the contenders in turn, with a progress line if stderr is a terminal. */
async function race(flags: Flags): Promise<Race> {
  const { fps, seconds, work, html, trace } = flags;
  const { results, profilers }: Race = { results: {}, profilers: {} };
  const intervals = Math.ceil(fps * seconds);
  const redrawEvery = Math.ceil(fps * PROGRESS_PERIOD);
  // Long work lowers the rate, and the mean work is half the longest.
  const warmUp = Math.ceil(Math.min(fps, 2000 / work) * Math.min(WARM_UP, seconds));
  const window = Math.min(intervals, MAX_FRAMES);
  for (const [name, drive] of Object.entries(DRIVERS)) {
    const recording = new Recording(now, intervals, seconds * 1000, warmUp);
    const profiler = html || trace ? new Profiler({ name, frames: window, spans: 4 * window }) : undefined;
    const probe = profiler?.loopProbe();
    const random = new Random(1); // Both contenders get the same work.
    let frames = 0;
    let recorded = false;
    const spin = (): void => {
      for (const end = now() + (work * random.nextUint32()) / 2 ** 32; now() < end; );
    };
    const timedWork = (work > 0 && probe?.system('work', spin).run) || spin;
    await drive(flags, {
      work(missed: number): void {
        if (frames > warmUp) probe?.beginFrame(missed);
        if (recorded) return;
        if (work > 0) timedWork();
        probe?.endWork(1000 / fps);
      },
      present(): boolean {
        if (recorded) return false;
        recorded = !recording.stamp();
        if (frames++ % redrawEvery === 0) showProgress(name, frames / (warmUp + intervals));
        // A profiler's last frame ends when one more begins.
        return !recorded || probe !== undefined;
      },
    });
    results[name] = summarise(recording.stamps, recording.cpuTime, fps);
    if (profiler === undefined) continue;
    profiler.enabled = false;
    profilers[name] = profiler;
  }
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  return { results, profilers };
}

function showProgress(name: string, share: number): void {
  if (!process.stderr.isTTY) return;
  const bar = '█'.repeat(Math.round(Math.min(share, 1) * PROGRESS_WIDTH)).padEnd(PROGRESS_WIDTH, '░');
  process.stderr.write(`${CLEAR_LINE}${name} ${bar}`);
}

const BAR_WIDTH = 20;

/** The conditions of a run. */
interface Setup {
  backend: Backend;
  hints: Grant;
  /** Undefined unless it was asked for. */
  priority: Grant | undefined;
  load: boolean;
  fps: number;
  seconds: number;
  /** The longest work of a frame, in milliseconds. */
  work: number;
  pace: Pace;
}

function formatSetup({ backend, hints, priority, load, fps, seconds, work, pace }: Setup): string {
  const { kind, counter, frequency, reason } = backend;
  const answer = (grant: Grant): string => `${grant.granted ? 'granted' : 'none'}: ${grant.description}`;
  const lines = {
    backend: reason === undefined ? kind : `${kind} (${printable(reason)})`,
    counter: `${counter}, ${frequency / 1e6} MHz`,
    hints: answer(hints),
    ...(priority && { priority: answer(priority) }),
    pacing: `${Number(fps.toFixed(4))} fps, ${seconds} s each${load ? ', with a busy process on each core' : ''}`,
    ...(work > 0 && { work: `0 to ${Number(work.toFixed(4))} ms in each frame` }),
    ...(pace === 'end' && { pace: 'tickwright starts each frame early, and ends it on its deadline' }),
  };
  return Object.entries(lines)
    .map(([label, text]) => `${label.padEnd(10)}${text}\n`)
    .join('');
}

function formatResults(results: Record<string, Pacing>, { work, pace }: Setup): string {
  const runs = Object.entries(results);
  const row = (label: string, cells: string[]): string =>
    label.padEnd(12) + cells.map((cell) => cell.padStart(11)).join('');
  const columns = (label: string, cells: string[]): string =>
    `${label.padEnd(12)}${cells.map((cell) => cell.padEnd(BAR_WIDTH + 8)).join('')}`.trimEnd();
  const bins = [...BIN_BOUNDS.map((bound) => `< ${duration(bound, 0)}`), 'more'];
  return [
    row('', ['fps', 'error p50', 'p90', 'p99', 'over 1 ms', 'CPU']),
    ...runs.map(([name, { fps, error, late, cpu }]) =>
      row(name, [
        fps.toFixed(3),
        duration(error.p50),
        duration(error.p90),
        duration(error.p99),
        `${late.toFixed(1)}%`,
        `${cpu.toFixed(1)}%`,
      ]),
    ),
    '',
    columns('error', Object.keys(results)),
    ...bins.map((label, bin) =>
      columns(
        label,
        runs.map(([, run]) => bar(run.histogram[bin], run.frames)),
      ),
    ),
    '',
    'The error is how far an interval between the ends of two frames is from the period.',
    `CPU is of one core${work > 0 ? ', and includes the work' : ''}.`,
    ...(work === 0 ? ['To see what uneven work does, add --work 8, and then --pace end.'] : []),
    ...(work > 0 && pace === 'start' ? ['To make the frames end evenly, add --pace end.'] : []),
    '',
  ].join('\n');
}

function duration(ms: number, digits: number = 1): string {
  return ms < 1 ? `${(ms * 1000).toFixed(digits)} µs` : `${ms.toFixed(digits)} ms`;
}

function bar(count: number, total: number): string {
  return count === 0 ? '·' : `${'█'.repeat(Math.ceil((count / total) * BAR_WIDTH))} ${count}`;
}
