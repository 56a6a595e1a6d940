// Where a table's ghosts are between their samples.

import { RowList } from "../codec/column.js";
import type { Part } from "../codec/layout.js";
import { matchRows, NO_ROW } from "../codec/section.js";
import type { PlayerId } from "../net/player_id.js";
import type { Keyframe } from "./keyframe.js";
import { type Place, type Samples, shortTurn } from "./samples.js";

/** The moment that a world shows. All times are in ticks. */
export interface Playhead {
  readonly tick: number;
  /** Those after the one that is shown. */
  readonly coming: readonly Keyframe[];
  readonly maxExtrapolation: number;
  readonly player: PlayerId | undefined;
  /** When to show the player's own ghosts, if that is later than `tick`. */
  readonly ownTick: number | undefined;
}

// A row with no later sample carries on as it came, and one that will be gone waits.
const CARRY_ON = 0;
const WAIT = 1;

const matches = new RowList();

/** Whether a row is the player's. */
export function isOwned(samples: Samples, row: number, player: PlayerId | undefined): boolean {
  const { section } = samples;
  const { layout } = section;
  if (layout.key.owner) return true;
  const column = layout.part("tactus.GhostOwner")?.columns[0] ?? layout.part("tactus.Seat")?.columns[0];
  return column !== undefined && section.value(column, row) === player;
}

/** For each row, the sample whose slope it follows. That is planned once for each list of keyframes. */
export class Motion {
  #samples!: Samples;
  #coming: readonly Keyframe[] | undefined;
  #sources: (Samples | undefined)[] = [];
  readonly #sourceOf = new RowList();
  readonly #sourceRow = new RowList();
  /** The newest sample of each of the player's rows. `last` if the ghost is gone after it. */
  readonly #leading = new Map<number, Place & { last: boolean }>();

  /** Adds to each row's sampled value of a blended lane how far it has got since. */
  advanceAll(samples: Samples, at: Playhead, part: Part, lane: number, values: Float64Array): void {
    this.#plan(samples, at);
    const slopes = this.#sources.map((source) => source?.slopesOf(part.component.name, lane));
    const [sourceOf, sourceRow] = [this.#sourceOf.rows, this.#sourceRow.rows];
    const { tick, maxExtrapolation } = at;
    for (let row = 0; row < values.length; row++) {
      const source = sourceOf[row];
      const slope = slopes[source];
      if (!slope) continue;
      const elapsed = Math.max(tick - samples.tickOf(row), 0);
      values[row] +=
        slope[sourceRow[row]] * (source === CARRY_ON ? Math.min(elapsed, maxExtrapolation) : elapsed);
    }
    for (const row of this.#leading.keys()) {
      values[row] =
        (samples.valueAt(part.component.name, lane, row) ?? 0) + this.offset(samples, at, part, lane, row);
    }
  }

  /** What `advanceAll` adds to one row. */
  offset(samples: Samples, at: Playhead, part: Part, lane: number, row: number): number {
    this.#plan(samples, at);
    const { name, lanes } = part.component;
    const lead = lanes[lane].guard === undefined ? this.#leading.get(row) : undefined;
    const newest = lead?.samples.valueAt(name, lane, lead.row);
    if (lead && newest !== undefined && at.ownTick !== undefined) {
      const step = newest - (samples.valueAt(name, lane, row) ?? 0);
      const elapsed = Math.min(
        at.ownTick - lead.samples.tickOf(lead.row),
        lead.last ? 0 : at.maxExtrapolation,
      );
      const slope = lead.samples.slopesOf(name, lane)?.[lead.row] ?? 0;
      return (lanes[lane].kind === "angle" ? shortTurn(step) : step) + slope * Math.max(elapsed, -1);
    }
    const source = this.#sourceOf.rows[row];
    const slope = this.#sources[source]?.slopesOf(name, lane)?.[this.#sourceRow.rows[row]] ?? 0;
    const elapsed = Math.max(at.tick - samples.tickOf(row), 0);
    return slope * (source === CARRY_ON ? Math.min(elapsed, at.maxExtrapolation) : elapsed);
  }

  #plan(samples: Samples, at: Playhead): void {
    if (this.#samples === samples && this.#coming === at.coming) return;
    this.#samples = samples;
    this.#coming = at.coming;
    const { ids, size, layout } = samples.section;
    const sourceOf = this.#sourceOf.reset(size).fill(CARRY_ON, 0, size);
    const sourceRow = this.#sourceRow.reset(size);
    for (let row = 0; row < size; row++) sourceRow[row] = row;
    const sources: (Samples | undefined)[] = [samples, undefined];
    let open = size;
    for (const keyframe of at.coming) {
      if (open === 0) break;
      const same = keyframe.sections.get(layout.name);
      const rows = same && matchRows(ids, same.section.ids, matches);
      const sameIndex = sources.push(same) - 1;
      for (let row = 0; row < size; row++) {
        if (sourceOf[row] !== CARRY_ON) continue;
        if (rows && rows[row] !== NO_ROW) {
          if (same.isHeld(rows[row])) continue;
          sourceOf[row] = sameIndex;
          sourceRow[row] = rows[row];
        } else {
          const moved = keyframe.moved.get(ids[row]);
          sourceOf[row] = moved ? sources.push(moved.samples) - 1 : WAIT;
          sourceRow[row] = moved?.row ?? 0;
        }
        open--;
      }
    }
    this.#sources = sources;
    this.#planOwn(samples, at);
  }

  #planOwn(samples: Samples, { coming, player, ownTick }: Playhead): void {
    const { ids, layout } = samples.section;
    if (this.#leading.size > 0) this.#leading.clear();
    if (ownTick === undefined || !(layout.key.owner || layout.part("tactus.GhostOwner"))) return;
    for (let row = 0; row < ids.length; row++) {
      if (!isOwned(samples, row, player)) continue;
      const lead = { samples, row, last: false };
      for (const keyframe of coming) {
        const same = keyframe.sections.get(lead.samples.section.layout.name);
        const sameRow = same?.section.rowOf(ids[row]) ?? NO_ROW;
        const next =
          same && sameRow !== NO_ROW ? { samples: same, row: sameRow } : keyframe.moved.get(ids[row]);
        Object.assign(lead, next ?? { last: true });
        if (lead.last) break;
      }
      this.#leading.set(row, lead);
    }
  }
}
