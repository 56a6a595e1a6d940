import { MAX_MESSAGE_BYTES } from "../codec/decoder.js";
import { MAX_TICK } from "../codec/snapshot.js";
import { dataLoss, resourceExhausted } from "../errors.js";

/** Joins the bytes of something that comes in several messages. */
export class Parts {
  #parts: Uint8Array[] = [];
  #size = 0;

  add(part: Uint8Array): void {
    this.#size += part.length;
    if (this.#size > MAX_MESSAGE_BYTES) {
      throw resourceExhausted(`the server sent a message of over ${MAX_MESSAGE_BYTES} bytes`);
    }
    if (part.length > 0) this.#parts.push(part);
  }

  /** Leaves it empty. */
  take(): Uint8Array {
    const parts = this.#parts;
    const whole = parts.length === 1 ? parts[0] : new Uint8Array(this.#size);
    for (let i = 0, at = 0; parts.length > 1 && i < parts.length; at += parts[i++].length)
      whole.set(parts[i], at);
    this.#parts = [];
    this.#size = 0;
    return whole;
  }
}

export function checkedTick(tick: bigint): number {
  if (tick < 0 || tick > MAX_TICK)
    throw dataLoss(`the server sent the tick ${tick}, which no world can reach`);
  return Number(tick);
}
