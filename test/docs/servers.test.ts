// The rest of docs/guides/servers.md is tested with its server, in test/examples/rooms.test.ts.
import { expect, test } from 'vitest';
import { recipe, simulate } from '../support/manual-recipe.js';

test('packets leave evenly through uneven work and a pause, and a stall loses none', () => {
  const sent = simulate(`
    const sent = [];
    let count = 0;
    const encode = () => count++;
    const send = (packet) => sent.push({ packet, time: now() });
    ${recipe('servers', 'Sending evenly')}
    loop.addSystem({ update: () => source.advance([8, 2, 7, 3][count % 4]) });
    loop.run();
    await source.advanceAsync(1000);
    loop.clock.pause();
    await source.advanceAsync(1000);
    source.advance(130);
    await source.advanceAsync(8000);
    loop.dispose();
    return sent;`);
  const gaps = (packets) =>
    new Set(packets.slice(1).map(({ time }, i) => Math.round(time - packets[i].time)));
  expect([gaps(sent.slice(2, 95)), gaps(sent.slice(115))]).toEqual([new Set([20]), new Set([20])]);
  expect(sent.at(-1).time - sent[2].time).toBeCloseTo(20 * (sent.at(-1).packet - 2));
});
