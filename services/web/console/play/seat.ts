import type { World } from "@tactus/client/api";

/**
 * Where players come with tokens, any ordinary number may be promised to one of them. So admins sit from just above
 * this, which is still exact as a JavaScript number.
 */
const ADMIN_SEATS = 9_000_000_000_000_000n;
const MAX_ADMINS = 100_000n;

export function playerName(player: bigint): string {
  const admin = player - ADMIN_SEATS;
  return admin > 0n && admin <= MAX_ADMINS ? `Admin ${admin}` : `Player ${player}`;
}

/** The lowest number that an admin can take. */
export function freeSeat({ players }: World, tokensRequired: boolean): number {
  const taken = new Set(players.map(({ player }) => player));
  let player = (tokensRequired ? ADMIN_SEATS : 0n) + 1n;
  while (taken.has(player)) player++;
  return Number(player);
}
