/** Tracks whether a client is far behind the room, and how far it has come since. */
export class CatchUp {
  active = false;
  /** From 0 to 1. It never falls during one catch-up, though the goal moves on. */
  progress = 1;

  #from = 0;

  begin(tick: number): void {
    this.active = true;
    this.progress = 0;
    this.#from = tick;
  }

  update(tick: number, goal: number): void {
    if (!this.active) return;
    this.active = tick < goal;
    this.progress = this.active ? Math.max(this.progress, (tick - this.#from) / (goal - this.#from)) : 1;
  }
}
