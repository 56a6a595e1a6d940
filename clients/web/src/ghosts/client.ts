import { CONSTANTS } from "../core/abi.js";
import { type Handle, wholeNumber } from "../core/handle.js";
import { invalidArgument } from "../errors.js";
import type { ClientStats, ConnectOptions } from "../net/options.js";
import type { PlayerId } from "../net/player_id.js";
import { Session } from "../net/session.js";
import type { GhostNews, InterpolationOptions, PredictionOptions, Vec3 } from "./types.js";
import { WorldClient } from "./world_client.js";
import { WorldMode } from "./world_mode.js";

/** The part of a world that a client asks to see. The scene's `replication` settings have the last word. */
export interface View {
  center?: Partial<Vec3> | undefined;
  /** The id of a ghost, or of the followed marker, whose position is the centre. */
  follow?: number | undefined;
  /** The default is as far as the world allows. */
  radius?: number | undefined;
}

export interface GhostClientOptions extends ConnectOptions, InterpolationOptions, PredictionOptions {
  view?: View | undefined;
  /** A budget for each snapshot's ghosts, from 64 up. The world's applies too. */
  maxSnapshotBytes?: number | undefined;
}

export interface GhostClientStats extends ClientStats {
  snapshots: number;
  /** Of the newest snapshot. */
  serverTick: number;
  /** The tick of the player's last input that the newest snapshot reflects. */
  appliedInputTick: number;
  /** Lost because the client fell behind, or did not call `update`. */
  missedEvents: number;
  /** Snapshots that did not bear a prediction out. */
  corrections: number;
  resimulatedTicks: number;
}

function setView(
  { core, id }: Handle,
  { center = {}, follow = 0, radius = Number.POSITIVE_INFINITY }: View,
): number {
  const { x = 0, y = 0, z = 0 } = center;
  return core.api.set_view(id, x, y, z, wholeNumber("follow", follow), radius);
}

function configure(handle: Handle, options: GhostClientOptions): void {
  const { ownGhosts = "predicted" } = options;
  if (!["predicted", "newest", "interpolated"].includes(ownGhosts))
    throw invalidArgument(`ownGhosts must be predicted, newest or interpolated, not ${ownGhosts}`);
  handle.setInteger("MODE", "mode", CONSTANTS.MODE.GHOST);
  handle.setInteger("HIDDEN_APPEARANCES", "mode", 1);
  handle.setInteger("PREDICT", "ownGhosts", ownGhosts === "interpolated" ? 0 : 1);
  handle.setNumber(
    "MAX_PREDICTION_MS",
    "maxPredictionMs",
    ownGhosts === "newest" ? 0 : options.maxPredictionMs,
  );
  handle.setNumber("MAX_EXTRAPOLATION_MS", "maxExtrapolationMs", options.maxExtrapolationMs);
  handle.setNumber("TELEPORT_SPEED", "teleportSpeed", options.teleportSpeed);
  handle.setNumber("TELEPORT_DISTANCE", "teleportDistance", options.teleportDistance);
  handle.setInteger("MAX_SNAPSHOT_BYTES", "maxSnapshotBytes", options.maxSnapshotBytes);
  if (options.view) handle.core.check(setView(handle, options.view));
}

/** Watches or plays a world from its snapshots, and predicts the player's own ghosts. */
export class GhostClient<Id extends PlayerId = number> extends WorldClient<Id> {
  readonly #session: Session;
  readonly #mode: WorldMode;

  private constructor(session: Session, mode: WorldMode) {
    super(session, mode);
    this.#session = session;
    this.#mode = mode;
  }

  /** Resolves once `world` shows the first snapshot. It rejects with a ConnectError. */
  static async connect<Id extends PlayerId = number>(options: GhostClientOptions): Promise<GhostClient<Id>> {
    const mode = new WorldMode(options, (handle) => configure(handle, options));
    return new GhostClient(await Session.open(options, mode), mode);
  }

  override update(nowMs: number = performance.now()): GhostNews<Id> {
    const { appearances, events } = this.#mode.update(this.#session, nowMs);
    return { appearances, events } as GhostNews<Id>;
  }

  setView(view: View): void {
    this.#session.send((handle) => setView(handle, view), "view");
  }

  stats(): GhostClientStats {
    return this.#session.stats({
      snapshots: "snapshots",
      serverTick: "server_tick",
      appliedInputTick: "applied_input_tick",
      missedEvents: "missed_events",
      corrections: "corrections",
      resimulatedTicks: "resimulated_ticks",
    });
  }
}
