import type { Ghost, GhostTable, GhostWorld } from "@tactus/client";
import type { BodyBrush } from "./bodies.ts";
import type { Camera, Point } from "./camera.ts";
import { isBody, isScenery } from "./coloring.ts";
import { type Figure, figureOf } from "./figures.ts";
import { dimmed, headingIndex, type Ink, STAGE } from "./palette.ts";
import { numberOf, type Pose, posesOf } from "./places.ts";
import { NO_HEADING } from "./stamps.ts";

/** A body that reaches fewer pixels than this is drawn with no edge, which costs more than its fill. */
const EDGE_PIXELS = 12;
/** One that reaches fewer than this is a dot. */
const DOT_PIXELS = 1.5;
/** How far outside a thin shape a click still finds it. */
const REACH_PIXELS = 4;

interface Look {
  fill: string;
  edge: string;
}

const SCENERY: Look = { fill: STAGE.obstacle, edge: STAGE.sceneryEdge };

/** Lets the pen draw in a ghost's own frame and in world units. `density` is device pixels to a CSS pixel. */
function enterFrame(pen: CanvasRenderingContext2D, camera: Camera, density: number, pose: Pose): void {
  const cos = Math.cos(pose.angle) * camera.scale * density;
  const sin = Math.sin(pose.angle) * camera.scale * density;
  pen.setTransform(cos, -sin, -sin, -cos, camera.screenX(pose.x) * density, camera.screenY(pose.y) * density);
}

/** `pixel` is a CSS pixel in world units. */
function drawPassable(
  pen: CanvasRenderingContext2D,
  { oneWay, sensor }: Figure,
  look: Look,
  pixel: number,
): void {
  const draw = (path: Path2D, fill: string, opacity: number, edge: string) => {
    pen.fillStyle = fill;
    pen.globalAlpha = opacity;
    pen.fill(path);
    pen.globalAlpha = 1;
    pen.strokeStyle = edge;
    pen.stroke(path);
  };
  pen.lineWidth = pixel;
  pen.setLineDash([5 * pixel, 3 * pixel]);
  if (oneWay) draw(oneWay, look.fill, 0.7, look === SCENERY ? STAGE.muted : look.fill);
  if (sensor) draw(sensor, STAGE.good, 0.12, STAGE.good);
  pen.setLineDash([]);
}

function drawLines(pen: CanvasRenderingContext2D, lines: Path2D, color: string, pixel: number): void {
  pen.strokeStyle = color;
  pen.lineWidth = 2 * pixel;
  pen.stroke(lines);
}

/** Draws the colliders that never move. */
export function drawScenery({ pen, camera, density }: BodyBrush, world: GhostWorld): void {
  const pixel = 1 / camera.scale;
  pen.save();
  pen.lineJoin = "round";
  for (const table of world.tables.filter(isScenery)) {
    forEachInView(table, camera, (figure, pose) => {
      enterFrame(pen, camera, density, pose);
      if (figure.oneWay || figure.sensor) drawPassable(pen, figure, SCENERY, pixel);
      if (figure.lines) drawLines(pen, figure.lines, SCENERY.edge, pixel);
      if (!figure.solid) return;
      // The fill hides the edges between parts. From above they are all that shows of a mesh, so there they stay.
      drawLines(pen, figure.solid, SCENERY.edge, pixel);
      pen.fillStyle = SCENERY.fill;
      pen.fill(figure.solid);
      if (world.dimensions === 3) drawLines(pen, figure.solid, STAGE.obstacleEdge, pixel / 2);
    });
  }
  pen.restore();
}

function forEachInView(
  table: GhostTable,
  camera: Camera,
  visit: (figure: Figure, pose: Pose, row: number) => void,
): void {
  const poseOf = posesOf(table);
  const shapes = table.shapes();
  const [across, up] = [camera.width / 2 / camera.scale, camera.height / 2 / camera.scale];
  for (let row = 0; row < shapes.length; row++) {
    const shape = shapes[row];
    if (!shape) continue;
    const figure = figureOf(shape);
    const pose = poseOf(row);
    if (
      Math.abs(pose.x - camera.x) < across + figure.reach &&
      Math.abs(pose.y - camera.y) < up + figure.reach
    )
      visit(figure, pose, row);
  }
}

/** Draws a table's ghosts as their colliders, dimmed if they are asleep. */
export function drawShapedBodies(
  { pen, camera, crowd, density }: BodyBrush,
  table: GhostTable,
  inkOf: (row: number, heading: number) => Ink,
): void {
  const pixel = 1 / camera.scale;
  const asleep = table.has("tactus.Asleep");
  const fixedRotation = table.column("tactus.RigidBody.fixed_rotation");
  let lastInk: Ink | undefined;
  pen.save();
  forEachInView(table, camera, (figure, pose, row) => {
    const awakeInk = inkOf(row, headingIndex(pose.angle));
    const ink = asleep ? dimmed(awakeInk) : awakeInk;
    const size = figure.reach * camera.scale;
    if (size < DOT_PIXELS) {
      const [x, y] = [camera.screenX(pose.x), camera.screenY(pose.y)];
      crowd.add(x * density, y * density, Math.max(size, 1) * density, NO_HEADING, ink.pixel);
      return;
    }
    enterFrame(pen, camera, density, pose);
    if (figure.oneWay || figure.sensor) {
      drawPassable(pen, figure, { fill: ink.css, edge: ink.css }, pixel);
      lastInk = undefined;
    }
    // Setting a style parses it, even if it is the same.
    if (ink !== lastInk) pen.fillStyle = ink.css;
    lastInk = ink;
    if (figure.isBox) {
      // A gap in place of an edge tells it from its neighbours.
      const { min, max } = figure.bounds;
      const [width, height] = [max.x - min.x, max.y - min.y];
      const gap = Math.min(pixel / 2, width / 8, height / 8);
      pen.fillRect(min.x + gap, min.y + gap, width - 2 * gap, height - 2 * gap);
      return;
    }
    if (figure.lines) drawLines(pen, figure.lines, ink.css, pixel);
    if (!figure.solid) return;
    pen.fill(figure.solid);
    if (size >= EDGE_PIXELS) drawLines(pen, figure.solid, STAGE.ground, pixel / 2);
    if (figure.spokes && fixedRotation?.[row] === 0 && size >= EDGE_PIXELS / 3)
      drawLines(pen, figure.spokes, STAGE.ground, size >= EDGE_PIXELS ? pixel : pixel / 2);
  });
  pen.restore();
}

/** Draws a line around a ghost's colliders, and returns whether it has any. */
export function outlineColliders(
  pen: CanvasRenderingContext2D,
  camera: Camera,
  ghost: Ghost,
  color: string,
): boolean {
  const [shape, place] = [ghost.shape(), ghost.position()];
  if (!shape || !place) return false;
  const angle = (numberOf(ghost, "tactus.Facing", "value") * Math.PI) / 180;
  const { whole } = figureOf(shape);
  pen.save();
  pen.lineJoin = "round";
  enterFrame(pen, camera, pen.getTransform().a, { ...place, angle });
  drawLines(pen, whole, STAGE.outside, 2.5 / camera.scale);
  drawLines(pen, whole, color, 1.25 / camera.scale);
  pen.restore();
  return true;
}

/** The id of the topmost body, or piece of scenery, whose collider covers a pixel. Scenery can be a little off it. */
export function colliderAt(
  world: GhostWorld,
  camera: Camera,
  at: Point,
  among: "bodies" | "scenery",
): number | undefined {
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  if (!ruler) return undefined;
  ruler.lineWidth = (2 * REACH_PIXELS) / camera.scale;
  const point = camera.toWorld(at);
  let found: number | undefined;
  for (const table of world.tables.filter(among === "bodies" ? isBody : isScenery)) {
    forEachInView(table, camera, ({ whole, lines, reach }, pose, row) => {
      const [dx, dy] = [point.x - pose.x, point.y - pose.y];
      if (Math.hypot(dx, dy) > reach + ruler.lineWidth) return;
      const [cos, sin] = [Math.cos(pose.angle), Math.sin(pose.angle)];
      const [x, y] = [dx * cos + dy * sin, dy * cos - dx * sin];
      const edge = among === "scenery" ? whole : lines;
      if (ruler.isPointInPath(whole, x, y) || (edge && ruler.isPointInStroke(edge, x, y)))
        found = table.ids[row];
    });
  }
  return found;
}
