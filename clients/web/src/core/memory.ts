import { type Lane, toLane } from "../schema/lanes.js";
import type { Pointer } from "./abi.js";

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** Reads C values from a module's memory. It can grow in any call, which empties every view of it. */
export class Memory {
  readonly #memory: WebAssembly.Memory;
  #bytes = new Uint8Array(0);
  #view = new DataView(this.#bytes.buffer);

  constructor(memory: WebAssembly.Memory) {
    this.#memory = memory;
  }

  /** It lasts until the next call into the module. */
  get bytes(): Uint8Array<ArrayBuffer> {
    if (this.#bytes.length === 0) this.#renewViews();
    return this.#bytes;
  }

  /** So does this. */
  get view(): DataView<ArrayBuffer> {
    if (this.#bytes.length === 0) this.#renewViews();
    return this.#view;
  }

  int32(at: Pointer): number {
    return this.view.getInt32(at, true);
  }

  /** A pointer too. */
  uint32(at: Pointer): number {
    return this.view.getUint32(at, true);
  }

  bool(at: Pointer): boolean {
    return this.int32(at) !== 0;
  }

  double(at: Pointer): number {
    return this.view.getFloat64(at, true);
  }

  /** For what stays below 2^53, as ticks, counts and entities do. */
  int64(at: Pointer): number {
    const { view } = this;
    return view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true);
  }

  uint64(at: Pointer): bigint {
    return this.view.getBigUint64(at, true);
  }

  lane(at: Pointer): Lane {
    const value = this.int64(at);
    return Number.isSafeInteger(value) ? value : toLane(this.uint64(at));
  }

  /** The text that starts here and ends at a zero. */
  textFrom(start: Pointer): string {
    const { bytes } = this;
    return utf8.decode(bytes.subarray(start, bytes.indexOf(0, start)));
  }

  /** The text that a pointer here leads to. */
  text(at: Pointer): string {
    return this.textFrom(this.uint32(at));
  }

  /** A copy of the bytes that a pointer and a size, at these places, stand for. */
  copy(pointerAt: Pointer, sizeAt: Pointer): Uint8Array<ArrayBuffer> {
    const start = this.uint32(pointerAt);
    return this.bytes.slice(start, start + this.uint32(sizeAt));
  }

  /** A copy of the doubles that a pointer and a count, at these places, stand for. */
  doubles(pointerAt: Pointer, countAt: Pointer): Float64Array<ArrayBuffer> {
    return new Float64Array(this.bytes.buffer, this.uint32(pointerAt), this.uint32(countAt)).slice();
  }

  /** Reads each item of the array that a pointer and a count, at these places, stand for. */
  array<T>(pointerAt: Pointer, countAt: Pointer, stride: number, read: (at: Pointer) => T): T[] {
    const [start, count] = [this.uint32(pointerAt), this.uint32(countAt)];
    const items: T[] = [];
    for (let i = 0; i < count; i++) items.push(read(start + i * stride));
    return items;
  }

  lanes(start: Pointer, count: number): Lane[] {
    const lanes: Lane[] = [];
    for (let i = 0; i < count; i++) lanes.push(this.lane(start + 8 * i));
    return lanes;
  }

  #renewViews(): void {
    this.#bytes = new Uint8Array(this.#memory.buffer);
    this.#view = new DataView(this.#memory.buffer);
  }
}
