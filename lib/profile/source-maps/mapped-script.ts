// V8 gives only the position of a function's parameters, and a source map has names only for the words that a
// minifier changed. So the map leads to a place in the original code, and the function's name is read there.
import type { TraceMap } from '@jridgewell/trace-mapping';
import type { FunctionPlace } from '../capture-format.js';
import { CodeText, type Head } from './code-text.js';
import { fileOf, findMap, load, MapProblem, problemOf, readMap, readText, sourcePath } from './map-files.js';

/** How many columns from a function's position its first entry may be. */
const NEAR = 40;
/** The most maps in a chain. It ends a chain that is a circle. */
const MAX_CHAIN = 8;
export const STALE = 'is from another build';

/** One of a map's entries: a column of the script, and where it came from. */
type Entry = readonly [column: number, source: number, line: number, column: number, name?: number];
export type Originals = (FunctionPlace | undefined)[];
/** Tells of a problem that leaves only some functions as they are. The message continues "its source map". */
export type Warn = (problem: string) => void;

interface Source {
  readonly url: string;
  readonly file: string;
  readonly code: CodeText | undefined;
  /** If false, `code` is from `file`, which may have been edited since the build. */
  readonly isEmbedded: boolean;
  /** Its own map, if a compiler wrote it. Null if it has none. */
  next?: MappedScript | null;
}

/** A script's source map, and the script itself if it is at hand. */
export class MappedScript {
  readonly #trace = load('@jridgewell/trace-mapping').traceSegment;
  readonly #map: TraceMap;
  readonly #script: CodeText | undefined;
  readonly #sources: Source[] = [];

  /** `file` is the script's path, and `origin` is what `readMap` takes. Throws a `MapProblem`. */
  constructor(
    private readonly file: string,
    script: string | undefined,
    private readonly origin: string | object,
    private readonly warn: Warn,
    private readonly depth = 1,
  ) {
    this.#map = readMap(origin);
    this.#script = script === undefined ? undefined : new CodeText(script);
  }

  /** The original of each function, or undefined for one that a bundler added. Throws a `MapProblem`. */
  originals(places: readonly FunctionPlace[]): Originals {
    const script = this.#script;
    const lost: Entry[] = [];
    const originals = places.map(({ name, line, column = 0 }) => {
      const at = [line - 1, column - 1] as const;
      if (script && !this.#fits(script, ...at)) throw new MapProblem(STALE);
      const [previous, next] = [this.#entryAt(...at), this.#entryAfter(...at)];
      // V8 has functions of its own for a class's fields, such as "<static_initializer>".
      if (name.startsWith('<')) return previous && this.#original(name, previous);
      const found = this.#fromSource(name, at[1], previous, next);
      if (found || !(previous || next)) return found;
      if (script) return this.#fromScript(name, script, script.offsetOf(...at), at[1], previous, next);
      if (previous) lost.push(previous);
      return undefined;
    });
    // With no script, the only sign of a stale map is that it leads to places where no function begins. Some
    // functions that a compiler adds do so too, but they are few.
    const isBare = lost.some((entry) => this.#sourceOf(entry)?.code === undefined);
    const problem = isBare ? 'has no sourcesContent, so the script must be beside it' : STALE;
    if (lost.length > originals.filter(Boolean).length) throw new MapProblem(problem);
    if (lost.length > 0) this.warn(`does not fit ${lost.length} of its functions, so perhaps it ${problem}`);
    return originals;
  }

  /** Whether the script has this place, and the map's entries around it begin at tokens. */
  #fits(script: CodeText, line: number, column: number): boolean {
    const lineStart = script.offsetOf(line, column) - column;
    let splitWords = 0;
    let entry = this.#entryAt(line, column + 2 * NEAR);
    for (; entry && entry[0] > column - 2 * NEAR; entry = this.#entryAt(line, entry[0] - 1))
      if (/^\w\w$/.test(script.text.slice(lineStart + entry[0] - 1, lineStart + entry[0] + 1))) splitWords++;
    return lineStart >= 0 && splitWords < 3;
  }

  /** Finds the function in the original code, which has its name even if the minifier removed that. */
  #fromSource(name: string, column: number, previous?: Entry, next?: Entry): FunctionPlace | undefined {
    // Some minifiers write no entry for a "(", so the function's entry may be before or after its position.
    for (const entry of [previous, next]) {
      const { code, isEmbedded } = (entry && this.#sourceOf(entry)) ?? {};
      if (!entry || !code || (this.#script && !isEmbedded)) continue;
      const at = code.offsetOf(entry[2], entry[3]);
      const head = entry === next ? arrowBefore(code, at, entry[0] - column) : code.headAt(at);
      const isTooEarly = next?.[1] === entry[1] && code.offsetOf(next[2], next[3]) === head?.nameAt;
      if (head && (entry === next || (!isTooEarly && leadsTo(head, at, column - entry[0], name))))
        return this.#original(head.name ?? name, [entry[0], entry[1], ...code.positionOf(head.position)]);
    }
    return undefined;
  }

  /** Finds the function's name in the script, and looks that word up in the map. */
  #fromScript(name: string, script: CodeText, at: number, column: number, previous?: Entry, next?: Entry) {
    const head = script.heads.find(({ position }) => position === at);
    if (head === undefined) throw new MapProblem(STALE);
    // An entry from before the function belongs to a neighbour.
    const entry = previous && column - previous[0] <= at - head.start ? previous : next;
    const position = head.nameAt === undefined ? undefined : script.positionOf(head.nameAt);
    const word = position && this.#entryAt(...position);
    const mapped = word?.[0] === position?.[1] ? this.#map.names?.[word?.[4] ?? -1] : undefined;
    return entry && this.#original(head.name?.replace(/\S+$/, (own) => mapped ?? own) ?? name, entry);
  }

  /** The function at an entry's original. If a compiler wrote that source, it goes on through the compiler's map. */
  #original(name: string, entry: Entry): FunctionPlace | undefined {
    const [source, at] = [this.#sourceOf(entry), [entry[2], entry[3]] as const];
    if (!source || !(at[0] >= 0 && at[1] >= 0)) return undefined;
    const { url, file, code } = source;
    const placeAt = (line: number, column: number): FunctionPlace => ({
      name,
      url,
      line: line + 1,
      column: column + 1,
      mapped: true,
    });
    try {
      if (source.next === undefined) {
        source.next = null;
        const map = this.depth < MAX_CHAIN && file !== this.file && findMap(file, code?.text, []);
        if (map) source.next = new MappedScript(file, code?.text, map, this.warn, this.depth + 1);
      }
      const head = source.next && code?.headAt(code.offsetOf(...at));
      const inner = head && code && source.next?.originals([placeAt(...code.positionOf(head.position))]);
      if (inner?.[0]) return inner[0];
    } catch (error) {
      this.warn(`leads only to ${url}, whose own map ${problemOf(error)}`);
    }
    return placeAt(...at);
  }

  #sourceOf([, index]: Entry): Source | undefined {
    const [path, content] = [this.#map.resolvedSources[index], this.#map.sourcesContent?.[index]];
    if (!path || this.#sources[index]) return this.#sources[index];
    const { origin } = this;
    const file = fileOf(path, typeof origin === 'string' && !origin.startsWith('data:') ? origin : this.file);
    const isEmbedded = typeof content === 'string';
    const text = isEmbedded ? content : readText(file);
    const code = text === undefined ? undefined : new CodeText(text);
    this.#sources[index] = { url: sourcePath(path, this.file), file, code, isEmbedded };
    return this.#sources[index];
  }

  /** The last entry of the line that is not after the column. */
  #entryAt(line: number, column: number): Entry | undefined {
    const entry = this.#trace(this.#map, line, column);
    return entry === null || entry.length === 1 ? undefined : entry;
  }

  #entryAfter(line: number, column: number): Entry | undefined {
    const entry = Array.from({ length: NEAR }, (_, step) => this.#entryAt(line, column + 1 + step));
    return entry.find((it) => it && it[0] > column);
  }
}

/**
 * Whether an entry that came from the offset `at` can be `distance` columns before the position of `head`, in a
 * script that calls it `name`. This is strict, so that a map from another build gives no wrong names.
 */
function leadsTo({ kind, position, first, nameAt = -1 }: Head, at: number, distance: number, name: string) {
  if (distance === 0) return at === position || (kind === 'arrow' && at <= first);
  if ((kind !== 'function' && kind !== 'method') || at >= position) return false;
  // A minifier leaves a method's name, but V8 puts "get" before it, and calls a constructor by its class.
  if (kind === 'method' && distance === position - at) return true;
  const { length } = name.slice(name.lastIndexOf(' ') + 1);
  if (at === nameAt) return distance === length;
  // The entry is for a keyword, such as "function" or "async".
  const least = kind === 'method' ? length : 'function'.length;
  return distance >= least && distance <= (nameAt > at ? nameAt : position) - at + length + 1;
}

/** The arrow function that begins `distance` columns of minified code before an entry that came from `at`. */
function arrowBefore(code: CodeText, at: number, distance: number): Head | undefined {
  const head = code.heads.findLast(({ start, first }) => start < at && at <= first);
  if (head?.kind !== 'arrow' && head?.kind !== 'emptyArrow') return undefined;
  const modifier = code.text.startsWith('async', head.position) ? 'async' : '';
  const rest = distance - (modifier + (head.kind === 'arrow' ? '(' : '()=>')).length;
  // A body may begin with a bracket, and one arrow function may return another.
  if (rest === 0 || (rest === 1 && head.kind === 'emptyArrow')) return head;
  return rest > 0 ? arrowBefore(code, head.start, rest) : undefined;
}
