import type { Ghost, GhostTable, GhostWorld } from "@tactus/client";
import type { Area, Camera, Point } from "./camera.ts";
import { isPlaced } from "./coloring.ts";

/** Of a ghost with no Radius. */
export const DEFAULT_RADIUS = 0.5;
/** How far outside a body a click still finds it. */
const REACH_PIXELS = 14;

const NONE = new Float64Array(0);

/** The columns of a table that has a Position. */
export function placesOf(table: GhostTable): { xs: Float64Array; ys: Float64Array } {
  return {
    xs: table.column("tactus.Position.value.x") ?? NONE,
    ys: table.column("tactus.Position.value.y") ?? NONE,
  };
}

/** A numeric field, or 0 if the ghost lacks it. */
export function numberOf(ghost: Ghost, component: string, field: string): number {
  return Number(ghost.fields(component)?.[field] ?? 0);
}

export function radiusOf(ghost: Ghost): number {
  return ghost.has("tactus.Radius") ? numberOf(ghost, "tactus.Radius", "value") : DEFAULT_RADIUS;
}

/** The box around all ghosts, or around the origin if there are none. */
export function extentOf(world: GhostWorld): Area {
  const min = { x: Infinity, y: Infinity };
  const max = { x: -Infinity, y: -Infinity };
  for (const table of world.tables.filter(isPlaced)) {
    const { xs, ys } = placesOf(table);
    for (let row = 0; row < xs.length; row++) {
      min.x = Math.min(min.x, xs[row]);
      max.x = Math.max(max.x, xs[row]);
      min.y = Math.min(min.y, ys[row]);
      max.y = Math.max(max.y, ys[row]);
    }
  }
  if (min.x > max.x) return { min: { x: -10, y: -10 }, max: { x: 10, y: 10 } };
  return { min: { x: min.x - 10, y: min.y - 10 }, max: { x: max.x + 10, y: max.y + 10 } };
}

/** The id of the ghost whose centre is nearest to a pixel, of those that are in reach. */
export function nearestGhost(world: GhostWorld, camera: Camera, pixel: Point): number | undefined {
  const { x, y } = camera.toWorld(pixel);
  let nearest: number | undefined;
  let least = Infinity;
  for (const table of world.tables.filter(isPlaced)) {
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
