import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { scratchFolder } from '../support/bundle.js';
import { root } from '../support/run-node.js';
import { backendOf, emptyProject, NO_COMPILER, needTool, packInto, run } from './support.js';

const scratch = scratchFolder();
const tarball = join(scratch, 'full.tgz');
const bare = join(scratch, 'bare.tgz');
const bin = (name) => join(root, 'node_modules/.bin', name);

beforeAll(() => packInto(scratch));

function install(name, source, flags = [], env = {}) {
  const project = emptyProject(scratch, name);
  return { project, output: run(['npm', 'install', '--foreground-scripts', ...flags, source], project, env) };
}

test('the tarball is native with no compiler, under npm ci too, and brings its command', () => {
  const { project } = install('tarball', tarball, [], NO_COMPILER);
  expect(backendOf(project).kind).toBe('native');
  rmSync(join(project, 'node_modules'), { recursive: true });
  run(['npm', 'ci'], project, NO_COMPILER);
  expect(run(['npx', 'tickwright', '--seconds', '0.1'], project)).toMatch(/^backend +native/);
  expect(run(['npx', 'tickwright', 'build'], project, NO_COMPILER)).toMatch(/^The addon is ready/);
  expect(existsSync(join(project, 'node_modules/tickwright/build'))).toBe(false);
  expect(readFileSync(join(project, 'package-lock.json'), 'utf8')).not.toContain('hasInstallScript');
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
  const tsc = [bin('tsc'), '--strict', '--skipDefaultLibCheck', '--noEmit', '--target', 'es2022'];
  expect(run([...tsc, '--module', 'node16', 'main.mts', 'main.cts'], project)).toBe('');
  expect(run([...tsc, '--module', 'preserve', 'main.mts'], project)).toBe('');
});

test('with no matching prebuild it falls back, until the command in backend.reason has compiled the addon', {
  tags: 'installs',
}, () => {
  const { project } = install('no binary', bare);
  const { kind, reason } = backendOf(project);
  expect(kind).toBe('js');
  const command = reason.match(/run: (.*)/)[1].split(' ');
  expect(command).toEqual(['npx', 'tickwright', 'build']);

  const files = () => readdirSync(join(project, 'node_modules/tickwright'));
  const before = files();
  expect(() => run(command, project, NO_COMPILER)).toThrow(
    /ended with 1:.*tickwright: the addon did not compile/s,
  );
  expect(files()).toEqual(before);

  run(command, project);
  expect(backendOf(project).kind).toBe('native');
  writeFileSync(join(project, 'node_modules/tickwright/build/Release/tickwright.node'), 'damaged');
  run(command, project);
  expect(backendOf(project).kind).toBe('native');
});

test('on a fresh clone, npm ci sets all up, and npm pack has a binary only if there is a compiler', {
  tags: 'installs',
}, () => {
  const clone = join(scratch, 'clone');
  run(['git', 'clone', '--quiet', root, clone], scratch);
  run(['npm', 'ci', '--prefer-offline'], clone);
  expect(run(['npm', 'start', '--', '--seconds', '0.1'], clone)).toMatch(/^backend +native/m);

  const packAndInstall = (name, env) => {
    const output = run(['npm', 'pack', '--silent', '--foreground-scripts'], clone, env);
    return {
      output,
      ...backendOf(install(name, join(clone, output.match(/^\S+\.tgz$/m)[0]), [], NO_COMPILER).project),
    };
  };
  expect(packAndInstall('packed', {}).kind).toBe('native');

  rmSync(join(clone, 'build'), { recursive: true });
  const { output, kind, reason } = packAndInstall('packed-bare', NO_COMPILER);
  expect(output.match(/^tickwright: .*/gm)).toEqual([expect.stringContaining('using the pure-JS fallback')]);
  expect(readFileSync(output.match(/\(see (.*)\)/)[1], 'utf8')).toContain('make: ***');
  expect([kind, reason]).toEqual(['js', expect.stringContaining('npx tickwright build')]);
});

test('publint and are-the-types-wrong find nothing', () => {
  // It would suggest `imports` for the `browser` field, but a page with no bundler cannot resolve those.
  expect(run([bin('publint'), 'run', '--strict', '--level', 'warning', tarball], root)).toMatch(/All good/);
  expect(run([bin('attw'), tarball], root)).toMatch(/No problems found/);
});

test('every link in the packed README and docs leads to a packed file, and to a heading in it', () => {
  const packed = join(scratch, 'package');
  const textOf = (file) => readFileSync(file, 'utf8').replace(/^```.*?^```/gms, '');
  const anchorsOf = (file) =>
    [...textOf(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\d _-]/gu, '')
        .replaceAll(' ', '-'),
    );
  const pages = readdirSync(packed, { recursive: true }).filter((name) => name.endsWith('.md'));
  const links = pages.flatMap((page) =>
    [...textOf(join(packed, page)).matchAll(/(?:\]\(|(?:src|href)=")(?!https?:)([^)"]+)/g)].map(
      ([, link]) => ({ page, link }),
    ),
  );
  const dead = links.filter(({ page, link }) => {
    const [path, anchor] = link.split('#');
    const file = path ? join(packed, dirname(page), path) : join(packed, page);
    return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  });
  expect(links.length).toBeGreaterThan(50);
  expect(dead).toEqual([]);
});

test('the release workflow names the repository that it runs in', () => {
  const workflow = readFileSync(join(root, '.github/workflows/release.yml'), 'utf8');
  const project = emptyProject(scratch, 'workflow');
  const context = { GITHUB_SERVER_URL: 'https://example.com', GITHUB_REPOSITORY: 'owner/name' };
  run(['bash', '-c', workflow.match(/name: Set the repository\s+run: (.*)/)[1]], project, context);
  expect(JSON.parse(readFileSync(join(project, 'package.json'), 'utf8')).repository).toEqual({
    type: 'git',
    url: 'git+https://example.com/owner/name.git',
  });
});

test('actionlint passes the workflows', (context) => {
  expect(run([needTool(context, 'actionlint')], root)).toBe('');
});
