import type { Ghost, GhostTable, GhostWorld } from "@tactus/client";
import type { Area, Camera, Point } from "./camera.ts";
import { isPlaced, isScenery } from "./coloring.ts";
import { figureOf } from "./figures.ts";

/** Of a ghost with no Radius. */
export const DEFAULT_RADIUS = 0.5;
/** How far outside a body a click still finds it. */
const REACH_PIXELS = 14;
/** In world units, around a collider and around any other ghost. */
const SHAPE_ROOM = 1;
const POINT_ROOM = 10;

const NONE = new Float64Array(0);

/** The columns of a table that has a Position. */
export function placesOf(table: GhostTable): { xs: Float64Array; ys: Float64Array } {
  return {
    xs: table.column("tactus.Position.value.x") ?? NONE,
    ys: table.column("tactus.Position.value.y") ?? NONE,
  };
}

/** Where a ghost is, and its Facing in radians. */
export interface Pose extends Point {
  angle: number;
}

/** Gives the pose of each row of a table that has a Position. */
export function posesOf(table: GhostTable): (row: number) => Pose {
  const { xs, ys } = placesOf(table);
  const facings = table.column("tactus.Facing.value");
  return (row) => ({ x: xs[row], y: ys[row], angle: facings ? (facings[row] * Math.PI) / 180 : 0 });
}

export function toWorld({ x, y, angle }: Pose, local: Point): Point {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return { x: x + local.x * cos - local.y * sin, y: y + local.x * sin + local.y * cos };
}

/** A numeric field, or 0 if the ghost lacks it. */
export function numberOf(ghost: Ghost, component: string, field: string): number {
  return Number(ghost.fields(component)?.[field] ?? 0);
}

/** For a ghost with a Collider, how far that reaches. */
export function radiusOf(ghost: Ghost): number {
  const shape = ghost.shape();
  if (shape) return figureOf(shape).reach;
  return ghost.has("tactus.Radius") ? numberOf(ghost, "tactus.Radius", "value") : DEFAULT_RADIUS;
}

/** The box around all ghosts and their colliders, with some room, or around the origin if there are none. */
export function extentOf(world: GhostWorld): Area {
  const min = { x: Infinity, y: Infinity };
  const max = { x: -Infinity, y: -Infinity };
  const include = (x: number, y: number, room: number) => {
    min.x = Math.min(min.x, x - room);
    max.x = Math.max(max.x, x + room);
    min.y = Math.min(min.y, y - room);
    max.y = Math.max(max.y, y + room);
  };
  for (const table of world.tables.filter(isPlaced)) {
    const { xs, ys } = placesOf(table);
    const shapes = table.shapes();
    const poseOf = isScenery(table) ? posesOf(table) : undefined;
    for (let row = 0; row < xs.length; row++) {
      const shape = shapes[row];
      const figure = shape && figureOf(shape);
      if (figure && poseOf) {
        for (const corner of cornersOf(figure.bounds)) {
          const { x, y } = toWorld(poseOf(row), corner);
          include(x, y, SHAPE_ROOM);
        }
      } else {
        // A body's reach does not change as it turns, so the picture keeps still.
        include(xs[row], ys[row], figure ? figure.reach + SHAPE_ROOM : POINT_ROOM);
      }
    }
  }
  if (min.x > max.x) include(0, 0, POINT_ROOM);
  return { min, max };
}

function cornersOf({ min, max }: Area): Point[] {
  return [min, { x: max.x, y: min.y }, max, { x: min.x, y: max.y }];
}

/** The id of the ghost whose centre is nearest to a pixel, of those that are in reach and are not scenery. */
export function nearestGhost(world: GhostWorld, camera: Camera, pixel: Point): number | undefined {
  const { x, y } = camera.toWorld(pixel);
  let nearest: number | undefined;
  let least = Infinity;
  for (const table of world.tables.filter((each) => isPlaced(each) && !isScenery(each))) {
    const { xs, ys } = placesOf(table);
    const radii = table.column("tactus.Radius.value");
    for (let row = 0; row < table.size; row++) {
      const distance = Math.hypot(xs[row] - x, ys[row] - y);
      if (!(distance < least && distance <= (radii?.[row] ?? DEFAULT_RADIUS) + REACH_PIXELS / camera.scale))
        continue;
      least = distance;
      nearest = table.ids[row];
    }
  }
  return nearest;
}

/** The next id after `from` in a direction, going round at the end. */
export function nextGhost(
  world: GhostWorld,
  from: number | undefined,
  direction: 1 | -1,
): number | undefined {
  const ids = world.tables.filter(isPlaced).flatMap((table) => [...table.ids]);
  ids.sort((a, b) => (a - b) * direction);
  return ids.find((id) => from === undefined || (id - from) * direction > 0) ?? ids[0];
}
