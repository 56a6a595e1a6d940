// "A snapshot" in docs/wire-format.md.
import { Code, ConnectError } from "@connectrpc/connect";
import { resourceExhausted } from "../errors.js";
import type { GhostSchema } from "../schema/ghost_schema.js";
import { BitReader, HEAVY, LIGHT } from "./bit_reader.js";
import { compareKeys, Layout, type LayoutKey } from "./layout.js";
import type { Fates, Reading } from "./membership.js";
import { Section } from "./section.js";
import { SectionReader, weightOf } from "./section_reader.js";
import { MAX_TICK, type Moment, Snapshot, sharesASlot, withoutRepeats } from "./snapshot.js";

const MAX_BASELINE_AGE = 127;
export const MAX_MESSAGE_BYTES = 2 ** 28 - 1;

export interface DecoderOptions {
  /** The most ids and values that one snapshot may decode to. */
  maxValues?: number;
  /** False does all arithmetic in 64 bits, for comparison. */
  fast?: boolean;
}

export interface Update extends Fates {
  /** Without repeats. It lasts until the next snapshot is decoded, unless it is held. */
  readonly snapshot: Snapshot;
}

interface Decoded {
  readonly sequence: number;
  readonly whole: Snapshot;
  readonly withoutRepeats: Snapshot;
}

interface Header extends Moment {
  readonly usual: boolean;
  /** Newest first. */
  readonly baselines: readonly Decoded[];
}

/** Decodes one stream. It trusts nothing, and an error leaves it as it was. */
export class PackedDecoder {
  readonly schema: GhostSchema;
  readonly #maxValues: number;
  readonly #input = new BitReader();
  readonly #sections: SectionReader;
  /** Oldest first. */
  readonly #history: Decoded[] = [];

  constructor(schema: GhostSchema, { maxValues = 2 ** 25, fast = true }: DecoderOptions = {}) {
    this.schema = schema;
    this.#maxValues = maxValues;
    this.#sections = new SectionReader(fast);
  }

  /** Throws NotFound if a baseline is missing, and OutOfRange if the snapshot is not the newest. */
  decode(sequence: number, bytes: Uint8Array): Update {
    if (sequence <= (this.#history.at(-1)?.sequence ?? 0)) {
      throw new ConnectError(`snapshot ${sequence} is not the newest`, Code.OutOfRange);
    }
    if (bytes.length > MAX_MESSAGE_BYTES)
      throw resourceExhausted(`snapshot ${sequence} has ${bytes.length} bytes`);
    const input = this.#input;
    input.start(bytes);
    const fates: Fates = { leftView: new Set(), spawnTicks: new Map() };
    let valuesLeft = this.#maxValues;
    const spend = (values: number) => {
      valuesLeft -= values;
      if (valuesLeft < 0)
        throw resourceExhausted(`snapshot ${sequence} holds more than ${this.#maxValues} values`);
    };
    const header = this.#readHeader(sequence);
    const reading: Reading = { input, tick: header.tick, fates, spend };
    if (!header.usual) readLeavers(reading);
    const baselines = header.baselines.map(({ whole }) => whole);
    const sections = this.#readOldSections(reading, baselines);
    if (!header.usual) this.#readNewSections(reading, baselines, sections);
    input.check(input.left < 8, "bytes follow its end");

    const whole = new Snapshot(header, sections);
    const snapshot = withoutRepeats(whole);
    input.check(!sharesASlot(snapshot, header.baselines.at(0)?.withoutRepeats), "two ghosts have one slot");
    this.#history.push({ sequence, whole: whole.hold(), withoutRepeats: snapshot.hold() });
    // The server never goes back to a baseline older than one that it has used.
    this.#forgetBefore(Math.max(header.baselines.at(-1)?.sequence ?? 0, sequence - MAX_BASELINE_AGE + 1));
    return { snapshot, ...fates };
  }

  #forgetBefore(sequence: number): void {
    while (this.#history[0].sequence < sequence) {
      const old = this.#history.shift();
      old?.whole.release();
      old?.withoutRepeats.release();
    }
  }

  #readHeader(sequence: number): Header {
    const input = this.#input;
    const usual = input.flag();
    const baselines: Decoded[] = [];
    for (let count = usual ? 3 : input.bits(2), age = 0; baselines.length < count; ) {
      age += 1 + (usual && age > 0 ? 0 : input.atMost(MAX_BASELINE_AGE, 0, usual ? LIGHT : HEAVY));
      const found = this.#history.find((decoded) => decoded.sequence === sequence - age);
      if (!found) throw new ConnectError(`snapshot ${sequence} needs one that did not arrive`, Code.NotFound);
      input.check(
        found.whole.tick <= (baselines.at(-1)?.whole.tick ?? MAX_TICK),
        "its baselines go back in time",
      );
      baselines.push(found);
    }
    const newest = baselines.at(0)?.whole;
    const ticks = usual ? sequence - baselines[0].sequence : input.number(1, HEAVY);
    const tick = (newest?.tick ?? 0) + ticks;
    const frame = (newest?.frame ?? 0) + ticks + (usual ? 0 : input.number(0, HEAVY));
    input.check(tick <= MAX_TICK && Number.isSafeInteger(frame), "no world can reach its tick or frame");
    return { usual, baselines, tick, frame, paused: !usual && input.flag() };
  }

  #readOldSections(reading: Reading, baselines: readonly Snapshot[]): Section[] {
    const olds = baselines.at(0)?.sections ?? [];
    const sections: Section[] = [];
    for (let next = 0; next < olds.length; next++) {
      for (let kept = reading.input.atMost(olds.length - next); kept > 0; kept--)
        sections.push(keep(reading, olds[next++]));
      const section = next < olds.length && this.#sections.read(reading, olds[next].layout, baselines);
      if (section) sections.push(section);
    }
    return sections;
  }

  #readNewSections(reading: Reading, baselines: readonly Snapshot[], sections: Section[]): void {
    const { input } = reading;
    const { components, prototypes } = this.schema;
    for (let last: LayoutKey | undefined; input.flag(); ) {
      const key = this.#readKey();
      input.check(!last || compareKeys(last, key) < 0, "its new sections are out of order");
      last = key;
      // A layout takes about as much memory as 32 values for each lane, sent or not.
      for (const index of key.components) reading.spend(32 * (1 + components[index].lanes.length));
      for (const value of prototypes[key.prototype - 1]?.values.values() ?? [])
        reading.spend(1 + value.lanes.length);
      reading.spend(128);
      const layout = new Layout(this.schema, key);
      input.check(!baselines.at(0)?.section(layout.name), "a new section is not new");
      const section = this.#sections.read(reading, layout, baselines);
      input.check(section !== undefined, "a new section has no rows");
      if (section) sections.push(section);
    }
    sections.sort((a, b) => compareKeys(a.layout.key, b.layout.key));
  }

  #readKey(): LayoutKey {
    const input = this.#input;
    const { components, prototypes } = this.schema;
    const head = {
      domain: input.atMost(2),
      prototype: input.atMost(prototypes.length, 2),
      owner: input.flag(),
      predicted: input.flag(),
    };
    const present = new Set(prototypes[head.prototype - 1]?.values.keys());
    const toggled = new Int32Array(components.length);
    for (const index of toggled.subarray(0, input.rows(components.length, toggled))) {
      if (!present.delete(index)) present.add(index);
    }
    return { ...head, components: [...present].sort((a, b) => a - b) };
  }
}

function readLeavers({ input, fates, spend }: Reading): void {
  const count = input.count();
  spend(4 * count);
  for (let i = 0, id = 0; i < count; i++) {
    id += input.number(8, HEAVY);
    fates.leftView.add(id);
  }
}

function keep(reading: Reading, old: Section): Section {
  reading.spend(old.size + old.columns.length);
  for (const column of old.columns) if (column) reading.spend(old.size);
  for (const items of old.buffers) reading.spend(weightOf(items));
  // Its held rows turned out to be current.
  return old.held ? new Section(old.layout, old.ids, old.columns, old.buffers) : old;
}
