import { CONSTANTS, type Pointer, STRUCTS } from "../core/abi.js";
import { type Handle, wholeNumber } from "../core/handle.js";
import type { Memory } from "../core/memory.js";
import { invalidArgument } from "../errors.js";
import type { ClientStats, ConnectOptions } from "../net/options.js";
import { PlayClient } from "../net/play_client.js";
import type { PlayerId } from "../net/player_id.js";
import { Session } from "../net/session.js";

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

function readTick(memory: Memory, at: Pointer): RelayTick<PlayerId> {
  const { relay_tick: tick, relay_input: input } = STRUCTS;
  return {
    tick: memory.int64(at + tick.tick),
    inputs: memory.array(at + tick.inputs, at + tick.input_count, input.sizeof, (place) => ({
      player: memory.lane(place + input.player),
      data: memory.copy(place + input.data, place + input.size),
      substituted: memory.bool(place + input.substituted),
    })),
  };
}

function readNews({ core, id }: Handle): RelayNews<PlayerId> {
  const [{ memory, out }, { relay_news: news, relay_tick, relay_desync: desync }] = [core, STRUCTS];
  core.check(core.api.relay_get_news(id, out));
  const tick = memory.int64(out + news.state_tick);
  return {
    state: tick < 0 ? undefined : { tick, data: memory.copy(out + news.state, out + news.state_size) },
    ticks: memory.array(out + news.ticks, out + news.tick_count, relay_tick.sizeof, (at) =>
      readTick(memory, at),
    ),
    wantsState: memory.bool(out + news.wants_state),
    desyncs: memory.array(out + news.desyncs, out + news.desync_count, desync.sizeof, (at) => ({
      tick: memory.int64(at + desync.tick),
      own: memory.uint64(at + desync.own),
      majority: memory.bool(at + desync.has_majority) ? memory.uint64(at + desync.majority) : undefined,
    })),
  };
}

/** Joins a relay world, for a deterministic game that runs in the client. */
export class RelayClient<Id extends PlayerId = number> extends PlayClient<Id> {
  readonly #session: Session;

  private constructor(session: Session) {
    super(session);
    this.#session = session;
  }

  /** Resolves once the first `update` has a state to give. It rejects with a ConnectError. */
  static async connect<Id extends PlayerId = number>(options: RelayClientOptions): Promise<RelayClient<Id>> {
    const configure = (handle: Handle) => {
      handle.setInteger("MODE", "mode", CONSTANTS.MODE.RELAY);
      handle.setInteger("PACED", "paced", options.paced === false ? 0 : 1);
    };
    return new RelayClient(await Session.open(options, { configure, start: () => true }));
  }

  get tickRate(): number {
    return this.#session.tickRate;
  }

  /** The tick that inputs now go to, which a game that rolls back runs ahead to. 0 while the world stands still. */
  get inputTick(): number {
    return this.#session.stats({ inputTick: "input_tick" }).inputTick;
  }

  /** Call it at least once a tick: it is also what sends the player's inputs. */
  update(nowMs: number = performance.now()): RelayNews<Id> {
    const news = this.#session.update(nowMs, () => readNews(this.#session.handle));
    return (
      (news as RelayNews<Id> | undefined) ?? { state: undefined, ticks: [], wantsState: false, desyncs: [] }
    );
  }

  /** Sets the player's input, of up to 1,024 bytes. It stands from the next `update` until another replaces it. */
  sendInput(data: Uint8Array): void {
    const { core, id } = this.#session.handle;
    this.#session.send(() => core.api.relay_send_input(id, core.bytes(data), data.length));
  }

  /** The input that this player has sent for a tick that is not confirmed yet. */
  inputAt(tick: number): Uint8Array {
    const { core, id } = this.#session.handle;
    const { api, memory, out, failure } = core;
    const found =
      !failure && Number.isSafeInteger(tick) && api.relay_get_input(id, BigInt(tick), out, out + 4) === 0;
    return found ? memory.copy(out, out + 4) : new Uint8Array(0);
  }

  /** Of the state after a confirmed tick, in up to 64 bits. All players must use the same ticks. */
  sendChecksum(tick: number, checksum: bigint | number): void {
    if (typeof checksum === "number" && !Number.isSafeInteger(checksum)) {
      throw invalidArgument(`a checksum must be an integer, not ${checksum}`);
    }
    const { core, id } = this.#session.handle;
    this.#session.send(() => core.api.relay_send_checksum(id, wholeNumber("tick", tick), BigInt(checksum)));
  }

  /** The state after a tick, of up to 16 MiB. It is dropped while an earlier one is still going out. */
  uploadState(tick: number, state: Uint8Array): void {
    const { core, id } = this.#session.handle;
    this.#session.send(() =>
      core.api.relay_upload_state(id, wholeNumber("tick", tick), core.bytes(state), state.length),
    );
  }

  stats(): RelayClientStats {
    return this.#session.stats({
      serverTick: "server_tick",
      confirmedTick: "confirmed_tick",
      substitutedInputs: "substituted_inputs",
      desyncs: "desyncs",
    });
  }
}
