// `npm run bench` runs every suite, and `npm run bench -- NAME [ARGS]` one. A suite is a folder with a run.ts.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';

const entryOf = (suite: string): string => join(import.meta.dirname, suite, 'run.js');
const suites = readdirSync(import.meta.dirname).filter((name) => existsSync(entryOf(name)));
const [wanted, ...args] = process.argv.slice(2);

if (wanted !== undefined && !suites.includes(wanted)) {
  console.error(`No suite is named ${JSON.stringify(wanted)}; choose from ${suites.join(', ')}`);
  process.exit(2);
}

console.log(`${cpus().length} × ${cpus()[0].model}, ${process.platform}, Node ${process.version}`);
for (const suite of wanted === undefined ? suites : [wanted]) {
  console.log(`\n# ${suite}`);
  const { status } = spawnSync(process.execPath, ['--expose-gc', entryOf(suite), ...args], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exitCode = 1;
}
