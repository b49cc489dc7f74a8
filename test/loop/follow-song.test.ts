// A followed clock whose source is a song that loops.
import { describe, expect, test } from 'vitest';
import { GameLoop, ManualClock, spawn, Timeline } from '../../lib/index.js';
import { SyncedClock } from '../../lib/sync/index.js';

/** A song of 2,000 ms. `connect` gives the `now` to follow, from a function that reads the time played. */
function rig(connect = (played) => () => played() % 2000, points = { loopEnd: 2000 }) {
  const source = new ManualClock();
  const loop = new GameLoop({ source });
  const song = { offset: 0 };
  const played = () => source.now() + song.offset;
  const clock = loop.follow({ now: connect(played, loop, source), ...points });
  loop.tick(0);
  function play(ms, frame = 1000 / 60) {
    for (const end = source.now() + ms; source.now() < end; loop.tick(source.now())) source.advance(frame);
  }
  return { loop, clock, song, play, played };
}

const POSITIONS = {
  'starts again': (played) => () => played() % 2000,
  'keeps counting': (played) => played,
  'moves in steps of 250': (played) => () => (250 * Math.floor(played() / 250)) % 2000,
  'comes from a SyncedClock': (played, loop, source) => {
    const music = new SyncedClock({ source });
    loop.onFrameStart(() => music.addReading((21 * Math.floor(played() / 21)) % 2000));
    return () => music.now();
  },
};

describe.each(Object.keys(POSITIONS))('a position that %s', (kind) => {
  test.each([7, 1000 / 60, 20, 130])('gives 80 beats in 20 loops, in frames of %d ms', (frame) => {
    const { loop, clock, play, played } = rig(POSITIONS[kind]);
    const logs = [clock, clock.child()].flatMap((each) => {
      const beats = [[], [], [], []];
      const note = (index) => () => beats[index].push(Math.round(played() / 500));
      each.every(500, note(0));
      loop.addSystem({ clock: each, hz: 2, update: note(1) });
      new Timeline(each, { times: Infinity }).wait(500).call(note(2)).play();
      spawn(each, function* () {
        for (;;) note(3)(yield 500);
      });
      return beats;
    });
    play(40_200, frame);
    expect(logs).toEqual(Array(8).fill(Array.from({ length: 80 }, (_, index) => index + 1)));
  });
});

test('after an intro it loops from loopStart, and a one-shot waits for the time that is played', () => {
  const { clock, play, played } = rig((played) => played, { loopStart: 1000, loopEnd: 2000 });
  const log = [];
  clock.every(500, () => log.push(Math.round(clock.now)));
  clock.after(2750, () => log.push(['once', played()]));
  play(3600, 10);
  expect(log).toEqual([500, 1000, 1500, 2000, 1500, ['once', 2750], 2000, 1500]);
});

test('a seek back is still a rewind', () => {
  const { clock, song, play } = rig();
  const timer = clock.after(1500, () => {});
  play(1200, 10);
  song.offset = -1200;
  play(10, 10);
  expect([clock.now, timer.remaining]).toEqual([10, 1490]);
});

test('the beat stays in phase through a gap of many loops', () => {
  const { clock, play } = rig();
  const log = [];
  clock.every(500, () => log.push(Math.round(clock.now)));
  play(60_700, 60_700);
  expect(log.splice(0).length).toBeLessThanOrEqual(2);
  play(1000, 10);
  expect(log).toEqual([1000, 1500]);
});

test('the last beat may dispose the clock, and bad loop points are refused', () => {
  const { loop, clock, play } = rig();
  clock.after(2000, () => clock.dispose());
  play(2100);
  expect(clock.now).toBe(2000);
  for (const loopEnd of [0, NaN, '1'])
    expect(() => loop.follow({ now: () => 0, loopEnd })).toThrow('source.loopEnd must');
  expect(() => loop.follow({ now: () => 0, loopStart: NaN })).toThrow('source.loopStart must');
});
