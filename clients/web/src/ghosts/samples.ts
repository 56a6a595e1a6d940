// What one snapshot says about how a section's ghosts move.
import { Column, everyRow, RowList, returnArray, takeArray } from "../codec/column.js";
import type { Part } from "../codec/layout.js";
import { matchRows, NO_ROW, Section, sameIds } from "../codec/section.js";

export interface Place {
  readonly samples: Samples;
  readonly row: number;
}

/** A step that is longer than either is a teleport. */
export interface TeleportRule {
  readonly unitsPerTick: number;
  readonly distance: number;
}

/** Where a section's rows were in the snapshot before. */
export interface Origins {
  /** The section with the same key. */
  readonly before: Samples | undefined;
  /** By row, those that were in another. */
  readonly movers: ReadonlyMap<number, Place>;
}

const matches = new RowList();

/** The short way round, in degrees. */
export const shortTurn = (degrees: number): number => degrees - 360 * Math.round(degrees / 360);

/** Fills `out` with a lane of each row, in world units, degrees or seconds. */
export function readColumn(section: Section, column: number, out: Float64Array): Float64Array {
  const { quantizer, initial } = section.layout.columns[column];
  const { size } = section;
  const { scale } = quantizer;
  const values = section.columns[column]?.values;
  if (!values) return out.fill(Number(initial) * scale, 0, size);
  const numbers = values instanceof Float64Array ? values : Float64Array.from(values, Number);
  for (let row = 0; row < size; row++) out[row] = numbers[row] * scale;
  return out;
}

/** Each row's latest sample, which for a held row is from an earlier snapshot, and the slope that led to it. */
export class Samples {
  readonly section: Section;
  readonly #tick: number;
  /** Undefined if no row is held. */
  readonly ticks: Float64Array | undefined;
  /** By column, in units a tick. Undefined where all are 0. */
  readonly #slopes: (Column | undefined)[] = [];

  constructor(section: Section, tick: number, origins: Origins, teleports: TeleportRule) {
    const { before, movers } = origins;
    this.section = section;
    this.#tick = tick;
    if (!before && movers.size === 0) return;
    const aligned = before !== undefined && sameIds(section.ids, before.section.ids);
    const rows = aligned
      ? everyRow(section.size)
      : matchRows(section.ids, before?.section.ids ?? new Float64Array(0), matches);
    const { held } = section;
    if (held && before) {
      this.section = withLatestValues(section, held, before.section, rows, aligned);
      this.ticks = new Float64Array(section.size).fill(tick);
      for (let row = 0; row < held.length; row++) {
        if (held[row] && rows[row] !== NO_ROW) this.ticks[row] = before.tickOf(rows[row]);
      }
    }
    for (const part of section.layout.parts) {
      for (const lane of part.blended) {
        if (before) this.#measureStayers(part, lane, before, rows, aligned);
        for (const [row, from] of movers) this.#measureMover(part, lane, row, from);
      }
    }
    this.#stopTeleports(teleports, origins, rows);
  }

  tickOf(row: number): number {
    return this.ticks ? this.ticks[row] : this.#tick;
  }

  isHeld(row: number): boolean {
    return this.ticks !== undefined && this.ticks[row] < this.#tick;
  }

  slopesOf(component: string, lane: number): Float64Array | undefined {
    const column = this.section.layout.part(component)?.columns[lane];
    return column === undefined ? undefined : (this.#slopes[column]?.values as Float64Array | undefined);
  }

  /** In world units, degrees or seconds. Undefined if the lane is not sent. */
  valueAt(component: string, lane: number, row: number): number | undefined {
    const { layout } = this.section;
    const column = layout.part(component)?.columns[lane];
    if (column === undefined) return undefined;
    return Number(this.section.value(column, row)) * layout.columns[column].quantizer.scale;
  }

  hold(): void {
    for (const column of this.section.columns) column?.hold();
    for (const column of this.#slopes) column?.hold();
  }

  release(): void {
    for (const column of this.section.columns) column?.release();
    for (const column of this.#slopes) column?.release();
  }

  #slopesFor(column: number): Float64Array {
    if (!this.#slopes[column]) {
      this.#slopes[column] = new Column(this.section.size);
      (this.#slopes[column].values as Float64Array).fill(0, 0, this.section.size);
    }
    return this.#slopes[column].values as Float64Array;
  }

  #measureStayers(part: Part, lane: number, before: Samples, rows: Int32Array, aligned: boolean): void {
    const { section } = this;
    const { size, held } = section;
    const column = part.columns[lane] as number;
    const carried = held && before.slopesOf(part.component.name, lane);
    const values = section.columns[column];
    if (values === before.section.columns[column] && (aligned || !values) && !carried) return;

    const { kind, guard } = part.component.lanes[lane];
    const guardColumn = guard === undefined ? undefined : part.columns[guard];
    const isAngle = kind === "angle";
    const slopes = readColumn(section, column, this.#slopesFor(column));
    const olds = readColumn(before.section, column, takeArray(before.section.size));
    for (let row = 0; row < size; row++) {
      const old = rows[row];
      const ticks = old === NO_ROW ? 0 : this.#tick - before.tickOf(old);
      if (held?.[row]) {
        slopes[row] = carried && old !== NO_ROW ? carried[old] : 0;
      } else if (
        ticks === 0 ||
        (guardColumn !== undefined &&
          section.value(guardColumn, row) !== before.section.value(guardColumn, old))
      ) {
        slopes[row] = 0;
      } else {
        const step = slopes[row] - olds[old];
        slopes[row] = (isAngle ? shortTurn(step) : step) / ticks;
      }
    }
    returnArray(olds);
  }

  #measureMover(part: Part, lane: number, row: number, from: Place): void {
    const { name, lanes } = part.component;
    const { kind, guard } = lanes[lane];
    const change = (index: number) =>
      (this.valueAt(name, index, row) ?? Number.NaN) -
      (from.samples.valueAt(name, index, from.row) ?? Number.NaN);
    const ticks = this.#tick - from.samples.tickOf(from.row);
    const step = change(lane);
    if (!step || ticks === 0 || (guard !== undefined && change(guard) !== 0)) return;
    this.#slopesFor(part.columns[lane] as number)[row] = (kind === "angle" ? shortTurn(step) : step) / ticks;
  }

  /** All the blended lanes of a ghost that teleported jump. */
  #stopTeleports(
    { unitsPerTick, distance }: TeleportRule,
    { before, movers }: Origins,
    rows: Int32Array,
  ): void {
    const [xs, ys, zs] = [0, 1, 2].map((axis) => this.slopesOf("tactus.Position", axis));
    if (!xs && !ys && !zs) return;
    for (let row = 0; row < this.section.size; row++) {
      const squared = (xs ? xs[row] ** 2 : 0) + (ys ? ys[row] ** 2 : 0) + (zs ? zs[row] ** 2 : 0);
      if (squared <= unitsPerTick ** 2) {
        if (squared === 0 || distance === Number.POSITIVE_INFINITY || this.isHeld(row)) continue;
        const from = movers.get(row);
        const since = from ? from.samples.tickOf(from.row) : (before as Samples).tickOf(rows[row]);
        if (squared * (this.#tick - since) ** 2 <= distance ** 2) continue;
      }
      for (const column of this.#slopes) if (column) column.values[row] = 0;
    }
  }
}

/** A held row has its baseline's values, and the snapshot before this one can have newer ones. */
function withLatestValues(
  section: Section,
  held: Uint8Array,
  before: Section,
  rows: Int32Array,
  aligned: boolean,
): Section {
  const { size } = section;
  const source = (row: number) => (held[row] === 1 ? rows[row] : NO_ROW);
  const columns = section.columns.map((column, index) => {
    if (column === before.columns[index] && (aligned || !column)) return column;
    const latest = new Column(size);
    for (let row = 0; row < size; row++) {
      latest.set(row, source(row) === NO_ROW ? section.value(index, row) : before.value(index, rows[row]));
    }
    return latest;
  });
  const buffers = section.layout.buffers.map((_, index) =>
    Array.from({ length: size }, (_, row) =>
      source(row) === NO_ROW ? section.items(index, row) : before.items(index, rows[row]),
    ),
  );
  return new Section(section.layout, section.ids, columns, buffers, held);
}
