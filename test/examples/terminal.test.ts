import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { GameLoop } from '../../dist/index.js';
import { draw } from '../../out/examples/terminal/draw.js';
import { Game } from '../../out/examples/terminal/game.js';
import { steer } from '../../out/examples/terminal/world.js';
import { findProgram } from '../support/programs.js';
import { root, runNode } from '../support/run-node.js';

const MAIN = 'out/examples/terminal/main.js';

function setUp() {
  const loop = new GameLoop();
  const game = new Game(loop, 1);
  let now = 0;
  const run = (ms) => {
    for (const end = now + ms; now < end; now += 10) loop.tick(now + 10);
  };
  loop.tick(0);
  return { game, run, screen: () => draw(game).lines(false).join('\n') };
}

test('physics runs at 120 Hz and the AI at 10, and both slow down together', () => {
  const { game, run } = setUp();
  run(1000);
  expect([game.physics.steps, game.ai.steps]).toEqual([120, 10]);
  game.toggleSlowMotion();
  run(1250);
  expect([game.physics.steps, game.ai.steps]).toEqual([182, 15]);
});

test('the menu moves while the game is paused, and a step is one step of physics', () => {
  const { game, run, screen } = setUp();
  run(1000);
  game.togglePause();
  expect(screen()).not.toContain('PAUSED');
  run(1000);
  game.step();
  expect([screen(), game.physics.steps]).toEqual([expect.stringContaining('N  new game'), 121]);
  game.togglePause();
  run(500);
  expect(screen()).not.toContain('PAUSED');
});

test('a rewind brings the world back, and the same hunter comes again', () => {
  const { game, run } = setUp();
  steer(game.world, 0, 1);
  run(4000);
  const before = structuredClone(game.world);
  run(2000);
  const after = structuredClone(game.world);
  expect([before.foes.length, after.foes.length]).toEqual([0, 1]);
  game.togglePause();
  game.rewind();
  run(2000);
  expect([game.clock.now, game.world, game.rewinds]).toEqual([4000, before, 2]);
  game.clock.step(2000);
  expect(game.world).toEqual(after);
});

test('a saved game goes on in another loop as it would have', () => {
  const [first, second] = [setUp(), setUp()];
  first.run(5200);
  first.game.toggleSlowMotion();
  first.run(100);
  second.run(700);
  second.game.load(JSON.parse(JSON.stringify(first.game.save())));
  expect([second.game.clock.now, second.game.paused]).toEqual([first.game.clock.now, true]);
  second.game.togglePause();
  for (const { run } of [first, second]) run(3000);
  expect(first.game.world.foes).toHaveLength(1);
  expect([second.game.world, second.game.physics.steps]).toEqual([
    first.game.world,
    first.game.physics.steps,
  ]);
  expect([...second.game.clock.timers.keys()]).toEqual([...first.game.clock.timers.keys()]);
});

test('a save in the middle of a banner goes on typing it', () => {
  const [first, second] = [setUp(), setUp()];
  first.run(2700);
  second.game.load(JSON.parse(JSON.stringify(first.game.save())));
  second.game.togglePause();
  for (const { run } of [first, second]) run(200);
  expect([second.game.banner, first.game.banner.typed]).toEqual([first.game.banner, expect.closeTo(0.8)]);
});

test('with no terminal it plays itself to the end, in plain text', () => {
  const { status, stdout, stderr } = runNode([MAIN]);
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/WAVE 1.*WAVE 2.*rewinding.*Press N/s);
  expect(stdout).not.toContain('\x1b');
});

// The `script` of util-linux lends a terminal.
describe.skipIf(process.platform !== 'linux' || !findProgram('script'))('in a terminal', () => {
  const CRASH = `--import "data:text/javascript,process.on(\\"SIGUSR2\\", () => { throw new Error(\\"planted\\") })"`;

  test.each([
    ['q', 'q', 0],
    ['Ctrl+C', '\x03', 0],
    ['SIGTERM', undefined, 143],
    ['SIGHUP', undefined, 129],
    ['SIGUSR2', undefined, 1],
  ])('%s gives it back as it was', async (way, key, status) => {
    const game = `sh -c 'echo pid=$$; exec "$NODE" ${CRASH} ${MAIN}'`;
    const command = `stty rows 24 cols 80; ${game}; echo status=$?; stty -a`;
    const env = { ...process.env, NODE: process.execPath, SHELL: '/bin/sh', TERM: 'xterm' };
    const child = spawn('script', ['-qc', command, '/dev/null'], { cwd: root, env });
    onTestFinished(() => void child.kill());
    let output = '';
    child.stdout.on('data', (chunk) => {
      output += chunk;
    });
    await vi.waitFor(() => expect(output).toContain('rewinds'), { timeout: 40_000 });
    if (key) child.stdin.write(key);
    else process.kill(Number(output.match(/pid=(\d+)/)[1]), way);
    await once(child, 'close');

    const afterwards = output.split('\x1b[?25h\x1b[?1049l');
    expect(afterwards).toHaveLength(2);
    expect(afterwards[1]).toMatch(new RegExp(`status=${status}\\b.* icanon .* echo `, 's'));
    expect(afterwards[1].includes('Error: planted')).toBe(way === 'SIGUSR2');
  });
});
