import type { FrameRing } from '../profile/frame-ring.js';
import type { ProfilerParts } from '../profile/profiler.js';
import { onePercentLow } from '../profile/report.js';
import { SLEEP } from '../profile/zone-totals.js';

/** In CSS pixels. */
const WIDTH = 200;
const GRAPH_HEIGHT = 44;
const BARS = 100;
const ZONE_ROWS = 4;
/** A frame that takes this many times the mean is drawn in red. */
const SLOW = 1.5;
const COLOURS = { frame: '#46506a', work: '#5aa9f0', slow: '#ef5350', quiet: '#a3adc2' };
const UNKNOWN = '–';

/**
 * The overlay's elements. They are styled only through `element.style`, which a strict Content Security Policy
 * allows. A shadow root keeps the page's own style sheets out.
 */
export class Panel {
  readonly element: HTMLElement;

  readonly #canvas: HTMLCanvasElement;
  readonly #rate: Row;
  readonly #work: Row;
  readonly #zones: Row[];

  /** With no `parent`, the panel floats in a corner of the window. */
  constructor(parent: Element | undefined) {
    this.element = add(
      parent ?? document.body ?? document.documentElement,
      'div',
      `all: initial; display: block; width: ${WIDTH}px; padding: 6px 8px; border-radius: 6px; contain: content;
       background: rgb(15 18 24 / 0.85); color: #e4e8f0; font: 11px/16px system-ui, sans-serif; direction: ltr;
       font-variant-numeric: tabular-nums; pointer-events: none;
       ${parent ? '' : 'position: fixed; top: 8px; right: 8px; z-index: 2147483647'}`,
    );
    this.element.className = 'tickwright-overlay';
    const root = this.element.attachShadow({ mode: 'open' });
    this.#rate = new Row(root, 'font-size: 15px; font-weight: 600');
    this.#canvas = add(
      root,
      'canvas',
      `display: block; margin: 4px 0; width: ${WIDTH}px; height: ${GRAPH_HEIGHT}px`,
    );
    this.#work = new Row(root, `color: ${COLOURS.work}`);
    this.#zones = Array.from({ length: ZONE_ROWS }, () => new Row(root, ''));
  }

  showFigures(figures: Figures | undefined): void {
    this.#rate.show(
      `${figures?.fps.toFixed(1) ?? UNKNOWN} fps`,
      `1% low ${figures?.onePercentLow.toFixed(0) ?? UNKNOWN}`,
    );
    this.#work.show('work', figures ? formatTime(figures.work) : UNKNOWN);
    this.#zones.forEach((row, rank) => {
      const zone = figures?.zones[rank];
      row.show(zone?.name ?? '', zone ? formatTime(zone.self) : '');
    });
  }

  /** Draws a bar for each of the latest frames. A frame of the `mean` time fills a third of the height. */
  drawGraph(frames: FrameRing, mean: number): void {
    const canvas = this.#canvas;
    const barWidth = Math.ceil((WIDTH / BARS) * devicePixelRatio);
    const height = Math.ceil(GRAPH_HEIGHT * devicePixelRatio);
    if (canvas.height !== height) Object.assign(canvas, { width: BARS * barWidth, height });
    const context = canvas.getContext('2d');
    if (context === null) return;
    const scale = height / (3 * mean);
    const drawBars = (colour: string, timeOf: (index: number) => number): void => {
      context.fillStyle = colour;
      // Neighbours of the same height share one rectangle. At a steady rate that saves most of the calls.
      let runStart = 0;
      let runHeight = 0;
      for (let bar = 0; bar <= BARS; bar++) {
        const index = frames.next - BARS + bar;
        const barHeight =
          bar === BARS || index < frames.first ? 0 : Math.min(Math.round(timeOf(index) * scale), height);
        if (barHeight === runHeight) continue;
        if (runHeight > 0)
          context.fillRect(runStart * barWidth, height - runHeight, (bar - runStart) * barWidth, runHeight);
        runStart = bar;
        runHeight = barHeight;
      }
    };
    context.clearRect(0, 0, canvas.width, height);
    drawBars(COLOURS.frame, (index) => frames.durationOf(index));
    drawBars(COLOURS.work, (index) => frames.workOf(index));
    drawBars(COLOURS.slow, (index) =>
      frames.durationOf(index) > SLOW * mean ? frames.durationOf(index) : 0,
    );
  }
}

/** A line with a label on the left and a figure on the right. Both are text nodes, so a name stays text. */
class Row {
  readonly #label = new Text();
  readonly #figure = new Text();

  constructor(parent: ParentNode, labelStyle: string) {
    const row = add(
      parent,
      'div',
      'display: flex; gap: 8px; height: 16px; white-space: nowrap; contain: strict',
    );
    add(
      row,
      'bdi',
      `flex: 1; overflow: hidden; text-overflow: ellipsis; text-align: left; ${labelStyle}`,
    ).append(this.#label);
    add(row, 'span', `color: ${COLOURS.quiet}`).append(this.#figure);
  }

  show(label: string, figure: string): void {
    if (this.#label.data !== label) this.#label.data = label;
    if (this.#figure.data !== figure) this.#figure.data = figure;
  }
}

function add<Tag extends keyof HTMLElementTagNameMap>(
  parent: ParentNode,
  tag: Tag,
  style: string,
): HTMLElementTagNameMap[Tag] {
  const element = parent.appendChild(document.createElement(tag));
  element.style.cssText = style;
  return element;
}

function formatTime(ms: number): string {
  return ms < 0.1 ? `${(ms * 1000).toFixed(ms < 0.01 ? 1 : 0)} µs` : `${ms.toFixed(2)} ms`;
}

/** The current rate and the zones describe the latest frames that add up to this many milliseconds. */
const RECENT_TIME = 500;
/** The figures read at most this many frames, so that a large window does not make the overlay slow. */
const MAX_FRAMES = 1000;

/** What the overlay shows. Times are means per frame, in milliseconds. */
interface Figures {
  readonly fps: number;
  readonly onePercentLow: number;
  readonly work: number;
  /** Highest self time first. */
  readonly zones: { readonly name: string; readonly self: number }[];
}

const times = new Float64Array(MAX_FRAMES);

/** Returns undefined if no whole frame has finished. */
export function readFigures({ recorder: { frames }, zones }: ProfilerParts): Figures | undefined {
  const first = Math.max(frames.first, frames.next - MAX_FRAMES);
  const recent: number[] = [];
  let count = 0;
  let recentTime = 0;
  let work = 0;
  for (let index = frames.next - 1; index >= first; index--) {
    if (frames.isPartial(index)) continue;
    const time = frames.durationOf(index);
    times[count++] = time;
    if (recentTime >= RECENT_TIME) continue;
    recent.push(index);
    recentTime += time;
    work += frames.workOf(index);
  }
  if (recentTime === 0) return undefined;
  const costs = Array.from(zones.values(), ({ totals }) => {
    let self = 0;
    for (const index of recent) self += totals.selfIn(index);
    return { name: totals.name, self: self / recent.length };
  });
  return {
    fps: (1000 * recent.length) / recentTime,
    onePercentLow: onePercentLow(times.subarray(0, count).sort()),
    work: work / recent.length,
    zones: costs.filter(({ name, self }) => name !== SLEEP && self > 0).sort((a, b) => b.self - a.self),
  };
}
