import { highest } from '../../../base/lists.js';
import { clamp } from '../../../base/numbers.js';
import { SLEEP } from '../../zone-totals.js';
import { add, addAxis, byId, colourOf, emptied, formatTime, nameOf, SLEEP_COLOUR } from './elements.js';
import { addPanAndZoom, onKey } from './pan-zoom.js';
import { all, type Frame, frames, heightOf, names, report, select, state, watch } from './state.js';
import { addPicking, drawBars } from './strips.js';

const NO_ZONE = '#8791a58c';
const SUMMARISED = '#5aa9f066';
/** The dots over the bars. */
const MARKS: [label: string, colour: string, test: (frame: Frame) => boolean][] = [
  ['missed', '#ef5350', ({ missed = 0 }) => missed > 0],
  ['gap', '#2f5fe6', ({ kind }) => kind === 'gap'],
  ['GC', '#c45fd8', ({ collections = 0 }) => collections > 0],
];
const canvas = byId('plot') as HTMLCanvasElement;

/** Sets up the chart of frame times, with its legend, tooltip and controls. */
export function setUpFrameChart(): void {
  const legend: typeof MARKS = [
    ...MARKS,
    ['in no zone', NO_ZONE, () => true],
    [SLEEP, SLEEP_COLOUR, ({ time, work }) => work < time],
    ['summarised', SUMMARISED, ({ boxes }) => !boxes],
  ];
  for (const [label, colour, test] of legend) {
    if (!frames.some(test)) continue;
    const entry = add(byId('legend'), 'span');
    add(entry, 'i', '', 'swatch').style.background = colour;
    entry.append(label);
  }
  const show = addPanAndZoom(canvas, 'view', 10, () => state.selected.at + 0.5);
  addPicking(canvas, heightOf, describe);
  byId('all').addEventListener('click', () => show(0, Infinity));
  const move = (step?: number): unknown => {
    if (step) select(all[clamp(all.indexOf(state.selected) + step, 0, all.length - 1)]);
    return step;
  };
  onKey(document.documentElement, (key) => move({ ArrowRight: 1, ArrowLeft: -1 }[key]));
  onKey(canvas, (key) => key === 'Escape' && show(0, Infinity));
  onKey(canvas, (key) => move({ Home: -Infinity, End: Infinity, PageUp: 10, PageDown: -10 }[key]));
  const go = byId('go') as HTMLInputElement;
  go.addEventListener('keydown', ({ key }) => {
    if (key !== 'Enter' || go.value === '') return;
    select(highest(all, ({ index }) => -Math.abs(index - go.valueAsNumber)));
    go.value = String(state.selected.index);
  });
  canvas.ariaValueMin = String(all[0].index);
  canvas.ariaValueMax = String(all[all.length - 1].index);
  watch(['view'], draw);
  watch(['selected'], () => {
    const { index, time } = state.selected;
    canvas.ariaValueNow = String(index);
    canvas.ariaValueText = `Frame ${index}, ${formatTime(time)}`;
  });
}

function describe({ index, time, kind, zones, boxes }: Frame): string[] {
  const title = `Frame ${index} · ${formatTime(time)}${kind === 'gap' ? ' · gap' : ''}`;
  if (!boxes) return [title, 'summarised'];
  const parts = [...zones.slice(0, 4), ...boxes[1].slice(0, 4).map(([id, , , pause]) => [id, pause])];
  return [title, ...parts.map(([id, spent]) => `${formatTime(spent)}  ${nameOf(id)}`)];
}

/** Divides each bar by self time. If several frames share a bar, the longest is drawn. */
function draw(): void {
  const [from, to] = state.view;
  // The scale is limited, so that one very long frame does not make all the other bars too low to read.
  const top = Math.min(report.frames.max * 1.1, report.frames.p95 * 5) || 1;
  const dots: (() => void)[] = [];
  drawBars(canvas, (group, fill) => {
    const frame = highest(group, heightOf);
    const whole = heightOf(frame);
    const zones = frame.boxes ? frame.zones.toSorted((a, b) => a[0] - b[0]) : [];
    let asleep = frame.boxes ? 0 : whole - frame.work;
    let bottom = 0;
    let drawnTo = 0;
    const stack = (colour: string, time: number): void => {
      bottom += time;
      // With hundreds of zones, most are far too thin to see. Each is then drawn as a part of the next.
      if (bottom - drawnTo < top / 400) return;
      fill(colour, drawnTo / top, (bottom - drawnTo) / top);
      drawnTo = bottom;
    };
    for (const [id, self] of zones) {
      if (names[id] !== SLEEP) stack(colourOf(id), self);
      else if (frame.kind !== 'gap') asleep = self;
    }
    stack(frame.boxes ? NO_ZONE : SUMMARISED, Math.max(whole - asleep - bottom, 0));
    stack(SLEEP_COLOUR, asleep);
    MARKS.forEach(([, colour, test], rank) => {
      if (group.some(test))
        dots.push(() => fill(colour, Math.min(rank ? whole / top + 0.01 : 1, 0.98 - rank * 0.03), 0, 4));
    });
  });
  for (const drawDot of dots) drawDot();

  addAxis(emptied('grid'), 'bottom', [0, top], top / 5);
  byId('first').textContent = `frame ${frames[Math.floor(from)].index}`;
  byId('last').textContent = `frame ${frames[Math.min(Math.ceil(to), frames.length) - 1].index}`;
  byId('all').style.visibility = to - from < frames.length ? '' : 'hidden';
}
