import type { GhostTable, GhostWorld } from "@tactus/client";
import { headingInk, type Ink, NEUTRAL, seriesInk } from "./palette.ts";
import { NO_HEADING } from "./stamps.ts";

export type ColorBy = "prototype" | "team" | "heading";

/** From this many ghosts of one prototype alone, their headings say more than one colour would. */
const CROWD = 200;

/** Whether a table's ghosts are the game's, and have a place. */
export function isPlaced(table: GhostTable): boolean {
  return table.domain === "game" && table.has("tactus.Position");
}

/** Whether a table's ghosts are colliders that nothing moves. */
export function isScenery(table: GhostTable): boolean {
  const movers = ["tactus.Velocity", "tactus.RigidBody", "tactus.Character"];
  return isPlaced(table) && table.has("tactus.Collider") && !movers.some((component) => table.has(component));
}

export function isBody(table: GhostTable): boolean {
  return isPlaced(table) && !isScenery(table) && !table.has("tactus.Obstacle") && !table.has("tactus.Icon");
}

/** Chooses bodies' colours. A prototype keeps the one that it first got. */
export class Coloring {
  /** The user's choice, if any. */
  chosen: ColorBy | undefined;
  readonly #prototypes = new Map<string | undefined, Ink>();

  modeFor(world: GhostWorld): ColorBy {
    if (this.chosen) return this.chosen;
    const tables = world.tables.filter(isBody);
    if (tables.some((table) => table.has("tactus.GhostTeam"))) return "team";
    const [first] = tables;
    const alike = tables.every(
      (table) =>
        table.prototype === first?.prototype &&
        table.has("tactus.Velocity") &&
        !table.has("tactus.RigidBody"),
    );
    return alike && world.size >= CROWD ? "heading" : "prototype";
  }

  ofPrototype(prototype: string | undefined): Ink {
    const ink = this.#prototypes.get(prototype) ?? seriesInk(this.#prototypes.size);
    this.#prototypes.set(prototype, ink);
    return ink;
  }

  /** Gives the colour of each of a table's rows. */
  forTable(table: GhostTable, mode: ColorBy): (row: number, heading: number) => Ink {
    if (mode === "heading") return (_, heading) => (heading === NO_HEADING ? NEUTRAL : headingInk(heading));
    const teams = mode === "team" ? table.column("tactus.GhostTeam.team") : undefined;
    if (teams) return (row) => seriesInk(teams[row]);
    const ink = mode === "team" ? NEUTRAL : this.ofPrototype(table.prototype);
    return () => ink;
  }
}
