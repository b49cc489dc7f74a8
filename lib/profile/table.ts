import { sorted, sum } from '../base/lists.js';
import { printable } from '../checks/arguments.js';
import type { Capture, CapturedFrame } from './capture-format.js';
import { buildReport, explainFrame, type SlowFrame, seriesOf, type TimeStatistics } from './report.js';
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
  const timeRows = [timeRow('(whole frame)', frames)];
  if (work.mean < frames.mean - 1e-9) timeRows.push(timeRow('(work)', work));
  const mostTimes = timeRows.length + MAX_ROWS;
  for (const zone of zones)
    timeRows.push(timeRow(zone.name, zone, (zone.count / count).toFixed(2), (zone.self / count).toFixed(3)));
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
    section(['frame', 'ms'], 'slowest frames, by self time', slowRows, Infinity),
    count > 0 && section(['calls', 'self', ...STATISTICS], 'per frame, in ms', timeRows, mostTimes),
    section(['min', 'mean', 'max', 'last'], 'counters', counterRows(capture)),
    section(['', '', ...STATISTICS], 'clocks: systems and timers', clockRows, FEW),
    section(['count', '', ...STATISTICS], 'async, in ms', endedRows),
    section(['count', 'longest'], 'async, still running, in ms', runningRows),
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

/** Lists the first `most` rows. Empty if there are none. */
function section(headings: string[], title: string, rows: string[], most: number = MAX_ROWS): string {
  const lines = [row(headings, title), ...rows.slice(0, most)];
  if (rows.length > most) lines.push(row([''], `and ${rows.length - most} more, which the HTML page lists`));
  return rows.length > 0 ? lines.join('\n') : '';
}

/** Aligns the cells to the right, and puts the label after them, as text that is safe in a terminal. */
export function row(cells: readonly string[], label: string): string {
  return `${cells.map((cell) => ` ${cell}`.padStart(COLUMN_WIDTH)).join('')}  ${printable(label)}`.trimEnd();
}

function counterRows(capture: Capture): string[] {
  return seriesOf(capture, 'counters').flatMap(({ name, values }) => {
    if (values.length === 0) return [];
    const [ordered, last] = [sorted(values), values.length - 1];
    const figures = [ordered[0], sum(values) / values.length, ordered[last], values[last]];
    const cells = figures.map((value) => String(Number(value.toPrecision(7))));
    return row(cells, name);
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
