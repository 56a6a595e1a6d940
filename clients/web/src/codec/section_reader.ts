// "A section" and "Items" in docs/wire-format.md.
import { type Lane, toLane, unzig } from "../schema/lanes.js";
import { HEAVY } from "./bit_reader.js";
import { Column, RowList } from "./column.js";
import { readExactValues } from "./exact_values.js";
import { readFastValues } from "./fast_values.js";
import { Group } from "./group.js";
import type { BufferLayout, Channel, Layout } from "./layout.js";
import { type Reading, readMembership } from "./membership.js";
import { type Items, NO_ROW, Section } from "./section.js";
import { baselinesOf, SectionModel } from "./section_model.js";
import type { Snapshot } from "./snapshot.js";

const MAX_ITEMS = 65_536;

/** What a buffer counts for against a snapshot's limit. */
export function weightOf(items: Items | undefined): number {
  return items?.reduce((sum, lanes) => sum + 1 + lanes.length, 0) ?? 0;
}

export class SectionReader {
  readonly #model = new SectionModel();
  readonly #group = new Group(this.#model);
  readonly #listed = new RowList();

  /** Without `fast`, all arithmetic is in 64 bits. The result is the same. */
  constructor(readonly fast: boolean) {}

  /** Undefined if it has no rows. */
  read(reading: Reading, layout: Layout, baselines: readonly Snapshot[]): Section | undefined {
    const { input } = reading;
    const olds = baselinesOf(layout.name, baselines);
    const old = olds.at(0);
    const routine = olds.length >= 2 && input.flag();
    const { ids, held } =
      !routine && input.flag()
        ? readMembership(reading, layout.key.domain, old)
        : { ids: old?.ids, held: undefined };
    if (!ids?.length) return undefined;
    reading.spend(ids.length + layout.columns.length);

    const section = new Section(
      layout,
      ids,
      layout.columns.map(() => undefined),
      [],
      held,
    );
    const model = this.#model;
    model.prepare(section, olds, reading.tick, baselines);
    input.check(!routine || model.isAligned(1), "a routine section's baselines have other ghosts");

    const changed: boolean[] = [];
    for (const unit of layout.units) {
      const any = !routine && input.flag();
      if (typeof unit === "number") {
        changed.push(any);
        continue;
      }
      for (const channel of unit) {
        changed.push(routine ? model.changedLastTime(channel) : any && (unit.length === 1 || input.flag()));
      }
    }
    let next = 0;
    for (const unit of layout.units) {
      if (typeof unit === "number") {
        section.buffers[unit] = this.#readBuffer(reading, section, unit, changed[next++]);
        continue;
      }
      for (const channel of unit) {
        if (changed[next++]) this.#readChannel(reading, section, channel);
        else this.#keepChannel(reading, section, channel);
      }
    }
    return section;
  }

  #oldValues(column: number, size: number): Column {
    const model = this.#model;
    return Column.gather(model.valuesIn(0, column), model.indexIn(0, column), size, model.initial(column));
  }

  #keepChannel(reading: Reading, section: Section, { firstColumn, width }: Channel): void {
    for (let column = firstColumn; column < firstColumn + width; column++) {
      const old = this.#model.olds.at(0)?.columns[column];
      if (!old) continue;
      // A shared column counts too, so that a snapshot cannot grow without end over many messages.
      reading.spend(section.size);
      section.columns[column] = this.#model.isAligned(0) ? old : this.#oldValues(column, section.size);
    }
  }

  #readChannel(reading: Reading, section: Section, channel: Channel): void {
    const { input } = reading;
    const { fresh, still, moving } = this.#model;
    const group = this.#group;
    reading.spend(section.size * channel.width);
    const columns: Column[] = [];
    for (let column = channel.firstColumn; columns.length < channel.width; column++) {
      const values =
        moving.count === section.size ? new Column(section.size) : this.#oldValues(column, section.size);
      section.columns[column] = values;
      columns.push(values);
    }
    group.columns = columns;
    group.bits = section.layout.columns[channel.firstColumn].quantizer.bits;
    for (const rows of [fresh, still, moving]) {
      if (rows.count === 0) continue;
      group.read(input, channel, rows);
      const start = input.position;
      if (this.fast && readFastValues(input, group)) continue;
      input.position = start;
      readExactValues(input, group);
    }
  }

  #readBuffer(reading: Reading, section: Section, buffer: number, changed: boolean): Items | undefined {
    const model = this.#model;
    const old = model.olds.at(0)?.buffers[buffer];
    if (!changed && (!old || model.isAligned(0))) {
      reading.spend(weightOf(old));
      return old;
    }
    const layout = section.layout.buffers[buffer];
    const sent = this.#listed.reset(section.size);
    const sentCount = changed ? reading.input.rows(section.size, sent) : 0;
    const items: (readonly Lane[])[] = [];
    for (let row = 0, next = 0; row < section.size; row++) {
      const oldRow = model.rowsIn[0][row];
      const lanes = old && oldRow !== NO_ROW ? old[oldRow] : layout.initial;
      if (next < sentCount && sent[next] === row) {
        next++;
        items.push(readItems(reading, layout, lanes));
      } else {
        reading.spend(1 + lanes.length);
        items.push(lanes);
      }
    }
    return items;
  }
}

function readItems(reading: Reading, { item }: BufferLayout, old: readonly Lane[]): Lane[] {
  const count = reading.input.atMost(MAX_ITEMS) * item.length;
  reading.spend(1 + count);
  const lanes: Lane[] = [];
  for (let at = 0; at < count; at++) {
    const guess = at < old.length ? old[at] : at >= item.length ? lanes[at - item.length] : item[at].initial;
    const residual = unzig(reading.input.exactNumber(0, HEAVY));
    lanes.push(
      residual === 0n ? guess : toLane(BigInt(guess) + residual, item[at % item.length].quantizer.bits),
    );
  }
  return lanes;
}
