import { parseArgs } from 'node:util';
import { show } from '../checks/arguments.js';

const MAX_FPS = 10_000;
const MAX_SECONDS = 600;
const MAX_WORK = 1000;

export const HELP = `Usage: tickwright [options]
       tickwright report FILE... [options]
       tickwright build

Paces frames with tickwright and then with setInterval, and compares the two.

  --fps RATE     frames per second, 1 to ${MAX_FPS}: 144, 59.94 or 60000/1001 (default 60)
  --seconds N    how long each of the two runs, up to ${MAX_SECONDS} (default 3)
  --work MS      give each frame uneven work of up to MS milliseconds, at most ${MAX_WORK} (default 0)
  --pace end     start each frame just early enough to end on time (default start)
  --load         keep every core busy meanwhile, with other processes
  --priority     call raisePriority() first, for both runs
  --json         print the result as JSON
  --html FILE    write a profile of tickwright's run, as a page
  --trace FILE   write a trace of both runs, for Perfetto or Chrome DevTools
  --version      print tickwright's version
  -h, --help     print this text

"tickwright report" prints the table of a capture, which is a file with the JSON of profiler.capture().

  --against OLD...   compare with older captures; with three or more on each side, mark what changed
  --source-maps DIR  show the original names, files and lines, from the source maps under DIR
  --html FILE        write the capture as a page
  --trace FILE       write it as a trace, for Perfetto or Chrome DevTools

"tickwright build" compiles the addon, unless one already loads. It needs a C++17 compiler, Python and npm.
`;

/** Something is wrong with what the command was given. Its message is one line. */
export class InputError extends Error {}

/** A mistake on the command line. */
export class UsageError extends InputError {}

/** The flags of the command that compares pacing. */
export type Flags = ReturnType<typeof parseFlags>;

export function parseFlags(args: string[]) {
  const switches = ['load', 'priority', 'json'];
  const { values } = parse(args, ['fps', 'seconds', 'work', 'pace', 'html', 'trace'], switches);
  const numberOf = (
    flag: string,
    usual: string,
    expected: string,
    test: (value: number) => boolean,
  ): number => {
    // A decimal or a fraction.
    const match = /^(\d*\.?\d+)(?:\/(\d*\.?\d+))?$/.exec(values[flag] ?? usual);
    const value = match ? Number(match[1]) / Number(match[2] ?? 1) : NaN;
    if (test(value)) return value;
    throw new UsageError(`--${flag} must be ${expected}, got ${show(values[flag])}`);
  };
  const rates = `a rate from 1 to ${MAX_FPS}, like 59.94 or 60000/1001`;
  const fps = numberOf('fps', '60', rates, (value) => value >= 1 && value <= MAX_FPS);
  const lengths = `a number above 0 and up to ${MAX_SECONDS}`;
  const seconds = numberOf('seconds', '3', lengths, (value) => value > 0 && value <= MAX_SECONDS);
  const work = numberOf('work', '0', `milliseconds from 0 to ${MAX_WORK}`, (value) => value <= MAX_WORK);
  const { pace = 'start', html, trace } = values;
  if (pace !== 'start' && pace !== 'end')
    throw new UsageError(`--pace must be start or end, got ${show(pace)}`);
  const [load, priority, json] = switches.map((flag) => flag in values);
  return { fps, seconds, work, pace, load, priority, json, html, trace } as const;
}

/** Checks the arguments against the flags that take a value (`texts`) and those that take none (`switches`). */
export function parse(
  args: string[],
  texts: readonly string[] = [],
  switches: readonly string[] = [],
  takesFiles: boolean = false,
): { values: Partial<Record<string, string>>; tokens: NonNullable<ReturnType<typeof parseArgs>['tokens']> } {
  const options = Object.fromEntries(texts.map((name) => [name, { type: 'string' } as const]));
  // Not strict, because parseArgs' own messages run to several lines and echo control characters.
  const { values, tokens } = parseArgs({ args, options, strict: false, tokens: true });
  for (const token of tokens) {
    if (token.kind === 'positional' && !takesFiles)
      throw new UsageError(`unexpected argument ${show(token.value)}`);
    if (token.kind !== 'option') continue;
    const takesValue = texts.includes(token.name);
    if (!takesValue && !switches.includes(token.name))
      throw new UsageError(`unknown option ${show(token.rawName)}`);
    if (takesValue && (!token.value || token.value.startsWith('--')))
      throw new UsageError(`${token.rawName} needs a value`);
    if (!takesValue && token.value !== undefined) throw new UsageError(`${token.rawName} takes no value`);
  }
  return { values: values as Record<string, string>, tokens };
}
