import type { Pointer } from "../core/abi.js";
import type { Memory } from "../core/memory.js";

/**
 * A number whenever that is exact, and a bigint from 2^53 up, so `===` compares any two that a client gives. A game whose
 * ids go that high names this type, as in `GhostClient.connect<PlayerId>`. For any other they are typed as numbers.
 */
export type PlayerId = number | bigint;

/** @internal The module gives -1 for nobody. */
export function readPlayer(memory: Memory, at: Pointer): PlayerId | undefined {
  const player = memory.lane(at);
  return player < 0 ? undefined : player;
}
