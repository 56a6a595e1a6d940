// Joins one client of the core to a WebSocket, tokens and timers. The core decides what is sent, and when to reconnect.
import { Code, ConnectError } from "@connectrpc/connect";
import { CONSTANTS, STRUCTS } from "../core/abi.js";
import type { Core } from "../core/core.js";
import { Handle } from "../core/handle.js";
import { loadCore } from "../core/module.js";
import { errorOf, invalidArgument } from "../errors.js";
import type { PlayLimits } from "../gen/tactus/v1/play_service_pb.js";
import { baseUrl, redirectOf, tokenOf } from "../server.js";
import { type Command, OpenCommands } from "./commands.js";
import type { ClientStats, ConnectOptions, Status } from "./options.js";
import { PlaySocket } from "./play_socket.js";
import { type PlayerId, readPlayer } from "./player_id.js";
import { type Count, Readings } from "./readings.js";

const { SOCKET, STATE } = CONSTANTS;
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** What one kind of client adds to a session. */
export interface Mode {
  /** Sets its options, before the session starts. */
  configure(handle: Handle): void;
  /** Makes the client's first update, if it can. False if that must wait for another message. */
  start(session: Session): boolean;
}

/** A call that can give the core something to send. */
type Send = (handle: Handle) => number;

const DEFAULT_TIMEOUT_MS = 30_000;
/** How a server ends its refusal of a client that has other rules. */
const OTHER_BUILD = "; build both from the same game";

const wasClosed = (): ConnectError => new ConnectError("the client was closed", Code.Canceled);

/** The status that ended a stream. The core reports text that is not one. */
function endingOf(text: string): ConnectError | undefined {
  try {
    const { code, message } = JSON.parse(text);
    return errorOf(code, message);
  } catch {
    return undefined;
  }
}

export class Session {
  /** Another takes its place when the server turns out to have another build of the game. */
  handle: Handle;
  readonly closed: Promise<ConnectError>;
  status: Status = "reconnecting";
  player: PlayerId | undefined;
  epoch = 0;
  tickRate = 0;
  resumeToken = "";

  readonly #options: ConnectOptions;
  readonly #mode: Mode;
  readonly #commands = new OpenCommands();
  readonly #readings = new Readings();
  /** The last call of each kind whose effect stands, for a new handle. */
  readonly #standing = new Map<string, Send>();
  /** The address of the server that was dialled last. */
  #dialled = "";
  #socket: PlaySocket | undefined;
  /** Rises when a stream is over. */
  #stream = 0;
  /** The token that no stream has used yet. The program may take longer over it than one attempt lasts. */
  #token: ReturnType<typeof tokenOf> | undefined;
  /** Tokens that were refused since the client was last connected. */
  #refusals: number;
  /** The token function has not yet answered the last refusal. */
  #tokenWasRefused: boolean;
  /** The core counts a stream when it breaks, and the package when it has been resumed. */
  #resumed = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #joined = false;
  /** A handle is `loading` from when it has ended until another has been made, which then `starts` its mode. */
  #stage: "starting" | "started" | "loading" = "starting";
  #onJoined = () => {};
  #onClosed: (cause: ConnectError) => void = () => {};
  #cause: ConnectError | undefined;
  #left = Promise.resolve();

  /** Resolves once the mode has started. */
  static async open(options: ConnectOptions, mode: Mode): Promise<Session> {
    const { signal, timeoutMs = DEFAULT_TIMEOUT_MS, token } = options;
    if (!(timeoutMs > 0)) throw invalidArgument("timeoutMs must be above 0");
    const late = new ConnectError(`no state came within ${timeoutMs} ms`, Code.DeadlineExceeded);
    const giveUp = new AbortController();
    const cancel = () => giveUp.abort(wasClosed());
    const timer = setTimeout(() => giveUp.abort(late), Math.min(timeoutMs, MAX_TIMEOUT_MS));
    const givenUp = new Promise<never>((_, reject) => {
      giveUp.signal.addEventListener("abort", () => reject(giveUp.signal.reason));
    });
    signal?.addEventListener("abort", cancel);
    if (signal?.aborted) cancel();
    try {
      const core = await Promise.race([givenUp, loadCore(options, giveUp.signal)]);
      // To the core, a token that is refused before the first state is final.
      return await new Session(core, options, mode, 0).#join(givenUp).catch((error: ConnectError) => {
        if (error.code !== Code.Unauthenticated || typeof token !== "function") throw error;
        return new Session(core, options, mode, 1).#join(givenUp);
      });
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
    }
  }

  private constructor(core: Core, options: ConnectOptions, mode: Mode, refusals: number) {
    this.#options = options;
    this.#mode = mode;
    this.#refusals = refusals;
    this.#tokenWasRefused = refusals > 0;
    this.closed = new Promise((resolve) => {
      this.#onClosed = resolve;
    });
    this.handle = this.#connect(core);
  }

  get #core(): Core {
    return this.handle.core;
  }

  #connect(core: Core): Handle {
    const [handle, options] = [new Handle(core), this.#options];
    handle.setText("WORLD", "world", options.world);
    handle.setText("RESUME_TOKEN", "resumeToken", this.resumeToken || options.resumeToken);
    handle.setInteger("PLAYER", "player", this.player ?? options.player);
    handle.setInteger("TEAM", "team", options.team);
    const reconnectMs = options.reconnect === false ? 0 : options.reconnectMs;
    handle.setInteger("RECONNECT_MS", "reconnectMs", reconnectMs && Math.min(reconnectMs, MAX_TIMEOUT_MS));
    // `open` keeps the time, since it counts the module's too.
    handle.setInteger("TIMEOUT_MS", "timeoutMs", MAX_TIMEOUT_MS);
    handle.setInteger("ALLOW_PLAIN_TEXT_TOKEN", "url", 1);
    this.#mode.configure(handle);
    core.check(core.api.connect_hosted(handle.id, core.text(baseUrl(options.url))));
    return handle;
  }

  get limits(): PlayLimits {
    return this.#readings.limits(this.handle);
  }

  /** Moves the core on, and then calls `read`. Undefined once the module has crashed. */
  update<News>(nowMs: number, read: () => News): News | undefined {
    if (!Number.isFinite(nowMs)) throw invalidArgument(`the time must be a finite number, not ${nowMs}`);
    if (this.#core.failure) return undefined;
    try {
      // An update that reports the end still brings what came before it.
      this.#core.api.update(this.handle.id, nowMs);
      const news = read();
      this.#pump();
      return news;
    } catch (error) {
      if (!this.#core.failure) throw error;
      this.#end(this.#core.failure);
      return undefined;
    }
  }

  /** It does nothing once the client has ended. A call of a `kind` stands until the next, on a new handle too. */
  send(call: Send, kind?: "input" | "view"): void {
    if (this.#cause) return;
    if (this.#stage === "started") this.#core.check(call(this.handle));
    if (kind) this.#standing.set(kind, call);
    this.#pump();
  }

  /** It settles as the command's outcome does. */
  command(type: string, call: Command["call"]): Promise<void> {
    return new Promise<void>((resolve, reject) => {
      if (this.#cause) throw this.#cause;
      const command = { type, call, resolve, reject };
      if (this.#stage === "started") this.#commands.give(this.handle, command, this.status === "connected");
      else this.#commands.hold(command);
      this.#pump();
    });
  }

  readonly close = (): Promise<void> => {
    this.#end(wasClosed());
    return this.#left;
  };

  stats<Name extends string>(counts: Record<Name, Count>): ClientStats & Record<Name, number> {
    return { ...this.#readings.stats(this.handle, counts), reconnects: this.#resumed };
  }

  async #join(givenUp: Promise<never>): Promise<Session> {
    const joined = new Promise<void>((resolve) => {
      this.#onJoined = resolve;
    });
    this.#core.onFailure.add(this.#end);
    this.#pump();
    await Promise.race([joined, this.closed, givenUp]).catch(this.#end);
    if (this.#cause) throw this.#cause;
    this.#options.signal?.addEventListener("abort", this.close);
    return this;
  }

  /** Tells the core of something that has happened to the socket, and acts on that. An error ends the client. */
  #tell(call: (client: number, nowMs: number) => void): void {
    try {
      call(this.handle.id, performance.now());
      this.#pump();
      if (this.#stage === "starting" && this.status === "connected" && this.#mode.start(this))
        this.#onStarted();
    } catch (error) {
      this.#end(ConnectError.from(error, Code.Internal));
    }
  }

  #onStarted(): void {
    this.#stage = "started";
    this.#joined = true;
    this.#onJoined();
    for (const call of this.#standing.values()) {
      try {
        call(this.handle);
      } catch {
        // The new build does not take this input, which the program will hear when it next sends one.
      }
    }
    this.#commands.resume(this.handle);
    this.#pump();
  }

  /** A server refuses the rules of any other build, so this goes on with the server's own module, if that differs. */
  async #reload(refusal: ConnectError): Promise<void> {
    const { timeoutMs = DEFAULT_TIMEOUT_MS } = this.#options;
    this.#stage = "loading";
    clearTimeout(this.#timer);
    this.#commands.suspend(refusal);
    this.#report("reconnecting", refusal);
    const late = AbortSignal.timeout(Math.min(Math.ceil(timeoutMs), MAX_TIMEOUT_MS));
    const core = await loadCore({ ...this.#options, url: this.#dialled }, late).catch(() => undefined);
    if (this.#cause) return;
    if (!core || core === this.#core) return this.#end(refusal);
    this.#tell(() => {
      const handle = this.#connect(core);
      this.#core.onFailure.delete(this.#end);
      this.handle = handle;
      core.onFailure.add(this.#end);
      this.#stage = "starting";
    });
  }

  /** Does what the core asks for, and sets a timer for the next time. */
  #pump(): void {
    if (this.#cause || this.#stage === "loading") return;
    const waitMs = this.#driveSocket(false);
    // A timer that is set from a message escapes the worst of a hidden page's throttling.
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#tell(() => {}), Math.min(Math.ceil(waitMs), MAX_TIMEOUT_MS));
    this.#commands.settle(this.handle);
    this.#readStatus();
  }

  /** Gives the milliseconds until the core has more to do. With `hurry`, nothing waits for room. */
  #driveSocket(hurry: boolean): number {
    const core = this.#core;
    const { memory, out } = core;
    const action = STRUCTS.socket_action;
    for (;;) {
      const canSend = this.#socket?.isOpen && (hurry || this.#socket.hasRoom);
      core.check(core.api.socket_next(this.handle.id, performance.now(), canSend ? 1 : 0, out));
      switch (memory.int32(out + action.kind)) {
        case SOCKET.OPEN:
          void this.#dial(memory.text(out + action.url));
          break;
        case SOCKET.SEND:
          this.#socket?.send(memory.copy(out + action.bytes, out + action.size));
          break;
        case SOCKET.LEAVE:
          this.#left = this.#takeSocket()?.leave() ?? this.#left;
          break;
        case SOCKET.ABANDON:
          this.#takeSocket()?.abandon();
          break;
        default:
          return memory.double(out + action.wait_ms);
      }
    }
  }

  async #dial(url: string): Promise<void> {
    const core = this.#core;
    const stream = this.#stream;
    this.#dialled = new URL("..", url).href.replace(/^ws/, "http");
    try {
      // The program's function may call the client, so it runs after the core has been driven.
      await Promise.resolve();
      this.#token ??= tokenOf(this.#options, this.#tokenWasRefused);
      const token = await this.#token;
      if (stream !== this.#stream) return;
      this.#token = undefined;
      this.#tokenWasRefused = false;
      this.#socket = new PlaySocket(this.#options.WebSocket ?? WebSocket, url, token, {
        onOpen: () => this.#tell(() => {}),
        onMessage: (bytes) =>
          this.#tell((client, now) => core.api.socket_receive(client, now, core.bytes(bytes), bytes.length)),
        onText: (text) => this.#endStream(endingOf(text), text),
        onBreak: (cause) => this.#endStream(cause),
      });
    } catch (error) {
      if (stream !== this.#stream) return;
      this.#token = undefined;
      this.#endStream(ConnectError.from(error));
    }
  }

  /** The stream is over, with the server's `text` or else by accident. */
  #endStream(cause: ConnectError | undefined, text?: string): void {
    const core = this.#core;
    this.#takeSocket();
    this.#tell((client, now) => {
      if (cause?.code === Code.Unauthenticated) {
        // The core would go on asking for another token, and none will come.
        if (typeof this.#options.token !== "function" || ++this.#refusals > 1) throw cause;
        this.#tokenWasRefused = true;
      }
      const owner = cause && redirectOf(this.#options, cause);
      if (owner) core.check(core.api.add_server(client, core.text(owner.address), core.text(owner.base)));
      if (text !== undefined) core.api.socket_receive_text(client, now, core.text(text));
      else if (cause) core.api.socket_end(client, now, cause.code, core.text(cause.rawMessage));
    });
  }

  #takeSocket(): PlaySocket | undefined {
    const socket = this.#socket;
    this.#socket = undefined;
    this.#stream++;
    return socket;
  }

  #readStatus(): void {
    const core = this.#core;
    const { memory, out } = core;
    const { status } = STRUCTS;
    core.check(core.api.get_status(this.handle.id, out));
    const state = memory.int32(out + status.state);
    this.player = readPlayer(memory, out + status.player);
    // A handle has neither before its first Welcome.
    this.epoch = memory.int64(out + status.epoch) || this.epoch;
    this.tickRate = memory.int32(out + status.tick_rate) || this.tickRate;
    this.resumeToken ||= memory.text(out + status.resume_token);
    const cause = () => errorOf(memory.int32(out + status.code), memory.text(out + status.message));
    if (state === STATE.ENDED) {
      const ending = cause();
      if (ending.rawMessage.endsWith(OTHER_BUILD)) void this.#reload(ending);
      else this.#end(ending);
    } else if (state === STATE.CONNECTED) {
      this.#refusals = 0;
      this.#commands.onConnected();
      this.#report("connected");
    } else if (this.status === "connected") {
      this.#report("reconnecting", cause());
    }
  }

  readonly #end = (cause: ConnectError): void => {
    if (this.#cause) return;
    this.#cause = cause;
    clearTimeout(this.#timer);
    this.#core.onFailure.delete(this.#end);
    this.#options.signal?.removeEventListener("abort", this.close);
    try {
      this.#core.api.leave(this.handle.id);
      this.#driveSocket(true);
    } catch {
      // The module has crashed. The seat is held, so another client can resume it.
    }
    this.#takeSocket()?.abandon();
    this.#commands.end(cause);
    this.#onClosed(cause);
    this.#report("closed", cause);
  };

  #report(status: Status, cause?: ConnectError): void {
    if (this.status === status) return;
    this.status = status;
    if (!this.#joined) return;
    if (status === "connected") this.#resumed++;
    // Later, so that the listener can call the client, and an error of its own does not end it.
    queueMicrotask(() => this.#options.onStatus?.(status, cause));
  }
}
