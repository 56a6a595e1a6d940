// Which ghosts a section has: the first half of "A section" in docs/wire-format.md.
import type { BitReader } from "./bit_reader.js";
import { RowList } from "./column.js";
import { type Section, slotOf } from "./section.js";

const MAX_SLOTS = 2 ** 26;
const MAX_GENERATION = 2 ** 21 - 1;

/** What a snapshot says about why ghosts came and went. It can name more of them than did. */
export interface Fates {
  /** Those that are gone, but still exist. */
  readonly leftView: Set<number>;
  /** When those that are new to the world spawned. */
  readonly spawnTicks: Map<number, number>;
}

/** The snapshot that is being read. */
export interface Reading {
  readonly input: BitReader;
  readonly tick: number;
  readonly fates: Fates;
  /** Counts values against the limit for one snapshot, before they take any memory. */
  spend(values: number): void;
}

const listed = new RowList();

export function readMembership(
  reading: Reading,
  domain: number,
  old: Section | undefined,
): { ids: Float64Array; held?: Uint8Array } {
  const { input } = reading;
  const before = old?.ids ?? new Float64Array(0);
  const gone = listed.reset(before.length);
  const goneCount = old ? input.rows(before.length, gone) : 0;
  for (let i = 0; i < goneCount; i++) if (input.flag()) reading.fates.leftView.add(before[gone[i]]);
  const arrivals = readArrivals(reading, domain, old);

  let ids = before;
  if (goneCount > 0 || arrivals.length > 0) {
    ids = new Float64Array(before.length - goneCount + arrivals.length);
    let [size, arrived, passed] = [0, 0, 0];
    for (let row = 0; row < before.length; row++) {
      if (passed < goneCount && gone[passed] === row) {
        passed++;
        continue;
      }
      for (; arrived < arrivals.length && slotOf(arrivals[arrived]) <= slotOf(before[row]); arrived++) {
        input.check(slotOf(arrivals[arrived]) !== slotOf(before[row]), "two ghosts have one slot");
        ids[size++] = arrivals[arrived];
      }
      ids[size++] = before[row];
    }
    ids.set(arrivals.subarray(arrived), size);
  }

  const heldRows = listed.reset(ids.length);
  const heldCount = old ? input.rows(ids.length, heldRows) : 0;
  if (heldCount === 0) return { ids };
  const held = new Uint8Array(ids.length);
  for (let i = 0; i < heldCount; i++) held[heldRows[i]] = 1;
  return { ids, held };
}

function readArrivals(reading: Reading, domain: number, old: Section | undefined): Float64Array {
  const { input, tick } = reading;
  const count = input.count();
  reading.spend(count);
  const arrivals = new Float64Array(count);
  if (count === 0) return arrivals;
  let slot = old && input.flag() ? slotOf(old.ids[old.size - 1]) + 1 : 0;
  const k = input.atMost(32, 1);
  const reused = input.flag();
  for (let i = 0; i < count; i++) {
    slot += input.atMost(MAX_SLOTS, k);
    input.check(slot > 0 && slot < MAX_SLOTS, "a ghost's slot is out of range");
    arrivals[i] = (reused ? input.atMost(MAX_GENERATION, 2) : 0) * 2 ** 32 + domain * 2 ** 30 + slot++;
  }
  if (!input.flag()) return arrivals;
  for (const id of arrivals) {
    const code = input.atMost(tick + 1);
    if (code !== 0) reading.fates.spawnTicks.set(id, tick + 1 - code);
  }
  return arrivals;
}
