import { addElement, byId, colourOf, emptied, formatTime, nameOf } from './elements.js';
import { all, data, frames, highest, names, report, select, state, totalIn, watch } from './state.js';

const MAX_ROWS = 500;
const HEADINGS = ['zone', 'self, this frame', 'calls', 'self', 'mean', 'p50', 'p95', 'p99', 'max'];
const filter = byId('filter') as HTMLInputElement;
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
    const cell = addElement(byId('columns'), 'th');
    addElement(cell, 'button', heading).addEventListener('click', () => {
      ascending = cell.ariaSort === 'none' ? column === 0 : !ascending;
      sortBy = column;
      draw();
    });
  });
  filter.addEventListener('input', draw);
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

/** Draws the zones that match the filter. A zone that was disposed is listed in the frames in which it ran. */
function draw(): void {
  const {
    zones,
    frames: { count },
  } = report;
  const { selected, chosen } = state;
  const own = new Map(selected.zones.map(([id, self]) => [id, self]));
  const cellsOf = (id: number): number[] => {
    const zone = zones[id];
    const figures = zone
      ? [zone.count / count, zone.self / count, zone.mean, zone.p50, zone.p95, zone.p99, zone.max]
      : Array(7).fill(0);
    return [own.get(id) ?? 0, ...figures];
  };
  const text = filter.value.trim().toLowerCase();
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const matches = [...new Set([...zones.keys(), ...own.keys()])]
    .filter((id) => names[id].toLowerCase().includes(text))
    .map((id) => [id, cellsOf(id)[sortBy - 1]])
    .sort((a, b) => (sortBy === 0 ? compare(names[a[0]], names[b[0]]) : a[1] - b[1]) * (ascending ? 1 : -1))
    .map(([id]) => id);
  const shown = matches.filter((id, rank) => rank < MAX_ROWS || id === chosen);
  listed = keepOrder ? [...new Set([...listed, ...shown])] : shown;
  if (!keepOrder) byId('details').style.minHeight = '';
  const isSorted = shown.every((id, rank) => id === listed[rank]);
  Array.from(byId('columns').children).forEach((heading, column) => {
    heading.ariaSort = column !== sortBy || !isSorted ? 'none' : ascending ? 'ascending' : 'descending';
  });

  const focusedId = (document.activeElement as HTMLElement | null)?.dataset.id;
  emptied('zones');
  listed.forEach((id, rank) => {
    const row = addElement(body, 'tr');
    row.ariaCurrent = String(id === chosen);
    const name = addElement(addElement(row, 'td'), 'button', '', 'name');
    addElement(name, 'i', '', 'swatch').style.background = colourOf(id);
    name.append(nameOf(id));
    if (!zones[id]) addElement(name, 'small', data.omitted.zones > 0 ? ' (no statistics)' : ' (disposed)');
    name.dataset.id = String(id);
    cellsOf(id).forEach((value, column) => {
      // A dash means that the zone did not run. A zone that ran is never shown as 0.
      const ran =
        column === 0 ? own.has(id) : value > 0 || (zones[id]?.count > 0 && (column < 4 || column === 7));
      const calls = value < 0.01 ? '< 0.01' : value.toFixed(2);
      const none = column === 0 && !selected.boxes ? '?' : '–';
      addElement(row, 'td', !ran ? none : column === 1 ? calls : formatTime(value), ran ? '' : 'quiet');
    });
    (row.children[1] as HTMLElement).style.backgroundSize =
      `${(100 * (own.get(id) ?? 0)) / selected.time || 0}% 70%`;
    row.addEventListener('click', () => openWorstFrame(id, rank));
  });
  // Only now, because focusing lays the table out, and a table with few rows would lose its scroll position.
  body.querySelector<HTMLElement>(`[data-id="${focusedId}"]`)?.focus({ preventScroll: true });
  const tooMany = `${listed.length} of ${matches.length} zones. Use the filter to find the others.`;
  byId('more').textContent =
    matches.length > listed.length ? tooMany : listed.length === 0 && text ? 'No zone matches.' : '';
}
