import type { Lane } from "../schema/lanes.js";
import { Column, everyRow, type RowList } from "./column.js";
import type { Layout, Part } from "./layout.js";

export const NO_ROW = -1;

export const slotOf = (id: number): number => id & 0x3fffffff;

/** The sent lanes of each row's items. */
export type Items = readonly (readonly Lane[])[];

/** A table of ghosts with one layout. It does not change once it is decoded. */
export class Section {
  constructor(
    readonly layout: Layout,
    /** In order of slot. */
    readonly ids: Float64Array,
    /** Undefined where every row has the initial value. */
    readonly columns: (Column | undefined)[],
    readonly buffers: (Items | undefined)[],
    /** 1 for each row that did not fit the byte budget. Undefined if there is none. */
    readonly held?: Uint8Array,
  ) {}

  get size(): number {
    return this.ids.length;
  }

  /** The row whose id has the same slot, whatever its generation. */
  rowOfSlot(slot: number): number {
    const { ids } = this;
    let low = 0;
    for (let high = ids.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (slotOf(ids[middle]) < slot) low = middle + 1;
      else high = middle;
    }
    return low < ids.length && slotOf(ids[low]) === slot ? low : NO_ROW;
  }

  rowOf(id: number): number {
    const row = this.rowOfSlot(slotOf(id));
    return row !== NO_ROW && this.ids[row] === id ? row : NO_ROW;
  }

  /** Quantised. */
  value(column: number, row: number): Lane {
    return this.columns[column]?.values[row] ?? this.layout.columns[column].initial;
  }

  items(buffer: number, row: number): readonly Lane[] {
    return this.buffers[buffer]?.[row] ?? this.layout.buffers[buffer].initial;
  }

  isEnabled(part: Part, row: number): boolean {
    return part.enabledColumn === undefined || this.value(part.enabledColumn, row) !== 0;
  }

  /** All the lanes of a component, or of each of a buffer's items, restored. */
  lanes(part: Part, row: number): Lane[] {
    if (!part.component.isBuffer) {
      return part.initial.map((initial, lane) => {
        const column = part.columns[lane];
        return column === undefined
          ? initial
          : this.layout.columns[column].quantizer.restore(this.value(column, row));
      });
    }
    const lanes: Lane[] = [];
    if (part.buffer === undefined) return lanes;
    const { item } = this.layout.buffers[part.buffer];
    const sent = this.items(part.buffer, row);
    for (let at = 0; at < sent.length; ) {
      const first = lanes.length;
      for (const lane of part.initial) lanes.push(lane);
      for (const { lane, quantizer } of item) lanes[first + lane] = quantizer.restore(sent[at++]);
    }
    return lanes;
  }

  /** A section of only these rows. */
  pick(rows: readonly number[]): Section {
    const { held } = this;
    return new Section(
      this.layout,
      Float64Array.from(rows, (row) => this.ids[row]),
      this.columns.map((column) => column && Column.gather(column.values, rows, rows.length, 0)),
      this.buffers.map((items) => items && rows.map((row) => items[row])),
      held && Uint8Array.from(rows, (row) => held[row]),
    );
  }
}

export function sameIds(a: Float64Array, b: Float64Array): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** For each of `ids`, its row in `others` or NO_ROW. The result can be `room`'s. */
export function matchRows(ids: Float64Array, others: Float64Array, room: RowList): Int32Array {
  if (ids === others) return everyRow(ids.length);
  const rows = room.reset(ids.length);
  for (let row = 0, other = 0; row < ids.length; row++) {
    const id = ids[row];
    while (other < others.length && others[other] !== id && slotOf(others[other]) < slotOf(id)) other++;
    rows[row] = other < others.length && others[other] === id ? other++ : NO_ROW;
  }
  return rows;
}
