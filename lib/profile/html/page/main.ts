// The script of the page. It draws the embedded data, with the slowest frame selected.
import { drawAsyncTable, setUpAsyncRows } from './async-rows.js';
import { byId } from './elements.js';
import { setUpFlameChart } from './flame-chart.js';
import { setUpFrameChart } from './frame-chart.js';
import { setUpFrameNotes } from './frame-notes.js';
import { onKey } from './pan-zoom.js';
import { all, data, frames, heightOf, highest, select, state, update } from './state.js';
import { setUpStrips } from './strips.js';
import { drawClockTable, drawHistogram, drawSummary } from './summary.js';
import { setUpZoneTable } from './zone-table.js';

document.title = `${data.title} · tickwright profile`;
byId('title').textContent = data.title;
byId(frames.length === 0 ? 'empty' : 'profile').hidden = false;
drawAsyncTable();
if (frames.length > 0) {
  drawSummary();
  drawHistogram();
  drawClockTable();
  setUpFrameChart();
  setUpAsyncRows();
  setUpStrips();
  setUpFrameNotes();
  setUpFlameChart();
  setUpZoneTable();
  state.view = [0, frames.length];
  select(all.find(({ index }) => index === data.slowest[0]?.[0]) ?? highest(all, heightOf), {
    width: innerWidth,
  });
  addEventListener('resize', () => update({ width: innerWidth }));
  onKey(document.documentElement, (key) => {
    const next = all[all.indexOf(state.selected) + ({ ArrowRight: 1, ArrowLeft: -1 }[key] ?? NaN)];
    if (next) select(next);
    return next;
  });
}
