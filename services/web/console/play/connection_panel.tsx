import { GhostClient } from "@tactus/client";
import type { JSX } from "preact";
import { playerName } from "../app/seat.ts";
import { type Client, modeOf } from "../app/stream.ts";
import { counted } from "../ui/format.ts";
import { useRefresh } from "../ui/hooks.ts";

/** Whose seat it is, and how well the client has guessed ahead. */
export function ConnectionPanel({ client }: { client: Client }): JSX.Element {
  useRefresh(500);
  const mode = modeOf(client);
  const mistakes =
    client instanceof GhostClient
      ? counted(client.stats().corrections, "correction")
      : counted(client.stats().rollbacks, "rollback");
  return (
    <section class="hud hud-vitals" aria-label="Connection">
      <span>
        {playerName(BigInt(client.player ?? 0))} · {mode} mode
      </span>
      <small class="figures">
        Round trip {Math.round(client.stats().roundTripMs)} ms{mode !== "lockstep" && ` · ${mistakes}`}
      </small>
    </section>
  );
}
