import type { Area, Camera } from "./camera.ts";
import { STAGE } from "./palette.ts";

const MIN_CELL_PIXELS = 44;

/** The side of a grid cell in world units: 1, 2 or 5 times a power of ten. */
export function gridStep(camera: Camera): number {
  const least = MIN_CELL_PIXELS / camera.scale;
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10);
}

/** Covers the whole canvas with the floor, its grid and the world's bounds. */
export function drawGround(pen: CanvasRenderingContext2D, camera: Camera, bounds: Area | undefined): void {
  const clampX = (x: number) => Math.round(Math.min(Math.max(x, -2), camera.width + 2));
  const clampY = (y: number) => Math.round(Math.min(Math.max(y, -2), camera.height + 2));
  const left = clampX(camera.screenX(bounds?.min.x ?? -Infinity));
  const right = clampX(camera.screenX(bounds?.max.x ?? Infinity));
  const top = clampY(camera.screenY(bounds?.max.y ?? Infinity));
  const bottom = clampY(camera.screenY(bounds?.min.y ?? -Infinity));

  pen.fillStyle = STAGE.outside;
  pen.fillRect(0, 0, camera.width + 1, camera.height + 1);
  pen.fillStyle = STAGE.ground;
  pen.fillRect(left, top, right - left, bottom - top);

  const step = gridStep(camera);
  const cell = step * camera.scale;
  const corner = camera.toWorld({ x: left, y: bottom });
  // Counting cells on the screen ends even where adding 1 no longer changes a world coordinate.
  const firstColumn = Math.ceil(corner.x / step);
  for (let i = 0; i * cell < right - left; i++) {
    const x = Math.round(camera.screenX((firstColumn + i) * step));
    pen.fillStyle = firstColumn + i === 0 ? STAGE.axis : STAGE.grid;
    if (x < right) pen.fillRect(x, top, 1, bottom - top);
  }
  const firstRow = Math.ceil(corner.y / step);
  for (let i = 0; i * cell < bottom - top; i++) {
    const y = Math.round(camera.screenY((firstRow + i) * step));
    pen.fillStyle = firstRow + i === 0 ? STAGE.axis : STAGE.grid;
    if (y > top) pen.fillRect(left, y, right - left, 1);
  }

  pen.strokeStyle = STAGE.bounds;
  pen.lineWidth = 1;
  pen.strokeRect(left + 0.5, top + 0.5, right - left, bottom - top);
}
