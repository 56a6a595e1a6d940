import { RowList } from "./column.js";
import { matchRows, NO_ROW, type Section, slotOf } from "./section.js";

/** Far more than any world reaches, and exact with a fraction. */
export const MAX_TICK = 2 ** 40;

export interface Moment {
  readonly tick: number;
  readonly frame: number;
  readonly paused: boolean;
}

/** A world's ghosts at one frame. Whoever keeps one must `hold` it, or its memory will be used again. */
export class Snapshot implements Moment {
  readonly tick: number;
  readonly frame: number;
  readonly paused: boolean;
  /** In order of key. */
  readonly sections: readonly Section[];
  readonly #byName = new Map<string, Section>();

  constructor({ tick, frame, paused }: Moment, sections: readonly Section[]) {
    this.tick = tick;
    this.frame = frame;
    this.paused = paused;
    this.sections = sections;
    for (const section of sections) this.#byName.set(section.layout.name, section);
  }

  get size(): number {
    return this.sections.reduce((sum, section) => sum + section.size, 0);
  }

  /** By its layout's name. */
  section(name: string): Section | undefined {
    return this.#byName.get(name);
  }

  sectionOf(id: number): Section | undefined {
    return this.sections.find((section) => section.rowOf(id) !== NO_ROW);
  }

  hold(): this {
    for (const section of this.sections) for (const column of section.columns) column?.hold();
    return this;
  }

  release(): void {
    for (const section of this.sections) for (const column of section.columns) column?.release();
  }
}

/** Leaves out each row whose id is also in a later section with the same domain and prototype and other flags. */
export function withoutRepeats(snapshot: Snapshot): Snapshot {
  const sections: Section[] = [];
  let changed = false;
  // The ghosts of the sections from `listed` on that have this domain and prototype.
  const later = new Set<number>();
  let listed = snapshot.sections.length;
  for (let index = listed - 1; index >= 0; index--) {
    const section = snapshot.sections[index];
    const { key } = section.layout;
    const next = snapshot.sections.at(index + 1)?.layout.key;
    if (key.domain !== next?.domain || key.prototype !== next.prototype) {
      if (later.size > 0) later.clear();
      listed = index + 1;
    } else if (key.owner !== next.owner || key.predicted !== next.predicted) {
      for (; listed > index + 1; listed--) for (const id of snapshot.sections[listed - 1].ids) later.add(id);
    }
    const rows: number[] = [];
    for (let row = 0; later.size > 0 && row < section.size; row++)
      if (!later.has(section.ids[row])) rows.push(row);
    if (later.size === 0 || rows.length === section.size) {
      sections.push(section);
    } else {
      changed = true;
      if (rows.length > 0) sections.push(section.pick(rows));
    }
  }
  return changed ? new Snapshot(snapshot, sections.reverse()) : snapshot;
}

const room = new RowList();

/** Whether a ghost that joined a section shares its domain and slot with another. `old` has no such pair. */
export function sharesASlot(snapshot: Snapshot, old: Snapshot | undefined): boolean {
  if (snapshot.sections.length < 2) return false;
  // The low 32 bits of their ids.
  const places = new Set<number>();
  let arrivals = 0;
  for (const { ids, layout } of snapshot.sections) {
    const before = old?.section(layout.name)?.ids;
    if (before === ids) continue;
    const rows = before && matchRows(ids, before, room);
    for (let row = 0; row < ids.length; row++) {
      if (rows && rows[row] !== NO_ROW) continue;
      places.add(ids[row] | 0);
      arrivals++;
    }
  }
  let matches = 0;
  for (const section of snapshot.sections) {
    if (section.size < places.size) {
      for (const id of section.ids) if (places.has(id | 0)) matches++;
    } else {
      const { domain } = section.layout.key;
      for (const place of places)
        if (place >>> 30 === domain && section.rowOfSlot(slotOf(place)) !== NO_ROW) matches++;
    }
  }
  return places.size < arrivals || matches > arrivals;
}
