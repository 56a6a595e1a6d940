import type { GhostEvent, GhostWorld } from "@tactus/client";
import type { JSX } from "preact";
import type { Client } from "../app/stream.ts";
import { useRefresh } from "../ui/hooks.ts";
import { type Fighter, fighterNamed, fightersOf, secondsUntil } from "./fighters.ts";
import { Scoreboard } from "./scoreboard.tsx";

const NEWS_SECONDS = 4;
const MAX_NEWS = 6;

/** A kill, or with no victim the end of a round. */
interface Headline {
  time: number;
  hero: Fighter | undefined;
  victim?: Fighter;
}

/** What has just happened in the match. */
export class News {
  #headlines: Headline[] = [];

  hear(world: GhostWorld, events: readonly GhostEvent[]): void {
    for (const { type, tick, fields, status } of events) {
      if (status !== "confirmed") continue;
      const time = tick / world.tickRate;
      const victim = type === "Kill" ? fighterNamed(world, fields?.victim) : undefined;
      if (victim) this.#headlines.push({ time, hero: fighterNamed(world, fields?.killer), victim });
      if (type === "RoundWon") this.#headlines.push({ time, hero: fighterNamed(world, fields?.winner) });
    }
    if (events.length > 0) this.#headlines = this.#headlines.slice(-MAX_NEWS);
  }

  recent(world: GhostWorld): Headline[] {
    return this.#headlines.filter(({ time }) => Math.abs(world.time - time) < NEWS_SECONDS);
  }
}

function Name({ of }: { of: Fighter | undefined }): JSX.Element {
  return <strong style={{ color: of?.color }}>{of?.ghost.owned ? "You" : (of?.name ?? "Someone")}</strong>;
}

function Vitals({ own, roundTripMs }: { own: Fighter; roundTripMs: number }): JSX.Element {
  const share = Math.min(own.health / own.maxHealth, 1);
  return (
    <section class="hud hud-vitals" aria-label="Health">
      <div class="row">
        <strong class="grow figures">{own.health}</strong>
        <span>{own.weapon}</span>
      </div>
      <div class={`health ${share > 0.3 ? "" : "low"}`}>
        <div style={{ width: `${100 * share}%` }} />
      </div>
      <small class="figures">
        {own.name} · round trip {Math.round(roundTripMs)} ms
      </small>
    </section>
  );
}

/** The arena's scores, news and health, over the picture. */
export function ArenaHud({ client, news }: { client: Client; news: News }): JSX.Element {
  useRefresh(100);
  const { world } = client;
  const own = fightersOf(world).find(({ ghost }) => ghost.owned);
  const headlines = news.recent(world);
  const round = headlines.findLast(({ victim }) => !victim);
  const dead = own?.ghost.fields("Dead");
  return (
    <>
      <div class="hud hud-scores">
        <Scoreboard world={world} />
      </div>
      <ul class="hud-feed muted">
        {headlines.map(
          (headline) =>
            headline.victim && (
              <li key={headline}>
                <Name of={headline.hero} /> took out <Name of={headline.victim} />
              </li>
            ),
        )}
      </ul>
      {own && <Vitals own={own} roundTripMs={client.stats().roundTripMs} />}
      {(round || dead) && !world.paused && (
        <div class="hud hud-call" role="status">
          <h2>
            {round ? (
              <>
                <Name of={round.hero} /> won the round
              </>
            ) : (
              "You are down"
            )}
          </h2>
          <p class="muted figures">
            {dead
              ? `Back in ${Math.max(Math.ceil(secondsUntil(world, dead.respawn_at)), 1)}`
              : "The next has begun"}
          </p>
        </div>
      )}
    </>
  );
}
