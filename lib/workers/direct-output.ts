import { writeSync } from 'node:fs';
import { Writable } from 'node:stream';
import { sleepSync } from '../clock/global-clock.js';

/**
 * Makes this thread's `console` write straight to the process's output. Node would pass each line through
 * the event loops of this thread and the main one, so a blocked program would print nothing.
 */
export function useDirectOutput(): void {
  Object.defineProperty(process, 'stdout', { value: streamTo(1) });
  Object.defineProperty(process, 'stderr', { value: streamTo(2) });
}

function streamTo(descriptor: number): Writable {
  return new Writable({
    write(chunk: Buffer, _encoding: string, done: () => void): void {
      for (let written = 0; written < chunk.length; ) {
        try {
          written += writeSync(descriptor, chunk, written);
        } catch (error) {
          // A full pipe is waited for. An output that is closed, as in a windowed app, is no job's fault.
          if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') break;
          sleepSync(1, { maxSpin: 0 });
        }
      }
      done();
    },
  });
}
