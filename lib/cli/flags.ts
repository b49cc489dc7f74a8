import { parseArgs } from 'node:util';
import { show } from '../checks/arguments.js';
import type { Pace } from '../loop/frame-limiter.js';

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

const OPTIONS = {
  fps: { type: 'string' },
  seconds: { type: 'string' },
  work: { type: 'string' },
  pace: { type: 'string' },
  load: { type: 'boolean' },
  priority: { type: 'boolean' },
  json: { type: 'boolean' },
  html: { type: 'string' },
  trace: { type: 'string' },
  version: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
} as const;

const REPORT_OPTIONS = {
  against: { type: 'string' },
  'source-maps': { type: 'string' },
  html: OPTIONS.html,
  trace: OPTIONS.trace,
  help: OPTIONS.help,
} as const;

/** Something is wrong with what the command was given. Its message is one line. */
export class InputError extends Error {}

/** A mistake on the command line. */
export class UsageError extends InputError {}

export interface ReportFlags {
  files: string[];
  against: string[];
  'source-maps'?: string;
  html?: string;
  trace?: string;
  help?: boolean;
}

export interface Flags {
  fps: number;
  seconds: number;
  work: number;
  pace: Pace;
  load: boolean;
  priority: boolean;
  json: boolean;
  html: string | undefined;
  trace: string | undefined;
  version: boolean;
  help: boolean;
}

/** Parses the arguments that follow "report". */
export function parseReportFlags(args: string[]): ReportFlags {
  const { values, tokens } = parse(args, REPORT_OPTIONS, true);
  const [files, against]: string[][] = [[], []];
  for (const token of tokens) {
    if (token.kind === 'option' && token.name === 'against') against.push(token.value as string);
    // A shell turns "--against old*.json" into one flag and several files.
    else if (token.kind === 'positional')
      (against.length > 0 && files.length > 0 ? against : files).push(token.value);
  }
  if (files.length === 0 && !values.help) throw new UsageError('report needs the file of a capture');
  if (files.length > 1 && against.length === 0)
    throw new UsageError(`unexpected argument ${show(files[1])}; several captures need --against`);
  if (files.length > 1 && (values.html || values.trace))
    throw new UsageError(`--html and --trace show one capture, got ${files.length}`);
  return { ...values, files, against };
}

/** Parses the arguments that follow "build". */
export function parseBuildFlags(args: string[]): { build: true; help?: boolean } {
  return { ...parse(args, { help: OPTIONS.help }, false).values, build: true };
}

export function parseFlags(args: string[]): Flags {
  const { values } = parse(args, OPTIONS, false);
  const fps = parseRatio(String(values.fps ?? 60));
  if (!(fps >= 1 && fps <= MAX_FPS)) {
    throw new UsageError(
      `--fps must be a rate from 1 to ${MAX_FPS}, like 59.94 or 60000/1001, got ${show(values.fps)}`,
    );
  }
  const seconds = parseRatio(String(values.seconds ?? 3));
  if (!(seconds > 0 && seconds <= MAX_SECONDS)) {
    throw new UsageError(
      `--seconds must be a number above 0 and up to ${MAX_SECONDS}, got ${show(values.seconds)}`,
    );
  }
  const work = parseRatio(String(values.work ?? 0));
  if (!(work <= MAX_WORK)) {
    throw new UsageError(`--work must be milliseconds from 0 to ${MAX_WORK}, got ${show(values.work)}`);
  }
  const { pace = 'start' } = values;
  if (pace !== 'start' && pace !== 'end')
    throw new UsageError(`--pace must be start or end, got ${show(pace)}`);
  const unset = { load: false, priority: false, json: false, version: false, help: false };
  return {
    ...unset,
    html: undefined,
    trace: undefined,
    ...(values as Partial<Flags>),
    fps,
    seconds,
    work,
    pace,
  };
}

function parse(
  args: string[],
  options: Record<string, { type: 'string' | 'boolean' }>,
  takesFiles: boolean,
): { values: Record<string, unknown>; tokens: NonNullable<ReturnType<typeof parseArgs>['tokens']> } {
  // Not strict, because parseArgs' own messages run to several lines and echo control characters.
  const { values, tokens } = parseArgs({ args, options, strict: false, tokens: true });
  for (const token of tokens) {
    if (token.kind === 'positional' && !takesFiles)
      throw new UsageError(`unexpected argument ${show(token.value)}`);
    if (token.kind !== 'option') continue;
    if (!Object.hasOwn(options, token.name)) throw new UsageError(`unknown option ${show(token.rawName)}`);
    const takesValue = options[token.name].type === 'string';
    if (takesValue && (!token.value || token.value.startsWith('--')))
      throw new UsageError(`${token.rawName} needs a value`);
    if (!takesValue && token.value !== undefined) throw new UsageError(`${token.rawName} takes no value`);
  }
  return { values, tokens };
}

/** A decimal or a fraction; NaN for anything else. */
function parseRatio(text: string): number {
  const match = /^(\d*\.?\d+)(?:\/(\d*\.?\d+))?$/.exec(text);
  return match ? Number(match[1]) / Number(match[2] ?? 1) : NaN;
}
