import { type GameClock, Timeline } from 'tickwright';

const LINES = [
  'P  go on',
  '.  one physics step',
  'S  slow motion',
  'R  rewind',
  'W  save',
  'L  load',
  'N  new game',
  'Q  quit',
];

/** The pause menu. It is on the real clock, so it moves while the game stands still. */
export class PauseMenu {
  /** From 0, out of sight, to 1, in its place. */
  drop = 0;
  /** Each with the share of its text that has been typed. */
  readonly lines = LINES.map((text) => ({ text, typed: 0 }));

  readonly #timeline: Timeline;

  constructor(realClock: GameClock) {
    this.#timeline = new Timeline(realClock).tween(this, { drop: 1 }, { duration: 350, ease: 'backOut' });
    for (const [index, line] of this.lines.entries()) {
      this.#timeline.tween(line, { typed: 1 }, { at: 150 + 50 * index, duration: 200 });
    }
  }

  /** Turns around from wherever it has got to. */
  setOpen(open: boolean): void {
    this.#timeline.timeScale = open ? 1 : 2.5;
    if (open) this.#timeline.play();
    else this.#timeline.reverse();
  }
}
