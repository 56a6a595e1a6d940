import type { GhostWorld } from "@tactus/client";
import type { JSX } from "preact";
import { useRefresh } from "../ui/hooks.ts";
import { TEAMS } from "./football_art.ts";

/** Each team's goals. */
export function FootballScore({ world }: { world: GhostWorld }): JSX.Element {
  const board = world.singleton("Scoreboard");
  const own = world.ghosts("Footballer").find((ghost) => ghost.owned);
  return (
    <section class="goals" aria-label="Score">
      {TEAMS.map(({ id, name, ink }) => (
        <div key={id} style={{ color: ink.css }}>
          <strong class="figures">{String(board?.[id] ?? 0)}</strong>{" "}
          {own?.fields("Footballer")?.team === id ? `${name} (you)` : name}
        </div>
      ))}
      <small>First to {String(world.singleton("FootballRules")?.goals_to_win ?? "win")}</small>
    </section>
  );
}

/** The football's score, and the call of a goal. */
export function FootballHud({ world }: { world: GhostWorld }): JSX.Element {
  useRefresh(100);
  const board = world.singleton("Scoreboard");
  const scorer = TEAMS.find(({ id }) => id === board?.scorer);
  return (
    <>
      <div class="hud hud-scores">
        <FootballScore world={world} />
      </div>
      {scorer && !world.paused && (
        <div class="hud hud-call" role="status">
          <h2 style={{ color: scorer.ink.css }}>
            {board?.won ? `${scorer.name} wins the match` : `Goal for ${scorer.name}`}
          </h2>
        </div>
      )}
    </>
  );
}
