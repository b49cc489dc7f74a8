import { printable } from '../checks/arguments.js';
import type { Capture, CapturedFrame } from './capture-format.js';
import { sorted, sum } from './lists.js';
import { buildReport, explainFrame, type SlowFrame, type TimeStatistics } from './report.js';
import { heaviestPaths, pathText } from './samples.js';

const COLUMN_WIDTH = 9;
/** The most zones, counters or async names that are listed. */
const MAX_ROWS = 15;
/** The most clocks that are listed, and the most zones or clocks under a slow frame. */
const FEW = 3;
const STATISTICS = ['mean', 'p50', 'p95', 'p99', 'max'] as const;

/** Formats the report as plain text. The name is last in each row, so that a long name cannot shift the columns. */
export function formatTable(capture: Capture): string {
  const { frames, work, zones, clocks, slowest, async, gc, droppedSpans } = buildReport(capture);
  const { count, fps, onePercentLow, missed } = frames;
  const rates = `${fps.toFixed(1)} fps, 1% low ${onePercentLow.toFixed(1)} fps`;
  const headline = `${count} ${count === 1 ? 'frame' : 'frames'}, ${rates}, ${missed} missed`;
  const slowRows = slowest.flatMap((frame, rank) => [
    row([String(frame.index), frame.time.toFixed(3)], slowestZones(frame)),
    ...causes(capture, capture.slowest[rank], frame, frames.p50),
  ]);
  const frameRows = [timeRow('(whole frame)', frames)];
  if (work.mean < frames.mean - 1e-9) frameRows.push(timeRow('(work)', work));
  const zoneRows = zones.map((zone) =>
    timeRow(zone.name, zone, (zone.count / count).toFixed(2), (zone.self / count).toFixed(3)),
  );
  const clockRows = clocks.map((clock) => timeRow(clock.name, clock));
  const endedRows = async.flatMap((each) =>
    each.count > 0 ? timeRow(each.name, each, String(each.count)) : [],
  );
  const runningRows = async
    .filter(({ running }) => running > 0)
    .sort((a, b) => b.runningFor - a.runningFor)
    .map(({ running, runningFor, name }) => row([String(running), runningFor.toFixed(1)], name));
  const paragraphs = [
    count > 0 ? headline : 'No frame has finished yet. Call frame(), or give the profiler to a GameLoop.',
    section(['frame', 'ms'], 'slowest frames, by self time', slowRows),
    count > 0 &&
      section(['calls', 'self', ...STATISTICS], 'per frame, in ms', [...frameRows, ...top(zoneRows)]),
    section(['min', 'mean', 'max', 'last'], 'counters', top(counterRows(capture))),
    section(['', '', ...STATISTICS], 'clocks: systems and timers', top(clockRows, FEW)),
    section(['count', '', ...STATISTICS], 'async, in ms', top(endedRows)),
    section(['count', 'longest'], 'async, still running, in ms', top(runningRows)),
    gc.count > 0 &&
      `Garbage collections: ${gc.count}, ${gc.total.toFixed(3)} ms in all, longest ${gc.max.toFixed(3)} ms`,
    droppedSpans > 0 &&
      `Spans dropped from the timeline: ${droppedSpans}. The spans option sets how many are kept.`,
  ];
  return paragraphs.filter(Boolean).join('\n\n');
}

function timeRow(name: string, times: TimeStatistics, calls: string = '', self: string = ''): string {
  return row([calls, self, ...STATISTICS.map((key) => times[key].toFixed(3))], name);
}

function top(rows: readonly string[], most: number = MAX_ROWS): readonly string[] {
  const more = rows.length - most;
  return more > 0 ? [...rows.slice(0, most), row([''], `and ${more} more, which the HTML page lists`)] : rows;
}

/** Empty if there are no rows. */
function section(headings: readonly string[], title: string, rows: readonly string[]): string {
  return rows.length > 0 ? [row(headings, title), ...rows].join('\n') : '';
}

/** Aligns the cells to the right, and puts the label after them, as text that is safe in a terminal. */
export function row(cells: readonly string[], label: string): string {
  return `${cells.map((cell) => ` ${cell}`.padStart(COLUMN_WIDTH)).join('')}  ${printable(label)}`.trimEnd();
}

function counterRows({ names, counters, frames }: Capture): string[] {
  const values = new Map(counters.map((id): [number, number[]] => [id, []]));
  for (const { counters: pairs } of frames)
    for (let at = 0; at < pairs.length; at += 2) values.get(pairs[at])?.push(pairs[at + 1]);
  return [...values].flatMap(([id, list]) => {
    if (list.length === 0) return [];
    const ordered = sorted(list);
    const figures = [ordered[0], sum(list) / list.length, ordered[list.length - 1], list[list.length - 1]];
    const cells = figures.map((value) => String(Number(value.toPrecision(7))));
    return row(cells, names[id]);
  });
}

/** The lines under a slow frame: whether the thread was stalled, and the clocks and call paths with the most time. */
function causes(capture: Capture, frame: CapturedFrame, { clocks }: SlowFrame, median: number): string[] {
  const explanation = explainFrame(frame, median);
  const named = clocks.slice(0, FEW).map(({ name, time }) => `${name} ${time.toFixed(3)}`);
  return [
    ...(explanation?.stalled ? [explanation.text] : []),
    ...(named.length > 0 ? [`clocks: ${named.join(', ')}`] : []),
    ...heaviestPaths(capture, frame).map((path) => `${path.time.toFixed(1)} ms in ${pathText(path)}`),
  ].map((text) => row(['', ''], `  ${text}`));
}

function slowestZones({ time, zones, gc }: SlowFrame): string {
  const outside = zones.reduce((rest, { self }) => rest - self, time);
  const parts = outside > (zones[0]?.self ?? 0) ? [{ name: '(in no zone)', self: outside }, ...zones] : zones;
  const named = parts.slice(0, FEW).map(({ name, self }) => `${name} ${self.toFixed(3)}`);
  return named.join(', ') + (gc > 0 ? ` (GC ${gc.toFixed(3)})` : '');
}
