import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Runs Node in the checkout, where `tickwright` resolves to the built package. */
export function runNode(args: string[], env = {}) {
  return spawnSync(process.execPath, args, {
    cwd: root,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    timeout: 50_000,
  });
}

/** Runs an ES module, and returns what it printed. Throws unless it exits by itself with status 0. */
export function runModule(code: string, env = {}) {
  const { status, signal, stdout, stderr } = runNode(['--input-type=module', '-e', code], env);
  if (status !== 0) throw new Error(`Exited with ${status ?? signal}: ${stderr}`);
  return stdout.trim();
}
