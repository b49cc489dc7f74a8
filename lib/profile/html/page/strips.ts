// The charts that have a bar for each frame in view: what all of them share, and the small ones, which are called strips.

import { highest } from '../../../base/lists.js';
import { clamp } from '../../../base/numbers.js';
import { SLEEP } from '../../zone-totals.js';
import { add, addTooltip, byId, colourOf, formatTime, nameOf, place } from './elements.js';
import { data, type Frame, frames, names, select, shareOf, state, totalIn, watch } from './state.js';

/** Draws a part of a bar. `bottom` and `height` are shares of the chart. `least` is the smallest size, in pixels. */
type Fill = (colour: string, bottom: number, height: number, least?: number) => void;

/** Clears the canvas, and calls `draw` for each bar. Frames share a bar if they would be thinner than a pixel. */
export function drawBars(canvas: HTMLCanvasElement, draw: (group: Frame[], fill: Fill) => void): void {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const { width, height } = canvas;
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  const [from, to] = state.view;
  let size = Math.ceil((to - from) / canvas.clientWidth);
  // Each block has a whole frame and each zone's peak, so bars of whole blocks leave no holes where frames are summarised.
  if (size * 4 > data.block && frames.some(({ boxes }) => !boxes))
    size = Math.ceil(size / data.block) * data.block;
  for (let at = from - (from % size); at < Math.min(to, frames.length); at += size) {
    const first = Math.round(at);
    const x = Math.round(shareOf(first) * width);
    const whole = Math.round(shareOf(first + size) * width) - x;
    draw(frames.slice(first, first + size), (colour, bottom, share, least = 0) => {
      const tall = Math.max(share * height, least * devicePixelRatio);
      const wide = Math.max(whole - Number(whole > 4), least * devicePixelRatio);
      context.fillStyle = colour;
      context.fillRect(x + Math.floor((whole - wide) / 2), height * (1 - bottom) - tall, wide, tall);
    });
  }
}

/** Gives a chart a cursor at the selected frame, a tooltip, and clicks that select a frame. */
export function addPicking(
  canvas: HTMLElement,
  heightOf: (frame: Frame) => number,
  describe: (frame: Frame) => string[],
): void {
  // A bar may be very thin, so a frame near the pointer wins if it is 20% higher.
  const frameAt = ({ offsetX }: MouseEvent): Frame => {
    const [from, to] = state.view;
    const [left, under, right] = [-4, 0, 4].map((shift) =>
      clamp(Math.floor(from + ((offsetX + shift) * (to - from)) / canvas.clientWidth), 0, frames.length - 1),
    );
    const near = highest(frames.slice(left, right + 1), heightOf);
    return heightOf(near) > heightOf(frames[under]) * 1.2 ? near : frames[under];
  };
  canvas.addEventListener('click', (event) => select(frameAt(event)));
  addTooltip(canvas, (event) => describe(frameAt(event)));
  const cursor = add(canvas.parentElement as HTMLElement, 'i', '', 'cursor');
  watch(['view', 'selected'], () => {
    const middle = shareOf(state.selected.at + 0.5);
    cursor.hidden = middle < 0 || middle > 1;
    place(cursor, middle, shareOf(state.selected.at + 1.5));
  });
}

/** A value for each frame of the window. */
interface Strip {
  readonly name: string;
  readonly colour: string;
  readonly values: readonly (number | null | undefined)[];
  /** How many frames share a value. */
  readonly block: number;
  format(value: number): string;
}

/** Draws the counters under the frame times, and the chosen zone's time in each frame above the table. */
export function setUpStrips(): void {
  const block = data.counterBlock;
  const format = (value: number): string => String(Number(value.toPrecision(7)));
  for (const { name, values } of data.counters)
    addStrip('counters', ['view'], () => ({ name, values, colour: '#5aa9f0aa', block, format }));
  addStrip('history', ['view', 'chosen'], () => {
    const { chosen } = state;
    byId('history').hidden = chosen < 0;
    const isSleep = names[chosen] === SLEEP;
    const values = frames.map((frame) => (frame.kind === 'gap' && isSleep ? null : totalIn(frame, chosen)));
    return { name: nameOf(chosen), colour: colourOf(chosen), values, block: 1, format: formatTime };
  });
}

/** Draws what `read` returns, whenever one of the `keys` is set. If several frames share a bar, the highest is drawn. */
function addStrip(parent: string, keys: ('view' | 'chosen')[], read: () => Strip): void {
  let strip: Strip;
  let low = 0;
  const valueIn = ({ at }: Frame): number => strip.values[Math.floor(at / strip.block)] ?? -Infinity;
  const textOf = (value: number): string => (value > -Infinity ? strip.format(value) : '–');
  const describe = (frame: Frame): string =>
    `${textOf(valueIn(frame))} ${strip.block > 1 ? 'at most, near' : 'in'} frame ${frame.index}`;
  const caption = add(byId(parent), 'p', '', 'row');
  const [name, current, max] = [add(caption, 'b'), add(caption, 'span'), add(caption, 'small')];
  const canvas = add(add(byId(parent), 'div', '', 'chart'), 'canvas');
  const heightOf = (frame: Frame): number => valueIn(frame) - low;
  addPicking(canvas, heightOf, (frame) => [strip.name, describe(frame)]);
  watch(keys, () => {
    strip = read();
    const high = valueIn(highest(frames, valueIn));
    low = strip.values.reduce<number>((least, value) => Math.min(least, value ?? 0), 0);
    name.textContent = strip.name;
    max.textContent = `max ${textOf(high)}`;
    drawBars(canvas, (group, fill) => {
      const value = group.reduce((most, frame) => Math.max(most, valueIn(frame)), -Infinity);
      if (value > -Infinity) fill(strip.colour, 0, (value - low) / (high - low || 1), 1);
    });
  });
  watch([...keys, 'selected'], () => {
    current.textContent = state.selected.at < 0 ? '' : describe(state.selected);
  });
}
