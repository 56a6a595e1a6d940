import { GhostWorld } from "@tactus/client";
import { useEffect, useState } from "preact/hooks";
import { useSession } from "../app/session.ts";

export interface Past {
  tick: number;
  world?: GhostWorld;
  hash?: string;
  entityCount?: bigint;
  error?: unknown;
}

/**
 * A world as it was. The server replays its journal for each answer, so only one call is made at a time: until it
 * is answered the result is of an earlier choice, and choices in between are skipped.
 */
export function usePast(id: string, tick: number | undefined): Past | undefined {
  const { api } = useSession();
  const [past, setPast] = useState<Past>();
  const [busy, setBusy] = useState(false);
  useEffect(() => {
    if (busy || tick === past?.tick) return;
    if (tick === undefined) return setPast(undefined);
    setBusy(true);
    const name = `worlds/${id}`;
    Promise.all([api.worlds.getPastSnapshot({ name, tick: BigInt(tick) }), api.worlds.getSchema({ name })])
      .then(([{ schema, packed, hash, entityCount }, types]) =>
        setPast({ tick, hash, entityCount, world: GhostWorld.fromSnapshot(schema, packed, types) }),
      )
      .catch((error: unknown) => setPast({ tick, error }))
      .finally(() => setBusy(false));
  }, [api, id, tick, busy, past]);
  return tick === undefined ? undefined : past;
}
