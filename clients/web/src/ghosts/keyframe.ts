import { RowList } from "../codec/column.js";
import type { Update } from "../codec/decoder.js";
import { matchRows, NO_ROW, type Section, sameIds } from "../codec/section.js";
import type { Moment } from "../codec/snapshot.js";
import { type Place, Samples, type TeleportRule } from "./samples.js";
import type { Appearance } from "./types.js";

const matches = new RowList();

function forEachMissing(section: Section, other: Section | undefined, visit: (row: number) => void): void {
  if (other && sameIds(section.ids, other.ids)) return;
  const rows = other && matchRows(section.ids, other.ids, matches);
  for (let row = 0; row < section.size; row++) if (!rows || rows[row] === NO_ROW) visit(row);
}

/** A snapshot, and how it differs from the one before. Whoever keeps one must `hold` it. */
export class Keyframe implements Moment {
  readonly tick: number;
  readonly frame: number;
  readonly paused: boolean;
  /** By their layouts' names. */
  readonly sections = new Map<string, Samples>();
  /** Where the ghosts are that changed sections. */
  readonly moved = new Map<number, Place>();
  readonly gone: Appearance[] = [];
  /** A ghost that is shown early is taken out. */
  readonly came = new Map<number, Appearance["reason"]>();
  /** The ghosts that spawned before this tick, and when. */
  readonly earlySpawns: (Place & { readonly tick: number })[] = [];
  #holders = 0;

  constructor(
    { snapshot, leftView, spawnTicks }: Update,
    before: Keyframe | undefined,
    teleports: TeleportRule,
  ) {
    this.tick = snapshot.tick;
    this.frame = snapshot.frame;
    this.paused = snapshot.paused;
    const departed = new Map<number, Place>();
    for (const [name, samples] of before?.sections ?? []) {
      const { section } = samples;
      forEachMissing(section, snapshot.section(name), (row) =>
        departed.set(section.ids[row], { samples, row }),
      );
    }
    for (const section of snapshot.sections) {
      const old = before?.sections.get(section.layout.name);
      const movers = new Map<number, Place>();
      const arrivals: number[] = [];
      forEachMissing(section, old?.section, (row) => {
        const from = departed.get(section.ids[row]);
        if (from) movers.set(row, from);
        else arrivals.push(row);
      });
      const samples = new Samples(section, this.tick, { before: old, movers }, teleports);
      this.sections.set(section.layout.name, samples);
      for (const row of movers.keys()) {
        departed.delete(section.ids[row]);
        this.moved.set(section.ids[row], { samples, row });
      }
      for (const row of arrivals) {
        const tick = spawnTicks.get(section.ids[row]);
        this.came.set(section.ids[row], tick === undefined ? "cameIntoView" : "spawned");
        if (tick !== undefined && tick < this.tick) this.earlySpawns.push({ samples, row, tick });
      }
    }
    for (const id of departed.keys())
      this.gone.push({ id, reason: leftView.has(id) ? "leftView" : "destroyed" });
  }

  hold(): this {
    if (this.#holders++ === 0) for (const samples of this.sections.values()) samples.hold();
    return this;
  }

  release(): void {
    if (--this.#holders === 0) for (const samples of this.sections.values()) samples.release();
  }
}
