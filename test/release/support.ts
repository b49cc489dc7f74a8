import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { headlessElectron } from '../../scripts/headless-electron.js';
import { findTool } from '../../scripts/tools.js';
import { findProgram } from '../support/programs.js';
import { root } from '../support/run-node.js';

if (!existsSync(join(root, 'prebuilds/linux-x64/node.napi.node')))
  throw new Error('These tests need `npm run prebuilds` first');

/** Skips the test, saying what is missing; under REQUIRE_PROGRAMS that is a failure. */
function need(context, found, message) {
  if (!found && process.env.REQUIRE_PROGRAMS) throw new Error(message);
  context.skip(!found, message);
  return found;
}

export const needTool = (context, name) =>
  need(context, findTool(name), `needs \`npm run tools -- ${name}\``);
export const needProgram = (context, name) => need(context, findProgram(name), `needs ${name} on the PATH`);

/** Keeps npm from asking the registry for what no test reads. */
const QUICK_NPM = {
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
};

/** Runs a program without the settings that `npm run` passes down. Returns all it printed, or throws that. */
export function run(command: string[], cwd: string, env = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|NODE_ENV)/.test(name),
  );
  const { status, signal, stdout, stderr, error } = spawnSync(command[0], command.slice(1), {
    cwd,
    env: { ...Object.fromEntries(inherited), ...QUICK_NPM, ...env },
    encoding: 'utf8',
    timeout: 800_000,
  });
  if (status !== 0)
    throw new Error(`${command.join(' ')} ended with ${status ?? signal ?? error}:\n${stdout}${stderr}`);
  return stdout + stderr;
}

/** Runs an app of test/fixtures on a virtual display, and returns the result of its check of this name. */
export function checkInElectron(context, app: string, check: string, flags = []) {
  needProgram(context, 'xvfb-run');
  const command = ['timeout', '120', ...headlessElectron(needTool(context, 'electron'), app), ...flags];
  const output = run(command, dirname(app), { CHECK: check, XDG_CONFIG_HOME: dirname(app) });
  return JSON.parse(output.match(/^result (.*)/m)?.[1] ?? JSON.stringify(output));
}

/** Packs the package into an empty folder: `full.tgz`, `bare.tgz` with no prebuilds, and the files in `package/`. */
export function packInto(folder: string) {
  run(['npm', 'pack', '--ignore-scripts', '--pack-destination', folder], root);
  renameSync(join(folder, readdirSync(folder)[0]), join(folder, 'full.tgz'));
  run(['tar', 'xzf', 'full.tgz'], folder);
  run(['tar', 'czf', 'bare.tgz', '--exclude=prebuilds', 'package'], folder);
}

export function emptyProject(parent: string, name: string) {
  const project = join(parent, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  return project;
}

export const NO_COMPILER = { CC: '/bin/false', CXX: '/bin/false' };

/** Loads the package that is installed in a project, in both ways, and returns its `backend`. */
export function backendOf(project, node = [process.execPath], env = {}) {
  const code = `import('tickwright').then(async (library) => {
    await library.sleep(1);
    if (require('tickwright').now !== library.now) throw new Error('two copies');
    require('tickwright/lockstep');
    require('tickwright/workers');
    console.log(JSON.stringify(library.backend));
  })`;
  writeFileSync(join(project, 'backend.cjs'), code);
  return JSON.parse(run([...node, 'backend.cjs'], project, { NODE_NO_WARNINGS: '1', ...env }));
}
