import fs from 'node:fs';
import { show } from '../checks/arguments.js';
import { UsageError } from './flags.js';

/** Throws unless the files of `--html` and `--trace` differ, can be written, and are no `inputs`. It changes no file. */
export function checkOutputs(html?: string, trace?: string, inputs: readonly string[] = []): void {
  const pathOf = (flag: string, file: string): string => {
    try {
      if (!inputs.some((input) => isSameFile(input, file))) return tryWriting(file);
    } catch (error) {
      throw new UsageError(`${flag} cannot write to ${show(file)}: ${codeOf(error)}`);
    }
    throw new UsageError(`${flag} would overwrite the capture ${show(file)}`);
  };
  const paths = [html && pathOf('--html', html), trace && pathOf('--trace', trace)];
  if (html && paths[0] === paths[1]) throw new UsageError(`--html and --trace both name ${show(html)}`);
}

/** Whether two paths lead to one file, also through links. */
export function isSameFile(a: string, b: string): boolean {
  const [first, second] = [a, b].map((file) => fs.statSync(file, { bigint: true, throwIfNoEntry: false }));
  return first?.isFile() === true && first.dev === second?.dev && first.ino === second.ino;
}

/** Returns the file's real path. A new file is created and removed again, as the only sure test that it can be. */
function tryWriting(file: string): string {
  const found = fs.statSync(file, { throwIfNoEntry: false });
  if (found && !found.isFile() && !found.isDirectory()) {
    fs.accessSync(file, fs.constants.W_OK); // Opening and closing a pipe would end its reader.
    return file;
  }
  fs.closeSync(fs.openSync(file, found ? 'r+' : 'a'));
  const path = fs.realpathSync(file);
  if (!found) fs.rmSync(path);
  return path;
}

/** Writes the file, and reports that on stderr, because `--json` needs stdout to itself. */
export function write(file: string, text: string): void {
  try {
    fs.writeFileSync(file, text);
  } catch (cause) {
    throw new Error(`cannot write to ${show(file)}: ${codeOf(cause)}`, { cause });
  }
  console.error(`wrote ${show(file)}`);
}

/** The error's code. Its message would repeat the path with its control characters. */
export function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? 'unknown error';
}
