// A ghost client's side of the Play stream.
import type { JsonObject, MessageInitShape } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { PackedDecoder, type Update } from "../codec/decoder.js";
import { dataLoss, invalidArgument } from "../errors.js";
import {
  Hello_Encoding,
  type PlayResponse,
  type PlaySnapshot,
  type ViewSchema,
  type Welcome,
} from "../gen/tactus/v1/play_service_pb.js";
import { ClientMode } from "../gen/tactus/v1/resources_pb.js";
import { Parts } from "../net/parts.js";
import type { Request } from "../net/play_socket.js";
import { type HelloFields, type Mode, Session, wholeNumber } from "../net/session.js";
import { Standing } from "../net/standing.js";
import { decodeSchema } from "../schema/ghost_schema.js";
import { FIXED_ONE } from "../schema/lanes.js";
import { createServices } from "../services.js";
import type { GhostClientOptions, View } from "./client.js";
import { Commands, sendable } from "./commands.js";
import { Events } from "./events.js";
import { PressLatch } from "./press_latch.js";
import { GhostWorld } from "./world.js";

function viewMessage({ center = {}, follow, radius }: View): MessageInitShape<typeof ViewSchema> {
  const { x = 0, y = 0, z = 0 } = center;
  if (![x, y, z].every(Number.isFinite)) throw invalidArgument("a view's center must be finite");
  if (radius !== undefined && !(Number.isFinite(radius) && radius >= 0)) {
    throw invalidArgument(`a view's radius must be finite and not negative, not ${radius}`);
  }
  return {
    center: { x, y, z },
    follow: follow === undefined ? undefined : wholeNumber("follow", follow),
    radius,
  };
}

export class GhostMode implements Mode {
  readonly session: Session;
  readonly world: GhostWorld;
  readonly events = new Events();
  readonly counts = { snapshots: 0, serverTick: 0, appliedInputTick: 0 };
  readonly #options: GhostClientOptions;
  readonly #commands = new Commands();
  readonly #input = new Standing<JsonObject>();
  readonly #presses = new PressLatch();
  readonly #view = new Standing<MessageInitShape<typeof ViewSchema>>();
  readonly #packed = new Parts();
  #decoder!: PackedDecoder;
  #typesCall: AbortController | undefined;
  #hasTypes = false;
  /** Since the last Welcome. */
  #hasSnapshot = false;
  #received = 0n;
  #acknowledged = 0n;
  #fullState: "not needed" | "needed" | "requested" = "not needed";

  constructor(options: GhostClientOptions) {
    const { maxSnapshotBytes = 0 } = options;
    if (wholeNumber("maxSnapshotBytes", maxSnapshotBytes) >= 2 ** 31)
      throw invalidArgument("maxSnapshotBytes is too large");
    this.#options = options;
    this.world = new GhostWorld(options);
    this.session = new Session(options, this);
    if (options.view) this.#view.set(viewMessage(options.view));
  }

  setInput(fields: JsonObject): void {
    this.session.checkPlayer("input");
    const input = sendable("the input", fields);
    this.#input.set(input);
    this.#presses.note(input);
    this.session.flush();
  }

  setView(view: View): void {
    this.#view.set(viewMessage(view));
    this.session.flush();
  }

  async sendCommand(type: string, fields: JsonObject): Promise<void> {
    const { session } = this;
    session.checkPlayer("commands");
    if (session.status === "closed") throw await session.closed;
    const outcome = this.#commands.add(type, fields, session.clock.inputTickAt(performance.now()));
    session.flush();
    return outcome;
  }

  hello(): HelloFields {
    this.#received = this.#acknowledged = 0n;
    this.#commands.startStream();
    this.#view.isSent = true;
    return {
      mode: ClientMode.GHOST,
      encoding: Hello_Encoding.PACKED,
      view: this.#view.value,
      maxSnapshotBytes: this.#options.maxSnapshotBytes,
      lastSentCommand: this.#commands.lastSent,
    };
  }

  onWelcome({ schema, epoch, lastCommand }: Welcome): void {
    this.#decoder = new PackedDecoder(decodeSchema(schema));
    this.#packed.take();
    this.#hasSnapshot = this.#input.isSent = false;
    this.#fullState = "not needed";
    this.#presses.forget();
    this.#commands.continueFrom(lastCommand);
    if (this.session.enterEpoch(epoch)) this.#commands.forgetTicks();
    void this.#learnTypes();
  }

  onMessage(message: PlayResponse["message"], nowMs: number): void {
    if (message.case === "snapshot") this.#receive(message.value, nowMs);
    else if (message.case === "outcome") this.#commands.settle(message.value);
    else throw dataLoss("the server sent a message that is not for a ghost client");
  }

  addOutgoing(requests: Request[], nowMs: number, hurry: boolean): number {
    const { limits, sendIntervalMs } = this.session;
    const commandsDueMs = this.#commands.addOutgoing(requests, nowMs, limits.maxMessagesPerSecond, hurry);
    if (this.#fullState === "needed") {
      this.#fullState = "requested";
      requests.push({ message: { case: "fullState", value: {} } });
    }
    const fields = this.#hasSnapshot && this.#input.take(nowMs, sendIntervalMs, hurry);
    if (fields) requests.push(this.#inputRequest(fields, nowMs));
    const view = this.#view.take(nowMs, sendIntervalMs, hurry);
    if (view) requests.push({ message: { case: "view", value: view } });

    // An acknowledgement rides on any other message, and has its own only when the server needs one.
    const unacknowledged = this.#received - this.#acknowledged;
    if (unacknowledged > 0 && (requests.length > 0 || unacknowledged >= limits.acknowledgeEvery)) {
      this.#acknowledged = this.#received;
      requests.push({ ...requests.pop(), acknowledge: this.#received } as Request);
    }
    const inputDueMs = this.#hasSnapshot ? this.#input.dueMs : Number.POSITIVE_INFINITY;
    return Math.min(commandsDueMs, inputDueMs, this.#view.dueMs);
  }

  onEnd(cause: ConnectError): void {
    this.#typesCall?.abort();
    this.#commands.abandon(cause);
  }

  #inputRequest(input: JsonObject, nowMs: number): Request {
    const { clock, epoch } = this.session;
    const tick = clock.inputTickAt(nowMs);
    const kept = this.#presses.take(tick);
    const fields = { ...input, ...Object.fromEntries(kept.map((name) => [name, true])) };
    // A button that was kept down must be let go in a later tick.
    this.#input.isSent = kept.length === 0;
    // In sixteenths of a tick, so that an input that has not changed is seldom news.
    const lag = Math.floor(Math.max(tick - clock.shownTick, 0) * 16) / 16;
    const value = { tick: BigInt(tick), epoch, fields, viewLag: BigInt(lag * FIXED_ONE) };
    return { message: { case: "input", value } };
  }

  #receive(part: PlaySnapshot, nowMs: number): void {
    if (part.sequence <= this.#received || part.sequence > Number.MAX_SAFE_INTEGER) {
      throw dataLoss(`the server sent snapshot ${part.sequence} after ${this.#received}`);
    }
    this.#packed.add(part.packed);
    this.events.add(part.events);
    if (part.more) return;
    this.events.missed += Math.max(Number(part.missedEvents), 0);
    // Even one that cannot be decoded is acknowledged, or the window could close before the full state.
    this.#received = part.sequence;
    const update = this.#decode(Number(part.sequence));
    if (!update) return;

    if (this.session.enterEpoch(part.epoch)) {
      this.world.reset();
      this.#commands.forgetTicks();
      this.#input.isSent = false;
    }
    const { tick, paused } = update.snapshot;
    this.world.receive(this.#decoder.schema, update);
    this.session.clock.onSnapshot(tick, paused, nowMs);
    this.counts.snapshots++;
    this.counts.serverTick = tick;
    this.counts.appliedInputTick = Number(part.inputTick);
    this.#hasSnapshot = true;
    if (this.#hasTypes) this.session.join();
  }

  /** Undefined if it needs a snapshot that the decoder lacks. */
  #decode(sequence: number): Update | undefined {
    try {
      const update = this.#decoder.decode(sequence, this.#packed.take());
      this.#fullState = "not needed";
      return update;
    } catch (error) {
      if (ConnectError.from(error).code !== Code.NotFound) throw error;
      if (this.#fullState === "not needed") this.#fullState = "needed";
      return undefined;
    }
  }

  /** The stream's schema has neither the types of events nor the ids of the game's own prototypes. */
  async #learnTypes(): Promise<void> {
    this.#typesCall?.abort();
    this.#typesCall = new AbortController();
    const { signal } = this.#typesCall;
    try {
      const { worlds } = createServices({ ...this.#options, url: this.session.link.url });
      const schema = await worlds.getSchema({ name: `worlds/${this.#options.world}/schema` }, { signal });
      this.events.learn(schema);
      for (const { id } of schema.prototypes) this.world.prototypeIds.add(id);
      this.#hasTypes = true;
      if (this.#hasSnapshot) this.session.join();
    } catch (error) {
      // Once the client has some, they serve until the next Welcome.
      if (signal.aborted || this.#hasTypes) return;
      const { rawMessage, code } = ConnectError.from(error);
      this.session.end(new ConnectError(`GetSchema failed: ${rawMessage}`, code));
    }
  }
}
