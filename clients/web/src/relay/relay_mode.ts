// A relay client's side of the Play stream: "The protocol" in docs/relay.md.
import { dataLoss, invalidArgument, resourceExhausted } from "../errors.js";
import type { PlayResponse, RelayState, RelayTicks, Welcome } from "../gen/tactus/v1/play_service_pb.js";
import { ClientMode } from "../gen/tactus/v1/resources_pb.js";
import { checkedTick, Parts } from "../net/parts.js";
import type { Request } from "../net/play_socket.js";
import { type PlayerId, playerIdOf } from "../net/player_id.js";
import { type HelloFields, type Mode, Session, wholeNumber } from "../net/session.js";
import type { RelayClientOptions, RelayNews, RelayTick } from "./client.js";
import { InputSchedule } from "./input_schedule.js";

const MAX_INPUT_BYTES = 1024;
const MAX_STATE_BYTES = 16 << 20;
/** Under the server's limit for one message. */
const UPLOAD_PART_BYTES = 60 << 10;
const MAX_UNSENT_CHECKSUMS = 256;
const MAX_DESYNCS = 256;
/** Of the messages whose ticks wait for `update`, counting each tick and input as 32 more. */
const MAX_WAITING_BYTES = 256 << 20;

const weightOf = ({ inputs }: RelayTick<PlayerId>): number =>
  inputs.reduce((sum, { data }) => sum + 32 + data.length, 32);
const noNews = (): RelayNews<PlayerId> => ({ state: undefined, ticks: [], wantsState: false, desyncs: [] });

export class RelayMode implements Mode {
  readonly session: Session;
  readonly inputs = new InputSchedule();
  readonly counts = { serverTick: 0, confirmedTick: 0, substitutedInputs: 0, desyncs: 0 };
  readonly #paced: boolean;
  readonly #parts = new Parts();
  #news = noNews();
  #waiting: RelayTick<PlayerId>[] = [];
  #waitingBytes = 0;
  #hasState = false;
  /** It has been outvoted, and waits for a state. */
  #isWrong = false;
  #welcomeTick = 0;
  #checksums: Request[] = [];
  #upload: { epoch: bigint; tick: bigint; left: Uint8Array } | undefined;
  #nextPartMs = 0;
  #nextOverrideMs = 0;

  constructor(options: RelayClientOptions) {
    this.#paced = options.paced ?? true;
    this.session = new Session(options, this);
  }

  update(nowMs: number): RelayNews<PlayerId> {
    const { clock, player } = this.session;
    const { counts, inputs } = this;
    const news = this.#news;
    this.#news = noNews();
    clock.advance(nowMs);
    const lastTick = this.#paced ? Math.ceil(clock.shownTick) : counts.serverTick;
    news.ticks = this.#waiting.splice(0, Math.max(lastTick - counts.confirmedTick, 0));
    for (const tick of news.ticks) {
      this.#waitingBytes -= weightOf(tick);
      counts.confirmedTick = tick.tick;
      if (tick.inputs.some((input) => input.player === player && input.substituted))
        counts.substitutedInputs++;
    }
    if (player === undefined) return news;
    if (clock.inputTick !== 0) {
      inputs.extend(clock.inputTick);
    } else if (nowMs >= this.#nextOverrideMs) {
      this.#nextOverrideMs = nowMs + this.session.sendIntervalMs;
      inputs.override(Math.max(counts.serverTick, this.#welcomeTick) + 1);
    }
    inputs.forget(counts.confirmedTick);
    this.session.flush();
    return news;
  }

  setInput(data: Uint8Array): void {
    this.inputs.wanted = this.#copyOf("an input", data, MAX_INPUT_BYTES);
  }

  sendChecksum(tick: number, checksum: bigint | number): void {
    this.session.checkPlayer("a checksum");
    if (typeof checksum === "number" && !Number.isSafeInteger(checksum)) {
      throw invalidArgument(`a checksum must be an integer, not ${checksum}`);
    }
    const { epoch } = this.session;
    const value = { epoch, tick: wholeNumber("tick", tick), value: BigInt.asUintN(64, BigInt(checksum)) };
    if (this.#checksums.length === MAX_UNSENT_CHECKSUMS) this.#checksums.shift();
    this.#checksums.push({ message: { case: "checksum", value } });
    this.session.flush();
  }

  uploadState(tick: number, state: Uint8Array): void {
    const left = this.#copyOf("a state", state, MAX_STATE_BYTES);
    this.#upload ??= { epoch: this.session.epoch, tick: wholeNumber("tick", tick), left };
    this.session.flush();
  }

  hello(): HelloFields {
    this.#parts.take();
    this.#upload = undefined;
    this.inputs.resend();
    const resumeFrom = { epoch: this.session.epoch, frame: BigInt(this.counts.serverTick) };
    return { mode: ClientMode.RELAY, resumeFrom: this.#hasState && !this.#isWrong ? resumeFrom : undefined };
  }

  onWelcome({ tick }: Welcome): void {
    this.#welcomeTick = checkedTick(tick);
    this.inputs.skipPast(this.#welcomeTick);
  }

  onMessage(message: PlayResponse["message"], nowMs: number): void {
    switch (message.case) {
      case "relayState":
        this.#receiveState(message.value, nowMs);
        return;
      case "relayTicks":
        this.#receiveTicks(message.value, nowMs);
        return;
      case "relayStateRequest":
        this.#news.wantsState = this.#hasState && !this.#isWrong;
        return;
      case "relayDesync": {
        const { tick, own, majority } = message.value;
        this.counts.desyncs++;
        this.#isWrong ||= majority !== undefined;
        if (this.#news.desyncs.length < MAX_DESYNCS)
          this.#news.desyncs.push({ tick: checkedTick(tick), own, majority });
        return;
      }
      default:
        throw dataLoss("the server sent a message that is not for a relay client");
    }
  }

  addOutgoing(requests: Request[], nowMs: number): number {
    this.inputs.addOutgoing(requests, this.session.epoch);
    requests.push(...this.#checksums.splice(0));
    if (this.#upload && nowMs >= this.#nextPartMs) {
      const { epoch, tick, left } = this.#upload;
      const more = left.length > UPLOAD_PART_BYTES;
      const value = { epoch, tick, data: left.subarray(0, UPLOAD_PART_BYTES), more };
      requests.push({ message: { case: "relayState", value } });
      this.#upload = more ? { epoch, tick, left: left.subarray(UPLOAD_PART_BYTES) } : undefined;
      this.#nextPartMs = nowMs + this.session.sendIntervalMs;
    }
    return this.#upload ? this.#nextPartMs : Number.POSITIVE_INFINITY;
  }

  onEnd(): void {
    this.#upload = undefined;
  }

  #copyOf(what: string, bytes: Uint8Array, most: number): Uint8Array {
    this.session.checkPlayer(what);
    if (bytes.length > most)
      throw invalidArgument(`${what} can have at most ${most} bytes, not ${bytes.length}`);
    return new Uint8Array(bytes);
  }

  #receiveState(part: RelayState, nowMs: number): void {
    this.#parts.add(part.data);
    if (part.more) return;
    const tick = checkedTick(part.tick);
    if (this.session.enterEpoch(part.epoch)) this.inputs.restart();
    this.#hasState = true;
    this.#isWrong = false;
    this.#waiting = [];
    this.#waitingBytes = 0;
    this.#checksums = [];
    this.counts.serverTick = this.counts.confirmedTick = tick;
    this.session.clock.onSnapshot(Math.max(this.#welcomeTick, tick), false, nowMs);
    this.#news.state = { tick, data: this.#parts.take() };
    this.session.join();
  }

  #receiveTicks({ ticks }: RelayTicks, nowMs: number): void {
    const { counts } = this;
    if (!this.#hasState) throw dataLoss("the server sent ticks before a state");
    for (const given of ticks) {
      if (checkedTick(given.tick) !== counts.serverTick + 1) {
        throw dataLoss(`the server sent tick ${given.tick} after ${counts.serverTick}`);
      }
      const inputs = given.inputs.map(({ player, data, substituted }) => ({
        player: playerIdOf(player),
        data,
        substituted,
      }));
      const tick = { tick: ++counts.serverTick, inputs };
      this.#waiting.push(tick);
      this.#waitingBytes += weightOf(tick);
      if (this.#waitingBytes > MAX_WAITING_BYTES) {
        throw resourceExhausted(`the game is ${this.#waiting.length} ticks behind`);
      }
    }
    if (counts.serverTick >= this.#welcomeTick)
      this.session.clock.onSnapshot(counts.serverTick, false, nowMs);
  }
}
