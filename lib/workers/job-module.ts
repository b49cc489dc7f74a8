import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { badType, checkString, show } from '../checks/arguments.js';

/** What every thread of a pool loads. */
export interface JobSource {
  readonly module: string;
  /** The argument of the module's `init`. If it is undefined, `init` is not called. */
  readonly data?: unknown;
}

export type JobFunction = (...args: unknown[]) => unknown;

/** A module's exported functions, by name. */
export type JobModule = ReadonlyMap<string, JobFunction>;

/** The modules that this thread was started to run. */
const hosted = new Set<string>();
/** For each module that `loadJobsHere` is waiting for, a function that fails the wait. */
const loading = new Set<(error: Error) => void>();
/** The latest import of each module that is being imported. */
const importing = new Map<string, Promise<unknown>>();
let instances = 0;

/** The parameter that is added to a module's URL, because Node keeps one instance for each URL. */
const INSTANCE = 'tickwright-pool=';
const OWN_FILE = 'put the jobs in a file of their own';

/**
 * Returns the module's URL as a string. A relative path is refused, because `import` would resolve it from
 * this file.
 */
export function checkModule(module: URL | string): string {
  const isUrl = module instanceof URL || (typeof module === 'string' && /^[a-z]{2,}:/i.test(module));
  if (!isUrl) badType('module', "a URL, like new URL('./jobs.js', import.meta.url)", module);
  const url = String(module);
  // Otherwise each new instance of the module would start another, without end. A pool's instance on the
  // calling thread is recognised by its URL, either in the argument or in the stack.
  if (hosted.has(url) || url.includes(INSTANCE) || new Error().stack?.includes(`${url}?${INSTANCE}`))
    throw new Error(`A module of jobs cannot start threads on itself; ${OWN_FILE}`);
  return url;
}

/** Loads the jobs on a thread that was started to run them. */
export async function hostJobs(source: JobSource): Promise<JobModule> {
  hosted.add(source.module);
  return initJobs(await import(source.module), source.data);
}

/**
 * Loads the jobs on the thread that creates a pool. A module that awaits a pool of itself never finishes
 * loading, and JavaScript cannot ask whether that is happening. So this rejects when the event loop has nothing
 * left to do, at which point Node would exit with no explanation.
 */
export function loadJobsHere(source: JobSource): Promise<JobModule> {
  return new Promise((resolve, reject) => {
    if (loading.size === 0) process.on('beforeExit', failLoading);
    loading.add(reject);
    importInTurn(source.module)
      .then((exports) => initJobs(exports, source.data))
      .finally(() => {
        loading.delete(reject);
        if (loading.size === 0) process.off('beforeExit', failLoading);
      })
      .then(resolve, reject);
  });
}

function failLoading(): void {
  const message = `The module of jobs never finished loading. If it awaits a pool of itself, ${OWN_FILE}`;
  for (const fail of loading) fail(new Error(message));
}

/** Imports one instance of a module at a time, because they would meet in the cache of CommonJS. */
function importInTurn(module: string): Promise<object> {
  const next = (): Promise<object> => importInstance(module);
  const turn = importing.get(module)?.then(next, next) ?? next();
  importing.set(module, turn);
  return turn.finally(() => importing.get(module) === turn && importing.delete(module));
}

/** Imports a new instance of a module. The files that it imports are not loaded again. */
async function importInstance(module: string): Promise<object> {
  const parameter = `${INSTANCE}${++instances}`;
  const url = new URL(module);
  if (url.protocol === 'data:') return import(module.replace(/[;,]/, `;${parameter}$&`));
  if (url.protocol !== 'file:') return import(module);
  url.search += url.search ? `&${parameter}` : parameter;
  // Node keeps a CommonJS module by its path, and ignores the parameter.
  const { cache } = createRequire(url);
  const path = fileURLToPath(url);
  const cached = cache[path];
  delete cache[path];
  try {
    return await import(url.href);
  } finally {
    if (cached) cache[path] = cached;
    else delete cache[path];
  }
}

async function initJobs(exports: object, data: unknown): Promise<JobModule> {
  const jobs = new Map<string, JobFunction>(
    Object.entries(exports).filter(([, value]) => typeof value === 'function'),
  );
  if (data === undefined) return jobs;
  const init = jobs.get('init');
  if (init === undefined)
    throw new TypeError('data was given, but the module exports no function init(data)');
  await init(data);
  return jobs;
}

/** Throws a `RangeError` that lists the module's jobs if none is called `name`. */
export function findJob(jobs: JobModule, name: string): JobFunction {
  const job = jobs.get(checkString('name', name));
  if (job !== undefined) return job;
  const known = [...jobs.keys()].map(show).join(', ') || 'no function';
  throw new RangeError(`Unknown job ${show(name)}; the module exports ${known}`);
}

/**
 * Throws a `TypeError` if a batch or a step returned a promise, because their callers cannot wait for one.
 */
export function checkFinished(name: string, returned: unknown): void {
  if (!(returned instanceof Promise)) return;
  // If the promise rejected later, the unhandled rejection would end the process.
  returned.catch(() => {});
  throw new TypeError(`${show(name)} returned a promise; only a submitted job may be async`);
}
