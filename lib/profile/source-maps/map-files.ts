import type { EncodedSourceMap, SectionedSourceMap, TraceMap } from '@jridgewell/trace-mapping';
import { decodeText } from '../../base/decode-text.js';
import { attempt } from '../../checks/error-collector.js';

/** Upper estimates of the memory for each byte of a file, and for each character or line of decoded mappings. */
const BYTES_PER_BYTE = 4;
const BYTES_PER_MAPPING = 80;
const URL_START = /^[a-z][\w+.-]+:\/\/[^/]*/i;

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
  return attempt(() => process.getBuiltinModule('node:fs').statSync(path).isFile()) === true;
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

/** The folders and the file name of a URL, or of a path from any system. */
export function segmentsOf(location: string): string[] {
  const isUrl = URL_START.test(location);
  const path = isUrl ? decoded(location.replace(URL_START, '').replace(/[?#].*/s, '')) : location;
  const { normalize } = process.getBuiltinModule('node:path').posix;
  return normalize(`/${path.replaceAll('\\', '/')}`).match(/[^/]+/g) ?? [];
}

/** A map's source as a short path, such as "src/ai.ts". An absolute one loses the folders it shares with `location`. */
export function sourcePath(source: string, location: string): string {
  const segments = segmentsOf(URL_START.test(source) ? source : decoded(source));
  const folders = /^(file:|[/\\]|[a-z]:)/i.test(source) ? segmentsOf(location) : [];
  let shared = 0;
  while (shared < segments.length - 1 && segments[shared] === folders[shared]) shared++;
  return segments.slice(shared).join('/') || source;
}

/** The path of the file that a URL or path names. A relative one counts from the folder of the file `base`. */
export function fileOf(location: string, base: string): string {
  const { dirname, resolve } = process.getBuiltinModule('node:path');
  if (location.startsWith('file:///')) location = location.replace(/^file:\/\/(\/(?=[a-z]:))?/i, '');
  return resolve(dirname(base), decoded(location));
}

/** Replaces percent-escapes. Text with a "%" that begins none stays as it is. */
function decoded(text: string): string {
  return attempt(() => decodeURIComponent(text)) ?? text;
}
