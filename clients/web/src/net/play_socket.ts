// One Play stream over a WebSocket: docs/web-protocol.md.
import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { dataLoss, invalidArgument, unavailable } from "../errors.js";
import {
  PlayRequestSchema,
  type PlayResponse,
  PlayResponseSchema,
} from "../gen/tactus/v1/play_service_pb.js";

export type Request = MessageInitShape<typeof PlayRequestSchema>;

export const MAX_REQUEST_BYTES = 64 << 10;
/** With more than this on its way, the client keeps what it has to send, so that newer inputs replace older ones. */
const MAX_BUFFERED_BYTES = 256 << 10;
const CLOSE_TIMEOUT_MS = 1000;
/** Closing with this code gives the seat up. Any other holds it. */
const LEAVE = 1000;
const ABANDON = 4000;

export const encodeRequest = (request: Request): Uint8Array<ArrayBuffer> =>
  toBinary(PlayRequestSchema, create(PlayRequestSchema, request));

export interface SocketListener {
  onOpen(): void;
  onMessage(message: PlayResponse["message"], bytes: number): void;
  /** The last call. None comes after `leave` or `abandon`. */
  onEnd(cause: ConnectError): void;
}

function endingOf(text: string): ConnectError {
  try {
    const { code, message } = JSON.parse(text);
    if (code === 0) return unavailable("the server ended the stream");
    if (Number.isInteger(code) && code in Code && typeof message === "string")
      return new ConnectError(message, code);
  } catch {
    // Reported below.
  }
  return dataLoss("the server sent text that is not a status");
}

export class PlaySocket {
  readonly #socket: WebSocket;
  #listener: SocketListener | undefined;

  constructor(Socket: typeof WebSocket, base: string, token: string | undefined, listener: SocketListener) {
    // The platform's own error would quote the token.
    if (token && !/^[\w!#$%&'*+.^`|~-]+$/.test(token)) {
      throw invalidArgument("the token has a character that a WebSocket cannot carry");
    }
    const url = `${base.replace(/^http/, "ws")}/tactus.v1.PlayService/Play`;
    const socket = new Socket(url, token ? ["tactus.v1", `bearer.${token}`] : ["tactus.v1"]);
    this.#socket = socket;
    this.#listener = listener;
    let opened = false;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      opened = true;
      this.#listener?.onOpen();
    };
    socket.onmessage = ({ data }) => this.#receive(data);
    // A page is not told why a socket failed.
    socket.onclose = socket.onerror = () =>
      this.#end(
        unavailable(opened ? "the connection broke" : `${base} cannot be reached, or refuses this origin`),
      );
  }

  get canSend(): boolean {
    return this.#socket.readyState === this.#socket.OPEN && this.#socket.bufferedAmount <= MAX_BUFFERED_BYTES;
  }

  /** Gives its size. */
  send(request: Request): number {
    const bytes = encodeRequest(request);
    this.#socket.send(bytes);
    return bytes.length;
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

  #receive(data: string | ArrayBuffer): void {
    if (!this.#listener) return;
    if (typeof data === "string") {
      this.#end(endingOf(data));
      return;
    }
    let response: PlayResponse;
    try {
      response = fromBinary(PlayResponseSchema, new Uint8Array(data));
    } catch {
      this.#end(dataLoss("the server sent a message that is not a PlayResponse"));
      return;
    }
    this.#listener.onMessage(response.message, data.byteLength);
  }

  #end(cause: ConnectError): void {
    const listener = this.#listener;
    if (!listener) return;
    this.abandon();
    listener.onEnd(cause);
  }
}
