// A fork is one `parallelFor` call. The calling thread shares its batches out (fork), and waits for them (join).
import { show } from '../checks/arguments.js';
import { Control, changeState, ForkState, waitWhile, wakeThread } from './control-block.js';
import { checkFinished, type JobFunction } from './job-module.js';
import { deathError, receive, unpackError } from './node-threads.js';
import { BatchCell, copyData, type Data, type DataLayout, sameLayout, sharedBatches } from './shared-data.js';
import { reportNewBuffers, sharedBuffersIn } from './shared-memory.js';
import type { ThreadGroup, WorkerHandle } from './thread-group.js';

/** The most items in one fork. Each thread counts one past the last batch, and that count must fit an int32. */
export const MAX_COUNT = 2 ** 30;
/** A worker with this many unread layouts is busy with a long job. It gets no more, because they would pile up. */
const MAX_UNREAD = 16;

/** The calling thread's side of `parallelFor`. */
export class ForkJoin {
  private readonly batches = this.group?.batches ?? sharedBatches();
  private readonly layouts = new Map<string, DataLayout>();

  constructor(private readonly group: ThreadGroup | undefined) {}

  /** Runs one fork, and throws its first error. It returns or throws only after every thread has left its batch. */
  run(name: string, job: JobFunction, count: number, batchSize: number, given: unknown): void {
    const { cells, numbers } = this.batches;
    const data = copyData(given, (value, index) => {
      numbers[index] = value;
      return value;
    });
    const layout = this.layoutOf(name, data);
    const errors: unknown[] = [];
    this.group?.collect();
    this.group?.tracks?.sync();
    const workers = this.group?.workers ?? [];

    cells[BatchCell.Job] = layout.id;
    cells[BatchCell.Count] = count;
    cells[BatchCell.Size] = batchSize;
    Atomics.store(cells, BatchCell.Next, 0);
    const lastBatch = Math.ceil(count / batchSize) - 1;
    try {
      for (const worker of workers)
        if (Atomics.load(cells, BatchCell.Next) < lastBatch) invite(worker, layout);
      runBatches(cells, name, job, data);
    } catch (error) {
      errors.push(error);
    }
    for (const worker of workers) {
      try {
        this.join(worker, name);
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }

  /** Reuses the job's last layout if only numbers have changed, so that the threads need no message. */
  private layoutOf(name: string, data: Data): DataLayout {
    const last = this.layouts.get(name);
    if (last && sameLayout(last.data, data)) return last;
    const sharedBytes = reportNewBuffers(sharedBuffersIn(data));
    const layout = { id: last?.id ?? this.layouts.size, name, data, sharedBytes };
    this.layouts.set(name, layout);
    return layout;
  }

  /** Blocks until the worker has left the fork. Throws if its batch threw, or if it died. */
  private join(worker: WorkerHandle, name: string): void {
    const { control, forks } = worker;
    if (changeState(control, ForkState.Invited, ForkState.None)) return;
    waitWhile(control, Control.ForkState, ForkState.Working);
    const forkState = Atomics.exchange(control, Control.ForkState, ForkState.None);
    if (forkState === ForkState.Failed) throw unpackError(receive(forks));
    if (forkState !== ForkState.Died) return;
    this.group?.collect();
    throw deathError(`in a batch of ${show(name)}`, worker.death);
  }
}

/** Asks a worker to help with the current fork. The caller must join it before the next fork. */
function invite({ control, forks, layouts }: WorkerHandle, layout: DataLayout): void {
  if (layouts[layout.id] !== layout) {
    if (Atomics.load(control, Control.UnreadLayouts) >= MAX_UNREAD) return;
    forks.postMessage(layout);
    layouts[layout.id] = layout;
    Atomics.add(control, Control.UnreadLayouts, 1);
  }
  Atomics.store(control, Control.ForkState, ForkState.Invited);
  wakeThread(control);
}

/** Takes and runs batches until none is left. After a batch throws, no thread starts another batch. */
export function runBatches(cells: Int32Array, name: string, job: JobFunction, data: Data): void {
  const count = cells[BatchCell.Count];
  const size = cells[BatchCell.Size];
  try {
    for (;;) {
      const start = Atomics.add(cells, BatchCell.Next, 1) * size;
      if (start >= count) return;
      checkFinished(name, job(start, Math.min(start + size, count), data));
    }
  } catch (error) {
    Atomics.store(cells, BatchCell.Next, count);
    throw error;
  }
}
