import { expect, test } from 'vitest';
import { ManualClock } from '../../lib/index.js';
import { LockstepClient, LockstepServer, MemoryNetwork } from '../../lib/lockstep/index.js';

test('inherited options count, as they do for a clock or a loop', () => {
  const source = new ManualClock();
  const network = new MemoryNetwork({ source });
  const log = [];
  const room = { players: 1, inputSize: 1, source, onJoin: (player) => log.push(`${player} joined`) };
  const server = new LockstepServer(Object.create(room));
  class Options {
    source = source;
    simulation = { step() {}, save: () => new Uint8Array(1), load() {} };
    connect() {
      return network.connect(server);
    }
    input() {
      return new Uint8Array(1);
    }
    onClose(reason) {
      log.push(reason);
    }
  }
  const client = new LockstepClient(new Options());
  for (const each of [client, network, server]) each.update();
  client.dispose();
  expect(log).toEqual(['0 joined', 'left']);
});
