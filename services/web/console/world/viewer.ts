import { GhostClient, type GhostWorld, type MarkerKind, SpectatorMarkers } from "@tactus/client";
import type { Client } from "../app/stream.ts";
import type { Point } from "../draw/camera.ts";
import { colliderAt } from "../draw/colliders.ts";
import { drawMarkers, iconAt, type ShownMarker } from "../draw/markers.ts";
import { obstacleAt } from "../draw/obstacles.ts";
import { STAGE } from "../draw/palette.ts";
import { nearestGhost, radiusOf } from "../draw/places.ts";
import { type Setting, Surface } from "../draw/surface.ts";
import { announceFailure } from "../ui/toasts.tsx";
import { listenForGestures } from "./gestures.ts";
import type { Past } from "./past.ts";
import { PlayerMarkers } from "./player_markers.ts";

const FIT_MARGIN = 24;
/** Following zooms in until a body has this radius, in pixels. */
const FOLLOWED_RADIUS = 7;
const VIEW_INTERVAL_MS = 200;

/** Shows a world's present or its past, and keeps the camera and the user's markers. */
export class Viewer {
  readonly playerMarkers = new PlayerMarkers();
  client: Client | undefined;
  /** Shown in place of the client's world, even while it has no picture. */
  past: Past | undefined;
  /** Whether the time that is shown passes. Markers are animated by it. */
  moving = false;
  surface: Surface | undefined;

  readonly #markers = new SpectatorMarkers();
  /** The markers' targets, which are marked again in any other state that is shown. */
  #targets: Record<MarkerKind, number | undefined> = { selected: undefined, followed: undefined };
  #markedIn: readonly [GhostWorld?, number?] = [];
  /** Until the user moves the camera, it keeps the whole world in view. */
  #fitting = true;
  #followScale = 1;
  #clicked: number | undefined;
  #viewSentAt = 0;

  /** `onChange` hears of a change to `world`, `selected`, `followed` or whether contacts show. */
  constructor(readonly onChange: () => void) {}

  get world(): GhostWorld | undefined {
    return this.past ? this.past.world : this.client?.world;
  }

  /** It stays when the entity is gone, so that the inspector can say so. */
  get selected(): number | undefined {
    return this.#targets.selected;
  }

  get followed(): number | undefined {
    return this.#targets.followed;
  }

  /** Draws on a canvas and listens to it, until the signal aborts. */
  attach(canvas: HTMLCanvasElement, setting: Setting, signal: AbortSignal): void {
    const surface = new Surface(canvas, setting);
    this.surface = surface;
    this.#fitting = true;
    listenForGestures(
      canvas,
      {
        pan: (dx, dy) => this.pan(dx, dy),
        zoom: (factor, around) => this.zoom(factor, around),
        click: (at) => this.#click(surface, at),
        doubleClick: () => this.#clicked !== undefined && this.follow(this.#clicked),
      },
      signal,
    );
    surface.animate(signal, (now, elapsedMs) => this.#frame(surface, now, elapsedMs));
  }

  select(id: number | undefined): void {
    this.#mark("selected", id);
  }

  follow(id: number | undefined): void {
    this.#mark("followed", id);
    const ghost = id === undefined ? undefined : this.world?.get(id);
    if (!ghost || !this.surface) return;
    this.#fitting = false;
    this.#followScale = Math.max(this.surface.camera.scale, FOLLOWED_RADIUS / Math.max(radiusOf(ghost), 0.2));
  }

  pan(dx: number, dy: number): void {
    if (this.followed !== undefined) this.follow(undefined);
    this.#fitting = false;
    this.surface?.camera.pan(dx, dy);
  }

  zoom(factor: number, around?: Point): void {
    this.#fitting = false;
    this.surface?.camera.zoom(factor, this.followed === undefined ? around : undefined);
    this.#followScale = this.surface?.camera.scale ?? 1;
  }

  fit(): void {
    this.follow(undefined);
    this.#fitting = true;
  }

  toggleContacts(): void {
    if (this.surface) this.surface.showsContacts = !this.surface.showsContacts;
    this.onChange();
  }

  #click({ camera }: Surface, at: Point): void {
    const { world } = this;
    if (!world) return;
    this.select(
      iconAt(world, camera, at) ??
        colliderAt(world, camera, at, "bodies") ??
        nearestGhost(world, camera, at) ??
        obstacleAt(world, camera, at) ??
        colliderAt(world, camera, at, "scenery"),
    );
    this.#clicked = this.selected;
  }

  #mark(kind: MarkerKind, id: number | undefined, atOnce = false): void {
    const { world } = this;
    const options = { kind, skipAnimation: atOnce || !this.moving };
    this.#targets[kind] = id;
    try {
      if (world && id !== undefined && world.get(id)) {
        this.#markers.set(world, id, options);
        // An icon resolves to its owner.
        this.#targets[kind] = this.#markers.find(world, { kind, includeHidden: true })[0]?.target;
      } else if (world) {
        this.#markers.clear(world, options);
      }
    } catch (refusal) {
      announceFailure(refusal);
    }
    this.onChange();
  }

  #updateMarkers(world: GhostWorld): void {
    const epoch = this.client?.epoch;
    if (this.#markedIn[0] !== world || this.#markedIn[1] !== epoch) {
      this.#markedIn = [world, epoch];
      this.#markers.reset();
      this.#mark("selected", this.selected, true);
      this.#mark("followed", this.followed, true);
    }
    this.#markers.update(world);
    if (this.followed !== undefined && !this.past && !world.get(this.followed)) this.follow(undefined);
  }

  #frame(surface: Surface, now: number, elapsedMs: number): void {
    const events = this.client?.update(now).events ?? [];
    const { world } = this;
    if (!world) {
      surface.clear();
      return;
    }
    if (!this.past) surface.arena?.hear(world, events);
    this.#updateMarkers(world);

    const { camera, pen } = surface;
    const leader = this.followed === undefined ? undefined : world.get(this.followed)?.position();
    if (leader) camera.glide(leader, this.#followScale, elapsedMs);
    if (this.#fitting) surface.fit(world, FIT_MARGIN);
    // A world with a widest view sends only what is around its centre.
    const ghosts = this.client instanceof GhostClient ? this.client : undefined;
    if (ghosts && now - this.#viewSentAt > VIEW_INTERVAL_MS) {
      this.#viewSentAt = now;
      if (ghosts.limits.maxViewRadius !== undefined) ghosts.setView({ center: { x: camera.x, y: camera.y } });
    }

    const own = this.#markers
      .find(world, { includeHidden: true })
      .map((marker) => ({ ...marker, color: STAGE[marker.kind] }));
    const markers: ShownMarker[] = [
      ...own,
      ...(this.past ? [] : this.playerMarkers.advance(world, elapsedMs)),
    ];
    const looks = markers.flatMap(({ target, progress }) => [target, progress]);
    // A paused world's picture still changes with the view, and with a restore.
    const snapshots = this.past ? 0 : (ghosts?.stats().snapshots ?? this.client?.epoch);
    if (surface.draw(world, [snapshots, ...looks])) drawMarkers(pen, camera, world, markers);
  }
}
