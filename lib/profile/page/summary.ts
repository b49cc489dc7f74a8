import type { PageFrame } from './data.js';
import type { Page } from './script.js';

export function drawSummary(page: Page): void {
  const { frames, gc, droppedSpans } = page.data.report;
  const figures = [
    ['frames', String(frames.count), 'The window: the latest frames'],
    ['fps', frames.fps.toFixed(1), '1000 / the mean frame time'],
    ['1% low', frames.onePercentLow.toFixed(1), '1000 / the mean time of the slowest 1% of frames'],
    ['missed', String(frames.missed), 'Slots that passed without a frame'],
    ['median', page.duration(frames.p50), 'Half of the frames took no longer'],
    ['p99', page.duration(frames.p99), '99% of the frames took no longer'],
    ['max', page.duration(frames.max), 'The longest frame of the window'],
  ];
  if (gc.count > 0) figures.push([`${gc.count} GC`, page.duration(gc.total), 'Garbage collections, in all']);
  for (const figure of figures) {
    const tile = page.add(page.byId('summary'), 'div');
    tile.title = figure[2];
    page.add(tile, 'dt', figure[0]);
    page.add(tile, 'dd', figure[1], figure[0] === 'missed' && frames.missed > 0 ? 'bad' : '');
  }
  const warning = page.byId('warning');
  warning.hidden = droppedSpans === 0;
  warning.textContent = `Spans dropped from the timeline: ${droppedSpans}. The window's figures are whole. Raise the profiler's spans option to keep them.`;
}

export function drawSlowest(page: Page): void {
  const list = page.byId('slowest');
  const { slowest } = page.data.report;
  // Made once, so that a button keeps the keyboard's focus.
  for (const slow of slowest.slice(list.childElementCount)) {
    const button = page.add(list, 'button');
    const frame = page.all.find((candidate) => candidate.index === slow.index) as PageFrame;
    page.add(button, 'b', page.duration(slow.time));
    page.add(button, 'span', `frame ${slow.index}`, 'quiet');
    if (slow.zones.length > 0) page.add(button, 'span', slow.zones[0].name, 'name');
    button.addEventListener('click', () => page.select(page, frame));
  }
  slowest.forEach((slow, rank) => {
    list.children[rank].setAttribute('aria-pressed', String(slow.index === page.selected.index));
  });
}
