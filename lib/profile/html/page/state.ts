// The parts of the page do not call each other. They change `state` with `update`, and redraw in `watch`.
import { clamp } from '../../../base/numbers.js';
import type { PageData, PageSpan } from '../document.js';

export const data: PageData = JSON.parse(document.getElementById('data')?.textContent as string);
export const { report, names } = data;
const olderCount = data.frames.length - report.frames.count;
/** The slowest frames from before the window, and then the window. `at` is the position in the window, or negative. */
export const all = data.frames.map((frame, at) => ({
  ...frame,
  zones: frame.zones ?? [],
  at: at - olderCount,
}));
/** The window. */
export const frames = all.slice(olderCount);

export type Frame = (typeof all)[number];
/** The visible part of a chart. */
export type Range = readonly [from: number, to: number];

export interface State {
  selected: Frame;
  /** The positions in the window that the frame chart shows. */
  view: Range;
  /** What the flame chart shows, in milliseconds from the frame's start. */
  zoom: Range;
  /** The zone that is marked, as an index into `names`, or -1. */
  chosen: number;
  marked?: PageSpan;
}

export const state = { chosen: -1, view: [0, frames.length] as Range } as State;
const watchers: [keys: (keyof State)[], draw: () => void][] = [];

/** Calls `draw` after each update that sets one of the `keys`. */
export function watch(keys: (keyof State)[], draw: () => void): void {
  watchers.push([keys, draw]);
}

export function update(changes: Partial<State>): void {
  Object.assign(state, changes);
  for (const [keys, draw] of watchers) if (keys.some((key) => key in changes)) draw();
}

/** Shows the whole of `frame` in the flame chart, and moves the frame chart to it if it is out of view. */
export function select(frame: Frame, changes?: Partial<State>): void {
  const [from, to] = state.view;
  const shift = frame.at - Math.floor((from + to) / 2);
  const isOutside = frame.at >= 0 && (frame.at + 0.5 < from || frame.at + 0.5 > to);
  const moved = isOutside && { view: within(from + shift, to + shift, frames.length) };
  update({ selected: frame, zoom: [0, frame.time], ...moved, ...changes });
}

/** Moves a range, and shortens it if need be, so that it lies between 0 and `end`. */
export function within(from: number, to: number, end: number): Range {
  if (to - from >= end) return [0, end];
  const start = clamp(from, 0, end - (to - from));
  return [start, start + to - from];
}

/** Where a position in the window is, as a share of the frame chart's width. */
export function shareOf(at: number): number {
  const [from, to] = state.view;
  return (at - from) / (to - from);
}

/** The height of a frame's bar. A gap counts only with its work. */
export function heightOf(frame: Frame): number {
  return frame.kind === 'gap' ? frame.work : frame.time;
}

/** The zone's total time in the frame, or undefined if it did not run or is unknown. */
export function totalIn(frame: Frame, id: number): number | undefined {
  return frame.zones.find((zone) => zone[0] === id)?.[2];
}
