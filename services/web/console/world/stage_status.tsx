import { GhostClient } from "@tactus/client";
import { type World, World_State } from "@tactus/client/api";
import type { JSX } from "preact";
import { explain } from "../app/errors.ts";
import { useSession } from "../app/session.ts";
import type { Stream } from "../app/stream.ts";
import { Button } from "../ui/button.tsx";
import { capitalized, formatCount } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { announceFailure } from "../ui/toasts.tsx";
import { describeResult } from "../worlds/state_badge.tsx";
import type { Past } from "./past.ts";

interface PastBannerProps {
  tick: number;
  past: Past | undefined;
  onFork: (() => void) | undefined;
  onRetry: () => void;
  onReturn: () => void;
}

export function PastBanner({ tick, past, onFork, onRetry, onReturn }: PastBannerProps): JSX.Element {
  const answered = past?.tick === tick && !!(past.world || past.error);
  const error = answered ? past.error : undefined;
  return (
    <div class={`float banner ${error ? "bad" : "past"}`}>
      {answered ? <Icon name={error ? "alert" : "history"} /> : <span class="spinner" />}
      <span class="figures" role="status">
        {error ? explain(error) : `${answered ? "The world at" : "Replaying to"} tick ${formatCount(tick)}`}
      </span>
      {onFork && !error && (
        <Button icon="fork" tone="primary" onClick={onFork}>
          Fork from here
        </Button>
      )}
      {!!error && <Button onClick={onRetry}>Try again</Button>}
      <Button shortcut="L" onClick={onReturn}>
        Back to now
      </Button>
    </div>
  );
}

/** Whatever keeps the present from being shown, or explains why nothing moves. */
export function PresentStatus({ world, stream }: { world: World; stream: Stream }): JSX.Element | null {
  const { api, isAdmin } = useSession();
  const cause = stream.error ? explain(stream.error) : undefined;
  if (world.state === World_State.FAILED) {
    const recover = () => void api.worlds.recoverWorld({ name: world.name }).catch(announceFailure);
    return (
      <Notice icon="alert" title="This world has failed" detail={capitalized(world.failure)}>
        {isAdmin && <Button onClick={recover}>Try to recover it</Button>}
      </Notice>
    );
  }
  if (!stream.client)
    return cause ? (
      <Notice icon="alert" title="It cannot be watched" detail={cause} />
    ) : (
      <Notice title="Connecting" />
    );
  if (!stream.connected)
    return <Notice title="The connection is lost" detail={`${cause ?? "The stream ended"}. Trying again…`} />;

  let words: string | undefined;
  const { maxViewRadius } = stream.client.limits;
  if (maxViewRadius !== undefined && stream.client instanceof GhostClient)
    words = `This world shows only what is within ${formatCount(maxViewRadius)} units of the centre.`;
  if (world.entityCount > 0n && !stream.client.world.tables.some((table) => table.domain === "game"))
    words = "No entity with a Ghost component is in view, so there is nothing to draw.";
  if (world.state === World_State.IDLE) words = "Time stands still until a player joins.";
  if (world.state === World_State.ENDED) words = `The match is over. ${describeResult(world.result)}.`;
  if (!words) return null;
  return (
    <p class="float banner" role="status">
      {words}
    </p>
  );
}
