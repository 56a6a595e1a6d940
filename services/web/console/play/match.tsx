import { GhostClient } from "@tactus/client";
import type { World } from "@tactus/client/api";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Client } from "../app/stream.ts";
import { settingOf } from "../app/world.ts";
import { label } from "../draw/glyphs.ts";
import { STAGE } from "../draw/palette.ts";
import { radiusOf } from "../draw/places.ts";
import { Surface } from "../draw/surface.ts";
import { useRefresh, useShortcuts } from "../ui/hooks.ts";
import { type KeyHelp, KeyList } from "../world/keys_dialog.tsx";
import { ActionButton } from "./action_button.tsx";
import { chase } from "./chase_camera.ts";
import { ConnectionPanel } from "./connection_panel.tsx";
import { Controls } from "./controls.ts";
import { FootballHud } from "./football_hud.tsx";
import { ArenaHud, News } from "./hud.tsx";
import { schemeOf } from "./schemes.ts";
import { Stick } from "./stick.tsx";

/** Room for the name of a fighter at the north wall. */
const FIT_MARGIN = 40;

const CONTACTS_HELP: KeyHelp = [[["C"], "Show contacts"]];

interface Play {
  surface: Surface;
  client: Client;
  game: string;
  controls: Controls;
  news: News;
}

/** Draws the match and sends inputs, until the signal aborts. */
function play({ surface, client, game, controls, news }: Play, signal: AbortSignal): void {
  const { arena, football, camera, pen } = surface;
  const { world } = client;
  const ownBody = () => world.ghosts(schemeOf(game, world).body).find((ghost) => ghost.owned);
  let followed: number | undefined;
  const send = () => {
    const body = ownBody();
    // A world with a widest view sends only what is around its centre.
    if (body && body.id !== followed && client instanceof GhostClient) client.setView({ follow: body.id });
    followed = body?.id;
    const place = body?.position();
    const input = schemeOf(game, world).input(controls, place && camera.toScreen(place));
    client.sendInput(input);
    if (arena) arena.ownAim = Number(input.aim);
  };
  // A press is sent at once, and stands for at least a tick, or else no tick might see a tap.
  controls.listen(surface.canvas, signal, send);
  const sender = setInterval(() => {
    send();
    controls.forgetTaps();
  }, 1000 / Math.min(world.tickRate, 60));
  signal.addEventListener("abort", () => clearInterval(sender));

  let hasChased = false;
  surface.animate(signal, (now, elapsedMs) => {
    const { events } = client.update(now);
    arena?.hear(world, events);
    news.hear(world, events);
    const body = ownBody();
    const place = body?.position();
    if (place && schemeOf(game, world).follows) {
      chase(camera, place, surface.areaOf(world), hasChased ? elapsedMs : Infinity);
      hasChased = true;
    } else {
      surface.fit(world, football ? 0 : Math.min(FIT_MARGIN, Math.min(camera.width, camera.height) / 14));
    }
    if (!surface.draw(world, [arena?.ownAim]) || arena || football || !body || !place) return;
    const { x, y } = camera.toScreen(place);
    label(
      pen,
      "You",
      { x, y: y - (body.shape() ? 1 : 1.5) * radiusOf(body) * camera.scale - 10 },
      STAGE.selected,
      12,
    );
  });
}

interface MatchProps {
  client: Client;
  world: World;
  /** Shows sticks, in place of the list of keys. */
  touch: boolean;
}

/** The picture of a match, and the panels and controls around it. */
export function Match({ client, world, touch }: MatchProps): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [news] = useState(() => new News());
  const [controls] = useState(() => new Controls());
  const surface = useRef<Surface>(null);
  const { game } = world;
  useRefresh(250);
  const { help, thumb } = schemeOf(game, client.world);
  const hasColliders = client.world.tables.some((table) => table.has("tactus.Collider"));
  // An ordinary effect runs after the first paint, and would miss a key that is pressed at once.
  useLayoutEffect(() => {
    if (!canvas.current) return;
    const abort = new AbortController();
    surface.current = new Surface(canvas.current, settingOf(world));
    play({ surface: surface.current, client, game, controls, news }, abort.signal);
    canvas.current.focus();
    return () => abort.abort();
  }, [client]);
  useShortcuts({
    c: () => {
      if (surface.current) surface.current.showsContacts = !surface.current.showsContacts;
    },
  });
  return (
    <>
      <div class="stage">
        <canvas ref={canvas} tabIndex={0} aria-label="The match" />
      </div>
      {game === "arena" ? <ArenaHud client={client} news={news} /> : <ConnectionPanel client={client} />}
      {game === "football" && <FootballHud world={client.world} />}
      {touch && <Stick kind="move" label="Move" onTilt={(axes) => controls.tilt("move", axes)} />}
      {touch && thumb?.kind === "stick" && (
        <Stick kind="aim" label={thumb.label} onTilt={(axes) => controls.tilt("aim", axes)} />
      )}
      {touch && thumb?.kind === "button" && (
        <ActionButton label={thumb.label} onChange={(held) => controls.holdAction(held)} />
      )}
      {!touch && (
        <div class="hud hud-keys">
          <KeyList help={[...help, ...(hasColliders ? CONTACTS_HELP : []), [["Esc"], "Leave"]]} />
        </div>
      )}
    </>
  );
}
