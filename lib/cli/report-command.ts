import { show } from '../checks/arguments.js';
import { formatHtml } from '../profile/html/document.js';
import { formatTable } from '../profile/table.js';
import { formatTrace } from '../profile/trace.js';
import { formatComparison, type Run, runOf } from './against.js';
import { parse, UsageError } from './flags.js';
import { applyFolderMaps } from './folder-maps.js';
import { checkOutputs, isSameFile, write } from './outputs.js';
import { readCapture } from './read-capture.js';

/** Prints a capture's table, or a comparison with older captures, and writes the capture's page and trace. */
export function report(args: string[]): void {
  const { values, tokens } = parse(args, ['against', 'source-maps', 'html', 'trace'], [], true);
  const { html, trace, 'source-maps': maps } = values;
  const [files, against]: string[][] = [[], []];
  for (const token of tokens) {
    if (token.kind === 'option' && token.name === 'against') against.push(token.value as string);
    // A shell turns "--against old*.json" into one flag and several files.
    else if (token.kind === 'positional')
      (against.length > 0 && files.length > 0 ? against : files).push(token.value);
  }
  if (files.length === 0) throw new UsageError('report needs the file of a capture');
  if (files.length > 1 && against.length === 0)
    throw new UsageError(`unexpected argument ${show(files[1])}; several captures need --against`);
  if (files.length > 1 && (html || trace))
    throw new UsageError(`--html and --trace show one capture, got ${files.length}`);

  const runs = against.length === 0 ? undefined : ([readRuns(against), readRuns(files)] as const);
  let capture = readCapture(files[0]);
  checkOutputs(html, trace, [...files, ...against]);
  if (maps !== undefined) capture = applyFolderMaps(capture, maps);
  process.stdout.write(`${runs ? formatComparison(...runs) : formatTable(capture)}\n`);
  if (html) write(html, formatHtml(capture));
  if (trace) write(trace, formatTrace(capture));
}

function readRuns(files: readonly string[]): Run[] {
  const runs = files.map((file) => runOf(readCapture(file)));
  const repeated = files.find((file, at) => files.slice(0, at).some((other) => isSameFile(file, other)));
  if (repeated === undefined) return runs;
  throw new UsageError(`${show(repeated)} is given twice; each capture must be from a run of its own`);
}
