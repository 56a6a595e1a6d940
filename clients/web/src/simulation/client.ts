import { CONSTANTS } from "../core/abi.js";
import type { Handle } from "../core/handle.js";
import { invalidArgument } from "../errors.js";
import type { GhostNews, PredictionOptions } from "../ghosts/types.js";
import { WorldClient } from "../ghosts/world_client.js";
import { WorldMode } from "../ghosts/world_mode.js";
import type { ClientStats, ConnectOptions } from "../net/options.js";
import type { PlayerId } from "../net/player_id.js";
import { Session } from "../net/session.js";

export interface SimulationClientOptions extends ConnectOptions, PredictionOptions {
  /** `lockstep` runs only frames that the server has confirmed. `rollback` runs ahead, and rewinds on a wrong guess. */
  mode: "lockstep" | "rollback";
  /** How many ticks it may run ahead of the confirmed ones. The default, 0, is half a second's and at least 16. */
  maxRollback?: number | undefined;
  /** The least number of ticks by which its own input is put off, for fewer rollbacks. The default is 0. */
  inputDelay?: number | undefined;
  /** The input delay rises with the latency, up to this. The default is 50, and 0 keeps it at `inputDelay`. */
  maxInputDelayMs?: number | undefined;
}

export interface SimulationNews<Id extends PlayerId = number> extends GhostNews<Id> {
  /** A line for each time that the world parted from the server's, which says where. It is repaired by itself. */
  desyncs: string[];
}

export interface SimulationClientStats extends ClientStats {
  /** The last tick that has come, the last of those that has run, and the one that an input is now for. */
  serverTick: number;
  confirmedTick: number;
  inputTick: number;
  /** In ticks. It rises with the latency, and past `maxInputDelayMs` if the round trip is longer than `maxRollback`. */
  inputDelay: number;
  rollbacks: number;
  resimulatedTicks: number;
  /** Times that it had to wait for the server. */
  stalls: number;
  /** Ticks for which this player's input was late. */
  substitutedInputs: number;
  /** Hashes that were compared with the server's, and those that differed. */
  hashChecks: number;
  desyncs: number;
  missedEvents: number;
}

function configure(handle: Handle, options: SimulationClientOptions): void {
  const { mode, maxRollback, inputDelay, maxInputDelayMs } = options;
  if (mode !== "lockstep" && mode !== "rollback")
    throw invalidArgument(`mode must be lockstep or rollback, not ${mode}`);
  handle.setInteger("MODE", "mode", mode === "lockstep" ? CONSTANTS.MODE.LOCKSTEP : CONSTANTS.MODE.ROLLBACK);
  handle.setInteger("MAX_ROLLBACK", "maxRollback", maxRollback);
  handle.setInteger("INPUT_DELAY", "inputDelay", inputDelay);
  handle.setNumber("MAX_INPUT_DELAY_MS", "maxInputDelayMs", maxInputDelayMs);
}

/** Runs the whole world with the game's own rules, from every player's inputs. */
export class SimulationClient<Id extends PlayerId = number> extends WorldClient<Id> {
  readonly #session: Session;
  readonly #mode: WorldMode;

  private constructor(session: Session, mode: WorldMode) {
    super(session, mode);
    this.#session = session;
    this.#mode = mode;
  }

  /** Resolves once `world` shows the first state. It rejects with a ConnectError. */
  static async connect<Id extends PlayerId = number>(
    options: SimulationClientOptions,
  ): Promise<SimulationClient<Id>> {
    const mode = new WorldMode(options, (handle) => configure(handle, options));
    return new SimulationClient(await Session.open(options, mode), mode);
  }

  override update(nowMs: number = performance.now()): SimulationNews<Id> {
    return this.#mode.update(this.#session, nowMs) as SimulationNews<Id>;
  }

  /** Of the last state that has no guess in it, as the API's 16 hexadecimal digits. */
  hash(): { tick: number; hash: string } {
    const { core, id } = this.#session.handle;
    const { api, memory, out } = core;
    core.check(api.get_hash(id, out, out + 8));
    return { tick: memory.int64(out + 8), hash: memory.uint64(out).toString(16).padStart(16, "0") };
  }

  stats(): SimulationClientStats {
    return this.#session.stats({
      serverTick: "server_tick",
      confirmedTick: "confirmed_tick",
      inputTick: "input_tick",
      inputDelay: "input_delay",
      rollbacks: "rollbacks",
      resimulatedTicks: "resimulated_ticks",
      stalls: "stalls",
      substitutedInputs: "substituted_inputs",
      hashChecks: "hash_checks",
      desyncs: "desyncs",
      missedEvents: "missed_events",
    });
  }
}
