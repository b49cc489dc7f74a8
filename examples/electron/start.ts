// Starts the game with the binary named in ELECTRON_BINARY, or else with npm's `electron`.
import { spawnSync } from 'node:child_process';
import { buildApp } from './build.js';

const binary = process.env.ELECTRON_BINARY;
const asRoot = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
const args = [buildApp(), ...asRoot, ...process.argv.slice(2)];

const { status, error } = binary
  ? spawnSync(binary, args, { stdio: 'inherit' })
  : spawnSync('npx', ['--yes', 'electron@41', ...args], {
      stdio: 'inherit',
      shell: process.platform === 'win32',
    });
if (error) console.error(`Could not start ${binary ?? 'npx'}: ${error.message}`);
process.exitCode = status ?? 1;
