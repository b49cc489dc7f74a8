// Runs on `npm install`, and must never fail it: without the addon the library still works.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

/** Tried in a child, because a bad binary may crash the process that loads it. @returns {boolean} */
function addonLoads() {
  if (!existsSync('dist/index.js')) return false;
  const env = { ...process.env, TICKWRIGHT_BACKEND: 'native', TICKWRIGHT_ADDON: '' };
  return spawnSync(process.execPath, ['dist/index.js'], { env }).status === 0;
}

/** npm puts node-gyp on the path of every install script. @returns {boolean} */
function compile() {
  return spawnSync('node-gyp rebuild --jobs=max', { shell: true, stdio: 'ignore' }).status === 0;
}

if (!addonLoads() && !compile()) {
  console.warn(
    `tickwright: no prebuilt addon fits ${process.platform}-${process.arch} and none could be compiled; using the pure-JS fallback`,
  );
}
