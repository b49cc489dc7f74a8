import { MAX_SPANS } from '../../span-ring.js';
import { FrameKind } from '../data.js';
import { addElement, addTooltip, byId, formatCount, formatTime } from './elements.js';
import { all, data, type Frame, frames, heightOf, highest, report, select } from './state.js';

/** Draws the statistics at the top of the page, and says what the page lacks. */
export function drawSummary(): void {
  const { frames, work, gc, droppedSpans } = report;
  const figures = [
    ['frames', String(frames.count), 'The window: the latest frames'],
    ['fps', frames.fps > 0 ? frames.fps.toFixed(1) : 'unknown', '1000 / the mean frame time'],
    [
      '1% low',
      frames.fps > 0 ? frames.onePercentLow.toFixed(1) : 'unknown',
      '1000 / the mean time of the slowest 1% of frames',
    ],
    ['missed', String(frames.missed), 'Frame deadlines that passed without a frame'],
    ['median', formatTime(frames.p50), 'Half of the frames took no longer'],
    ['p99', formatTime(frames.p99), '99% of the frames took no longer'],
    ['max', formatTime(frames.max), 'The longest frame of the window'],
  ];
  if (work.mean < frames.mean)
    figures.push(['work', formatTime(work.mean), 'The mean time of a frame outside sleep']);
  if (gc.count > 0) figures.push([`${gc.count} GC`, formatTime(gc.total), 'Garbage collections, in all']);
  for (const [label, value, explanation] of figures) {
    const tile = addElement(byId('summary'), 'div');
    tile.title = explanation;
    addElement(tile, 'dt', label);
    addElement(tile, 'dd', value, label === 'missed' && frames.missed > 0 ? 'bad' : '');
  }
  const summarised = all.filter(({ boxes }) => !boxes).length;
  const advice =
    data.spansNeeded > MAX_SPANS
      ? 'The spans option cannot keep so many. Lower the frames option, or run fewer zones.'
      : `To keep them, raise the spans option to ${formatCount(data.spansNeeded)}.`;
  const notes = [
    summarised > 0 &&
      `${formatCount(summarised)} ordinary frames are summarised to keep this page small. The statistics, each zone's worst frame and the slowest frames are exact.`,
    ...Object.entries(data.omitted).map(
      ([kind, count]) => count > 0 && `${formatCount(count)} ${kind} are left out to keep this page small.`,
    ),
    droppedSpans > 0 &&
      `Spans dropped from the timeline: ${formatCount(droppedSpans)}. The statistics are still complete. ${advice}`,
  ].filter(Boolean);
  byId('warning').hidden = notes.length === 0;
  byId('warning').textContent = notes.join('\n');
}

/** Lists the named clocks. */
export function drawClockTable(): void {
  byId('clock-table').hidden = report.clocks.length === 0;
  for (const { name, mean, p50, p95, p99, max } of report.clocks) {
    const row = addElement(byId('clock-rows'), 'tr');
    addElement(addElement(row, 'td'), 'span', name, 'name');
    for (const time of [mean, p50, p95, p99, max]) addElement(row, 'td', time > 0 ? formatTime(time) : '–');
  }
}

/** Draws the histogram of frame times. A click on a column selects its longest frame. */
export function drawHistogram(): void {
  const counted = frames.filter(({ kind }) => kind === FrameKind.Counted);
  if (counted.length === 0) return;
  const low = counted.reduce((least, frame) => Math.min(least, frame.time), Infinity);
  const high = counted.reduce((most, frame) => Math.max(most, frame.time), low + 0.01);
  const bins = Array.from({ length: 40 }, (): Frame[] => []);
  const step = (high - low) / bins.length;
  for (const frame of counted)
    bins[Math.min(Math.floor((frame.time - low) / step), bins.length - 1)].push(frame);
  const tallest = bins.reduce((most, bin) => Math.max(most, bin.length), 0);

  bins.forEach((bin, at) => {
    const column = addElement(byId('histogram'), bin.length > 0 ? 'button' : 'span');
    if (bin.length === 0) return;
    const lines = [
      `${bin.length} ${bin.length === 1 ? 'frame' : 'frames'}`,
      `${formatTime(low + at * step)} to ${formatTime(low + (at + 1) * step)}`,
    ];
    // The scale is logarithmic, because otherwise the column of a single slow frame would be too low to see.
    addElement(column, 'i').style.height = `${(100 * Math.log1p(bin.length)) / Math.log1p(tallest)}%`;
    column.setAttribute('aria-label', lines.join(', '));
    column.addEventListener('click', () => select(highest(bin, heightOf)));
    addTooltip(column, () => lines);
  });
  byId('shortest').textContent = formatTime(low);
  byId('longest').textContent = formatTime(high);
}
