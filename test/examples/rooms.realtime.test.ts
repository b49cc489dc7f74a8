import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { root } from '../support/run-node.js';

test.skipIf(process.platform === 'win32')(
  'the server ticks 200 rooms and ends by itself on SIGTERM',
  async () => {
    const server = spawn(process.execPath, ['out/examples/rooms/main.js'], { cwd: root });
    let output = '';
    server.stdout.on('data', (text) => {
      output += text;
    });
    await once(server.stdout, 'data');
    server.kill('SIGTERM');
    expect(await once(server, 'close')).toEqual([0, null]);
    expect(output).toMatch(/^200 rooms, .*\nstopped: \d+ matches finished, 200 interrupted\n$/s);
  },
);
