import { constants } from 'node:os';
import { emitKeypressEvents, type Key } from 'node:readline';
import type { Canvas } from './canvas.js';

/** The second screen, with no cursor and no wrapping, and the way back. */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[2J';
const LEAVE = '\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l';

const { stdin, stdout } = process;

/** Takes the terminal over, and gives it back however the process ends. */
export class Terminal {
  /** The lines on the screen, so that only changes are sent. */
  #shown: string[] = [];
  #open = true;

  constructor(onKey: (name: string) => void) {
    process.on('exit', () => this.close());
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const) {
      process.on(signal, () => process.exit(128 + constants.signals[signal]));
    }
    emitKeypressEvents(stdin);
    stdin.setRawMode(true);
    stdin.on('keypress', (text: string | undefined, key: Key) => {
      // In raw mode these are keys like any other.
      if (key.ctrl && (key.name === 'c' || key.name === 'd')) onKey('q');
      else if (!key.ctrl) onKey(key.name ?? text ?? '');
    });
    stdout.on('resize', () => {
      this.#shown = [];
      stdout.write('\x1b[2J');
    });
    stdout.write(ENTER);
  }

  /** A terminal that does not know its size is given the benefit of the doubt. */
  fits(columns: number, rows: number): boolean {
    return (stdout.columns || columns) >= columns && (stdout.rows || rows) >= rows;
  }

  show(canvas: Canvas): void {
    const lines = canvas.lines(stdout.hasColors());
    const changes = lines
      .map((line, row) => (line === this.#shown[row] ? '' : `\x1b[${row + 1}H${line}`))
      .join('');
    this.#shown = lines;
    if (changes !== '') stdout.write(changes);
  }

  close(): void {
    if (!this.#open) return;
    this.#open = false;
    stdout.write(LEAVE);
    stdin.setRawMode(false);
    stdin.pause();
  }
}
