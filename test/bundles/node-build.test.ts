// The files that scripts/bundle.js makes for Node.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/bundle.js';
import { entryPoints } from '../support/entry-points.js';
import { root, runModule, runNode } from '../support/run-node.js';

test('importing tickwright loads three files', () => {
  const hooks = join(scratchFolder(), 'hooks.mjs');
  writeFileSync(
    hooks,
    `import { writeSync } from 'node:fs';
    export function load(url, context, next) {
      if (url.startsWith('file:')) writeSync(1, url.split('/').at(-1) + '\\n');
      return next(url, context);
    }`,
  );
  const loaded = runModule(`
    import { register } from 'node:module';
    import { pathToFileURL } from 'node:url';
    register(pathToFileURL(${JSON.stringify(hooks)}));
    await import('tickwright');`);
  expect(loaded.split('\n')).toEqual(['index.js', 'tickwright-main.js', 'tickwright-checks.js']);
});

test('the entry points share one copy of the code, however they are loaded', () => {
  const printed = runModule(`
    import { createRequire } from 'node:module';
    const { dlopen } = process;
    let addons = 0;
    process.dlopen = (...args) => (addons++, dlopen(...args));
    for (const { specifier } of ${JSON.stringify(entryPoints)}) await import(specifier);
    const copies = [
      await import('tickwright'),
      await import('./dist/index.js'),
      createRequire(import.meta.url)('tickwright'),
    ];
    console.log(addons, new Set(copies.map(({ GameClock }) => GameClock)).size);`);
  expect(printed).toBe('1 1');
});

test('each entry point has the same exports in Node, for a bundler and in CommonJS', () => {
  const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const exportsOf = (condition) => {
    const files = entryPoints.map(
      ({ specifier }) => exports[specifier.replace('tickwright', '.')][condition],
    );
    return runModule(`
      import { createRequire } from 'node:module';
      for (const file of ${JSON.stringify(files)}) {
        const loaded = file.endsWith('.cjs') ? createRequire(import.meta.url)(file.replace('.cjs', '.copy.cjs')) : await import(file);
        console.log(Object.keys(loaded).sort().map((name) => name + ' ' + loaded[name].name).join());
      }`);
  };
  const inNode = exportsOf('node');
  expect(inNode.split('\n')).toHaveLength(entryPoints.length);
  expect(exportsOf('module')).toBe(inNode);
  expect(exportsOf('require')).toBe(inNode);
});

test('the CommonJS files find the addon and start threads', () => {
  const code = `
    const { backend } = require('tickwright');
    const module = 'data:text/javascript,export const double = (x) => 2 * x';
    require('tickwright/workers').JobPool.create({ module, threads: 1 }).then(async (pool) => {
      console.log(Object.keys(require.cache).some((file) => file.endsWith('.copy.cjs')), backend.kind, await pool.submit('double', 21));
      await pool.close();
    });`;
  const { stdout, stderr } = runNode(['--no-experimental-require-module', '-e', code]);
  expect(stdout + stderr).toBe('true native 42\n');
});

test('the modules for bundlers also find the addon', () => {
  expect(runModule("console.log((await import('./dist/modules/index.js')).backend.kind)")).toBe('native');
});

test('a stack trace names the method that threw', () => {
  const stack = runModule(`
    import { GameClock } from 'tickwright';
    try { new GameClock().advance('soon') } catch (error) { console.log(error.stack) }`);
  expect(stack).toMatch(/at GameClock\.advance \(.*tickwright-main\.js:\d+/);
});
