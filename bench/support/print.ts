type Cell = string | number;

/** Three significant digits. */
export function figure(value: number): string {
  return Number(value.toPrecision(3)).toLocaleString('en-US', { maximumFractionDigits: 10 });
}

/** Prints a Markdown table, ready for the docs. */
export function printTable(title: string, header: string[], rows: Cell[][]): void {
  const lines = [header, ...rows].map((row) =>
    row.map((cell) => (typeof cell === 'number' ? figure(cell) : cell)),
  );
  const widths = header.map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  lines.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  console.log(`\n${title}\n`);
  for (const line of lines)
    console.log(`| ${line.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`);
}

/** What is compared, its measured value, and the bound it should keep. */
export type Target = [what: string, measured: number, relation: '≤' | '≥', bound: number];

export function printTargets(targets: Target[]): void {
  const rows = targets.map(([what, measured, relation, bound]) => {
    const met = relation === '≤' ? measured <= bound : measured >= bound;
    return [what, measured, `${relation} ${figure(bound)}`, met ? 'met' : 'short'];
  });
  printTable('Targets', ['', 'measured', 'target', ''], rows);
}
