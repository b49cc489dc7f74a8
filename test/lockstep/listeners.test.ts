import { expect, test } from 'vitest';
import { Replay } from '../../lib/lockstep/index.js';
import { Table } from './support/table.js';

const throwing = (message) => () => {
  throw new Error(message);
};

test('effects of ticks that are caught up with see that status, even if one update runs them all', () => {
  const table = new Table({ minPlayers: 1 });
  table.join();
  table.run(8000);
  const statuses = [];
  const { client, game } = table.join();
  game.onStep = () => client.whenConfirmed(() => statuses.push(client.status));
  table.run(1000);
  expect(new Set(statuses.slice(0, 115))).toEqual(new Set(['catching-up']));
  expect(statuses.at(-1)).toBe('playing');
});

test('a client disposed inside a step runs no other, and onClose is the last it says', () => {
  const table = new Table({ minPlayers: 1 });
  table.join();
  table.run(3000);
  const heard = [];
  const { client, game } = table.join({
    onConfirmed: ({ tick }) => heard.push(tick),
    onClose: (reason) => heard.push(reason),
  });
  game.onStep = (_, tick) => tick === 2 && client.dispose();
  table.run(1000);
  expect([game.ticks, heard, table.left]).toEqual([3, [0, 1, 'left'], [1]]);
});

test('a listener that ends the room has the whole replay at once, and is not cut short by another', () => {
  let truncated: boolean;
  const table = new Table({
    onLeave() {
      table.server.dispose();
      truncated = new Replay(table.file).truncated;
    },
    onDisconnect: (_, reason) => reason === 'ended' && throwing('other listener')(),
  });
  const [leaver] = [table.join(), table.join()];
  table.run(1000);
  leaver.client.dispose();
  expect(() => table.run(1000)).toThrow('other listener');
  expect(truncated).toBe(false);
});

test('onError gets what listeners and the game throw, in place of update()', () => {
  const errors = [];
  const onError = (error) => errors.push(error.message);
  const table = new Table({ players: 1, onJoin: throwing('join'), onError });
  const { game } = table.join({ onClose: throwing('close'), onError });
  game.onStep = throwing('step');
  table.run(1000);
  expect(errors).toEqual(['join', 'step', 'close']);
});

test('what onError throws comes out of update()', () => {
  const table = new Table({ onJoin: throwing('join'), onError: throwing('handler') });
  table.raw();
  expect(() => table.server.update()).toThrow('handler');
});

test('a client that gives up tells onClose why connect was rejected', async () => {
  const table = new Table();
  const refusal = new Error('refused');
  const closes = [];
  table.join({ connect: () => Promise.reject(refusal), onClose: (...args) => closes.push(args) });
  for (let second = 0; second < 50; second++) await Promise.resolve(table.run(1000));
  expect(closes).toEqual([['disconnected', refusal]]);
});

test('onJoin tells which connection took the seat', () => {
  const joins = [];
  const table = new Table({ onJoin: (player, transport) => joins.push([player, transport.user]) });
  for (const user of ['ada', 'bo']) {
    const door = { accept: (transport) => table.server.accept(Object.assign(transport, { user })) };
    table.join({ connect: () => table.network.connect(door) });
  }
  table.run(200);
  expect(joins.join(' ')).toBe('0,ada 1,bo');
});
