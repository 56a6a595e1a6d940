// A game's records and their types, read once from its module's tactus_schema.
import { CONSTANTS, NAMES, type Pointer, STRUCTS } from "../core/abi.js";
import type { Memory } from "../core/memory.js";
import type { Lane } from "./lanes.js";

export interface Field {
  readonly name: string;
  readonly type: Type;
  readonly firstLane: number;
  readonly required: boolean;
}

export interface Type {
  readonly kind: (typeof NAMES.KIND)[number];
  readonly laneCount: number;
  /** A list's most items. */
  readonly size: number;
  /** A record's. */
  readonly name: string;
  /** Only an optional or a list has one. */
  readonly element: Type;
  /** In order of name. */
  readonly fields: readonly Field[];
  readonly enumNames: readonly string[];
}

export interface RecordType {
  /** What the module's functions call it. */
  readonly index: number;
  readonly name: string;
  /** Of an item, for a buffer. */
  readonly type: Type;
  readonly defaults: readonly Lane[];
  readonly isBuffer: boolean;
  readonly isCommand: boolean;
  readonly enableable: boolean;
}

export interface Schema {
  readonly records: readonly RecordType[];
  /** A built-in is also here as `tactus.Name`. */
  readonly byName: ReadonlyMap<string, RecordType>;
  /** Undefined if the game takes none. */
  readonly input: RecordType | undefined;
}

function readType(memory: Memory, at: Pointer): Type {
  const { type, field } = STRUCTS;
  const element = memory.uint32(at + type.element);
  const fields = memory.array(at + type.fields, at + type.field_count, field.sizeof, (place) => ({
    name: memory.text(place + field.name),
    type: readType(memory, memory.uint32(place + field.type)),
    firstLane: memory.uint32(place + field.first_lane),
    required: memory.bool(place + field.required),
  }));
  return {
    kind: NAMES.KIND[memory.int32(at + type.kind)],
    laneCount: memory.uint32(at + type.lane_count),
    size: memory.uint32(at + type.size),
    name: memory.text(at + type.name),
    element: (element === 0 ? undefined : readType(memory, element)) as Type,
    fields: fields.sort((a, b) => (a.name < b.name ? -1 : 1)),
    enumNames: memory.array(at + type.enum_names, at + type.enum_count, 4, (place) => memory.text(place)),
  };
}

export function readSchema(memory: Memory, at: Pointer): Schema {
  const { schema, record } = STRUCTS;
  const byName = new Map<string, RecordType>();
  const places = memory.array(at + schema.records, at + schema.record_count, record.sizeof, (place) => place);
  const records = places.map((place, index) => {
    const type = readType(memory, memory.uint32(place + record.type));
    const role = memory.int32(place + record.role);
    const read = {
      index,
      name: memory.text(place + record.name),
      type,
      defaults: memory.lanes(memory.uint32(place + record.defaults), type.laneCount),
      isBuffer: role === CONSTANTS.ROLE.BUFFER,
      isCommand: role === CONSTANTS.ROLE.COMMAND,
      enableable: memory.bool(place + record.enableable),
    };
    byName.set(read.name, read).set(memory.text(place + record.full_name), read);
    return read;
  });
  return { records, byName, input: records[memory.int32(at + schema.input)] };
}
