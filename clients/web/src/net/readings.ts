import { create, fromBinary } from "@bufbuild/protobuf";
import { STRUCTS } from "../core/abi.js";
import type { CoreClient } from "../core/handle.js";
import { type PlayLimits, PlayLimitsSchema } from "../gen/tactus/v1/play_service_pb.js";
import type { ClientStats } from "./options.js";

/** A member of tactus_stats that is a whole number. */
export type Count = Exclude<keyof typeof STRUCTS.stats, "sizeof" | `${string}_ms`>;

/** A client's statistics and limits. The last that were read stand when the core has none, as after a trap. */
export class Readings {
  readonly #stats = new DataView(new ArrayBuffer(STRUCTS.stats.sizeof));
  #limits = create(PlayLimitsSchema);

  limits({ core, id }: CoreClient): PlayLimits {
    const { api, memory, out, failure } = core;
    if (!failure && api.get_limits(id, out, out + 4) === 0)
      this.#limits = fromBinary(PlayLimitsSchema, memory.copy(out, out + 4));
    return this.#limits;
  }

  /** What every client has, and these counts under your names for them. */
  stats<Name extends string>(
    { core, id }: CoreClient,
    counts: Record<Name, Count>,
  ): Omit<ClientStats, "reconnects"> & Record<Name, number> {
    const { api, memory, out, failure } = core;
    const [view, { stats }] = [this.#stats, STRUCTS];
    if (!failure && api.get_stats(id, out) === 0)
      new Uint8Array(view.buffer).set(memory.bytes.subarray(out, out + stats.sizeof));
    const count = (name: Count) => Number(view.getBigInt64(stats[name], true));
    const own = Object.entries<Count>(counts).map(([name, member]) => [name, count(member)]);
    return {
      roundTripMs: view.getFloat64(stats.round_trip_ms, true),
      jitterMs: view.getFloat64(stats.jitter_ms, true),
      interpolationDelayMs: view.getFloat64(stats.interpolation_delay_ms, true),
      bytesReceived: count("bytes_received"),
      bytesSent: count("bytes_sent"),
      ...Object.fromEntries(own),
    };
  }
}
