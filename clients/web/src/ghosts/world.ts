import type { JsonObject } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { type Pointer, STRUCTS } from "../core/abi.js";
import type { CoreClient } from "../core/handle.js";
import { coreOfSnapshot } from "../core/module.js";
import { SnapshotHandle } from "../core/snapshot_handle.js";
import type { Schema as ApiSchema } from "../gen/tactus/v1/resources_pb.js";
import { type PlayerId, readPlayer } from "../net/player_id.js";
import { PrototypeIds, recordToJson } from "../schema/json.js";
import type { Lane } from "../schema/lanes.js";
import type { RecordType, Schema } from "../schema/types.js";
import type { Ghost } from "./ghost.js";
import type { Shape } from "./shapes.js";
import { GhostTable } from "./table.js";
import type { ComponentData } from "./types.js";

/** The ghosts that a client shows. It changes only in the client's `update`. */
export class GhostWorld {
  /** @internal */
  readonly prototypeIds = new PrototypeIds();
  /** @internal By the core's key. */
  readonly knownShapes = new Map<number, Shape>();
  /** @internal */
  schema!: Schema;
  /** @internal Whose world it is. */
  player: PlayerId | undefined;
  #handle: CoreClient;
  /** Every table that it has had, by group. */
  readonly #known = new Map<number, GhostTable>();
  #tables: readonly GhostTable[] = [];
  #contentVersion: number | undefined;
  #tick = 0;
  #frame = 0;
  #paused = false;
  #tickRate = 0;
  #dimensions = 0;

  /** @internal */
  constructor(handle: CoreClient) {
    this.#handle = handle;
  }

  /**
   * A world that stands still, from the answer of GetPastSnapshot. Fields that name the game's own kinds of prototype
   * are null without `types`, which is from GetSchema.
   */
  static fromSnapshot(schema: Uint8Array, packed: Uint8Array, types?: ApiSchema): GhostWorld {
    const world = new GhostWorld(new SnapshotHandle(coreOfSnapshot(schema), schema, packed));
    for (const { id } of types?.prototypes ?? []) world.prototypeIds.add(id);
    world.refresh();
    return world;
  }

  /** The moment that is shown, with its fraction. A ghost client's is a little in the server's past. */
  get tick(): number {
    return this.#tick;
  }

  /** The same in seconds, which is the clock of the game's deadlines. */
  get time(): number {
    return this.#tick / this.#tickRate;
  }

  /** Of the last state that `tick` has reached. */
  get frame(): number {
    return this.#frame;
  }

  get paused(): boolean {
    return this.#paused;
  }

  get tickRate(): number {
    return this.#tickRate;
  }

  get dimensions(): number {
    return this.#dimensions;
  }

  /** Every ghost is in one of them, and none is empty. Several can have the same prototype. */
  get tables(): readonly GhostTable[] {
    return this.#tables;
  }

  /** Counts the game's ghosts and markers. */
  get size(): number {
    return this.#tables.reduce((sum, table) => sum + (table.domain === "hidden" ? 0 : table.size), 0);
  }

  get(id: number): Ghost | undefined {
    if (!this.#find(id)) return undefined;
    const { memory, out } = this.#handle.core;
    const { table, row } = STRUCTS.entity_info;
    return this.#tables[memory.int32(out + table)]?.ghost(memory.uint32(out + row));
  }

  /** The game's ghosts that have all these components. For thousands, a table's columns are faster. */
  ghosts(...components: string[]): Ghost[] {
    const ghosts: Ghost[] = [];
    for (const table of this.#tables) {
      if (table.domain !== "game" || !components.every((name) => table.has(name))) continue;
      for (let row = 0; row < table.size; row++) ghosts.push(table.ghost(row));
    }
    return ghosts;
  }

  /** The fields of data that the world has one of. */
  singleton(name: string): JsonObject | undefined {
    const table = this.#tables.find(
      (table) => table.domain === "hidden" && table.has(name) && !table.has("tactus.Seat"),
    );
    return table?.ghost(0).fields(name);
  }

  /**
   * x, y and z of each point at which a solid collider that can move touches another, among those that reach into an
   * area. Each call works them out from the shapes as they are drawn, with at most 100,000 tests of pairs.
   */
  contacts(min: { x: number; y: number }, max: { x: number; y: number }): Float64Array {
    const { core, id } = this.#handle;
    if (core.failure) return new Float64Array(0);
    core.check(core.api.find_contacts(id, min.x, min.y, max.x, max.y, core.out, core.out + 4));
    return core.memory.doubles(core.out, core.out + 4);
  }

  /** @internal A prototype's value of a component, or with none the component's default. */
  initialFields(component: string, prototype?: string): JsonObject | undefined {
    const record = this.schema.byName.get(component);
    if (!record || record.isBuffer) return undefined;
    const { core, id } = this.#handle;
    const lanes =
      prototype === undefined
        ? record.defaults
        : this.#lanes(record, (start, capacity) =>
            core.api.get_prototype_record(id, core.text(prototype), record.index, start, capacity, core.out),
          );
    return lanes && recordToJson(record.type, lanes, this.prototypeIds);
  }

  /** @internal Undefined if the entity lacks the component. */
  read(entity: number, record: RecordType): ComponentData | undefined {
    const { core, id } = this.#handle;
    const enabled = core.out + 4;
    const lanes = this.#lanes(record, (start, capacity) =>
      core.api.get_record(id, BigInt(entity), record.index, start, capacity, core.out, enabled),
    );
    if (!lanes) return undefined;
    const { type, isBuffer, enableable } = record;
    const recordAt = (lane: number) => recordToJson(type, lanes, this.prototypeIds, lane);
    if (isBuffer)
      return {
        items: Array.from({ length: lanes.length / type.laneCount }, (_, i) => recordAt(i * type.laneCount)),
      };
    return enableable ? { fields: recordAt(0), enabled: core.memory.bool(enabled) } : { fields: recordAt(0) };
  }

  /** @internal */
  isOwned(id: number): boolean {
    const { memory, out } = this.#handle.core;
    return (
      this.player !== undefined &&
      this.#find(id) &&
      readPlayer(memory, out + STRUCTS.entity_info.owner) === this.player
    );
  }

  /**
   * @internal Turns to another client once that has a picture, and gives the ids of the ghosts that showed until
   * then. Undefined while it must stay with the one that it has.
   */
  follow(handle: CoreClient): number[] | undefined {
    if (handle === this.#handle) return [];
    if (handle.core.api.get_world(handle.id, handle.core.out) !== 0) return undefined;
    const shown = this.#tables.flatMap((table) => [...table.ids]);
    this.#handle = handle;
    this.#known.clear();
    this.#contentVersion = undefined;
    return shown;
  }

  /** @internal Takes the core's present picture. False if it has none yet. A crashed module's is empty. */
  refresh(): boolean {
    const { core, id } = this.#handle;
    const [{ memory, out }, { world, table }] = [core, STRUCTS];
    if (core.failure) this.#list([]);
    if (core.failure || core.api.get_world(id, out) !== 0) return false;
    this.#tick = memory.double(out + world.tick);
    this.#frame = memory.int64(out + world.frame);
    this.#paused = memory.bool(out + world.paused);
    this.#tickRate = memory.int32(out + world.tick_rate);
    this.#dimensions = memory.int32(out + world.dimensions);
    this.schema = core.schema(memory.uint32(out + world.schema));
    this.#learnPrototypes();
    const tables = memory.array(out + world.tables, out + world.table_count, table.sizeof, (at) => {
      const group = memory.uint32(at + table.group);
      const shown = this.#known.get(group) ?? new GhostTable(this, this.#handle, this.schema, at);
      this.#known.set(group, shown);
      shown.show(memory.uint32(at + table.size));
      return shown;
    });
    this.#list(tables);
    return true;
  }

  #list(tables: readonly GhostTable[]): void {
    const listed = new Set(tables);
    for (const table of this.#tables) if (!listed.has(table)) table.hide();
    this.#tables = tables;
  }

  /** From the tactus_world in `out`. */
  #learnPrototypes(): void {
    const [{ memory, out }, { world, prototype }] = [this.#handle.core, STRUCTS];
    const version = memory.uint32(out + world.content_version);
    if (version === this.#contentVersion) return;
    this.#contentVersion = version;
    memory.array(out + world.prototypes, out + world.prototype_count, prototype.sizeof, (at) =>
      this.prototypeIds.add(memory.text(at + prototype.id), memory.lane(at + prototype.hash)),
    );
  }

  /** Leaves a tactus_entity_info in `out`. */
  #find(entity: number): boolean {
    const { core, id } = this.#handle;
    if (!Number.isSafeInteger(entity) || entity <= 0 || core.failure) return false;
    return core.api.find_entity(id, BigInt(entity), core.out) === 0;
  }

  /** Makes a call that writes lanes and leaves their count in `out`, and again if it needs more room. */
  #lanes(record: RecordType, call: (start: Pointer, capacity: number) => number): Lane[] | undefined {
    const { core } = this.#handle;
    if (core.failure) return undefined;
    let start = core.scratch(8 * record.type.laneCount);
    let code = call(start, record.type.laneCount);
    if (code === Code.OutOfRange) {
      const count = core.memory.uint32(core.out);
      start = core.scratch(8 * count);
      code = call(start, count);
    }
    return code === 0 ? core.memory.lanes(start, core.memory.uint32(core.out)) : undefined;
  }
}
