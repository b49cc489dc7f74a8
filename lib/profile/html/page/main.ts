// The script of the page. It draws the parts that never change, sets up the others, and selects the slowest frame.
import { groupBy, highest, sorted } from '../../../base/lists.js';
import { MAX_SPANS } from '../../span-ring.js';
import { setUpAsyncWork } from './async-rows.js';
import { add, addRow, addTooltip, byId, formatCount, formatTime } from './elements.js';
import { setUpFlameChart } from './flame-chart.js';
import { setUpFrameChart } from './frame-chart.js';
import { setUpFrameNotes } from './frame-notes.js';
import { all, data, frames, heightOf, report, select, state, update } from './state.js';
import { setUpStrips } from './strips.js';
import { setUpZoneTable } from './zone-table.js';

const BINS = 40;

document.title = `${data.title} · tickwright profile`;
byId('title').textContent = data.title;
byId(frames.length === 0 ? 'empty' : 'profile').hidden = false;
setUpAsyncWork();
if (frames.length > 0) {
  drawFigures();
  drawWarning();
  drawHistogram();
  drawClocks();
  setUpFrameChart();
  setUpStrips();
  setUpFrameNotes();
  setUpFlameChart();
  setUpZoneTable();
  select(all.find(({ index }) => index === data.slowest[0]?.[0]) ?? highest(all, heightOf), state);
  addEventListener('resize', () => update({ view: state.view, zoom: state.zoom }));
}

function drawClocks(): void {
  byId('clock-table').hidden = report.clocks.length === 0;
  for (const { name, mean, p50, p95, p99, max } of report.clocks) {
    const cells = [mean, p50, p95, p99, max].map((time) => (time > 0 ? formatTime(time) : '–'));
    addRow(byId('clock-rows'), name, cells);
  }
}

function drawFigures(): void {
  const { frames, work, gc } = report;
  const rate = (fps: number): string => (fps > 0 ? fps.toFixed(1) : 'unknown');
  const figures = [
    ['frames', String(frames.count), 'The window: the latest frames'],
    ['fps', rate(frames.fps), '1000 / the mean frame time'],
    ['1% low', rate(frames.onePercentLow), '1000 / the mean time of the slowest 1% of frames'],
    ['missed', String(frames.missed), 'Frame deadlines that passed without a frame'],
    ['median', formatTime(frames.p50), 'Half of the frames took no longer'],
    ['p99', formatTime(frames.p99), '99% of the frames took no longer'],
    ['max', formatTime(frames.max), 'The longest frame of the window'],
  ];
  if (work.mean < frames.mean)
    figures.push(['work', formatTime(work.mean), 'The mean time of a frame outside sleep']);
  if (gc.count > 0) figures.push([`${gc.count} GC`, formatTime(gc.total), 'Garbage collections, in all']);
  for (const [label, value, explanation] of figures) {
    const tile = add(byId('summary'), 'div');
    tile.title = explanation;
    add(tile, 'dt', label);
    add(tile, 'dd', value, label === 'missed' && frames.missed > 0 ? 'bad' : '');
  }
}

/** Says what the page lacks. */
function drawWarning(): void {
  const { droppedSpans } = report;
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
  byId('warning').textContent = notes.join('\n');
}

/** Draws the histogram of frame times. A click on a column selects its longest frame. */
function drawHistogram(): void {
  const counted = frames.filter(({ kind }) => kind === undefined);
  if (counted.length === 0) return;
  const times = sorted(counted.map(heightOf));
  const [low, high] = [times[0], Math.max(times[times.length - 1], times[0] + 0.01)];
  const step = (high - low) / BINS;
  const bins = groupBy(counted, ({ time }) => Math.min(Math.floor((time - low) / step), BINS - 1));
  const tallest = Math.max(...Array.from(bins.values(), ({ length }) => length));
  for (let at = 0; at < BINS; at++) {
    const bin = bins.get(at);
    const column = add(byId('histogram'), bin ? 'button' : 'span');
    if (!bin) continue;
    const lines = [
      `${bin.length} ${bin.length === 1 ? 'frame' : 'frames'}`,
      `${formatTime(low + at * step)} to ${formatTime(low + (at + 1) * step)}`,
    ];
    // The scale is logarithmic, because otherwise the column of a single slow frame would be too low to see.
    add(column, 'i').style.height = `${(100 * Math.log1p(bin.length)) / Math.log1p(tallest)}%`;
    column.ariaLabel = lines.join(', ');
    column.addEventListener('click', () => select(highest(bin, heightOf)));
    addTooltip(column, () => lines);
  }
  byId('shortest').textContent = formatTime(low);
  byId('longest').textContent = formatTime(high);
}
