import type { FrameRecord } from '../profile/frame-ring.js';
import { sorted, sum } from '../profile/lists.js';
import type { ProfileRecorder } from '../profile/profile-recorder.js';
import { onePercentLow } from '../profile/report.js';
import { durationOf } from '../profile/span-ring.js';
import { Field, SLEEP } from '../profile/zone-totals.js';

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

/**
 * The overlay's elements. They are styled only through `element.style`, which a strict Content Security Policy
 * allows. A shadow root keeps the page's own style sheets out.
 */
export class Panel {
  readonly element: HTMLElement;

  readonly #canvas: HTMLCanvasElement;
  /** Each row's label and figure. They are text nodes, so a name stays text. */
  readonly #texts: Text[] = [];

  /** With no `parent`, the panel floats in a corner of the window. */
  constructor(parent: Element | undefined) {
    const home = parent ?? document.body ?? document.documentElement;
    this.element = add(home, 'div', parent ? PANEL : PANEL + FLOATING);
    this.element.className = 'tickwright-overlay';
    const root = this.element.attachShadow({ mode: 'open' });
    this.#addRow(root, 'font-size: 15px; font-weight: 600');
    this.#canvas = add(root, 'canvas', GRAPH) as HTMLCanvasElement;
    this.#addRow(root, `color: ${COLOURS.work}`);
    for (let rank = 0; rank < ZONE_ROWS; rank++) this.#addRow(root, '');
  }

  /** Shows the figures of the latest whole frames, as means per frame, and the graph. */
  draw({ frames, zones }: ProfileRecorder): void {
    const whole = frames.latest(MAX_FRAMES).filter(({ partial }) => !partial);
    const recent: FrameRecord[] = [];
    let time = 0;
    while (time < RECENT_TIME && recent.length < whole.length) {
      recent.unshift(whole[whole.length - 1 - recent.length]);
      time += durationOf(recent[0]);
    }
    const meanOf = (read: (frame: FrameRecord) => number): number => sum(recent.map(read)) / recent.length;
    const costs = Array.from(zones, ([name, { totals }]) => ({
      name,
      self: meanOf(({ index }) => totals.read(index, Field.Self)),
    }));
    const top = costs.filter(({ name, self }) => name !== SLEEP && self > 0).sort((a, b) => b.self - a.self);
    const mean = meanOf(durationOf);
    if (time === 0) this.showDashes();
    else {
      const low = onePercentLow(sorted(whole.map(durationOf)));
      this.#show([
        [`${(1000 / mean).toFixed(1)} fps`, `1% low ${low.toFixed(0)}`],
        ['work', formatTime(meanOf(({ work }) => work))],
        ...top.slice(0, ZONE_ROWS).map(({ name, self }) => [name, formatTime(self)]),
      ]);
    }
    this.#drawGraph(frames.latest(BARS), mean || Infinity);
  }

  showDashes(): void {
    this.#show([
      ['– fps', '1% low –'],
      ['work', '–'],
    ]);
  }

  #show(rows: readonly string[][]): void {
    const texts = rows.flat();
    this.#texts.forEach((node, at) => {
      if (node.data !== (texts[at] ?? '')) node.data = texts[at] ?? '';
    });
  }

  /** Draws a bar for each frame. A frame of the `mean` time fills a third of the height. */
  #drawGraph(frames: readonly FrameRecord[], mean: number): void {
    const canvas = this.#canvas;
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

  #addRow(root: ParentNode, labelStyle: string): void {
    const row = add(root, 'div', ROW);
    for (const cell of [add(row, 'bdi', LABEL + labelStyle), add(row, 'span', `color: ${COLOURS.quiet}`)])
      this.#texts.push(cell.appendChild(new Text()));
  }
}

function add(parent: ParentNode, tag: string, style: string): HTMLElement {
  const element = parent.appendChild(document.createElement(tag));
  element.style.cssText = style;
  return element;
}

function formatTime(ms: number): string {
  return ms < 0.1 ? `${(ms * 1000).toFixed(ms < 0.01 ? 1 : 0)} µs` : `${ms.toFixed(2)} ms`;
}
