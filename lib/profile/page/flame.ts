import type { Page } from './script.js';

export function setUpFlame(page: Page): void {
  const flame = page.byId('flame');
  let dragged = 0;
  page.hover(page, flame, (event) => (event.target as HTMLElement).dataset.tip?.split('\0') || []);
  flame.addEventListener('pointerdown', () => {
    dragged = 0;
  });
  flame.addEventListener('pointermove', (event) => {
    if (event.buttons !== 1) return;
    dragged += Math.abs(event.movementX);
    const shift = (event.movementX * (page.to - page.from)) / flame.clientWidth;
    if (dragged > 3) page.zoom(page, page.from - shift, page.to - shift);
  });
  flame.addEventListener('click', (event) => {
    if (dragged > 3) return;
    const { from, to } = (event.target as HTMLElement).dataset;
    page.zoom(page, Number(from || 0), Number(to || page.selected.time));
  });
  flame.addEventListener('wheel', (event) => {
    // With nothing left to zoom out of, the wheel scrolls the page.
    if (event.deltaY > 0 && page.byId('whole').hidden) return;
    event.preventDefault();
    const share = (event.clientX - flame.getBoundingClientRect().left) / flame.clientWidth;
    const pivot = page.from + share * (page.to - page.from);
    const length = Math.max((page.to - page.from) * Math.exp(event.deltaY / 400), 0.001);
    page.zoom(page, pivot - share * length, pivot + (1 - share) * length);
  });
  page.byId('whole').addEventListener('click', () => page.zoom(page, 0, page.selected.time));
}

export function zoom(page: Page, from: number, to: number): void {
  const { time } = page.selected;
  const length = Math.min(to - from, time);
  page.from = Math.max(Math.min(from, time - length), 0);
  page.to = page.from + length;
  page.byId('whole').hidden = length >= time;
  page.drawFlame(page);
}

export function drawFlame(page: Page): void {
  const { from, to, selected } = page;
  const flame = page.byId('flame');
  const ruler = page.byId('ruler');
  const length = to - from || 1;
  const pixel = length / flame.clientWidth;
  const rowHeight = 24;
  flame.replaceChildren();
  ruler.replaceChildren();

  const power = 10 ** Math.floor(Math.log10(length / 10));
  const step = power * ([1, 2, 5].find((factor) => (factor * power) / pixel >= 90) || 10);
  for (let tick = Math.ceil(from / step); tick * step < to; tick++) {
    const label = `${Number((tick * step).toPrecision(9))} ms`;
    page.add(ruler, 'div', label).style.left = `${(100 * (tick * step - from)) / length}%`;
  }

  const zoneRows = selected.boxes.reduce((rows, box) => Math.max(rows, box[1] + 1), 0);
  flame.style.height = `${Math.max(zoneRows + 1, 4) * rowHeight}px`;
  // At most one box begins in each pixel of a row, however many spans the frame has.
  const filledTo: number[] = [];
  selected.boxes.concat(selected.collections).forEach((box, at) => {
    const isZone = at < selected.boxes.length;
    const row = isZone ? box[1] : zoneRows;
    const start = Math.max(box[2], from);
    const end = Math.min(box[2] + box[3], to);
    if (end <= start || end < filledTo[row]) return;
    filledTo[row] = Math.max(end, start + pixel);
    const name = page.nameOf(page, box[0]);
    const label = (end - start) / pixel > 24 ? `${name}  ${page.duration(box[3])}` : '';
    const element = page.add(flame, 'div', label, isZone ? (name === 'sleep' ? 'sleep' : '') : 'gc');
    const self = isZone ? `, self ${page.duration(box[4])}` : '';
    element.dataset.tip = `${name}\0${page.duration(box[3])}${self}`;
    element.dataset.from = String(box[2]);
    element.dataset.to = String(box[2] + box[3]);
    element.style.left = `${(100 * (start - from)) / length}%`;
    element.style.width = `${(100 * (end - start)) / length}%`;
    element.style.top = `${row * rowHeight}px`;
    if (isZone) element.style.background = page.colourOf(page, box[0]);
  });
  if (selected.boxes.length === 0) page.add(flame, 'p', 'No zones to show in this frame.', 'quiet');
}
