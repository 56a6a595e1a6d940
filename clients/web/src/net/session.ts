// What ghost and relay clients share: the Hello and the Welcome, pings, the clock, and when to send.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { dataLoss, failedPrecondition, invalidArgument, unavailable } from "../errors.js";
import type {
  HelloSchema,
  PlayLimits,
  PlayResponse,
  Pong,
  Welcome,
} from "../gen/tactus/v1/play_service_pb.js";
import { isTickRate } from "../schema/ghost_schema.js";
import { ClientClock } from "./clock.js";
import { Link } from "./link.js";
import type { ClientStats, ConnectOptions, Status } from "./options.js";
import { checkedTick, Parts } from "./parts.js";
import type { Request } from "./play_socket.js";
import { checkedId, type PlayerId, playerIdOf } from "./player_id.js";

const PING_INTERVAL_MS = 500;
/** Counted, not timed, so that a page that was frozen does not blame the server. */
const MAX_UNANSWERED_PINGS = 10;
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export type HelloFields = Exclude<MessageInitShape<typeof HelloSchema>, { $typeName: string }>;

/** One kind of client. An error that a method throws ends the client. */
export interface Mode {
  /** Starts a stream, and gives the mode's part of its Hello. */
  hello(): HelloFields;
  onWelcome(welcome: Welcome): void;
  onMessage(message: PlayResponse["message"], nowMs: number): void;
  /** Adds what it has to send to `requests`. Gives when it will have more, if it knows. With `hurry`, nothing waits. */
  addOutgoing(requests: Request[], nowMs: number, hurry: boolean): number;
  onEnd(cause: ConnectError): void;
}

export function wholeNumber(name: string, value: number): bigint {
  if (!Number.isSafeInteger(value) || value < 0)
    throw invalidArgument(`${name} must be a whole number, not ${value}`);
  return BigInt(value);
}

export class Session {
  readonly link: Link;
  readonly closed: Promise<ConnectError>;
  status: Status = "reconnecting";
  // All are set by the first Welcome.
  clock!: ClientClock;
  limits!: PlayLimits;
  player: PlayerId | undefined;
  epoch = 0n;

  readonly #options: ConnectOptions;
  readonly #mode: Mode;
  readonly #hello: HelloFields;
  readonly #schema = new Parts();
  #welcomed = false;
  #streams = 0;
  #joined = false;
  #onJoined = () => {};
  #onClosed: (cause: ConnectError) => void = () => {};
  #cause: ConnectError | undefined;
  #left = Promise.resolve();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #nextPingMs = 0;
  #unansweredPings = 0;

  constructor(options: ConnectOptions, mode: Mode) {
    const { world, player, team, reconnect = true } = options;
    this.#options = options;
    this.#mode = mode;
    this.#hello = {
      world: `worlds/${world}`,
      player: player === undefined ? undefined : checkedId("player", player),
      team: team === undefined ? undefined : checkedId("team", team),
      resumeToken: crypto.getRandomValues(new Uint8Array(reconnect ? 16 : 0)),
    };
    this.closed = new Promise((resolve) => {
      this.#onClosed = resolve;
    });
    this.link = new Link(options, {
      onOpen: () => this.#open(),
      onMessage: (message) => this.#receive(message),
      onBreak: (cause) => this.#break(cause),
      onEnd: (cause) => this.end(cause),
    });
  }

  /** The least time between two inputs, or two views: each gets a third of the rate. */
  get sendIntervalMs(): number {
    return Math.max(500 / this.clock.tickRate, 3000 / Math.max(this.limits.maxMessagesPerSecond, 1));
  }

  /** Resolves once the mode has called `join`. */
  async start(): Promise<void> {
    const { signal, timeoutMs = 30_000 } = this.#options;
    if (!(timeoutMs > 0)) throw invalidArgument("timeoutMs must be above 0");
    const late = () =>
      this.end(new ConnectError(`no state came within ${timeoutMs} ms`, Code.DeadlineExceeded));
    const timer = setTimeout(late, Math.min(timeoutMs, MAX_TIMEOUT_MS));
    const joined = new Promise<void>((resolve) => {
      this.#onJoined = resolve;
    });
    signal?.addEventListener("abort", this.close);
    if (signal?.aborted) void this.close();
    else void this.link.dial();
    await Promise.race([joined, this.closed]);
    clearTimeout(timer);
    if (this.#cause) throw this.#cause;
    this.#joined = true;
  }

  /** The mode has the world's state. */
  join(): void {
    this.#onJoined();
  }

  /** Whether it is another than the last. */
  enterEpoch(epoch: bigint): boolean {
    if (this.epoch === epoch) return false;
    this.epoch = epoch;
    this.clock.reset();
    return true;
  }

  checkPlayer(what: string): void {
    if (this.player === undefined) throw failedPrecondition(`a spectator cannot send ${what}`);
  }

  /** Sends what is due, and sets a timer for the rest. */
  flush(hurry = false): void {
    if (!this.#welcomed) return;
    const now = performance.now();
    const requests: Request[] = [];
    if (now >= this.#nextPingMs) {
      if (++this.#unansweredPings > MAX_UNANSWERED_PINGS && this.#options.reconnect !== false) {
        this.link.drop(unavailable("the server does not answer"));
        return;
      }
      this.#nextPingMs = now + PING_INTERVAL_MS;
      requests.push({ message: { case: "ping", value: { clientTime: BigInt(Math.floor(now * 1000)) } } });
    }
    let next = now + this.sendIntervalMs;
    if (this.link.canSend || hurry) {
      next = this.#mode.addOutgoing(requests, now, hurry);
      for (const request of requests) this.link.send(request);
    }
    // A timer that is set from a message escapes the worst of a hidden page's throttling.
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), Math.ceil(Math.min(next, this.#nextPingMs) - now));
  }

  readonly close = (): Promise<void> => {
    this.flush(true);
    this.end(new ConnectError("the client was closed", Code.Canceled));
    return this.#left;
  };

  end(cause: ConnectError): void {
    if (this.#cause) return;
    this.#cause = cause;
    this.#welcomed = false;
    clearTimeout(this.#timer);
    this.#options.signal?.removeEventListener("abort", this.close);
    this.#left = this.link.leave();
    this.#mode.onEnd(cause);
    this.#onClosed(cause);
    this.#report("closed", cause);
  }

  stats(): ClientStats {
    return {
      roundTripMs: this.clock.roundTripMs ?? 0,
      jitterMs: this.clock.jitterMs,
      interpolationDelayMs: this.clock.delayMs,
      bytesReceived: this.link.bytesReceived,
      bytesSent: this.link.bytesSent,
      reconnects: this.#streams - 1,
    };
  }

  #open(): void {
    this.#schema.take();
    const hello = { ...this.#hello, resuming: this.#streams > 0, ...this.#mode.hello() };
    this.link.send({ message: { case: "hello", value: hello } });
  }

  #break(cause: ConnectError): void {
    this.#welcomed = false;
    clearTimeout(this.#timer);
    this.#report("reconnecting", cause);
  }

  #receive(message: PlayResponse["message"]): void {
    this.#unansweredPings = 0;
    try {
      if (message.case === "welcome") this.#greet(message.value);
      else if (!this.#welcomed) throw dataLoss("the server did not start with a Welcome");
      else if (message.case === "pong") this.#timePong(message.value);
      // A newer server can have more to say.
      else if (message.case !== undefined) this.#mode.onMessage(message, performance.now());
      this.flush();
    } catch (error) {
      this.end(ConnectError.from(error, Code.Internal));
    }
  }

  #greet(welcome: Welcome): void {
    this.#schema.add(welcome.schema);
    if (welcome.more) return;
    const { tickRate, limits, player } = welcome;
    if (!isTickRate(tickRate)) throw dataLoss(`the server sent the tick rate ${tickRate}`);
    if (!limits) throw dataLoss("the server sent no limits");
    if (this.clock?.tickRate !== tickRate) this.clock = new ClientClock(tickRate);
    this.limits = limits;
    this.player = player === undefined ? undefined : playerIdOf(player);
    this.#mode.onWelcome({ ...welcome, schema: this.#schema.take() });
    if (this.#welcomed) return;
    this.#welcomed = true;
    this.#streams++;
    this.#nextPingMs = 0;
    this.link.welcomed(limits.holdSeatMs);
    this.#report("connected");
  }

  #timePong({ clientTime, epoch, tick, tickFraction, paused }: Pong): void {
    const fraction = Math.min(tickFraction / 65_536, 1);
    const sample = { sentMs: Number(clientTime) / 1000, tick: checkedTick(tick), fraction, paused };
    if (epoch === this.epoch) this.clock.onPong(sample, performance.now());
  }

  #report(status: Status, cause?: ConnectError): void {
    if (this.status === status) return;
    this.status = status;
    // Later, so that the listener can call the client, and an error of its own does not end it.
    if (this.#joined) queueMicrotask(() => this.#options.onStatus?.(status, cause));
  }
}
