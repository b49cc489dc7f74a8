import { SLEEP } from '../../zone-totals.js';
import { FrameKind } from '../data.js';
import { addElement, byId, emptied, formatCount, formatTime, nameOf } from './elements.js';
import { all, data, type Frame, frames, names, select, state, watch } from './state.js';

/** Sets up the list of slowest frames, and the text and the sampled functions of the selected frame. */
export function setUpFrameNotes(): void {
  for (const [index, cause] of data.slowest) {
    const frame = frames[index - frames[0].index] ?? all.find((each) => each.index === index);
    const button = addElement(byId('slowest'), 'button');
    addElement(button, 'b', formatTime(frame.time));
    addElement(button, 'span', `frame ${index}`, 'quiet');
    const label = [partOf(frame), cause].filter(Boolean).join(' · ');
    addElement(button, 'span', label, 'name').title = label;
    button.addEventListener('click', () => select(frame));
    watch(['selected'], () => {
      button.ariaPressed = String(frame === state.selected);
    });
  }
  watch(['selected'], drawNotes);
  watch(['selected'], drawFunctions);
}

/** Names the part of a frame that took the most time. The zone "sleep" also holds the code that runs between frames. */
function partOf({ kind, time, zones }: Frame): string {
  if (kind === FrameKind.Gap) return 'gap';
  const outside = zones.reduce((rest, zone) => rest - zone[1], time);
  if (!(zones[0]?.[1] >= outside)) return 'in no zone';
  return names[zones[0][0]] === SLEEP ? 'between frames' : nameOf(zones[0][0]);
}

function drawNotes(): void {
  const {
    at,
    index,
    time,
    cpu,
    missed,
    kind,
    dropped,
    omitted,
    explanation,
    boxes,
    clocks = [],
    paths = [],
  } = state.selected;
  byId('frame').textContent = `Frame ${index}`;
  byId('notes').textContent = [
    formatTime(time),
    cpu === undefined ? 'summarised' : cpu === null ? 'CPU time unknown' : `CPU ${formatTime(cpu)}`,
    missed && `${missed} missed`,
    at < 0 && 'from before the window',
    ['', 'cut short', 'gap'][kind],
    dropped && `${formatCount(dropped)} of its spans dropped`,
    omitted && `its ${formatCount(omitted)} shortest spans are not drawn`,
  ]
    .filter(Boolean)
    .join(' · ');
  byId('explanation').textContent =
    kind === FrameKind.Gap
      ? 'The window was hidden, or the loop discarded a pause in which little or no code was seen running. It does not count toward the frame times.'
      : boxes
        ? (explanation ?? '')
        : 'The page has only the zones that peak in this frame.';
  const list = emptied('clocks');
  clocks.forEach(([id, spent], rank) => {
    list.append(rank === 0 ? 'Clocks: ' : ', ');
    addElement(list, 'b', nameOf(id), 'name');
    list.append(` ${formatTime(spent)}`);
  });
  emptied('paths');
  for (const [id, spent] of paths) {
    const line = addElement(byId('paths'), 'p');
    addElement(line, 'b', formatTime(spent));
    line.append(` in ${names[id]}`);
  }
}

function drawFunctions(): void {
  const { functions = [] } = state.selected;
  const body = emptied('functions');
  byId('sampled').hidden = functions.length === 0;
  for (const [id, place, path, time, self] of functions) {
    const row = addElement(body, 'tr');
    const name = addElement(addElement(row, 'td'), 'span', names[id], 'name');
    addElement(name, 'small', names[place]);
    name.title = names[path];
    addElement(row, 'td', formatTime(time));
    addElement(row, 'td', self > 0 ? formatTime(self) : '–');
  }
}
