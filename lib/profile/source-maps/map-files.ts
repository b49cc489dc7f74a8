import type { EncodedSourceMap, SectionedSourceMap, TraceMap } from '@jridgewell/trace-mapping';
import { decodeText } from '../../base/decode-text.js';
import { decoded } from './paths.js';

/** Upper estimates of the memory for each byte of a file, and for each character or line of decoded mappings. */
const BYTES_PER_BYTE = 4;
const BYTES_PER_MAPPING = 80;

/** Why a script's functions stay as they are. The message continues "its source map". */
export class MapProblem extends Error {}

/** What went wrong with a map, as the message of a `MapProblem`. */
export function problemOf(error: unknown): string {
  const { message, syscall, code } = error as NodeJS.ErrnoException;
  return error instanceof MapProblem ? message : syscall ? `cannot be read: ${code}` : 'is damaged';
}

interface Packages {
  acorn: typeof import('acorn');
  '@sveltejs/acorn-typescript': typeof import('@sveltejs/acorn-typescript');
  '@jridgewell/trace-mapping': typeof import('@jridgewell/trace-mapping');
}

/** Loads a package on its first use, in a way that no bundler follows. Throws a `MapProblem`. */
export function load<Name extends keyof Packages>(name: Name): Packages[Name] {
  try {
    return process.getBuiltinModule('node:module').createRequire(import.meta.url ?? process.argv[1])(name);
  } catch {
    throw new MapProblem(`needs the package ${name}, which did not load; keep tickwright out of the bundle`);
  }
}

/** Throws a `MapProblem` unless the heap has room for `bytes`, because a full heap ends the process. */
export function checkRoom(bytes: number): void {
  if (bytes > process.getBuiltinModule('node:v8').getHeapStatistics().total_available_size / 2)
    throw new MapProblem('is too large for the heap; raise --max-old-space-size');
}

function isFile(path: string): boolean {
  try {
    return process.getBuiltinModule('node:fs').statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The text of a script or a map. Undefined if there is no such file. Throws if it cannot be read. */
export function readText(file: string): string | undefined {
  if (!isFile(file)) return undefined;
  const { statSync, readFileSync } = process.getBuiltinModule('node:fs');
  checkRoom(BYTES_PER_BYTE * statSync(file).size);
  return file.endsWith('.map')
    ? decodeText(readFileSync(file))
    : new TextDecoder().decode(readFileSync(file));
}

/** Where a script's map is: a `data:` URL, the file that the script names, or the first of `others` that exists. */
export function findMap(file: string, script = '', others = [`${file}.map`]): string | undefined {
  const { dirname, join } = process.getBuiltinModule('node:path');
  const link = Array.from(script.matchAll(/\/[/*][#@] sourceMappingURL=([^\s'"`*]+)/g)).at(-1)?.[1];
  if (link?.startsWith('data:')) return link;
  const linked = link === undefined ? [] : [join(dirname(file), decoded(link.replace(/[?#].*/, '')))];
  return [...linked, ...others].find(isFile);
}

/** Reads a map from its file or `data:` URL, or takes one that Node has read. Throws a `MapProblem`. */
export function readMap(map: string | object): TraceMap {
  const { FlattenMap } = load('@jridgewell/trace-mapping');
  const file = typeof map === 'string' && !map.startsWith('data:') && map;
  try {
    const text = file ? readText(file) : typeof map === 'string' ? dataOf(map) : undefined;
    // The format lets a server put this line first, so that a map cannot be run as a script.
    const payload = text === undefined ? map : JSON.parse(text.replace(/^\)\]\}.*/, ''));
    checkRoom(BYTES_PER_MAPPING * sizeOf(payload));
    return new FlattenMap(payload);
  } catch (error) {
    throw new MapProblem(file ? `${file} ${problemOf(error)}` : problemOf(error));
  }
}

function dataOf(url: string): string {
  const data = url.slice(url.indexOf(',') + 1);
  return /^[^,]*;base64,/.test(url) ? decodeText(Buffer.from(data, 'base64')) : decoded(data);
}

/** The characters and lines of a map's mappings. Throws if it is not a map, which the library does not check. */
function sizeOf({ version, sections, mappings }: SectionedSourceMap & EncodedSourceMap): number {
  if (Number(version) !== 3 || !(sections || /^[A-Za-z\d+/,;]*$/.test(mappings.toString())))
    throw new Error();
  const lines = sections?.reduce((most, { offset }) => Math.max(most, offset.line), 0);
  return sections?.reduce((size, { map }) => size + sizeOf(map as never), lines) ?? mappings.length;
}
