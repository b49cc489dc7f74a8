/** A member of a `CallbackList`. */
export interface ListMember<Argument = void> {
  /** Its place in the list, or -1 while it is in none. Only the list writes this. */
  listIndex: number;
  /** Must catch the errors of the user code that it calls. */
  run(argument: Argument): void;
}

/** Runs its members in the order they were added. Adding and removing are O(1), and allowed during a run. */
export class CallbackList<Argument = void> {
  /** Only the list writes these. */
  size = 0;
  running = false;

  /** A removed member leaves a gap, so that the others keep their indexes during a run. */
  private readonly members: (ListMember<Argument> | undefined)[] = [];

  /** A member that is added during a run first runs in the next one. */
  add(member: ListMember<Argument>): void {
    if (!this.running && this.members.length > 2 * this.size) this.closeGaps();
    member.listIndex = this.members.push(member) - 1;
    this.size++;
  }

  remove(member: ListMember<Argument>): void {
    if (member.listIndex < 0) return;
    this.members[member.listIndex] = undefined;
    member.listIndex = -1;
    this.size--;
  }

  run(argument: Argument): void {
    const members = this.members;
    if (members.length > this.size) this.closeGaps();
    this.running = true;
    try {
      for (let index = 0, count = members.length; index < count; index++) members[index]?.run(argument);
    } finally {
      this.running = false;
    }
  }

  private closeGaps(): void {
    let index = 0;
    for (const member of this.members) {
      if (member === undefined) continue;
      member.listIndex = index;
      this.members[index++] = member;
    }
    this.members.length = index;
  }
}
