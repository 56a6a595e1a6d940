// A group's values, in 64-bit arithmetic. This defines the result; fast_values.ts is its twin.
import { toLane, unzig } from "../schema/lanes.js";
import type { BitReader } from "./bit_reader.js";
import { type Group, MAX_ACTIVITY } from "./group.js";
import { NO_ROW } from "./section.js";

export function readExactValues(input: BitReader, group: Group): void {
  group.clearActivity();
  for (let axis = 0; axis < group.columns.length; axis++) guess(group, axis);
  const { rows, coded, codedCount, bits, tail } = group;
  const ks = group.ks(input);
  for (const [axis, column] of group.columns.entries()) {
    let before = group.model.chainStart(group.firstColumn + axis);
    for (let place = 0, i = 0; place < group.size; place++) {
      const guessed = group.chained ? before : column.values[rows[place]];
      const isCoded = i < codedCount && coded[i] === place;
      before = isCoded ? toLane(BigInt(guessed) + unzig(input.exactNumber(ks[i++], tail)), bits) : guessed;
      column.set(rows[place], before);
    }
  }
}

/** It sets every row, since the fast path may have given up half way. */
function guess(group: Group, axis: number): void {
  const { model, bits } = group;
  const column = group.firstColumn + axis;
  const valueIn = (baseline: number, row: number) =>
    model.olds[baseline].value(column, model.rowsIn[baseline][row]);
  for (let place = 0; place < group.size; place++) {
    const row = group.rows[place];
    if (!group.moving) {
      group.columns[axis].set(row, model.rowsIn[0][row] === NO_ROW ? model.initial(column) : valueIn(0, row));
      continue;
    }
    const [v1, v2] = [BigInt(valueIn(0, row)), BigInt(valueIn(1, row))];
    const d1 = BigInt.asIntN(bits, v1 - v2);
    const d2 = model.hasThird[row] ? BigInt.asIntN(bits, v2 - BigInt(valueIn(2, row))) : d1;
    const weighted = d1 * BigInt(group.newerWeight) + d2 * BigInt(group.olderWeight);
    group.columns[axis].set(row, toLane(v1 + (BigInt.asIntN(64, weighted + 1024n) >> 11n), bits));
    group.activity[place] += Math.min(Math.abs(Number(BigInt.asIntN(bits, d1 - d2))), MAX_ACTIVITY);
  }
}
