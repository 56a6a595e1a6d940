import type { ConnectError } from "@connectrpc/connect";
import type { PlayLimits } from "../gen/tactus/v1/play_service_pb.js";
import type { Status } from "./options.js";
import type { PlayerId } from "./player_id.js";
import type { Session } from "./session.js";

/** A client of one world. It keeps its stream alive and resumes it by itself, until it is closed. */
export abstract class PlayClient<Id extends PlayerId = number> {
  readonly #session: Session;

  /** @internal */
  constructor(session: Session) {
    this.#session = session;
  }

  get status(): Status {
    return this.#session.status;
  }

  /** Resolves to why the client ended: Canceled after `close`. It never rejects. */
  get closed(): Promise<ConnectError> {
    return this.#session.closed;
  }

  /** Its seat. Undefined for a spectator. */
  get player(): Id | undefined {
    return this.#session.player as Id | undefined;
  }

  /** The world's. It rises when history is rewritten, as by a restore. */
  get epoch(): number {
    return this.#session.epoch;
  }

  /** A secret that gets the seat back. Keep it in `sessionStorage`, and give it to `connect` after a reload. */
  get resumeToken(): string {
    return this.#session.resumeToken;
  }

  get limits(): PlayLimits {
    return this.#session.limits;
  }

  /** Sends what is waiting, and gives the seat up. It resolves once the server has answered, or after a second. */
  close(): Promise<void> {
    return this.#session.close();
  }
}
