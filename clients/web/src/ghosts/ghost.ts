import type { JsonObject } from "@bufbuild/protobuf";
import type { Part } from "../codec/layout.js";
import { recordToJson } from "../schema/json.js";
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
    return this.exists && this.#table.isOwned(this.#row);
  }

  has(component: string): boolean {
    return this.#part(component) !== undefined;
  }

  /** False if it lacks the component, too. */
  isEnabled(component: string): boolean {
    const part = this.#part(component);
    return part !== undefined && this.#table.isEnabled(part, this.#row);
  }

  position(): Vec3 | undefined {
    const part = this.#part("tactus.Position");
    if (part?.component.lanes.length !== 3) return undefined;
    const along = (axis: number) => this.#table.numberAt(part, axis, this.#row);
    return { x: along(0), y: along(1), z: along(2) };
  }

  /** By name, with values as in the API's Component message. A field that is not sent has its initial value. */
  fields(component: string): JsonObject | undefined {
    const part = this.#part(component);
    return part && this.#read(part).fields;
  }

  /** A buffer's items. */
  items(component: string): JsonObject[] | undefined {
    const part = this.#part(component);
    return part && this.#read(part).items;
  }

  components(): Record<string, ComponentData> {
    const parts = this.exists ? this.#table.layout.parts : [];
    return Object.fromEntries(parts.map((part) => [part.component.name, this.#read(part)]));
  }

  #part(component: string): Part | undefined {
    return this.exists ? this.#table.layout.part(component) : undefined;
  }

  #read(part: Part): ComponentData {
    const { type, isBuffer, enableable } = part.component;
    const lanes = this.#table.lanesAt(part, this.#row);
    const recordAt = (lane: number) => recordToJson(type, lanes, this.#world.prototypeIds, lane);
    if (isBuffer) {
      return {
        items: Array.from({ length: lanes.length / type.laneCount }, (_, i) => recordAt(i * type.laneCount)),
      };
    }
    return { fields: recordAt(0), ...(enableable && { enabled: this.#table.isEnabled(part, this.#row) }) };
  }
}
