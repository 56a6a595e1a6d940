import { Code } from "@tactus/client";
import { World_State } from "@tactus/client/api";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { codeOf, explain } from "../app/errors.ts";
import { goTo, linkTo, type WorldRoute } from "../app/route.ts";
import { SeatLost } from "../app/seat.ts";
import { useSession } from "../app/session.ts";
import { useStream } from "../app/stream.ts";
import { useWorld } from "../app/world.ts";
import { Button } from "../ui/button.tsx";
import { useShortcuts, useTitle } from "../ui/hooks.ts";
import { Notice } from "../ui/notice.tsx";
import { WorldView } from "../world/world_view.tsx";
import { describeResult } from "../worlds/state_badge.tsx";
import { Match } from "./match.tsx";
import { isPlayable } from "./playable.ts";
import { useTouch } from "./stick.tsx";

export function PlayPage({ route }: { route: WorldRoute }): JSX.Element {
  const { isAdmin, mayPlay } = useSession();
  const id = route.world;
  const { value: world, error, refresh } = useWorld(id);
  const touch = useTouch();
  const back = { page: "world", world: id } as const;
  const [attempt, setAttempt] = useState(0);
  // With nothing to play, an admin gives the seat back. A player has no other way to watch, and so keeps it.
  const [unplayable, setUnplayable] = useState(false);
  const watches = unplayable && !isAdmin;
  const isOver = world?.state === World_State.ENDED;
  const stream = useStream(id, {
    enabled: mayPlay && !!world && !(unplayable && isAdmin),
    seated: true,
    mode: route.mode,
    attempt,
  });
  if (world && !isOver && stream.client && !isPlayable(world, stream.client.world)) setUnplayable(true);
  useTitle(`Play ${id}`);
  useShortcuts(watches ? {} : { Escape: () => goTo(back) });

  const refuse = (title: string, detail: string) => (
    <Notice icon="alert" title={title} detail={detail}>
      <Button href={world === null ? "#/" : linkTo(back)}>Back</Button>
    </Notice>
  );
  const trouble = error ?? stream.error;
  if (!mayPlay) return refuse("You cannot join", "Your token is a spectator's.");
  if (world === null) return refuse("You cannot join", `There is no world called ${id}.`);
  if (stream.error instanceof SeatLost && !isOver) {
    return (
      <Notice icon="alert" title="You have lost your seat" detail={explain(stream.error)}>
        <Button tone="primary" onClick={() => setAttempt(attempt + 1)}>
          Join again
        </Button>
        <Button href={linkTo(back)}>Back</Button>
      </Notice>
    );
  }
  if (world && watches)
    return <WorldView route={route} world={world} stale={!!error} stream={stream} onChanged={refresh} />;
  if (isOver) return refuse("The match is over", describeResult(world.result));
  if (unplayable)
    return refuse(
      "There is nothing to play here",
      "The console has controls for the arena, the football, and scenes with a PlayerSpawn.",
    );
  if (!stream.client && codeOf(trouble) === Code.AlreadyExists)
    return <Notice title="Waiting for a seat" detail={explain(trouble)} />;
  if (!stream.client && trouble) return refuse("You cannot join", explain(trouble));
  if (!world || !stream.client) return <Notice title={`Joining ${id}`} />;

  return (
    <div class={`playing ${touch ? "touch" : ""} ${world.game === "arena" ? "" : "wide"}`}>
      <Match client={stream.client} world={world} touch={touch} />
      <div class="hud-leave">
        <Button icon="back" href={linkTo(back)} shortcut="Esc">
          Leave
        </Button>
      </div>
      {!stream.connected && (
        <Notice title="Reconnecting" detail={stream.error ? explain(stream.error) : undefined} />
      )}
      {stream.connected && world.state === World_State.PAUSED && (
        <Notice icon="pause" title="The world is paused" />
      )}
    </div>
  );
}
