import type { JsonObject } from "@bufbuild/protobuf";

/** In world units, with z up. */
export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

/** Singletons and seats are `hidden`. */
export type Domain = "game" | "marker" | "hidden";

/** A component's data, with values as in the API's Component message. */
export interface ComponentData {
  fields?: JsonObject;
  /** For a buffer, in place of `fields`. */
  items?: JsonObject[];
  /** Only for a component that can be switched off. */
  enabled?: boolean;
}

/** A ghost that entered or left the shown world. */
export interface Appearance {
  id: number;
  /** `reset`: the world was restored or the stream replaced. The ghosts that it has then come into view. */
  reason: "spawned" | "cameIntoView" | "destroyed" | "leftView" | "reset";
}

export interface InterpolationOptions {
  /** When snapshots are late, a moving ghost carries on for at most this long. The default is 100. */
  maxExtrapolationMs?: number | undefined;
  /** A ghost whose Position changes by more units a second than this has teleported. The default is 100. */
  teleportSpeed?: number | undefined;
  /** So has one that goes farther than this between two snapshots. The default is Infinity. */
  teleportDistance?: number | undefined;
  /**
   * `newest` moves the player's own ghosts on from the newest snapshot, so that they answer its input sooner, and
   * overshoot a little when they stop. The default is `interpolated`.
   */
  ownGhosts?: "interpolated" | "newest" | undefined;
}
