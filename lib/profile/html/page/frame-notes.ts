import { SLEEP } from '../../zone-totals.js';
import { add, addRow, byId, emptied, formatCount, formatTime, nameOf } from './elements.js';
import { all, data, type Frame, names, select, state, watch } from './state.js';

const GAP =
  'The window was hidden, or the loop discarded a pause in which little or no code was seen running. It does not count toward the frame times.';
const SUMMARISED = 'The page has only the zones that peak in this frame.';

/** Sets up the list of slowest frames, and the text and the sampled functions of the selected frame. */
export function setUpFrameNotes(): void {
  for (const [index, cause] of data.slowest) {
    const frame = all.find((each) => each.index === index) as Frame;
    const button = add(byId('slowest'), 'button');
    add(button, 'b', formatTime(frame.time));
    add(button, 'small', `frame ${index}`);
    const label = [partOf(frame), cause].filter(Boolean).join(' · ');
    add(button, 'span', label, 'name').title = label;
    button.addEventListener('click', () => select(frame));
    watch(['selected'], () => button.setAttribute('aria-pressed', String(frame === state.selected)));
  }
  watch(['selected'], drawNotes);
  watch(['selected'], drawCauses);
}

/** Names the part of a frame that took the most time. The zone "sleep" also holds the code that runs between frames. */
function partOf({ kind, time, zones }: Frame): string {
  if (kind === 'gap') return 'gap';
  const outside = zones.reduce((rest, zone) => rest - zone[1], time);
  if (!(zones[0]?.[1] >= outside)) return 'in no zone';
  return names[zones[0][0]] === SLEEP ? 'between frames' : nameOf(zones[0][0]);
}

function drawNotes(): void {
  const { at, index, time, cpu, missed, kind, dropped, omitted, explanation, boxes } = state.selected;
  const notes = [
    formatTime(time),
    !boxes ? 'summarised' : typeof cpu === 'number' ? `CPU ${formatTime(cpu)}` : 'CPU time unknown',
    missed && `${missed} missed`,
    at < 0 && 'from before the window',
    kind,
    dropped && `${formatCount(dropped)} of its spans dropped`,
    omitted && `its ${formatCount(omitted)} shortest spans are not drawn`,
  ];
  byId('frame').textContent = `Frame ${index}`;
  byId('notes').textContent = notes.filter(Boolean).join(' · ');
  byId('explanation').textContent = kind === 'gap' ? GAP : boxes ? (explanation ?? '') : SUMMARISED;
}

function drawCauses(): void {
  const { clocks = [], paths = [], functions = [] } = state.selected;
  const [list, lines, body] = ['clocks', 'paths', 'functions'].map(emptied);
  clocks.forEach(([id, time], rank) => {
    list.append(rank === 0 ? 'Clocks: ' : ', ');
    add(list, 'b', nameOf(id)).after(` ${formatTime(time)}`);
  });
  for (const [id, time] of paths) add(add(lines, 'p'), 'b', formatTime(time)).after(` in ${names[id]}`);
  byId('sampled').hidden = functions.length === 0;
  for (const [id, place, path, time, self] of functions) {
    const name = addRow(body, names[id], [formatTime(time), self > 0 ? formatTime(self) : '–']);
    add(name, 'small', names[place]);
    name.title = names[path];
  }
}
