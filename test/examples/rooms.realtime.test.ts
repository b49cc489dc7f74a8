import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { scratchFolder } from '../support/bundle.js';
import { root, runNode } from '../support/run-node.js';

const MAIN = 'out/examples/rooms/main.js';
const folder = scratchFolder();

/** Runs the server until its first report. Returns what it printed, and the clocks that it saved, by room. */
async function runAndStop(file) {
  const server = spawn(process.execPath, [MAIN, file], { cwd: root });
  let output = '';
  server.stdout.on('data', (text) => {
    output += text;
    if (output.includes('frames missed') && !server.killed) server.kill('SIGTERM');
  });
  expect(await once(server, 'close')).toEqual([0, null]);
  const { rooms } = JSON.parse(readFileSync(file, 'utf8'));
  return { output, clocks: new Map(rooms.map(({ name, clock }) => [name, clock.clock])) };
}

test.skipIf(process.platform === 'win32')(
  'the server closes a room that throws, and after SIGTERM goes on with every timer where it was',
  async () => {
    const file = join(folder, 'rooms.json');
    const first = await runAndStop(file);
    expect(first.output).toMatch(
      /\nplayers can join .*\nroom 13 failed, and is closed.*\n200 rooms, .*\nstopped: saved 200 rooms/s,
    );
    const second = await runAndStop(file);
    expect(second.output).toMatch(/^resumed 200 rooms/);

    const find = ({ entries }, name) => entries.find((entry) => (entry.action ?? entry.name) === name);
    const survivors = [...second.clocks].filter(([name]) => first.clocks.has(name));
    expect(survivors.length).toBeGreaterThan(0);
    for (const [name, after] of survivors) {
      const before = first.clocks.get(name);
      expect(after.now).toBeGreaterThan(before.now);
      expect(find(after, 'finish').due).toBe(find(before, 'finish').due);
      expect(find(after, 'spawn').origin).toBe(find(before, 'spawn').origin);
      expect(find(after, 'tick').anchor).toBe(find(before, 'tick').anchor);
      expect(find(after, 'tick').steps).toBeGreaterThan(find(before, 'tick').steps);
    }
    const phases = new Set([...first.clocks.values()].map((clock) => find(clock, 'tick').anchor));
    expect(phases.size).toBeGreaterThan(190);
  },
);

test.skipIf(process.platform === 'win32')(
  'a season ends by the calendar while the server is down',
  async () => {
    const file = join(folder, 'seasons.json');
    const { output } = await runAndStop(file);
    const end = Date.parse(/season 1 ends at (.*)/.exec(output)[1]);
    const hourEarlier = (key, value) => (['now', 'time', 'due'].includes(key) ? value - 3_600_000 : value);
    const saved = JSON.parse(readFileSync(file, 'utf8'));
    saved.calendar.clock = JSON.parse(JSON.stringify(saved.calendar.clock), hourEarlier);
    writeFileSync(file, JSON.stringify(saved));
    expect((await runAndStop(file)).output.match(/^season .*/gm)).toEqual([
      `season 1 ended at ${new Date(end - 3_600_000).toISOString()}`,
      expect.stringMatching(/^season 2 ends/),
    ]);
  },
);

test('the server does not overwrite a save that it cannot read', () => {
  const file = join(folder, 'damaged.json');
  writeFileSync(file, '{"rooms":[{"name":"a","clock":{}}]}');
  const { status, stderr } = runNode([MAIN, file]);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/Cannot resume.*must be a result of saveClock/),
  ]);
  expect(readFileSync(file, 'utf8')).toContain('"clock":{}');
});

/** Starts a server, and returns how to join its rooms. */
async function serve(name) {
  const file = join(folder, name);
  const server = spawn(process.execPath, [MAIN, file], { cwd: root });
  // The second process shares the output, so this waits for both.
  const ended = once(server, 'close');
  onTestFinished(async () => {
    server.kill('SIGKILL');
    await ended;
  });
  let output = '';
  server.stdout.on('data', (text) => {
    output += text;
  });
  const printed = (pattern) => expect.poll(() => output, { timeout: 60_000 }).toMatch(pattern);
  await printed(/room=NAME/);
  const [url, port] = /ws:\/\/127\.0\.0\.1:(\d+)/.exec(output);
  function connect(path) {
    const socket = new WebSocket(url + path);
    const packets = [];
    socket.on('message', (data) => packets.push(JSON.parse(data)));
    const receives = (count) => expect.poll(() => packets.length, { timeout: 60_000 }).toBeGreaterThan(count);
    return { socket, packets, receives, closed: once(socket, 'close').then(([code]) => code) };
  }
  return { server, port, printed, connect, ended, output: () => output };
}

test("a player gets its room's state in each frame, and so do the bots", async () => {
  const { server, printed, connect } = await serve('players.json');
  const { packets, receives, closed } = connect('/?room=room%207');
  await receives(45);
  expect(packets.map(({ room, frame }) => [room, frame])).toEqual(
    packets.map((_, index) => ['room 7', packets[0].frame + index]),
  );
  expect(packets.at(-1).state.distance).toBeGreaterThan(packets[0].state.distance);
  await printed(/bots got \d+ packets, median jitter [\d.]+ ms/);
  if (process.platform === 'win32') return;
  server.kill('SIGTERM');
  expect(await Promise.all([closed, once(server, 'close')])).toEqual([1001, [0, null]]);
});

test('a player with no room, or with too long a message, is disconnected while the others play on', async () => {
  const { connect } = await serve('refused.json');
  const [good, talker] = [connect('/?room=room+1'), connect('/?room=room+1')];
  // Room 13 throws soon after it starts.
  const lost = ['/', '/?room=', '/?room=lobby', '/?room=%E0%A4%A', '/?room=room+13'].map(connect);
  await talker.receives(0);
  talker.socket.send('x'.repeat(2000));
  expect(await Promise.all(lost.map(({ closed }) => closed))).toEqual(lost.map(() => 4404));
  expect([1006, 1009]).toContain(await talker.closed);
  await good.receives(good.packets.length + 3);
});

test('a port that cannot be used is named, and nothing is saved', async () => {
  const { port } = await serve('first.json');
  const file = join(folder, 'second.json');
  for (const bad of [port, '70000', 'http']) {
    const { status, stderr } = runNode([MAIN, file, bad]);
    expect([status, stderr]).toEqual([1, expect.stringContaining(`Cannot listen on port ${bad}.`)]);
  }
  expect(existsSync(file)).toBe(false);
});

test('a first run migrates the old save and moves a room, whose bot rejoins and whose bet is paid once', async () => {
  const { server, printed, connect, ended, output } = await serve('tour.json');
  for (const line of [/moved with/, /a bot rejoined/, /250 cents/, /300 cents/]) await printed(line);
  const [, name, secondPid] = /(room \d+): moved with an open bet, from process \d+ to (\d+)/.exec(output());
  expect(await connect(`/?room=${encodeURIComponent(name)}`).closed).toBe(4301);
  server.kill('SIGTERM');
  await ended;
  expect(output()).toMatch(/^room 1: migrated 'wager'.*\nroom 1: dropped the retired 'showAdvert'/s);
  expect(
    output()
      .match(/^.* cents .*$/gm)
      .sort(),
  ).toEqual([
    `room 1: paid 250 cents to player 1, in process ${server.pid}`,
    `${name}: paid 300 cents to player 2, in process ${secondPid}`,
  ]);
  const saved = readFileSync(join(folder, 'tour.json'), 'utf8');
  for (const gone of ['wager', 'showAdvert', name]) expect(saved).not.toContain(`"${gone}"`);
});

test('a save that the example of release 0.2.0 wrote still opens', async () => {
  copyFileSync(join(root, 'test/fixtures/rooms-0.2.0.json'), join(folder, 'released.json'));
  const { connect, output } = await serve('released.json');
  expect(output()).toMatch(/^resumed 2 rooms/);
  const { packets, receives } = connect('/?room=room+1');
  await receives(10);
  expect(packets.at(-1).state.distance).toBeGreaterThan(900);
});
