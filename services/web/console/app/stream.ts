import { Code, ConnectError, type ConnectOptions, GhostClient, SimulationClient } from "@tactus/client";
import { useEffect, useState } from "preact/hooks";
import { codeOf, messageOf } from "./errors.ts";
import { sleep } from "./retries.ts";
import { Seat, SeatLost } from "./seat.ts";
import { useSession } from "./session.ts";

const RETRY_MS = 1500;

export type Client = GhostClient | SimulationClient;

function retryDelayMs(code: Code | undefined): number {
  // Two tabs that wanted one seat must not keep in step.
  if (code === Code.AlreadyExists) return Math.random() * RETRY_MS;
  // These seldom pass.
  return code === Code.FailedPrecondition || code === Code.PermissionDenied ? 10 * RETRY_MS : RETRY_MS;
}

/** As a ghost client, or else in the mode that suits best of those that the world allows. */
async function connect(options: ConnectOptions): Promise<Client> {
  const playing = options.player !== undefined;
  const modes = playing
    ? (["ghost", "rollback", "lockstep"] as const)
    : (["ghost", "lockstep", "rollback"] as const);
  const shared = { ...options, predictedNews: playing };
  for (const mode of modes) {
    try {
      return await (mode === "ghost"
        ? GhostClient.connect(shared)
        : SimulationClient.connect({ ...shared, mode }));
    } catch (error) {
      if (messageOf(error) !== `this world does not allow ${mode} clients`) throw error;
    }
  }
  throw new ConnectError(
    "this world allows only relay clients, so its rules run in their programs and the server has no picture of it",
    Code.FailedPrecondition,
  );
}

export interface Stream {
  /** The last that connected. Once that has closed, it still has its last picture. */
  client?: Client;
  connected: boolean;
  /** Why it is not. After a SeatLost it tries no more. */
  error?: unknown;
}

interface StreamOptions {
  enabled: boolean;
  /** Takes a seat, and keeps it. Without this the stream only watches, unless its token is a player's. */
  seated?: boolean;
  /** A change to it starts again. */
  attempt?: number;
}

/** Keeps a client connected to a world, through restarts of the server too. */
export function useStream(id: string, { enabled, seated, attempt }: StreamOptions): Stream {
  const session = useSession();
  const [stream, setStream] = useState<Stream>({ connected: false });
  useEffect(() => {
    if (!enabled) return;
    const abort = new AbortController();
    const { signal } = abort;
    const seat = seated ? new Seat(session, id, signal) : undefined;
    const report = (change: Partial<Stream>) =>
      signal.aborted || setStream((last) => ({ ...last, ...change }));

    const attend = async () => {
      const client = await connect({
        ...session.server,
        ...(await seat?.choose()),
        world: id,
        signal,
        onStatus: (status, error) =>
          status !== "closed" && report({ connected: status === "connected", error }),
      });
      if (!signal.aborted) seat?.take(client);
      report({ client, connected: true, error: undefined });
      throw await client.closed;
    };
    const keepAttending = async () => {
      while (!signal.aborted) {
        const error = await attend().catch((cause: unknown) => seat?.explain(cause) ?? cause);
        report({ connected: false, error });
        if (error instanceof SeatLost) return;
        await sleep(retryDelayMs(codeOf(error)));
      }
    };
    void keepAttending();
    return () => {
      abort.abort();
      setStream({ connected: false });
    };
  }, [id, enabled, seated, attempt, session]);
  return stream;
}
