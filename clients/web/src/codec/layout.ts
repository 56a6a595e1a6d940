// Which lanes a section sends, and in what order: "Layouts" in docs/wire-format.md.
import type { Component, GhostSchema, PrototypeValue, SendRule } from "../schema/ghost_schema.js";
import type { Lane } from "../schema/lanes.js";
import { BUILTIN_PREFIX, findRecord } from "../schema/names.js";
import { Quantizer } from "../schema/quantizer.js";
import type { Field } from "../schema/types.js";

export interface LayoutKey {
  readonly domain: number;
  /** 1 plus its index, or 0 for none. */
  readonly prototype: number;
  readonly owner: boolean;
  readonly predicted: boolean;
  readonly components: readonly number[];
}

export function compareKeys(a: LayoutKey, b: LayoutKey): number {
  const head =
    a.domain - b.domain || a.prototype - b.prototype || +a.owner - +b.owner || +a.predicted - +b.predicted;
  if (head !== 0) return head;
  for (let i = 0; i < a.components.length && i < b.components.length; i++) {
    if (a.components[i] !== b.components[i]) return a.components[i] - b.components[i];
  }
  return a.components.length - b.components.length;
}

export interface SentLane {
  /** Within its component. */
  readonly lane: number;
  readonly quantizer: Quantizer;
  /** Quantised. */
  readonly initial: Lane;
}

export interface Channel {
  readonly firstColumn: number;
  width: number;
}

export interface BufferLayout {
  readonly item: readonly SentLane[];
  /** The sent lanes of the prototype's items, quantised. */
  readonly initial: readonly Lane[];
}

/** It has channels, or is the buffer with this index. */
export type Unit = readonly Channel[] | number;

/** A component in a layout. */
export interface Part {
  readonly component: Component;
  /** For a buffer, a default item's. */
  readonly initial: readonly Lane[];
  /** By lane. Undefined for one that is not sent. */
  readonly columns: (number | undefined)[];
  /** The sent lanes that clients blend between snapshots. */
  readonly blended: number[];
  enabledColumn?: number;
  buffer?: number;
}

export class Layout {
  readonly schema: GhostSchema;
  readonly key: LayoutKey;
  /** Equal for equal keys. */
  readonly name: string;
  readonly parts: Part[] = [];
  readonly columns: SentLane[] = [];
  readonly buffers: BufferLayout[] = [];
  readonly units: Unit[] = [];
  readonly #named = new Map<string, Part>();

  constructor(schema: GhostSchema, key: LayoutKey) {
    this.schema = schema;
    this.key = key;
    this.name = JSON.stringify(key);
    for (const index of key.components) {
      const component = schema.components[index];
      const given = schema.prototypes[key.prototype - 1]?.values.get(index);
      const initial =
        given && !component.isBuffer ? given.lanes : component.lanes.map((lane) => lane.default);
      const part: Part = { component, initial, columns: [], blended: [] };
      this.parts.push(part);
      for (const name of [component.name, BUILTIN_PREFIX + component.name]) {
        if (findRecord(schema.components, name) === component) this.#named.set(name, part);
      }
      if (component.isBuffer) this.#addBuffer(part, given?.lanes ?? []);
      else this.#addFields(part, given);
    }
  }

  part(component: string): Part | undefined {
    return this.#named.get(component);
  }

  #addFields(part: Part, given: PrototypeValue | undefined): void {
    const { type, lanes, enableable } = part.component;
    for (const [index, field] of type.fields.entries()) {
      const channels: Channel[] = [];
      for (const sent of this.#sentLanes(part, field, index)) {
        if (lanes[sent.lane].axis > 1) channels[channels.length - 1].width++;
        else channels.push({ firstColumn: this.columns.length, width: 1 });
        part.columns[sent.lane] = this.columns.push(sent) - 1;
        if (lanes[sent.lane].interpolated) part.blended.push(sent.lane);
      }
      if (channels.length > 0) this.units.push(channels);
    }
    if (!enableable) return;
    part.enabledColumn = this.columns.length;
    this.units.push([{ firstColumn: part.enabledColumn, width: 1 }]);
    this.columns.push({
      lane: 0,
      quantizer: new Quantizer("plain", 0),
      initial: given?.enabled === false ? 0 : 1,
    });
  }

  #addBuffer(part: Part, items: readonly Lane[]): void {
    const { type } = part.component;
    const item = type.fields.flatMap((field, index) => this.#sentLanes(part, field, index));
    if (item.length === 0) return;
    const initial: Lane[] = [];
    for (let at = 0; at < items.length; at += type.laneCount) {
      for (const { lane, quantizer } of item) initial.push(quantizer.quantize(items[at + lane]));
    }
    part.buffer = this.buffers.push({ item, initial }) - 1;
    this.units.push(part.buffer);
  }

  #sentLanes({ component, initial }: Part, field: Field, index: number): SentLane[] {
    const sent: SentLane[] = [];
    if (!this.#gets(component.fieldRules[index])) return sent;
    for (let lane = field.firstLane; lane < field.firstLane + field.type.laneCount; lane++) {
      const { axis, kind, steps } = component.lanes[lane];
      if (axis > this.schema.dimensions) continue;
      const quantizer = new Quantizer(kind, this.key.predicted ? 0 : steps);
      sent.push({ lane, quantizer, initial: quantizer.quantize(initial[lane]) });
    }
    return sent;
  }

  #gets({ audience, mode }: SendRule): boolean {
    return (
      (audience === "all" || audience === (this.key.owner ? "owner" : "others")) &&
      (mode === "any" || mode === (this.key.predicted ? "predicted" : "interpolated"))
    );
  }
}
