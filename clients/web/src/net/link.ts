import { Code, ConnectError } from "@connectrpc/connect";
import { unavailable } from "../errors.js";
import type { PlayResponse } from "../gen/tactus/v1/play_service_pb.js";
import { baseUrl, MAX_REDIRECTS, redirectOf, tokenOf } from "../server.js";
import type { ConnectOptions } from "./options.js";
import { PlaySocket, type Request } from "./play_socket.js";

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;
/** How long an attempt to resume waits for its Welcome. */
const ATTEMPT_TIMEOUT_MS = 10_000;

/** The stream broke, as against the server refusing the client. */
const ACCIDENTS = [Code.Unavailable, Code.DeadlineExceeded, Code.Canceled, Code.Internal, Code.Unknown];

export interface LinkListener {
  /** A stream is open, and wants a Hello. */
  onOpen(): void;
  onMessage(message: PlayResponse["message"]): void;
  /** Another stream will follow. */
  onBreak(cause: ConnectError): void;
  /** None will. */
  onEnd(cause: ConnectError): void;
}

/** Carries a client's messages over one stream after another. */
export class Link {
  /** Of the server that it is talking to. */
  url: string;
  bytesReceived = 0;
  bytesSent = 0;
  readonly #options: ConnectOptions;
  readonly #listener: LinkListener;
  readonly #home: string;
  /** The last server that was said to have the world. */
  #owner: string;
  #socket: PlaySocket | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Rises when an attempt is over, so that a token that comes late for it is not used. */
  #attempt = 0;
  /** Undefined until the first Welcome. */
  #holdSeatMs: number | undefined;
  // Since the last Welcome.
  #lostAt: number | undefined;
  #pauseMs = FIRST_PAUSE_MS;
  #redirects = 0;
  #refusals = 0;

  constructor(options: ConnectOptions, listener: LinkListener) {
    this.#options = options;
    this.#listener = listener;
    this.url = this.#home = this.#owner = baseUrl(options.url);
  }

  get canSend(): boolean {
    return this.#socket?.canSend ?? false;
  }

  send(request: Request): void {
    this.bytesSent += this.#socket?.send(request) ?? 0;
  }

  async dial(tokenWasRefused = false): Promise<void> {
    const attempt = this.#attempt;
    if (this.#holdSeatMs !== undefined) {
      this.#timer = setTimeout(
        () => this.drop(unavailable("the server does not answer")),
        ATTEMPT_TIMEOUT_MS,
      );
    }
    try {
      const token = await tokenOf(this.#options, tokenWasRefused);
      if (attempt !== this.#attempt) return;
      this.#socket = new PlaySocket(this.#options.WebSocket ?? WebSocket, this.url, token, {
        onOpen: () => this.#listener.onOpen(),
        onMessage: (message, bytes) => {
          this.bytesReceived += bytes;
          this.#listener.onMessage(message);
        },
        onEnd: (cause) => this.drop(cause),
      });
    } catch (error) {
      if (attempt === this.#attempt) this.drop(ConnectError.from(error));
    }
  }

  /** The server has taken the client in. */
  welcomed(holdSeatMs: number): void {
    clearTimeout(this.#timer);
    this.#holdSeatMs = holdSeatMs;
    this.#lostAt = undefined;
    this.#pauseMs = FIRST_PAUSE_MS;
    this.#redirects = this.#refusals = 0;
  }

  /** Gives this stream up, and opens another if that could help. */
  drop(cause: ConnectError): void {
    this.#takeSocket()?.abandon();
    let elsewhere: string | undefined;
    try {
      elsewhere = redirectOf(this.#options, cause);
    } catch (error) {
      this.#listener.onEnd(ConnectError.from(error));
      return;
    }
    const refused = cause.code === Code.Unauthenticated;
    if (!this.#triesAgain(cause, elsewhere !== undefined)) {
      this.#listener.onEnd(cause);
      return;
    }
    // When the owner fails, the first address knows who has taken over.
    this.#owner = elsewhere ?? this.#owner;
    if (!refused) this.url = elsewhere !== undefined || this.url === this.#home ? this.#owner : this.#home;
    // The clients of a server that restarts must not all come back at once.
    this.#timer = setTimeout(() => this.dial(refused), this.#pauseMs * (0.5 + Math.random() / 2));
    this.#pauseMs = Math.min(2 * this.#pauseMs, LONGEST_PAUSE_MS);
    this.#listener.onBreak(cause);
  }

  /** Gives the seat up, and opens no other stream. */
  async leave(): Promise<void> {
    await this.#takeSocket()?.leave();
  }

  #triesAgain(cause: ConnectError, redirected: boolean): boolean {
    const { token, reconnect = true } = this.#options;
    const renews =
      cause.code === Code.Unauthenticated && typeof token === "function" && ++this.#refusals === 1;
    if (this.#holdSeatMs === undefined) return renews || (redirected && ++this.#redirects <= MAX_REDIRECTS);
    this.#lostAt ??= performance.now();
    const inTime = performance.now() - this.#lostAt < this.#holdSeatMs;
    return reconnect && inTime && (renews || ACCIDENTS.includes(cause.code));
  }

  #takeSocket(): PlaySocket | undefined {
    const socket = this.#socket;
    this.#socket = undefined;
    this.#attempt++;
    clearTimeout(this.#timer);
    return socket;
  }
}
