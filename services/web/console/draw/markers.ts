import {
  type Ghost,
  type GhostWorld,
  type Icon,
  iconOf,
  iconRadius,
  type Stackable,
  stackMarkers,
} from "@tactus/client";
import type { Camera, Point } from "./camera.ts";
import { outlineColliders } from "./colliders.ts";
import { circle, drawIcon, label, stroke } from "./glyphs.ts";
import { STAGE } from "./palette.ts";
import { numberOf, radiusOf } from "./places.ts";

/** Icons have the size that they would have this many pixels from the eye. */
const EYE_PIXELS = 560;
/** A view from above has no perspective, so markers are stacked for an eye this many times as far, and scaled back. */
const TELEPHOTO = 1000;
const MAX_ICONS = 1000;

export interface ShownMarker extends Stackable {
  color: string;
  /** Whose it is, unless it is ours. */
  caption?: string;
}

interface ShownIcon {
  ghost: Ghost;
  icon: Icon;
  center: Point;
  radius: number;
}

/** Notification icons, each centred on its own place or its owner's. */
function iconsOf(world: GhostWorld, camera: Camera): ShownIcon[] {
  const icons: ShownIcon[] = [];
  for (const ghost of world.ghosts("tactus.Icon").slice(0, MAX_ICONS)) {
    const icon = iconOf(ghost);
    const place = ghost.position() ?? world.get(numberOf(ghost, "tactus.Parent", "entity"))?.position();
    if (icon && place && ghost.isEnabled("tactus.Icon"))
      icons.push({ ghost, icon, center: camera.toScreen(place), radius: iconRadius(icon, EYE_PIXELS) });
  }
  return icons;
}

export function drawIcons(
  pen: CanvasRenderingContext2D,
  camera: Camera,
  world: GhostWorld,
  size: number,
): void {
  for (const { icon, center, radius } of iconsOf(world, camera)) {
    pen.globalAlpha = icon.temporary ? 0.5 : 1;
    drawIcon(pen, icon.image, { x: center.x, y: center.y + radius * size }, radius * size, STAGE.bad);
  }
  pen.globalAlpha = 1;
}

/** The id of the icon that covers a pixel. */
export function iconAt(world: GhostWorld, camera: Camera, { x, y }: Point): number | undefined {
  const covers = ({ center, radius }: ShownIcon) => Math.hypot(center.x - x, center.y - y) <= radius;
  return iconsOf(world, camera).findLast(covers)?.ghost.id;
}

/** Stacks the markers in the order given, and draws them. */
export function drawMarkers(
  pen: CanvasRenderingContext2D,
  camera: Camera,
  world: GhostWorld,
  markers: ShownMarker[],
): void {
  const eye = { x: camera.x, y: camera.y, z: (TELEPHOTO * EYE_PIXELS) / camera.scale };
  stackMarkers(world, { position: eye, up: { x: 0, y: 1, z: 0 } }, markers);
  for (const { target, icon, position, stackedPosition, progress, color, caption } of markers) {
    const ghost = world.get(target);
    const at = camera.toScreen(position);
    const ring = Math.max(1.5 * (ghost ? radiusOf(ghost) : 0) * camera.scale, 6) + 3;
    const raised = ((stackedPosition.y - position.y) * camera.scale) / TELEPHOTO;
    const foot = { x: at.x, y: at.y - raised - Math.min(ring, 24) - 2 };
    const radius = iconRadius(icon, EYE_PIXELS) * progress;

    // Only the lowest of a stack has a ring, and an icon stands in for that.
    pen.globalAlpha = progress * Math.max(1 - raised / ring, 0);
    if (!ghost || !outlineColliders(pen, camera, ghost, color)) {
      circle(pen, at, ring * (2 - progress));
      stroke(pen, STAGE.outside, 4);
      stroke(pen, color, 1.5);
    }
    pen.globalAlpha = progress;
    drawIcon(pen, icon.image, foot, radius, color);
    if (caption)
      label(pen, caption, { x: foot.x + radius + 4 + 3.5 * caption.length, y: foot.y - radius }, color);
  }
  pen.globalAlpha = 1;
}
