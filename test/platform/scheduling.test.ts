import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { raisePriority } from '../../lib/index.js';
import { runModule, runNode } from '../support/run-node.js';

const linux = process.platform === 'linux';
const hasSlices =
  linux && JSON.parse(runNode(['dist/cli/main.js', '--json', '--seconds=0.01']).stdout).hints.granted;
const probe = raisePriority();
probe.dispose();
const realTime = probe.description.includes('SCHED_FIFO');

const HELPERS = `
  const { execFileSync } = await import('node:child_process');
  const { readFileSync } = await import('node:fs');
  const os = await import('node:os');
  const { FrameLimiter, GameLoop, raisePriority, sleep, sleepSync } = await import('tickwright');
  const parse = (text) => {
    const field = (name) => Number(text.match(new RegExp('^' + name + ' +: +(\\\\d+)', 'm'))?.[1]);
    return { slice: field('se.slice'), policy: field('policy'), prio: field('prio') };
  };
  const settings = () => parse(readFileSync('/proc/thread-self/sched', 'utf8'));
  const ofChild = () => parse(execFileSync('cat', ['/proc/self/sched'], { encoding: 'utf8' }));
  const dropRights = () => process.getuid() === 0 && process.setuid(65534);
  /** Makes one wake-up late, as a busy machine would. */
  const wakeLate = () => {
    const slept = sleep(10);
    for (const end = Date.now() + 15; Date.now() < end; );
    return slept;
  };
  /** Calls \`look\` from timers during async sleeps, until one call finds the short slice. */
  const inMidSleep = async (look) => {
    await wakeLate();
    for (let attempt = 0; attempt < 10; attempt++) {
      let seen;
      setTimeout(() => { if (settings().slice === 100000) seen = look() }, 20);
      await sleep(60);
      if (seen) return seen;
    }
    return null;
  };
  const usual = settings();`;

function check(code, { prelude = '', env = {} } = {}) {
  return JSON.parse(
    runModule(`${prelude}${HELPERS} console.log(JSON.stringify(await (async () => { ${code} })()))`, env),
  );
}

describe.runIf(hasSlices).each([
  ['the loop alarm', ''],
  ['the alarm thread', 'process.versions.bun = "1";'],
])('the short slice, with %s', (_, prelude) => {
  test('is on during a sleep, and off in frames, in children and afterwards', () => {
    const { usual, ...seen } = check(
      `dropRights();
      const frames = new Set();
      const play = async (fps, work) => {
        const loop = new GameLoop({ fps });
        loop.onFrameStart(({ index }) => {
          if (index % 3 === 0) sleep(1);
          for (const end = Date.now() + work; Date.now() < end; ) frames.add(settings().slice);
          if (index === 12) loop.stop();
        });
        await loop.run();
      };
      await Promise.all([play(60, 2), play(50, 2), play(200, 6)]);
      const child = await inMidSleep(ofChild);
      sleepSync(5);
      return { usual, frames: [...frames], child, after: settings() };`,
      { prelude },
    );
    expect(seen).toEqual({ frames: [usual.slice], child: usual, after: usual });
  });

  test('keeps a nice value that is set before or during a sleep', () => {
    const code = `dropRights();
      os.setPriority(3);
      const during = await inMidSleep(() => [os.getPriority(), os.setPriority(5)]);
      sleepSync(5);
      return [during[0], os.getPriority(), settings().slice === usual.slice];`;
    expect(check(code, { prelude })).toEqual([3, 5, true]);
  });

  test('is not used when TICKWRIGHT_SCHEDULER_HINTS is off', () => {
    expect(
      check('return inMidSleep(settings)', { prelude, env: { TICKWRIGHT_SCHEDULER_HINTS: 'off' } }),
    ).toBe(null);
  });
});

test.runIf(hasSlices)('a blocking sleep has the short slice while it lasts', () => {
  const code = `
    const { Worker } = await import('node:worker_threads');
    const seen = new Int32Array(new SharedArrayBuffer(4));
    const watch = "while (!/se.slice +: +100000\\\\n/.test(process.getBuiltinModule('fs').readFileSync('/proc/self/sched', 'utf8')));" +
      "Atomics.store(process.getBuiltinModule('worker_threads').workerData, 0, 1)";
    new Worker(watch, { eval: true, workerData: seen }).unref();
    for (let attempt = 0; attempt < 500 && !Atomics.load(seen, 0); attempt++) sleepSync(20);
    return [seen[0], settings().slice === usual.slice];`;
  expect(check(code)).toEqual([1, true]);
});

test.runIf(hasSlices)("a user's own policy is left alone", () => {
  const code = `execFileSync('chrt', ['--batch', '--pid', '0', String(process.pid)]);
    return [await inMidSleep(settings), settings().policy]`;
  expect(check(code)).toEqual([null, 3]);
});

test.runIf(hasSlices && process.getuid() === 0)(
  'a thread with a negative nice value gets the short slice',
  () => {
    const code = `os.setPriority(-5);
    return [await inMidSleep(() => [settings().prio, ofChild().prio]), settings().slice === usual.slice]`;
    expect(check(code)).toEqual([[115, 115], true]);
  },
);

test.runIf(linux && process.getuid() === 0).each(['bun', 'electron'])(
  'at the limit on threads, a sleep in %s still ends',
  (host) => {
    const code = `execFileSync('prlimit', ['--nproc=1', '--pid', String(process.pid)]);
      dropRights();
      await wakeLate();
      await sleep(5);
      return 'ended'`;
    expect(check(code, { prelude: `process.versions.${host} = "1";` })).toBe('ended');
  },
);

test.runIf(hasSlices && process.getuid() === 0)('children still inherit a negative nice value', () => {
  const code = `await sleep(5);
    os.setPriority(-5);
    dropRights();
    await sleep(5);
    return ofChild().prio`;
  expect(check(code)).toBe(115);
});

describe('raisePriority', () => {
  test.runIf(realTime)('is counted, is not inherited, and puts back what the thread had', () => {
    const { usual, ...seen } = check(`
      os.setPriority(2);
      const before = settings();
      const [first, second] = [raisePriority(), raisePriority()];
      await sleep(5);
      sleepSync(5);
      const { Worker } = await import('node:worker_threads');
      const read = "process.getBuiltinModule('worker_threads').parentPort.postMessage(process.getBuiltinModule('fs').readFileSync('/proc/thread-self/sched', 'utf8'))";
      const thread = parse(await new Promise((resolve) => new Worker(read, { eval: true }).on('message', resolve)));
      const inherited = [ofChild().policy, thread.policy];
      first.dispose();
      first.dispose();
      const between = settings().policy;
      second[Symbol.dispose]();
      return { usual: before, inherited, between, after: settings() };`);
    expect(seen).toEqual({ inherited: [0, 0], between: 1, after: usual });
  });

  test.runIf(linux && process.getuid() === 0)('without rights it says what would allow it', () => {
    const code = `execFileSync('prlimit', ['--rtprio=0', '--nice=0', '--pid', String(process.pid)]);
      dropRights();
      const priority = raisePriority();
      priority.dispose();
      return [priority, settings().policy]`;
    expect(check(code)).toEqual([
      { granted: false, description: expect.stringMatching(/CAP_SYS_NICE.*RLIMIT_RTPRIO.*RLIMIT_NICE/) },
      0,
    ]);
  });

  test.runIf(linux).each(['200000', '200000:unlimited'])(
    'under --rttime=%s it takes no real-time policy, and a long frame lives',
    (limit) => {
      const code = `execFileSync('prlimit', ['--rttime=${limit}', '--pid', String(process.pid)]);
      const priority = raisePriority();
      for (const end = Date.now() + 350; Date.now() < end; );
      return [priority, settings().policy]`;
      expect(check(code)).toEqual([
        expect.objectContaining({ description: expect.stringContaining('RLIMIT_RTTIME') }),
        0,
      ]);
    },
  );

  describe.runIf(linux && process.getuid() === 0 && realTime)('with the alarm thread', () => {
    const prelude = 'process.versions.bun = "1";';
    const limit = (flags) =>
      `execFileSync('prlimit', [...${JSON.stringify(flags)}, '--pid', String(process.pid)]);`;
    const raiseAndLower = `
      const { readdirSync } = await import('node:fs');
      const raisedThreads = () => readdirSync('/proc/self/task')
        .map((id) => parse(readFileSync('/proc/self/task/' + id + '/sched', 'utf8')).prio)
        .filter((prio) => prio !== usual.prio);
      const pending = sleep(300);
      const priority = raisePriority();
      const during = raisedThreads();
      await sleep(5);
      sleepSync(5);
      const child = ofChild().prio - usual.prio;
      priority.dispose();
      const after = raisedThreads();
      await pending;
      return { granted: priority.granted, during, child, after, slice: settings().slice - usual.slice };`;
    const restored = { granted: true, child: 0, after: [], slice: 0 };

    // Linux shows real-time priority 1 as 98, and a nice value plus 120.
    test.each([
      ['a real-time policy', '', 98],
      ['a nice value of -10 under RLIMIT_RTTIME', limit(['--rttime=200000']), 110],
    ])('both threads get %s, and dispose() restores both at once', (_, setup, prio) => {
      expect(check(setup + raiseAndLower, { prelude })).toEqual({ ...restored, during: [prio, prio] });
    });

    test.runIf(spawnSync('prlimit', ['--nice=25', 'true']).status === 0)(
      'an ordinary user gets the nice value that RLIMIT_NICE allows',
      () => {
        const code = `${limit(['--rtprio=0', '--nice=25'])} dropRights(); ${raiseAndLower}`;
        expect(check(code, { prelude })).toEqual({ ...restored, during: [115, 115] });
      },
    );

    test.runIf(hasSlices)('a thread with that nice value still gets the short slice', () => {
      const code = `${limit(['--rttime=200000'])} raisePriority(); return inMidSleep(settings)`;
      expect(check(code, { prelude })).toEqual({ slice: 100000, policy: 0, prio: 110 });
    });
  });

  test.runIf(realTime)("leaves a user's own real-time policy alone, also under a limit", () => {
    const code = `execFileSync('prlimit', ['--rttime=60000000', '--pid', String(process.pid)]);
      execFileSync('chrt', ['--rr', '--pid', '1', String(process.pid)]);
      const priority = raisePriority();
      priority.dispose();
      return [priority, settings().policy]`;
    expect(check(code)).toEqual([{ granted: true, description: expect.stringContaining('already') }, 2]);
  });

  test('on the fallback it says that it needs the addon', () => {
    const code = "import { raisePriority } from 'tickwright'; console.log(JSON.stringify(raisePriority()))";
    expect(JSON.parse(runModule(code, { TICKWRIGHT_BACKEND: 'js' }))).toEqual({
      granted: false,
      description: 'it needs the addon, but TICKWRIGHT_BACKEND is "js"',
    });
  });
});

test('a wrong TICKWRIGHT_SCHEDULER_HINTS is an error', () => {
  expect(() => runModule("import 'tickwright'", { TICKWRIGHT_SCHEDULER_HINTS: 'yes' })).toThrow(
    /TICKWRIGHT_SCHEDULER_HINTS must be one of "auto", "on", "off", got "yes"/,
  );
});
