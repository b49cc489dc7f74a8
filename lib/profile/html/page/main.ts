// The script of the page. It draws the embedded data, with the slowest frame selected.
import { highest } from '../../lists.js';
import { setUpAsyncWork } from './async-rows.js';
import { byId } from './elements.js';
import { setUpFlameChart } from './flame-chart.js';
import { setUpFrameChart } from './frame-chart.js';
import { setUpFrameNotes } from './frame-notes.js';
import { all, data, frames, heightOf, select, state, update } from './state.js';
import { setUpStrips } from './strips.js';
import { drawSummary } from './summary.js';
import { setUpZoneTable } from './zone-table.js';

document.title = `${data.title} · tickwright profile`;
byId('title').textContent = data.title;
byId(frames.length === 0 ? 'empty' : 'profile').hidden = false;
setUpAsyncWork();
if (frames.length > 0) {
  drawSummary();
  setUpFrameChart();
  setUpStrips();
  setUpFrameNotes();
  setUpFlameChart();
  setUpZoneTable();
  select(all.find(({ index }) => index === data.slowest[0]?.[0]) ?? highest(all, heightOf), state);
  addEventListener('resize', () => update({ view: state.view, zoom: state.zoom }));
}
