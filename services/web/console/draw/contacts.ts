import type { GhostWorld } from "@tactus/client";
import type { BodyBrush } from "./bodies.ts";
import { CONTACT } from "./palette.ts";
import { NO_HEADING } from "./stamps.ts";

/** The core takes no coordinate beyond 2^47. */
const FARTHEST = 1e14;

/** Draws a dot wherever a body in view touches something. */
export function drawContacts({ pen, camera, crowd, density }: BodyBrush, world: GhostWorld): void {
  const clamp = (value: number) => Math.min(Math.max(value, -FARTHEST), FARTHEST);
  const corner = (x: number, y: number) => {
    const point = camera.toWorld({ x, y });
    return { x: clamp(point.x), y: clamp(point.y) };
  };
  const points = world.contacts(corner(0, camera.height), corner(camera.width, 0));
  const radius = Math.min(Math.max(0.11 * camera.scale, 1), 3);
  for (let i = 0; i < points.length; i += 3) {
    const [x, y] = [camera.screenX(points[i]), camera.screenY(points[i + 1])];
    if (x >= 0 && y >= 0 && x <= camera.width && y <= camera.height)
      crowd.add(x * density, y * density, radius * density, NO_HEADING, CONTACT.pixel);
  }
  crowd.flush(pen);
}
