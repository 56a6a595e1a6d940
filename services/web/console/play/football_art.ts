import type { GhostTable, GhostWorld } from "@tactus/client";
import { playerName } from "../app/seat.ts";
import type { Camera } from "../draw/camera.ts";
import { circle, label, stroke } from "../draw/glyphs.ts";
import { type Ink, NEUTRAL, STAGE, seriesInk, WHITE } from "../draw/palette.ts";
import { radiusOf } from "../draw/places.ts";

/** By the values of Footballer.team. */
export const TEAMS = [
  { id: "blue", name: "Blue", ink: seriesInk(0) },
  { id: "red", name: "Red", ink: seriesInk(1) },
] as const;

const GRASS = ["#12281f", "#152e23"];
const CHALK = "#3d5f50";
/** In world units. */
const STRIPE = 3;
const CENTER_CIRCLE = 3.5;
const GOAL_AREA = 5.5;

/** How examples/football looks. Its bodies and walls are drawn as any colliders are. */
export class FootballArt {
  inksOf(table: GhostTable): (row: number) => Ink {
    const teams = table.column("Footballer.team");
    const other = table.has("Ball") ? WHITE : NEUTRAL;
    return (row) => (teams && TEAMS[teams[row]]?.ink) ?? other;
  }

  /** Grass and lines, within the chain of the walls. */
  drawPitch(pen: CanvasRenderingContext2D, camera: Camera, world: GhostWorld): void {
    const [walls] = world.ghosts("tactus.ColliderPoints");
    pen.save();
    pen.beginPath();
    for (const { at } of walls?.items("tactus.ColliderPoints") ?? []) {
      const [x, y] = at as number[];
      pen.lineTo(camera.screenX(x), camera.screenY(y));
    }
    pen.clip();

    const stripe = Math.max(STRIPE * camera.scale, 8);
    const middle = camera.screenX(0);
    for (let i = Math.floor(-middle / stripe); middle + i * stripe < camera.width; i++) {
      pen.fillStyle = GRASS[i & 1];
      pen.fillRect(Math.round(middle + i * stripe), 0, Math.ceil(stripe) + 1, camera.height);
    }
    const goals = world.ghosts("Goal").flatMap((goal) => goal.position() ?? []);
    for (const place of [{ x: 0, y: 0 }, ...goals]) {
      const at = camera.toScreen(place);
      // A goal's area is the half of a circle that lies on the pitch.
      const facing = place.x > 0 ? Math.PI : 0;
      if (place.x === 0) {
        circle(pen, at, CENTER_CIRCLE * camera.scale);
      } else {
        pen.beginPath();
        pen.arc(at.x, at.y, GOAL_AREA * camera.scale, facing - Math.PI / 2, facing + Math.PI / 2);
      }
      pen.moveTo(at.x, 0);
      pen.lineTo(at.x, camera.height);
      stroke(pen, CHALK, Math.max(0.1 * camera.scale, 1));
    }
    pen.restore();
  }

  /** Over the footballers that players have. */
  drawNames(pen: CanvasRenderingContext2D, camera: Camera, world: GhostWorld): void {
    for (const ghost of world.ghosts("Footballer", "tactus.GhostOwner")) {
      const place = ghost.position();
      if (!place) continue;
      const at = camera.toScreen(place);
      const radius = radiusOf(ghost) * camera.scale;
      // It is text from 2^53 on.
      const player = BigInt(String(ghost.fields("tactus.GhostOwner")?.player ?? 0));
      const color = ghost.owned ? STAGE.selected : STAGE.text;
      circle(pen, at, radius + 2);
      stroke(pen, color, ghost.owned ? 2.5 : 1);
      label(pen, ghost.owned ? "You" : playerName(player), { x: at.x, y: at.y - radius - 13 }, color, 12);
    }
  }
}
