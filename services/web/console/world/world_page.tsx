import { World_State } from "@tactus/client/api";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { explain } from "../app/errors.ts";
import { linkTo, type WorldRoute } from "../app/route.ts";
import { useSession } from "../app/session.ts";
import { useStream } from "../app/stream.ts";
import { useWorld } from "../app/world.ts";
import { Button } from "../ui/button.tsx";
import { useTitle } from "../ui/hooks.ts";
import { Notice } from "../ui/notice.tsx";
import { Saves, useSaves } from "./saves.tsx";
import { WorldView } from "./world_view.tsx";

/** For a name that no world has, with the saves that a deleted one has left. */
function Missing({ id, onRestored }: { id: string; onRestored: () => void }): JSX.Element {
  const { onlyWorld } = useSession();
  const saves = useSaves(id);
  const hasSaves = !!saves.value?.length;
  return (
    <div class="missing">
      <Notice
        icon="alert"
        title={`There is no world called ${id}`}
        detail={hasSaves ? "It has been deleted. Restore one of its saves to bring it back." : undefined}
      >
        {!onlyWorld && <Button href="#/">Back to worlds</Button>}
      </Notice>
      {hasSaves && <Saves saves={saves} gone onRestored={onRestored} />}
    </div>
  );
}

/** Finds a world, and then shows it. */
export function WorldPage({ route }: { route: WorldRoute }): JSX.Element {
  const { caller, onlyWorld } = useSession();
  const id = route.world;
  const { value: world, error, refresh } = useWorld(id);
  const [joined, setJoined] = useState(false);
  // Any stream with a player's token takes its seat, so that waits for a click.
  const waits = caller.player !== undefined && !joined;
  const stream = useStream(id, { enabled: !!world && world.state !== World_State.FAILED && !waits });
  useTitle(id);

  if (world === null) return <Missing id={id} onRestored={refresh} />;
  if (error && !world) {
    return (
      <Notice icon="alert" title={`${id} cannot be opened`} detail={explain(error)}>
        {onlyWorld !== id && <Button href="#/">Back to worlds</Button>}
      </Notice>
    );
  }
  if (!world) return <Notice title={`Opening ${id}`} />;
  if (waits) {
    const isOver = world.state === World_State.ENDED;
    return (
      <Notice
        icon="gamepad"
        title={`You are player ${caller.player} in ${id}`}
        detail={isOver ? "The match is over." : "Joining takes your seat."}
      >
        <Button
          tone="primary"
          href={isOver ? undefined : linkTo({ page: "world", world: id, play: true })}
          onClick={() => setJoined(true)}
        >
          {isOver ? "See the result" : "Join"}
        </Button>
      </Notice>
    );
  }
  return <WorldView route={route} world={world} stale={!!error} stream={stream} onChanged={refresh} />;
}
