import type { JsonObject } from "@bufbuild/protobuf";
import { CONSTANTS } from "../core/abi.js";
import { failedPrecondition, invalidArgument } from "../errors.js";
import type { MarkerOptions } from "../markers/marker.js";
import { PlayClient } from "../net/play_client.js";
import type { PlayerId } from "../net/player_id.js";
import type { Session } from "../net/session.js";
import { writeDraft } from "../schema/draft.js";
import type { GhostNews } from "./types.js";
import type { GhostWorld } from "./world.js";
import type { WorldMode } from "./world_mode.js";

const OWN_PLAYER = BigInt(CONSTANTS.OWN.PLAYER);

/** What GhostClient and SimulationClient share: a world to draw, and a player to act in it. */
export abstract class WorldClient<Id extends PlayerId = number> extends PlayClient<Id> {
  /** The same object for the client's whole life. It keeps its last picture after `close`. */
  readonly world: GhostWorld;
  readonly #session: Session;

  /** @internal */
  constructor(session: Session, { world }: WorldMode) {
    super(session);
    this.#session = session;
    this.world = world;
  }

  /** Moves `world` on. Call it before each frame that you draw, with `performance.now()` or the frame's time. */
  abstract update(nowMs?: number): GhostNews<Id>;

  /**
   * Sets the player's input, which stands until the next, across reconnects too. Fields that are left out take their
   * defaults. It throws over an unknown field or a value out of range.
   */
  sendInput(fields: JsonObject): void {
    if (this.player === undefined) throw failedPrecondition("a spectator cannot send input");
    this.#session.send((handle) => {
      const { input } = this.world.schema;
      if (!input) throw failedPrecondition("this game takes no input");
      writeDraft(handle, input, fields);
      return handle.core.api.send_input(handle.id, OWN_PLAYER);
    }, "input");
  }

  /** Sends a command, which is applied exactly once and in order. It rejects if it is malformed or the game refuses it. */
  sendCommand(type: string, fields: JsonObject = {}): Promise<void> {
    return this.#session.command(type, (handle, sequence) => {
      if (this.player === undefined) throw failedPrecondition("a spectator cannot send commands");
      const record = this.world.schema.byName.get(type);
      if (!record?.isCommand) throw invalidArgument(`the game has no command '${type}'`);
      writeDraft(handle, record, fields);
      return handle.core.api.send_command(handle.id, OWN_PLAYER, handle.core.text(type), sequence);
    });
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
}
