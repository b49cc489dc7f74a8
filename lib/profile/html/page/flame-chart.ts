import { SLEEP } from '../../zone-totals.js';
import type { PageSpan } from '../document.js';
import { placeSpans } from './async-rows.js';
import { add, addAxis, addBox, addTooltip, byId, colourOf, emptied, formatTime, nameOf } from './elements.js';
import { addPanAndZoom, onKey } from './pan-zoom.js';
import { names, state, update, watch } from './state.js';

/** A box of the flame chart. `id` is an index into `PageData.names`, and `start` counts from the frame's start. */
interface FlameBox extends Omit<PageSpan, 'kind'> {
  readonly kind: 'zone' | 'gc' | 'call' | PageSpan['kind'];
  /** How many boxes of its kind it is nested in. */
  readonly depth: number;
  readonly row: number;
  readonly self: number;
  readonly span?: PageSpan;
}

const ROW_HEIGHT = 24;
const flame = byId('flame');
/** The boxes of the selected frame, and the one that the keyboard is on. */
let boxes: FlameBox[] = [];
let focused: FlameBox | undefined;

/** Sets up the flame chart of the selected frame. */
export function setUpFlameChart(): void {
  const boxUnder = ({ target }: Event): FlameBox | undefined =>
    boxes[Number((target as HTMLElement).dataset.at)];
  const zoom = addPanAndZoom(flame, 'zoom', 0.001, () => focused && focused.start + focused.time / 2);
  /** Zooms to a box and chooses its zone. With no box, it shows the whole frame. */
  const open = (box: FlameBox | undefined): void => {
    focused = box ?? focused;
    if (box?.kind === 'zone') update({ chosen: box.id });
    zoom(Math.max(box?.start ?? 0, 0), Math.min(box ? box.start + box.time : Infinity, state.selected.time));
  };
  addTooltip(flame, (event) => describe(boxUnder(event)));
  flame.addEventListener('click', (event) => open(boxUnder(event)));
  byId('whole').addEventListener('click', () => open(undefined));
  onKey(document.documentElement, (key) => key === 'Escape' && open(undefined));
  onKey(flame, (key) => {
    if (key === 'Enter' && focused) open(focused);
    const next = key.startsWith('Arrow') && (focused ? neighbour(focused, key) : boxes[0]);
    if (!next) return false;
    focused = next;
    const [from, to] = state.zoom;
    const shift = next.start >= to || next.start + next.time <= from ? next.start - from : 0;
    zoom(from + shift, to + shift);
    return true;
  });
  watch(['selected'], listBoxes);
  watch(['zoom', 'chosen'], draw);
}

/** Lists the selected frame's zones, then its garbage collections, sampled functions and async spans. */
function listBoxes(): void {
  const { selected } = state;
  let rows = 0;
  boxes = [];
  focused = undefined;
  (['zone', 'gc', 'call'] as const).forEach((kind, at) => {
    const first = rows;
    for (const [id, depth, start, time, self] of selected.boxes?.[at] ?? []) {
      boxes.push({ kind, id, depth, row: first + depth, start, time, self });
      rows = Math.max(rows, first + depth + 1);
    }
  });
  for (const [span, row] of placeSpans((time) => (time - selected.start) / selected.time))
    boxes.push({ ...span, start: span.start - selected.start, depth: 0, row: rows + row, self: 0, span });
}

function describe(box: FlameBox | undefined): string[] {
  if (!box) return [];
  // If spans are missing, some may be the box's children.
  const self = state.selected.dropped || state.selected.omitted ? 'unknown' : formatTime(box.self);
  const notes = { zone: `, self ${self}`, gc: '', call: ', sampled', async: ', async', running: ', running' };
  return [nameOf(box.id), formatTime(box.time) + notes[box.kind]];
}

function draw(): void {
  const { selected, chosen } = state;
  const [from, to] = state.zoom;
  const length = to - from || 1;
  const width = flame.clientWidth;
  const pixel = length / width;
  const shareAt = (time: number): number => (time - from) / length;
  emptied('flame');
  byId('whole').hidden = length >= selected.time;
  addAxis(emptied('ruler'), 'left', state.zoom, 90 * pixel);

  flame.style.height = `${boxes.reduce((rows, box) => Math.max(rows, box.row + 1), 3) * ROW_HEIGHT + 6}px`;
  // A frame may have very many spans, so at most one box is drawn for each pixel of a row.
  const filledTo: number[] = [];
  boxes.forEach((box, at) => {
    const start = Math.max(box.start, from);
    const end = Math.min(box.start + box.time, to);
    if (end <= start || (end < filledTo[box.row] && box !== focused)) return;
    filledTo[box.row] = Math.max(end, start + pixel);
    const isZone = box.kind === 'zone';
    const element = addBox(flame, width, box, box.row * ROW_HEIGHT, shareAt);
    if (box.kind === 'async' && element.textContent) element.append(', async');
    element.classList.toggle('sleep', isZone && names[box.id] === SLEEP);
    element.classList.toggle('chosen', isZone ? box.id === chosen : !!box.span && box.span === state.marked);
    element.classList.toggle('focused', box === focused);
    element.dataset.at = String(at);
    if (isZone) element.style.background = colourOf(box.id);
  });
  byId('focused').textContent = describe(focused).join(': ');
  if (boxes.length > 0) return;
  const reason = selected.dropped
    ? "This frame's spans were dropped. The table still has its times."
    : 'No zones to show in this frame.';
  add(flame, 'small', reason);
}

/**
 * Returns the box to which an arrow key moves from `box`, or `box` if there is none. Down goes to its first child, or
 * else to an outermost box of another kind at the same time. Sideways, the outermost boxes of all kinds are one row.
 */
function neighbour(box: FlameBox, key: string): FlameBox {
  // Rounding may make neighbours overlap a little. So the middle of the shorter box must be inside the longer.
  const related = boxes.filter(
    ({ start, time }) => Math.abs(start + time / 2 - box.start - box.time / 2) < Math.max(time, box.time) / 2,
  );
  if (key === 'ArrowDown') return related.find(({ row }) => row > box.row) ?? box;
  if (key === 'ArrowUp') return related.findLast(({ row }) => row < box.row) ?? box;
  const level = boxes.filter((other) => (box.depth === 0 ? other.depth === 0 : other.row === box.row));
  return level[level.indexOf(box) + (key === 'ArrowRight' ? 1 : -1)] ?? box;
}
