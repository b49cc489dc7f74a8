// Joins the modules that tsc wrote to dist/modules/ into a few files in dist/, which is what Node loads. Node spends
// more time on finding and linking many small modules than on running them. Bundlers still get dist/modules/.
//
// This uses Rolldown because it keeps `const` and the names of classes. esbuild turns `const` into `var`, and renames
// a class that refers to itself. esbuild only minifies the CSS of the profiler's page.
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { transformSync } from 'esbuild';
import { build } from 'rolldown';

const ROOT = join(import.meta.dirname, '..');
const DIST = join(ROOT, 'dist');
const MODULES = join(DIST, 'modules');
/** Lockstep's SHA-256 is copied into its file from this package, so that a page needs no bundler. */
const NOBLE_LICENSE = `/*! @noble/hashes\n${readFileSync(join(ROOT, 'node_modules/@noble/hashes/LICENSE'))}\n*/`;

/** @param {string} folder @returns {string[]} The paths of the JavaScript files in `folder`, at any depth. */
function scriptsIn(folder) {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => /\.c?js$/.test(name)).map((name) => join(folder, name));
}

/** @param {string} module @returns {string} The module's path inside dist/modules/, without ".js". */
function nameOf(module) {
  return relative(MODULES, module).replaceAll('\\', '/').replace(/\.js$/, '');
}

/** Removes the previous bundle, and the modules whose source file is gone. @returns {void} */
function removeOldFiles() {
  for (const file of scriptsIn(DIST)) {
    if (!file.startsWith(MODULES) || !existsSync(join(ROOT, 'lib', `${nameOf(file)}.ts`))) rmSync(file);
  }
}

/** @param {string} path A file of dist/, as package.json names it. @returns {string} The module that it is made from. */
function moduleOf(path) {
  return join(MODULES, relative('dist', path));
}

/** @returns {string[]} The modules that threads run, named as `new URL('./name.js', import.meta.url)`. */
function threadModules() {
  return scriptsIn(MODULES).flatMap((file) => {
    const urls = readFileSync(file, 'utf8').matchAll(/new URL\('(\.[^']+\.js)', import\.meta\.url\)/g);
    // The same words also occur in an error message, which names a file that does not exist.
    return Array.from(urls, ([, path]) => join(dirname(file), path)).filter(existsSync);
  });
}

/**
 * Puts a shared file in the folder that its code came from, so that the URLs of threads stay correct.
 * @param {import('rolldown').PreRenderedChunk} chunk @returns {string} Its path, with no extension.
 */
function fileNameOf({ name, moduleIds, facadeModuleId }) {
  if (name.startsWith('tickwright-')) return name;
  return `${dirname(nameOf(facadeModuleId ?? moduleIds[moduleIds.length - 1]))}/${name}.chunk`;
}

/** Minifies the profiler's page into a module that exports its parts as strings. @returns {Promise<void>} */
async function buildPage() {
  const page = join(ROOT, 'lib/profile/html/page');
  const { output } = await build({
    input: join(page, 'main.ts'),
    write: false,
    output: { minify: true, comments: false },
  });
  const parts = {
    SCRIPT: output[0].code,
    STYLE: transformSync(readFileSync(join(page, 'style.css')), { loader: 'css', minify: true }).code,
    BODY: readFileSync(join(page, 'body.html'), 'utf8')
      .replace(/\r?\n */g, '')
      .replace(/="([\w-]+)"/g, '=$1'),
  };
  const lines = Object.entries(parts).map(
    ([name, text]) => `export const ${name} = ${JSON.stringify(text.trim())};\n`,
  );
  // The copy in lib/ is for the tests, which import the source.
  for (const folder of [MODULES, join(ROOT, 'lib')])
    writeFileSync(join(folder, 'profile/html/built.js'), lines.join(''));
}

/**
 * One build for all of `modules`, so that they share one copy of the code.
 * @param {string[]} modules @param {'esm' | 'cjs'} format @returns {Promise<void>}
 */
async function bundle(modules, format) {
  const extension = format === 'esm' ? '.js' : '.cjs';
  await build({
    input: Object.fromEntries(modules.map((file) => [nameOf(file), file])),
    // For Node, Rolldown gives CommonJS files an `import.meta.url`.
    platform: format === 'esm' ? 'neutral' : 'node',
    external: /^node:/,
    output: {
      dir: DIST,
      format,
      entryFileNames: format === 'esm' ? '[name].js' : '[name].copy.cjs',
      chunkFileNames: (chunk) => fileNameOf(chunk) + extension,
      strict: format === 'cjs',
      minifyInternalExports: false,
      comments: false,
      banner: ({ moduleIds }) => (moduleIds.some((id) => id.includes('@noble')) ? NOBLE_LICENSE : ''),
      codeSplitting: {
        groups: [
          // Separate, because the command needs these to report an error from loading the rest.
          { name: 'tickwright-checks', test: (file) => nameOf(file).startsWith('checks/') },
          // Everything else that `tickwright` imports. lib/platform/addon.ts knows this name.
          { name: 'tickwright-main', test: (file) => nameOf(file) === 'index' },
        ],
      },
    },
  });
}

/**
 * The file that `require` gets for an entry point. It loads the ES module wherever `require` can, so that a program has
 * one copy of the classes. The `module-sync` condition cannot make that choice: Deno and Yarn ignore it, and under tsx
 * on Node 20 only `module.require` loads an ES module.
 */
const REQUIRE_ENTRY = `'use strict';
try {
  module.exports = module.require?.('./index.js') ?? require('./index.copy.cjs');
} catch (error) {
  // This loader cannot load an ES module.
  if (error.code !== 'ERR_REQUIRE_ESM' && error.name !== 'SyntaxError') throw error;
  module.exports = require('./index.copy.cjs');
}
`;

/** The types of that file, which are those of the ES module. */
const REQUIRE_TYPES = `// @ts-ignore: under "module": "node16", TypeScript does not know that require() loads an ES module.
export * from './index.js';
`;

const { exports, bin } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const entryPoints = Object.values(exports)
  .flatMap((entry) => entry.node ?? [])
  .map(moduleOf);

removeOldFiles();
await buildPage();
await bundle([...entryPoints, ...Object.values(bin).map(moduleOf), ...threadModules()], 'esm');
// For a `require` that cannot load an ES module, such as Jest's. Its threads still run the ES modules beside it.
await bundle(entryPoints, 'cjs');
for (const file of entryPoints) {
  writeFileSync(join(DIST, `${nameOf(file)}.cjs`), REQUIRE_ENTRY);
  writeFileSync(join(DIST, `${nameOf(file)}.d.cts`), REQUIRE_TYPES);
}
// For `tickwright build`. If this file were in the package's root, package managers would run it on every install.
copyFileSync(join(ROOT, 'binding.gyp'), join(DIST, 'binding.gyp'));
