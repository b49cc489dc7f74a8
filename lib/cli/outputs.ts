import {
  accessSync,
  closeSync,
  constants,
  openSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { show } from '../checks/arguments.js';
import { UsageError } from './flags.js';

/**
 * Throws unless each flag's file can be written, and is named by no other flag and is none of the `inputs`. It leaves
 * every file as it was.
 */
export function checkOutputs(
  files: Record<string, string | undefined>,
  inputs: readonly string[] = [],
): void {
  const flagsByPath = new Map<string, string>();
  for (const [flag, file] of Object.entries(files)) {
    if (file === undefined) continue;
    let path: string;
    try {
      path = tryWriting(file);
    } catch (error) {
      throw new UsageError(`${flag} cannot write to ${show(file)}: ${codeOf(error)}`);
    }
    if (inputs.some((input) => isSameFile(input, file)))
      throw new UsageError(`${flag} would overwrite the capture ${show(file)}`);
    const other = flagsByPath.get(path);
    if (other !== undefined) throw new UsageError(`${other} and ${flag} both name ${show(files[other])}`);
    flagsByPath.set(path, flag);
  }
}

/** Whether two paths lead to one file, also through links. */
export function isSameFile(a: string, b: string): boolean {
  const [first, second] = [a, b].map((file) => statSync(file, { bigint: true, throwIfNoEntry: false }));
  return first?.isFile() === true && first.dev === second?.dev && first.ino === second.ino;
}

/** Returns the file's real path. A new file is created and removed again, as the only sure test that it can be. */
function tryWriting(file: string): string {
  const found = statSync(file, { throwIfNoEntry: false });
  if (found && !found.isFile() && !found.isDirectory()) {
    accessSync(file, constants.W_OK); // Opening and closing a pipe would end its reader.
    return file;
  }
  closeSync(openSync(file, found ? 'r+' : 'a'));
  const path = realpathSync(file);
  if (!found) rmSync(path);
  return path;
}

/** Writes the file, and reports that on stderr, because `--json` needs stdout to itself. */
export function write(file: string, text: string): void {
  try {
    writeFileSync(file, text);
  } catch (cause) {
    throw new Error(`cannot write to ${show(file)}: ${codeOf(cause)}`, { cause });
  }
  console.error(`wrote ${show(file)}`);
}

/** The error's code. Its message would repeat the path with its control characters. */
export function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? 'unknown error';
}
