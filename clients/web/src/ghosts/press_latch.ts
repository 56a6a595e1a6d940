// The twin of sim/netplay/press_latch.h.
import type { JsonObject } from "@bufbuild/protobuf";

/** Gives a tick to a button, which is a boolean field, that was pressed and let go before any tick could see it. */
export class PressLatch {
  #last: JsonObject = {};
  readonly #waiting = new Set<string>();
  readonly #taken = new Set<string>();
  #tick = 0;

  /** For each input, in order. */
  note(input: JsonObject): void {
    for (const [name, value] of Object.entries(input)) {
      if (value === true && this.#last[name] !== true) this.#waiting.add(name);
    }
    this.#last = input;
  }

  /** The buttons that are up, and must be down in this tick. Tick 0 says that time stands still, and has none. */
  take(tick: number): string[] {
    if (tick !== this.#tick) this.#taken.clear();
    if (tick !== 0) for (const name of this.#waiting) this.#taken.add(name);
    this.#tick = tick;
    this.#waiting.clear();
    return [...this.#taken].filter((name) => this.#last[name] !== true);
  }

  /** For presses that have become too old to act on. */
  forget(): void {
    this.#waiting.clear();
    this.#taken.clear();
  }
}
