// Reports the errors of jobs that nobody awaits or reads, as process warnings.
import { printableLines, show } from '../checks/arguments.js';
import { now } from '../clock/global-clock.js';
import { startTimeout } from './node-threads.js';

/** Milliseconds for which an error may stay unread, so that a game that polls its jobs gets no warning. */
const GRACE = 1000;

interface FailedJob {
  readonly name: string;
}

/** In the order of `due`. */
const unread = new Map<FailedJob, { error: unknown; due: number; stopTimeout(): void }>();

/** Warns of `error` after `GRACE` or when the process exits, unless `removeUnreadError` comes first. */
export function addUnreadError(job: FailedJob, error: unknown): void {
  const due = now() + GRACE;
  if (unread.size === 0) process.on('exit', warnOfAll);
  unread.set(job, { error, due, stopTimeout: startTimeout(GRACE, () => warnOfUnreadErrors(due)) });
}

export function removeUnreadError(job: FailedJob): void {
  unread.get(job)?.stopTimeout();
  if (unread.delete(job) && unread.size === 0) process.off('exit', warnOfAll);
}

/** Gives the warnings that are due by `time`. A pool calls this too, because no timeout fires under `runSync`. */
export function warnOfUnreadErrors(time?: number): void {
  if (unread.size === 0) return;
  for (const [job, { error, due }] of unread) {
    if (due > (time ?? now())) return;
    removeUnreadError(job);
    const message = `The job ${show(job.name)} failed, and nobody has read its error`;
    const warning = Object.assign(new Error(message, { cause: error }), {
      name: 'UnreadJobErrorWarning',
      detail: error instanceof Error ? printableLines(String(error.stack ?? error.message)) : show(error),
    });
    // `emitWarning` waits for the event loop, which does not run under `runSync` or at the exit.
    process.emit('warning', warning);
  }
}

function warnOfAll(): void {
  warnOfUnreadErrors(Infinity);
}
