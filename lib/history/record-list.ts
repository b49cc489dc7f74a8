import { countWhile } from '../base/numbers.js';

/** A longer block is split in two. Inserting moves at most this many records. */
const MAX_BLOCK = 512;

export interface TimedRecord<Value> {
  readonly time: number;
  readonly value: Value;
}

/** Values sorted by time. They are kept in short blocks, so that inserting is fast in any order. */
export class RecordList<Value> {
  /** Only the list writes this. */
  size = 0;
  /** No block is empty. */
  readonly #blocks: TimedRecord<Value>[][] = [];

  get first(): TimedRecord<Value> | undefined {
    return this.#blocks[0]?.[0];
  }

  get second(): TimedRecord<Value> | undefined {
    return this.#blocks[0]?.[1] ?? this.#blocks[1]?.[0];
  }

  get last(): TimedRecord<Value> | undefined {
    return this.#blocks.at(-1)?.at(-1);
  }

  get secondLast(): TimedRecord<Value> | undefined {
    return this.#blocks.at(-1)?.at(-2) ?? this.#blocks.at(-2)?.at(-1);
  }

  /** The last record at or before `time`, and the first one after it. */
  around(time: number): [earlier: TimedRecord<Value> | undefined, later: TimedRecord<Value> | undefined] {
    const { blockIndex, block, index } = this.#find(time);
    return [block[index - 1], block[index] ?? this.#blocks[blockIndex + 1]?.[0]];
  }

  /** Adds a record, or replaces the one that has the same time. */
  set(record: TimedRecord<Value>): void {
    const { blockIndex, block, index } = this.#find(record.time);
    this.#blocks[blockIndex] = block;
    if (index > 0 && block[index - 1].time === record.time) {
      block[index - 1] = record;
      return;
    }
    block.splice(index, 0, record);
    this.size++;
    if (block.length > MAX_BLOCK) this.#blocks.splice(blockIndex + 1, 0, block.splice(MAX_BLOCK / 2));
  }

  /** The list must not be empty. */
  removeFirst(): void {
    this.#blocks[0].shift();
    if (this.#blocks[0].length === 0) this.#blocks.shift();
    this.size--;
  }

  removeAfter(time: number): void {
    while (this.last !== undefined && this.last.time > time) {
      const block = this.#blocks[this.#blocks.length - 1];
      block.pop();
      if (block.length === 0) this.#blocks.pop();
      this.size--;
    }
  }

  /** Where a record goes that is just after `time`. An empty list gives a new block. */
  #find(time: number): { blockIndex: number; block: TimedRecord<Value>[]; index: number } {
    const blocks = this.#blocks;
    const blockIndex = Math.max(countWhile(blocks.length, (index) => blocks[index][0].time <= time) - 1, 0);
    const block = blocks[blockIndex] ?? [];
    return { blockIndex, block, index: countWhile(block.length, (index) => block[index].time <= time) };
  }
}
