import type { ConnectError } from "@connectrpc/connect";
import type { ServerOptions } from "../server.js";
import type { PlayerId } from "./player_id.js";

export type Status = "connected" | "reconnecting" | "closed";

export interface ConnectOptions extends ServerOptions {
  /** Its name, without `worlds/`. */
  world: string;
  /** The seat to take. Leave it out for a spectator, or for the seat of a player's token. */
  player?: PlayerId | undefined;
  team?: number | bigint | undefined;
  /** An earlier client's `resumeToken`, to get its seat back. The default is made at random. */
  resumeToken?: string | undefined;
  /** Whether to resume a broken stream. The default is true. */
  reconnect?: boolean | undefined;
  /** How long it tries to. The default is 300,000. */
  reconnectMs?: number | undefined;
  /** How long `connect` waits for the game's module and the world's state. The default is 30,000. */
  timeoutMs?: number | undefined;
  /** Cancels `connect`, or closes the client. */
  signal?: AbortSignal | undefined;
  /** Hears of each change once `connect` has resolved. `cause` says why the client is not connected. */
  onStatus?: ((status: Status, cause?: ConnectError) => void) | undefined;
  /** In place of the global one. */
  WebSocket?: typeof globalThis.WebSocket | undefined;
}

export interface ClientStats {
  /** Smoothed. 0 before the first measure. */
  roundTripMs: number;
  /** The mean difference between the travel times of one snapshot or tick and the next. */
  jitterMs: number;
  /** How far what is shown is behind a snapshot or a tick that has just come without delay. */
  interpolationDelayMs: number;
  /** Of messages, without the transport's framing. */
  bytesReceived: number;
  bytesSent: number;
  /** Streams that were resumed. */
  reconnects: number;
}
