// How one group of a channel's rows is coded: "A channel" and "Prediction" in docs/wire-format.md.
import { type BitReader, HEAVY, LIGHT, width } from "./bit_reader.js";
import { type Column, everyRow, RowList } from "./column.js";
import type { Channel } from "./layout.js";
import type { SectionModel } from "./section_model.js";

const NEWER_WEIGHTS = [8, 6, 4, 12, 16, 4, 0, 24];
const OLDER_WEIGHTS = [0, 2, 4, -4, -8, 0, 0, -16];
const MAX_LEVEL = 62;

export const MAX_ACTIVITY = 2 ** 24;

/** One is used again for every group. */
export class Group {
  firstColumn = 0;
  /** One for each axis, which holds the old values. */
  columns: readonly Column[] = [];
  bits = 64;
  rows: Int32Array = new Int32Array(0);
  size = 0;
  moving = false;
  chained = false;
  /** w1 × r1 and w2 × r2. */
  newerWeight = 0;
  olderWeight = 0;
  /** The places in `rows` of those that have a residual. */
  coded: Int32Array = this.rows;
  codedCount = 0;
  tail = HEAVY;
  /** Whether k depends on `activity`. */
  adaptive = false;
  /** By place in `rows`. It starts at 0, and prediction adds to it. */
  activity: Int32Array = this.rows;

  // For a lone moving row, what to add to the k that it is expected to have.
  #level = 0;
  #lone = false;
  readonly #someRows = new RowList();
  readonly #activity = new RowList();
  readonly #ks = new RowList();

  constructor(readonly model: SectionModel) {}

  /** Reads all that comes before the residuals. */
  read(input: BitReader, { firstColumn }: Channel, group: RowList): void {
    const { model } = this;
    this.firstColumn = firstColumn;
    this.rows = group.rows;
    this.size = this.codedCount = group.count;
    this.coded = everyRow(this.size);
    this.moving = group === model.moving;
    const predictor = this.moving ? input.atMost(NEWER_WEIGHTS.length - 1) : 0;
    this.newerWeight = NEWER_WEIGHTS[predictor] * model.r1;
    this.olderWeight = OLDER_WEIGHTS[predictor] * model.r2;
    this.chained = group === model.fresh && input.flag();
    this.adaptive = this.#lone = this.moving && this.size === 1;
    this.tail = HEAVY;
    if (this.#lone) {
      const code = input.atMost(2 * MAX_LEVEL);
      this.#level = (code >> 1) ^ -(code & 1);
      return;
    }
    if (input.flag()) {
      this.coded = this.#someRows.reset(this.size);
      this.codedCount = input.rows(this.size, this.coded);
    }
    if (this.codedCount === 0) return;
    this.tail = input.flag() ? HEAVY : LIGHT;
    this.adaptive = this.moving && input.flag();
    this.#level = input.atMost(MAX_LEVEL, 2);
  }

  clearActivity(): void {
    this.activity = this.#activity.reset(this.size).fill(0, 0, this.size);
  }

  /** The k of each coded row, once `activity` is complete. */
  ks(input: BitReader): Int32Array {
    const { coded, codedCount, activity } = this;
    const ks = this.#ks.reset(codedCount);
    if (!this.adaptive) return ks.fill(this.#level, 0, codedCount);
    const gain = Math.floor((2 * this.model.r1) / this.columns.length) / 256;
    if (this.#lone) {
      ks[0] = width(Math.floor((activity[0] * gain) / 2)) + this.#level;
      input.check(ks[0] >= 0 && ks[0] <= MAX_LEVEL, "a row's k is out of range");
      return ks;
    }
    const base = 2 ** this.#level;
    for (let i = 0; i < codedCount; i++) ks[i] = width(Math.floor((base + activity[coded[i]] * gain) / 8));
    return ks;
  }
}
