import { printable } from '../checks/arguments.js';
import type { Capture, CapturedFrame } from './capture-format.js';
import {
  buildReport,
  explainFrame,
  type FrameReport,
  type SlowFrame,
  sum,
  type TimeStatistics,
} from './report.js';
import { heaviestPaths, pathText } from './samples.js';

const COLUMN_WIDTH = 9;
/** The most zones, counters or async names that are listed. */
const MAX_ROWS = 15;
const ZONES_PER_FRAME = 3;
const CLOCKS_PER_FRAME = 3;
const MAX_CLOCK_ROWS = 3;
const STATISTICS = ['mean', 'p50', 'p95', 'p99', 'max'] as const;

/** Formats the report as plain text. The name is last in each row, so that a long name cannot shift the columns. */
export function formatTable(capture: Capture): string {
  const { frames, work, zones, clocks, slowest, async, gc, droppedSpans } = buildReport(capture);
  const lines = [
    frames.count > 0
      ? headline(frames)
      : 'No frame has finished yet. Call frame(), or give the profiler to a GameLoop.',
  ];
  if (slowest.length > 0) lines.push('', row(['frame', 'ms'], 'slowest frames, by self time'));
  slowest.forEach((frame, rank) => {
    lines.push(row([String(frame.index), frame.time.toFixed(3)], slowestZones(frame)));
    lines.push(...causes(capture, capture.slowest[rank], frame, frames.p50));
  });
  if (frames.count > 0) {
    const zoneRows = zones.map((zone) => {
      const cells = [
        (zone.count / frames.count).toFixed(2),
        (zone.self / frames.count).toFixed(3),
        ...cellsOf(zone),
      ];
      return row(cells, printable(zone.name));
    });
    lines.push(
      '',
      row(['calls', 'self', ...STATISTICS], 'per frame, in ms'),
      row(['', '', ...cellsOf(frames)], '(whole frame)'),
    );
    if (work.mean < frames.mean - 1e-9) lines.push(row(['', '', ...cellsOf(work)], '(work)'));
    lines.push(...topRows(zoneRows), ...counterRows(capture));
  }
  const clockRows = clocks.map((clock) => row(['', '', ...cellsOf(clock)], printable(clock.name)));
  const endedRows = async
    .filter(({ count }) => count > 0)
    .map((each) => row([String(each.count), '', ...cellsOf(each)], printable(each.name)));
  const runningRows = async
    .filter(({ running }) => running > 0)
    .sort((a, b) => b.runningFor - a.runningFor)
    .map(({ running, runningFor, name }) => row([String(running), runningFor.toFixed(1)], printable(name)));
  lines.push(
    ...section(row(['', '', ...STATISTICS], 'clocks: systems and timers'), clockRows, MAX_CLOCK_ROWS),
    ...section(row(['count', '', ...STATISTICS], 'async, in ms'), endedRows),
    ...section(row(['count', 'longest'], 'async, still running, in ms'), runningRows),
  );
  if (gc.count > 0)
    lines.push(
      '',
      `Garbage collections: ${gc.count}, ${gc.total.toFixed(3)} ms in all, longest ${gc.max.toFixed(3)} ms`,
    );
  if (droppedSpans > 0)
    lines.push(
      '',
      `Spans dropped from the timeline: ${droppedSpans}. The spans option sets how many are kept.`,
    );
  return lines.join('\n');
}

function cellsOf(statistics: TimeStatistics): string[] {
  return STATISTICS.map((key) => statistics[key].toFixed(3));
}

function topRows(rows: readonly string[], most: number = MAX_ROWS): readonly string[] {
  const more = rows.length - most;
  return more > 0 ? [...rows.slice(0, most), row([''], `and ${more} more, which the HTML page lists`)] : rows;
}

/** Empty if there are no rows. */
function section(heading: string, rows: readonly string[], most?: number): string[] {
  return rows.length > 0 ? ['', heading, ...topRows(rows, most)] : [];
}

function headline({ count, fps, onePercentLow, missed }: FrameReport): string {
  const rates = `${fps.toFixed(1)} fps, 1% low ${onePercentLow.toFixed(1)} fps`;
  return `${count} ${count === 1 ? 'frame' : 'frames'}, ${rates}, ${missed} missed`;
}

/** Aligns the cells to the right, and puts the label after them. */
export function row(cells: readonly string[], label: string): string {
  return `${cells.map((cell) => ` ${cell}`.padStart(COLUMN_WIDTH)).join('')}  ${label}`.trimEnd();
}

function counterRows({ names, counters, frames }: Capture): string[] {
  const values = new Map(counters.map((id): [number, number[]] => [id, []]));
  for (const { counters: pairs } of frames)
    for (let at = 0; at < pairs.length; at += 2) values.get(pairs[at])?.push(pairs[at + 1]);
  const rows = [...values].flatMap(([id, list]) => {
    if (list.length === 0) return [];
    const last = list[list.length - 1];
    list.sort((a, b) => a - b);
    const figures = [list[0], sum(list) / list.length, list[list.length - 1], last];
    return row(
      figures.map((value) => String(Number(value.toPrecision(7)))),
      printable(names[id]),
    );
  });
  return section(row(['min', 'mean', 'max', 'last'], 'counters'), rows);
}

/** The lines under a slow frame: whether the thread was stalled, and the clocks and call paths with the most time. */
function causes(capture: Capture, frame: CapturedFrame, { clocks }: SlowFrame, median: number): string[] {
  const explanation = explainFrame(frame, median);
  const named = clocks
    .slice(0, CLOCKS_PER_FRAME)
    .map(({ name, time }) => `${printable(name)} ${time.toFixed(3)}`);
  return [
    ...(explanation?.stalled ? [explanation.text] : []),
    ...(named.length > 0 ? [`clocks: ${named.join(', ')}`] : []),
    ...heaviestPaths(capture, frame).map(
      (path) => `${path.time.toFixed(1)} ms in ${printable(pathText(path))}`,
    ),
  ].map((text) => row(['', ''], `  ${text}`));
}

function slowestZones({ time, zones, gc }: SlowFrame): string {
  const outside = zones.reduce((rest, { self }) => rest - self, time);
  const parts = outside > (zones[0]?.self ?? 0) ? [{ name: '(in no zone)', self: outside }, ...zones] : zones;
  const named = parts
    .slice(0, ZONES_PER_FRAME)
    .map(({ name, self }) => `${printable(name)} ${self.toFixed(3)}`);
  return named.join(', ') + (gc > 0 ? ` (GC ${gc.toFixed(3)})` : '');
}
