import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const ROOT = dirname(createRequire(import.meta.url).resolve('tickwright/package.json'));
const BINARY = 'build/Release/tickwright.node';

/** `tickwright build`: compiles the addon inside the package, unless it has one that loads. */
export function build(): void {
  if (!addonLoads()) {
    compile();
    if (!addonLoads())
      throw new Error('the addon was compiled, but it does not load; "npx tickwright" says why');
  }
  console.log(`The addon is ready for ${process.platform}-${process.arch}.`);
}

/** Tried in a child process, because a damaged binary may crash the process that loads it. */
function addonLoads(): boolean {
  const env = { ...process.env, TICKWRIGHT_BACKEND: 'native', TICKWRIGHT_ADDON: '' };
  return spawnSync(process.execPath, [join(ROOT, 'dist/index.js')], { env }).status === 0;
}

/** Works in a temporary folder, so that a failure leaves the package as it was. */
function compile(): void {
  const folder = mkdtempSync(join(ROOT, 'compiling-'));
  try {
    cpSync(join(ROOT, 'native'), join(folder, 'native'), { recursive: true });
    cpSync(join(ROOT, 'dist/binding.gyp'), join(folder, 'binding.gyp'));
    // npm comes with node-gyp, and puts it on the path. On Windows, npm is a script that needs a shell.
    const command = 'npm exec --call "node-gyp rebuild --jobs=max --loglevel=error"';
    if (spawnSync(command, { cwd: folder, shell: true, stdio: 'inherit' }).status !== 0)
      throw new Error('the addon did not compile; that needs a C++17 compiler, Python and npm');
    mkdirSync(dirname(join(ROOT, BINARY)), { recursive: true });
    renameSync(join(folder, BINARY), join(ROOT, BINARY));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
