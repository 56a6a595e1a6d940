import { dataLoss } from "../errors.js";
import { type Lane, toLane, unzig } from "./lanes.js";

const utf8 = new TextDecoder();

/** Reads the notation of docs/formats.md, and throws at anything that is not well formed. */
export class ByteReader {
  readonly #bytes: Uint8Array;
  #position = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get left(): number {
    return this.#bytes.length - this.#position;
  }

  check(condition: boolean, fault: string): void {
    if (!condition) throw dataLoss(`the ghost schema is damaged at byte ${this.#position}: ${fault}`);
  }

  signed(): Lane {
    return toLane(unzig(this.#unsigned()));
  }

  atMost(limit: number): number {
    const value = Number(this.#unsigned());
    this.check(value <= limit, `${value} is more than ${limit}`);
    return value;
  }

  /** Of things that each take at least a byte. */
  count(): number {
    const count = this.atMost(this.#bytes.length);
    this.check(count <= this.left, "it ends early");
    return count;
  }

  list<T>(count: number, read: () => T): T[] {
    const items: T[] = [];
    while (items.length < count) items.push(read());
    return items;
  }

  text(): string {
    const length = this.count();
    this.#position += length;
    return utf8.decode(this.#bytes.subarray(this.#position - length, this.#position));
  }

  #unsigned(): bigint {
    let value = 0n;
    for (let shift = 0n; ; shift += 7n) {
      this.check(this.left > 0, "it ends early");
      const byte = this.#bytes[this.#position++];
      this.check(shift < 63n || byte <= 1, "a number has over 64 bits");
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }
}
