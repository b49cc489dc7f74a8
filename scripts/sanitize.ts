// Builds the addon with each sanitizer and runs the runtime checks on it, with each kind of alarm. Linux only.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { basename, resolve } from 'node:path';

const SANITIZERS = { 'address,undefined': 'asan', thread: 'tsan' };
const compiler = process.env.CXX ?? 'g++';
const sources = readdirSync('native')
  .filter((name) => name.endsWith('.cc'))
  .map((name) => `native/${name}`);
const includes = [
  'node_modules/node-addon-api',
  'node_modules/node-api-headers/include',
  resolve(process.execPath, '../../include/node'),
];
const defines = ['NAPI_VERSION=8', 'NAPI_DISABLE_CPP_EXCEPTIONS', 'NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS'];
// Posing as Bun picks the alarm thread, and posing as Electron adds the watchdog. Node would use neither.
const hosts = {
  'event loop': [],
  'event loop, with the watchdog': ['--import', 'data:text/javascript,process.versions.electron="1"'],
  thread: ['--import', 'data:text/javascript,process.versions.bun="1"'],
};

function run(command: string, args: string[], env: NodeJS.ProcessEnv = {}): string {
  return execFileSync(command, args, {
    env: { ...process.env, ...env },
    encoding: 'utf8',
    timeout: 600_000,
  }).trim();
}

/** Compiles one file without linking, so that ccache can keep the result. Returns the object file. */
function compile(source: string, flags: string[], runtime: string): string {
  const object = `out/sanitize/${runtime}-${basename(source, '.cc')}.o`;
  const headers = [...includes.map((path) => `-isystem${path}`), ...defines.map((name) => `-D${name}`)];
  run(compiler, [...flags, ...headers, '-fPIC', '-c', source, '-o', object]);
  return object;
}

mkdirSync('out/sanitize', { recursive: true });
for (const [sanitizer, runtime] of Object.entries(SANITIZERS)) {
  const flags = [
    '-std=c++17',
    '-g',
    '-O1',
    '-Wall',
    '-Wextra',
    '-Werror',
    `-fsanitize=${sanitizer}`,
    '-fno-sanitize-recover=all',
  ];
  const addon = `out/sanitize/${runtime}.node`;
  const objects = sources.map((source) => compile(source, flags, runtime));
  run(compiler, [...flags, '-shared', ...objects, '-o', addon]);
  const portable = compile('native/test/portable_test.cc', flags, runtime);
  run(compiler, [...flags, portable, '-o', `out/sanitize/${runtime}`]);
  // TSan needs the address space laid out without randomisation on newer kernels.
  console.log(`${sanitizer}, portable code: ${run('setarch', ['-R', `out/sanitize/${runtime}`])}`);

  const preload = `LD_PRELOAD=${run(compiler, [`-print-file-name=lib${runtime}.so`])}`;
  for (const [alarm, nodeFlags] of Object.entries(hosts)) {
    const output = run(
      'setarch',
      ['-R', 'env', preload, process.execPath, ...nodeFlags, 'test/fixtures/runtime-checks.mjs'],
      {
        TICKWRIGHT_BACKEND: 'native',
        TICKWRIGHT_ADDON: addon,
        // Node is not instrumented, and frees nothing on process.exit().
        ASAN_OPTIONS: 'detect_leaks=0',
        TSAN_OPTIONS: 'ignore_noninstrumented_modules=1 report_thread_leaks=0',
      },
    );
    console.log(`${sanitizer}, alarm on the ${alarm}: ${output}`);
  }
}
