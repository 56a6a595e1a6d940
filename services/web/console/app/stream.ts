import { Code, ConnectError, type ConnectOptions, GhostClient, SimulationClient } from "@tactus/client";
import { useEffect, useState } from "preact/hooks";
import { codeOf, messageOf } from "./errors.ts";
import { sleep } from "./retries.ts";
import type { Mode } from "./route.ts";
import { Seat, SeatLost } from "./seat.ts";
import { type Session, useSession } from "./session.ts";

const RETRY_MS = 1500;

export type Client = GhostClient | SimulationClient;

function retryDelayMs(code: Code | undefined): number {
  // Two tabs that wanted one seat must not keep in step.
  if (code === Code.AlreadyExists) return Math.random() * RETRY_MS;
  // These seldom pass.
  return code === Code.FailedPrecondition || code === Code.PermissionDenied ? 10 * RETRY_MS : RETRY_MS;
}

const modes = new WeakMap<Client, Mode>();

export function modeOf(client: Client): Mode {
  return modes.get(client) ?? "ghost";
}

/**
 * Whether a world has rigid bodies or characters. These push each other, which only a client that runs them all can
 * foresee, so such a world is best played in rollback mode.
 */
async function hasPhysics({ api }: Session, world: string): Promise<boolean> {
  const { prototypes } = await api.worlds.getSchema({ name: `worlds/${world}` }, { timeoutMs: 15_000 });
  const isPhysical = (component: string) => /^(tactus\.)?(RigidBody|Character)$/.test(component);
  return prototypes.some(({ components }) => Object.keys(components).some(isPhysical));
}

/** Whether the scene, the game or the token rules a mode out, so that another may do. */
function refusesMode(error: unknown, mode: Mode): boolean {
  const message = messageOf(error);
  return (
    message === `this world does not allow ${mode} clients` ||
    message.endsWith(`so it admits no ${mode} clients`) ||
    message.startsWith(`a ${mode} client gets the whole world`)
  );
}

/** In the `first` mode, or else in the one that suits best of those that the world allows. */
async function connect(options: ConnectOptions, first: Mode): Promise<Client> {
  const playing = options.player !== undefined;
  const others: Mode[] = playing ? ["ghost", "rollback", "lockstep"] : ["ghost", "lockstep", "rollback"];
  const shared = { ...options, predictedNews: playing };
  for (const mode of new Set([first, ...others])) {
    try {
      const client = await (mode === "ghost"
        ? GhostClient.connect(shared)
        : SimulationClient.connect({ ...shared, mode }));
      modes.set(client, mode);
      return client;
    } catch (error) {
      if (!refusesMode(error, mode)) throw error;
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
  /** The one to try first. */
  mode?: Mode;
  /** A change to it starts again. */
  attempt?: number;
}

/** Keeps a client connected to a world, through restarts of the server too. */
export function useStream(id: string, { enabled, seated, mode, attempt }: StreamOptions): Stream {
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
      const claim = await seat?.choose();
      const first = mode ?? (seated && (await hasPhysics(session, id)) ? "rollback" : "ghost");
      const client = await connect(
        {
          ...session.server,
          ...claim,
          world: id,
          signal,
          onStatus: (status, error) =>
            status !== "closed" && report({ connected: status === "connected", error }),
        },
        first,
      );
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
  }, [id, enabled, seated, mode, attempt, session]);
  return stream;
}
