import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { root, runModule } from './run-node.js';

/** The first code block under a heading of the manual, without its imports. */
export function recipe(page: string, heading: string): string {
  const sections = readFileSync(join(root, `docs/guides/${page}.md`), 'utf8').split(/^#+ /m);
  const code = sections.find((text) => text.startsWith(`${heading}\n`))?.match(/^```[jt]s\n(.*?)^```/ms)?.[1];
  if (code === undefined) throw new Error(`${page}.md has no recipe under "${heading}"`);
  return code.replace(/^import .*\n/gm, '');
}

/** Runs a program in which `now()` and every loop use the ManualClock `source`. Returns the value that it returns. */
export function simulate(program: string) {
  const module = `
    import * as tickwright from 'tickwright';
    import { action, GameClock, History, loadClock, ManualClock, saveClock } from 'tickwright';
    import * as sync from 'tickwright/sync';
    const source = new ManualClock();
    const now = () => source.now();
    class GameLoop extends tickwright.GameLoop { constructor(options) { super({ source, ...options }); } }
    class SyncedClock extends sync.SyncedClock { constructor() { super({ source }); } }
    async function main() { ${program} }
    console.log(JSON.stringify(await main()));`;
  const printed = runModule(transformSync(module, { loader: 'ts' }).code);
  return JSON.parse(printed.slice(printed.lastIndexOf('\n') + 1));
}
