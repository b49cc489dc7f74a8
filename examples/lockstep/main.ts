// A server and four bots, each in its own process, over real WebSockets. One bot is killed and comes back.
import { type ChildProcess, fork } from 'node:child_process';
import { on, once } from 'node:events';
import { globalTimers, sleep } from 'tickwright';
import type { LockstepClientStatus } from 'tickwright/lockstep';
import { PLAYERS } from './arena.js';
import type { BotReport } from './bot.js';

const children: ChildProcess[] = [];
process.on('exit', () => {
  for (const child of children) child.kill();
});
globalTimers.after(29_000, () => fail('The match did not end in time.'), { ref: false });

const server = start('server.js');
const [url] = await once(server, 'message');
const bots = Array.from({ length: PLAYERS }, () => startBot());
const [{ player, token }] = await Promise.all(bots.map((bot) => bot.until('playing')));
console.log(`${PLAYERS} bots are playing on ${url}`);

await sleep(3000);
bots[0].child.kill('SIGKILL');
console.log(`Killed player ${player}`);
await sleep(2000);
bots[0] = startBot(token);
const back = await bots[0].until('playing');
console.log(`Player ${back.player} rejoined and caught up at tick ${back.tick}`);

await sleep(3000);
server.disconnect();
const results = await Promise.all(bots.map((bot) => bot.until('closed')));
for (const { player, tick, checksum, scores, rollbacks } of results.sort(bySeat)) {
  const hex = checksum.toString(16).padStart(8, '0');
  console.log(
    `Player ${player}: tick ${tick}, checksum ${hex}, scores ${scores.join(' ')}, ${rollbacks} rollbacks`,
  );
}
if (results.some(({ checksum }) => checksum !== results[0].checksum)) fail('The checksums differ.');
console.log('The checksums agree.');

function start(script: string, args: string[] = [], env: NodeJS.ProcessEnv = {}): ChildProcess {
  const child = fork(new URL(script, import.meta.url), args, { env: { ...process.env, ...env } });
  child.on('exit', (code) => code && fail(`${script} exited with ${code}.`));
  children.push(child);
  return child;
}

function startBot(seatToken?: string): {
  child: ChildProcess;
  until(status: LockstepClientStatus): Promise<BotReport>;
} {
  const child = start('bot.js', [url], { SEAT_TOKEN: seatToken });
  const reports = on(child, 'message');
  const until = async (status: LockstepClientStatus): Promise<BotReport> => {
    const [report]: BotReport[] = (await reports.next()).value;
    return report.status === status ? report : until(status);
  };
  return { child, until };
}

function bySeat(a: BotReport, b: BotReport): number {
  return (a.player ?? 0) - (b.player ?? 0);
}

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}
