// fixtures/version-1.capture is never rewritten. Every release must read it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCapture } from '../../lib/cli/read-capture.js';
import { scratchFolder } from '../support/bundle.js';
import { root, runNode } from '../support/run-node.js';

const FIXTURE = join(root, 'test/profile/fixtures/version-1.capture');
const json = readFileSync(FIXTURE, 'utf8');
const folder = scratchFolder();
const report = (...args) => runNode(['dist/cli/main.js', 'report', ...args]);

function save(contents, name = 'capture.json') {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

function changed(change) {
  const capture = JSON.parse(json);
  change(capture);
  return JSON.stringify(capture);
}

test('it prints the table of a version 1 capture, and writes its page and its trace', () => {
  const [html, trace] = [join(folder, 'page.html'), join(folder, 'trace.json')];
  const { status, stdout } = report(FIXTURE, '--html', html, '--trace', trace);
  expect(status).toBe(0);
  expect(stdout).toMatchInlineSnapshot(`
    "5 frames, 50.0 fps, 1% low 25.0 fps, 5 missed

        frame       ms  slowest frames, by self time
            2   40.000  physics 40.000, listeners 0.000, timers 0.000 (GC 3.000)
                          20.0 ms in compress (save.js:3) ← autosave
                          4.0 ms in (native call or pause) ← autosave
            4   30.000  physics 30.000, listeners 0.000, timers 0.000
                          The thread was not running for 27.0 ms: the machine was busy, or a call blocked.
            0   20.000  physics 20.000, listeners 0.000, timers 0.000

        calls     self     mean      p50      p95      p99      max  per frame, in ms
                         20.000   10.000   40.000   40.000   40.000  (whole frame)
                         15.200    2.000   40.000   40.000   40.000  (work)
         1.00   15.200   15.200    2.000   40.000   40.000   40.000  physics
         1.00    4.800    4.800    8.000    8.000    8.000    8.000  sleep
         1.00    0.000    0.000    0.000    0.000    0.000    0.000  listeners
         1.00    0.000    0.000    0.000    0.000    0.000    0.000  timers

          min     mean      max     last  counters
          101      103      105      105  entities

    Garbage collections: 1, 3.000 ms in all, longest 3.000 ms
    "
  `);
  expect(readFileSync(html, 'utf8')).toContain('"title":"server é"');
  const { traceEvents, otherData } = JSON.parse(readFileSync(trace, 'utf8'));
  expect(otherData).toEqual({ timeOrigin: 1798206432000.25, clockDrift: 0.125 });
  expect(traceEvents.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['physics', 'job', 'compress', 'entities', 'minor GC']),
  );
});

test('--against prints the comparison', () => {
  expect(report(FIXTURE, '--against', FIXTURE).stdout).toMatch(
    /^1 new run \(5 whole frames\) against 1 old.*\+0\.0% +physics/s,
  );
});

test('the files after --against are the old runs, with one flag or with one each', () => {
  const [a1, a2, a3, b1, b2] = [1, 2, 3, 4, 5].map((run) => save(json, `run-${run}.json`));
  const { stdout } = report(a1, a2, a3, '--against', b1, '--against', b2);
  expect(stdout).toMatch(/^3 new runs .* against 2 old runs/);
  expect(report(a1, a2, a3, '--against', b1, b2).stdout).toBe(stdout);
  expect(report('--against', b1, a1).stdout).toMatch(/^1 new run .* against 1 old run /);
});

test.each([
  ['a byte-order mark', `\ufeff${json}`],
  ['UTF-16', Buffer.from(`\ufeff${json}\r\n`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${json}`, 'utf16le').swap16()],
  ['indentation and CRLF', JSON.stringify(JSON.parse(json), null, '\t').replaceAll('\n', '\r\n')],
  ['a field from a later release', changed((capture) => Object.assign(capture.frames[0], { gpu: 3 }))],
])('a file with %s reads the same', (_, contents) => {
  expect(readCapture(save(contents))).toMatchObject(JSON.parse(json));
});

test.each([
  ['is empty', ''],
  ['is not valid JSON', json.slice(0, 500)],
  ['is not text', Buffer.from(json, 'latin1')],
  ['is not a capture', 'null'],
  ['is a trace, not a capture', '{"traceEvents":[]}'],
  ['version 2; update tickwright', changed((capture) => capture.version++)],
  [
    'frames[1].zones[0] must be an index into names, got 99',
    changed(({ frames }) => frames[1].zones.fill(99)),
  ],
  [
    'slowest[0].spans[8] must be a finite number, got undefined',
    changed(({ slowest }) => slowest[0].spans.splice(8)),
  ],
  ['frames[0] ends before it starts', changed(({ frames }) => Object.assign(frames[0], { end: 0 }))],
  ['frames[1] does not follow', changed(({ frames }) => frames.splice(1, 1))],
  ['threads must be an array', changed((capture) => Object.assign(capture, { threads: null }))],
])('a wrong file is refused: %s', (message, contents) => {
  expect(() => readCapture(save(contents))).toThrow(message);
});

test.each([
  [/needs the file of a capture/, () => []],
  [/cannot be read: ENOENT/, () => [join(folder, 'missing')]],
  [
    /is damaged: capture.names must be an array/,
    () => [FIXTURE, '--against', save('{"format":"tickwright-capture","version":1}')],
  ],
  [/is given twice/, () => [FIXTURE, FIXTURE, '--against', FIXTURE]],
  [/several captures need --against/, () => [FIXTURE, FIXTURE]],
  [/show one capture, got 2/, () => [FIXTURE, save(json), '--against', FIXTURE, '--html', 'x']],
  [/unknown option "--fps"/, () => [FIXTURE, '--fps', '3']],
  [/--html would overwrite the capture/, () => [save(json), '--html', save(json)]],
])('a mistake gets one line and status 2: %s', (message, args) => {
  const { status, stdout, stderr } = report(...args());
  expect([status, stdout, stderr.split('\n').length]).toEqual([2, '', 2]);
  expect(stderr).toMatch(message);
});
