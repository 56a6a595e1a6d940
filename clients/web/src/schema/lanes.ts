/** A signed 64-bit value. It is a number whenever that is exact, so `===` compares any two. */
export type Lane = number | bigint;

export const FIXED_ONE = 65_536;
export const UNITS_PER_SECOND = 705_600_000;
export const UNITS_PER_TURN = 2 ** 32;

/** Keeps the low 64 bits, as a signed value. */
export function toLane(value: bigint): Lane {
  const wrapped = BigInt.asIntN(64, value);
  const number = Number(wrapped);
  return Number.isSafeInteger(number) ? number : wrapped;
}

/** Rounds to the nearest, with ties away from zero. The divisor is positive. */
export function divideRounded(dividend: bigint, divisor: bigint): bigint {
  return (2n * dividend + (dividend < 0n ? -divisor : divisor)) / (2n * divisor);
}
