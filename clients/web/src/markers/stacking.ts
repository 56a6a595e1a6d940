// "Stacking" in docs/markers.md.
import type { Vec3 } from "../ghosts/types.js";
import type { GhostWorld } from "../ghosts/world.js";
import { type Icon, iconOf, iconRadius } from "./icon.js";

export interface MarkerCamera {
  position: Vec3;
  /** Up on the screen. Its length does not matter. The default is z. */
  up?: Vec3 | undefined;
}

/** What stacking needs of a marker. */
export interface Stackable {
  /** The id of the entity that it marks. */
  target: number;
  icon: Icon;
  /** Where its target is shown, or last was. */
  position: Vec3;
  /** Where its foot goes: above its target's icons, and above the markers before it in the same place. */
  stackedPosition: Vec3;
  /** How much of it shows: from 0 to 1 as it appears, and back as it disappears. */
  progress: number;
}

const distanceBetween = (a: Vec3, b: Vec3): number => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
const inOnePlace = (a: Vec3, b: Vec3): boolean => distanceBetween(a, b) < 0.1;

/** The radius of the largest icon that a marker's target has at the marker's place. */
function clearance(world: GhostWorld, { target, position }: Stackable, distance: number): number {
  const owner = world.get(target);
  const children = (owner?.items("tactus.Children") ?? []).map(({ entity }) => world.get(Number(entity)));
  let radius = 0;
  for (const ghost of [owner, ...children]) {
    const icon = ghost?.isEnabled("tactus.Icon") ? iconOf(ghost) : undefined;
    const place = icon && (ghost?.position() ?? owner?.position());
    if (place && !icon.temporary && inOnePlace(place, position))
      radius = Math.max(radius, iconRadius(icon, distance));
  }
  return radius;
}

interface Pile {
  readonly place: Vec3;
  top: number;
}

/** How high the markers reach in each place. A place is that of the first marker there. */
class Piles {
  /** By cells an eighth of a unit wide, so two points in one place are in the same cell or in neighbours. */
  readonly #cells = new Map<string, Pile[]>();

  at(place: Vec3): Pile {
    const cell = (dx: number, dy: number) =>
      `${Math.floor(place.x * 8) + dx},${Math.floor(place.y * 8) + dy}`;
    for (let i = 0; i < 9; i++) {
      const near = this.#cells.get(cell(Math.floor(i / 3) - 1, (i % 3) - 1));
      const found = near?.find((pile) => inOnePlace(pile.place, place));
      if (found) return found;
    }
    const pile = { place, top: 0 };
    this.#cells.set(cell(0, 0), [...(this.#cells.get(cell(0, 0)) ?? []), pile]);
    return pile;
  }
}

/** Sets each marker's `stackedPosition`. Earlier ones go below later ones. */
export function stackMarkers(world: GhostWorld, camera: MarkerCamera, markers: readonly Stackable[]): void {
  const { up = { x: 0, y: 0, z: 1 } } = camera;
  const length = Math.hypot(up.x, up.y, up.z) || 1;
  const piles = new Piles();
  for (const marker of markers) {
    const { position } = marker;
    const distance = distanceBetween(camera.position, position);
    const pile = piles.at(position);
    const foot = Math.max(pile.top, clearance(world, marker, distance));
    const raised = (axis: keyof Vec3) => position[axis] + (up[axis] * foot) / length;
    marker.stackedPosition = { x: raised("x"), y: raised("y"), z: raised("z") };
    // It takes up room as far as it has appeared, so those above it do not jump.
    pile.top += (foot + 2 * iconRadius(marker.icon, distance) - pile.top) * marker.progress;
  }
}
