import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync } from 'node:fs';
import { release } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { scratchFolder } from '../support/bundle.js';
import { root } from '../support/run-node.js';

const scratch = scratchFolder();
const launcher = join(scratch, 'seccomp');
const library = join(scratch, 'seccomp.node');
const AS_BUN = ['--import', 'data:text/javascript,process.versions.bun="1"'];
const COMMAND = [join(root, 'dist/cli/main.js'), '--json', '--priority', '--seconds=0.02'];
const FORBIDDEN = { granted: false, description: expect.stringMatching(/filter does not allow/) };
const UNTESTED = { granted: false, description: expect.stringMatching(/no child process.*HINTS=on/) };
const MAY_KILL = { granted: false, description: expect.stringMatching(/may kill a process.*HINTS=on/) };
const NO_SERVICE = { SYSTEMD_EXEC_PID: '1' };
const [major, minor] = release().split('.').map(Number);
const canTestFilters = process.platform === 'linux' && (major > 5 || (major === 5 && minor >= 16));

const HELPERS = `
  const fs = process.getBuiltinModule('fs');
  const { Worker, parentPort } = process.getBuiltinModule('worker_threads');
  const { raisePriority, sleep, sleepSync } = await import(${JSON.stringify(pathToFileURL(join(root, 'dist/index.js')))});
  const ask = async () => {
    sleepSync(2);
    await sleep(2);
    const priority = raisePriority();
    priority.dispose();
    return { granted: priority.granted, description: priority.description };
  };
  const addFilter = (filter) => {
    process.env.THREAD_FILTER = filter;
    process.dlopen({ exports: {} }, ${JSON.stringify(library)});
  };
  const children = () => fs.readdirSync('/proc').filter((name) => {
    try { return fs.readFileSync('/proc/' + name + '/status', 'utf8').includes('PPid:\\t' + process.pid + '\\n') } catch {}
  }).length;`;

/** Runs Node under a stack of filters, in an empty folder and with core dumps on. It poses as a systemd service. */
function runUnder(filters: string[], args: string[], env: NodeJS.ProcessEnv = {}) {
  const cwd = mkdtempSync(join(scratch, 'run-'));
  const command = [...filters.flatMap((filter) => [launcher, filter]), process.execPath, ...args];
  const cores = env.TICKWRIGHT_SCHEDULER_HINTS === 'on' ? '0' : '"$(ulimit -Hc)"';
  const result = spawnSync(
    'sh',
    [
      '-c',
      `ulimit -c ${cores}; export SYSTEMD_EXEC_PID=${env.SYSTEMD_EXEC_PID ?? '$$'}; exec "$@"`,
      'sh',
      ...command,
    ],
    {
      cwd,
      env: { ...process.env, ...env },
      encoding: 'utf8',
      timeout: 50_000,
    },
  );
  expect(readdirSync(cwd)).toEqual([]);
  return result;
}

function resultUnder(filters: string[], args: string[], env: NodeJS.ProcessEnv = {}) {
  const { status, signal, stdout, stderr } = runUnder(filters, args, env);
  expect({ status, signal }, stderr).toEqual({ status: 0, signal: null });
  return JSON.parse(stdout);
}

function check(filters: string[], code: string, env = {}) {
  const source = `${HELPERS}
    const inWorker = (code) => new Promise((resolve) => {
      const source = ${JSON.stringify(HELPERS)} + code + ';parentPort.postMessage(await ask())';
      const url = new URL('data:text/javascript,' + encodeURIComponent(source));
      new Worker(url, { env: process.getBuiltinModule('worker_threads').SHARE_ENV }).on('message', resolve);
    });
    console.log(JSON.stringify(await (async () => { ${code} })()))`;
  return resultUnder(filters, ['--input-type=module', '-e', source], env);
}

describe.runIf(canTestFilters)('under a seccomp filter', () => {
  let unfiltered: { hints: object; priority: object };
  beforeAll(() => {
    const compile = (...flags) =>
      execFileSync(process.env.CC ?? 'cc', [join(root, 'test/platform/seccomp.c'), ...flags]);
    compile('-o', launcher);
    compile('-shared', '-fPIC', '-o', library);
    const { hints, priority } = resultUnder([], COMMAND);
    unfiltered = { hints, priority };
  });

  test.each([[['allow']], [['missing:clone3']]])(
    '%j, the hint and the priority are as with no filter',
    (filters) => expect(resultUnder(filters, COMMAND)).toMatchObject(unfiltered),
  );

  test.each([
    'refuse',
    'kill',
    'kill-thread',
    'trap',
    'kill:sched_getattr',
    'kill:sched_setattr',
    'refuse:sched_setattr',
  ])('%s, both are refused with the reason', (filter) =>
    expect(resultUnder([filter], COMMAND)).toMatchObject({ hints: FORBIDDEN, priority: FORBIDDEN }),
  );

  test.each([
    ['allow', []],
    ['allow', AS_BUN],
    ['kill', []],
    ['kill', AS_BUN],
  ])('%s, the runtime checks pass: %j', (filter, flags) => {
    const { stdout } = runUnder([filter], [...flags, join(root, 'test/fixtures/runtime-checks.mjs')]);
    expect(stdout).toMatch(/^ok native/);
  });

  test.each(['allow', 'kill', 'trap'])('%s, the program sees no signal and no child', (filter) => {
    const code = `const signals = [];
      for (const name of ['SIGCHLD', 'SIGSYS']) process.on(name, () => signals.push(name));
      await ask();
      await sleep(20);
      return [signals, children()];`;
    expect(check([filter], code)).toEqual([[], 0]);
  });

  // A filter cannot read the flags of clone3, so a sandbox that forbids processes hides that call.
  test.each([
    [['missing:clone3', 'refuse:fork'], 0],
    [['missing:clone3', 'kill-thread:fork'], 0],
    [['kill:wait4'], 1],
  ])('%j stops the test of the filter, and the process lives', (filters, zombies) => {
    expect(check(filters, 'return [await ask(), children()]')).toEqual([UNTESTED, zombies]);
  });

  test('a sandbox that traps new processes gets to handle the signal', () => {
    const code = "process.on('SIGSYS', () => {}); return ask()";
    expect(check(['missing:clone3', 'trap:fork'], code)).toEqual(UNTESTED);
  });

  test('a limit on processes stops the test, and the process lives', () => {
    const code = `process.getBuiltinModule('child_process').execFileSync('prlimit', ['--nproc=1', '--pid', String(process.pid)]);
      if (process.getuid() === 0) process.setuid(65534);
      return ask()`;
    expect(check(['kill'], code)).toEqual(UNTESTED);
  });

  test('threads that ask at once share one child', () => {
    // Under this filter each child stays as a zombie, so they can be counted.
    const code = "await Promise.all([inWorker(''), inWorker(''), inWorker(''), ask()]); return children()";
    expect(check(['kill:wait4'], code)).toBe(1);
  });

  test("a thread's own filter is not tested, and other threads keep the result", () => {
    const code = `return [await ask(), await inWorker('addFilter("allow")'), await inWorker('addFilter("kill")'), await ask()]`;
    const { priority } = unfiltered;
    expect(check(['allow'], code)).toEqual([priority, MAY_KILL, MAY_KILL, priority]);
  });

  test('raisePriority() notices a filter that was added since the last call', () => {
    const code = "await ask(); addFilter('kill'); raisePriority(); return ask()";
    expect(check(['allow'], code)).toEqual(MAY_KILL);
  });

  test('a filter from an unknown launcher is not tested, so it cannot kill for the child', () => {
    expect(check(['missing:clone3', 'kill:fork'], 'return ask()', NO_SERVICE)).toEqual(MAY_KILL);
  });

  test('a filter that the parent has too is tested, and one more on top of it is not', () => {
    const underParent = (...launch) => {
      const code = `const [program, ...args] = ${JSON.stringify([...launch, process.execPath, ...COMMAND])};
        return JSON.parse(process.getBuiltinModule('child_process').execFileSync(program, args))`;
      return check(['missing:clone3'], code, NO_SERVICE);
    };
    expect(underParent()).toMatchObject(unfiltered);
    expect(underParent(launcher, 'kill:fork')).toMatchObject({ hints: MAY_KILL, priority: MAY_KILL });
  });

  const container = ['--pid', '--fork', '--mount-proc'];
  test.runIf(spawnSync('unshare', [...container, 'true']).status === 0)(
    "the filter of a container's first process is tested",
    () => {
      const output = execFileSync('unshare', [...container, launcher, 'allow', process.execPath, ...COMMAND]);
      expect(JSON.parse(String(output))).toMatchObject(unfiltered);
    },
  );

  test.each(['allow', 'kill'])('%s, the test leaves no page of the program to fault again', (filter) => {
    const code = `const memory = Buffer.alloc(128 << 20, 1);
      await ask();
      const before = process.resourceUsage().minorPageFault;
      memory.fill(2);
      return process.resourceUsage().minorPageFault - before`;
    expect(check([filter], code)).toBeLessThan(1000); // The buffer has 32,768 pages.
  });

  test('TICKWRIGHT_SCHEDULER_HINTS=off starts no child, and =on makes the calls untested', () => {
    const noChildren = ['missing:clone3', 'kill:fork'];
    expect(check(noChildren, 'return ask()', { TICKWRIGHT_SCHEDULER_HINTS: 'off' })).toEqual({
      granted: false,
      description: expect.stringContaining('"off"'),
    });
    const on = { TICKWRIGHT_SCHEDULER_HINTS: 'on' };
    expect(resultUnder(noChildren, COMMAND, on)).toMatchObject(unfiltered);
    expect(runUnder(['kill'], COMMAND, on).signal).toBe('SIGSYS');
  });
});
