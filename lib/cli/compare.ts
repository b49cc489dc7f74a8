import { printable } from '../checks/arguments.js';
import { backend, now } from '../clock/global-clock.js';
import { raisePriority } from '../clock/priority.js';
import { Random } from '../lockstep/determinism/random.js';
import { FrameLimiter } from '../loop/frame-limiter.js';
import { platform } from '../platform/current.js';
import { runInterval } from '../platform/interval.js';
import type { Grant } from '../platform/platform.js';
import { MAX_FRAMES, Profiler } from '../profile/profiler.js';
import { mergeTraces } from '../profile/trace.js';
import type { Flags } from './flags.js';
import { withBusyCores } from './load.js';
import { checkOutputs, write } from './outputs.js';
import { BIN_BOUNDS, type Pacing, Recording, summarise } from './recording.js';

const CLEAR_LINE = '\r\x1b[K';
const BAR_WIDTH = 20;
/** Seconds that are not measured, while the limiter learns how late its wake-ups are and how long the work takes. */
const WARM_UP = 0.5;

/** Calls the two halves of each frame, until `present` returns false. */
type Driver = (flags: Flags, work: (missed: number) => void, present: () => boolean) => Promise<void>;

const DRIVERS: Record<string, Driver> = {
  async tickwright({ fps, pace }, work, present) {
    const limiter = new FrameLimiter({ fps, pace });
    do {
      work((await limiter.wait()).missed);
      if (pace === 'end') await limiter.endFrame();
    } while (present());
  },
  setInterval: ({ fps }, work, present) =>
    runInterval(1000 / fps, () => {
      work(0);
      return present();
    }),
};

/** Paces frames with tickwright and with `setInterval`, and prints how each did. */
export async function compare(flags: Flags): Promise<void> {
  const { fps, seconds, work, pace, load, json, html, trace } = flags;
  checkOutputs(html, trace);
  const hints = platform.osScheduler?.tryHints() ?? { granted: false, description: 'they need the addon' };
  const priority = flags.priority ? raisePriority() : undefined;
  if (!json) console.log(formatSetup(flags, hints, priority));

  const results: Record<string, Pacing> = {};
  const profilers: Profiler[] = [];
  const frames = Math.min(Math.ceil(fps * seconds), MAX_FRAMES);
  await withBusyCores(load ? 1 : 0, async () => {
    for (const name of Object.keys(DRIVERS)) {
      if (html || trace) profilers.push(new Profiler({ name, frames, spans: 4 * frames }));
      results[name] = await measure(name, flags, profilers.at(-1));
    }
  });
  priority?.dispose();
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  const summary = { backend, hints, priority, load, fps, seconds, work, pace, results };
  console.log(json ? JSON.stringify(summary, null, 2) : formatResults(results, flags));
  if (html) write(html, profilers[0].toHtml());
  if (trace) write(trace, mergeTraces(profilers.map((profiler) => profiler.toTrace())));
}

/** Runs one contender, and names it if stderr is a terminal. It prints nothing meanwhile, which would count as CPU. */
async function measure(name: string, flags: Flags, profiler: Profiler | undefined): Promise<Pacing> {
  const { fps, seconds, work } = flags;
  if (process.stderr.isTTY) process.stderr.write(`${CLEAR_LINE}Measuring ${name} for ${seconds} s…`);
  // Long work lowers the rate, and the mean work is half the longest.
  const warmUp = Math.ceil(Math.min(fps, 2000 / work) * Math.min(WARM_UP, seconds));
  const recording = new Recording(now, Math.ceil(fps * seconds), seconds * 1000, warmUp);
  const probe = profiler?.loopProbe();
  const random = new Random(1); // Both contenders get the same work.
  let recorded = false;
  const spin = (): void => {
    for (const end = now() + (work * random.nextUint32()) / 2 ** 32; now() < end; );
  };
  const timedWork = (work > 0 && probe?.system('work', spin).run) || spin;
  const begin = (missed: number): void => {
    if (recording.count > warmUp) probe?.beginFrame(missed);
    if (recorded) return;
    if (work > 0) timedWork();
    probe?.endWork(1000 / fps);
  };
  await DRIVERS[name](flags, begin, () => {
    if (recorded) return false;
    recorded = !recording.stamp();
    // A profiler's last frame ends when one more begins.
    return !recorded || probe !== undefined;
  });
  if (profiler) profiler.enabled = false;
  return summarise(recording.stamps, recording.cpuTime, fps);
}

function formatSetup({ load, fps, seconds, work, pace }: Flags, hints: Grant, priority?: Grant): string {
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

function formatResults(results: Record<string, Pacing>, { work, pace }: Flags): string {
  const row = (label: string, cells: string[]): string =>
    label.padEnd(12) + cells.map((cell) => cell.padStart(11)).join('');
  const columns = (label: string, cells: string[]): string =>
    `${label.padEnd(12)}${cells.map((cell) => cell.padEnd(BAR_WIDTH + 8)).join('')}`.trimEnd();
  const figures = Object.entries(results).map(([name, { fps, error, late, cpu }]) => {
    const errors = Object.values(error).map((ms) => duration(ms, 1));
    return row(name, [fps.toFixed(3), ...errors, `${late.toFixed(1)}%`, `${cpu.toFixed(1)}%`]);
  });
  const bins = [...BIN_BOUNDS.map((bound) => `< ${duration(bound, 0)}`), 'more'].map((label, bin) => {
    const bars = Object.values(results).map(({ histogram, frames }) => bar(histogram[bin], frames));
    return columns(label, bars);
  });
  return [
    row('', ['fps', 'error p50', 'p90', 'p99', 'over 1 ms', 'CPU']),
    ...figures,
    '',
    columns('error', Object.keys(results)),
    ...bins,
    '',
    'The error is how far an interval between the ends of two frames is from the period.',
    `CPU is of one core${work > 0 ? ', and includes the work' : ''}.`,
    ...(work === 0 ? ['To see what uneven work does, add --work 8, and then --pace end.'] : []),
    ...(work > 0 && pace === 'start' ? ['To make the frames end evenly, add --pace end.'] : []),
  ].join('\n');
}

function duration(ms: number, digits: number): string {
  return ms < 1 ? `${(ms * 1000).toFixed(digits)} µs` : `${ms.toFixed(digits)} ms`;
}

function bar(count: number, total: number): string {
  return count === 0 ? '·' : `${'█'.repeat(Math.ceil((count / total) * BAR_WIDTH))} ${count}`;
}
