// A marker's state and its animation: docs/markers.md.
import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import type { Vec3 } from "../ghosts/types.js";
import type { GhostWorld } from "../ghosts/world.js";

export type MarkerKind = "selected" | "followed";
export type MarkerPhase = "appearing" | "shown" | "disappearing" | "hidden";

export interface MarkerOptions {
  /** The default is `selected`. */
  kind?: MarkerKind | undefined;
  /** Settles both markers at once. */
  skipAnimation?: boolean | undefined;
}

/** The Marker component, with times in seconds. */
export interface MarkerState {
  readonly kind: MarkerKind;
  target: number;
  position: Vec3;
  settlesAt: number;
  animationLength: number;
  shown: boolean;
  ended: boolean;
}

export const seconds = (duration: JsonValue | undefined): number => Number.parseFloat(String(duration)) || 0;

export function settingsOf(world: GhostWorld): JsonObject {
  return world.singleton("tactus.MarkerSettings") ?? world.initialFields("tactus.MarkerSettings") ?? {};
}

export function styleOf(
  world: GhostWorld,
  kind: MarkerKind,
): { prototype: string | undefined; appear: number; disappear: number } {
  const { prototype, appear, disappear } = (settingsOf(world)[kind] ?? {}) as JsonObject;
  return {
    prototype: typeof prototype === "string" ? prototype : undefined,
    appear: seconds(appear),
    disappear: seconds(disappear),
  };
}

/** How much of its latest animation is still to run, from 0 to 1. */
export function shareLeft({ settlesAt, animationLength }: MarkerState, now: number): number {
  const left = Math.min(settlesAt - now, animationLength);
  // Two sums of seconds that are equal in the server's units can differ in their last bits here.
  return left > 1e-9 ? left / animationLength : 0;
}

export function phaseAt(marker: MarkerState, now: number): MarkerPhase {
  if (shareLeft(marker, now) > 0) return marker.shown ? "appearing" : "disappearing";
  return marker.shown ? "shown" : "hidden";
}
