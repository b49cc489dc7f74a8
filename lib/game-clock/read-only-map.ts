type Entry<Value> = { readonly key: string; readonly value: Value };

/**
 * A map that users can read but not change. Its owner changes it with the static `put` and `remove`.
 *
 * In V8, deleting and setting one key again and again takes time in proportion to the size of the `Map`. So a removed
 * key stays in the underlying `Map` until many can be deleted at once, and a `Set` keeps the order.
 */
export class ReadOnlyMap<Value extends object> extends Map<string, Value> {
  readonly #entries = new Set<Entry<Value>>();

  /** Adds a key that `map` does not have. */
  static put<Value extends object>(map: ReadOnlyMap<Value>, key: string, value: Value): void {
    const entry = { key, value };
    map.#entries.add(entry);
    Map.prototype.set.call(map, key, entry);
  }

  static remove(map: ReadOnlyMap<object>, key: string): void {
    const entries = map.#entries;
    entries.delete(map.#entry(key) as Entry<object>);
    Map.prototype.set.call(map, key, undefined);
    if (Reflect.get(Map.prototype, 'size', map) < 2 * entries.size + 16) return;
    Map.prototype.clear.call(map);
    for (const entry of entries) Map.prototype.set.call(map, entry.key, entry);
  }

  override get size(): number {
    return this.#entries.size;
  }

  override get(key: string): Value | undefined {
    return this.#entry(key)?.value;
  }

  override has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  override *entries(): MapIterator<[string, Value]> {
    for (const { key, value } of this.#entries) yield [key, value];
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

  #entry(key: string): Entry<Value> | undefined {
    return super.get(key) as Entry<Value> | undefined;
  }
}
