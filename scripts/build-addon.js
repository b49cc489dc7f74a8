// Builds the addon, recompiling only what changed.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';

const nodeGyp = createRequire(import.meta.url).resolve('node-gyp/bin/node-gyp.js');
const steps = existsSync('build/config.gypi') ? ['build'] : ['configure', 'build'];
const { status } = spawnSync(process.execPath, [nodeGyp, ...steps, '--jobs=max', '--loglevel=error'], {
  stdio: 'inherit',
});
process.exitCode = status ?? 1;
