// Installs, bundles and tests the package with the tools that docs/reference/platforms.md names.
import { cpSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { scratchFolder } from '../support/bundle.js';
import { root } from '../support/run-node.js';
import { backendOf, emptyProject, NO_COMPILER, needTool, packInto, run } from './support.js';

const scratch = scratchFolder();
const tarball = join(scratch, 'full.tgz');
const bare = join(scratch, 'bare.tgz');
const template = join(scratch, 'template');

beforeAll(() => {
  packInto(scratch);
  run(['npm', 'install', '--ignore-scripts', tarball], emptyProject(scratch, 'template'));
});

/** A new project, and a function that runs a command line in it. There `npm` is npm 12, and `pnpm` is pnpm 10. */
function projectWithTools(context, name) {
  const project = emptyProject(scratch, name);
  const commands = ['npm12', 'pnpm10'].map((tool) => join(dirname(needTool(context, tool)), '../../.bin'));
  const PATH = [...commands, dirname(needTool(context, 'node24')), process.env.PATH].join(delimiter);
  // pnpm would otherwise keep what it compiled in a store that outlives the test.
  const XDG_DATA_HOME = join(project, '.data');
  const shell = (line, env = {}) => run(['sh', '-c', line], project, { PATH, XDG_DATA_HOME, ...env });
  return { project, shell };
}

describe.each([
  ['npm', '12', 'npm install-scripts approve tickwright && npm rebuild tickwright'],
  ['pnpm', '10', 'pnpm approve-builds --all'],
])('%s %s', (manager, version, approve) => {
  test('the tarball is native with no compiler and no approved script', (context) => {
    const { project, shell } = projectWithTools(context, `${manager}-tarball`);
    expect(shell(`${manager} --version`)).toMatch(new RegExp(`^${version}\\.`));
    shell(`${manager} add ${tarball}`, NO_COMPILER);
    expect(backendOf(project).kind).toBe('native');
    expect(shell('node_modules/.bin/tickwright --seconds 0.1')).toMatch(/^backend +native/);
  });

  test('with no matching prebuild, the command in backend.reason compiles the addon', {
    tags: 'compiles',
  }, (context) => {
    const { project, shell } = projectWithTools(context, `${manager} advice`);
    shell(`${manager} add ${bare}`);
    const { kind, reason } = backendOf(project);
    expect(kind).toBe('js');
    shell(reason.match(/run: (.*)/)[1]);
    expect(backendOf(project).kind).toBe('native');
  });

  test('with no matching prebuild, approving the install script compiles the addon', {
    tags: 'compiles',
  }, (context) => {
    const { project, shell } = projectWithTools(context, `${manager}-approved`);
    shell(`${manager} add ${bare} && ${approve}`);
    expect(backendOf(project).kind).toBe('native');
  });
});

test('npm 12 installs from a git URL with --allow-git', { tags: 'compiles' }, (context) => {
  const { project, shell } = projectWithTools(context, 'git');
  shell(`git clone --quiet "${root}" ../repository`);
  shell(`npm install --allow-git=root git+file://${scratch}/repository`, NO_COMPILER);
  expect(backendOf(project).reason).toContain('npm run install');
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
    const options = { mode: 'production', entry: './entry.mjs', output, ...config };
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

test.for([
  ['node22', 'game.test.mjs', "import { backend, sleep } from 'tickwright';"],
  ['node24', 'game.test.cjs', "const { backend, sleep } = require('tickwright');"],
])('Jest on %s loads the addon in %s', ([node, file, imports], context) => {
  const project = installed(`jest-${node}`);
  const body = "test('addon', () => sleep(1).then(() => expect(backend.kind).toBe('native')));";
  writeFileSync(join(project, file), imports + body);
  const jest = [needTool(context, node), needTool(context, 'jest'), '--no-cache'];
  expect(run(jest, project, { NODE_OPTIONS: '--experimental-vm-modules' })).toContain('1 passed');
});
