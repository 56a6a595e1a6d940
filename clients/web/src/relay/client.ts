import type { ClientStats, ConnectOptions } from "../net/options.js";
import { PlayClient } from "../net/play_client.js";
import type { PlayerId } from "../net/player_id.js";
import { RelayMode } from "./relay_mode.js";

export interface RelayClientOptions extends ConnectOptions {
  /** True, the default, hands ticks over at an even pace, for lockstep. False hands them over as they come. */
  paced?: boolean | undefined;
}

export interface RelayInput<Id extends PlayerId = number> {
  player: Id;
  /** Empty before the player's first, and while the player is away. */
  data: Uint8Array;
  /** The player's own did not come in time, and this stands in for it. */
  substituted: boolean;
}

export interface RelayTick<Id extends PlayerId = number> {
  tick: number;
  /** One for each player who has a seat, in order of player. */
  inputs: RelayInput<Id>[];
}

/** What has happened since the last `update`. Act on it in this order. */
export interface RelayNews<Id extends PlayerId = number> {
  /** Load it. Empty data at tick 0 is the game's own start. */
  state: { tick: number; data: Uint8Array } | undefined;
  /** Run them. They follow the state, or the last ones, with no gap. */
  ticks: RelayTick<Id>[];
  /** Call `uploadState` with the last tick that you have run. */
  wantsState: boolean;
  /** Checksums that were not the majority's. If there was a majority, a state will follow. */
  desyncs: { tick: number; own: bigint; majority: bigint | undefined }[];
}

export interface RelayClientStats extends ClientStats {
  /** The last tick that has come, and the last that `update` has handed over. */
  serverTick: number;
  confirmedTick: number;
  /** Ticks for which this player's input was late. */
  substitutedInputs: number;
  desyncs: number;
}

/** Joins a relay world, for a deterministic game that runs in the client. */
export class RelayClient<Id extends PlayerId = number> extends PlayClient<Id> {
  readonly #mode: RelayMode;

  private constructor(mode: RelayMode) {
    super(mode.session);
    this.#mode = mode;
  }

  /** Resolves once the first `update` has a state to give. It rejects with a ConnectError. */
  static async connect<Id extends PlayerId = number>(options: RelayClientOptions): Promise<RelayClient<Id>> {
    const mode = new RelayMode(options);
    await mode.session.start();
    return new RelayClient(mode);
  }

  get tickRate(): number {
    return this.#mode.session.clock.tickRate;
  }

  /** The tick that inputs now go to, which a game that rolls back runs ahead to. 0 while the world stands still. */
  get inputTick(): number {
    return this.#mode.session.clock.inputTick;
  }

  /** Call it at least once a tick: it is also what sends the player's inputs. */
  update(nowMs: number = performance.now()): RelayNews<Id> {
    return this.#mode.update(nowMs) as RelayNews<Id>;
  }

  /** Sets the player's input, of up to 1,024 bytes. It stands from the next `update` until another replaces it. */
  sendInput(data: Uint8Array): void {
    this.#mode.setInput(data);
  }

  /** The input that this player has sent for a tick that is not confirmed yet. */
  inputAt(tick: number): Uint8Array {
    return this.#mode.inputs.at(tick) ?? new Uint8Array(0);
  }

  /** Of the state after a confirmed tick, in up to 64 bits. All players must use the same ticks. */
  sendChecksum(tick: number, checksum: bigint | number): void {
    this.#mode.sendChecksum(tick, checksum);
  }

  /** The state after a tick, of up to 16 MiB. It is dropped while an earlier one is still going out. */
  uploadState(tick: number, state: Uint8Array): void {
    this.#mode.uploadState(tick, state);
  }

  stats(): RelayClientStats {
    return { ...this.#mode.session.stats(), ...this.#mode.counts };
  }
}
