import { toJson } from "@bufbuild/protobuf";
import type { ComponentData } from "@tactus/client";
import { ComponentSchema } from "@tactus/client/api";
import type { JSX } from "preact";
import { explain } from "../app/errors.ts";
import { useSession } from "../app/session.ts";
import { Button } from "../ui/button.tsx";
import { usePoll, useRefresh } from "../ui/hooks.ts";
import { Notice } from "../ui/notice.tsx";
import { Fields } from "./fields.tsx";
import type { Viewer } from "./viewer.ts";

const REFRESH_MS = 200;
/** What moves comes first. */
const LEADING = ["Position", "Velocity"];

interface Details {
  title: string;
  components: Record<string, ComponentData>;
}

/** The entity as the server has it: exact, and with the components that are not replicated. Null if it has none. */
function useServerDetails(id: string, entity: number, wanted: boolean): Details | null | undefined {
  const { api } = useSession();
  const { value, error } = usePoll(async (signal) => {
    if (!wanted) return undefined;
    // Unlike GetEntity, this takes it calmly if the entity has gone.
    const [found] = (
      await api.worlds.listEntities({ parent: `worlds/${id}`, ids: [BigInt(entity)] }, { signal })
    ).entities;
    if (!found) return null;
    const components = Object.entries(found.components).map(([name, each]) => [
      name,
      toJson(ComponentSchema, each),
    ]);
    return { title: found.displayName || found.prototype, components: Object.fromEntries(components) };
  }, REFRESH_MS);
  return wanted && !error ? value : undefined;
}

function ComponentView({ name, component }: { name: string; component: ComponentData }): JSX.Element {
  const values = component.items ?? component.fields ?? {};
  return (
    <details class="component" open>
      <summary>
        {name} {component.enabled === false && <small>switched off</small>}
      </summary>
      {Object.keys(values).length > 0 && <Fields of={values} />}
    </details>
  );
}

interface InspectorProps {
  id: string;
  entity: number;
  viewer: Viewer;
  /** Why the viewer may have no world. */
  trouble: unknown;
}

export function Inspector({ id, entity, viewer, trouble }: InspectorProps): JSX.Element {
  const { isAdmin } = useSession();
  useRefresh(REFRESH_MS);
  const exact = useServerDetails(id, entity, isAdmin && !viewer.past);
  const ghost = viewer.world?.get(entity);
  const details = exact ?? (ghost && { title: ghost.prototype, components: ghost.components() });
  if (!viewer.world && exact === undefined) {
    return trouble ? (
      <Notice icon="alert" title={`Entity ${entity} cannot be shown`} detail={explain(trouble)} />
    ) : (
      <Notice title="Loading" />
    );
  }
  if (!details) {
    return (
      <Notice
        icon="pointer"
        title={`Entity ${entity} is not here`}
        detail="It does not exist at this tick, or is out of view."
      >
        <Button onClick={() => viewer.select(undefined)}>Deselect</Button>
      </Notice>
    );
  }

  const following = viewer.followed === entity;
  const components: Record<string, ComponentData> = details.components;
  const names = new Set([...LEADING.filter((name) => name in components), ...Object.keys(components).sort()]);
  return (
    <>
      <header class="section row">
        <div class="grow">
          <h2>{details.title || "No prototype"}</h2>
          <p class="muted figures">Entity {entity}</p>
        </div>
        <Button
          icon="eye"
          shortcut="F"
          pressed={following}
          disabled={!ghost}
          onClick={() => viewer.follow(following ? undefined : entity)}
        >
          Follow
        </Button>
        <Button
          icon="close"
          tone="quiet"
          label="Deselect"
          shortcut="Esc"
          onClick={() => viewer.select(undefined)}
        />
      </header>
      {[...names].map((name) => (
        <ComponentView key={name} name={name} component={components[name] ?? {}} />
      ))}
      {!exact && (
        <p class="section">
          <small>These are the fields that a client is sent, rounded as it gets them.</small>
        </p>
      )}
    </>
  );
}
