import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { scratchFolder } from '../support/bundle.js';
import { root } from '../support/run-node.js';
import { needTool, run } from './support.js';

const scratch = scratchFolder();
const tarball = join(scratch, 'full.tgz');
const bare = join(scratch, 'bare.tgz');
const repository = join(scratch, 'repository');
const NO_COMPILER = { CC: '/bin/false', CXX: '/bin/false' };
const bin = (name) => join(root, 'node_modules/.bin', name);

beforeAll(() => {
  run(['npm', 'pack', '--ignore-scripts', '--pack-destination', scratch], root);
  cpSync(join(scratch, readdirSync(scratch)[0]), tarball);
  run(['tar', 'xzf', tarball], scratch);
  run(['tar', 'czf', bare, '--exclude=prebuilds', 'package'], scratch);
  run(['git', 'clone', '--quiet', root, repository], scratch);
});

function install(name, source, flags = [], env = {}) {
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  return { project, output: run(['npm', 'install', '--foreground-scripts', ...flags, source], project, env) };
}

function backendOf(project) {
  const code = `import('tickwright').then(async (library) => {
    await library.sleep(1);
    if (require('tickwright').now !== library.now) throw new Error('two copies');
    require('tickwright/lockstep');
    require('tickwright/workers');
    console.log(JSON.stringify(library.backend));
  })`;
  return JSON.parse(run([process.execPath, '--no-warnings', '-e', code], project));
}

test('the tarball is native with no compiler, under npm ci too, and brings its command', () => {
  const { project } = install('tarball', tarball, [], NO_COMPILER);
  expect(backendOf(project).kind).toBe('native');
  rmSync(join(project, 'node_modules'), { recursive: true });
  run(['npm', 'ci'], project, NO_COMPILER);
  expect(run(['npx', 'tickwright', '--seconds', '0.1'], project)).toMatch(/^backend +native/);
  expect(existsSync(join(project, 'node_modules/tickwright/build'))).toBe(false);
});

test('the tarball is native under --ignore-scripts, and its types compile in a plain strict project', () => {
  const { project } = install('no-scripts', tarball, ['--ignore-scripts']);
  expect(backendOf(project).kind).toBe('native');
  const program = `
    import { GameLoop, type Timer } from 'tickwright';
    export * as lockstep from 'tickwright/lockstep';
    export * as workers from 'tickwright/workers';
    export const timer: Timer = new GameLoop({ fps: 60 }).clock.after(1, (cancelled: boolean) => cancelled);`;
  for (const file of ['main.mts', 'main.cts']) writeFileSync(join(project, file), program);
  const tsc = [bin('tsc'), '--strict', '--noEmit', '--target', 'es2022'];
  expect(run([...tsc, '--module', 'nodenext', 'main.mts', 'main.cts'], project)).toBe('');
  expect(run([...tsc, '--module', 'preserve', 'main.mts'], project)).toBe('');
});

test('with no matching prebuild it compiles', () => {
  expect(backendOf(install('compiled', bare).project).kind).toBe('native');
});

test('with no matching prebuild and no compiler it falls back, and says so in one line', () => {
  const { project, output } = install('fallback', bare, [], NO_COMPILER);
  expect(output.match(/^tickwright: .*/gm)).toEqual([expect.stringContaining('using the pure-JS fallback')]);
  expect(backendOf(project)).toMatchObject({
    kind: 'js',
    reason: expect.stringContaining('npm rebuild tickwright'),
  });
});

test.each([
  ['native', {}],
  ['js', NO_COMPILER],
])('from a git URL it is %s with %j', (kind, env) => {
  expect(backendOf(install(`git-${kind}`, `git+file://${repository}`, [], env).project).kind).toBe(kind);
});

test('publint and are-the-types-wrong find nothing', () => {
  // It would suggest `imports` for the `browser` field, but a page with no bundler cannot resolve those.
  expect(run([bin('publint'), 'run', '--strict', '--level', 'warning', tarball], root)).toMatch(/All good/);
  // That profile, because it does not know that every supported Node can require() an ES module.
  expect(run([bin('attw'), '--profile', 'esm-only', tarball], root)).toMatch(/node16 \(from ESM\)/);
});

test('actionlint passes the workflows', (context) => {
  expect(run([needTool(context, 'actionlint')], root)).toBe('');
});
