// The types of docs/formats.md, and where their lanes lie.
import type { ByteReader } from "./byte_reader.js";

export interface Field {
  readonly name: string;
  readonly type: Type;
  readonly firstLane: number;
}

type Shape =
  | {
      readonly kind:
        | "bool"
        | "signed"
        | "unsigned"
        | "fixed"
        | "vec2"
        | "vec3"
        | "angle"
        | "duration"
        | "entity";
    }
  | { readonly kind: "enum"; readonly names: readonly string[] }
  | { readonly kind: "id"; readonly of: string }
  | { readonly kind: "text"; readonly bytes: number }
  | { readonly kind: "optional" | "list"; readonly capacity: number; readonly element: Type }
  | { readonly kind: "record"; readonly name: string; readonly fields: readonly Field[] };

export type Type = Shape & { readonly laneCount: number };
export type RecordType = Extract<Type, { kind: "record" }>;

export function typeOf<S extends Shape>(shape: S): S & { laneCount: number } {
  return { ...shape, laneCount: laneCountOf(shape) };
}

function laneCountOf(shape: Shape): number {
  switch (shape.kind) {
    case "vec2":
      return 2;
    case "vec3":
      return 3;
    case "text":
      return Math.ceil(shape.bytes / 8);
    case "optional":
    case "list":
      return 1 + shape.capacity * shape.element.laneCount;
    case "record":
      return shape.fields.reduce((sum, field) => sum + field.type.laneCount, 0);
    default:
      return 1;
  }
}

/** The fields are in order of name. */
export function recordOf(name: string, members: readonly Omit<Field, "firstLane">[]): RecordType {
  let lanes = 0;
  const fields = members.map((member) => {
    lanes += member.type.laneCount;
    return { ...member, firstLane: lanes - member.type.laneCount };
  });
  return typeOf({ kind: "record", name, fields });
}

// biome-ignore format: in the order of their numbers
const KINDS = [
  "bool", "signed", "unsigned", "enum", "fixed", "vec2", "vec3", "angle", "duration", "entity", "id", "text",
  "optional", "list", "record",
] as const;

export const MAX_DEPTH = 16;
export const MAX_LANES = 65_536;

export function readType(input: ByteReader, depth = 0): Type {
  input.check(depth <= MAX_DEPTH, "a type nests too deep");
  const type = readShape(input, depth);
  input.check(type.laneCount <= MAX_LANES, "a type has too many lanes");
  // So the work of walking a type follows its lanes.
  input.check(type.laneCount > 0 || depth === 0, "a part of a type has no lane");
  return type;
}

function readShape(input: ByteReader, depth: number): Type {
  const kind = KINDS[input.atMost(KINDS.length - 1)];
  switch (kind) {
    case "signed":
    case "unsigned":
      input.atMost(64);
      return typeOf({ kind });
    case "enum":
      return typeOf({ kind, names: input.list(input.count(), () => input.text()) });
    case "id":
      return typeOf({ kind, of: input.text() });
    case "text":
      return typeOf({ kind, bytes: input.atMost(8 * MAX_LANES) });
    case "optional":
    case "list": {
      const capacity = kind === "list" ? input.atMost(MAX_LANES) : 1;
      return typeOf({ kind, capacity, element: readType(input, depth + 1) });
    }
    case "record": {
      const name = input.text();
      const members = input.list(input.count(), () => ({
        name: input.text(),
        type: readType(input, depth + 1),
      }));
      input.check(namesRise(members), "fields are out of order");
      return recordOf(name, members);
    }
    default:
      return typeOf({ kind });
  }
}

export function namesRise(items: readonly { name: string }[]): boolean {
  return items.every((item, i) => i === 0 || items[i - 1].name < item.name);
}

export type LaneKind = "plain" | "fixed" | "angle" | "duration";

export interface LaneShape {
  readonly kind: LaneKind;
  /** 1 to 3 in a vector, and otherwise 0. */
  readonly axis: number;
  /** The first lane of the innermost optional or list that holds it. */
  readonly guard: number | undefined;
}

export function laneShapesOf(type: Type, lanes: LaneShape[] = [], guard?: number): LaneShape[] {
  if (type.kind === "record") {
    for (const field of type.fields) laneShapesOf(field.type, lanes, guard);
  } else if (type.kind === "optional" || type.kind === "list") {
    const first = lanes.push({ kind: "plain", axis: 0, guard }) - 1;
    for (let i = 0; i < type.capacity; i++) laneShapesOf(type.element, lanes, first);
  } else if (type.kind === "vec2" || type.kind === "vec3") {
    for (let axis = 1; axis <= type.laneCount; axis++) lanes.push({ kind: "fixed", axis, guard });
  } else {
    const kind =
      type.kind === "fixed" || type.kind === "angle" || type.kind === "duration" ? type.kind : "plain";
    for (let i = 0; i < type.laneCount; i++) lanes.push({ kind, axis: 0, guard });
  }
  return lanes;
}

/**
 * The lane that a path names, such as `value.x`, `slots.2.count` or `slots.length`. An optional is passed through,
 * and its `length` is 0 or 1. Undefined unless the path ends at a number.
 */
export function laneAt(type: Type, path: readonly string[]): number | undefined {
  const [step, ...rest] = path;
  const inside = (first: number, part: Type, steps: readonly string[]) => {
    const lane = laneAt(part, steps);
    return lane === undefined ? undefined : first + lane;
  };
  switch (type.kind) {
    case "record": {
      const field = type.fields.find(({ name }) => name === step);
      return field && inside(field.firstLane, field.type, rest);
    }
    case "optional":
    case "list":
      if (step === "length" && rest.length === 0) return 0;
      if (type.kind === "optional") return inside(1, type.element, path);
      if (!/^\d+$/.test(step) || Number(step) >= type.capacity) return undefined;
      return inside(1 + Number(step) * type.element.laneCount, type.element, rest);
    case "vec2":
    case "vec3": {
      const axis = ["x", "y", "z"].indexOf(step);
      return axis >= 0 && axis < type.laneCount && rest.length === 0 ? axis : undefined;
    }
    case "text":
    case "id":
      return undefined;
    default:
      return path.length === 0 ? 0 : undefined;
  }
}
