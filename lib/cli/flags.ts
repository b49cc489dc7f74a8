import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { show } from '../checks/arguments.js';

const MAX_FPS = 10_000;
const MAX_SECONDS = 600;

export const HELP = `Usage: tickwright [options]

Paces frames with tickwright and then with setInterval, and compares the two.

  --fps RATE     frames per second, 1 to ${MAX_FPS}: 144, 59.94 or 60000/1001 (default 60)
  --seconds N    how long each of the two runs, up to ${MAX_SECONDS} (default 3)
  --json         print the result as JSON
  --html FILE    write a profile of tickwright's run, as a page
  --trace FILE   write a trace of both runs, for Perfetto or Chrome DevTools
  -h, --help     print this text
`;

const OPTIONS = {
  fps: { type: 'string' },
  seconds: { type: 'string' },
  json: { type: 'boolean' },
  html: { type: 'string' },
  trace: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
} as const;

/** A mistake on the command line. Its message is one line. */
export class UsageError extends Error {}

export interface Flags {
  fps: number;
  seconds: number;
  json: boolean;
  html: string | undefined;
  trace: string | undefined;
  help: boolean;
}

export function parseFlags(args: string[]): Flags {
  // Not strict, because parseArgs' own messages run to several lines and echo control characters.
  const { values, tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true });
  for (const token of tokens) {
    if (token.kind === 'positional') throw new UsageError(`unexpected argument ${show(token.value)}`);
    if (token.kind !== 'option') continue;
    if (!Object.hasOwn(OPTIONS, token.name)) throw new UsageError(`unknown option ${show(token.rawName)}`);
    const takesValue = OPTIONS[token.name as keyof typeof OPTIONS].type === 'string';
    if (takesValue && (!token.value || token.value.startsWith('--')))
      throw new UsageError(`${token.rawName} needs a value`);
    if (!takesValue && token.value !== undefined) throw new UsageError(`${token.rawName} takes no value`);
  }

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
  const { html, trace } = values as { html?: string; trace?: string };
  if (html && trace && resolve(html) === resolve(trace))
    throw new UsageError(`--html and --trace both name ${show(html)}`);
  return { fps, seconds, json: values.json === true, html, trace, help: values.help === true };
}

/** A decimal or a fraction; NaN for anything else. */
function parseRatio(text: string): number {
  const match = /^(\d*\.?\d+)(?:\/(\d*\.?\d+))?$/.exec(text);
  return match ? Number(match[1]) / Number(match[2] ?? 1) : NaN;
}
