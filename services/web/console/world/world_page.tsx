import { Code } from "@tactus/client";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { codeOf, explain } from "../app/errors.ts";
import { linkTo, type WorldRoute } from "../app/route.ts";
import { useSession } from "../app/session.ts";
import { useWorld } from "../app/stream.ts";
import { isPlayable } from "../play/play_page.tsx";
import { Button } from "../ui/button.tsx";
import { useTitle } from "../ui/hooks.ts";
import { Notice } from "../ui/notice.tsx";
import { WorldView } from "./world_view.tsx";

/** Finds a world, and then shows it. */
export function WorldPage({ route }: { route: WorldRoute }): JSX.Element {
  const { caller, onlyWorld } = useSession();
  const { value: world, error, refresh } = useWorld(route.world);
  const [seated, setSeated] = useState(false);
  useTitle(route.world);

  const gone = codeOf(error) === Code.NotFound;
  if (gone || (error && !world)) {
    const title = gone ? `There is no world called ${route.world}` : `${route.world} cannot be opened`;
    return (
      <Notice
        icon="alert"
        title={title}
        detail={gone ? world && "It has been deleted. Its saves stay." : explain(error)}
      >
        {onlyWorld !== route.world && <Button href="#/">Back to worlds</Button>}
      </Notice>
    );
  }
  if (!world) return <Notice title={`Opening ${route.world}`} />;

  // Any stream with a player's token takes its seat, so that waits for a click.
  if (caller.player !== undefined && !seated) {
    const href = isPlayable(world) ? linkTo({ page: "world", world: route.world, play: true }) : undefined;
    return (
      <Notice
        icon="gamepad"
        title={`You are player ${caller.player} in ${route.world}`}
        detail="Joining takes your seat."
      >
        <Button tone="primary" href={href} onClick={() => setSeated(true)}>
          Join
        </Button>
      </Notice>
    );
  }
  return <WorldView route={route} world={world} onChanged={refresh} />;
}
