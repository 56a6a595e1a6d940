import { type MatchResult, World_State } from "@tactus/client/api";
import type { JSX } from "preact";
import { playerName } from "../app/seat.ts";
import { capitalized } from "../ui/format.ts";

/** A world that is on another server has no state. `stale` says that the server has stopped answering. */
export function StateBadge({ state, stale }: { state: World_State; stale: boolean }): JSX.Element {
  if (stale) return <span class="badge">Unreachable</span>;
  const word =
    state === World_State.UNSPECIFIED ? "elsewhere" : (World_State[state] ?? "unknown").toLowerCase();
  return <span class={`badge ${word}`}>{capitalized(word)}</span>;
}

export function describeResult(result: MatchResult | undefined): string {
  let outcome = "Nobody won";
  if (result?.winningTeam !== undefined) outcome = `Team ${result.winningTeam} won`;
  if (result?.winner !== undefined) outcome = `${playerName(result.winner)} won`;
  return result?.reason ? `${outcome}: ${result.reason}` : outcome;
}
