/** Colours, as the terminal numbers them. */
export const enum Ink {
  Plain = 39,
  Grey = 90,
  Red = 91,
  Yellow = 93,
  Blue = 94,
  Magenta = 95,
  Cyan = 96,
}

/** By which halves of a cell are lit. */
const BLOCKS = ' ▀▄█';

/** A grid of characters. Each is also two square pixels, one above the other. What falls outside is dropped. */
export class Canvas {
  readonly #cells: { glyph: string; ink: Ink }[][];

  constructor(columns: number, rows: number) {
    this.#cells = Array.from({ length: rows }, () =>
      Array.from({ length: columns }, () => ({ glyph: ' ', ink: Ink.Plain })),
    );
  }

  text(column: number, row: number, text: string, ink: Ink = Ink.Plain): void {
    for (const [offset, glyph] of [...text].entries()) {
      const cell = this.#cells[Math.floor(row)]?.[Math.floor(column) + offset];
      if (cell !== undefined) Object.assign(cell, { glyph, ink });
    }
  }

  pixel(x: number, y: number, ink: Ink): void {
    const lit = Math.max(BLOCKS.indexOf(this.#cells[Math.floor(y / 2)]?.[Math.floor(x)]?.glyph ?? ' '), 0);
    this.text(x, y / 2, BLOCKS[lit | (Math.floor(y) % 2 === 0 ? 1 : 2)], ink);
  }

  /** Draws a frame with nothing inside. */
  box(column: number, row: number, width: number, height: number, ink: Ink): void {
    for (let line = 1; line < height - 1; line++)
      this.text(column, row + line, `│${' '.repeat(width - 2)}│`, ink);
    this.text(column, row, `╭${'─'.repeat(width - 2)}╮`, ink);
    this.text(column, row + height - 1, `╰${'─'.repeat(width - 2)}╯`, ink);
  }

  lines(coloured: boolean): string[] {
    return this.#cells.map((row) =>
      row
        .map(({ glyph, ink }, column) =>
          coloured && ink !== row[column - 1]?.ink ? `\x1b[${ink}m${glyph}` : glyph,
        )
        .join(''),
    );
  }
}
