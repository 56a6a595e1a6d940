import type { Core } from "./core.js";
import { type CoreClient, Handle } from "./handle.js";

/** The collector does not see what a world takes in the module, so it may never free one. */
const MAX_OPEN = 8;
/** The first is the one that was used longest ago. */
const open = new Map<SnapshotHandle, Handle>();

/** The client of one snapshot. Only a few are open at once, and any other opens again when it is used. */
export class SnapshotHandle implements CoreClient {
  readonly core: Core;
  readonly #schema: Uint8Array;
  readonly #packed: Uint8Array;

  constructor(core: Core, schema: Uint8Array, packed: Uint8Array) {
    this.core = core;
    this.#schema = new Uint8Array(schema);
    this.#packed = new Uint8Array(packed);
  }

  /** It throws if the bytes are not a snapshot of the core's game. */
  get id(): number {
    if (this.core.failure) return 0;
    const handle = open.get(this) ?? this.#open();
    open.delete(this);
    open.set(this, handle);
    return handle.id;
  }

  #open(): Handle {
    for (const [oldest, handle] of open) {
      if (open.size < MAX_OPEN) break;
      open.delete(oldest);
      handle.destroy();
    }
    const [{ core }, schema, packed] = [this, this.#schema, this.#packed];
    const handle = new Handle(core);
    core.check(
      core.api.open_snapshot(handle.id, core.bytes(schema), schema.length, core.bytes(packed), packed.length),
    );
    return handle;
  }
}
