import { SLEEP } from '../../zone-totals.js';
import { names, type Range, state } from './state.js';

/** The most rows that a table with a filter shows. */
const MAX_ROWS = 500;
export const SLEEP_COLOUR = '#8791a538';

/** Returns the element with this id, which must exist. */
export function byId(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}

/** Appends a new element to `parent`. `text` is set as plain text, so a zone's name is never parsed as HTML. */
export function add<Tag extends keyof HTMLElementTagNameMap>(
  parent: Element,
  tag: Tag,
  text: string = '',
  className: string = '',
): HTMLElementTagNameMap[Tag] {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) element.className = className;
  return element;
}

/** Appends a table's row, and returns the element that has its name. With `open`, the row can be clicked. */
export function addRow(body: Element, name: string, cells: string[], open?: () => void): HTMLElement {
  const row = add(body, 'tr', '', open && 'link');
  const element = add(add(row, 'td'), open ? 'button' : 'span', name, 'name');
  for (const text of cells) add(row, 'td', text);
  if (open) row.addEventListener('click', open);
  return element;
}

/** Returns the rows that a table's filter lets through, and notes under the table if there are too many or none. */
export function matching<Row>(table: string, rows: readonly Row[], idOf: (row: Row) => number): Row[] {
  const text = (byId(`${table}-filter`) as HTMLInputElement).value.trim().toLowerCase();
  const matches = rows.filter((row) => nameOf(idOf(row)).toLowerCase().includes(text));
  const shown = matches.filter((row, rank) => rank < MAX_ROWS || idOf(row) === state.chosen);
  const tooMany = `${shown.length} of ${matches.length} rows. Use the filter to find the others.`;
  byId(`${table}-note`).textContent =
    matches.length > shown.length ? tooMany : shown.length === 0 && text ? 'Nothing matches.' : '';
  return shown;
}

/** Appends a labelled box to a chart that is `width` pixels wide. `shareAt` converts a time to a share of that width. */
export function addBox(
  parent: Element,
  width: number,
  { kind, id, start, time }: { kind: string; id: number; start: number; time: number },
  top: number,
  shareAt: (time: number) => number,
): HTMLElement {
  const [left, right] = [Math.max(shareAt(start), 0), Math.min(shareAt(start + time), 1)];
  const label = `${nameOf(id)}  ${formatTime(time)}${kind === 'running' ? ', running' : ''}`;
  const element = add(parent, 'div', (right - left) * width > 24 ? label : '', kind);
  place(element, left, right);
  element.style.top = `${top}px`;
  return element;
}

/** Formats milliseconds with a unit that suits their size. */
export function formatTime(ms: number): string {
  // Something that ran took some time, even if the clock is too coarse to show it.
  if (ms < 0.000_000_5) return '≈ 0';
  if (ms < 0.000_1) return `${(ms * 1e6).toFixed(0)} ns`;
  if (ms < 0.1) return `${(ms * 1000).toFixed(1)} µs`;
  return ms < 10_000 ? `${ms.toFixed(2)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** The name to show for an index into `PageData.names`. */
export function nameOf(id: number): string {
  return names[id] || '(no name)';
}

/** The CSS colour for an index into `PageData.names`. */
export function colourOf(id: number): string {
  if (names[id] === SLEEP) return SLEEP_COLOUR;
  const palette = ['#5aa9f0', '#f2a541', '#5cc9a0', '#b792f0', '#f08bb4', '#d6cc52', '#5ccbdc', '#d9a184'];
  // When the palette runs out, the hue steps by the golden angle, so that neighbouring zones look different.
  return palette[id] || `hsl(${Math.round(id * 137.5 + 85) % 360} 45% ${id % 2 ? 78 : 64}%)`;
}

/** Gives `element` a tooltip that shows the lines that `describe` returns. */
export function addTooltip(element: HTMLElement, describe: (event: PointerEvent) => string[]): void {
  element.addEventListener('pointerleave', () => emptied('tip'));
  element.addEventListener('pointermove', (event) => {
    const tip = emptied('tip');
    for (const line of describe(event)) add(tip, 'div', line);
    tip.style.left = `${Math.max(Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24), 0)}px`;
    tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 8)}px`;
  });
}

/** Formats a count, such as "100,000". */
export function formatCount(count: number): string {
  return count.toLocaleString('en');
}

/** Returns the element with this id, with its children removed. */
export function emptied(id: string): HTMLElement {
  byId(id).replaceChildren();
  return byId(id);
}

/** Places an element between two shares of its parent's width. */
export function place({ style }: HTMLElement, left: number, right: number): void {
  style.left = `${100 * left}%`;
  style.width = `${100 * (right - left)}%`;
}

/** Appends the labelled ticks of a time axis. They are round numbers, at least `least` milliseconds apart. */
export function addAxis(parent: Element, side: 'left' | 'bottom', [from, to]: Range, least: number): void {
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  for (let tick = Math.ceil(from / step); tick * step < to; tick++) {
    const label = `${Number((tick * step).toPrecision(9))} ms`;
    add(parent, 'div', label).style[side] = `${(100 * (tick * step - from)) / (to - from)}%`;
  }
}
