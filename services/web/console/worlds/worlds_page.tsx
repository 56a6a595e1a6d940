import type { World } from "@tactus/client/api";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { explain } from "../app/errors.ts";
import { allPages, idOf, useSession } from "../app/session.ts";
import { Button } from "../ui/button.tsx";
import { counted } from "../ui/format.ts";
import { usePoll, useTitle } from "../ui/hooks.ts";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { DeleteDialog } from "./delete_dialog.tsx";
import { DeletedWorlds } from "./deleted_worlds.tsx";
import { WorldCard } from "./world_card.tsx";

const POLL_MS = 2000;
const MAX_PAGES = 10;
const CARDS_AT_A_TIME = 30;
/** Each moving picture is a stream, so only the first cards have one. */
const MAX_PREVIEWS = 6;

export function WorldsPage(): JSX.Element {
  const { api } = useSession();
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(CARDS_AT_A_TIME);
  const [doomed, setDoomed] = useState<World>();
  useTitle("Worlds");
  const {
    value: listed,
    error,
    amend,
  } = usePoll(async (signal) => {
    const pages = await allPages(MAX_PAGES, (paging) => api.worlds.listWorlds(paging, { signal }));
    return pages.flatMap((page) => page.worlds.map((world) => ({ world, server: page.servers[world.name] })));
  }, POLL_MS);

  if (!listed && error)
    return <Notice icon="alert" title="The worlds cannot be listed" detail={explain(error)} />;
  if (!listed) return <Notice title="Loading worlds" />;
  // The key makes it ask again as soon as a world comes or goes.
  const deleted = <DeletedWorlds key={listed.length} />;
  if (listed.length === 0) {
    return (
      <div class="worlds empty">
        <Notice
          icon="plus"
          title="No worlds yet"
          detail="Start one from an example, or from a scene of your own."
        >
          <Button tone="primary" href="#/new">
            New world
          </Button>
        </Notice>
        {deleted}
      </div>
    );
  }

  const matches = listed.filter(({ world }) => idOf(world.name).includes(filter.trim().toLowerCase()));
  const entities = listed.reduce((sum, { world }) => sum + world.entityCount, 0n);
  return (
    <div class="worlds">
      <header class="row">
        <div class="worlds-title">
          <h1>Worlds</h1>
          <p class="muted figures">
            {counted(listed.length, "world")} · {counted(entities, "entity", "entities")}
          </p>
        </div>
        {(listed.length > MAX_PREVIEWS || filter !== "") && (
          <input
            type="search"
            aria-label="Find a world"
            placeholder="Find a world"
            value={filter}
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
        )}
        <Button tone="primary" icon="plus" href="#/new">
          New world
        </Button>
      </header>
      {!!error && <p class="failure">{explain(error)}. This is the last list that it gave.</p>}
      {matches.length === 0 && <p class="muted">No world has “{filter}” in its name.</p>}
      <ul class="cards">
        {matches.slice(0, limit).map(({ world, server }, index) => (
          <WorldCard
            key={world.name}
            world={world}
            server={server}
            moving={index < MAX_PREVIEWS}
            stale={!!error}
            onDelete={() => setDoomed(world)}
          />
        ))}
        {listed.length < MAX_PREVIEWS && (
          <li>
            <a class="card-new muted" href="#/new">
              <Icon name="plus" />
              <strong>Start another</strong>
              <small>From an example, or a scene of your own</small>
            </a>
          </li>
        )}
      </ul>
      {matches.length > limit && (
        <Button onClick={() => setLimit(limit + CARDS_AT_A_TIME)}>Show more of {matches.length}</Button>
      )}
      {deleted}
      {doomed && (
        <DeleteDialog
          world={doomed}
          onDeleted={() => {
            amend((all) => all.filter(({ world }) => world.name !== doomed.name));
            setDoomed(undefined);
          }}
          onClose={() => setDoomed(undefined)}
        />
      )}
    </div>
  );
}
