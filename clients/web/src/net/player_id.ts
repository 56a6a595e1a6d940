import { invalidArgument } from "../errors.js";
import { toLane } from "../schema/lanes.js";

/**
 * A number whenever that is exact, and a bigint from 2^53 up, so `===` compares any two that a client gives. A game whose
 * ids go that high names this type, as in `GhostClient.connect<PlayerId>`. For any other they are typed as numbers.
 */
export type PlayerId = number | bigint;

export const playerIdOf = (id: bigint): PlayerId => toLane(id);

/** A player's or a team's number, as a message holds it. */
export function checkedId(name: string, id: number | bigint): bigint {
  if ((typeof id === "bigint" || Number.isSafeInteger(id)) && id >= 0 && id < 2n ** 63n) return BigInt(id);
  throw invalidArgument(`${name} must be a whole number below 2^63, and a bigint from 2^53 up, not ${id}`);
}
