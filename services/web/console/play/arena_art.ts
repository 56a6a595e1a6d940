import type { Ghost, GhostEvent, GhostTable, GhostWorld } from "@tactus/client";
import type { Area, Camera, Point } from "../draw/camera.ts";
import { circle, fill, label, stroke } from "../draw/glyphs.ts";
import { STAGE } from "../draw/palette.ts";
import { radiusOf } from "../draw/places.ts";
import { Effects } from "./effects.ts";
import { fighterNamed, fighterOf, secondsUntil } from "./fighters.ts";

const CRATE_COLOR = "#ffe9a8";
/** With fewer pixels to a unit there is no room for words, other than the names of players. */
const LABEL_SCALE = 9;
const TRAIL_SECONDS = 0.035;
const MAX_TRAIL = 2;

interface Sitting {
  pen: CanvasRenderingContext2D;
  world: GhostWorld;
  ghost: Ghost;
  at: Point;
  /** A world unit in pixels. */
  unit: number;
  /** In degrees. It is newer than the server's. */
  ownAim: number | undefined;
}

function drawSpawnPoint({ pen, at, unit }: Sitting): void {
  circle(pen, at, 1.2 * unit);
  pen.setLineDash([0.4 * unit, 0.354 * unit]);
  stroke(pen, STAGE.obstacleEdge, 1);
  pen.setLineDash([]);
}

function drawPad({ pen, at, unit }: Sitting): void {
  pen.beginPath();
  pen.roundRect(at.x - unit, at.y - unit, 2 * unit, 2 * unit, 0.45 * unit);
  fill(pen, STAGE.grid);
  stroke(pen, STAGE.bounds, 1);
}

function drawPickup({ pen, world, ghost, at, unit }: Sitting): void {
  const weapon = ghost.fields("Pickup")?.weapon;
  const size = (0.56 + 0.05 * Math.sin(4 * world.time)) * unit;
  pen.beginPath();
  if (weapon) {
    pen.moveTo(at.x, at.y - 1.15 * size);
    pen.lineTo(at.x + size, at.y);
    pen.lineTo(at.x, at.y + 1.15 * size);
    pen.lineTo(at.x - size, at.y);
  } else {
    pen.rect(at.x - size, at.y - size / 3, 2 * size, size / 1.5);
    pen.rect(at.x - size / 3, at.y - size, size / 1.5, 2 * size);
  }
  fill(pen, weapon ? CRATE_COLOR : STAGE.good);
  if (weapon && unit > LABEL_SCALE)
    label(pen, String(weapon), { x: at.x, y: at.y + unit + 10 }, CRATE_COLOR, 10);
}

function drawProjectile({ pen, world, ghost, at, unit }: Sitting): void {
  const [x = 0, y = 0] = (ghost.fields("tactus.Velocity")?.value ?? []) as number[];
  const trail = Math.min(TRAIL_SECONDS, MAX_TRAIL / Math.hypot(x, y)) * unit;
  const shooter = fighterNamed(world, ghost.fields("Projectile")?.shooter);
  pen.beginPath();
  pen.moveTo(at.x, at.y);
  pen.lineTo(at.x - x * trail, at.y + y * trail);
  stroke(pen, shooter && !shooter.isBot ? shooter.color : STAGE.bad, Math.max(0.16 * unit, 1));
}

function drawFighter({ pen, world, ghost, at, unit, ownAim }: Sitting): void {
  const { name, color, isBot, health, maxHealth } = fighterOf(ghost);
  const radius = radiusOf(ghost) * unit;
  if (ghost.has("Dead")) {
    pen.beginPath();
    for (const slope of [-0.6, 0.6]) {
      pen.moveTo(at.x - 0.6 * radius, at.y - slope * radius);
      pen.lineTo(at.x + 0.6 * radius, at.y + slope * radius);
    }
    stroke(pen, isBot ? STAGE.obstacleEdge : color, Math.max(0.14 * unit, 1));
    return;
  }

  const controls = ghost.fields("Intent")?.controls as { aim?: number } | undefined;
  const aim = (((ghost.owned ? ownAim : undefined) ?? controls?.aim ?? 0) * Math.PI) / 180;
  pen.beginPath();
  pen.moveTo(at.x, at.y);
  pen.lineTo(at.x + 1.7 * radius * Math.cos(aim), at.y - 1.7 * radius * Math.sin(aim));
  stroke(pen, color, 0.5 * radius);
  circle(pen, at, radius);
  stroke(pen, STAGE.ground, 0.3 * radius);
  fill(pen, color);
  circle(pen, at, 0.36 * radius);
  fill(pen, STAGE.ground);
  if (secondsUntil(world, ghost.fields("SpawnProtection")?.until) > 0) {
    circle(pen, at, 1.6 * radius);
    stroke(pen, STAGE.followed, 1.5);
  }
  if (isBot && unit <= LABEL_SCALE) return;

  const top = at.y - 2 * radius - 4;
  const share = Math.min(health / maxHealth, 1);
  pen.fillStyle = STAGE.bounds;
  pen.fillRect(at.x - 15, top, 30, 3);
  pen.fillStyle = share > 0.3 ? STAGE.good : STAGE.bad;
  pen.fillRect(at.x - 15, top, 30 * share, 3);
  label(pen, ghost.owned ? "You" : name, { x: at.x, y: top - 9 }, color, isBot ? 10 : 12);
}

/** By the component that makes a ghost one, from the floor up. */
const LOOKS = Object.entries({
  SpawnPoint: drawSpawnPoint,
  PickupPad: drawPad,
  Pickup: drawPickup,
  Projectile: drawProjectile,
  Health: drawFighter,
});

/** How the ghosts of examples/arena look. */
export class ArenaArt {
  ownAim: number | undefined;
  readonly #effects: Effects;

  constructor(bounds: Area | undefined) {
    this.#effects = new Effects(bounds);
  }

  knows(table: GhostTable): boolean {
    return LOOKS.some(([component]) => table.has(component));
  }

  hear(world: GhostWorld, events: readonly GhostEvent[]): void {
    this.#effects.hear(world, events);
  }

  draw(pen: CanvasRenderingContext2D, camera: Camera, world: GhostWorld): void {
    pen.save();
    pen.lineCap = "round";
    for (const [component, draw] of LOOKS) {
      // Fighters pass through each other, and our own must not be hidden.
      for (const ghost of world.ghosts(component).sort((a, b) => Number(a.owned) - Number(b.owned))) {
        const place = ghost.position();
        if (place)
          draw({ pen, world, ghost, at: camera.toScreen(place), unit: camera.scale, ownAim: this.ownAim });
      }
    }
    this.#effects.draw(pen, camera, world.time);
    pen.restore();
  }
}
