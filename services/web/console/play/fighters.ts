import type { Ghost, GhostWorld } from "@tactus/client";
import { playerName } from "../app/seat.ts";
import { playerInk, STAGE } from "../draw/palette.ts";
import { numberOf } from "../draw/places.ts";

const BOT_COLOR = "#8f99b3";

/** One of the arena's players or bots. */
export interface Fighter {
  ghost: Ghost;
  name: string;
  color: string;
  isBot: boolean;
  health: number;
  maxHealth: number;
  weapon: string;
  kills: number;
  deaths: number;
  roundsWon: number;
}

export function fighterOf(ghost: Ghost): Fighter {
  const isBot = !ghost.has("Avatar");
  // It is text from 2^53 on.
  const player = BigInt(String(ghost.fields("Avatar")?.player ?? 0));
  const armed = ghost.fields("Armed");
  return {
    ghost,
    name: isBot ? `${ghost.prototype ?? "Bot"} ${ghost.id % 2 ** 30}` : playerName(player),
    color: ghost.owned ? STAGE.selected : isBot ? BOT_COLOR : playerInk(player).css,
    isBot,
    health: numberOf(ghost, "Health", "current"),
    maxHealth: numberOf(ghost, "Health", "max"),
    weapon: String(armed?.picked_up ?? armed?.sidearm ?? ""),
    kills: numberOf(ghost, "Score", "kills"),
    deaths: numberOf(ghost, "Score", "deaths"),
    roundsWon: numberOf(ghost, "Score", "rounds_won"),
  };
}

export function fightersOf(world: GhostWorld): Fighter[] {
  return world.ghosts("Health").map(fighterOf);
}

/** The fighter that an event's field names, if it is still there. */
export function fighterNamed(world: GhostWorld, id: unknown): Fighter | undefined {
  const ghost = typeof id === "number" ? world.get(id) : undefined;
  return ghost && fighterOf(ghost);
}

/** Until a deadline such as "12.5s", by the world's clock. */
export function secondsUntil(world: GhostWorld, deadline: unknown): number {
  return Number.parseFloat(String(deadline ?? 0)) - world.time;
}
