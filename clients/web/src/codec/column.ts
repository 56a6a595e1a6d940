// The memory of snapshots. A stream needs several large arrays for each one, so they are used again.
import type { Lane } from "../schema/lanes.js";

/** It is a plain array only if some value is past 2^53. It can be longer than its section. */
export type Values = Float64Array | Lane[];

const MAX_POOLED_BYTES = 32 << 20;
// What the garbage collector would save by freeing an array, beside its values.
const OVERHEAD_BYTES = 256;

// By the logarithm of their length.
const pool: Float64Array[][] = Array.from({ length: 33 }, () => []);
let pooledBytes = 0;

/** At least this long, with any contents. */
export function takeArray(length: number): Float64Array {
  const order = 32 - Math.clz32(Math.max(length, 16) - 1);
  const array = pool[order].pop();
  if (array) pooledBytes -= array.byteLength + OVERHEAD_BYTES;
  return array ?? new Float64Array(2 ** order);
}

/** Nothing may use it afterwards. */
export function returnArray(array: Float64Array): void {
  if (pooledBytes + array.byteLength > MAX_POOLED_BYTES) return;
  pooledBytes += array.byteLength + OVERHEAD_BYTES;
  pool[31 - Math.clz32(array.length)].push(array);
}

/** One quantised lane of each row of a section. Snapshots share those that did not change. */
export class Column {
  values: Values;
  #holders = 0;

  constructor(size: number) {
    this.values = takeArray(size);
  }

  set(row: number, lane: Lane): void {
    if (typeof lane === "bigint" && this.values instanceof Float64Array) {
      const narrow = this.values;
      this.values = Array.from(narrow);
      returnArray(narrow);
    }
    this.values[row] = lane;
  }

  hold(): void {
    this.#holders++;
  }

  release(): void {
    if (--this.#holders === 0 && this.values instanceof Float64Array) returnArray(this.values);
  }

  /** Row i is `source[rows[i]]`, or `missing` where that row is negative. */
  static gather(source: Values, rows: ArrayLike<number>, size: number, missing: Lane): Column {
    const column = new Column(size);
    const target = column.values;
    if (source instanceof Float64Array && typeof missing === "number") {
      for (let i = 0; i < size; i++) target[i] = rows[i] < 0 ? missing : source[rows[i]];
    } else {
      for (let i = 0; i < size; i++) column.set(i, rows[i] < 0 ? missing : source[rows[i]]);
    }
    return column;
  }
}

/** Room for a list of rows, which grows and is used again. */
export class RowList {
  rows = new Int32Array(0);
  count = 0;

  /** Empties it, with room for `capacity` rows. */
  reset(capacity: number): Int32Array {
    if (this.rows.length < capacity) this.rows = new Int32Array(capacity + (capacity >> 2));
    this.count = 0;
    return this.rows;
  }

  push(row: number): void {
    this.rows[this.count++] = row;
  }
}

let rising = new Int32Array(0);
let zeros = new Int32Array(0);

/** 0, 1, 2 and so on, for at least `size` rows. Do not change it. */
export function everyRow(size: number): Int32Array {
  if (rising.length < size) rising = new Int32Array(2 * size).map((_, i) => i);
  return rising;
}

/** At least `size` zeros. Do not change it. */
export function firstRowOnly(size: number): Int32Array {
  if (zeros.length < size) zeros = new Int32Array(2 * size);
  return zeros;
}
