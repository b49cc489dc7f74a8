import type { Capture, FunctionPlace } from '../capture-format.js';
import { mapCapture } from './map-capture.js';
import { findMap, MapProblem, problemOf, readText } from './map-files.js';
import { MappedScript, type Warn } from './mapped-script.js';

const scripts = new Map<string, MappedScript | MapProblem>();
const warned = new Set<string>();

/** In a process that has source maps enabled, gives the capture's functions their originals. */
export function applyProcessMaps(capture: Capture): Capture {
  // Deno always says that source maps are enabled, and would prompt the user before a file is read.
  const isEnabled = globalThis.process?.sourceMapsEnabled && !('Deno' in globalThis);
  if (!isEnabled || typeof process.getBuiltinModule !== 'function') return capture;
  return mapCapture(capture, findOriginals, (message) => {
    if (!warned.has(message)) process.emitWarning(message, 'TickwrightWarning');
    warned.add(message);
  });
}

function findOriginals(url: string, places: readonly FunctionPlace[], warn: Warn) {
  const script = scripts.get(url) ?? load(url, warn);
  scripts.set(url, script);
  if (script instanceof MappedScript) return script.originals(places);
  // Most packages have no maps, and the programmer can do nothing about that.
  if (/[/\\]node_modules[/\\]/.test(url)) return [];
  throw script;
}

function load(url: string, warn: Warn): MappedScript | MapProblem {
  try {
    const file = url.startsWith('file:') ? process.getBuiltinModule('node:url').fileURLToPath(url) : url;
    const script = readText(file);
    const loaded = process.getBuiltinModule('node:module').findSourceMap(url);
    // The file is not what runs if a loader has compiled it, or if a new build has replaced it.
    const { lineLengths } = (loaded ?? {}) as { lineLengths?: number[] };
    const isRunning =
      !loaded || script?.split(/[\n\u2028\u2029]/).every((it, at) => it.length === lineLengths?.[at]);
    // Node skips a map that the script does not name, or that has a byte-order mark.
    const map = loaded?.payload ?? findMap(file, script);
    if (map === undefined) return new MapProblem('was not found');
    return new MappedScript(file, isRunning ? script : undefined, map, warn);
  } catch (error) {
    return new MapProblem(problemOf(error));
  }
}
