import { GhostClient } from "@tactus/client";
import { type World, World_State } from "@tactus/client/api";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { explain } from "../app/errors.ts";
import { linkTo } from "../app/route.ts";
import { idOf } from "../app/session.ts";
import { useStream } from "../app/stream.ts";
import { settingOf } from "../app/world.ts";
import { Surface } from "../draw/surface.ts";
import { isPlayable } from "../play/playable.ts";
import { Button } from "../ui/button.tsx";
import { capitalized, counted, formatClock } from "../ui/format.ts";
import { describeResult, StateBadge } from "./state_badge.tsx";

/** A larger world is too much to stream for a small picture. */
const MAX_PREVIEW_ENTITIES = 20_000n;
const PREVIEW_FRAME_MS = 30;

interface WorldCardProps {
  world: World;
  /** Set if the world is not on this server, and empty while it is on none. */
  server: string | undefined;
  moving: boolean;
  /** The server has stopped answering. */
  stale: boolean;
  onDelete: () => void;
}

function summaryOf(world: World): string {
  const parts = [counted(world.entityCount, "entity", "entities")];
  if (world.players.length > 0) parts.push(counted(world.players.length, "player"));
  if (world.tickRate > 0) parts.push(formatClock(Number(world.tick) / world.tickRate));
  return world.state === World_State.ENDED ? describeResult(world.result) : parts.join(" · ");
}

export function WorldCard({ world, server, moving, stale, onDelete }: WorldCardProps): JSX.Element {
  const id = idOf(world.name);
  const canvas = useRef<HTMLCanvasElement>(null);
  const failed = world.state === World_State.FAILED;
  const runsHere = server === undefined && !failed;
  const enabled = moving && runsHere && world.entityCount <= MAX_PREVIEW_ENTITIES;
  const stream = useStream(id, { enabled });
  const { client } = stream;

  useEffect(() => {
    if (!client || !canvas.current) return;
    const abort = new AbortController();
    const surface = new Surface(canvas.current, settingOf(world));
    const { min, max } = world.bounds ?? {};
    if (min && max && client instanceof GhostClient)
      client.setView({ center: { x: (min.x + max.x) / 2, y: (min.y + max.y) / 2 } });
    let drawnAt = -Infinity;
    surface.animate(abort.signal, (now) => {
      if (now - drawnAt < PREVIEW_FRAME_MS) return;
      drawnAt = now;
      const { events } = client.update(now);
      surface.arena?.hear(client.world, events);
      surface.fit(client.world, 12);
      surface.draw(client.world);
    });
    return () => abort.abort();
  }, [client]);

  let standIn = enabled ? <span class="spinner" /> : <span>Open it to watch</span>;
  if (enabled && stream.error) standIn = <span>{explain(stream.error)}</span>;
  if (failed) standIn = <span class="wrong">{capitalized(world.failure)}</span>;
  if (server !== undefined)
    standIn = <span>{server ? `On the server at ${server}` : "On no server just now"}</span>;
  return (
    <li class="card">
      <div class="card-picture">{client ? <canvas ref={canvas} /> : standIn}</div>
      <div class="card-body row">
        <div class="grow">
          <div class="row named">
            <h2>
              <a href={linkTo({ page: "world", world: id })}>{id}</a>
            </h2>
            <StateBadge state={world.state} stale={stale} />
          </div>
          <p class="muted clip figures">{runsHere ? summaryOf(world) : "Not running here"}</p>
        </div>
        {runsHere && isPlayable(world, client?.world) && (
          <Button
            icon="gamepad"
            tone="primary"
            label={`Play ${id}`}
            href={linkTo({ page: "world", world: id, play: true })}
          >
            Play
          </Button>
        )}
        {server === undefined && (
          <Button icon="trash" tone="quiet" label={`Delete ${id}`} onClick={onDelete} />
        )}
      </div>
    </li>
  );
}
