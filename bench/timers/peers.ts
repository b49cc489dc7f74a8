// The two structures that games write for themselves, each as fast as we could make it.

/** A binary heap on typed arrays, whose timers know their index so that cancelling is O(log n). */
export class HeapTimers {
  readonly #deadlines: Float64Array;
  readonly #ids: Int32Array;
  readonly #indexOf: Int32Array;
  readonly #callbacks: (() => void)[];
  readonly #free: Int32Array;
  #size = 0;

  constructor(capacity: number) {
    this.#deadlines = new Float64Array(capacity);
    this.#ids = new Int32Array(capacity);
    this.#indexOf = new Int32Array(capacity);
    this.#callbacks = Array.from({ length: capacity }, () => (): void => {});
    this.#free = Int32Array.from({ length: capacity }, (_, id) => id);
  }

  schedule(deadline: number, callback: () => void): number {
    const id = this.#free[this.#size];
    this.#callbacks[id] = callback;
    this.#settle(this.#size++, id, deadline);
    return id;
  }

  cancel(id: number): void {
    const last = --this.#size;
    this.#free[last] = id;
    if (this.#indexOf[id] !== last) this.#settle(this.#indexOf[id], this.#ids[last], this.#deadlines[last]);
  }

  advanceTo(time: number): void {
    while (this.#size > 0 && this.#deadlines[0] <= time) {
      const id = this.#ids[0];
      this.cancel(id);
      this.#callbacks[id]();
    }
  }

  #settle(from: number, id: number, deadline: number): void {
    const deadlines = this.#deadlines;
    let hole = from;
    while (hole > 0 && deadlines[(hole - 1) >> 1] > deadline) hole = this.#move((hole - 1) >> 1, hole);
    for (let child = hole * 2 + 1; child < this.#size; child = hole * 2 + 1) {
      if (child + 1 < this.#size && deadlines[child + 1] < deadlines[child]) child++;
      if (deadlines[child] >= deadline) break;
      hole = this.#move(child, hole);
    }
    deadlines[hole] = deadline;
    this.#ids[hole] = id;
    this.#indexOf[id] = hole;
  }

  #move(from: number, to: number): number {
    this.#deadlines[to] = this.#deadlines[from];
    this.#ids[to] = this.#ids[from];
    this.#indexOf[this.#ids[to]] = to;
    return from;
  }
}

/** A list that every frame scans. It does not keep timers in order. */
export class ListTimers {
  readonly #deadlines: Float64Array;
  readonly #callbacks: (() => void)[];
  #size = 0;

  constructor(capacity: number) {
    this.#deadlines = new Float64Array(capacity);
    this.#callbacks = Array.from({ length: capacity }, () => (): void => {});
  }

  schedule(deadline: number, callback: () => void): number {
    this.#deadlines[this.#size] = deadline;
    this.#callbacks[this.#size] = callback;
    return this.#size++;
  }

  cancel(id: number): void {
    this.#deadlines[id] = Infinity;
    this.#trim();
  }

  advanceTo(time: number): void {
    for (let id = 0; id < this.#size; id++) {
      if (this.#deadlines[id] > time) continue;
      this.#deadlines[id] = Infinity;
      this.#callbacks[id]();
    }
    this.#trim();
  }

  #trim(): void {
    while (this.#size > 0 && this.#deadlines[this.#size - 1] === Infinity) this.#size--;
  }
}
