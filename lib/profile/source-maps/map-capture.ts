import { groupBy, indexer } from '../../base/lists.js';
import { printable } from '../../checks/arguments.js';
import type { Capture, CapturedFrame, FunctionPlace } from '../capture-format.js';
import { keyOf } from '../samples.js';
import { MapProblem, problemOf } from './map-files.js';
import { type Originals, STALE, type Warn } from './mapped-script.js';

/** Returns the originals of the functions of one script. Throws a `MapProblem` if it cannot. */
export type Find = (url: string, places: readonly FunctionPlace[], warn: Warn) => Originals;

/** Returns the capture with the original of each function. It calls `warn` once for each script that has none. */
export function mapCapture(capture: Capture, find: Find, warn: (message: string) => void): Capture {
  const wasMapped = capture.functions.some(({ mapped }) => mapped);
  const originals = new Map<FunctionPlace, FunctionPlace | undefined>();
  for (const [url, all] of groupBy(capture.functions.filter(needsMap), (place) => place.url)) {
    const places = all.filter(({ line, column }) => line > 0 && column);
    if (places.length === 0) {
      warn('the capture has no columns, which source maps need; take it again with this release');
      continue;
    }
    try {
      const found = find(url, places, (problem) => warn(printable(`${url}: its source map ${problem}`)));
      if (found.length > 0 && !found.some(Boolean) && !wasMapped) throw new MapProblem(STALE);
      for (const [at, place] of places.entries()) originals.set(place, found[at]);
    } catch (error) {
      warn(printable(`${url} keeps its names: its source map ${problemOf(error)}`));
    }
  }
  if (originals.size === 0) return capture;

  // A minifier may copy a function into each of its callers, and two bundles may hold the same one.
  const functions: FunctionPlace[] = [];
  const idOf = indexer(functions, keyOf);
  const ids = capture.functions.map((place) => idOf(originals.get(place) ?? place));
  const renumber = (frame: CapturedFrame): CapturedFrame =>
    frame.samples.length === 0
      ? frame
      : { ...frame, samples: frame.samples.map((it) => ({ ...it, stack: it.stack.map((id) => ids[id]) })) };
  const [frames, slowest] = [capture.frames.map(renumber), capture.slowest.map(renumber)];
  return { ...capture, functions, frames, slowest };
}

function needsMap({ name, url, line, column, mapped }: FunctionPlace): boolean {
  // A script's top level is at its first character, where the map has whichever function comes first.
  const isTopLevel = line === 1 && column === 1 && name === '(anonymous)';
  return !mapped && !isTopLevel && url !== '' && !/^(node|wasm):/.test(url);
}
