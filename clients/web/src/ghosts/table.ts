import { NAMES, type Pointer, STRUCTS } from "../core/abi.js";
import type { CoreClient } from "../core/handle.js";
import type { RecordType, Schema } from "../schema/types.js";
import { Ghost } from "./ghost.js";
import { readShapes, type Shape } from "./shapes.js";
import type { Domain } from "./types.js";
import type { GhostWorld } from "./world.js";

/** A vector's most numbers. */
const MAX_WIDTH = 3;
const NO_NUMBERS = new Float64Array(0);

/** Numbers that were copied out of the module, whose memory moves when it grows. */
interface Column {
  values: Float64Array<ArrayBuffer>;
  /** Numbers for each row. 0 if the table has no such column. */
  width: number;
  /** The picture that they are of. */
  picture: number;
}

/** An array of this length, in the old one's memory if that has room. */
function resized(old: Float64Array<ArrayBuffer>, length: number): Float64Array<ArrayBuffer> {
  if (old.length === length) return old;
  return new Float64Array(
    old.buffer.byteLength >= 8 * length ? old.buffer : new ArrayBuffer(12 * length),
    0,
    length,
  );
}

/** Ghosts with the same prototype and components, as columns. Rows and columns last until the next `update`. */
export class GhostTable {
  readonly domain: Domain;
  readonly prototype: string | undefined;
  /** @internal In order of name. */
  readonly records: readonly RecordType[];
  readonly #world: GhostWorld;
  readonly #handle: CoreClient;
  readonly #schema: Schema;
  readonly #group: number;
  readonly #columns = new Map<string, Column>();
  #size = 0;
  /** Rises with each update. */
  #picture = 0;
  #ids = NO_NUMBERS;
  #idsPicture = 0;
  #shapes = { rows: [] as (Shape | undefined)[], picture: 0 };

  /** @internal From a tactus_table. */
  constructor(world: GhostWorld, handle: CoreClient, schema: Schema, at: Pointer) {
    const [{ memory }, { table }] = [handle.core, STRUCTS];
    this.#world = world;
    this.#handle = handle;
    this.#schema = schema;
    this.#group = memory.uint32(at + table.group);
    this.domain = NAMES.DOMAIN[memory.int32(at + table.domain)];
    this.prototype = memory.text(at + table.prototype) || undefined;
    const indices = memory.array(at + table.records, at + table.record_count, 4, (place) =>
      memory.uint32(place),
    );
    this.records = indices.sort((a, b) => a - b).map((index) => schema.records[index]);
  }

  /** 0 once the world no longer lists this table. */
  get size(): number {
    return this.#size;
  }

  /** By row. Do not change it. */
  get ids(): Float64Array {
    if (this.#idsPicture !== this.#picture) this.#readIds();
    return this.#ids;
  }

  has(component: string): boolean {
    return this.record(component) !== undefined;
  }

  ghost(row: number): Ghost {
    if (this.ids[row] === undefined) throw new RangeError(`a table of ${this.size} ghosts has no row ${row}`);
    return new Ghost(this.#world, this.ids[row], this, row);
  }

  /**
   * One number of each row, such as `Position.value.x` or `Inventory.slots.2.count`, in world units, degrees or
   * seconds. An enum gives its index, and a bool 0 or 1. The array is used again, so copy what you keep.
   * Undefined if the table has no such number.
   */
  column(path: string): Float64Array | undefined {
    return this.numbers(path, 1);
  }

  /**
   * As `column`, but a vector such as `Position.value` gives all its numbers for each row, and nothing is copied. The
   * array is the module's own memory, so use it at once: it lasts until any client or world is used again, or you await.
   */
  floats(path: string): Float32Array | undefined {
    if (!this.#hasComponentOf(path)) return undefined;
    if (this.#size === 0) return new Float32Array(0);
    const { core, id } = this.#handle;
    const capacity = MAX_WIDTH * this.#size;
    const start = core.scratch(4 * capacity);
    if (core.api.read_floats(id, this.#group, core.text(path), start, capacity, core.out) !== 0)
      return undefined;
    return new Float32Array(core.memory.bytes.buffer, start, core.memory.uint32(core.out));
  }

  /** The shape of each row's Collider. Equal shapes are one object. It is empty if the table has no Collider. */
  shapes(): readonly (Shape | undefined)[] {
    if (this.#size === 0 || !this.has("tactus.Collider")) return [];
    if (this.#shapes.picture !== this.#picture) {
      const rows = readShapes(this.#handle, this.#group, this.ids, this.#world.knownShapes);
      this.#shapes = { rows, picture: this.#picture };
    }
    return this.#shapes.rows;
  }

  /** @internal Undefined unless the path has this many numbers for each row. */
  numbers(path: string, width: number): Float64Array | undefined {
    let column = this.#columns.get(path);
    if (this.#size === 0) return column?.width === width ? NO_NUMBERS : undefined;
    if (!column) {
      column = { values: NO_NUMBERS, width: 0, picture: 0 };
      if (this.#hasComponentOf(path)) this.#read(path, column);
      this.#columns.set(path, column);
    }
    if (column.width !== width) return undefined;
    if (column.picture !== this.#picture) this.#read(path, column);
    return column.values;
  }

  /** @internal */
  record(component: string): RecordType | undefined {
    const record = this.#schema.byName.get(component);
    return record && this.records.includes(record) ? record : undefined;
  }

  /** @internal The world has been updated. */
  show(size: number): void {
    this.#size = size;
    this.#picture++;
  }

  /** @internal The world no longer lists it. */
  hide(): void {
    this.show(0);
    this.#ids = NO_NUMBERS;
    for (const column of this.#columns.values()) column.values = NO_NUMBERS;
  }

  /** The core would give the defaults of one that the table lacks. */
  #hasComponentOf(path: string): boolean {
    return this.has(path.split(".", path.startsWith("tactus.") ? 2 : 1).join("."));
  }

  #readIds(): void {
    const { core, id } = this.#handle;
    const size = this.#size;
    const ids = resized(this.#ids, size);
    if (size > 0) {
      const start = core.scratch(8 * size);
      core.check(core.api.read_entities(id, this.#group, start, size, core.out));
      const halves = new Uint32Array(core.memory.bytes.buffer, start, 2 * size);
      for (let row = 0; row < size; row++) ids[row] = halves[2 * row] + halves[2 * row + 1] * 2 ** 32;
    }
    this.#ids = ids;
    this.#idsPicture = this.#picture;
  }

  #read(path: string, column: Column): void {
    const { core, id } = this.#handle;
    const capacity = (column.width || MAX_WIDTH) * this.#size;
    const start = core.scratch(8 * capacity);
    if (core.api.read_doubles(id, this.#group, core.text(path), start, capacity, core.out) !== 0) return;
    const count = core.memory.uint32(core.out);
    column.width = count / this.#size;
    column.picture = this.#picture;
    column.values = resized(column.values, count);
    column.values.set(new Float64Array(core.memory.bytes.buffer, start, count));
  }
}
