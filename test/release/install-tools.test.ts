// Installs, bundles and tests the package with the tools that docs/guides/installing.md names.
import { cpSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { scratchFolder } from '../support/bundle.js';
import { entryPoints } from '../support/entry-points.js';
import { root } from '../support/run-node.js';
import { backendOf, emptyProject, NO_COMPILER, needTool, packInto, run } from './support.js';

const scratch = scratchFolder();
const tarball = join(scratch, 'full.tgz');
const bare = join(scratch, 'bare.tgz');
const registry = run(['npm', 'config', 'get', 'registry'], scratch).trim().replace(/\/$/, '');
const template = join(scratch, 'template');

beforeAll(() => {
  packInto(scratch);
  run(['npm', 'install', '--ignore-scripts', tarball], emptyProject(scratch, 'template'));
});

/** Each package manager's tool, the start of its version, and how it runs the command and a script. */
const MANAGERS = [
  { tool: 'npm12', name: 'npm', version: '12.', exec: 'npx', node: 'node' },
  { tool: 'pnpm11', name: 'pnpm', version: '11.', exec: 'pnpm', node: 'node' },
  { tool: 'pnpm12', name: 'pnpm', version: '12.', exec: 'pnpm', node: 'node' },
  { tool: 'yarn1', name: 'yarn', version: '1.', exec: 'yarn --silent', node: 'node' },
  { tool: 'yarn4', name: 'yarn', version: '4.', exec: 'yarn', node: 'yarn node' },
  { tool: 'bun', name: 'bun', version: '1.', exec: 'bun run --silent', node: 'bun' },
];

/** A new project, with Node 24 and one package manager on the path. `shell` runs a command line in it. */
function projectWith(context, tool, name) {
  const project = emptyProject(scratch, `${tool}-${name}`);
  const program = needTool(context, tool);
  const commands = [program.replace(/(?<=node_modules).*/, '/.bin'), dirname(program)];
  const env = {
    PATH: [...commands, dirname(needTool(context, 'node24')), process.env.PATH].join(delimiter),
    // These would otherwise keep each test's tarball for good.
    XDG_DATA_HOME: join(project, '.data'),
    XDG_CACHE_HOME: join(project, '.cache'),
    YARN_GLOBAL_FOLDER: join(project, '.yarn-global'),
    BUN_INSTALL_CACHE_DIR: join(project, '.bun'),
    // Yarn would otherwise ask a mirror of its own, and send usage figures.
    YARN_NPM_REGISTRY_SERVER: registry,
    ...(tool === 'yarn1' && { YARN_REGISTRY: registry }),
    YARN_ENABLE_TELEMETRY: '0',
    DO_NOT_TRACK: '1',
  };
  const shell = (line, more = {}) => run(['sh', '-c', line], project, { ...env, ...more });
  return { shell, backendIn: (node) => backendOf(project, node.split(' '), env) };
}

describe.each(MANAGERS)('$tool', ({ tool, name, version, exec, node }) => {
  test('the tarball is native with no compiler and nothing to approve', { tags: 'installs' }, (context) => {
    const { shell, backendIn } = projectWith(context, tool, 'tarball');
    expect(shell(`${name} --version`).slice(0, version.length)).toBe(version);
    const output = shell(`${name} add tickwright@file:${tarball}`, NO_COMPILER);
    // npm 12 also lists `prepare` for a local file, though no package manager runs that script for a tarball.
    if (name === 'npm') expect(output).not.toMatch(/\((pre|post)?install: /);
    else expect(output).not.toMatch(/approve|blocked|ignored|gyp|must be built|build scripts/i);
    expect(backendIn(node).kind).toBe('native');
    expect(shell(`${exec} tickwright --seconds 0.1`)).toMatch(/^backend +native/m);
  });

  test('with no matching prebuild, tickwright build compiles the addon', { tags: 'installs' }, (context) => {
    const { shell, backendIn } = projectWith(context, tool, 'no binary');
    shell(`${name} add tickwright@file:${bare}`);
    expect(backendIn(node).reason).toMatch(/run: npx tickwright build$/);
    shell(`${exec} tickwright build`);
    expect(backendIn(node).kind).toBe('native');
  });
});

test('npm 12 installs from a git URL with --allow-git, and compiles the addon', {
  tags: 'installs',
}, (context) => {
  const { shell, backendIn } = projectWith(context, 'npm12', 'git');
  shell(`git clone --quiet "${root}" ../repository`);
  shell(`npm install --prefer-offline --allow-git=root git+file://${scratch}/repository`);
  expect(backendIn('node').kind).toBe('native');
});

/** A new project in which npm has installed the tarball. */
function installed(name) {
  const project = join(scratch, name);
  cpSync(template, project, { recursive: true, verbatimSymlinks: true });
  return project;
}

describe('webpack', () => {
  const PRINT_BACKEND = "import { backend } from 'tickwright'; console.log(JSON.stringify(backend));";
  const externals = { tickwright: 'commonjs tickwright' };

  /** Bundles `code` into bundle.cjs, and fails on a warning too. */
  function bundle(context, project, code, config) {
    writeFileSync(join(project, 'entry.mjs'), code);
    const output = { path: project, filename: 'bundle.cjs' };
    // Minifying takes most of the time, and only the check of a page's text needs it.
    const optimization = { minimize: config.target === 'web' };
    const options = { mode: 'production', entry: './entry.mjs', output, optimization, ...config };
    const script = `require(process.argv[1])(${JSON.stringify(options)}, (error, stats) =>
      process.stdout.write(error?.stack ?? stats.toString('errors-warnings').replace(/.*compiled successfully/, '')))`;
    expect(run([process.execPath, '-e', script, needTool(context, 'webpack')], project)).toBe('');
  }

  /** Moves the project, as shipping it does, and runs its bundle. */
  function ship(project) {
    const shipped = `${project}-shipped`;
    renameSync(project, shipped);
    return (env) => JSON.parse(run([process.execPath, '--no-warnings', 'bundle.cjs'], shipped, env));
  }

  test('a bundle for Node says that it is one, and takes the addon from TICKWRIGHT_ADDON', (context) => {
    const project = installed('bundled');
    bundle(context, project, PRINT_BACKEND, { target: 'node' });
    const backend = ship(project);
    expect(backend().reason).toMatch(/^tickwright was bundled without its addon; mark it as external/);
    const TICKWRIGHT_ADDON = 'node_modules/tickwright/prebuilds/linux-x64/node.napi.node';
    expect(backend({ TICKWRIGHT_ADDON }).kind).toBe('native');
  });

  test('with the package external, it is native', (context) => {
    const project = installed('external');
    bundle(context, project, PRINT_BACKEND, { target: 'node', externals });
    expect(ship(project)().kind).toBe('native');
  });

  test("a bundle for a page has nothing of Node's, and its loop runs", (context) => {
    const project = installed('page');
    const code = `import { GameLoop } from 'tickwright';
      const loop = new GameLoop();
      loop.clock.after(20, () => console.log(loop.clock.now));
      for (const timestamp of [0, 50]) loop.tick(timestamp);
      process.exit();`;
    bundle(context, project, code, { target: 'web' });
    expect(readFileSync(join(project, 'bundle.cjs'), 'utf8')).not.toMatch(/dlopen|file:/);
    expect(ship(project)()).toBe(20);
  });

  test('a bundle for a renderer is one for a page, unless the package is external', (context) => {
    const project = installed('renderer');
    const backendWith = (config) => {
      bundle(context, project, `${PRINT_BACKEND} process.exit();`, {
        target: 'electron-renderer',
        ...config,
      });
      return JSON.parse(run([process.execPath, '--no-warnings', 'bundle.cjs'], project));
    };
    expect(backendWith({}).reason).toContain('or a bundle for one');
    expect(backendWith({ externals }).kind).toBe('native');
  });
});

const specifiers = JSON.stringify(entryPoints.map(({ specifier }) => specifier));

test.for([
  ['this Node', 'cjs', ''],
  ['node22', 'cjs', ''],
  ['node24', 'cjs', ''],
  ['node22', 'mjs', '--experimental-vm-modules'],
  ['node24', 'cjs', '--experimental-vm-modules'],
])(
  'Jest on %s loads every entry point and the addon, in a .%s file with the flags %j',
  { tags: 'installs' },
  ([node, extension, flag], context) => {
    const project = installed(`jest-${node}-${extension}${flag}`);
    const load = extension === 'cjs' ? 'require' : 'await import';
    const code = `test('loads', async () => {
    for (const specifier of ${specifiers}) expect(Object.keys(${load}(specifier))).not.toEqual([]);
    const { backend, GameClock, sleep } = ${load}('tickwright');
    await sleep(1);
    expect(backend.kind).toBe('native');
    expect(() => new GameClock().advance('soon')).toThrow(TypeError);
  });`;
    // Two files in one process, because Jest loads the package again for each.
    for (const name of ['first', 'second']) writeFileSync(join(project, `${name}.test.${extension}`), code);
    const program = node === 'this Node' ? process.execPath : needTool(context, node);
    const jest = [
      program,
      needTool(context, 'jest'),
      '--runInBand',
      '--transform={}',
      '--cacheDirectory=.cache',
    ];
    expect(run(jest, project, { NODE_OPTIONS: flag })).toMatch(/^Tests: +2 passed/m);
  },
);

test('tsx can require every entry point from a .cts file, and a pool runs', {
  tags: 'installs',
}, (context) => {
  const project = installed('tsx');
  writeFileSync(join(project, 'jobs.mjs'), 'export const double = (x) => 2 * x;');
  const code = `
    import { backend } from 'tickwright';
    import { JobPool } from 'tickwright/workers';
    for (const specifier of ${specifiers}) require(specifier);
    const module: URL = require('node:url').pathToFileURL('jobs.mjs');
    JobPool.create({ module, threads: 1 }).then(async (pool) => {
      console.log(backend.kind, await pool.submit('double', 21));
      await pool.close();
    });`;
  writeFileSync(join(project, 'main.cts'), code);
  expect(run([process.execPath, needTool(context, 'tsx'), 'main.cts'], project)).toBe('native 42\n');
});

test('Deno has one copy for import and require', { tags: 'installs' }, (context) => {
  const deno = [needTool(context, 'deno'), 'run', '--allow-all'];
  expect(backendOf(installed('deno'), deno, { DENO_NO_UPDATE_CHECK: '1' }).kind).toBe('native');
});

describe('the guide to testing', () => {
  const page = readFileSync(join(root, 'docs/guides/testing.md'), 'utf8');
  const [imports, ...blocks] = Array.from(page.matchAll(/^```ts\n(.*?)^```/gms), ([, code]) => code)
    .join('\n')
    .split(/(?<=from 'tickwright';)/);

  test.for(['off', 'on'])('passes under Vitest, with fake timers %s', (fakes) => {
    const project = installed(`guide-vitest-${fakes}`);
    writeFileSync(join(project, 'game.test.mjs'), imports + blocks.join(''));
    // A set-up file runs before the import.
    writeFileSync(join(project, 'setup.mjs'), fakes === 'on' ? 'vi.useFakeTimers();' : '');
    writeFileSync(
      join(project, 'vitest.config.mjs'),
      "export default { test: { globals: true, setupFiles: 'setup.mjs' } };",
    );
    expect(run([join(root, 'node_modules/.bin/vitest'), 'run'], project, { NO_COLOR: '1' })).toMatch(
      /Tests +4 passed/,
    );
  });

  test.for(['off', 'on'])('passes under Jest, with fake timers %s', (fakes, context) => {
    const project = installed(`guide-jest-${fakes}`);
    const required = imports.replace(/import (.*) from (.*);/, 'const $1 = require($2);');
    writeFileSync(join(project, 'game.test.js'), required + blocks.join('').replaceAll('vi.', 'jest.'));
    const config = JSON.stringify({
      fakeTimers: { enableGlobally: fakes === 'on' },
      cacheDirectory: '.cache',
      transform: {},
    });
    expect(run([process.execPath, needTool(context, 'jest'), '--config', config], project)).toMatch(
      /^Tests: +4 passed/m,
    );
  });
});
