import type { JsonObject } from "@bufbuild/protobuf";
import type { MarkerOptions } from "../markers/marker.js";
import type { ClientStats, ConnectOptions } from "../net/options.js";
import { PlayClient } from "../net/play_client.js";
import type { PlayerId } from "../net/player_id.js";
import type { GhostEvent } from "./events.js";
import { GhostMode } from "./ghost_mode.js";
import type { Appearance, InterpolationOptions, Vec3 } from "./types.js";
import type { GhostWorld } from "./world.js";

/** The part of a world that a client asks to see. The scene's `replication` settings have the last word. */
export interface View {
  center?: Partial<Vec3> | undefined;
  /** The id of a ghost, or of the followed marker, whose position is the centre. */
  follow?: number | undefined;
  /** The default is as far as the world allows. */
  radius?: number | undefined;
}

export interface GhostClientOptions extends ConnectOptions, InterpolationOptions {
  view?: View | undefined;
  /** A budget for each snapshot's ghosts, from 64 up. The world's applies too. */
  maxSnapshotBytes?: number | undefined;
}

/** What has happened since the last `update`. */
export interface GhostNews<Id extends PlayerId = number> {
  /** First the ghosts that left, and then those that entered. */
  appearances: Appearance[];
  events: GhostEvent<Id>[];
}

export interface GhostClientStats extends ClientStats {
  snapshots: number;
  /** Of the newest snapshot. */
  serverTick: number;
  /** The tick of the player's last input that the newest snapshot reflects. */
  appliedInputTick: number;
  /** Lost because the client fell behind, or did not call `update`. */
  missedEvents: number;
}

/** Watches or plays a world from its snapshots. It does not run the game's rules. */
export class GhostClient<Id extends PlayerId = number> extends PlayClient<Id> {
  /** The same object for the client's whole life. It keeps its last picture after `close`. */
  readonly world: GhostWorld;
  readonly #mode: GhostMode;
  /** Those of the first picture, which the first `update` reports. */
  #first: Appearance[];

  private constructor(mode: GhostMode) {
    super(mode.session);
    this.#mode = mode;
    this.world = mode.world;
    this.#first = this.#advance(performance.now());
  }

  /** Resolves once `world` shows the first snapshot. It rejects with a ConnectError. */
  static async connect<Id extends PlayerId = number>(options: GhostClientOptions): Promise<GhostClient<Id>> {
    const mode = new GhostMode(options);
    await mode.session.start();
    return new GhostClient(mode);
  }

  /** Moves `world` on. Call it before each frame that you draw, with `performance.now()` or the frame's time. */
  update(nowMs: number = performance.now()): GhostNews<Id> {
    const appearances = this.#first.concat(this.#advance(nowMs));
    this.#first = [];
    return { appearances, events: this.#mode.events.take(this.world.prototypeIds) as GhostEvent<Id>[] };
  }

  /**
   * Sets the player's input, which stands until the next, across reconnects too. Fields that are left out take their
   * defaults. The server ends the stream over an unknown field or a value out of range.
   */
  sendInput(fields: JsonObject): void {
    this.#mode.setInput(fields);
  }

  /** Sends a command, which is applied exactly once and in order. It rejects if the game refuses it. */
  sendCommand(type: string, fields: JsonObject = {}): Promise<void> {
    return this.#mode.sendCommand(type, fields);
  }

  setView(view: View): void {
    this.#mode.setView(view);
  }

  /** Makes or moves one of the player's markers. A spectator uses SpectatorMarkers. */
  setMarker(target: number, { kind = "selected", skipAnimation = false }: MarkerOptions = {}): Promise<void> {
    return this.sendCommand("tactus.SetMarker", { target, kind, skip_animation: skipAnimation });
  }

  clearMarker({ kind = "selected", skipAnimation = false }: MarkerOptions = {}): Promise<void> {
    return this.sendCommand("tactus.ClearMarker", { kind, skip_animation: skipAnimation });
  }

  /** Deletes both of the player's markers at once. */
  resetMarkers(): Promise<void> {
    return this.sendCommand("tactus.ResetMarkers");
  }

  stats(): GhostClientStats {
    const { session, counts, events } = this.#mode;
    return { ...session.stats(), ...counts, missedEvents: events.missed };
  }

  #advance(nowMs: number): Appearance[] {
    const { clock, player } = this.#mode.session;
    clock.advance(nowMs);
    return this.world.advance(clock.shownTick, player, clock.arrivingTick);
  }
}
