import { Code, ConnectError } from "@connectrpc/connect";
import { failedPrecondition } from "../errors.js";
import type { Ghost } from "../ghosts/ghost.js";
import type { GhostWorld } from "../ghosts/world.js";
import { markerIcon } from "./icon.js";
import {
  type MarkerKind,
  type MarkerOptions,
  type MarkerState,
  phaseAt,
  settingsOf,
  shareLeft,
  styleOf,
} from "./marker.js";
import { answerQuery, type MarkerInfo, type MarkerQuery } from "./query.js";

/** Only a damaged world has a longer chain of icons, or a ring of them. */
const MAX_ICON_DEPTH = 64;

/** An icon resolves to its owner. */
function resolveTarget(world: GhostWorld, id: number): Ghost {
  let target = world.get(id);
  for (
    let depth = 0;
    depth < MAX_ICON_DEPTH && target?.has("tactus.Icon") && target.has("tactus.Parent");
    depth++
  ) {
    target = world.get(Number(target.fields("tactus.Parent")?.entity));
  }
  if (target?.domain === "game") return target;
  throw new ConnectError(
    `entity ${id} does not exist in the game, or this client does not see it`,
    Code.NotFound,
  );
}

/** Starts it appearing or disappearing from wherever it has got to. */
function animate(world: GhostWorld, marker: MarkerState, shown: boolean): void {
  if (marker.shown === shown) return;
  const { appear, disappear } = styleOf(world, marker.kind);
  // What the last animation left undone, this one has done already.
  const done = shareLeft(marker, world.time);
  marker.shown = shown;
  marker.animationLength = shown ? appear : disappear;
  marker.settlesAt = world.time + marker.animationLength * (1 - done);
}

/** A spectator's markers. They stay in the client, and follow the rules of a player's. */
export class SpectatorMarkers {
  #markers: Partial<Record<MarkerKind, MarkerState>> = {};

  /** The entity for a view to follow. */
  get followed(): number | undefined {
    const { followed } = this.#markers;
    return followed?.ended === false ? followed.target : undefined;
  }

  /** Makes the marker, or moves it. It throws a ConnectError if the entity cannot be marked. */
  set(world: GhostWorld, id: number, { kind = "selected", skipAnimation = false }: MarkerOptions = {}): void {
    if (settingsOf(world).enabled === false) throw failedPrecondition("this world's scene turns markers off");
    const target = resolveTarget(world, id);
    const position = target.position();
    if (!position) throw failedPrecondition(`entity ${target.id} has no Position, so it cannot be marked`);
    const old = this.#markers[kind] ?? { kind, settlesAt: 0, animationLength: 0, shown: false };
    this.#markers[kind] = { ...old, target: target.id, position, ended: false };
    this.#chooseShown(world, skipAnimation);
  }

  clear(world: GhostWorld, { kind = "selected", skipAnimation = false }: MarkerOptions = {}): void {
    const marker = this.#markers[kind];
    if (!marker) return;
    marker.ended = true;
    this.#chooseShown(world, skipAnimation);
  }

  /** Deletes both at once. */
  reset(): void {
    this.#markers = {};
  }

  /** Call it whenever the shown world has changed. */
  update(world: GhostWorld): void {
    const markers = this.#inOrder();
    if (markers.length > 0 && settingsOf(world).enabled === false) {
      this.reset();
      return;
    }
    for (const marker of markers) {
      const position = marker.ended ? undefined : world.get(marker.target)?.position();
      marker.ended = !position;
      if (position) marker.position = position;
      else animate(world, marker, false);
      // The second happens when the world goes back in time.
      if (world.paused || marker.settlesAt - world.time > marker.animationLength + 1e-6)
        marker.animationLength = 0;
      if (marker.ended && phaseAt(marker, world.time) === "hidden") this.#markers[marker.kind] = undefined;
    }
  }

  /** As `findMarkers`. */
  find(world: GhostWorld, query: MarkerQuery = {}): MarkerInfo[] {
    const markers = this.#inOrder().map((state) => ({ state, icon: markerIcon(world, state.kind) }));
    return answerQuery(world, query, markers);
  }

  #inOrder(): MarkerState[] {
    return [this.#markers.selected, this.#markers.followed].filter((marker) => marker !== undefined);
  }

  #chooseShown(world: GhostWorld, skipAnimation: boolean): void {
    for (const marker of this.#inOrder()) {
      const covered = marker.kind === "selected" && this.followed === marker.target;
      animate(world, marker, !marker.ended && !covered);
      if (skipAnimation) marker.animationLength = 0;
    }
    this.update(world);
  }
}
