import { Code, GhostClient } from "@tactus/client";
import { useEffect, useState } from "preact/hooks";
import { useLatest } from "../ui/hooks.ts";
import { codeOf } from "./errors.ts";
import { sleep } from "./retries.ts";
import { useSession } from "./session.ts";

const RETRY_MS = 1500;

function retryDelayMs(code: Code | undefined): number {
  // Two tabs that wanted one seat must not keep in step.
  if (code === Code.AlreadyExists) return Math.random() * RETRY_MS;
  // These seldom pass.
  return code === Code.FailedPrecondition || code === Code.PermissionDenied ? 10 * RETRY_MS : RETRY_MS;
}

export interface Stream {
  /** The last that connected. Once that has closed, it still has its last picture. */
  client?: GhostClient;
  connected: boolean;
  /** Why it is not. */
  error?: unknown;
}

interface StreamOptions {
  enabled: boolean;
  /** Chooses a seat, for each attempt. Without it the stream only watches, unless its token is a player's. */
  seat?: () => Promise<number | undefined>;
}

/** Keeps a ghost client connected to a world, through restarts of the server too. */
export function useStream(id: string, { enabled, seat }: StreamOptions): Stream {
  const { server } = useSession();
  const [stream, setStream] = useState<Stream>({ connected: false });
  const chooseSeat = useLatest(seat);
  useEffect(() => {
    if (!enabled) return;
    const abort = new AbortController();
    const { signal } = abort;
    let client: GhostClient | undefined;
    const report = (change: Partial<Stream>) =>
      signal.aborted || setStream((last) => ({ ...last, ...change }));

    const attend = async () => {
      client = await GhostClient.connect({
        ...server,
        world: id,
        player: await chooseSeat.current?.(),
        ownGhosts: "newest",
        signal,
        onStatus: (status, error) => report({ connected: status === "connected", error }),
      });
      report({ client, connected: true, error: undefined });
      throw await client.closed;
    };
    const keepAttending = async () => {
      while (!signal.aborted) {
        const error = await attend().catch((cause: unknown) => cause);
        client = undefined;
        report({ connected: false, error });
        await sleep(retryDelayMs(codeOf(error)));
      }
    };
    void keepAttending();
    // A stream that only breaks has its seat held, and its fighter would stand there.
    addEventListener("pagehide", () => void client?.close(), { signal });
    return () => {
      abort.abort();
      setStream({ connected: false });
    };
  }, [id, enabled, server]);
  return stream;
}
