import { messageOf } from '../checks/arguments.js';
import { attempt } from '../checks/error-collector.js';
import { mayTryAddon, whyForbidden } from './permissions.js';
import type { OsScheduler } from './platform.js';

/** Must equal `kInterface` in native/binding.cc. */
const ADDON_INTERFACE = 4;

/** The values of `TICKWRIGHT_SCHEDULER_HINTS`, in the order of `Hints` in native/scheduling.h. */
export const HINT_SETTINGS: readonly string[] = ['auto', 'on', 'off'];

/** The numbers that JS and the addon exchange. `Cells` in native/thread_sleep.h describes them. */
export const enum Cell {
  Now,
  CpuTime,
  /** Two waits follow: the blocking one, and then the alarm's. */
  Waits,
}

/** Where this code is inside the package: in the file that Node loads, as a compiled module, or as source. */
const PATH_IN_PACKAGE = /\/(dist\/tickwright-main|(dist\/modules|lib)\/platform\/addon)\.c?[jt]s(\?.*)?$/;

/** Why a bundle for Node has no addon. */
export const BUNDLED =
  'tickwright was bundled without its addon; mark it as external, or set TICKWRIGHT_ADDON to its .node file';

/** Exists only in a bundle that webpack made. */
declare const __webpack_require__: unknown;

/** What the addon's file exports. */
export interface AddonModule {
  tickwrightInterface: number;
  open(cells: Float64Array, uptime: number, allowTsc: boolean, hints: number): Addon;
}

/** The addon, opened for one thread. Times are passed in the cells. */
export interface Addon extends OsScheduler {
  counter: string;
  frequency: number;
  read(): void;
  readNanos(): bigint;
  readCounter(): bigint;
  readCpuTime(): void;
  /** This and the next two return false if the OS refuses a timer. */
  block(): boolean;
  startLoopAlarm(ring: () => void, embedded: boolean): boolean;
  startThreadAlarm(ring: () => void): boolean;
  setAlarm(): void;
  setUnreferencedAlarm(): void;
  cancelAlarm(): void;
  finishAlarm(): void;
  /** Turns the scheduler hint on or off for the event loop's next wait. The loop alarm does that itself. */
  beforeWaiting(): void;
}

/** Loads the given file, or else the package's own binary. What it throws completes "no addon, because …". */
export function loadAddon(file?: string): AddonModule {
  const { existsSync } = process.getBuiltinModule('fs');
  const { resolve } = process.getBuiltinModule('path');
  const place = file ?? packageRoot();
  if (place === undefined) throw new Error(BUNDLED);
  const files = file === undefined ? packagedFiles(place) : [file];
  const found = files.filter((path) => mayTryAddon(path) && existsSync(path)).map((path) => resolve(path));
  // If the runtime's settings rule the addon out, compiling it would not help.
  if (found.length === 0 && !files.every(mayTryAddon)) throw new Error(whyForbidden(place));

  const failures: string[] = [];
  for (const path of found) {
    try {
      return open(path);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ERR_DLOPEN_DISABLED')
        throw new Error(whyForbidden(place));
      failures.push(`${path} did not load: ${messageOf(error).trim()}`);
    }
  }

  if (file !== undefined)
    throw new Error(failures[0] ?? `TICKWRIGHT_ADDON names ${file}, which does not exist`);
  const reason = failures.join('; ') || `no binary was found for ${process.platform}-${process.arch}`;
  // webpack writes the package's path on the build machine into the bundle, so `place` is right only there.
  if (typeof __webpack_require__ === 'function') throw new Error(BUNDLED, { cause: new Error(reason) });
  throw new Error(`${reason}; install a C++ compiler and Python, and run: npx tickwright build`);
}

/** The package's folder. Undefined if this code has been bundled into a file that is elsewhere. */
function packageRoot(): string | undefined {
  const here: string | undefined = import.meta.url;
  if (here === undefined || !PATH_IN_PACKAGE.test(here)) return undefined;
  // This fails if the URL is not a file's, or if webpack wrote it on another OS.
  return attempt(() => process.getBuiltinModule('url').fileURLToPath(here.replace(PATH_IN_PACKAGE, '')));
}

/** Where the package keeps a binary for this machine, a local build first. */
function packagedFiles(root: string): string[] {
  const { join } = process.getBuiltinModule('path');
  const prebuilds = join(root, 'prebuilds', `${process.platform}-${process.arch}`);
  // `npm pack` makes the first. Of the others, a musl host refuses the glibc binary and takes the next.
  const names = ['local.node', 'node.napi.node', 'node.napi.armv8.node', 'node.napi.musl.node'];
  return [join(root, 'build/Release/tickwright.node'), ...names.map((name) => join(prebuilds, name))];
}

function open(file: string): AddonModule {
  if (isTruncatedElf(file)) throw new Error('the file is cut short');
  const module = { exports: {} as AddonModule };
  process.dlopen(module, process.getBuiltinModule('path').toNamespacedPath(file));
  const found = module.exports.tickwrightInterface;
  if (found === ADDON_INTERFACE) return module.exports;
  throw new Error(
    found === undefined ? "it is not tickwright's addon" : 'it is from another version of tickwright',
  );
}

// Linux maps a library without checking its length, and then kills the process with SIGBUS. Linkers put
// the section table last, so a whole file reaches the end of that.
function isTruncatedElf(file: string): boolean {
  const bytes = process.getBuiltinModule('fs').readFileSync(file);
  if (bytes.length < 64 || bytes.toString('latin1', 0, 6) !== '\x7fELF\x02\x01') return false;
  const tableStart = Number(bytes.readBigUInt64LE(0x28));
  return tableStart + bytes.readUInt16LE(0x3a) * bytes.readUInt16LE(0x3c) > bytes.length;
}
