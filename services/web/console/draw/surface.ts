import type { GhostWorld } from "@tactus/client";
import { ArenaArt } from "../play/arena_art.ts";
import { FootballArt } from "../play/football_art.ts";
import { type BodyBrush, drawBodies } from "./bodies.ts";
import { type Area, Camera } from "./camera.ts";
import { drawScenery, drawShapedBodies } from "./colliders.ts";
import { Coloring, isBody } from "./coloring.ts";
import { drawContacts } from "./contacts.ts";
import { CrowdLayer } from "./crowd_layer.ts";
import { drawGround } from "./ground.ts";
import { drawJoints } from "./joints.ts";
import { drawIcons } from "./markers.ts";
import { drawObstacles } from "./obstacles.ts";
import { STAGE } from "./palette.ts";
import { extentOf } from "./places.ts";

/** More device pixels to a CSS pixel than this cost more than they show. */
const MAX_DENSITY = 2;
/** After a frame that takes longer than this, the page gets as long again for its stream and its calls. */
const SLOW_FRAME_MS = 20;

/** What a world's ghosts do not tell. */
export interface Setting {
  game: string;
  bounds: Area | undefined;
}

/** A canvas that shows a world from above. */
export class Surface {
  readonly camera = new Camera();
  readonly coloring = new Coloring();
  readonly pen: CanvasRenderingContext2D;
  /** Set in a world of the arena, whose ghosts have looks of their own. */
  readonly arena: ArenaArt | undefined;
  /** Likewise for the football. */
  readonly football: FootballArt | undefined;
  showsContacts = false;
  readonly #crowd = new CrowdLayer();
  readonly #bounds: Area | undefined;
  #drawn: readonly unknown[] = [];

  constructor(
    readonly canvas: HTMLCanvasElement,
    { game, bounds }: Setting,
  ) {
    const pen = canvas.getContext("2d", { alpha: false });
    if (!pen) throw new Error("this browser cannot draw on a canvas");
    this.pen = pen;
    this.arena = game === "arena" ? new ArenaArt(bounds) : undefined;
    this.football = game === "football" ? new FootballArt() : undefined;
    this.#bounds = bounds;
  }

  /** Calls `frame` before each of the browser's, until the signal aborts. */
  animate(signal: AbortSignal, frame: (now: number, elapsedMs: number) => void): void {
    const measure = () => {
      this.camera.width = Math.max(this.canvas.clientWidth, 1);
      this.camera.height = Math.max(this.canvas.clientHeight, 1);
    };
    const sizes = new ResizeObserver(measure);
    sizes.observe(this.canvas);
    measure();
    let last = performance.now();
    const next = (now: number) => {
      if (signal.aborted) return sizes.disconnect();
      const start = performance.now();
      frame(now, Math.max(now - last, 0));
      last = now;
      const tookMs = performance.now() - start;
      if (tookMs <= SLOW_FRAME_MS) requestAnimationFrame(next);
      else setTimeout(() => requestAnimationFrame(next), Math.min(tookMs, 10 * SLOW_FRAME_MS));
    };
    requestAnimationFrame(next);
  }

  /** The world's bounds, or else the box around all that it has. */
  areaOf(world: GhostWorld): Area {
    return this.#bounds ?? extentOf(world);
  }

  fit(world: GhostWorld, margin: number): void {
    this.camera.fit(this.areaOf(world), margin);
  }

  /** Draws the world and returns true, unless it, the camera and `extras` are all as they last were. */
  draw(world: GhostWorld, extras: readonly unknown[] = []): boolean {
    const { camera, coloring, pen } = this;
    const density = Math.min(devicePixelRatio, MAX_DENSITY);
    const view = [camera.x, camera.y, camera.scale, camera.width, camera.height, density, coloring.chosen];
    const state = [world, world.tick, world.frame, world.size, this.showsContacts, ...view, ...extras];
    if (state.length === this.#drawn.length && state.every((part, i) => part === this.#drawn[i]))
      return false;
    this.#drawn = state;

    this.#resize(density);
    drawGround(pen, camera, this.#bounds);
    this.football?.drawPitch(pen, camera, world);
    const brush: BodyBrush = { pen, camera, crowd: this.#crowd, density };
    drawScenery(brush, world);
    drawObstacles(pen, camera, world);
    const mode = coloring.modeFor(world);
    for (const table of world.tables) {
      if (!isBody(table) || this.arena?.knows(table)) continue;
      const inkOf = this.football?.inksOf(table) ?? coloring.forTable(table, mode);
      (table.has("tactus.Collider") ? drawShapedBodies : drawBodies)(brush, table, inkOf);
    }
    this.#crowd.flush(pen);
    drawJoints(pen, camera, world);
    if (this.showsContacts) drawContacts(brush, world);
    this.football?.drawNames(pen, camera, world);
    this.arena?.draw(pen, camera, world);
    drawIcons(pen, camera, world, Math.min(camera.height / 500, 1));
    return true;
  }

  /** Takes the last picture away. */
  clear(): void {
    if (this.#drawn.length === 0) return;
    this.#drawn = [];
    this.pen.resetTransform();
    this.pen.fillStyle = STAGE.outside;
    this.pen.fillRect(0, 0, this.canvas.width, this.canvas.height);
  }

  #resize(density: number): void {
    const width = Math.round(this.camera.width * density);
    const height = Math.round(this.camera.height * density);
    if (this.canvas.width !== width) this.canvas.width = width;
    if (this.canvas.height !== height) this.canvas.height = height;
    this.#crowd.resize(width, height);
    this.pen.setTransform(density, 0, 0, density, 0, 0);
  }
}
