// What a section's baselines say about its rows: "A section" and "A channel" in docs/wire-format.md.
import type { Lane } from "../schema/lanes.js";
import { everyRow, firstRowOnly, RowList, type Values } from "./column.js";
import type { Channel, Layout } from "./layout.js";
import { matchRows, NO_ROW, type Section, sameIds } from "./section.js";
import type { Snapshot } from "./snapshot.js";

function ratio(age: number, gap: number): number {
  return gap === 0
    ? 0
    : Math.min(Math.floor((Math.min(age, 2 ** 20) * 256) / Math.min(gap, 2 ** 20)), 16_384);
}

/** The sections S1, S2 and S3, as far as they exist. */
export function baselinesOf(name: string, snapshots: readonly Snapshot[]): Section[] {
  const sections: Section[] = [];
  for (const snapshot of snapshots) {
    const section = snapshot.section(name);
    if (!section) break;
    sections.push(section);
  }
  return sections;
}

export class SectionModel {
  readonly fresh = new RowList();
  readonly still = new RowList();
  readonly moving = new RowList();
  olds: readonly Section[] = [];
  /** For each baseline, the row in it of each row here. */
  readonly rowsIn: Int32Array[] = [];
  /** Not 0 for each moving row that is sampled in S3. */
  hasThird: Int32Array = new Int32Array(0);
  r1 = 0;
  r2 = 0;

  #layout!: Layout;
  #size = 0;
  readonly #aligned = [false, false, false];
  readonly #matches = [new RowList(), new RowList(), new RowList()];
  readonly #resting = new RowList();
  readonly #kinds = new RowList();
  readonly #initials = [0, 1, 2].map(() => new Float64Array(1));

  prepare(section: Section, olds: readonly Section[], tick: number, snapshots: readonly Snapshot[]): void {
    this.#layout = section.layout;
    this.#size = section.size;
    this.olds = olds;
    for (let i = 0; i < 3; i++) {
      this.#aligned[i] = i < olds.length && sameIds(olds[i].ids, section.ids);
      if (this.#aligned[i]) this.rowsIn[i] = everyRow(section.size);
      else if (i < olds.length) this.rowsIn[i] = matchRows(section.ids, olds[i].ids, this.#matches[i]);
      else this.rowsIn[i] = this.#matches[i].reset(section.size).fill(NO_ROW, 0, section.size);
    }
    this.#groupRows(section.held);
    if (olds.length < 2) return;
    const [t1, t2, t3] = [snapshots[0].tick, snapshots[1].tick, snapshots[olds.length - 1].tick];
    this.r1 = ratio(tick - t1, t1 - t2);
    this.r2 = t2 === t3 ? this.r1 : ratio(tick - t1, t2 - t3);
  }

  /** Whether a baseline has the same ids. */
  isAligned(baseline: number): boolean {
    return this.#aligned[baseline];
  }

  /** A baseline's value of a row is `valuesIn(...)[indexIn(...)[row]]`, if it has the row. */
  valuesIn(baseline: number, column: number): Values {
    const values = this.olds.at(baseline)?.columns[column]?.values;
    if (values) return values;
    const initial = this.initial(column);
    return typeof initial === "number" ? this.#initials[baseline].fill(initial) : [initial];
  }

  indexIn(baseline: number, column: number): Int32Array {
    return this.olds.at(baseline)?.columns[column] ? this.rowsIn[baseline] : firstRowOnly(this.#size);
  }

  /** The guess for the first row of a chained group. */
  chainStart(column: number): Lane {
    const old = this.olds.at(0);
    return old ? old.value(column, old.size - 1) : this.initial(column);
  }

  initial(column: number): Lane {
    return this.#layout.columns[column].initial;
  }

  /** Whether S1 and S2, which have the same ids, differ in a channel. */
  changedLastTime({ firstColumn, width }: Channel): boolean {
    const [newer, older] = this.olds;
    for (let column = firstColumn; column < firstColumn + width; column++) {
      if (newer.columns[column] === older.columns[column]) continue;
      for (let row = 0; row < this.#size; row++)
        if (newer.value(column, row) !== older.value(column, row)) return true;
    }
    return false;
  }

  #groupRows(held: Uint8Array | undefined): void {
    const size = this.#size;
    const [in1, in2, in3] = this.rowsIn;
    const [held1, held2, held3] = [0, 1, 2].map((i) => this.olds.at(i)?.held);
    // First 1 for each row that is sampled in S1 and S2, and then only for those of them that moved.
    const kinds = this.#kinds.reset(size);
    const resting = this.#resting;
    resting.reset(size);
    for (let row = 0; row < size; row++) {
      const sampled = !held?.[row] && isSampled(in1[row], held1) && isSampled(in2[row], held2);
      kinds[row] = sampled ? 1 : 0;
      if (sampled) resting.push(row);
    }
    for (let column = 0; column < this.#layout.columns.length && resting.count > 0; column++)
      this.#keepResting(column);
    for (let i = 0; i < resting.count; i++) kinds[resting.rows[i]] = 0;

    const { fresh, still, moving } = this;
    for (const group of [fresh, still, moving]) group.reset(size);
    for (let row = 0; row < size; row++) {
      if (kinds[row] === 1) {
        moving.push(row);
        kinds[row] = isSampled(in3[row], held3) ? 1 : 0;
      } else if (!held?.[row]) {
        (in1[row] === NO_ROW ? fresh : still).push(row);
      }
    }
    this.hasThird = kinds;
  }

  #keepResting(column: number): void {
    const [a, b] = [this.olds[0].columns[column], this.olds[1].columns[column]];
    if (a === b && (!a || (this.#aligned[0] && this.#aligned[1]))) return;
    const [newer, inNewer] = [this.valuesIn(0, column), this.indexIn(0, column)];
    const [older, inOlder] = [this.valuesIn(1, column), this.indexIn(1, column)];
    const resting = this.#resting;
    const { rows, count } = resting;
    resting.count = 0;
    if (newer instanceof Float64Array && older instanceof Float64Array) {
      // A loop that has only seen typed arrays is several times faster.
      for (let i = 0; i < count; i++)
        if (newer[inNewer[rows[i]]] === older[inOlder[rows[i]]]) resting.push(rows[i]);
    } else {
      for (const row of rows.subarray(0, count))
        if (newer[inNewer[row]] === older[inOlder[row]]) resting.push(row);
    }
  }
}

function isSampled(row: number, held: Uint8Array | undefined): boolean {
  return row !== NO_ROW && !held?.[row];
}
