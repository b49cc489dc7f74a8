// Part of `prepare`, so it runs for `npm ci`, `npm pack` and an install from a git URL. It compiles the addon and puts
// it where the tarball takes it from. It must never fail: without the addon the library still works.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const folder = join('prebuilds', `${process.platform}-${process.arch}`);
// A name of its own tells it from the portable binaries of `npm run prebuilds`, which make it needless.
const local = join(folder, 'local.node');

rmSync(local, { force: true });
if (!existsSync(folder) || readdirSync(folder).length === 0) {
  const options = { encoding: /** @type {const} */ ('utf8'), maxBuffer: Infinity };
  const { status, stdout, stderr } = spawnSync(process.execPath, ['scripts/build-addon.js'], options);
  if (status === 0) {
    cpSync('build/Release/tickwright.node', local);
  } else {
    writeFileSync('compile.log', stdout + stderr);
    console.warn(
      `tickwright: the addon did not compile (see ${resolve('compile.log')}); using the pure-JS fallback`,
    );
  }
}
