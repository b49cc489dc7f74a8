import { accessSync, constants, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { show } from '../checks/arguments.js';
import { UsageError } from './flags.js';

/** Throws now what would else be found only after the whole run. It changes no file. */
export function checkWritable(flag: string, file: string): void {
  let problem: string | undefined;
  try {
    const found = statSync(file, { throwIfNoEntry: false });
    if (found?.isDirectory()) problem = 'EISDIR';
    else accessSync(found ? file : dirname(file), constants.W_OK);
  } catch (error) {
    problem = codeOf(error);
  }
  if (problem) throw new UsageError(`${flag} cannot write to ${show(file)}: ${problem}`);
}

/** Says so on stderr, which leaves stdout to `--json`. */
export function write(file: string, text: string): void {
  try {
    writeFileSync(file, text);
  } catch (cause) {
    throw new Error(`cannot write to ${show(file)}: ${codeOf(cause)}`, { cause });
  }
  console.error(`wrote ${show(file)}`);
}

// Not the message, which repeats the path with its control characters.
function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? 'unknown error';
}
