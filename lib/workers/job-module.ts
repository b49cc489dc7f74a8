import { badType, checkString, show } from '../checks/arguments.js';

export type JobFunction = (...args: unknown[]) => unknown;

/** A module's exported functions, by name. */
export type JobModule = ReadonlyMap<string, JobFunction>;

/** The modules that this thread was started to run. */
const hosted = new Set<string>();

/** The address of a module. A relative one is refused, as it would be resolved against this file. */
export function checkModule(module: URL | string): string {
  const isUrl = module instanceof URL || (typeof module === 'string' && /^[a-z]{2,}:/i.test(module));
  if (!isUrl) badType('module', "a URL, like new URL('./jobs.js', import.meta.url)", module);
  // Each thread would start another, until the machine ran out.
  if (hosted.has(String(module)))
    throw new Error('A module of jobs cannot start threads on itself; put the jobs in a file of their own');
  return String(module);
}

/** `loadJobs`, on a thread that was started for `module`. */
export function hostJobs(module: string): Promise<JobModule> {
  hosted.add(module);
  return loadJobs(module);
}

export async function loadJobs(module: string): Promise<JobModule> {
  const exported = Object.entries<JobFunction>(await import(module));
  return new Map(exported.filter(([, value]) => typeof value === 'function'));
}

export function findJob(jobs: JobModule, name: string): JobFunction {
  const job = jobs.get(checkString('name', name));
  if (job !== undefined) return job;
  const known = [...jobs.keys()].map(show).join(', ') || 'no function';
  throw new RangeError(`Unknown job ${show(name)}; the module exports ${known}`);
}

/** Throws if a job whose caller cannot wait has returned a promise. */
export function checkFinished(name: string, returned: unknown): void {
  if (!(returned instanceof Promise)) return;
  // Its own failure would come second to this one, and end the process.
  returned.catch(() => {});
  throw new TypeError(`${show(name)} returned a promise; only a submitted job may be async`);
}
