import { readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { show } from '../checks/arguments.js';
import { attempt } from '../checks/error-collector.js';
import type { Capture } from '../profile/capture-format.js';
import { type Find, mapCapture } from '../profile/source-maps/map-capture.js';
import { findMap, MapProblem, readText, segmentsOf } from '../profile/source-maps/map-files.js';
import { MappedScript, type Originals } from '../profile/source-maps/mapped-script.js';
import { UsageError } from './flags.js';
import { codeOf } from './outputs.js';

/** A script that may be the one in the capture. Either its text or its map may be missing. */
interface Candidate {
  readonly file: string;
  readonly script: string | undefined;
  readonly map: string | undefined;
}

/** Maps a capture with the source maps under `folder`, and warns on stderr. Throws if the folder cannot be read. */
export function applyFolderMaps(capture: Capture, folder: string): Capture {
  let files: string[];
  try {
    files = filesUnder(resolve(folder));
  } catch (error) {
    throw new UsageError(`--source-maps cannot read the folder ${show(folder)}: ${codeOf(error)}`);
  }
  const warnings = new Set<string>();
  const mapped = mapCapture(capture, finderIn(folder, files), (message) => warnings.add(message));
  for (const message of warnings) console.error(`tickwright: warning: ${message}`);
  return mapped;
}

/** Skips the folders inside that cannot be read. It follows no link to a folder, because links can form a circle. */
function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? (attempt(() => filesUnder(path)) ?? []) : path;
  });
}

/** Of the scripts and maps with the URL's file name, those whose path has the most folders in common with it. */
function candidatesFor(url: readonly string[], files: readonly string[]): Candidate[] {
  const named = (name: string): string[] => files.filter((file) => basename(file) === name);
  const scripts = named(url.at(-1) ?? '').map((file): Candidate => {
    const script = readText(file);
    return { file, script, map: findMap(file, script) };
  });
  const unmapped = scripts.filter(({ map }) => map === undefined);
  const apart = named(`${url.at(-1)}.map`)
    .filter((map) => !scripts.some((script) => script.map === map))
    .map((map) => ({
      file: map.slice(0, -'.map'.length),
      script: unmapped.length === 1 ? unmapped[0].script : undefined,
      map,
    }));
  const all = [...(apart.length > 0 ? scripts.filter(({ map }) => map) : scripts), ...apart];
  const scores = all.map(({ file }) => {
    const path = segmentsOf(file);
    let shared = 0;
    while (shared < url.length && url.at(-1 - shared) === path.at(-1 - shared)) shared++;
    return shared;
  });
  const best = Math.max(...scores);
  return all.filter((_, at) => scores[at] === best);
}

/** Tries each candidate. Those that fit must agree. */
function finderIn(folder: string, files: readonly string[]): Find {
  return (url, places, warn) => {
    const fitting = new Map<string, { file: string; originals: Originals; doubts: string[] }>();
    let problem: unknown = new MapProblem(`is not under ${folder}`);
    for (const { file, script, map } of candidatesFor(segmentsOf(url), files)) {
      if (map === undefined) continue;
      try {
        const doubts: string[] = [];
        const originals = new MappedScript(file, script, map, (doubt) => doubts.push(doubt)).originals(
          places,
        );
        fitting.set(JSON.stringify(originals), { file, originals, doubts });
      } catch (error) {
        problem = error;
      }
    }
    const [first, second] = fitting.values();
    if (first === undefined) throw problem;
    if (second !== undefined)
      throw new MapProblem(`could be that of ${first.file} or of ${second.file}; give the folder of one`);
    for (const doubt of first.doubts) warn(doubt);
    return first.originals;
  };
}
