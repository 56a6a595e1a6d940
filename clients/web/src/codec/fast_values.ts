// A group's values, in doubles. It gives up wherever they might not be exact.
import type { BitReader } from "./bit_reader.js";
import { type Group, MAX_ACTIVITY } from "./group.js";

// A weight is under 2^19, so two weighted steps of this size add up exactly.
const MAX_STEP = 2 ** 32;
const MAX_VALUE = Number.MAX_SAFE_INTEGER;

/** False if `readExactValues` must read the group from its first residual. */
export function readFastValues(input: BitReader, group: Group): boolean {
  const { columns } = group;
  if (group.adaptive) group.clearActivity();
  for (let axis = 0; axis < columns.length; axis++) {
    const { values } = columns[axis];
    if (!(values instanceof Float64Array) || (group.moving && !predict(group, axis, values))) return false;
  }
  const ks = group.ks(input);
  return columns.every(({ values }, axis) =>
    group.chained
      ? addChained(input, group, ks, values as Float64Array, group.model.chainStart(group.firstColumn + axis))
      : addResiduals(input, group, ks, values as Float64Array),
  );
}

/** `shift` is 32 less the lane's bits, and negative for 64. */
function wrap(value: number, shift: number): number {
  return shift < 0 ? value : (value << shift) >> shift;
}

function predict(group: Group, axis: number, out: Float64Array): boolean {
  const { model, rows, size, newerWeight, olderWeight, adaptive, activity } = group;
  const column = group.firstColumn + axis;
  const [first, second, third] = [
    model.valuesIn(0, column),
    model.valuesIn(1, column),
    model.valuesIn(2, column),
  ];
  if (!(first instanceof Float64Array && second instanceof Float64Array && third instanceof Float64Array))
    return false;
  const [in1, in2, in3] = [model.indexIn(0, column), model.indexIn(1, column), model.indexIn(2, column)];
  const { hasThird } = model;
  const shift = 32 - group.bits;
  for (let place = 0; place < size; place++) {
    const row = rows[place];
    const v1 = first[in1[row]];
    const v2 = second[in2[row]];
    const d1 = wrap(v1 - v2, shift);
    const d2 = hasThird[row] === 0 ? d1 : wrap(v2 - third[in3[row]], shift);
    const guess = v1 + Math.floor((d1 * newerWeight + d2 * olderWeight + 1024) / 2048);
    if (Math.abs(d1) > MAX_STEP || Math.abs(d2) > MAX_STEP || Math.abs(guess) > MAX_VALUE) return false;
    out[row] = wrap(guess, shift);
    if (adaptive) activity[place] += Math.min(Math.abs(wrap(d1 - d2, shift)), MAX_ACTIVITY);
  }
  return true;
}

/** NaN if the residual is too large. */
function readResidual(input: BitReader, k: number, tail: number): number {
  const code = input.number(k, tail);
  if (code < 2 ** 31) return (code >> 1) ^ -(code & 1);
  return code > MAX_VALUE ? Number.NaN : code % 2 === 0 ? code / 2 : -(code + 1) / 2;
}

function addResiduals(input: BitReader, group: Group, ks: Int32Array, out: Float64Array): boolean {
  const { rows, coded, codedCount, tail } = group;
  const shift = 32 - group.bits;
  for (let i = 0; i < codedCount; i++) {
    const row = rows[coded[i]];
    const value = out[row] + readResidual(input, ks[i], tail);
    if (!(Math.abs(value) <= MAX_VALUE)) return false;
    out[row] = wrap(value, shift);
  }
  return true;
}

function addChained(
  input: BitReader,
  group: Group,
  ks: Int32Array,
  out: Float64Array,
  start: number | bigint,
): boolean {
  if (typeof start === "bigint") return false;
  const { rows, coded, codedCount, tail } = group;
  for (let place = 0, i = 0, value = start; place < group.size; place++) {
    if (i < codedCount && coded[i] === place) value += readResidual(input, ks[i++], tail);
    if (!(Math.abs(value) <= MAX_VALUE)) return false;
    out[rows[place]] = value = wrap(value, 32 - group.bits);
  }
  return true;
}
