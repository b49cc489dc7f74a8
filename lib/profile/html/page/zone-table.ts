import { highest } from '../../../base/lists.js';
import { add, addRow, byId, colourOf, emptied, formatTime, matching, nameOf } from './elements.js';
import { all, data, frames, names, report, select, state, totalIn, watch } from './state.js';

const HEADINGS = ['zone', 'self, this frame', 'calls', 'self', 'mean', 'p50', 'p95', 'p99', 'max'];
const body = byId('zones');
/** The column by which the table is sorted. */
let sortBy = 1;
let ascending = false;
/** The zones that are listed, in their order. */
let listed: number[] = [];
/** True during a click on a row, which must stay under the pointer. */
let keepOrder = false;

/** Sets up the table of zones. A click on a heading sorts by it, or reverses the order. */
export function setUpZoneTable(): void {
  HEADINGS.forEach((heading, column) => {
    const cell = add(byId('columns'), 'th');
    add(cell, 'button', heading).addEventListener('click', () => {
      ascending = cell.ariaSort === 'none' ? column === 0 : !ascending;
      sortBy = column;
      draw();
    });
  });
  byId('zones-filter').addEventListener('input', draw);
  watch(['selected', 'chosen'], draw);
  watch(['chosen'], () => {
    // Only the table scrolls. `scrollIntoView` would also move the page, and with it the chart under the pointer.
    const table = byId('table');
    const row = body.querySelector<HTMLElement>('[aria-current=true]');
    if (keepOrder || !row) return;
    const top = topOf(row) - topOf(table);
    if (top < byId('columns').offsetHeight || top + row.offsetHeight > table.clientHeight)
      table.scrollTop += top - table.clientHeight / 2;
  });
}

function topOf(element: Element): number {
  return element.getBoundingClientRect().top;
}

/** Chooses a zone, and selects the frame that has its `max`. If the window has none, any frame of the page will do. */
function openWorstFrame(id: number, rank: number): void {
  const worst =
    frames[data.worst[id]] ?? highest([state.selected, ...all], (frame) => totalIn(frame, id) ?? -1);
  const before = topOf(body.children[rank]);
  // What is above the table may grow, and scrolling makes up for that. It could not if the page became shorter.
  const details = byId('details');
  details.style.minHeight = `${details.getBoundingClientRect().height}px`;
  keepOrder = true;
  select(worst, { chosen: id });
  keepOrder = false;
  scrollBy(0, topOf(body.children[rank]) - before);
}

/** A zone's figures under the headings from "calls" on. Undefined stands for frames in which it did not run. */
function figuresOf(id: number): (number | undefined)[] {
  const { count = 0, self, mean, p50, p95, p99, max } = report.zones[id] ?? {};
  if (count === 0 && !max) return Array(7).fill(undefined);
  const percentiles = [p50, p95, p99].map((time) => time || undefined);
  return [count / frames.length, self / frames.length, mean, ...percentiles, max];
}

/** Draws the zones that match the filter. A zone that was disposed is listed in the frames in which it ran. */
function draw(): void {
  const { selected, chosen } = state;
  const own = new Map(selected.zones.map(([id, self]) => [id, self]));
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const ordered = [...new Set([...report.zones.keys(), ...own.keys()])]
    .map((id) => [id, [0, own.get(id), ...figuresOf(id)][sortBy] ?? 0])
    .sort((a, b) => (sortBy === 0 ? compare(names[a[0]], names[b[0]]) : a[1] - b[1]) * (ascending ? 1 : -1));
  const shown = matching('zones', ordered, ([id]) => id).map(([id]) => id);
  listed = keepOrder ? [...new Set([...listed, ...shown])] : shown;
  if (!keepOrder) byId('details').style.minHeight = '';
  const isSorted = shown.every((id, rank) => id === listed[rank]);
  Array.from(byId('columns').children).forEach((heading, column) => {
    heading.ariaSort = column !== sortBy || !isSorted ? 'none' : ascending ? 'ascending' : 'descending';
  });

  const focusedId = (document.activeElement as HTMLElement | null)?.dataset.id;
  const textOf = (time?: number): string => (time === undefined ? '–' : formatTime(time));
  emptied('zones');
  listed.forEach((id, rank) => {
    const [calls, ...times] = figuresOf(id);
    const cells = [
      // A summarised frame has only some of its zones.
      selected.boxes || own.has(id) ? textOf(own.get(id)) : '?',
      calls === undefined ? '–' : calls < 0.01 ? '< 0.01' : calls.toFixed(2),
      ...times.map(textOf),
    ];
    const name = addRow(body, '', cells, () => openWorstFrame(id, rank));
    add(name, 'i', '', 'swatch').style.background = colourOf(id);
    name.append(nameOf(id));
    if (!report.zones[id]) add(name, 'small', data.omitted.zones > 0 ? ' (no statistics)' : ' (disposed)');
    name.dataset.id = String(id);
    const row = body.lastElementChild as HTMLElement;
    row.ariaCurrent = String(id === chosen);
    row.style.setProperty('--share', `${(100 * (own.get(id) ?? 0)) / selected.time || 0}%`);
  });
  // Only now, because focusing lays the table out, and a table with few rows would lose its scroll position.
  body.querySelector<HTMLElement>(`[data-id="${focusedId}"]`)?.focus({ preventScroll: true });
}
