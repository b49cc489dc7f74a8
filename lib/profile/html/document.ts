import { groupBy, highest, sum } from '../../base/lists.js';
import { allFrames, type Capture, type CapturedFrame, spansOf } from '../capture-format.js';
import { buildReport, isGap, type ProfileReport, statisticsFilter } from '../report.js';
import { heaviestPaths } from '../samples.js';
import { durationOf } from '../span-ring.js';
import { BODY, SCRIPT, STYLE } from './built.js';
import { type FrameDetail, frameDetail, rounded } from './frame-detail.js';

/** The most bytes of data, which leaves the page under 30 MB. The limits below are halved until the data fits. */
const MAX_BYTES = 29.9e6;
const MAX_NAME_LENGTH = 400;
const MAX_ZONES = 20_000;
/** The most peaks of zones, and the most values of counters. */
const MAX_PEAKS = 120_000;
/** The most boxes of one kind in all the slowest frames together. */
const MAX_BOXES = 150_000;
/** How many characters the names and the frames' details may take. */
const MAX_DETAIL = 15e6;
/** These two limits are not scaled. */
const MAX_COUNTERS = 200;
const MAX_CLOCKS = 1000;

/** A frame of the page. A summarised frame has no `boxes`, and only the zones that peak in it. */
export interface PageFrame extends Partial<FrameDetail> {
  readonly index: number;
  readonly start: number;
  readonly time: number;
  readonly work: number;
  readonly missed?: number;
  readonly collections?: number;
  /** Why the statistics leave it out, if they do. */
  readonly kind?: 'cut short' | 'gap';
}

/** An async span. `id` is its name. */
export interface PageSpan {
  readonly kind: 'async' | 'running';
  readonly id: number;
  readonly start: number;
  readonly time: number;
}

/** All the data that is embedded in the page. Times are in milliseconds, from the start of the oldest frame. */
export interface PageData {
  readonly title: string;
  readonly report: Omit<ProfileReport, 'slowest' | 'async'>;
  /** How many zones, clocks and counters were left out to keep the page small. */
  readonly omitted: Record<'zones' | 'clocks' | 'counters', number>;
  /** All names. The report's zones come first, in the report's order. */
  readonly names: string[];
  /** The slowest frames from before the window, and then the window. */
  readonly frames: PageFrame[];
  /** Longest first, each with the end of its heaviest call path, if it was sampled. */
  readonly slowest: [index: number, cause: string][];
  /** For each zone of the report, the position in the window of the frame that has its `max`, or -1. */
  readonly worst: number[];
  /** In each block of this many frames, the longest frame and each zone's peak are kept. */
  readonly block: number;
  /** Each counter's highest value in each block of `counterBlock` frames, or null where it had none. */
  readonly counters: { name: string; values: (number | null)[] }[];
  readonly counterBlock: number;
  /** Longest first. */
  readonly async: PageSpan[];
  /** The `spans` option that would have kept every span. */
  readonly spansNeeded: number;
}

/** Returns a complete HTML document, which loads no other files. */
export function formatHtml(capture: Capture): string {
  const report = buildReport(capture);
  let json = embed(pageData(capture, report, 1));
  for (let scale = 0.5; new TextEncoder().encode(json).length > MAX_BYTES; scale /= 2)
    json = embed(pageData(capture, report, scale));
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>tickwright profile</title>
<style>${STYLE}</style>${BODY}
${script('type="application/json" id="data"', json)}
${script('type="module"', SCRIPT)}
</html>
`;
}

// The closing tag is built from parts. If this file is bundled into an inline script, a literal tag would end
// that script.
function script(attributes: string, text: string): string {
  return [`<script ${attributes}>${text}<`, 'script>'].join('/');
}

/** Returns JSON in which every "<" is escaped, so that a name cannot close the script element or open an HTML comment. */
function embed(value: unknown): string {
  return JSON.stringify(value).replaceAll('<', '\\u003c');
}

/** Converts a capture to the form that the page draws, within the limits above times `scale`. */
function pageData(capture: Capture, whole: ProfileReport, scale: number): PageData {
  const { async: _async, slowest: _slowest, ...report } = whole;
  const { frames, slowest } = capture;
  const half = Math.max(Math.floor((MAX_NAME_LENGTH * scale) / 2), 10);
  const short = (name: string): string =>
    name.length > 2 * half ? `${name.slice(0, half)}…${name.slice(-half)}` : name;
  const shortened = <Row extends { name: string }>(row: Row): Row => ({ ...row, name: short(row.name) });
  const zones = report.zones.slice(0, MAX_ZONES * scale);
  const clocks = report.clocks.slice(0, MAX_CLOCKS);
  const counters = capture.counters.slice(0, MAX_COUNTERS).map((id) => capture.names[id]);
  const ids = new Map(zones.map(({ name }, id) => [name, id]));
  let size = 0;
  const idOf = (name: string): number => {
    if (!ids.has(name)) size += embed(short(name)).length;
    return ids.get(name) ?? ids.set(name, ids.size).size - 1;
  };
  const [block, counterBlock] = [capture.zones, counters].map(
    ({ length }) => Math.ceil((frames.length * length) / (MAX_PEAKS * scale)) || 1,
  );
  const peaks = peaksOf(capture, 'zones', [...ids.keys()], block).map((list) => list.filter(Boolean));
  const worst = peaks.map((list) => (list.length > 0 ? highest(list, ({ value }) => value).at : -1));

  // The frames that matter most get their details first. Each kind of frame may fill the page up to its share.
  const all = allFrames(capture);
  const window = all.slice(all.length - frames.length);
  const blocks = groupBy(window, ({ index }) => Math.floor((index - window[0].index) / block));
  const longestFirst = (list: CapturedFrame[]): CapturedFrame[] =>
    list.sort((a, b) => durationOf(b) - durationOf(a));
  const kinds: [share: number, frames: readonly CapturedFrame[]][] = [
    [Infinity, slowest],
    [0.4, worst.flatMap((at) => window[at] ?? [])],
    [0.5, longestFirst(window.filter(({ samples }) => samples.length > 0))],
    [0.8, longestFirst(Array.from(blocks.values(), (list) => highest(list, durationOf)))],
    [1, window.toReversed()],
  ];
  const maxBoxes = Math.ceil((MAX_BOXES * scale) / Math.max(slowest.length, 5));
  const details = new Map<number, Pick<FrameDetail, 'zones'> & Partial<FrameDetail>>();
  for (const [share, list] of kinds) {
    for (const frame of list) {
      if (size > share * scale * MAX_DETAIL || details.has(frame.index)) continue;
      const detail = frameDetail(capture, frame, report.frames.p50, maxBoxes, idOf);
      details.set(frame.index, detail);
      size += JSON.stringify(detail).length;
    }
  }
  peaks.forEach((list, id) => {
    for (const { at, self, value } of list) {
      const detail = details.get(window[at].index) ?? { zones: [] };
      details.set(window[at].index, detail);
      if (!detail.boxes) detail.zones.push([id, rounded(self), rounded(value)]);
    }
  });

  const counts = statisticsFilter(frames);
  const origin = all[0]?.start ?? 0;
  const spans = (['async', 'running'] as const).flatMap((kind) =>
    spansOf(capture, capture[kind]).map(({ name, start, end }): PageSpan => {
      return { kind, id: idOf(name), start: rounded(start - origin), time: rounded(end - start) };
    }),
  );
  return {
    title: short(capture.name),
    report: { ...report, zones: zones.map(shortened), clocks: clocks.map(shortened) },
    omitted: {
      zones: report.zones.length - zones.length,
      clocks: report.clocks.length - clocks.length,
      counters: capture.counters.length - counters.length,
    },
    names: Array.from(ids.keys(), short),
    frames: all.map((frame) => ({
      index: frame.index,
      start: rounded(frame.start - origin),
      time: rounded(durationOf(frame)),
      work: rounded(frame.work),
      missed: frame.missed || undefined,
      collections: frame.collections.length / 3 || undefined,
      kind: isGap(frame) ? 'gap' : counts(frame) ? undefined : 'cut short',
      ...details.get(frame.index),
    })),
    slowest: slowest.map((frame) => [frame.index, short(causeOf(capture, frame))]),
    worst,
    block,
    counters: peaksOf(capture, 'counters', counters, counterBlock)
      .map((list, at) => ({ name: short(counters[at]), values: list.map(({ value }) => value) }))
      .filter(({ values }) => values.length > 0),
    counterBlock,
    async: spans.sort((a, b) => b.time - a.time),
    spansNeeded: capture.droppedSpans + sum([capture, ...frames].map(({ spans }) => spans.length / 3)),
  };
}

/** Names the two innermost calls of the heaviest path. Those of the runtime count only if there are no others. */
function causeOf(capture: Capture, frame: CapturedFrame): string {
  const calls = heaviestPaths(capture, frame)[0]?.calls ?? [];
  const own = calls.filter(({ url }) => !/^(node:|$)/.test(url));
  const names = (own.length > 0 ? own : calls).map(({ name }) => name);
  return names.slice(0, 2).join(' ← ');
}

/** A zone's highest total time, or a counter's highest value. `at` is its frame's position in the window. */
interface Peak {
  readonly at: number;
  readonly value: number;
  /** Only a zone has it. */
  readonly self: number;
}

/** For each of `names`, returns its peak in each block of `size` frames. A block that lacks it leaves a hole. */
function peaksOf(capture: Capture, list: 'zones' | 'counters', names: string[], size: number): Peak[][] {
  const [width, field] = list === 'zones' ? [4, 2] : [2, 1];
  const byName = new Map(names.map((name): [string, Peak[]] => [name, []]));
  const byId = capture.names.map((name) => byName.get(name));
  capture.frames.forEach(({ [list]: rows }, at) => {
    const block = Math.floor(at / size);
    for (let row = 0; row < rows.length; row += width) {
      const [peaks, value] = [byId[rows[row]], rows[row + field]];
      if (peaks && value > (peaks[block]?.value ?? -Infinity))
        peaks[block] = { at, value, self: rows[row + 3] };
    }
  });
  return [...byName.values()];
}
