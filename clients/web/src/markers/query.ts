import type { Ghost } from "../ghosts/ghost.js";
import type { GhostWorld } from "../ghosts/world.js";
import { type Icon, iconOf, markerIcon } from "./icon.js";
import {
  type MarkerKind,
  type MarkerPhase,
  type MarkerState,
  phaseAt,
  seconds,
  shareLeft,
} from "./marker.js";
import { type MarkerCamera, type Stackable, stackMarkers } from "./stacking.js";

export interface MarkerQuery {
  kind?: MarkerKind | undefined;
  target?: number | undefined;
  /** Also finds those that are disappearing or hidden. */
  includeHidden?: boolean | undefined;
  /** Without one, nothing is stacked. No filter changes how markers stack. */
  camera?: MarkerCamera | undefined;
}

export interface MarkerInfo extends Stackable {
  /** The marker's own ghost, which a view can follow. Undefined for a spectator's. */
  id: number | undefined;
  kind: MarkerKind;
  phase: MarkerPhase;
}

export interface FoundMarker {
  readonly id?: number;
  readonly state: MarkerState;
  readonly icon: Icon;
}

/** The markers are in the order of stacking. */
export function answerQuery(
  world: GhostWorld,
  query: MarkerQuery,
  markers: readonly FoundMarker[],
): MarkerInfo[] {
  const infos = markers.map(({ id, state, icon }): MarkerInfo => {
    const { kind, target, shown, ended } = state;
    const position = (ended ? undefined : world.get(target)?.position()) ?? state.position;
    const left = shareLeft(state, world.time);
    const [phase, progress] = [phaseAt(state, world.time), shown ? 1 - left : left];
    return { id, kind, target, icon, position, stackedPosition: position, phase, progress };
  });
  if (query.camera) stackMarkers(world, query.camera, infos);
  return infos.filter(
    ({ kind, target }, i) =>
      (markers[i].state.shown || query.includeHidden) &&
      (query.kind ?? kind) === kind &&
      (query.target ?? target) === target,
  );
}

function readMarker(world: GhostWorld, ghost: Ghost): FoundMarker {
  const fields = ghost.fields("tactus.Marker") ?? {};
  const [x = 0, y = 0, z = 0] = Array.isArray(fields.position) ? fields.position.map(Number) : [];
  const state: MarkerState = {
    kind: fields.kind === "followed" ? "followed" : "selected",
    target: Number(fields.target),
    position: { x, y, z },
    settlesAt: seconds(fields.settles_at),
    animationLength: seconds(fields.animation_length),
    shown: fields.shown === true,
    ended: fields.ended === true,
  };
  return { id: ghost.id, state, icon: iconOf(ghost) ?? markerIcon(world, state.kind) };
}

/** The markers of a client's player, selected before followed, as they are at the moment that the world shows. */
export function findMarkers(world: GhostWorld, query: MarkerQuery = {}): MarkerInfo[] {
  const markers = world.tables
    .filter((table) => table.domain === "marker" && table.has("tactus.Marker"))
    .flatMap((table) => Array.from(table.ids, (_, row) => table.ghost(row)))
    // A simulation client has every player's.
    .filter((ghost) => String(ghost.fields("tactus.Marker")?.player) === String(world.player))
    .map((ghost) => readMarker(world, ghost))
    .sort((a, b) => Number(a.state.kind === "followed") - Number(b.state.kind === "followed"));
  return answerQuery(world, query, markers);
}
