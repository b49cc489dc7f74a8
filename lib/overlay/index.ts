/// <reference lib="esnext.disposable" preserve="true" />

import { sorted, sum } from '../base/lists.js';
import { type Subscription, subscription } from '../base/subscription.js';
import { checkMethods, checkOptions } from '../checks/arguments.js';
import { runInterval } from '../platform/interval.js';
import type { FrameRecord } from '../profile/frame-ring.js';
import type { ProfileRecorder } from '../profile/profile-recorder.js';
import { type Profiler, recorderOf } from '../profile/profiler.js';
import { onePercentLow } from '../profile/report.js';
import { durationOf } from '../profile/span-ring.js';
import { Field, SLEEP } from '../profile/zone-totals.js';

/** Milliseconds between redraws. Figures that change faster cannot be read, and the frames between cost nothing. */
const REDRAW_PERIOD = 250;
/** After this many redraws with no new frame, the figures are no longer current, and are hidden. */
const MAX_IDLE_REDRAWS = 6;
const DASHES = ['– fps', '1% low –', 'work', '–'];

/** In CSS pixels. */
const WIDTH = 200;
const GRAPH_HEIGHT = 44;
const BARS = 100;
const ZONE_ROWS = 4;
/** A frame that takes this many times the mean is drawn in red. */
const SLOW = 1.5;
const COLOURS = { frame: '#46506a', work: '#5aa9f0', slow: '#ef5350', quiet: '#a3adc2' };
/** The current rate and the zones describe the latest frames that add up to this many milliseconds. */
const RECENT_TIME = 500;
/** The figures read at most this many frames, so that a large window does not make the overlay slow. */
const MAX_FRAMES = 1000;

const PANEL = `all: initial; display: block; width: ${WIDTH}px; padding: 6px 8px; border-radius: 6px; contain: content;
  background: rgb(15 18 24 / 0.85); color: #e4e8f0; font: 11px/16px system-ui, sans-serif; direction: ltr;
  font-variant-numeric: tabular-nums; pointer-events: none;`;
const FLOATING = 'position: fixed; top: 8px; right: 8px; z-index: 2147483647';
const GRAPH = `display: block; margin: 4px 0; width: ${WIDTH}px; height: ${GRAPH_HEIGHT}px`;
const ROW = 'display: flex; gap: 8px; height: 16px; white-space: nowrap; contain: strict';
const LABEL = 'flex: 1; overflow: hidden; text-overflow: ellipsis; text-align: left;';

/** Options of `showOverlay`. */
export interface ShowOverlayOptions {
  /** The element to add the overlay to, as an ordinary block. By default it floats in the window's top right corner. */
  parent?: Element;
}

/**
 * Shows a small live panel, which lets clicks through and works under a strict Content Security Policy. It is redrawn
 * four times a second, and its figures turn into dashes when the frames stop. Dispose the result to remove it.
 *
 * - The fps, the work and the four zones with the most self time are means over the last half second.
 * - The 1% low describes the profiler's window, or its latest 1,000 frames.
 * - The graph has the latest 100 frames in grey, with their work in blue. A frame over 1.5 times the mean is red.
 *
 * Throws a `TypeError` for a bad argument, and an `Error` where there is no document.
 *
 * @example
 * const profiler = new Profiler();
 * new GameLoop({ profiler }).runOnAnimationFrames();
 * showOverlay(profiler);
 */
export function showOverlay(profiler: Profiler, options: ShowOverlayOptions = {}): Subscription {
  const recorder = recorderOf(profiler);
  const { parent } = checkOptions(options, ['parent']);
  if (parent !== undefined) checkMethods('parent', parent, ['appendChild'], 'an element');
  if (typeof document === 'undefined')
    throw new Error('showOverlay needs a document, as in a page or a renderer; elsewhere use toTable()');

  const panel = add(
    parent ?? document.body ?? document.documentElement,
    'div',
    parent ? PANEL : PANEL + FLOATING,
  );
  panel.className = 'tickwright-overlay';
  // A shadow root keeps the page's own style sheets out.
  const root = panel.attachShadow({ mode: 'open' });
  const texts = addRow(root, 'font-size: 15px; font-weight: 600');
  const canvas = add(root, 'canvas', GRAPH) as HTMLCanvasElement;
  texts.push(...addRow(root, `color: ${COLOURS.work}`));
  for (let rank = 0; rank < ZONE_ROWS; rank++) texts.push(...addRow(root, ''));
  const show = (figures: readonly string[]): void => {
    for (const [at, node] of texts.entries())
      if (node.data !== (figures[at] ?? '')) node.data = figures[at] ?? '';
  };

  let shown = true;
  let drawnUpTo = -1;
  let idleRedraws = 0;
  const redraw = (): boolean => {
    if (!shown || document.hidden) return shown;
    if (recorder.frames.next !== drawnUpTo) {
      const { figures, mean } = summarise(recorder);
      show(figures);
      drawGraph(canvas, recorder.frames.latest(BARS), mean);
      drawnUpTo = recorder.frames.next;
      idleRedraws = 0;
    } else if (++idleRedraws === MAX_IDLE_REDRAWS) show(DASHES);
    return true;
  };
  redraw();
  void runInterval(REDRAW_PERIOD, redraw);
  return subscription(() => {
    shown = false;
    panel.remove();
  });
}

/** The labels and figures of the latest whole frames, as means per frame, and the mean frame time. */
function summarise({ frames, zones }: ProfileRecorder): { figures: string[]; mean: number } {
  const whole = frames.latest(MAX_FRAMES).filter(({ partial }) => !partial);
  let first = whole.length;
  let time = 0;
  while (time < RECENT_TIME && first > 0) time += durationOf(whole[--first]);
  if (time === 0) return { figures: DASHES, mean: Infinity };
  const recent = whole.slice(first);
  const meanOf = (read: (frame: FrameRecord) => number): number => sum(recent.map(read)) / recent.length;
  const costs = Array.from(zones, ([name, { totals }]) => ({
    name,
    self: meanOf(({ index }) => totals.read(index, Field.Self)),
  }));
  const top = costs.filter(({ name, self }) => name !== SLEEP && self > 0).sort((a, b) => b.self - a.self);
  const mean = time / recent.length;
  const rows = [
    [`${(1000 / mean).toFixed(1)} fps`, `1% low ${onePercentLow(sorted(whole.map(durationOf))).toFixed(0)}`],
    ['work', formatTime(meanOf(({ work }) => work))],
    ...top.slice(0, ZONE_ROWS).map(({ name, self }) => [name, formatTime(self)]),
  ];
  return { figures: rows.flat(), mean };
}

/** Draws a bar for each frame. A frame of the `mean` time fills a third of the height. */
function drawGraph(canvas: HTMLCanvasElement, frames: readonly FrameRecord[], mean: number): void {
  const barWidth = Math.ceil((WIDTH / BARS) * devicePixelRatio);
  const height = Math.ceil(GRAPH_HEIGHT * devicePixelRatio);
  if (canvas.height !== height) Object.assign(canvas, { width: BARS * barWidth, height });
  const context = canvas.getContext('2d');
  if (context === null) return;
  const drawBars = (colour: string, times: readonly number[]): void => {
    const heights = times.map((time) => Math.min(Math.round((time * height) / (3 * mean)), height));
    context.fillStyle = colour;
    // Neighbours of the same height share one rectangle. At a steady rate that saves most of the calls.
    for (let first = 0, end = 1; end <= heights.length; end++) {
      if (heights[end] === heights[first]) continue;
      const x = (BARS - heights.length + first) * barWidth;
      context.fillRect(x, height - heights[first], (end - first) * barWidth, heights[first]);
      first = end;
    }
  };
  const times = frames.map((frame) => (frame.gap ? frame.work : durationOf(frame)));
  const works = frames.map(({ work }) => work);
  const slow = times.map((time) => (time > SLOW * mean ? time : 0));
  context.clearRect(0, 0, canvas.width, height);
  drawBars(COLOURS.frame, times);
  drawBars(COLOURS.work, works);
  drawBars(COLOURS.slow, slow);
}

/** Returns the row's label and figure. They are text nodes, so a name stays text. */
function addRow(root: ParentNode, labelStyle: string): Text[] {
  const row = add(root, 'div', ROW);
  const cells = [add(row, 'bdi', LABEL + labelStyle), add(row, 'span', `color: ${COLOURS.quiet}`)];
  return cells.map((cell) => cell.appendChild(new Text()));
}

/** Elements are styled only through `element.style`, which a strict Content Security Policy allows. */
function add(parent: ParentNode, tag: string, style: string): HTMLElement {
  const element = parent.appendChild(document.createElement(tag));
  element.style.cssText = style;
  return element;
}

function formatTime(ms: number): string {
  return ms < 0.1 ? `${(ms * 1000).toFixed(ms < 0.01 ? 1 : 0)} µs` : `${ms.toFixed(2)} ms`;
}
