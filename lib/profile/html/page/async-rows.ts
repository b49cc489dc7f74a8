import { groupBy, sorted } from '../../../base/lists.js';
import { clamp, countWhile } from '../../../base/numbers.js';
import { statisticsOf } from '../../report.js';
import type { PageSpan } from '../document.js';
import { add, addBox, addRow, addTooltip, byId, emptied, formatTime, matching, nameOf } from './elements.js';
import { data, frames, select, shareOf, state, watch } from './state.js';

const MAX_ROWS = 8;
const ROW_HEIGHT = 18;
/** A row is divided into this many cells, and no two of its spans share one. */
const CELLS = 1000;

const spans = data.async;
const running = spans.filter(({ kind }) => kind === 'running');
/** The longest first, but half of the rows go to the oldest running spans, which may be stuck. */
const drawOrder = new Set([...spans.slice(0, MAX_ROWS / 2), ...running.slice(0, MAX_ROWS / 2), ...spans]);

/** Gives a row to each span that fits in a chart. The marked span always gets one. */
export function placeSpans(shareAt: (time: number) => number): Map<PageSpan, number> {
  const rows = Array.from({ length: MAX_ROWS }, () => new Uint8Array(CELLS));
  const thinCells = new Set<number>();
  const placed = new Map<PageSpan, number>();
  const place = (span: PageSpan, leastRow: number = 0): void => {
    const [from, to] = [shareAt(span.start), shareAt(span.start + span.time)];
    if (!(to > 0 && from < 1)) return;
    const first = clamp(Math.round(from * CELLS), 0, CELLS - 1);
    const end = clamp(Math.round(to * CELLS), first + 1, CELLS);
    // Of the spans that are too thin to tell apart, one is enough.
    if (leastRow === 0 && end === first + 1 && thinCells.size === thinCells.add(first).size) return;
    const row = rows.findIndex((cells, at) => at >= leastRow && !cells.subarray(first, end).includes(1));
    rows[row]?.fill(1, first, end);
    if (row >= 0) placed.set(span, row);
  };
  for (const span of drawOrder) place(span);
  if (state.marked && !placed.has(state.marked)) place(state.marked, rows.push(new Uint8Array(CELLS)) - 1);
  return placed;
}

/** Sets up the table of async work, and the rows of spans under the frames that they overlap. */
export function setUpAsyncWork(): void {
  const groups = [...groupBy(new Set([...running, ...spans]), ({ kind, id }) => kind + id).values()];
  const drawTable = (): void => {
    const body = emptied('waits');
    for (const group of matching('waits', groups, ([{ id }]) => id)) addGroup(body, group);
  };
  byId('async').hidden = spans.length === 0;
  byId('waits-filter').addEventListener('input', drawTable);
  drawTable();
  watch(['view', 'marked'], drawRows);
}

/** Adds the row for the running or the ended spans of one name. A click shows the longest span in the charts. */
function addGroup(body: HTMLElement, group: PageSpan[]): void {
  const [longest] = group;
  const isRunning = longest.kind === 'running';
  const [from, to] = [longest.start, longest.start + longest.time].map(positionOf);
  const isInWindow = to > 0 && from < frames.length;
  let when = frames.length === 0 ? '–' : to > 0 ? 'after the last frame' : 'before the window';
  if (isInWindow) {
    const first =
      longest.start < frames[0].start ? 'before the window' : `frame ${frames[Math.floor(from)].index}`;
    when = `${first} to ${isRunning ? 'now' : `frame ${frames[Math.ceil(to) - 1].index}`}`;
  }
  const open = (): void => {
    mark(longest);
    byId('loads').scrollIntoView({ block: 'center' });
  };
  const { mean, p50, p95, p99, max } = statisticsOf(sorted(group.map(({ time }) => time)));
  const times = [mean, p50, p95, p99].map((time) => (isRunning ? '–' : formatTime(time)));
  const cells = [String(group.length), ...times, formatTime(max), when];
  const name = addRow(body, nameOf(longest.id), cells, isInWindow ? open : undefined);
  if (isRunning) add(name, 'b', ' running', 'bad');
}

/** Marks a span, and selects the last frame that it overlaps. */
function mark(span: PageSpan): void {
  select(frames[Math.ceil(positionOf(span.start + span.time)) - 1], { marked: span });
}

function drawRows(): void {
  const parent = emptied('loads');
  const width = parent.clientWidth;
  const shareAt = (time: number): number => shareOf(positionOf(time));
  const placed = placeSpans(shareAt);
  parent.style.height = `${(Math.max(...placed.values(), -1) + 1) * ROW_HEIGHT}px`;
  for (const [span, row] of placed) {
    const element = addBox(parent, width, span, row * ROW_HEIGHT, shareAt);
    element.classList.toggle('chosen', span === state.marked);
    element.addEventListener('click', () => mark(span));
    addTooltip(element, () => [nameOf(span.id), `${formatTime(span.time)}, ${span.kind}`]);
  }
}

/** Converts a time to a position in the window, in which each frame has the width 1. */
function positionOf(time: number): number {
  const at = countWhile(frames.length, (next) => frames[next].start <= time) - 1;
  return at < 0 ? 0 : at + Math.min((time - frames[at].start) / frames[at].time || 0, 1);
}
