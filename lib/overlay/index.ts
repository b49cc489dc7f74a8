/// <reference lib="esnext.disposable" preserve="true" />

import { type Subscription, subscription } from '../base/subscription.js';
import { badType, checkOptions } from '../checks/arguments.js';
import { runInterval } from '../platform/interval.js';
import { type Profiler, recorderOf } from '../profile/profiler.js';
import { Panel } from './panel.js';

/** Milliseconds between redraws. Figures that change faster cannot be read, and the frames between cost nothing. */
const REDRAW_PERIOD = 250;
/** After this many redraws with no new frame, the figures are no longer current, and are hidden. */
const MAX_IDLE_REDRAWS = 6;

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
  if (parent !== undefined && typeof parent?.appendChild !== 'function')
    badType('parent', 'an element', parent);
  if (typeof document === 'undefined')
    throw new Error('showOverlay needs a document, as in a page or a renderer; elsewhere use toTable()');

  const panel = new Panel(parent);
  let shown = true;
  let drawnUpTo = -1;
  let idleRedraws = 0;
  const redraw = (): boolean => {
    if (!shown || document.hidden) return shown;
    if (recorder.frames.next !== drawnUpTo) {
      panel.draw(recorder);
      drawnUpTo = recorder.frames.next;
      idleRedraws = 0;
    } else if (++idleRedraws === MAX_IDLE_REDRAWS) panel.showDashes();
    return true;
  };
  redraw();
  void runInterval(REDRAW_PERIOD, redraw);
  return subscription(() => {
    shown = false;
    panel.element.remove();
  });
}
