// Runs the recipes of the pages on clocks, saves, motion and coroutines, with the rest of a game going on around them.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { root, runModule } from '../support/run-node.js';

/** The first block under a heading, without its imports. */
function recipe(page, heading) {
  const section = readFileSync(join(root, `docs/guides/${page}.md`), 'utf8').split(`\n## ${heading}\n`)[1];
  return section.match(/^```[jt]s\n(.*?)^```/ms)[1].replace(/^import .*/gm, '');
}

const effects = recipe('game-clock', 'Hit-stop and bullet time');
const autosave = recipe('saving', 'When to save');
const scenes = recipe('saving', 'Saving in a tween or a cutscene');
const script = recipe('saving', 'A script that is saved').replaceAll(': string', '');
const offline = recipe('saving', 'Offline progress');
const physics = recipe('motion', 'Motion and physics');
const skipping = recipe('coroutines', 'A cutscene that can be skipped');

/** Runs `body` as a function of `fps` and `options`, in a process that also runs `main`. Returns the value of `main`. */
function play(body, main) {
  const code = `
    import { mkdirSync, readFileSync, renameSync, rmdirSync, writeFileSync } from 'node:fs';
    import { action, damp, GameClock, GameLoop, loadClock, ManualClock, motion, race, saveClock, spawn, spring, Timeline, tween, until } from 'tickwright';
    const copy = (value) => JSON.parse(JSON.stringify(value));
    function game(fps, options = {}) {
      const loop = new GameLoop({ source: new ManualClock() });
      let frames = 0;
      loop.tick(0);
      const frame = () => loop.tick((++frames * 1000) / fps);
      const run = (ms) => { for (let left = Math.round((ms * fps) / 1000); left > 0; left--) frame(); };
      ${body}
    }
    console.log(JSON.stringify(${main}));`;
  return JSON.parse(runModule(code).split('\n').at(-1));
}

const atEachRate = (body, options = {}) =>
  play(body, `[30, 60, 144, 240].map((fps) => game(fps, ${JSON.stringify(options)}))`);
const four = (value) => [value, value, value, value];
const near = (value) => expect.closeTo(value, 5);

describe('hit-stop and bullet time', () => {
  const fight = `
    const ball = { x: 0, previous: 0 };
    function simulate() {
      ball.previous = ball.x++;
      for (const hit of options.hits ?? []) if (hit === ball.x) hitStop();
    }
    ${effects}`;

  test.each([[[10]], [[10, 10, 10]]])('hits at steps %j show the contact, and stop once', (hits) => {
    const body = `${fight}
      const drawn = [], frozen = new Set();
      loop.onFrameEnd(() => {
        drawn.push(ball.previous + (ball.x - ball.previous) * physics.alpha);
        if (world.speed === 0) frozen.add(drawn.at(-1));
      });
      run(1000);
      return { frozen: [...frozen], lost: loop.clock.now - world.now, backward: drawn.some((x, i) => x < drawn[i - 1]) };`;
    expect(atEachRate(body, { hits })).toEqual(four({ frozen: [near(10)], lost: near(80), backward: false }));
  });

  test('a hit in every step neither puts off the stop nor stops the world for good', () => {
    const hits = Array.from({ length: 20 }, (_, index) => index + 1);
    const body = `${fight}
      let first;
      loop.onFrameEnd(() => world.speed === 0 && (first ??= ball.x));
      run(3000);
      return [first <= 2, ball.x > 60, world.now];`;
    const results = atEachRate(body, { hits });
    expect(results).toEqual(four([true, true, near(results[0][2])]));
  });

  test('a menu, a hidden window, or a save from the menu, in any frame, changes nothing', () => {
    const body = `${fight}
      if (options.file) {
        loadClock(loop.clock, options.file.clock);
        Object.assign(ball, options.file.ball);
      } else bulletTime();
      let file;
      for (let index = options.file ? options.at : 0; index < 180; index++) {
        if (index === options.at && !options.file) {
          const hidden = loop.clock.hold();
          toggleMenu();
          hidden.dispose();
          run(3000);
          file = copy({ clock: saveClock(loop.clock), ball });
          toggleMenu();
        }
        frame();
      }
      return { file, end: [world.now, world.speed, world.paused, ball.x] };`;
    const [plain, ...ends] = play(
      body,
      `[game(60, { hits: [3, 20] }).end, ...Array.from({ length: 179 }, (_, at) => {
        const { file, end } = game(60, { hits: [3, 20], at });
        return [end, game(60, { hits: [3, 20], at, file }).end];
      }).flat()]`,
    );
    // Bullet time alone would leave the world at 1500.
    expect(plain[0]).toBeLessThan(1480);
    expect(ends).toEqual(Array(358).fill([near(plain[0]), 1, false, plain[3]]));
  });

  test('a pause during the stop outlasts it', () => {
    const body = `${fight}
      while (world.speed > 0) frame();
      world.pause();
      run(1000);
      return [world.paused, ball.x];`;
    expect(atEachRate(body, { hits: [10] })).toEqual(four([true, 11]));
  });

  test('a second bullet time lasts its full length, and loading an earlier save ends every effect', () => {
    const body = `${fight}
      const calm = saveClock(loop.clock);
      bulletTime();
      run(1500);
      bulletTime();
      run(1500);
      const scale = world.speed;
      hitStop();
      while (world.speed > 0) frame();
      loadClock(loop.clock, calm);
      run(1000);
      return [scale, world.now];`;
    expect(atEachRate(body)).toEqual(four([0.25, near(1000)]));
  });
});

describe('saving', () => {
  const story = `
    const state = { doorX: 0, heroX: 0, keys: 0 };
    const simulate = () => {};
    const actions = [];
    function giveKey() { state.keys++; options.onKey?.(); }
    ${effects}
    ${scenes}`;

  test.each([30, 60, 144])('a save in any frame of a cutscene goes on the same, at %i fps', (fps) => {
    const body = `${story}
      run(500);
      bulletTime();
      openDoor(world);
      cutscene(world);
      const files = [];
      for (let index = 0; index < fps * 3.5; index++) {
        files.push(copy(save()));
        frame();
      }
      return files.slice(0, -6).map((file, index) => {
        // The game that the load replaces is in the middle of its own motion.
        openDoor(world);
        cutscene(world).seek(950);
        load(file);
        for (let left = 6; left > 0; left--) frame();
        return [copy(state), files[index + 6].state];
      });`;
    const pairs = play(body, `game(${fps})`);
    expect(pairs.at(-1)[1]).toEqual({ doorX: 100, heroX: 100, keys: 1 });
    for (const [loaded, { doorX, heroX, keys }] of pairs)
      expect(loaded).toEqual({ doorX: near(doorX), heroX: near(heroX), keys });
  });

  test("a load ends the old game's motion, and a damaged file leaves it running", () => {
    const body = `${story}
      const start = copy(save());
      openDoor(world);
      cutscene(world);
      try { load({ ...start, clock: {} }); } catch {}
      run(500);
      const during = copy(state);
      load(start);
      run(3000);
      return [during, state];`;
    expect(atEachRate(body)).toEqual(
      four([
        { doorX: near(62.5), heroX: near(50), keys: 0 },
        { doorX: 0, heroX: 0, keys: 0 },
      ]),
    );
  });

  test.each([
    ['pay', { guardX: 100, doorX: 100, gold: 0 }],
    ['refuse', { guardX: 0, doorX: 0, gold: 10 }],
    [null, { guardX: 0, doorX: 0, gold: 10 }],
  ])('the script ends the same for the choice %s, with a save and a load in every frame', (choice, end) => {
    const body = `${story.replace('[openDoor, cutscene]', '[openDoor, cutscene, approach, leave, answer]')}
      ${script}
      Object.assign(state, { guardX: 0, gold: 10 });
      approach(world);
      for (let index = 0; index < fps * 8; index++) {
        // The first choice comes before the question, and the last after the answer.
        if (options.choice && [fps / 2, fps * 2, fps * 3].includes(index)) choose(options.choice);
        load(copy(save()));
        frame();
      }
      return state;`;
    expect(atEachRate(body, { choice })).toMatchObject(four(end));
  });

  test("autosave works from a cutscene's call and in the menu, and a failed write keeps the last save", () => {
    const folder = mkdtempSync(join(tmpdir(), 'tickwright-autosave-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const body = `${story}
      const path = ${JSON.stringify(join(folder, 'save.json'))};
      const read = () => JSON.parse(readFileSync(path, 'utf8'));
      let warnings = 0;
      const showWarning = () => warnings++;
      ${autosave}
      options.onKey = autosave;
      cutscene(world);
      run(1500);
      const savedAt = () => read().clock.clock.now;
      const atCall = savedAt();
      load(read());
      run(500);
      toggleMenu();
      mkdirSync(path + '.tmp');
      run(60_000);
      const afterFailure = savedAt();
      rmdirSync(path + '.tmp');
      run(60_000);
      return [atCall, afterFailure, savedAt(), warnings, state.keys];`;
    expect(play(body, 'game(60)')).toEqual([near(1000), near(1000), near(1500), 1, 1]);
  });

  test.each([
    ['2029-12-31', 60_000, 0],
    ['2030-01-02', 60_000, 60],
    ['2030-01-02', Infinity, 86_400],
    ['2130-01-01', Infinity, 604_800],
  ])('offline progress until %s, for a mine that closes after %d ms, pays %i', (today, closing, gold) => {
    const text = offline.replace('2030-01-02', today).replace('60_000', String(closing));
    expect(play(`${text}\nreturn gold;`, 'game(60)')).toBe(gold);
  });
});

test.each([
  ['clock.pause();', 0],
  ['clock.timeScale = 2;', 172_800],
  ['clock.scaleBy(2, { duration: 3_600_000 });', 90_000],
])('offline progress after %s pays %i', (change, gold) => {
  const text = offline.replace('clock.after(60_000, close());', change);
  expect(play(`${text}\nreturn gold;`, 'game(60)')).toBe(gold);
});

test('buffs go on after a load, and stacks have a limit and run out one by one', () => {
  const body = `${recipe('game-clock', 'Buffs')}
    loadClock(player, copy(saveClock(player)));
    for (let count = 0; count < 9; count++) stack('rage', 4000);
    keepLonger('stun', 3500);
    return [0, 1000, 2000, 1000].map((ms) => (player.advance(ms), [stacks('rage'), left('shield'), left('stun')]));`;
  expect(play(body, 'game(60)')).toEqual([
    [5, 5000, 3500],
    [4, 4000, 2500],
    [3, 2000, 500],
    [0, 1000, 0],
  ]);
});

test('the camera, damp and the contact with a platform are the same at any frame rate, also in slow motion', () => {
  const body = `
    const world = loop.clock.child({ name: 'world', timeScale: options.scale });
    const hero = { x: 0 }, view = { x: 0 }, pet = { x: 0 }, platform = { y: 0 };
    let contact;
    function simulate(dt) {
      hero.x += dt;
      if (platform.y >= 44) contact ??= world.now;
    }
    ${physics}
    run(500 / options.scale);
    const saved = copy(saveClock(loop.clock));
    run(2500 / options.scale);
    const lags = [hero.x - view.x, hero.x - pet.x].map(Math.round);
    loadClock(loop.clock, saved);
    run(1000 / options.scale);
    return [...lags, Math.round(contact), platform.y];`;
  for (const scale of [1, 0.25]) expect(atEachRate(body, { scale })).toEqual(four([131, 140, 442, near(50)]));
});

test('a cutscene ends in the same state whenever it is skipped, and ignores an earlier press', () => {
  const text = skipping.replace('{ skip: false }', '{ skip: true }').split('\ninput.skip = true;')[0];
  const body = `
    const lines = [];
    const console = { log: (line) => lines.push(line) };
    ${text}
    clock.after(options.at, () => (input.skip = true));
    for (let left = 100; left > 0; left--) clock.advance(100);
    return lines;`;
  expect(play(body, '[500, 4000, 6000, 9000].map((at) => game(60, { at }))')).toEqual(
    [500, 4000, 6000, 8000].map((at) => [
      'takes the key at x = 100',
      ...(at < 4000 ? [] : ['a fanfare plays']),
      `the game starts at ${at}, with x = 30`,
    ]),
  );
});
