import { HEADINGS } from "./palette.ts";

/** In place of a heading, for a body that points nowhere. */
export const NO_HEADING = HEADINGS;

/** The outline of a body that points along x, for a radius of 1. */
export const DART: readonly (readonly [number, number])[] = [
  [1.45, 0],
  [-1.05, 0.9],
  [-0.55, 0],
  [-1.05, -0.9],
];

/** The largest radius that has stamps, in device pixels. */
export const MAX_STAMP_RADIUS = 12;
/** No stamp has a pixel farther than this from its centre, on either axis. */
export const STAMP_REACH = Math.ceil(1.45 * MAX_STAMP_RADIUS) + 1;
/** Positions within a pixel, on each axis. Fewer would make slow bodies shimmer. */
export const SUBPIXELS = 3;

const SIZES_PER_PIXEL = 4;

/** A shape's pixels. Each word has the alpha in its lowest byte, then x and y, each plus STAMP_REACH. */
export type Stamp = Int32Array;

/** How far a point is outside a shape of radius 1, or negative inside. */
function outside(heading: number, x: number, y: number): number {
  if (heading === NO_HEADING) return Math.sqrt(x * x + y * y) - 1;
  // From the lines of DART's leading edge and its notch, on whichever side the point is.
  const side = Math.abs(y);
  return Math.max(0.941 * side + 0.339 * (x - 1.45), -0.486 * side - 0.874 * (x + 0.55));
}

function rasterize(radius: number, heading: number, shiftX: number, shiftY: number): Stamp {
  const angle = (2 * Math.PI * heading) / HEADINGS;
  const cos = Math.cos(angle) / radius;
  const sin = Math.sin(angle) / radius;
  const reach = Math.ceil(1.45 * radius);
  const words: number[] = [];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const right = x + 0.5 - shiftX;
      const up = shiftY - y - 0.5;
      const distance = radius * outside(heading, right * cos + up * sin, up * cos - right * sin);
      const alpha = Math.round(255 * Math.min(0.5 - distance, 1));
      if (alpha > 0) words.push(alpha | ((x + STAMP_REACH) << 8) | ((y + STAMP_REACH) << 16));
    }
  }
  return Int32Array.from(words);
}

const VARIANTS = (HEADINGS + 1) * SUBPIXELS * SUBPIXELS;
const stamps = new Array<Stamp | undefined>((MAX_STAMP_RADIUS * SIZES_PER_PIXEL + 1) * VARIANTS).fill(
  undefined,
);

/** `column` and `row` place its centre within a pixel, in SUBPIXELS. */
export function stampId(radius: number, heading: number, column: number, row: number): number {
  return ((radius * SIZES_PER_PIXEL + 0.5) | 0) * VARIANTS + (heading * SUBPIXELS + row) * SUBPIXELS + column;
}

/** Each is made on first use. */
export function stampOf(id: number): Stamp {
  stamps[id] ??= rasterize(
    Math.floor(id / VARIANTS) / SIZES_PER_PIXEL,
    Math.floor((id % VARIANTS) / SUBPIXELS ** 2),
    ((id % SUBPIXELS) + 0.5) / SUBPIXELS,
    ((Math.floor(id / SUBPIXELS) % SUBPIXELS) + 0.5) / SUBPIXELS,
  );
  return stamps[id];
}
