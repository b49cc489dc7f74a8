import { show } from '../checks/arguments.js';
import type { Batches } from './batches.js';
import type { Crew } from './crew.js';
import type { Helper } from './helper.js';
import type { JobFunction } from './job-module.js';
import { deathError } from './packed-error.js';
import type { Layout } from './protocol.js';
import { Part } from './seat.js';
import { type Data, packData, sameLayout } from './shared-data.js';

/** The caller's side of fork and join. */
export class Forks {
  readonly #batches: Batches;
  readonly #crew: Crew | undefined;
  readonly #layouts = new Map<string, Layout>();

  constructor(batches: Batches, crew: Crew | undefined) {
    this.#batches = batches;
    this.#crew = crew;
  }

  /** Returns, or throws the first error, only when no thread is in a batch any more. */
  run(name: string, job: JobFunction, count: number, batchSize: number, given: unknown): void {
    const batches = this.#batches;
    const data = packData(given, batches.numbers);
    const layout = this.#layoutOf(name, data);
    const errors: unknown[] = [];
    this.#crew?.collect();
    this.#crew?.tracks?.sync();
    const helpers = this.#crew?.helpers ?? [];

    batches.open(layout.id, count, batchSize);
    try {
      for (const helper of helpers) if (batches.unclaimed > 1) helper.invite(layout);
      batches.work(name, job, data);
    } catch (error) {
      errors.push(error);
    }
    for (const helper of helpers) {
      const part = helper.join();
      if (part === Part.Failed) errors.push(helper.takeError());
      if (part === Part.Died) errors.push(this.#deathOf(helper, name));
    }
    if (errors.length > 0) throw errors[0];
  }

  #layoutOf(name: string, data: Data): Layout {
    const last = this.#layouts.get(name);
    if (last && sameLayout(last.data, data)) return last;
    const layout = { id: last?.id ?? this.#layouts.size, name, data };
    this.#layouts.set(name, layout);
    return layout;
  }

  #deathOf(helper: Helper, name: string): Error {
    this.#crew?.collect();
    return deathError(`in a batch of ${show(name)}`, helper.death);
  }
}
