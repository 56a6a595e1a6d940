// The twin of sim/netplay/client/input_schedule.cc.
import type { Request } from "../net/play_socket.js";

interface Change {
  readonly tick: number;
  readonly data: Uint8Array;
  /** It goes to the world's next tick, whichever that is. */
  readonly atOnce: boolean;
  sent: boolean;
}

/** Gives each tick the player's input, and tells the server of every tick. */
export class InputSchedule {
  wanted: Uint8Array | undefined;
  /** In order of tick. */
  #changes: Change[] = [];
  /** The last tick whose input is fixed, and the last that the server has been told of. */
  #through = 0;
  #sentThrough = 0;

  /** Fixes the inputs up to this tick, which gets the wanted one. */
  extend(tick: number): void {
    if (tick <= this.#through) return;
    this.#through = tick;
    const data = this.#changed();
    if (data) this.#changes.push({ tick, data, atOnce: false, sent: false });
  }

  /** For a world that stands still: the wanted input replaces all from its next tick on. */
  override(nextTick: number): void {
    const data = this.#changed();
    if (!data) return;
    this.#changes = this.#changes.filter(({ tick }) => tick < nextTick);
    this.#changes.push({ tick: nextTick, data, atOnce: true, sent: false });
    this.#through = Math.max(this.#through, nextTick);
  }

  at(tick: number): Uint8Array | undefined {
    return this.#changes.findLast((change) => change.tick <= tick)?.data;
  }

  forget(confirmedTick: number): void {
    while (this.#changes.length > 1 && this.#changes[1].tick <= confirmedTick) this.#changes.shift();
  }

  /** For a new epoch. */
  restart(): void {
    this.#changes = [];
    this.#through = this.#sentThrough = 0;
  }

  /** For a new stream. */
  resend(): void {
    for (const change of this.#changes) change.sent = false;
    this.#sentThrough = 0;
  }

  /** The server has run this tick, and changes that only concern such ticks would bring an old input back. */
  skipPast(serverTick: number): void {
    if (this.#through <= serverTick) this.#changes = [];
    const changes = this.#changes;
    for (let i = 1; i < changes.length && changes[i].tick <= serverTick + 1; i++) changes[i - 1].sent = true;
  }

  addOutgoing(requests: Request[], epoch: bigint): void {
    for (const change of this.#changes) {
      if (change.sent) continue;
      change.sent = true;
      this.#sentThrough = Math.max(this.#sentThrough, change.tick);
      const value = { epoch, tick: BigInt(change.atOnce ? 0 : change.tick), opaque: change.data };
      requests.push({ message: { case: "input", value } });
    }
    if (this.#sentThrough < this.#through) {
      requests.push({
        message: { case: "input", value: { epoch, tick: BigInt(this.#through), unchanged: true } },
      });
    }
    this.#sentThrough = this.#through;
  }

  #changed(): Uint8Array | undefined {
    const [wanted, last] = [this.wanted, this.#changes.at(-1)?.data];
    const same =
      last !== undefined && wanted?.length === last.length && wanted.every((byte, i) => byte === last[i]);
    return same ? undefined : wanted;
  }
}
