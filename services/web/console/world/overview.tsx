import type { GhostWorld } from "@tactus/client";
import { ClientMode, type World } from "@tactus/client/api";
import { Fragment, type JSX } from "preact";
import { playerName } from "../app/seat.ts";
import { useSession } from "../app/session.ts";
import { FootballScore } from "../play/football_hud.tsx";
import { Scoreboard } from "../play/scoreboard.tsx";
import { formatCount, formatMilliseconds } from "../ui/format.ts";
import type { Past } from "./past.ts";

const MAX_PLAYERS = 20;
const MAX_SYSTEMS = 5;

type Fact = readonly [name: string, value: string | JSX.Element];

function Facts({ title, facts }: { title: string; facts: readonly Fact[] }): JSX.Element | null {
  if (facts.length === 0) return null;
  return (
    <section class="section" aria-label={title}>
      <h3>{title}</h3>
      <dl class="facts">
        {facts.map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
    </section>
  );
}

function stateFacts(world: World, past: Past | undefined): Fact[] {
  const { tick, entityCount, hash } = past ?? world;
  const facts: Fact[] = [
    ["Tick", formatCount(tick)],
    ["Hash", hash ? <code key="hash">{hash}</code> : "–"],
    ["Entities", entityCount === undefined ? "–" : formatCount(entityCount)],
  ];
  if (past) return facts;
  return [
    ...facts,
    ["Epoch", formatCount(world.epoch)],
    ["Streams", formatCount(world.viewerCount)],
    ["Desyncs", formatCount(world.desyncCount)],
  ];
}

interface OverviewProps {
  world: World;
  past: Past | undefined;
  ghosts: GhostWorld | undefined;
}

export function Overview({ world, past, ghosts }: OverviewProps): JSX.Element {
  const { isAdmin } = useSession();
  const { min, max } = world.bounds ?? {};
  const sides = min && max && [max.x - min.x, max.y - min.y, max.z - min.z].slice(0, world.dimensions);
  const rules: Fact[] = [
    ["Game", `${world.game}, version ${world.gameVersion}`],
    ["Tick rate", `${world.tickRate} Hz`],
    ["Size", sides ? sides.map((side) => formatCount(side)).join(" × ") : `${world.dimensions}D, unbounded`],
  ];
  const players = world.players
    .slice(0, MAX_PLAYERS)
    .map(
      ({ player, mode }): Fact => [
        playerName(player),
        mode ? (ClientMode[mode] ?? "").toLowerCase() : "seat held",
      ],
    );
  const systems = (world.stats?.systems ?? [])
    .filter(({ meanSeconds }) => meanSeconds >= 1e-6)
    .sort((a, b) => b.meanSeconds - a.meanSeconds)
    .slice(0, MAX_SYSTEMS)
    .map(({ name, meanSeconds }): Fact => [name, formatMilliseconds(meanSeconds * 1e3)]);
  return (
    <>
      {ghosts && world.game === "arena" && (
        <div class="section">
          <Scoreboard world={ghosts} />
        </div>
      )}
      {ghosts && world.game === "football" && (
        <div class="section">
          <FootballScore world={ghosts} />
        </div>
      )}
      <Facts title="State" facts={isAdmin ? stateFacts(world, past) : []} />
      <Facts title="Rules" facts={world.tickRate > 0 ? rules : []} />
      <Facts title={`Players (${world.players.length})`} facts={past ? [] : players} />
      <Facts title="Slowest systems" facts={past ? [] : systems} />
    </>
  );
}
