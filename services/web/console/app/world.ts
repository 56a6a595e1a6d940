import { Code } from "@tactus/client";
import type { World } from "@tactus/client/api";
import { useState } from "preact/hooks";
import type { Setting } from "../draw/surface.ts";
import { type Polled, usePoll } from "../ui/hooks.ts";
import { codeOf } from "./errors.ts";
import { useSession } from "./session.ts";

const POLL_MS = 1000;

/** Its value is null if there is no such world. That is an answer like any other, so it stands through an outage. */
export function useWorld(id: string): Polled<World | null> {
  const { api } = useSession();
  return usePoll(async (signal) => {
    try {
      return await api.worlds.getWorld({ name: `worlds/${id}` }, { signal, timeoutMs: 15_000 });
    } catch (error) {
      if (codeOf(error) === Code.NotFound) return null;
      throw error;
    }
  }, POLL_MS);
}

export function settingOf({ game, bounds }: World): Setting {
  return { game, bounds: bounds?.min && bounds.max ? { min: bounds.min, max: bounds.max } : undefined };
}

/**
 * For a dialog that acts on a world. Gives a check that throws if the world is no longer the one that the dialog
 * was opened for: in another epoch its ticks can name other states, and its name another world.
 */
export function useEpochCheck(world: World): () => Promise<void> {
  const { api } = useSession();
  const [{ name, epoch }] = useState(world);
  return async () => {
    if ((await api.worlds.getWorld({ name })).epoch !== epoch)
      throw new Error(
        "the world has been restored, replaced or recovered meanwhile. Cancel, and look again.",
      );
  };
}
