/** A first-in, first-out queue for each name. */
export class NamedQueues<Item> {
  readonly #queues = new Map<string, { readonly items: (Item | undefined)[]; next: number }>();

  add(name: string, item: Item): void {
    const queue = this.#queues.get(name);
    if (queue === undefined) this.#queues.set(name, { items: [item], next: 0 });
    else queue.items.push(item);
  }

  take(name: string): Item | undefined {
    const queue = this.#queues.get(name);
    if (queue === undefined) return undefined;
    const item = queue.items[queue.next];
    queue.items[queue.next++] = undefined;
    if (queue.next === queue.items.length) this.#queues.delete(name);
    return item;
  }
}
