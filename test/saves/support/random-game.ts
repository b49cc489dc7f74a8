import { action, GameClock, loadClock, saveClock } from '../../../lib/index.js';
import { checksum, Random } from '../../../lib/lockstep/index.js';

const KEYS = ['a', 'b', '__proto__', '7'];
const DELAYS = [0, 10, 10, 1000 / 60, 25, 33.3, 100 / 3, 100, 250.7, 5000, Infinity];
const SCALES = [0, 0.1, 1 / 3, 0.7, 1, 1, 2.5, 7];

/**
 * A game whose actions change its own tree of clocks at random. Its whole state is the tree and the generator, and it
 * logs all that an action can see. It is a lockstep `Simulation` too.
 */
export class RandomGame {
  log = [];
  hash = 0;
  clock = new GameClock();
  /** Called at the end of each action that has fired. */
  afterAction = () => {};
  #whenLate;
  #random;
  #act = action('act', (data, { clock, timer, cancelled }) => {
    const { key, remaining, progress, timesLeft, missed } = timer;
    this.#note(
      data.id,
      clock.name,
      clock.now,
      this.clock.now,
      cancelled,
      key,
      remaining,
      progress,
      timesLeft,
      missed,
    );
    this.#note(
      [...clock.timers].map(([key, timer]) => [key, timer.remaining]),
      [...clock.children.keys()],
    );
    if (cancelled) return;
    if (this.#random.int(0, 9) === 0) timer.reschedule(this.#delay() + 5);
    this.change();
    this.afterAction();
  });

  /** A load keeps the children of another game's set-up, so a game that is only there to be loaded into has none. */
  constructor(seed, { hasSetUp = true, whenLate = 'skip' } = {}) {
    this.#whenLate = whenLate;
    if (!hasSetUp) this.clock.advance(1);
    this.#random = new Random(seed);
    for (let count = this.#random.int(5, 80); count > 0; count--) this.change();
  }

  change() {
    const random = this.#random;
    const clocks = [this.clock];
    for (const each of clocks) clocks.push(...each.children.values());
    const clock = this.#pick(clocks);
    const timer = clock.timers.get(this.#pick(KEYS));
    const work = random.int(0, 7) === 0 ? null : this.#act({ id: random.int(0, 999) });
    const options = { key: this.#pick([undefined, ...KEYS]), fireOnCancel: random.int(0, 3) === 0 };
    // Only the same action and data may replace an action that has `fireOnCancel`, so those have no key.
    if (work !== null && options.key !== undefined) options.fireOnCancel = false;
    const name = this.#pick(KEYS);
    const repeat = (more) => clock.every(this.#delay() + 7, work, { ...options, ...more });
    this.#pick([
      () => clock.after(this.#delay(), work, options),
      () => clock.after(this.#delay(), work, options),
      () => clock.after(this.#delay(), work, { ...options, elapsed: 3.3 }),
      () => repeat({ times: random.int(1, 4) }),
      () => repeat({ times: 3, delay: this.#delay(), whenLate: this.#whenLate }),
      () => clock.timers.has('b') || repeat({ key: 'b', times: 40, fireOnCancel: false }),
      () => timer?.extend(random.int(-400, 400) / 7),
      () => (timer?.paused ? timer.resume() : timer?.pause()),
      () => timer?.cancel(),
      () =>
        clock.scaleBy(random.int(0, 4) / 2, {
          duration: this.#delay(),
          delay: this.#pick([0, 1000 / 60]),
          fade: random.int(0, 2) * 9,
          key: options.key,
        }),
      () =>
        clock.children.has(name) ||
        clock.child({ name, start: random.int(-9, 9) * 1.1, timeScale: this.#pick(SCALES) }),
      () => clock.children.has(name) || clock.child({ name }),
      () => clock.scaleTo(this.#pick(clock.parent ? SCALES : SCALES.slice(2)), this.#pick([0, 50, 333.3])),
      () => (clock.paused ? clock.resume() : clock.parent && random.int(0, 1) && clock.pause()),
      () => random.int(0, 3) === 0 && clock.children.get(name)?.dispose(),
    ])();
  }

  step(inputs = []) {
    const random = this.#random;
    for (const { data } of inputs) if (data[0] < 40) this.change();
    if (random.int(0, 2) === 0) this.change();
    const clock = this.#pick([this.clock, ...this.clock.children.values()]);
    const roll = random.int(0, 19);
    if (roll === 0) clock.step(21.7);
    if (roll === 1) clock.rewind(21.7);
    this.clock.advance(this.#pick([0, 1000 / 60, 1000 / 60, 10, 0.1, 77.7]));
  }

  get text() {
    return JSON.stringify([saveClock(this.clock), this.#random.state, this.hash]);
  }

  set text(text) {
    const [saved, state, hash] = JSON.parse(text);
    loadClock(this.clock, saved, { actions: [this.#act] });
    this.#random.state = state;
    this.hash = hash;
  }

  save() {
    return new TextEncoder().encode(this.text);
  }

  load(bytes) {
    this.text = new TextDecoder().decode(bytes);
  }

  #note(...values) {
    const line = JSON.stringify(values);
    this.log.push(line);
    this.hash = checksum(new TextEncoder().encode(this.hash + line));
  }

  #delay() {
    return this.#pick(DELAYS);
  }

  #pick(choices) {
    return choices[this.#random.int(0, choices.length - 1)];
  }
}

/** The checksum of the state of each of 20 games, which are saved and loaded every ten frames. */
export function gameChecksums() {
  return Array.from({ length: 20 }, (_, seed) => {
    const game = new RandomGame(seed);
    for (let frame = 0; frame < 100; frame++) {
      game.step();
      if (frame % 10 === 0) game.load(game.save());
    }
    return checksum(game.save());
  });
}
