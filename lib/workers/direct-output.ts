import { writeSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { sleepSync } from '../clock/global-clock.js';

/**
 * Makes this thread's `console` write straight to the process's output. Node would pass each line through
 * the event loops of this thread and the main one, so a blocked program would print nothing.
 */
export function useDirectOutput(): void {
  redirect(process.stdout, 1);
  redirect(process.stderr, 2);
}

// The streams themselves must stay, as Node calls methods of its own on them.
function redirect(stream: Writable, descriptor: number): void {
  stream._writev = (
    writes: { chunk: string | Uint8Array; encoding: BufferEncoding }[],
    done: () => void,
  ): void => {
    for (const { chunk, encoding } of writes) {
      writeAll(descriptor, typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk);
    }
    done();
  };
}

function writeAll(descriptor: number, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      // A full pipe is waited for. An output that is closed, as in a windowed app, is no job's fault.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return;
      sleepSync(1, { maxSpin: 0 });
    }
  }
}
