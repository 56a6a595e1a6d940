import type { JsonObject } from "@bufbuild/protobuf";
import type { PackedEvent } from "../gen/tactus/v1/play_service_pb.js";
import { RecordType_Role, type Schema } from "../gen/tactus/v1/resources_pb.js";
import { checkedTick } from "../net/parts.js";
import { type PlayerId, playerIdOf } from "../net/player_id.js";
import { recordFromApi } from "../schema/api_types.js";
import { type PrototypeIds, recordToJson } from "../schema/json.js";
import { toLane } from "../schema/lanes.js";
import type { RecordType } from "../schema/types.js";

const MAX_EVENTS = 16_384;
const MAX_LANES = 2 ** 20;

/** Something that a system told players. */
export interface GhostEvent<Id extends PlayerId = number> {
  /** The name of its record type. */
  type: string;
  /** When it happened. It comes with its snapshot, so the shown world has usually not got there yet. */
  tick: number;
  /** With values as in the API's Component message. Undefined if the world's schema lacks the type. */
  fields: JsonObject | undefined;
  /** Whom it is for. Undefined if it is for everyone. */
  player: Id | undefined;
}

/** The events that wait for the next update. Past its limits, the oldest are missed. */
export class Events {
  missed = 0;
  #types = new Map<string, RecordType>();
  #waiting: PackedEvent[] = [];
  #lanes = 0;

  learn({ types }: Schema): void {
    const events = types.filter(({ role }) => role === RecordType_Role.EVENT);
    this.#types = new Map(events.map(({ name, fields }) => [name, recordFromApi(name, fields)]));
  }

  add(events: readonly PackedEvent[]): void {
    for (const event of events) {
      checkedTick(event.tick);
      this.#waiting.push(event);
      this.#lanes += event.lanes.length;
    }
    let dropped = 0;
    while (this.#waiting.length - dropped > MAX_EVENTS || this.#lanes > MAX_LANES) {
      this.#lanes -= this.#waiting[dropped++].lanes.length;
    }
    this.#waiting.splice(0, dropped);
    this.missed += dropped;
  }

  take(ids: PrototypeIds): GhostEvent<PlayerId>[] {
    this.#lanes = 0;
    return this.#waiting.splice(0).map(({ type, tick, lanes, player }) => {
      const record = this.#types.get(type);
      const values = lanes.map((lane) => toLane(lane));
      return {
        type,
        tick: Number(tick),
        fields: record?.laneCount === lanes.length ? recordToJson(record, values, ids) : undefined,
        player: player === undefined ? undefined : playerIdOf(player),
      };
    });
  }
}
