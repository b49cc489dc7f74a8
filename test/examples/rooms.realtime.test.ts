import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/bundle.js';
import { root } from '../support/run-node.js';

const folder = scratchFolder();

/** Runs the server until its first report. Returns what it printed, and the clocks that it saved. */
async function runAndStop() {
  const server = spawn(process.execPath, ['out/examples/rooms/main.js', folder], { cwd: root });
  let output = '';
  for (const stream of [server.stdout, server.stderr])
    stream.on('data', (text) => {
      output += text;
      if (output.includes('Steps are late') && !server.killed) server.kill('SIGTERM');
    });
  expect(await once(server, 'close'), output).toEqual([0, null]);
  const files = readdirSync(folder).filter((file) => file.endsWith('.json'));
  const clockIn = (file) => JSON.parse(readFileSync(join(folder, file), 'utf8')).clock.clock;
  return { output, clocks: new Map(files.map((file) => [file, clockIn(file)])) };
}

test.skipIf(process.platform === 'win32')(
  'after SIGTERM, a real server goes on with every match where it was',
  async () => {
    const first = await runAndStop();
    expect(first.output).toContain('Stopped. The rooms are saved');
    const second = await runAndStop();
    expect(first.output + second.output).toContain('room 13 failed: Error: This bug is here on purpose');
    first.clocks.delete('room 13.json');
    expect(first.clocks.size).toBe(199);

    const find = ({ entries }, name) => entries.find((entry) => (entry.action ?? entry.name) === name);
    for (const [file, before] of first.clocks) {
      const after = second.clocks.get(file);
      expect(after.now).toBeGreaterThan(before.now);
      expect(find(after, 'endMatch').due).toBe(find(before, 'endMatch').due);
      expect(find(after, 'tick').anchor).toBe(find(before, 'tick').anchor);
    }
  },
);
