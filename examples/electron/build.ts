import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';

const SOURCE = 'examples/electron';

/** Bundles the game into a folder that Electron can run, and returns that. Run it from the checkout's top. */
export function buildApp(): string {
  const outdir = 'out/electron-app';
  const entryPoints = [join(SOURCE, 'main.ts'), join(SOURCE, 'game.ts')];
  buildSync({ entryPoints, outdir, bundle: true, format: 'esm', external: ['electron'] });
  cpSync(join(SOURCE, 'index.html'), join(outdir, 'index.html'));
  writeFileSync(
    join(outdir, 'package.json'),
    JSON.stringify({ name: 'tickwright-slimes', type: 'module', main: 'main.js' }),
  );
  return outdir;
}
