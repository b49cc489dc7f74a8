import { shareOf } from './bars.js';
import { addElement, addTooltip, byId, emptied, formatCount, formatTime, nameOf, place } from './elements.js';
import { data, frames, select, state, watch } from './state.js';

const MAX_ROWS = 8;
const MAX_NAMES = 500;
const ROW_HEIGHT = 18;
/** A row is divided into this many cells, and no two of its spans share one. */
const CELLS = 1000;

/** An async span. `at` is its index in `data.async`, and `id` is its name. */
export interface AsyncBox {
  readonly at: number;
  readonly id: number;
  readonly start: number;
  readonly time: number;
  readonly state: 'async' | 'running';
}

/** `left` and `right` are shares of the chart's width. */
interface PlacedSpan {
  readonly span: AsyncBox;
  readonly row: number;
  readonly left: number;
  readonly right: number;
}

const spans = data.async.map(([id, start, time, isRunning], at): AsyncBox => {
  return { at, id, start, time, state: isRunning ? 'running' : 'async' };
});

const running = spans.filter((span) => span.state === 'running');
/** The longest first, but half of the rows go to the oldest running spans, which may be stuck. */
const drawOrder = new Set([...spans.slice(0, MAX_ROWS / 2), ...running.slice(0, MAX_ROWS / 2), ...spans]);

/** Fills a chart's rows with the spans that fit. The marked span always gets a place. */
export function placeSpans(shareAt: (time: number) => number): PlacedSpan[] {
  const rows = Array.from({ length: MAX_ROWS }, () => new Uint8Array(CELLS));
  const thinCells = new Set<number>();
  const placed: PlacedSpan[] = [];
  const add = (span: AsyncBox, leastRow: number = 0): void => {
    const [from, to] = [shareAt(span.start), shareAt(span.start + span.time)];
    if (!(to > 0 && from < 1)) return;
    const [left, right] = [Math.max(from, 0), Math.min(to, 1)];
    const first = Math.min(Math.round(left * CELLS), CELLS - 1);
    const end = Math.max(Math.round(right * CELLS), first + 1);
    // Of the spans that are too thin to tell apart, one is enough.
    if (leastRow === 0 && end === first + 1 && thinCells.size === thinCells.add(first).size) return;
    const row = rows.findIndex((cells, at) => at >= leastRow && !cells.subarray(first, end).includes(1));
    if (row < 0) return;
    rows[row].fill(1, first, end);
    placed.push({ span, row, left, right });
  };
  for (const span of drawOrder) add(span);
  if (state.marked >= 0 && !placed.some(({ span }) => span.at === state.marked))
    add(spans[state.marked], rows.push(new Uint8Array(CELLS)) - 1);
  return placed;
}

/** Lists the running spans and then the ended ones, by name. A click on a row shows its longest span in the charts. */
export function drawAsyncTable(): void {
  const figures = new Map(data.asyncFigures.map(([id, ...times]) => [id, times]));
  const groups = new Map<string, { longest: AsyncBox; count: number }>();
  for (const span of new Set([...running, ...spans])) {
    const group = groups.get(span.state + span.id) ?? { longest: span, count: 0 };
    groups.set(span.state + span.id, group);
    group.count++;
  }
  const filter = byId('async-filter') as HTMLInputElement;
  const draw = (): void => {
    const text = filter.value.trim().toLowerCase();
    const matches = [...groups.values()].filter(({ longest }) =>
      nameOf(longest.id).toLowerCase().includes(text),
    );
    const body = emptied('waits');
    for (const { longest, count } of matches.slice(0, MAX_NAMES))
      addRow(body, longest, count, figures.get(longest.id) as number[]);
    byId('unshown').textContent =
      matches.length > MAX_NAMES
        ? `${MAX_NAMES} of ${matches.length} rows. Use the filter to find the others.`
        : '';
  };
  byId('async').hidden = spans.length === 0;
  filter.addEventListener('input', draw);
  draw();
}

function addRow(body: HTMLElement, longest: AsyncBox, count: number, times: readonly number[]): void {
  const isRunning = longest.state === 'running';
  const [from, to] = [longest.start, longest.start + longest.time].map(positionOf);
  const isInWindow = to > 0 && from < frames.length;
  const row = addElement(body, 'tr', '', isInWindow ? 'link' : '');
  const name = addElement(addElement(row, 'td'), isInWindow ? 'button' : 'span', nameOf(longest.id), 'name');
  if (isRunning) addElement(name, 'b', ' running', 'bad');
  const cells = isRunning ? ['–', '–', '–', '–', formatTime(longest.time)] : times.map(formatTime);
  for (const text of [formatCount(count), ...cells]) addElement(row, 'td', text);
  if (!isInWindow) {
    addElement(
      row,
      'td',
      frames.length === 0 ? '–' : to > 0 ? 'after the last frame' : 'before the window',
      'quiet',
    );
    return;
  }
  const first =
    longest.start < frames[0].start ? 'before the window' : `frame ${frames[Math.floor(from)].index}`;
  addElement(row, 'td', `${first} to ${isRunning ? 'now' : `frame ${frames[Math.ceil(to) - 1].index}`}`);
  row.addEventListener('click', () => {
    mark(longest);
    byId('loads').scrollIntoView({ block: 'center' });
  });
}

/** Marks a span, and selects the last frame that it overlaps. */
function mark({ at, start, time }: AsyncBox): void {
  select(frames[Math.ceil(positionOf(start + time)) - 1], { marked: at });
}

/** Draws the async spans under the frames that they overlap. */
export function setUpAsyncRows(): void {
  watch(['view', 'width', 'marked'], () => {
    const parent = emptied('loads');
    const pixel = 1 / parent.clientWidth;
    let height = 0;
    for (const { span, row, left, right } of placeSpans((time) => shareOf(positionOf(time)))) {
      height = Math.max(height, (row + 1) * ROW_HEIGHT);
      const [name, time] = [nameOf(span.id), formatTime(span.time)];
      const isRunning = span.state === 'running';
      const label = right - left > 24 * pixel ? `${name}  ${time}${isRunning ? ', running' : ''}` : '';
      const element = addElement(parent, 'div', label, isRunning ? 'async running' : 'async');
      element.classList.toggle('chosen', span.at === state.marked);
      place(element, left, right);
      element.style.top = `${row * ROW_HEIGHT}px`;
      element.addEventListener('click', () => mark(span));
      addTooltip(element, () => [name, `${time}, ${span.state}`]);
    }
    parent.style.height = `${height}px`;
  });
}

/** Converts a time to a position in the window, in which each frame has the width 1. */
function positionOf(time: number): number {
  if (frames.length === 0) return 0;
  let at = 0;
  for (let step = 2 ** Math.floor(Math.log2(frames.length)); step >= 1; step /= 2)
    if (frames[at + step]?.start <= time) at += step;
  return at + Math.max(Math.min((time - frames[at].start) / frames[at].time || 0, 1), 0);
}
