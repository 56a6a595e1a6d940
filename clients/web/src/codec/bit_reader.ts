import { dataLoss } from "../errors.js";

/** The `t` of a number's code. */
export const HEAVY = 1;
export const LIGHT = 5;

/** The number of bits in a whole number, which can be past 2^32. */
export function width(value: number): number {
  return value < 2 ** 32 ? 32 - Math.clz32(value) : 32 + width(value / 2 ** 32);
}

// One unaligned read of 32 bits holds at least this many.
const BITS_AT_ONCE = 25;
const PADDING = 8;

/** Reads the codes of docs/wire-format.md, and throws at any that is not well formed. */
export class BitReader {
  position = 0;
  #end = 0;
  #bytes = new Uint8Array(256);
  #view = new DataView(this.#bytes.buffer);

  /** There are under 2^28 bytes. */
  start(bytes: Uint8Array): void {
    if (this.#bytes.length < bytes.length + PADDING) {
      this.#bytes = new Uint8Array(bytes.length + (bytes.length >> 2) + PADDING);
      this.#view = new DataView(this.#bytes.buffer);
    }
    this.#bytes.set(bytes);
    this.#bytes.fill(0, bytes.length, bytes.length + PADDING);
    this.position = 0;
    this.#end = 8 * bytes.length;
  }

  get left(): number {
    return this.#end - this.position;
  }

  check(condition: boolean, fault: string): void {
    if (!condition) throw dataLoss(`a snapshot is damaged at bit ${this.position}: ${fault}`);
  }

  flag(): boolean {
    return this.bits(1) === 1;
  }

  /** At most 24. */
  bits(count: number): number {
    const value = this.#peek() & ((1 << count) - 1);
    this.#skip(count);
    return value;
  }

  /** It is rounded if it is past 2^53. */
  number(k: number, tail: number): number {
    const word = this.#peek();
    const zeros = 31 - Math.clz32(word & -word);
    const extra = Math.max(zeros - tail, 0);
    const length = zeros + 1 + extra + k;
    if (zeros < 0 || length > BITS_AT_ONCE) return Number(this.exactNumber(k, tail));
    this.#skip(length);
    const rest = word >>> (zeros + 1);
    const mask = (1 << extra) - 1;
    return ((zeros - extra + mask + (rest & mask)) << k) | ((rest >>> extra) & ((1 << k) - 1));
  }

  exactNumber(k: number, tail: number): bigint {
    let zeros = 0;
    while (!this.flag()) this.check(++zeros - tail + k <= 63, "a number has over 64 bits");
    const extra = Math.max(zeros - tail, 0);
    const quotient = BigInt(zeros - extra - 1) + (1n << BigInt(extra)) + this.#wideBits(extra);
    return BigInt.asUintN(64, (quotient << BigInt(k)) + this.#wideBits(k));
  }

  atMost(limit: number, k = 0, tail = HEAVY): number {
    const value = this.number(k, tail);
    if (value > limit) this.check(false, `${value} is more than ${limit}`);
    return value;
  }

  /** Of things that each take at least a bit. */
  count(): number {
    return this.atMost(this.left);
  }

  /** Reads `rows(total)` into the start of `rows`, and gives how many there are. */
  rows(total: number, rows: Int32Array): number {
    const count = this.atMost(total);
    const k = count === 0 ? 0 : width(Math.floor((total - count) / count / 2));
    for (let i = 0, next = 0; i < count; i++) {
      if (count < total) next += this.atMost(total - next - (count - i), k, LIGHT);
      rows[i] = next++;
    }
    return count;
  }

  #peek(): number {
    return this.#view.getInt32(this.position >>> 3, true) >> (this.position & 7);
  }

  #skip(count: number): void {
    this.position += count;
    if (this.position > this.#end) this.check(false, "it ends early");
  }

  #wideBits(count: number): bigint {
    let value = 0n;
    for (let done = 0; done < count; done += 24)
      value |= BigInt(this.bits(Math.min(count - done, 24))) << BigInt(done);
    return value;
  }
}
