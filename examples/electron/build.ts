import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';

const SOURCE = 'examples/electron';

/** Bundles the game into a folder that Electron can run, and returns that. Run it from the checkout's top. */
export function buildApp(): string {
  const outdir = 'out/electron-app';
  const entryPoints = [join(SOURCE, 'main.ts'), join(SOURCE, 'renderer.ts')];
  buildSync({ entryPoints, outdir, bundle: true, format: 'esm', external: ['electron'] });
  for (const file of ['index.html', 'style.css']) cpSync(join(SOURCE, file), join(outdir, file));
  writeFileSync(
    join(outdir, 'package.json'),
    JSON.stringify({ name: 'tickwright-bricks', type: 'module', main: 'main.js' }),
  );
  return outdir;
}
