import type { GhostTable, GhostWorld } from "@tactus/client";
import type { Camera, Point } from "./camera.ts";
import { isPlaced } from "./coloring.ts";
import { fill, stroke } from "./glyphs.ts";
import { STAGE } from "./palette.ts";
import { type Pose, posesOf, toWorld } from "./places.ts";

/** The values of Joint.kind that are drawn differently from a hinge. */
const DISTANCE = 1;
const PRISMATIC = 2;
const WELD = 3;

const MAX_JOINTS = 5000;
const SPRING_BENDS = 12;
const WORLD: Pose = { x: 0, y: 0, angle: 0 };

interface JointEnd {
  /** Undefined for the world. */
  body: number | undefined;
  anchor: Point;
}

interface Joint {
  kind: number;
  isSpring: boolean;
  ends: [JointEnd, JointEnd];
}

/** Those that have had their first tick, which says where they hold. */
function jointsOf(table: GhostTable): Joint[] {
  const column = (path: string) => table.column(`tactus.Joint.${path}`) ?? new Float64Array(table.size);
  const endOf = (body: string, anchor: string) => {
    const [hasBody, bodies, xs, ys] = [`${body}.#`, body, `${anchor}.x`, `${anchor}.y`].map(column);
    return (row: number) => ({
      body: hasBody[row] ? bodies[row] : undefined,
      anchor: { x: xs[row], y: ys[row] },
    });
  };
  const [first, second] = [endOf("body", "anchor"), endOf("to", "to_anchor")];
  const [kinds, hertz, isSet] = ["kind", "spring_hertz", "to_anchor.#"].map(column);
  const joints: Joint[] = [];
  for (let row = 0; row < table.size && joints.length < MAX_JOINTS; row++) {
    if (!isSet[row]) continue;
    const own = first(row);
    own.body ??= table.ids[row];
    joints.push({ kind: kinds[row], isSpring: hertz[row] > 0, ends: [own, second(row)] });
  }
  return joints;
}

/** The poses of the bodies that the joints name. */
function posesFor(world: GhostWorld, joints: Joint[]): Map<number | undefined, Pose> {
  const wanted = new Set(joints.flatMap(({ ends }) => ends.map(({ body }) => body)));
  const poses = new Map<number | undefined, Pose>([[undefined, WORLD]]);
  for (const table of world.tables.filter(isPlaced)) {
    const poseOf = posesOf(table);
    for (const [row, id] of table.ids.entries()) if (wanted.has(id)) poses.set(id, poseOf(row));
  }
  return poses;
}

function traceLink(
  pen: CanvasRenderingContext2D,
  from: Point,
  to: Point,
  isSpring: boolean,
  width: number,
): void {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy);
  pen.moveTo(from.x, from.y);
  for (let bend = 1; isSpring && length > width && bend < SPRING_BENDS; bend++) {
    const [along, aside] = [bend / SPRING_BENDS, ((bend % 2 ? 1 : -1) * width) / length];
    pen.lineTo(from.x + along * dx - aside * dy, from.y + along * dy + aside * dx);
  }
  pen.lineTo(to.x, to.y);
}

/** Draws each joint as its two anchors and the link between them: a rod, a spring, or a slider's travel. */
export function drawJoints(pen: CanvasRenderingContext2D, camera: Camera, world: GhostWorld): void {
  const tables = world.tables.filter((table) => table.domain === "game" && table.has("tactus.Joint"));
  const joints = tables.flatMap(jointsOf).slice(0, MAX_JOINTS);
  if (joints.length === 0) return;
  const poses = posesFor(world, joints);
  const size = Math.min(Math.max(0.12 * camera.scale, 1.5), 5);
  for (const { kind, isSpring, ends } of joints) {
    const [from, to] = ends.map(({ body, anchor }) => {
      const pose = poses.get(body);
      return pose && camera.toScreen(toWorld(pose, anchor));
    });
    if (!from || !to) continue;
    pen.beginPath();
    traceLink(pen, from, to, isSpring, 1.5 * size);
    stroke(pen, STAGE.text, kind === DISTANCE && !isSpring ? 2 : 1);
    for (const { x, y } of Math.hypot(to.x - from.x, to.y - from.y) < 1 ? [from] : [from, to]) {
      pen.beginPath();
      if (kind === WELD || kind === PRISMATIC) pen.rect(x - size, y - size, 2 * size, 2 * size);
      else pen.arc(x, y, size, 0, 2 * Math.PI);
      fill(pen, STAGE.outside);
      stroke(pen, STAGE.text, 1);
    }
  }
}
