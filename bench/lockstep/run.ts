import { printTable, printTargets } from '../support/print.js';
import { measureMultiply } from './multiply.js';
import { measureRejoin } from './rejoin.js';
import { measureRollback } from './rollback.js';
import { measureRooms, ROOMS } from './rooms.js';

const multiply = measureMultiply();
printTable(
  'One Q16.16 multiplication',
  ['', 'ns'],
  [
    ['fixed.mul, with its checks', multiply.fixed],
    ['BigInt, from and to numbers', multiply.bigint],
    ['BigInt, kept in BigInt64Arrays, with no overflow check', multiply.bigint64],
  ],
);

const rollback = measureRollback();
printTable(
  'An 8-tick rollback of a 1,000-entity game',
  ['', 'µs'],
  [
    ['client.update()', rollback.update],
    ["the game's load, steps and saves within it", rollback.game],
  ],
);

const rejoin = measureRejoin();
printTable(
  'Rejoining that game, 5 s after a snapshot',
  ['', 'ms'],
  [
    ['at minute 1', rejoin.minute1],
    ['at minute 60', rejoin.minute60],
  ],
);

const hosts = { lockstep: await measureRooms('lockstep'), relay: await measureRooms('relay') };
printTable(
  `Hosting ${ROOMS} four-player rooms at 15 Hz`,
  ['', '% of a core', 'messages sent a second', 'µs of CPU for each'],
  Object.entries(hosts).map(([name, load]) => [
    name,
    load.cpuPercent,
    load.sentPerSecond,
    load.microsPerMessage,
  ]),
);

printTargets([
  ['BigInt on numbers ÷ fixed.mul', multiply.bigint / multiply.fixed, '≥', 10],
  ['BigInt in BigInt64Arrays ÷ fixed.mul', multiply.bigint64 / multiply.fixed, '≥', 10],
  ["Rollback ÷ the game's own work", rollback.update / rollback.game, '≤', 1.2],
  ['Rejoin at minute 60 ÷ at minute 1', rejoin.minute60 / rejoin.minute1, '≤', 2],
  [
    'CPU per message ÷ a bare ws relay',
    hosts.lockstep.microsPerMessage / hosts.relay.microsPerMessage,
    '≤',
    1.5,
  ],
]);
