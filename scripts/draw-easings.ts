// Draws docs/images/easings.svg: npm run build:dev && node out/scripts/draw-easings.js
import { writeFileSync } from 'node:fs';
import { type Easing, easings } from 'tickwright';

const COLUMNS = 6;
const CELL = { width: 140, height: 134 };
const PLOT = { left: 15, top: 44, width: 110, height: 64 };
const SAMPLES = 110;

function plot(name: string, ease: Easing, place: number): string {
  const x = (place % COLUMNS) * CELL.width + PLOT.left;
  const y = Math.floor(place / COLUMNS) * CELL.height + PLOT.top;
  const points = Array.from({ length: SAMPLES + 1 }, (_, index) => {
    const t = index / SAMPLES;
    return `${Math.round(t * PLOT.width)},${Number(((1 - ease(t)) * PLOT.height).toFixed(1))}`;
  });
  return [
    `<g transform="translate(${x} ${y})">`,
    `<text y="-28">${name}</text>`,
    `<rect width="${PLOT.width}" height="${PLOT.height}" fill="#f6f8fa" stroke="#d0d7de"/>`,
    `<polyline points="${points.join(' ')}" fill="none" stroke="#0969da" stroke-width="2" stroke-linejoin="round"/>`,
    '</g>',
  ].join('');
}

// Linear goes last, so that each row holds two whole families.
const [linear, ...families] = Object.entries(easings);
const plots = [...families, linear].map(([name, ease], place) => plot(name, ease, place));
const size = `width="${COLUMNS * CELL.width}" height="${Math.ceil(plots.length / COLUMNS) * CELL.height}"`;
const svg = [
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="monospace" font-size="13" fill="#1f2328">`,
  '<title>The easings: time runs to the right and progress upward, both from 0 to 1</title>',
  `<rect ${size} fill="#fff"/>`,
  ...plots,
  '</svg>\n',
];
writeFileSync(new URL('../../docs/images/easings.svg', import.meta.url), svg.join('\n'));
