import { frames, state, update, within } from './state.js';

/**
 * Lets the user drag the range `state[key]`, and zoom it with Ctrl + wheel, + and -, down to the length `least`.
 * The keys zoom to `centre()`, or else to the middle. A drag does not count as a click.
 * Returns the function that shows a range, as far as the chart reaches.
 */
export function addPanAndZoom(
  element: HTMLElement,
  key: 'view' | 'zoom',
  least: number,
  centre: () => number | undefined,
): (from: number, to: number) => void {
  const show = (from: number, to: number): void =>
    update({ [key]: within(from, to, key === 'view' ? frames.length : state.selected.time) });
  let dragged = 0;
  const length = (): number => state[key][1] - state[key][0];
  const zoom = (factor: number, share: number, pivot: number = state[key][0] + share * length()): void => {
    const next = Math.max(length() * factor, least);
    show(pivot - share * next, pivot + (1 - share) * next);
  };
  element.addEventListener('pointerdown', () => {
    dragged = 0;
  });
  element.addEventListener('pointermove', (event) => {
    if (event.buttons !== 1) return;
    dragged += Math.abs(event.movementX);
    const shift = (event.movementX * length()) / element.clientWidth;
    if (dragged > 3) show(state[key][0] - shift, state[key][1] - shift);
  });
  element.addEventListener('click', (event) => dragged > 3 && event.stopImmediatePropagation());
  element.addEventListener('wheel', (event) => {
    // The wheel alone scrolls the page. A pinch on a touchpad also counts as Ctrl + wheel.
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const x = event.clientX - element.getBoundingClientRect().left;
    zoom(Math.exp(event.deltaY / 400), x / element.clientWidth);
  });
  onKey(element, (name) => {
    const factor = { '+': 0.5, '=': 0.5, '-': 2 }[name];
    if (factor) zoom(factor, 0.5, centre());
    return factor;
  });
  return show;
}

/** Calls `handle` for each key that is pressed with no Alt, Ctrl or Meta. It returns a true value if it used the key. */
export function onKey(element: HTMLElement, handle: (key: string) => unknown): void {
  element.addEventListener('keydown', (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.defaultPrevented) return;
    if (!(event.target instanceof HTMLInputElement) && handle(event.key)) event.preventDefault();
  });
}
