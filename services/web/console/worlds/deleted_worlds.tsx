import type { JSX } from "preact";
import { linkTo } from "../app/route.ts";
import { useSession } from "../app/session.ts";
import { Button } from "../ui/button.tsx";
import { counted } from "../ui/format.ts";
import { usePoll } from "../ui/hooks.ts";

const POLL_MS = 15_000;
const MAX_SAVES = 1000;

/** Links to the worlds of which only saves are left. */
export function DeletedWorlds(): JSX.Element | null {
  const { api } = useSession();
  const { value: page } = usePoll(
    (signal) => api.saves.listSaves({ parent: "deletedWorlds", pageSize: MAX_SAVES }, { signal }),
    POLL_MS,
  );
  if (!page?.saves.length) return null;
  const counts = new Map<string, number>();
  for (const { name } of page.saves) {
    const [, world] = name.split("/");
    counts.set(world, (counts.get(world) ?? 0) + 1);
  }
  return (
    <section class="deleted" aria-label="Deleted worlds">
      <h3>Deleted worlds that have saves</h3>
      <div class="row named">
        {[...counts].map(([world, count]) => (
          <Button key={world} icon="save" href={linkTo({ page: "world", world })}>
            <span class="clip">{world}</span> <small>{counted(count, "save")}</small>
          </Button>
        ))}
      </div>
      {page.nextPageToken && (
        <small>These have the first {counted(MAX_SAVES, "save")}, and there are more.</small>
      )}
    </section>
  );
}
