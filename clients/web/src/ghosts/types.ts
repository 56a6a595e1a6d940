import type { JsonObject } from "@bufbuild/protobuf";
import type { PlayerId } from "../net/player_id.js";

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
  /**
   * `reset`: the world was restored or the stream replaced. The ghosts that it has then come into view.
   *
   * The last three come only with `predictedNews`. `mispredicted`: it left, since the server never spawned it.
   * `renamedTo`: it left under this id, and goes on as `other`. `renamedFrom`: it entered, and was `other`.
   */
  reason:
    | "spawned"
    | "cameIntoView"
    | "destroyed"
    | "leftView"
    | "reset"
    | "mispredicted"
    | "renamedTo"
    | "renamedFrom";
  other?: number;
}

/** Something that a system told players. */
export interface GhostEvent<Id extends PlayerId = number> {
  /** The name of its record type. */
  type: string;
  /** When it happened. A ghost client's comes with its snapshot, so the shown world has usually not got there yet. */
  tick: number;
  /** With values as in the API's Component message. Undefined if the game's module lacks the type. */
  fields: JsonObject | undefined;
  /** Whom it is for. Undefined if it is for everyone. */
  player: Id | undefined;
  /** Always `confirmed` without `predictedNews`. One that is `predicted` comes once more, confirmed or cancelled. */
  status: "confirmed" | "predicted" | "cancelled";
  /** The program has not heard of it before. Play a sound only then. */
  isNew: boolean;
  /** The same each time that it comes. */
  id: number;
}

/** What has happened since the last `update`. */
export interface GhostNews<Id extends PlayerId = number> {
  /** First the ghosts that left, and then those that entered. */
  appearances: Appearance[];
  events: GhostEvent<Id>[];
}

/** How a client that runs ahead of the server shows its guesses. */
export interface PredictionOptions {
  /**
   * True gives events as soon as they are predicted, and says why a predicted ghost left. False, the default, gives each
   * event once, when it is certain, and lets such ghosts leave and come into view.
   */
  predictedNews?: boolean | undefined;
  /** A correction to a position fades over this time. The default is 150. */
  smoothingMs?: number | undefined;
  /** A larger correction is not smoothed. The default is 4. */
  snapDistance?: number | undefined;
}

export interface InterpolationOptions {
  /** When snapshots are late, a moving ghost carries on for at most this long. The default is 100. */
  maxExtrapolationMs?: number | undefined;
  /** A ghost whose Position changes by more units a second than this has teleported. The default is 100. */
  teleportSpeed?: number | undefined;
  /** So has one that goes farther than this between two snapshots. The default is Infinity. */
  teleportDistance?: number | undefined;
  /**
   * `predicted`, the default, runs the game's rules on the ghosts that the scene lets this player predict, so that they
   * answer its input at once. `newest` shows those as the newest snapshot has them. `interpolated` treats them as others.
   */
  ownGhosts?: "predicted" | "newest" | "interpolated" | undefined;
  /** Predicted ghosts go no further than this past the newest snapshot. The default is 1,000. */
  maxPredictionMs?: number | undefined;
}
