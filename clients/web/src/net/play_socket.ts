// One Play stream over a WebSocket: docs/web-protocol.md.
import type { ConnectError } from "@connectrpc/connect";
import { invalidArgument, unavailable } from "../errors.js";

/** With more than this on its way, the client keeps what it has to send, so that newer inputs replace older ones. */
const MAX_BUFFERED_BYTES = 256 << 10;
const CLOSE_TIMEOUT_MS = 1000;
/** Closing with this code gives the seat up. Any other holds it. */
const LEAVE = 1000;
const ABANDON = 4000;

/** None is called after `onText`, `onBreak`, `leave` or `abandon`. */
export interface SocketListener {
  onOpen(): void;
  onMessage(bytes: Uint8Array): void;
  /** The server has ended the stream with this status. */
  onText(text: string): void;
  onBreak(cause: ConnectError): void;
}

export class PlaySocket {
  readonly #socket: WebSocket;
  #listener: SocketListener | undefined;

  constructor(Socket: typeof WebSocket, url: string, token: string | undefined, listener: SocketListener) {
    // The platform's own error would quote the token.
    if (token && !/^[\w!#$%&'*+.^`|~-]+$/.test(token)) {
      throw invalidArgument("the token has a character that a WebSocket cannot carry");
    }
    const socket = new Socket(url, token ? ["tactus.v1", `bearer.${token}`] : ["tactus.v1"]);
    this.#socket = socket;
    this.#listener = listener;
    let opened = false;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      opened = true;
      this.#listener?.onOpen();
    };
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") this.#end()?.onText(data);
      else this.#listener?.onMessage(new Uint8Array(data));
    };
    // A page is not told why a socket failed.
    socket.onclose = socket.onerror = () =>
      this.#end()?.onBreak(
        unavailable(opened ? "the connection broke" : `${url} cannot be reached, or refuses this origin`),
      );
  }

  get isOpen(): boolean {
    return this.#socket.readyState === this.#socket.OPEN;
  }

  get hasRoom(): boolean {
    return this.#socket.bufferedAmount <= MAX_BUFFERED_BYTES;
  }

  send(bytes: Uint8Array<ArrayBuffer>): void {
    this.#socket.send(bytes);
  }

  /** Gives the seat up. It resolves once the server has answered, or after a second. */
  leave(): Promise<void> {
    this.#listener = undefined;
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, CLOSE_TIMEOUT_MS);
      this.#socket.onclose = this.#socket.onerror = () => resolve(clearTimeout(timer));
      this.#socket.close(LEAVE);
    });
  }

  /** The server holds the seat. */
  abandon(): void {
    this.#listener = undefined;
    this.#socket.close(ABANDON);
  }

  /** Gives the listener, if it has not heard the last. */
  #end(): SocketListener | undefined {
    const listener = this.#listener;
    if (listener) this.abandon();
    return listener;
  }
}
