// The parts of the page do not call each other. They change `state` with `update`, and redraw in `watch`.
import { FrameKind, type PageData } from '../data.js';
import type { FrameDetail } from '../frame-detail.js';

/** A frame as the page shows it. Times are in milliseconds. */
export interface Frame extends FrameDetail {
  /** Its position in the window. It is negative for a slow frame from before the window. */
  readonly at: number;
  readonly index: number;
  readonly start: number;
  readonly time: number;
  readonly work: number;
  readonly missed: number;
  readonly collections: number;
  readonly kind: FrameKind;
}

/** The visible part of a chart. */
export type Range = readonly [from: number, to: number];

interface State {
  selected: Frame;
  /** The positions in the window that the frame chart shows. */
  view: Range;
  /** What the flame chart shows, in milliseconds from the frame's start. */
  zoom: Range;
  /** The zone that is marked, as an index into `names`, or -1. */
  chosen: number;
  /** The async span that is marked, as an index into `data.async`, or -1. */
  marked: number;
  width: number;
}

export const data: PageData = JSON.parse(document.getElementById('data')?.textContent as string);
export const { report, names } = data;
const olderCount = data.frames.length - report.frames.count;
/** The slowest frames from before the window, and then the window. */
export const all = data.frames.map(
  ([index, start, time, work, missed, collections, kind, detail], at): Frame => {
    return { at: at - olderCount, index, start, time, work, missed, collections, kind, zones: [], ...detail };
  },
);
/** The window. */
export const frames = all.slice(olderCount);

export const state = { chosen: -1, marked: -1 } as State;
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
  update({
    selected: frame,
    zoom: [0, frame.time],
    ...(isOutside && { view: within(from + shift, to + shift, frames.length) }),
    ...changes,
  });
}

/** Moves a range, and shortens it if need be, so that it lies between 0 and `end`. */
export function within(from: number, to: number, end: number): Range {
  if (to - from >= end) return [0, end];
  const start = Math.max(Math.min(from, end - (to - from)), 0);
  return [start, start + to - from];
}

/** The height of a frame's bar. A gap counts only with its work. */
export function heightOf(frame: Frame): number {
  return frame.kind === FrameKind.Gap ? frame.work : frame.time;
}

/** The first of the items with the highest value. The list must not be empty. */
export function highest<Item>(items: readonly Item[], measure: (item: Item) => number): Item {
  return items.reduce((best, item) => (measure(item) > measure(best) ? item : best));
}

/** The zone's total time in the frame, or null if it did not run or is unknown. */
export function totalIn(frame: Frame, id: number): number | null {
  return frame.zones.find((zone) => zone[0] === id)?.[2] ?? null;
}
