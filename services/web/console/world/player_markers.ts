import { type GhostWorld, markerIcon } from "@tactus/client";
import { type Marker, Marker_Kind } from "@tactus/client/api";
import { playerName } from "../app/seat.ts";
import type { ShownMarker } from "../draw/markers.ts";
import { playerInk } from "../draw/palette.ts";

const FADE_MS = 200;

interface Fading {
  marker: Marker;
  listed: boolean;
  progress: number;
}

/** The markers that players have, which no spectator is sent. They are polled, so they fade at a pace of our own. */
export class PlayerMarkers {
  readonly #markers = new Map<bigint, Fading>();

  /** Takes the answer of QueryMarkers. */
  replace(markers: readonly Marker[]): void {
    for (const fading of this.#markers.values()) fading.listed = false;
    for (const marker of markers)
      this.#markers.set(marker.id, {
        marker,
        listed: true,
        progress: this.#markers.get(marker.id)?.progress ?? 0,
      });
  }

  /** In the order of stacking, each where its target is shown. */
  advance(world: GhostWorld, elapsedMs: number): ShownMarker[] {
    for (const [id, fading] of this.#markers) {
      fading.progress = Math.min(fading.progress + (fading.listed ? elapsedMs : -elapsedMs) / FADE_MS, 1);
      if (fading.progress < 0) this.#markers.delete(id);
    }
    return [...this.#markers.values()]
      .sort((a, b) => Number(a.marker.player - b.marker.player) || a.marker.kind - b.marker.kind)
      .map(({ marker, progress }) => {
        const target = Number(marker.target);
        const position = world.get(target)?.position() ?? marker.position ?? { x: 0, y: 0, z: 0 };
        return {
          target,
          icon: markerIcon(world, marker.kind === Marker_Kind.FOLLOWED ? "followed" : "selected"),
          position,
          stackedPosition: position,
          progress,
          color: playerInk(marker.player).css,
          caption: playerName(marker.player),
        };
      });
  }
}
