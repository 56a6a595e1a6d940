import type { JsonObject } from "@bufbuild/protobuf";
import { PackedDecoder, type Update } from "../codec/decoder.js";
import { NO_ROW } from "../codec/section.js";
import { invalidArgument } from "../errors.js";
import type { Schema } from "../gen/tactus/v1/resources_pb.js";
import type { PlayerId } from "../net/player_id.js";
import { decodeSchema, type GhostSchema } from "../schema/ghost_schema.js";
import { PrototypeIds, recordToJson } from "../schema/json.js";
import { findRecord } from "../schema/names.js";
import type { Ghost } from "./ghost.js";
import type { Keyframe } from "./keyframe.js";
import { KeyframeQueue } from "./keyframe_queue.js";
import type { Playhead } from "./motion.js";
import { Samples } from "./samples.js";
import { GhostTable } from "./table.js";
import type { Appearance, InterpolationOptions } from "./types.js";

const NO_TELEPORTS = { unitsPerTick: Number.POSITIVE_INFINITY, distance: Number.POSITIVE_INFINITY };

/** The ghosts that a client shows. It changes only in the client's `update`. */
export class GhostWorld {
  /** @internal */
  readonly prototypeIds = new PrototypeIds();
  readonly #maxExtrapolationMs: number;
  readonly #teleportSpeed: number;
  readonly #teleportDistance: number;
  readonly #leadsOwnGhosts: boolean;
  readonly #queue = new KeyframeQueue();
  /** Of the snapshots in the queue. */
  #receivedSchema: GhostSchema | undefined;

  #schema!: GhostSchema;
  #keyframes: readonly Keyframe[] = [];
  #coming: readonly Keyframe[] = [];
  #tablesByName = new Map<string, GhostTable>();
  #tables: readonly GhostTable[] = [];
  #tick = 0;

  /** @internal */
  constructor(options: InterpolationOptions = {}) {
    const {
      maxExtrapolationMs = 100,
      teleportSpeed = 100,
      teleportDistance = Number.POSITIVE_INFINITY,
    } = options;
    if (!(maxExtrapolationMs >= 0 && maxExtrapolationMs <= 10_000)) {
      throw invalidArgument("maxExtrapolationMs must be from 0 to 10,000");
    }
    if (!(teleportSpeed >= 0 && teleportDistance >= 0)) {
      throw invalidArgument("teleportSpeed and teleportDistance must not be negative");
    }
    this.#maxExtrapolationMs = maxExtrapolationMs;
    this.#teleportSpeed = teleportSpeed;
    this.#teleportDistance = teleportDistance;
    this.#leadsOwnGhosts = options.ownGhosts === "newest";
  }

  /**
   * A world that stands still, from the answer of GetPastSnapshot. Fields that name the game's own kinds of prototype
   * are null without `types`, which is from GetSchema.
   */
  static fromSnapshot(schema: Uint8Array, packed: Uint8Array, types?: Schema): GhostWorld {
    const decoder = new PackedDecoder(decodeSchema(schema));
    const update = decoder.decode(1, packed);
    const world = new GhostWorld();
    for (const { id } of types?.prototypes ?? []) world.prototypeIds.add(id);
    world.receive(decoder.schema, update);
    world.advance(update.snapshot.tick);
    return world;
  }

  /** The moment that is shown, with its fraction: a little in the server's past. */
  get tick(): number {
    return this.#tick;
  }

  /** The same in seconds, which is the clock of the game's deadlines. */
  get time(): number {
    return this.#tick / this.tickRate;
  }

  /** Of the last snapshot that `tick` has reached. */
  get frame(): number {
    return this.#keyframes[0].frame;
  }

  get paused(): boolean {
    return this.#keyframes[0].paused;
  }

  get tickRate(): number {
    return this.#schema.tickRate;
  }

  get dimensions(): number {
    return this.#schema.dimensions;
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
    for (const table of this.#tables) {
      const row = table.rowOf(id);
      if (row !== NO_ROW) return table.ghost(row);
    }
    return undefined;
  }

  /** The game's ghosts that have all these components. For thousands, a table's columns are faster. */
  ghosts(...components: string[]): Ghost[] {
    return this.#tables
      .filter((table) => table.domain === "game" && components.every((name) => table.has(name)))
      .flatMap((table) => Array.from(table.ids, (_, row) => table.ghost(row)));
  }

  /** The fields of data that the world has one of. */
  singleton(name: string): JsonObject | undefined {
    const table = this.#tables.find(
      (table) => table.domain === "hidden" && table.has(name) && !table.has("tactus.Seat"),
    );
    return table?.ghost(0).fields(name);
  }

  /** @internal A prototype's value of a component, or with none the component's default. */
  initialFields(component: string, prototype?: string): JsonObject | undefined {
    const { components, prototypes } = this.#schema;
    const found = findRecord(components, component);
    const index = components.findIndex((candidate) => candidate === found && !candidate.isBuffer);
    const lanes =
      prototype === undefined
        ? components[index]?.lanes.map((lane) => lane.default)
        : prototypes.find(({ id }) => id === prototype)?.values.get(index)?.lanes;
    return lanes && recordToJson(components[index].type, lanes, this.prototypeIds);
  }

  /** @internal Takes the next snapshot. One with another schema or an earlier tick implies `reset`. */
  receive(schema: GhostSchema, update: Update): void {
    if (schema !== this.#receivedSchema) for (const { id } of schema.prototypes) this.prototypeIds.add(id);
    if (schema !== this.#receivedSchema || update.snapshot.tick < (this.#queue.keyframes.at(-1)?.tick ?? 0)) {
      this.reset();
    }
    this.#receivedSchema = schema;
    const unitsPerTick = this.#teleportSpeed / schema.tickRate;
    this.#queue.add(update, { unitsPerTick, distance: this.#teleportDistance });
  }

  /** @internal The snapshot to come is of another history. */
  reset(): void {
    this.#queue.clear();
  }

  /** @internal Shows the world at a tick, which goes back only after a reset. `newestTick` runs with the snapshots. */
  advance(tick: number, player?: PlayerId, newestTick = tick): Appearance[] {
    const queue = this.#queue;
    if (!this.#receivedSchema || queue.keyframes.length === 0) return [];
    queue.advance(tick);
    if (this.#keyframes !== queue.keyframes) {
      // What is shown must outlast the queue's changes until the next call.
      for (const keyframe of queue.keyframes) keyframe.hold();
      for (const keyframe of this.#keyframes) keyframe.release();
      this.#keyframes = queue.keyframes;
      this.#coming = queue.keyframes.slice(1);
    }
    this.#schema = this.#receivedSchema;
    const [shown] = this.#keyframes;
    const newest = this.#coming.at(-1) ?? shown;
    this.#tick = Math.max(newest.paused ? Math.min(tick, newest.tick) : tick, shown.tick);
    this.#show({
      tick: this.#tick,
      coming: this.#coming,
      maxExtrapolation: newest.paused ? 0 : (this.#maxExtrapolationMs * this.tickRate) / 1000,
      player,
      ownTick: this.#leadsOwnGhosts ? Math.max(newestTick, this.#tick) : undefined,
    });
    return queue.takeAppearances();
  }

  #show(at: Playhead): void {
    const tables = new Map<string, GhostTable>();
    const show = (name: string, samples: Samples, playhead: Playhead) => {
      const { layout } = samples.section;
      const old = this.#tablesByName.get(name);
      const table = old?.layout.schema === layout.schema ? old : new GhostTable(this, layout);
      table.show(samples, playhead);
      tables.set(name, table);
    };
    for (const [name, samples] of this.#keyframes[0].sections) show(name, samples, at);
    for (const samples of spawnedEarly(at)) {
      show(`early ${samples.section.layout.name}`, samples, { ...at, coming: [] });
    }
    for (const [name, table] of this.#tablesByName) if (tables.get(name) !== table) table.show(undefined, at);
    this.#tablesByName = tables;
    this.#tables = [...tables.values()];
  }
}

/** The ghosts that have spawned since the shown keyframe. They wait where the next one has them. */
function spawnedEarly({ coming }: Playhead): Samples[] {
  const next = coming.at(0);
  if (!next?.earlySpawns.length) return [];
  const rowsOf = new Map<Samples, number[]>();
  for (const { samples, row } of next.earlySpawns) {
    if (next.came.has(samples.section.ids[row])) continue;
    if (!rowsOf.has(samples)) rowsOf.set(samples, []);
    rowsOf.get(samples)?.push(row);
  }
  const origins = { before: undefined, movers: new Map() };
  return Array.from(
    rowsOf,
    ([{ section }, rows]) => new Samples(section.pick(rows), next.tick, origins, NO_TELEPORTS),
  );
}
