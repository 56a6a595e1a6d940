import { divideRounded, FIXED_ONE, type Lane, toLane, UNITS_PER_SECOND, UNITS_PER_TURN } from "./lanes.js";
import type { LaneKind } from "./types.js";

/** How many of a lane's units make a world unit, a degree or a second. */
export const RAW_PER_UNIT: Readonly<Record<LaneKind, number>> = {
  plain: 1,
  fixed: FIXED_ONE,
  angle: UNITS_PER_TURN / 360,
  duration: UNITS_PER_SECOND,
};

const MAX_LANE = 2n ** 63n - 1n;

function mulDiv(value: Lane, times: number, by: number): Lane {
  const result = divideRounded(BigInt(value) * BigInt(times), BigInt(by));
  return toLane(result > MAX_LANE ? MAX_LANE : result < -MAX_LANE ? -MAX_LANE - 1n : result);
}

/** Turns a lane into the number that a snapshot holds, and back. */
export class Quantizer {
  readonly kind: LaneKind;
  /** Quantised values wrap at this many bits: an angle's at a full turn. */
  readonly bits: number;
  /** The world units, degrees or seconds in one step. */
  readonly scale: number;
  readonly #steps: number;

  /** 0 steps is exact. */
  constructor(kind: LaneKind, steps: number) {
    this.kind = kind;
    this.#steps = kind === "plain" ? 0 : steps;
    this.bits = kind !== "angle" ? 64 : steps === 0 ? 32 : 31 - Math.clz32(steps);
    this.scale = kind === "angle" ? 360 / 2 ** this.bits : 1 / (this.#steps || RAW_PER_UNIT[kind]);
  }

  static allows(kind: LaneKind, steps: number): boolean {
    return steps <= 65_536 && (kind !== "angle" || (steps !== 1 && (steps & (steps - 1)) === 0));
  }

  quantize(lane: Lane): Lane {
    if (this.kind === "angle") {
      const drop = BigInt(32 - this.bits);
      return toLane((BigInt(lane) + ((1n << drop) >> 1n)) >> drop, this.bits);
    }
    if (this.#steps === 0) return lane;
    if (this.kind === "duration") return mulDiv(lane, this.#steps, UNITS_PER_SECOND);
    return toLane((BigInt(lane) * BigInt(this.#steps) + 32_768n) >> 16n);
  }

  restore(value: Lane): Lane {
    if (this.kind === "angle") return (Number(value) << (32 - this.bits)) >>> 0;
    return this.#steps === 0 ? value : mulDiv(value, RAW_PER_UNIT[this.kind], this.#steps);
  }
}
