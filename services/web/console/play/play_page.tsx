import { Code, type GhostClient, type GhostWorld } from "@tactus/client";
import { type World, World_State } from "@tactus/client/api";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { codeOf, explain } from "../app/errors.ts";
import { goTo, linkTo } from "../app/route.ts";
import { useSession } from "../app/session.ts";
import { settingOf, useStream, useWorld } from "../app/stream.ts";
import { label } from "../draw/glyphs.ts";
import { STAGE } from "../draw/palette.ts";
import { radiusOf } from "../draw/places.ts";
import { type Setting, Surface } from "../draw/surface.ts";
import { Button } from "../ui/button.tsx";
import { useShortcuts, useTitle } from "../ui/hooks.ts";
import { Notice } from "../ui/notice.tsx";
import { type KeyHelp, KeyList } from "../world/keys_dialog.tsx";
import { describeResult } from "../worlds/state_badge.tsx";
import { Controls } from "./controls.ts";
import { ArenaHud, News } from "./hud.tsx";

/** Room for the name of a fighter at the north wall. */
const FIT_MARGIN = 40;

const MOVE_HELP: KeyHelp = [[["W", "A", "S", "D"], "Move"]];
const ARENA_HELP: KeyHelp = [
  ...MOVE_HELP,
  [["↑", "←", "↓", "→"], "Shoot that way"],
  [["Click", "Space"], "Shoot at the pointer"],
];

/** The console has controls for the arena, and for the built-in bodies. */
export function isPlayable(world: World, ghosts?: GhostWorld): boolean {
  return world.state !== World_State.ENDED && (world.game === "arena" || !!ghosts?.singleton("PlayerSpawn"));
}

/** Draws the match and sends inputs, until the signal aborts. */
function play(
  canvas: HTMLCanvasElement,
  client: GhostClient,
  setting: Setting,
  news: News,
  signal: AbortSignal,
): void {
  const surface = new Surface(canvas, setting);
  const { arena, camera, pen } = surface;
  const { world } = client;
  const ownBody = () => world.ghosts(arena ? "Avatar" : "PlayerBody").find((ghost) => ghost.owned);
  // A hidden tab draws no frames, so losing the keys must send an input itself.
  const controls = new Controls(canvas, signal, () => send());
  let followed: number | undefined;
  const send = () => {
    const body = ownBody();
    // A world with a widest view sends only what is around its centre.
    if (body && body.id !== followed) client.setView({ follow: body.id });
    followed = body?.id;
    const place = body?.position();
    const intent = controls.take(place && camera.toScreen(place), !!arena);
    client.sendInput(arena ? { ...intent } : { move: intent.move });
    if (arena) arena.ownAim = intent.aim;
  };
  // No more often than the world ticks, or a tap would be replaced before any tick saw it.
  const sender = setInterval(send, 1000 / Math.min(world.tickRate, 60));
  signal.addEventListener("abort", () => clearInterval(sender));

  surface.animate(signal, (now) => {
    const { events } = client.update(now);
    arena?.hear(world, events);
    news.hear(world, events);
    surface.fit(world, FIT_MARGIN);
    if (!surface.draw(world, [arena?.ownAim]) || arena) return;
    const body = ownBody();
    const place = body?.position();
    if (!body || !place) return;
    const { x, y } = camera.toScreen(place);
    label(pen, "You", { x, y: y - 1.5 * radiusOf(body) * camera.scale - 10 }, STAGE.selected, 12);
  });
}

function Match({ client, world }: { client: GhostClient; world: World }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [news] = useState(() => new News());
  const isArena = world.game === "arena";
  useEffect(() => {
    const abort = new AbortController();
    if (canvas.current) play(canvas.current, client, settingOf(world), news, abort.signal);
    canvas.current?.focus();
    return () => abort.abort();
  }, [client]);
  return (
    <>
      <div class="stage">
        <canvas ref={canvas} tabIndex={0} aria-label="The match" />
      </div>
      {isArena && <ArenaHud client={client} news={news} />}
      <div class="hud hud-keys">
        <KeyList help={[...(isArena ? ARENA_HELP : MOVE_HELP), [["Esc"], "Leave"]]} />
      </div>
    </>
  );
}

export function PlayPage({ id }: { id: string }): JSX.Element {
  const { api, isAdmin, mayPlay } = useSession();
  const { value: world, error } = useWorld(id);
  const back = { page: "world", world: id } as const;
  const gone = codeOf(error) === Code.NotFound;
  // A player's token names its own seat.
  const freeSeat = async () => {
    if (!isAdmin) return undefined;
    const taken = new Set(
      (await api.worlds.getWorld({ name: `worlds/${id}` })).players.map(({ player }) => player),
    );
    let player = 1n;
    while (taken.has(player)) player++;
    return Number(player);
  };
  // Only a stream tells whether a world has a PlayerSpawn. If it has none, the seat is given back.
  const [unplayable, setUnplayable] = useState(false);
  const stream = useStream(id, { enabled: mayPlay && !!world && !gone && !unplayable, seat: freeSeat });
  if (world && stream.client && !isPlayable(world, stream.client.world)) setUnplayable(true);
  useTitle(`Play ${id}`);
  useShortcuts({ Escape: () => goTo(back) });

  const refuse = (title: string, detail: string) => (
    <Notice icon="alert" title={title} detail={detail}>
      <Button href={gone ? "#/" : linkTo(back)}>Back</Button>
    </Notice>
  );
  const trouble = error ?? stream.error;
  if (!mayPlay) return refuse("You cannot join", "Your token is a spectator's.");
  if (world?.state === World_State.ENDED) return refuse("The match is over", describeResult(world.result));
  if (!stream.client && codeOf(trouble) === Code.AlreadyExists)
    return <Notice title="Waiting for a seat" detail={explain(trouble)} />;
  if (gone || (!stream.client && trouble)) return refuse("You cannot join", explain(trouble));
  if (!world || !stream.client) return <Notice title={`Joining ${id}`} />;
  if (unplayable)
    return refuse(
      "There is nothing to play here",
      "The console has controls for the arena, and for scenes with a PlayerSpawn.",
    );

  return (
    <div class="playing">
      <Match client={stream.client} world={world} />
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
