import type { GhostTable, GhostWorld } from "@tactus/client";
import type { Camera, Point } from "./camera.ts";
import { isPlaced } from "./coloring.ts";
import { STAGE } from "./palette.ts";
import { placesOf } from "./places.ts";

/** The values of Obstacle.shape. */
const BOX = 2;
const WALL = 3;

/** Gives the outline of each row's obstacle on the screen. */
function outlinesOf(table: GhostTable, camera: Camera): (row: number) => Path2D {
  const { xs, ys } = placesOf(table);
  const [shapes, radii, widths, heights] = ["shape", "radius", "size.x", "size.y"].map((lane) =>
    table.column(`Obstacle.${lane}`),
  );
  return (row) => {
    const x = camera.screenX(xs[row]);
    const y = camera.screenY(ys[row]);
    const radius = Math.max((radii?.[row] ?? 0) * camera.scale, 1);
    const dx = (widths?.[row] ?? 0) * camera.scale;
    const dy = -(heights?.[row] ?? 0) * camera.scale;
    const path = new Path2D();
    if (shapes?.[row] === BOX) {
      const width = Math.abs(dx) + 2 * radius;
      const height = Math.abs(dy) + 2 * radius;
      path.roundRect(x - width / 2, y - height / 2, width, height, radius);
    } else if (shapes?.[row] === WALL) {
      const side = Math.atan2(dy, dx) + Math.PI / 2;
      path.arc(x, y, radius, side, side + Math.PI);
      path.arc(x + dx, y + dy, radius, side + Math.PI, side);
      path.closePath();
    } else {
      path.arc(x, y, radius, 0, 2 * Math.PI);
    }
    return path;
  };
}

function* outlines(world: GhostWorld, camera: Camera): Iterable<[id: number, outline: Path2D]> {
  for (const table of world.tables) {
    if (!isPlaced(table) || !table.has("tactus.Obstacle")) continue;
    const outlineOf = outlinesOf(table, camera);
    for (let row = 0; row < table.size; row++) yield [table.ids[row], outlineOf(row)];
  }
}

export function drawObstacles(pen: CanvasRenderingContext2D, camera: Camera, world: GhostWorld): void {
  pen.fillStyle = STAGE.obstacle;
  pen.strokeStyle = STAGE.obstacleEdge;
  pen.lineWidth = 1;
  for (const [, outline] of outlines(world, camera)) {
    pen.fill(outline);
    pen.stroke(outline);
  }
}

/** The id of the topmost obstacle that covers a pixel. */
export function obstacleAt(world: GhostWorld, camera: Camera, { x, y }: Point): number | undefined {
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  return [...outlines(world, camera)].findLast(([, outline]) => ruler?.isPointInPath(outline, x, y))?.[0];
}
