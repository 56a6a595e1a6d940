import type { JsonObject } from "@bufbuild/protobuf";
import type { Shape } from "./shapes.js";
import type { GhostTable } from "./table.js";
import type { ComponentData, Domain, Vec3 } from "./types.js";
import type { GhostWorld } from "./world.js";

/** One ghost, as its world shows it at present. It can be kept: while it is gone, it has no components. */
export class Ghost {
  /** The entity's. */
  readonly id: number;
  readonly domain: Domain;
  readonly prototype: string | undefined;
  readonly #world: GhostWorld;
  // Where it was last found.
  #table: GhostTable;
  #row: number;

  /** @internal */
  constructor(world: GhostWorld, id: number, table: GhostTable, row: number) {
    this.id = id;
    this.domain = table.domain;
    this.prototype = table.prototype;
    this.#world = world;
    this.#table = table;
    this.#row = row;
  }

  /** Whether the world still shows it. */
  get exists(): boolean {
    if (this.#table.ids[this.#row] === this.id) return true;
    const found = this.#world.get(this.id);
    if (!found) return false;
    this.#table = found.#table;
    this.#row = found.#row;
    return true;
  }

  /** Whether its GhostOwner is the client's player, or it is that player's seat. */
  get owned(): boolean {
    return this.#world.isOwned(this.id);
  }

  has(component: string): boolean {
    return this.exists && this.#table.has(component);
  }

  /** False if it lacks the component, too. */
  isEnabled(component: string): boolean {
    const data = this.#read(component);
    return data !== undefined && data.enabled !== false;
  }

  position(): Vec3 | undefined {
    const numbers = this.exists ? this.#table.numbers("tactus.Position.value", 3) : undefined;
    const at = 3 * this.#row;
    return numbers && { x: numbers[at], y: numbers[at + 1], z: numbers[at + 2] };
  }

  /** That of its Collider, if it has one. */
  shape(): Shape | undefined {
    return this.exists ? this.#table.shapes()[this.#row] : undefined;
  }

  /** By name, with values as in the API's Component message. A field that is not sent has its initial value. */
  fields(component: string): JsonObject | undefined {
    return this.#read(component)?.fields;
  }

  /** A buffer's items. */
  items(component: string): JsonObject[] | undefined {
    return this.#read(component)?.items;
  }

  components(): Record<string, ComponentData> {
    const records = this.exists ? this.#table.records : [];
    return Object.fromEntries(
      records.map((record) => [record.name, this.#world.read(this.id, record) ?? {}]),
    );
  }

  #read(component: string): ComponentData | undefined {
    const record = this.exists ? this.#table.record(component) : undefined;
    return record && this.#world.read(this.id, record);
  }
}
