import { Arena } from '../../examples/lockstep/arena.js';
import { takeTurns } from '../support/measure.js';
import { ENTITIES, HZ, Table } from './table.js';

/** Halfway between two snapshots, which is the average case. */
const PAST_SNAPSHOT = 5;

/** Milliseconds of work, on both sides, for a new client to resume a seat and catch up. */
export function measureRejoin(): Record<'minute1' | 'minute60', number> {
  return takeTurns(41, { minute1: rejoinAt(1), minute60: rejoinAt(60) });
}

function rejoinAt(minute: number): () => number {
  const table = new Table(2, 0);
  const players = [0, 1].map(() => table.client(new Arena(ENTITIES), { rollbackWindow: 0 }));
  while (table.server.tick < (60 * minute + PAST_SNAPSHOT) * HZ) table.frame(players);

  return () => {
    const client = table.client(new Arena(ENTITIES), { token: players[0].token });
    const start = performance.now();
    while (client.status !== 'playing') {
      client.update();
      table.network.update();
      if (client.closeReason) throw new Error(`The rejoin failed: ${client.closeReason}`);
    }
    return performance.now() - start;
  };
}
