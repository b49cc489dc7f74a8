import fc from 'fast-check';
import { ManualClock } from 'tickwright';
import { describe, expect, test } from 'vitest';
import { Client } from '../../examples/snapshots/client.js';
import { MAX_MOVES, MoveQueue } from '../../examples/snapshots/move-queue.js';
import { Room } from '../../examples/snapshots/room.js';
import '../support/seed.js';

// Four by default. RUNS adds more.
const SEEDS = Array.from({ length: Math.ceil(fc.readConfigureGlobal().numRuns / 25) }, (_, at) => at + 1);
const FRAME = 1000 / 60;
const WORST = { latency: 300, jitter: 100 };
const USUAL = { latency: 60, jitter: 10 };
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const share = (values, isCounted) => values.filter(isCounted).length / values.length;

/** A room and its clients, on links like the page's: in order, with exponential jitter. */
function simulate(seed, network) {
  const source = new ManualClock();
  const room = new Room(source);
  const users = [];
  const links = [];
  let state = Math.imul(seed, 0x9e3779b9);
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  function link(deliver) {
    const queue = [];
    links.push(() => {
      while (queue[0]?.due <= source.now()) deliver(JSON.parse(queue.shift().text));
    });
    return (message) => {
      const due = source.now() + network.latency - network.jitter * Math.log(1 - random());
      queue.push({ due, text: JSON.stringify(message) });
    };
  }
  function join(steer = () => [0, 0]) {
    const player = room.join(
      link((message) => {
        if (message.type === 'snapshot') user.newestTime = message.time;
        client.receive(message);
      }),
    );
    const send = link((message) => room.receive(player, message));
    const client = new Client(source, send, steer);
    client.loop.realClock.every(200, () => client.ping());
    const user = { client, player, send, newestTime: 0, extrapolated: false, view: client.view() };
    users.push(user);
    return user;
  }
  /** The room and each client have their frames at different moments. */
  function run(ms, onFrame = () => {}) {
    for (let frame = 0; frame < Math.round(ms / FRAME); frame++) {
      for (let phase = 0; phase < 8; phase++) {
        source.advance(FRAME / 8);
        for (const deliver of links) deliver();
        if (phase === 7) room.loop.tick(source.now());
        const user = users[phase];
        user?.client.loop.tick(source.now());
        if (!user) continue;
        user.view = user.client.view();
        user.extrapolated = user.client.snapshots.time > user.newestTime;
      }
      onFrame();
    }
  }
  /** How far a ship goes in each frame. */
  function steps(ms, find) {
    const path = [find()];
    run(ms, () => path.push(find()));
    return path.slice(1).map((ship, index) => distance(ship, path[index]));
  }
  return { room, join, run, steps };
}

/** Flies a square, 4 pixels in each move, and never reaches a wall. */
function square() {
  let moves = 0;
  return () => {
    const side = Math.floor(moves++ / 45) % 4;
    return [[1, 0, -1, 0][side], [0, 1, 0, -1][side]];
  };
}
const seenBy =
  (watcher, { player }) =>
  () =>
    watcher.view.others.find(({ id }) => id === player.ship.id);

describe.each(SEEDS)('at 300 ms of latency and 100 ms of jitter, seed %i', { tags: 'heavy' }, (seed) => {
  test('the other player stands still in under 2% of frames, and seldom leaps', () => {
    const { join, run, steps } = simulate(seed, WORST);
    const [pilot, watcher] = [join(square()), join()];
    run(3000);
    const seen = steps(60_000, seenBy(watcher, pilot));
    expect(share(seen, (step) => step < 0.4)).toBeLessThan(0.02);
    expect(share(seen, (step) => step > 8)).toBeLessThan(0.01);
  });

  test('a player who rests between straight flights is as smooth', () => {
    const { join, run, steps } = simulate(seed, WORST);
    let dx = 0;
    const [pilot, watcher] = [join(() => [dx, 0]), join()];
    const flights = [];
    run(3000);
    for (let flight = 0; flight < 20; flight++) {
      dx = flight % 2 ? -1 : 1;
      const seen = steps(1500, seenBy(watcher, pilot));
      dx = 0;
      seen.push(...steps(4000, seenBy(watcher, pilot)));
      const moving = seen.map((step) => step >= 0.4);
      // The flight ends where it has covered its 360 pixels, but for the last step.
      let covered = 0;
      const end = seen.findIndex((step) => {
        covered += step;
        return covered >= 356;
      });
      flights.push(...moving.slice(moving.indexOf(true), end));
    }
    expect(share(flights, (moving) => !moving)).toBeLessThan(0.02);
  });

  test('the own ship is never corrected, also across pauses and slow motion', () => {
    const { join, run, steps } = simulate(seed, WORST);
    let steer = square();
    const pilot = join(() => steer());
    run(3000);
    const moved = [1, 0, 1, 0.25, 0, 0.5, 1].flatMap((speed) => {
      pilot.send({ type: 'speed', speed });
      return steps(4000, () => ({ ...pilot.client.own.ship }));
    });
    expect(new Set(moved.map((step) => step.toFixed(6)))).toEqual(new Set(['0.000000', '4.000000']));
    steer = () => [0, 0];
    run(4000);
    expect(pilot.view.own).toEqual(pilot.player.ship);
  });

  test.each([1, 0.25])('at speed %d, shots at the other player need lag compensation to hit', (speed) => {
    const { join, run } = simulate(seed, WORST);
    const [pilot, shooter] = [join(square()), join()];
    shooter.send({ type: 'speed', speed });
    run(5000);
    const hits = [true, false].map((compensate) => {
      const before = shooter.client.score.hits;
      for (let shot = 0; shot < 50; shot++) {
        // An extrapolated ship may be where it never was.
        while (shooter.extrapolated) run(FRAME);
        const { x, y } = seenBy(shooter, pilot)();
        shooter.send({ type: 'shot', x, y, time: compensate ? shooter.client.snapshots.time : undefined });
        run(200);
      }
      run(3000);
      return shooter.client.score.hits - before;
    });
    expect(hits[0]).toBe(50);
    expect(hits[1]).toBeLessThan(10);
  });
});

describe.each([USUAL, WORST])("the room's speed, with %o", (network) => {
  test('all follow a pause, also a player who joins in it, and then slow motion', () => {
    const { room, join, run, steps } = simulate(1, network);
    const [pilot, watcher] = [join(square()), join()];
    run(10_000);
    watcher.send({ type: 'speed', speed: 0 });
    run(3000);
    const late = join(square());
    run(5000);
    expect(late.view.others).toHaveLength(5);
    expect(late.view.own).toEqual(late.player.ship);
    const views = [pilot, watcher, late].map(({ view }) => view);
    run(30_000);
    expect([pilot, watcher, late].map(({ view }) => view)).toEqual(views);

    for (const speed of [0.25, 1]) {
      late.send({ type: 'speed', speed });
      run(5000);
      for (const find of [seenBy(watcher, pilot), seenBy(late, pilot), () => pilot.view.own]) {
        const seen = steps(10_000, find);
        expect(share(seen, (step) => Math.abs(step / speed - 4) < 0.5)).toBeGreaterThan(0.85);
      }
      for (const { client } of [pilot, watcher, late])
        expect(Math.abs(client.server.now() - room.loop.clock.now)).toBeLessThan(100);
    }
  });
});

test('the delay of moves falls again when the link gets better', () => {
  const network = { ...WORST };
  const { join, run } = simulate(1, network);
  let made = 0;
  const { player } = join(() => {
    made++;
    return [0, 0];
  });
  run(20_000);
  expect(made - player.lastMove).toBeGreaterThan(30);
  Object.assign(network, { latency: 20, jitter: 0 });
  run(100_000);
  expect(made - player.lastMove).toBeLessThan(5);
});

test.each(SEEDS)(
  'a player who never rests is smooth on a bad link, and on time 2 s after it, seed %i',
  (seed) => {
    const network = { ...USUAL };
    const { join, run, steps } = simulate(seed, network);
    const steer = square();
    let made = 0;
    const pilot = join(() => {
      made++;
      return steer();
    });
    const watcher = join();
    const late = () => (made - pilot.player.lastMove) * FRAME;
    run(5000);
    Object.assign(network, WORST);
    // The longer trips up and down must be waited for once.
    run(2000);
    expect(share(steps(15_000, seenBy(watcher, pilot)), (step) => step < 0.4)).toBeLessThan(0.06);
    expect(late()).toBeGreaterThan(700);
    Object.assign(network, USUAL);
    run(2000);
    expect(late()).toBeLessThan(400);
    expect(watcher.client.server.now() - watcher.client.snapshots.time).toBeLessThan(400);
    expect(share(steps(5000, seenBy(watcher, pilot)), (step) => step < 0.4)).toBeLessThan(0.02);
    expect(late()).toBeLessThan(200);
  },
);

test('a player who sends too many moves is no faster, and only the newest are kept', () => {
  const { room, steps } = simulate(1, USUAL);
  const player = room.join(() => {});
  for (let number = 1; number <= 10_000; number++)
    room.receive(player, { type: 'move', number, dx: 50, dy: 0 });
  expect(Math.max(...steps(1000, () => ({ ...player.ship })))).toBe(4);
  expect(player.lastMove).toBeGreaterThan(10_000 - MAX_MOVES);
});

test('a queue keeps the order, and loses no move', () => {
  const bursts = fc.array(fc.array(fc.constantFrom(0, 1), { maxLength: 2 }), {
    minLength: 1900,
    maxLength: 1900,
  });
  fc.assert(
    fc.property(bursts, (ticks) => {
      const queue = new MoveQueue();
      const [sent, taken] = [[], []];
      for (const burst of [Array(20).fill(0), ...ticks, ...Array(2 * MAX_MOVES).fill([])]) {
        for (const dx of burst) {
          if (sent.length - (taken.findLast(Boolean)?.number ?? 0) >= MAX_MOVES) break;
          sent.push({ type: 'move', number: sent.length + 1, dx, dy: 0 });
          queue.add(sent.at(-1));
        }
        taken.push(...queue.take());
      }
      expect(taken).toEqual(sent);
    }),
    { numRuns: 20 },
  );
});
