import { expect, test, vi } from 'vitest';
import { fixed, Random, Replay } from '../../lib/lockstep/index.js';
import { pair } from './support/pair.js';
import { TestRoom } from './support/test-room.js';

/** One object of each class, after two seconds of a match. */
function playedMatch() {
  const { room, a } = pair();
  room.run(2000);
  const { server, network } = room;
  return { client: a.client, server, network, random: new Random(1), replay: new Replay(room.file) };
}

test.each(['client', 'server', 'network', 'random'])('a %s shows nothing of its internals', (name) => {
  const object = playedMatch()[name];
  expect([Reflect.ownKeys(object), JSON.stringify(object)]).toEqual([[], '{}']);
});

test('a replay describes its match, and hides its internals', () => {
  const { replay, server } = playedMatch();
  const fields = { hz: 15, players: 2, inputSize: 1, ticks: server.tick, truncated: true };
  expect(Reflect.ownKeys(replay)).toEqual([]);
  expect(replay).toMatchObject(fields);
});

test.each([
  [
    'client',
    'status closeReason token player hz tick confirmedTicks alpha progress roundTrip jitterBuffer stats',
  ],
  ['server', 'hz started tick'],
  ['replay', 'hz players inputSize ticks truncated initialState desyncs'],
])('assigning to a read-only member of a %s throws', (name, members) => {
  const object = playedMatch()[name];
  for (const member of members.split(' ')) {
    const before = object[member];
    expect(() => Object.assign(object, { [member]: -1 }), member).toThrow(TypeError);
    expect(object[member]).toEqual(before);
  }
});

test('fixed is read-only', () => {
  expect(() => Object.assign(fixed, { ONE: 1 })).toThrow(TypeError);
});

test('a game cannot replace the bytes of an input, which later ticks reuse', () => {
  const inputs = playedMatch().replay.inputsAt(10);
  expect(() => Object.assign(inputs[0], { data: Uint8Array.of(9) })).toThrow(TypeError);
});

test('a subclass of Replay may add fields', () => {
  class NamedReplay extends Replay {
    title = 'final';
  }
  const { room } = pair();
  room.run(100);
  expect(new NamedReplay(room.file)).toMatchObject({ title: 'final', players: 2 });
});

test('connect gets no internal object as its `this`', () => {
  const room = new TestRoom();
  const connect = vi.fn(() => room.network.connect(room.server));
  room.join({ connect });
  room.run(100);
  expect(connect.mock.contexts).toEqual([undefined]);
});
