import type { Layout, Part } from "../codec/layout.js";
import { type Lane, toLane } from "../schema/lanes.js";
import { BUILTIN_PREFIX } from "../schema/names.js";
import { RAW_PER_UNIT } from "../schema/quantizer.js";
import { laneAt } from "../schema/types.js";
import { Ghost } from "./ghost.js";
import { isOwned, Motion, type Playhead } from "./motion.js";
import { readColumn, type Samples } from "./samples.js";
import type { Domain } from "./types.js";
import type { GhostWorld } from "./world.js";

const DOMAINS: readonly Domain[] = ["game", "marker", "hidden"];
const NO_IDS = new Float64Array(0);

interface ShownColumn {
  readonly part: Part;
  readonly lane: number;
  values: Float64Array<ArrayBuffer>;
  /** What `values` were worked out from. */
  source?: object;
}

const withinTurn = (degrees: number): number => degrees - 360 * Math.floor(degrees / 360);

/** Ghosts with the same prototype and components, as columns. Rows and columns last until the next `update`. */
export class GhostTable {
  readonly domain: Domain;
  readonly prototype: string | undefined;
  /** @internal */
  readonly layout: Layout;
  readonly #world: GhostWorld;
  readonly #motion = new Motion();
  readonly #columns = new Map<string, ShownColumn>();
  #samples: Samples | undefined;
  #at!: Playhead;

  /** @internal */
  constructor(world: GhostWorld, layout: Layout) {
    this.#world = world;
    this.layout = layout;
    this.domain = DOMAINS[layout.key.domain];
    this.prototype = layout.schema.prototypes[layout.key.prototype - 1]?.id;
  }

  /** 0 once the world no longer lists this table. */
  get size(): number {
    return this.ids.length;
  }

  /** By row. Do not change it. */
  get ids(): Float64Array {
    return this.#samples?.section.ids ?? NO_IDS;
  }

  has(component: string): boolean {
    return this.layout.part(component) !== undefined;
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
    const column = this.#columns.get(path) ?? this.#addColumn(path);
    const samples = this.#samples;
    if (!column || !samples) return column && NO_IDS;
    const { part, lane } = column;
    const blended = part.blended.includes(lane);
    const source = blended ? this.#at : samples;
    if (column.source === source) return column.values;
    column.source = source;

    const { size } = this;
    if (column.values.length !== size) {
      const { buffer } = column.values;
      column.values = new Float64Array(
        buffer.byteLength >= 8 * size ? buffer : new ArrayBuffer(16 * size),
        0,
        size,
      );
    }
    const { values } = column;
    const sent = part.columns[lane];
    if (sent === undefined) return values.fill(initialOf(part, lane));
    readColumn(samples.section, sent, values);
    if (blended) this.#motion.advanceAll(samples, this.#at, part, lane, values);
    if (part.component.lanes[lane].kind === "angle") {
      for (let row = 0; row < size; row++) values[row] = withinTurn(values[row]);
    }
    return values;
  }

  /** @internal Without samples it is empty. */
  show(samples: Samples | undefined, at: Playhead): void {
    this.#samples = samples;
    this.#at = at;
  }

  /** @internal */
  rowOf(id: number): number {
    return this.#samples?.section.rowOf(id) ?? -1;
  }

  /** @internal */
  isOwned(row: number): boolean {
    return isOwned(this.#samples as Samples, row, this.#at.player);
  }

  /** @internal */
  isEnabled(part: Part, row: number): boolean {
    return (this.#samples as Samples).section.isEnabled(part, row);
  }

  /** @internal Of a lane that is not an angle. */
  numberAt(part: Part, lane: number, row: number): number {
    const samples = this.#samples as Samples;
    const value = samples.valueAt(part.component.name, lane, row) ?? initialOf(part, lane);
    return part.blended.includes(lane)
      ? value + this.#motion.offset(samples, this.#at, part, lane, row)
      : value;
  }

  /** @internal They are exact wherever the ghost is at a sample. */
  lanesAt(part: Part, row: number): Lane[] {
    const samples = this.#samples as Samples;
    const lanes = samples.section.lanes(part, row);
    for (const lane of part.blended) {
      const { kind } = part.component.lanes[lane];
      const offset = Math.round(this.#motion.offset(samples, this.#at, part, lane, row) * RAW_PER_UNIT[kind]);
      if (offset === 0) continue;
      const blended = BigInt(lanes[lane]) + BigInt(offset);
      lanes[lane] = toLane(kind === "angle" ? BigInt.asUintN(32, blended) : blended);
    }
    return lanes;
  }

  #addColumn(path: string): ShownColumn | undefined {
    const dot = path.indexOf(".", path.startsWith(BUILTIN_PREFIX) ? BUILTIN_PREFIX.length : 0);
    const part = this.layout.part(path.slice(0, dot));
    if (dot < 0 || !part || part.component.isBuffer) return undefined;
    const lane = laneAt(part.component.type, path.slice(dot + 1).split("."));
    if (lane === undefined) return undefined;
    const column = { part, lane, values: NO_IDS };
    this.#columns.set(path, column);
    return column;
  }
}

function initialOf({ initial, component }: Part, lane: number): number {
  return Number(initial[lane]) / RAW_PER_UNIT[component.lanes[lane].kind];
}
