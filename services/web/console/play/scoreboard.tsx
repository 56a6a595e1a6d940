import type { GhostWorld } from "@tactus/client";
import type { JSX } from "preact";
import { fightersOf } from "./fighters.ts";

const MAX_ROWS = 10;

/** The leaders of the round, and our own fighter wherever it stands. */
export function Scoreboard({ world }: { world: GhostWorld }): JSX.Element {
  const rows = fightersOf(world)
    .sort((a, b) => b.kills - a.kills || a.deaths - b.deaths || a.ghost.id - b.ghost.id)
    .filter(({ ghost }, rank) => rank < MAX_ROWS || ghost.owned);
  return (
    <table class="scores" aria-label="Scores">
      <thead>
        <tr>
          <th>First to {String(world.singleton("MatchRules")?.kills_to_win ?? "win")}</th>
          <th>Kills</th>
          <th>Deaths</th>
          <th>Wins</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(({ ghost, name, color, isBot, kills, deaths, roundsWon }) => (
          <tr key={ghost.id} class={ghost.owned ? "own" : isBot ? "muted" : ""}>
            <td>
              <span class="swatch" style={{ color }} /> {name}
            </td>
            <td>{kills}</td>
            <td>{deaths}</td>
            <td>{roundsWon}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
