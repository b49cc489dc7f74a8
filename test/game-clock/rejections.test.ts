// Promises that callbacks return, where no `onError` waits for them. Each case needs a process of its own.
import { expect, test } from 'vitest';
import { runModule } from '../support/run-node.js';

/** Runs `code`, and returns the messages of the unhandled rejections, and of the errors that were logged. */
function unhandled(code) {
  const program = `
    import { action, GameClock, GameLoop, globalTimers } from 'tickwright';
    const seen = [];
    process.on('unhandledRejection', (error) => seen.push(error.message));
    console.error = (_, error) => seen.push('logged: ' + error.message);
    const turn = () => new Promise((resolve) => setImmediate(resolve));
    const root = new GameClock();
    const room = root.child();
    const { signal } = room;
    const run = (callback, clock = root) => {
      clock.after(1, callback);
      root.advance(1);
    };
    const handled = (promise) => (promise.catch(() => {}), promise);
    const failLater = () => turn().then(() => Promise.reject(new Error('failed')));
    ${code};
    for (let turns = 0; turns < 4; turns++) await turn();
    console.log(JSON.stringify(seen));`;
  return JSON.parse(runModule(program));
}

test.each([
  ['at once', "run(() => handled(Promise.reject(new Error('failed'))))"],
  ['later', 'run(() => handled(failLater()))'],
  ['after a disposal', 'room.dispose(); await turn(); run(() => handled(failLater()))'],
  ['before a disposal', 'run(() => handled(failLater())); await turn(); await turn(); room.dispose()'],
  ['across the disposal of another clock', 'run(() => handled(failLater())); room.dispose()'],
])('a rejection %s that the program handles is no unhandled rejection', (_, code) => {
  expect(unhandled(code)).toEqual(['logged: failed']);
});

test('a rejection that the callback catches before it returns is not reported at all', () => {
  expect(unhandled('run(() => failLater().catch(() => {})); room.dispose()')).toEqual([]);
});

test("the failure of a plain function's promise is logged once", () => {
  expect(unhandled('run(failLater)')).toEqual(['logged: failed']);
});

test.each([
  ['with no disposal', 'run(fail)'],
  ['in the same turn as a disposal', "run(async () => { throw new Error('failed'); }); room.dispose()"],
  ['after a disposal', 'run(async () => turn().then(fail)); await turn(); room.dispose()'],
  ['in a repeat', 'root.every(1, fail); root.advance(1)'],
  ['in an action', "root.after(1, action('fail', fail)()); root.advance(1)"],
  ['in a fireOnCancel call', 'root.after(1, fail, { fireOnCancel: true }).cancel()'],
  ['in a listener', 'root.onAdvance(fail); root.advance(1)'],
  ['in a system', 'const loop = new GameLoop(); loop.addSystem({ update: fail }); loop.tick(0)'],
  ['in a global timer', 'globalTimers.after(0, fail); await globalTimers.wait(1)'],
])('the failure of an async function is one unhandled rejection, %s', (_, code) => {
  expect(unhandled(`const fail = async () => await failLater(); ${code}`)).toEqual(['failed']);
});

test.each([
  ['of its own clock', 'run(() => room.wait(99, { signal }), room); await turn(); room.dispose()'],
  ['of another clock', 'run(() => root.wait(99, { signal })); await turn(); room.dispose()'],
  ['in the same turn', 'run(() => root.wait(99, { signal })); room.dispose()'],
  ['by the callback itself', 'run(async () => (room.dispose(), signal.throwIfAborted()))'],
  ['long before', 'room.dispose(); await turn(); run(async () => room.signal.throwIfAborted())'],
  ['long before a wait', 'room.dispose(); await turn(); run(() => root.wait(1, { signal }))'],
])('a disposal %s is no failure', (_, code) => {
  expect(unhandled(code)).toEqual([]);
});
