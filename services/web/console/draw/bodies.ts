import type { GhostTable } from "@tactus/client";
import type { Camera } from "./camera.ts";
import type { CrowdLayer } from "./crowd_layer.ts";
import { circle, fill } from "./glyphs.ts";
import { headingIndex, type Ink } from "./palette.ts";
import { DEFAULT_RADIUS, placesOf } from "./places.ts";
import { DART, MAX_STAMP_RADIUS, NO_HEADING } from "./stamps.ts";

/** Up to this many in a table, bodies are drawn as paths, and large enough to be found in a crowd. */
const FEW = 40;
/** Slower than this, in units a second, a body with no Facing points nowhere. */
const AT_REST = 0.02;

export interface BodyBrush {
  pen: CanvasRenderingContext2D;
  camera: Camera;
  crowd: CrowdLayer;
  /** Device pixels to a CSS pixel. */
  density: number;
}

function drawLarge(
  pen: CanvasRenderingContext2D,
  x: number,
  y: number,
  radius: number,
  angle: number,
  ink: Ink,
): void {
  if (Number.isNaN(angle)) {
    circle(pen, { x, y }, radius);
  } else {
    const cos = Math.cos(angle) * radius;
    const sin = Math.sin(angle) * radius;
    pen.beginPath();
    for (const [ahead, aside] of DART)
      pen.lineTo(x + ahead * cos - aside * sin, y - ahead * sin - aside * cos);
  }
  fill(pen, ink.css);
}

let scratch = new Float64Array(0);

/** Each row's heading in radians, or NaN. It lasts until the next call. */
function anglesOf(table: GhostTable): Float64Array {
  const { size } = table;
  if (scratch.length < size) scratch = new Float64Array(2 * size);
  const angles = scratch;
  const facings = table.column("tactus.Facing.value");
  const xs = table.column("tactus.Velocity.value.x");
  const ys = table.column("tactus.Velocity.value.y");
  if (facings) {
    for (let row = 0; row < size; row++) angles[row] = (facings[row] * Math.PI) / 180;
  } else if (xs && ys) {
    for (let row = 0; row < size; row++)
      angles[row] = xs[row] ** 2 + ys[row] ** 2 < AT_REST ** 2 ? NaN : Math.atan2(ys[row], xs[row]);
  } else {
    angles.fill(NaN, 0, size);
  }
  return angles;
}

/** Draws a table's ghosts as darts, or as discs if they have no heading. */
export function drawBodies(
  { pen, camera, crowd, density }: BodyBrush,
  table: GhostTable,
  inkOf: (row: number, heading: number) => Ink,
): void {
  const { xs, ys } = placesOf(table);
  const radii = table.column("tactus.Radius.value");
  const scales = table.column("tactus.Scale.value");
  const angles = anglesOf(table);
  const few = table.size <= FEW;
  const least = Math.min(Math.max(Math.min(camera.width, camera.height) / 280, 1), 2.4) * (few ? 2 : 1);

  for (let row = 0; row < xs.length; row++) {
    const x = camera.screenX(xs[row]);
    const y = camera.screenY(ys[row]);
    const radius = Math.max((radii?.[row] ?? DEFAULT_RADIUS) * (scales?.[row] ?? 1) * camera.scale, least);
    const reach = 1.5 * radius;
    if (!(x > -reach && y > -reach && x < camera.width + reach && y < camera.height + reach)) continue;
    const angle = angles[row];
    const heading = Number.isNaN(angle) ? NO_HEADING : headingIndex(angle);
    const ink = inkOf(row, heading);
    if (few || radius * density > MAX_STAMP_RADIUS) drawLarge(pen, x, y, radius, angle, ink);
    else crowd.add(x * density, y * density, radius * density, heading, ink.pixel);
  }
}
