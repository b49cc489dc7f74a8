/** Something that runs once in each pass of a `Roster`. It catches its own errors. */
export interface Rostered {
  /** The roster's business. -1 while it is in none. */
  seat: number;
  run(): void;
}

/** Runs its members in the order they were added. They may add and remove members meanwhile, in O(1). */
export class Roster<Member extends Rostered = Rostered> {
  size = 0;

  readonly #seats: (Member | undefined)[] = [];
  #running = false;

  /** One added during a pass runs from the next. */
  add(member: Member): void {
    if (!this.#running && this.#seats.length > 2 * this.size) this.#compact();
    member.seat = this.#seats.push(member) - 1;
    this.size++;
  }

  remove(member: Member): void {
    if (member.seat < 0) return;
    this.#seats[member.seat] = undefined;
    member.seat = -1;
    this.size--;
  }

  run(): void {
    const seats = this.#seats;
    if (seats.length > this.size) this.#compact();
    this.#running = true;
    for (let seat = 0, count = seats.length; seat < count; seat++) seats[seat]?.run();
    this.#running = false;
  }

  #compact(): void {
    let seat = 0;
    for (const member of this.#seats) {
      if (member === undefined) continue;
      member.seat = seat;
      this.#seats[seat++] = member;
    }
    this.#seats.length = seat;
  }
}
