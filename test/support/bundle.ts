import { cpSync, existsSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import { afterAll } from 'vitest';
import { root } from './run-node.js';

/** An empty folder outside the checkout, removed after the file's tests. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'tickwright-')));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Copies the built package into a project's node_modules, with these further files. */
export function copyPackage(project: string, ...files: string[]) {
  const target = join(project, 'node_modules/tickwright');
  for (const file of ['package.json', 'dist', ...files])
    cpSync(join(root, file), join(target, file), { recursive: true });
  // The package's own dependencies.
  if (!existsSync(join(target, 'node_modules')))
    symlinkSync(join(root, 'node_modules'), join(target, 'node_modules'), 'junction');
  return target;
}

function entryOf(project, code) {
  writeFileSync(join(project, 'entry.mjs'), code);
  return join(project, 'entry.mjs');
}

/** Each bundles `code` in a project into one ES module, and returns its text. */
export const bundlers = {
  async esbuild(project, code, { node = false, external = false } = {}) {
    const { outputFiles, warnings } = await esbuild.build({
      entryPoints: [entryOf(project, code)],
      bundle: true,
      write: false,
      minify: true,
      format: 'esm',
      platform: node ? 'node' : 'browser',
      external: external ? ['tickwright'] : [],
    });
    if (warnings.length > 0) throw new Error(warnings[0].text);
    return outputFiles[0].text;
  },

  async vite(project, code, { node = false, external = false } = {}) {
    const input = entryOf(project, code);
    const { output } = await vite.build({
      root: project,
      configFile: false,
      logLevel: 'error',
      ssr: external ? { external: true } : { noExternal: true },
      build: { write: false, ssr: node, target: 'es2022', rollupOptions: { input } },
    });
    return output[0].code;
  },
};
