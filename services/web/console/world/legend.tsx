import type { GhostWorld } from "@tactus/client";
import type { JSX } from "preact";
import { type ColorBy, type Coloring, isBody } from "../draw/coloring.ts";
import { HEADINGS, headingInk, type Ink, NEUTRAL, seriesInk } from "../draw/palette.ts";
import { formatCount } from "../ui/format.ts";

const MAX_ROWS = 8;
const WHEEL = Array.from({ length: 17 }, (_, i) => headingInk(((i * HEADINGS) / 16) % HEADINGS).css);

type Tally = Map<string, { ink: Ink; count: number }>;

function tally(world: GhostWorld, coloring: Coloring, mode: ColorBy): Tally {
  const rows: Tally = new Map();
  const add = (name: string, ink: Ink, count: number) =>
    rows.set(name, { ink, count: count + (rows.get(name)?.count ?? 0) });
  for (const table of world.tables.filter(isBody)) {
    const teams = table.column("tactus.GhostTeam.team");
    if (mode === "prototype")
      add(table.prototype ?? "No prototype", coloring.ofPrototype(table.prototype), table.size);
    else if (teams) for (const team of teams) add(`Team ${team}`, seriesInk(team), 1);
    else add("No team", NEUTRAL, table.size);
  }
  return rows;
}

/** Says what the colours mean, and lets the user choose that. */
export function Legend({ world, coloring }: { world: GhostWorld; coloring: Coloring }): JSX.Element {
  const mode = coloring.modeFor(world);
  const rows = mode === "heading" ? [] : [...tally(world, coloring, mode)];
  const choose = (chosen: ColorBy) => {
    coloring.chosen = chosen;
  };
  return (
    <section class="float legend" aria-label="Legend">
      <select
        aria-label="Colours"
        value={mode}
        onChange={(event) => choose(event.currentTarget.value as ColorBy)}
      >
        <option value="prototype">By prototype</option>
        <option value="team">By team</option>
        <option value="heading">By heading</option>
      </select>
      {mode === "heading" && (
        <>
          <div class="legend-wheel" style={{ background: `linear-gradient(90deg, ${WHEEL.join()})` }} />
          <small class="row compass">
            {["E", "N", "W", "S", "E "].map((point) => (
              <span key={point}>{point}</span>
            ))}
          </small>
        </>
      )}
      {rows.slice(0, MAX_ROWS).map(([name, { ink, count }]) => (
        <div key={name} class="row">
          <span class="swatch" style={{ color: ink.css }} />
          <span class="grow clip" title={name}>
            {name}
          </span>
          <span class="muted figures">{formatCount(count)}</span>
        </div>
      ))}
      {rows.length > MAX_ROWS && <small>and {rows.length - MAX_ROWS} more</small>}
    </section>
  );
}
