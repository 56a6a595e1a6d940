// Colliders' shapes as paths for a canvas, in world units and each ghost's own frame.
import type { Shape, ShapePart } from "@tactus/client";
import type { Area } from "./camera.ts";

export interface Figure {
  /** Its parts of each kind that have an area. */
  solid: Path2D | undefined;
  oneWay: Path2D | undefined;
  sensor: Path2D | undefined;
  /** Solid segments with no thickness. */
  lines: Path2D | undefined;
  /** Every part. */
  whole: Path2D;
  /** A radius of each solid circle, which shows how it has turned. */
  spokes: Path2D | undefined;
  bounds: Area;
  /** How far it goes from the ghost's Position. */
  reach: number;
  /** Whether it is one solid rectangle that fills its bounds. */
  isBox: boolean;
}

type Layer = "solid" | "oneWay" | "sensor" | "lines";

function layerOf({ corners, radius, sensor, oneWay }: ShapePart): Layer {
  if (sensor) return "sensor";
  if (oneWay) return "oneWay";
  return corners.length <= 4 && radius === 0 ? "lines" : "solid";
}

function trace(path: Path2D, { corners, radius }: ShapePart): void {
  const { length } = corners;
  // Outwards, for the edge from the corner at this index to the next.
  const normalAt = (i: number) =>
    Math.atan2(corners[i] - corners[(i + 2) % length], corners[(i + 3) % length] - corners[i + 1]);
  let from = normalAt(length - 2);
  path.moveTo(corners[0] + radius * Math.cos(from), corners[1] + radius * Math.sin(from));
  for (let i = 0; i < length; i += 2) {
    const to = length === 2 ? from + 2 * Math.PI : normalAt(i);
    if (radius > 0) path.arc(corners[i], corners[i + 1], radius, from, to);
    else if (i > 0) path.lineTo(corners[i], corners[i + 1]);
    from = to;
  }
  path.closePath();
}

function measure({ parts }: Shape): Pick<Figure, "bounds" | "reach"> {
  const [min, max] = [
    { x: Infinity, y: Infinity },
    { x: -Infinity, y: -Infinity },
  ];
  let reach = 0;
  for (const { corners, radius } of parts) {
    for (let i = 0; i < corners.length; i += 2) {
      const [x, y] = [corners[i], corners[i + 1]];
      min.x = Math.min(min.x, x - radius);
      min.y = Math.min(min.y, y - radius);
      max.x = Math.max(max.x, x + radius);
      max.y = Math.max(max.y, y + radius);
      reach = Math.max(reach, Math.hypot(x, y) + radius);
    }
  }
  // A grid of tiles can be all empty.
  return { bounds: parts.length > 0 ? { min, max } : { min: { x: 0, y: 0 }, max: { x: 0, y: 0 } }, reach };
}

function isUprightBox(part: ShapePart, { min, max }: Area): boolean {
  const isOnBounds = (value: number, i: number) =>
    i % 2 === 0 ? value === min.x || value === max.x : value === min.y || value === max.y;
  return layerOf(part) === "solid" && part.corners.length === 8 && part.corners.every(isOnBounds);
}

function makeFigure(shape: Shape): Figure {
  const { parts } = shape;
  const size = measure(shape);
  const figure: Figure = {
    solid: undefined,
    oneWay: undefined,
    sensor: undefined,
    lines: undefined,
    spokes: undefined,
    whole: new Path2D(),
    isBox: parts.length === 1 && isUprightBox(parts[0], size.bounds),
    ...size,
  };
  for (const part of parts) {
    const layer = layerOf(part);
    figure[layer] ??= new Path2D();
    trace(figure[layer], part);
    trace(figure.whole, part);
    if (layer !== "solid" || part.corners.length > 2) continue;
    figure.spokes ??= new Path2D();
    figure.spokes.moveTo(part.corners[0], part.corners[1]);
    figure.spokes.lineTo(part.corners[0] + part.radius, part.corners[1]);
  }
  return figure;
}

const figures = new WeakMap<Shape, Figure>();

export function figureOf(shape: Shape): Figure {
  let figure = figures.get(shape);
  if (!figure) {
    figure = makeFigure(shape);
    figures.set(shape, figure);
  }
  return figure;
}
