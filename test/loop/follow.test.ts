import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import {
  action,
  GameLoop,
  loadClock,
  ManualClock,
  saveClock,
  spawn,
  spring,
  Timeline,
  tween,
} from '../../lib/index.js';
import { SyncedClock } from '../../lib/sync/index.js';

function rig(time = 1000, ready = true, options = {}) {
  const source = { time, ready, now: () => source.time };
  const loop = new GameLoop(options);
  const clock = loop.follow(source);
  let timestamp = 0;
  loop.tick(0);
  /** Runs a frame of `delta` in which the source reads `to`. */
  const frame = (to, delta = 16) => {
    source.time = to;
    timestamp += delta;
    loop.tick(timestamp);
  };
  return { source, loop, clock, frame, log: [] };
}

test("its time is the source's, through a hitch that maxDelta cuts", () => {
  const { loop, clock, frame, log } = rig();
  const box = { x: 0 };
  const system = loop.addSystem({ clock, hz: 100, update() {} });
  loop.addSystem({ clock, update: (dt) => log.push(Math.round(dt)) });
  tween(clock, box, { x: 1000 }, { duration: 1000 });
  frame(1016);
  frame(1616, 600);
  expect([clock.now, loop.clock.now, system.steps, log]).toEqual([1616, 266, 61, [16, 600]]);
  expect(box.x).toBeCloseTo(616);
});

test("its timers fire in time order with the loop's others", () => {
  const { loop, clock, frame, log } = rig();
  loop.clock.after(10, () => log.push(['game', clock.now]));
  for (const ms of [15, 25]) clock.after(ms, () => log.push([ms, loop.clock.now]));
  frame(1040, 20);
  expect(log).toEqual([
    [15, 7.5],
    ['game', 1020],
    [25, 12.5],
  ]);
});

test('it stands still until the source is ready, and then all on it keeps the time that it had left', () => {
  const { source, loop, clock, frame, log } = rig(NaN, false);
  const child = clock.child();
  const box = { tweened: 0, cued: 0, sprung: 0 };
  clock.after(100, () => log.push(['timer', clock.now]));
  clock.every(60, () => log.push(['repeat', clock.now]));
  child.after(110, () => log.push(['child', child.now]));
  const system = loop.addSystem({ clock, hz: 20, update() {} });
  tween(clock, box, { tweened: 240 }, { duration: 240 });
  new Timeline(clock).tween(box, { cued: 240 }, { duration: 240 }).play();
  spring(clock, box, { sprung: 1 }, { duration: 2000 });
  spawn(clock, function* () {
    yield 105;
    log.push(['coroutine', clock.now]);
  });
  frame(NaN, 200);
  expect([clock.now, log]).toEqual([0, []]);
  source.ready = true;
  frame(5e6);
  expect([clock.now, child.now, log]).toEqual([5e6, 0, []]);
  frame(5e6 + 120);
  expect(log).toEqual([
    ['repeat', 5e6 + 60],
    ['timer', 5e6 + 100],
    ['coroutine', 5e6 + 105],
    ['child', 110],
    ['repeat', 5e6 + 120],
  ]);
  expect([system.steps, box.tweened, box.cued]).toEqual([2, expect.closeTo(120), expect.closeTo(120)]);
  expect(box.sprung).toBeLessThan(0.2);
});

test('after a jump past maxGap, one-shots fire but repeats and systems skip', () => {
  const { loop, clock, frame, log } = rig(0);
  const child = clock.child();
  const systems = [clock, child].map((each) => loop.addSystem({ clock: each, hz: 100, update() {} }));
  const repeat = clock.every(100, () => log.push(['repeat', repeat.missed]));
  clock.after(30_000, () => log.push(['timer', clock.now]));
  frame(60_050);
  expect(log.splice(0)).toEqual([
    ['repeat', 599],
    ['timer', 30_000],
  ]);
  frame(60_200);
  expect([log, systems.map(({ steps }) => steps)]).toEqual([
    [
      ['repeat', 0],
      ['repeat', 0],
    ],
    [16, 16],
  ]);
});

test('a step back is a rewind, also to before its first time', () => {
  const { clock, frame, log } = rig();
  clock.after(50, () => log.push('done'), { undo: () => log.push('undone') });
  for (const time of [1100, -200, 1000, 1050]) {
    frame(time);
    expect(clock.now).toBe(time);
  }
  expect(log).toEqual(['done', 'undone', 'done']);
});

test('it cannot be paused, scaled, stepped or rewound, but a child can', () => {
  const { clock, frame } = rig();
  const child = clock.child();
  const changes = [
    (each) => each.pause(),
    (each) => each.hold(),
    (each) => each.scaleTo(2, 10),
    (each) => Object.assign(each, { timeScale: 2 }),
    (each) => each.step(1),
    (each) => each.rewind(1),
  ];
  for (const change of changes) {
    expect(() => change(clock)).toThrow(/follows a source, so only a child/);
    change(child);
  }
  frame(1010);
  expect([clock.now, child.now]).toEqual([1010, 0]);
});

test('a bad source is refused, and a bad reading goes to onError', () => {
  const errors = [];
  const { loop, clock, frame } = rig(0, true, {
    onError: (error, context) => errors.push([error.message, context.clock]),
  });
  expect(() => loop.follow({})).toThrow(/source must be an object with a now\(\) method/);
  expect(() => loop.follow({ now: () => '1' })).toThrow(/source.now\(\) must be a number .* got "1"/);
  frame(10);
  frame(NaN);
  expect([clock.now, errors]).toEqual([10, [[expect.stringMatching(/source.now\(\) .* got NaN/), clock]]]);
  frame(30);
  expect(clock.now).toBe(30);
});

test('once it is disposed the source is no longer read', () => {
  const { source, clock, frame } = rig();
  clock.dispose();
  source.now = () => expect.unreachable();
  frame(2000);
  expect(clock.now).toBe(1000);
});

test('it follows a SyncedClock, and timeAt works on it', () => {
  const source = new ManualClock();
  const server = new SyncedClock({ source });
  const loop = new GameLoop({ source });
  const clock = loop.follow(server);
  loop.tick(0);
  source.advance(40);
  server.addRoundTrip({ sent: 0, remote: 5020, received: 40 });
  loop.tick(40);
  source.advance(20);
  loop.tick(60);
  expect([clock.now, loop.timeAt(65, clock)]).toEqual([5060, 5065]);
});

test('whatever the source and the frames do, it reads the same time and fires each timer once it is reached', () => {
  const move = fc.record({
    by: fc.oneof(fc.double({ min: -50, max: 100, noNaN: true }), fc.constantFrom(0, 5000, -3000)),
    delta: fc.constantFrom(0, 1, 16.7, 400, 2000),
    delay: fc.double({ min: 1, max: 500, noNaN: true }),
    realScale: fc.constantFrom(1, 1, 0.3, 0),
  });
  const property = fc.property(fc.array(move), (moves) => {
    const { source, loop, clock, frame } = rig();
    const timers = [];
    for (const { by, delta, delay, realScale } of moves) {
      const timer = { due: clock.now + delay, highest: -Infinity, firedAt: undefined };
      clock.after(delay, () => Object.assign(timer, { firedAt: clock.now }));
      timers.push(timer);
      loop.realClock.timeScale = realScale;
      frame(source.time + by, delta);
      expect(clock.now).toBeCloseTo(source.time, 1);
      for (const each of timers) {
        each.highest = Math.max(each.highest, source.time);
        if (each.highest >= each.due) expect(each.firedAt).toBeCloseTo(each.due, 6);
        else if (each.highest < each.due - 0.1) expect(each.firedAt).toBeUndefined();
      }
    }
  });
  fc.assert(property);
});

function* forever(note, ...waits) {
  for (;;) for (const wait of waits) note(yield wait);
}

/** Each calls `note` every 100 ms. */
const REPEATERS = {
  repeat: (clock, note) => clock.every(100, note),
  system: (clock, note, loop) => loop.addSystem({ clock, hz: 10, update: note }),
  timeline: (clock, note) => new Timeline(clock, { times: Infinity }).wait(100).call(note).play(),
  coroutine: (clock, note) => spawn(clock, forever(note, 100)),
};
const DAY = 86_400_000;

test.each(Object.keys(REPEATERS))('a %s goes on in phase after its source restarts', (kind) => {
  const { loop, clock, frame, log } = rig(600_030);
  const child = clock.child();
  const childLog = [];
  REPEATERS[kind](clock, () => log.push(clock.now), loop);
  const oneShot = clock.after(5000, () => {});
  frame(600_460);
  REPEATERS[kind](child, () => childLog.push(child.now), loop);
  frame(600_700);
  log.length = childLog.length = 0;
  frame(0);
  frame(450);
  expect([log, childLog]).toEqual([
    [130, 230, 330, 430],
    [130, 230, 330, 430],
  ]);
  expect(oneShot.remaining).toBe(605_030 - 450);
});

test('a step back of less than a period adds no fire to a new repeat', () => {
  const { loop, clock, frame, log } = rig();
  for (const start of Object.values(REPEATERS)) start(clock, () => log.push(clock.now), loop);
  frame(995);
  frame(1150);
  expect(log).toEqual([1100, 1100, 1100, 1100]);
});

test.each([
  [{}, 0.2],
  [{ yoyo: true }, 0.8],
  [{ delay: 100 }, 0.2],
  [{ delay: 200, yoyo: true }, 0.8],
])('an endless tween with %o goes on in phase after its source restarts', (options, x) => {
  const { clock, frame } = rig(600_030);
  const box = { x: 0 };
  tween(clock, box, { x: 1 }, { duration: 100, times: Infinity, ...options });
  frame(600_080);
  frame(0);
  frame(550);
  expect(box.x).toBeCloseTo(x);
});

test('an endless tween or timeline stands still for less than one leg after its source restarts', () => {
  const { clock, frame } = rig(600_130);
  const boxes = [{ x: 0 }, { x: 0 }];
  tween(clock, boxes[0], { x: 100 }, { duration: 100, times: Infinity });
  new Timeline(clock, { times: Infinity }).tween(boxes[1], { x: 100 }, { duration: 100 }).play();
  frame(600_180);
  frame(0);
  frame(50);
  expect(boxes.map(({ x }) => Math.round(x))).toEqual([20, 20]);
});

test('a fire stays as far in the past while the source is not ready', () => {
  const { source, clock, frame, log } = rig();
  const timer = clock.after(10, () => {}, { undo: () => log.push('undo') });
  frame(1060);
  source.ready = false;
  frame(0);
  source.ready = true;
  for (const time of [-5000, -5010, -5049]) frame(time);
  expect(log).toEqual([]);
  frame(-5051);
  expect([log, timer.remaining]).toEqual([['undo'], 1]);
});

test.each(Object.keys(REPEATERS))('a %s skips a leap of a day, and stays in phase', (kind) => {
  for (const onChild of [false, true]) {
    const { loop, clock, frame, log } = rig(0);
    const own = onChild ? clock.child() : clock;
    REPEATERS[kind](own, () => log.push(own.now), loop);
    frame(DAY + 50);
    expect(log[0]).toBe(100);
    expect(log.splice(0).length).toBeLessThanOrEqual(2);
    frame(DAY + 250);
    expect(log).toEqual([DAY + 100, DAY + 200]);
  }
});

test('a timeline skips whole legs in a leap, and then goes on as a twin that played them all', () => {
  const shape = fc.record({
    calls: fc.uniqueArray(fc.constantFrom(0, 10, 30, 75, 100), { minLength: 1 }),
    yoyo: fc.boolean(),
    reversed: fc.boolean(),
    times: fc.constantFrom(7, 30, 31, Infinity),
    timeScale: fc.constantFrom(1, 2),
    before: fc.nat(250),
    leap: fc.integer({ min: 1001, max: 4000 }),
  });
  const run = ({ calls, reversed, before, leap, ...options }, stride) => {
    const { clock, frame, log } = rig(0);
    const box = { x: 0 };
    const ends = [];
    const timeline = new Timeline(clock, { ...options, onComplete: () => ends.push(clock.now) });
    if (calls.length % 2 === 0) timeline.tween(box, { x: 1 }, { duration: 100 });
    else timeline.wait(100);
    for (const at of calls) timeline.call(() => log.push(`${at} at ${clock.now}`), { at });
    if (reversed) timeline.seek(5000).reverse();
    else timeline.play();
    frame(before);
    log.length = 0;
    for (let gone = stride; gone < leap; gone += stride) frame(before + gone);
    frame(before + leap);
    const during = log.splice(0);
    const x = Math.round(box.x * 1e6);
    frame(before + leap + 300);
    return { during, after: { log, x, ends, time: timeline.time } };
  };
  const property = fc.property(shape, (options) => {
    const leapt = run(options, Infinity);
    const played = run(options, 200);
    expect(leapt.after).toEqual(played.after);
    expect(played.during).toEqual(expect.arrayContaining(leapt.during));
    expect(leapt.during.length).toBeLessThanOrEqual(5 * options.calls.length);
  });
  const turning = { calls: [10, 0, 75, 100], yoyo: true, reversed: true, times: 31, before: 1, leap: 1009 };
  fc.assert(property, { examples: [[turning]] });
});

test('a leap makes every call of a long timeline with one leg', () => {
  const { clock, frame, log } = rig(0);
  const timeline = new Timeline(clock);
  for (let index = 0; index < 300; index++) timeline.wait(10).call(() => log.push(clock.now));
  timeline.play();
  frame(DAY);
  expect([log.length, log.at(-1), timeline.active]).toEqual([300, 3000, false]);
});

/** Each starts a wait of 100 ms that ends with `next`. */
const LINKS = {
  timers: (clock, next) => clock.after(100, next),
  tweens: (clock, next) => tween(clock, { duration: 100, onComplete: next }),
  timelines: (clock, next) =>
    new Timeline(clock, { onComplete: next })
      .call(() => {}, { at: 40 })
      .wait(60)
      .play(),
};

test.each(Object.keys(LINKS))('a leap cuts a chain of %s after 100 links, and it then goes on', (kind) => {
  const { clock, frame, log } = rig(0);
  const link = () => LINKS[kind](clock, () => log.push(clock.now) && link());
  link();
  frame(DAY / 100);
  expect(log.splice(0)).toEqual(Array.from({ length: 101 }, (_, index) => 100 * (index + 1)));
  frame(DAY / 100 + 250);
  expect(log.map((time) => time - DAY / 100)).toEqual([0, 100, 200]);
});

test('a leap cuts a coroutine whose waits differ, and a timeline that seeks back', () => {
  const { clock, frame } = rig(0);
  const counts = [0, 0];
  spawn(
    clock,
    forever(() => counts[0]++, 40, 60),
  );
  const timeline = new Timeline(clock).wait(100).call(() => ++counts[1] && timeline.seek(0));
  timeline.wait(1).play();
  frame(DAY / 100);
  expect(counts).toEqual([101, 101]);
  frame(DAY / 100 + 250);
  expect(counts).toEqual([107, 104]);
});

test.each([2, 0, -1])('a save of it loads with a timeScale of 1, after a frame at a speed of %d', (speed) => {
  const { loop, clock, frame } = rig();
  clock.child({ name: 'slow', timeScale: 0.5 });
  frame(1000 + 16 * speed);
  const child = loop.clock.child();
  loadClock(child, JSON.parse(JSON.stringify(saveClock(clock))));
  frame(0, 100);
  expect([child.timeScale, child.now, child.children.get('slow').timeScale]).toEqual([
    1,
    1100 + 16 * speed,
    0.5,
  ]);
});

test.each([
  ['stepped', (real) => real.step(500)],
  ['stepped in a listener', (real) => real.onAdvance(() => real.step(500))],
  ['scaled', (real) => real.scaleTo(5, 0)],
  ['scaled in a timer', (real) => real.after(4, () => real.scaleTo(5, 0))],
  ['ramped', (real) => real.scaleTo(5, 20)],
])('it does not run ahead of its source when realClock is %s', (_, change) => {
  const { loop, clock, frame, log } = rig();
  const child = clock.child();
  clock.after(33, () => log.push('early'));
  frame(1016);
  change(loop.realClock);
  expect(clock.now).toBe(1016);
  frame(1032);
  expect([clock.now, child.now, log]).toEqual([1032, 32, []]);
});

test('when the system clock is set back, nothing on calendar time fires twice, also after a save', () => {
  let date = Date.parse('2030-01-01');
  using _date = vi.spyOn(Date, 'now').mockImplementation(() => date);
  const loop = new GameLoop();
  const calendar = loop.follow({ now: Date.now });
  let paid = 0;
  const pay = action('pay', () => paid++);
  calendar.every(60_000, pay(), { whenLate: 'burst' });
  for (const [frame, minutes] of [10, -5, 3, 3].entries()) {
    date += minutes * 60_000;
    loop.tick(frame * 16);
    loadClock(calendar, saveClock(calendar), { actions: [pay] });
  }
  expect([paid, calendar.now]).toEqual([11, date]);
});
