/** An entry, in a list from the oldest to the newest. It has no value once it is removed. */
interface Slot<Value> {
  readonly key: string;
  value: Value | undefined;
  next: Slot<Value> | undefined;
}

/**
 * A map that users can read but not change. Its owner changes it with the static `put` and `remove`.
 *
 * In V8, deleting and setting one key again and again takes time in proportion to the size of the `Map`. So a removed
 * key stays in the underlying `Map` until many can be deleted at once, and a list keeps the order.
 */
export class ReadOnlyMap<Value extends object> extends Map<string, Value> {
  readonly #head: Slot<Value> = { key: '', value: undefined, next: undefined };
  #tail = this.#head;
  #size = 0;
  #removed = 0;

  /** Adds a key that `map` does not have. */
  static put<Value extends object>(map: ReadOnlyMap<Value>, key: string, value: Value): void {
    map.#tail.next = { key, value, next: undefined };
    map.#tail = map.#tail.next;
    map.#size++;
    Map.prototype.set.call(map, key, map.#tail);
  }

  static remove(map: ReadOnlyMap<object>, key: string): void {
    const removed = map.#slot(key);
    if (removed?.value === undefined) return;
    removed.value = undefined;
    if (++map.#removed < --map.#size + 16) return;
    map.#removed = 0;
    // An iterator may be at any slot. So the last slot stays in the list, and a removed slot keeps its `next`.
    for (let kept = map.#head, slot = kept.next; slot?.next !== undefined; slot = slot.next) {
      if (slot.value !== undefined) kept = slot;
      else {
        kept.next = slot.next;
        if (map.#slot(slot.key) === slot) Map.prototype.delete.call(map, slot.key);
      }
    }
  }

  override get size(): number {
    return this.#size;
  }

  override get(key: string): Value | undefined {
    return this.#slot(key)?.value;
  }

  override has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  override *entries(): MapIterator<[string, Value]> {
    for (let slot = this.#head.next; slot !== undefined; slot = slot.next) {
      if (slot.value !== undefined) yield [slot.key, slot.value];
    }
  }

  override *keys(): MapIterator<string> {
    for (const [key] of this) yield key;
  }

  override *values(): MapIterator<Value> {
    for (const [, value] of this) yield value;
  }

  override forEach(visit: (value: Value, key: string, map: this) => void, thisArg?: unknown): void {
    for (const [key, value] of this) visit.call(thisArg, value, key, this);
  }

  override [Symbol.iterator](): MapIterator<[string, Value]> {
    return this.entries();
  }

  [Symbol.for('nodejs.util.inspect.custom')](): Map<string, Value> {
    return new Map(this);
  }

  override set(): never {
    throw new TypeError('This map is read-only');
  }

  override delete(): never {
    return this.set();
  }

  override clear(): never {
    return this.set();
  }

  #slot(key: string): Slot<Value> | undefined {
    return super.get(key) as Slot<Value> | undefined;
  }
}
