import { type World, World_State } from "@tactus/client/api";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { goTo, linkTo, type WorldRoute } from "../app/route.ts";
import { useSession } from "../app/session.ts";
import type { Stream } from "../app/stream.ts";
import { settingOf } from "../app/world.ts";
import { isPlayable } from "../play/playable.ts";
import { Button } from "../ui/button.tsx";
import { usePoll, useShortcuts } from "../ui/hooks.ts";
import { Notice } from "../ui/notice.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { DeleteDialog } from "../worlds/delete_dialog.tsx";
import { StateBadge } from "../worlds/state_badge.tsx";
import { Charts } from "./charts.tsx";
import { ForkDialog } from "./fork_dialog.tsx";
import { Inspector } from "./inspector.tsx";
import { KeysDialog } from "./keys_dialog.tsx";
import { Overview } from "./overview.tsx";
import { usePast } from "./past.ts";
import { SaveDialog, Saves, useSaves } from "./saves.tsx";
import { Stage } from "./stage.tsx";
import { PastBanner, PresentStatus } from "./stage_status.tsx";
import { Transport } from "./transport.tsx";
import { Viewer } from "./viewer.ts";

const MARKERS_POLL_MS = 700;
/** Browsers limit how often a page may change its address. */
const ADDRESS_DELAY_MS = 300;

/** Keeps a viewer, which starts as the route says and is given everyone's markers. */
function useViewer(route: WorldRoute, seesMarkers: boolean): Viewer {
  const { api } = useSession();
  const [, setChanges] = useState(0);
  const [viewer] = useState(() => new Viewer(() => setChanges((count) => count + 1)));
  useLayoutEffect(() => viewer.select(route.entity), [viewer, route]);
  usePoll(async (signal) => {
    if (!seesMarkers) return;
    viewer.playerMarkers.replace(
      (await api.markers.queryMarkers({ parent: `worlds/${route.world}` }, { signal })).markers,
    );
  }, MARKERS_POLL_MS);
  return viewer;
}

/** The tick of the past that is asked for, if any. A new epoch has another past, so it goes back to the present. */
function useTick(route: WorldRoute, epoch: bigint): [number | undefined, (tick: number | undefined) => void] {
  const { isAdmin } = useSession();
  const [tick, setTick] = useState(route.tick);
  const lastEpoch = useRef(epoch);
  useLayoutEffect(() => setTick(route.tick), [route]);
  useLayoutEffect(() => {
    if (epoch !== lastEpoch.current) setTick(undefined);
    lastEpoch.current = epoch;
  }, [epoch]);
  return [isAdmin ? tick : undefined, setTick];
}

/** Puts what is shown in the address, unless that has just been changed to another page's. */
function useAddress(shown: WorldRoute): void {
  const link = linkTo(shown);
  useEffect(() => {
    const before = location.hash;
    const timer = setTimeout(
      () => location.hash === before && history.replaceState(null, "", link),
      ADDRESS_DELAY_MS,
    );
    return () => clearTimeout(timer);
  }, [link]);
}

interface WorldViewProps {
  route: WorldRoute;
  world: World;
  /** The server has stopped answering, so `world` is as it last was. */
  stale: boolean;
  stream: Stream;
  onChanged: () => void;
}

export function WorldView({ route, world, stale, stream, onChanged }: WorldViewProps): JSX.Element {
  const { isAdmin, mayPlay, onlyWorld } = useSession();
  const id = route.world;
  const failed = world.state === World_State.FAILED;
  const saves = useSaves(id);
  const viewer = useViewer(route, isAdmin && !failed);
  const [tick, setTick] = useTick(route, world.epoch);
  const { past, retry } = usePast(id, tick);
  const [tab, setTab] = useState<"World" | "Entity" | "Saves">("World");
  const [dialog, setDialog] = useState<"save" | "fork" | "delete" | "keys">();
  const { selected } = viewer;
  viewer.client = stream.client;
  viewer.past = past;
  viewer.moving = !past && stream.connected && world.state === World_State.RUNNING;

  useAddress({ ...route, entity: selected, tick });
  useLayoutEffect(() => {
    if (selected !== undefined) setTab("Entity");
  }, [selected]);
  const closeDialog = () => setDialog(undefined);
  const save = isAdmin && !failed && tick === undefined ? () => setDialog("save") : undefined;
  const fork = isAdmin && !onlyWorld ? () => setDialog("fork") : undefined;
  useShortcuts({ s: save, "?": () => setDialog("keys") });

  return (
    <div class="world">
      <header class="world-head">
        <div class="row named">
          <h1>{id}</h1>
          <StateBadge state={world.state} stale={stale} />
        </div>
        <div class="row">
          {mayPlay && !failed && isPlayable(world, stream.client?.world) && (
            <Button
              icon="gamepad"
              tone="primary"
              label="Play"
              href={linkTo({ page: "world", world: id, play: true })}
            >
              <span class="wide-only">Play</span>
            </Button>
          )}
          {isAdmin && (
            <Button icon="save" label="Save" shortcut="S" disabled={!save} onClick={save}>
              <span class="wide-only">Save</span>
            </Button>
          )}
          {fork && (
            <Button icon="fork" label="Fork" onClick={fork}>
              <span class="wide-only">Fork</span>
            </Button>
          )}
          <span class="wide-only">
            <Button
              icon="keyboard"
              tone="quiet"
              label="Keys"
              shortcut="?"
              onClick={() => setDialog("keys")}
            />
          </span>
          {isAdmin && <Button icon="trash" tone="quiet" label="Delete" onClick={() => setDialog("delete")} />}
        </div>
      </header>

      <Stage viewer={viewer} setting={settingOf(world)} inPast={tick !== undefined}>
        {tick === undefined ? (
          <PresentStatus world={world} stream={stream} />
        ) : (
          <PastBanner
            tick={tick}
            past={past}
            onRetry={retry}
            onFork={fork}
            onReturn={() => setTick(undefined)}
          />
        )}
      </Stage>
      <Transport
        world={world}
        ghosts={stream.connected && !failed ? stream.client?.world : undefined}
        saves={saves.value ?? []}
        tick={tick}
        onSeek={setTick}
        onChanged={onChanged}
      />

      <aside class="side">
        <Tabs
          names={isAdmin ? ["World", "Entity", "Saves"] : ["World", "Entity"]}
          current={tab}
          onChoose={setTab}
        >
          {tab === "World" && <Overview world={world} past={past} ghosts={viewer.world} />}
          {tab === "Entity" && selected !== undefined && (
            <Inspector
              key={selected}
              id={id}
              entity={selected}
              viewer={viewer}
              trouble={past ? past.error : failed ? world.failure : stream.error}
            />
          )}
          {tab === "Entity" && selected === undefined && (
            <Notice
              icon="pointer"
              title="Nothing is selected"
              detail="Click an entity to inspect it, or double-click to follow it."
            />
          )}
          {tab === "Saves" && <Saves saves={saves} onRestored={onChanged} />}
        </Tabs>
        {isAdmin && <Charts world={world} />}
      </aside>

      {dialog === "save" && (
        <SaveDialog world={world} saves={saves} onSaved={() => setTab("Saves")} onClose={closeDialog} />
      )}
      {dialog === "fork" && <ForkDialog world={world} tick={tick} onClose={closeDialog} />}
      {dialog === "delete" && (
        <DeleteDialog world={world} onDeleted={() => goTo({ page: "worlds" })} onClose={closeDialog} />
      )}
      {dialog === "keys" && <KeysDialog onClose={closeDialog} />}
    </div>
  );
}
