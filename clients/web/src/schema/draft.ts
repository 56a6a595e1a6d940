// From the JSON of the API's Component message to an input or a command. This checks shapes and names, and the core
// checks and converts the values.
import type { JsonObject } from "@bufbuild/protobuf";
import type { Handle } from "../core/handle.js";
import { invalidArgument } from "../errors.js";
import type { RecordType, Type } from "./types.js";

/** A value for tactus_set_number or tactus_set_text, or none for tactus_set_defaults. */
export type Assignment = [path: string, value?: number | string];

type Fields = Record<string, unknown>;

const AXES = ["x", "y", "z"];
const WHOLE_KINDS = ["signed", "unsigned", "entity"];

const isMap = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const has = (map: Fields, key: string): boolean => Object.hasOwn(map, key) && map[key] !== undefined;
const mustBe = (path: string, shape: string) => invalidArgument(`'${path}' must be ${shape}`);

function checkKeys(map: Fields, known: readonly string[], path: string): void {
  const unknown = Object.keys(map).find((key) => has(map, key) && !known.includes(key));
  if (unknown !== undefined) throw invalidArgument(`'${path}' has the unknown field '${unknown}'`);
}

/** Whether a map has any key that a value of this type can have. */
function hasKeyOf({ kind, element, fields }: Type, map: Fields): boolean {
  if (kind === "optional") return hasKeyOf(element, map);
  if (kind === "vec2" || kind === "vec3") return AXES.some((axis) => has(map, axis));
  return fields.some(({ name }) => has(map, name)) || (fields.length === 1 && hasKeyOf(fields[0].type, map));
}

function* assignFields({ fields }: Type, map: unknown, path: string): Iterable<Assignment> {
  const names = fields.map(({ name }) => name);
  if (!isMap(map)) throw mustBe(path, `an object {${names.join(", ")}}`);
  checkKeys(map, names, path);
  for (const { name, type } of fields) if (has(map, name)) yield* assign(type, map[name], `${path}.${name}`);
}

function* assignRecord(type: Type, value: unknown, path: string): Iterable<Assignment> {
  yield [path];
  // A record that has one field may be written as just that field's value.
  const [only] = type.fields;
  const isBare =
    type.fields.length === 1 && (!isMap(value) || (!has(value, only.name) && hasKeyOf(only.type, value)));
  if (isBare) return yield* assign(only.type, value, `${path}.${only.name}`);
  yield* assignFields(type, value, path);
  const missing = type.fields.find(({ name, required }) => required && !has(value as Fields, name));
  if (missing) throw invalidArgument(`'${path}' lacks the field '${missing.name}'`);
}

function* assignList({ element, size }: Type, items: unknown, path: string): Iterable<Assignment> {
  if (!Array.isArray(items) || items.length > size) throw mustBe(path, `a list of at most ${size} items`);
  // Emptying it first gives each item its defaults.
  yield [`${path}.length`, 0];
  yield [`${path}.length`, items.length];
  for (const [i, item] of items.entries()) yield* assign(element, item, `${path}.${i}`);
}

function* assignOptional({ element }: Type, value: unknown, path: string): Iterable<Assignment> {
  yield [`${path}.#`, 0];
  if (value === null) return;
  yield [`${path}.#`, 1];
  for (const assignment of assign(element, value, path)) {
    // A path passes through an optional, so a length there is never that of a list inside it.
    if (element.kind === "record" || assignment[0] !== `${path}.length`) yield assignment;
  }
}

function assignVector({ laneCount }: Type, value: unknown, path: string): Assignment[] {
  const axes = AXES.slice(0, laneCount);
  let numbers = typeof value === "string" ? value.split(",") : value;
  if (isMap(value)) {
    checkKeys(value, axes, path);
    numbers = axes.map((axis) => value[axis]);
  }
  if (!Array.isArray(numbers) || numbers.length < 2 || numbers.length > laneCount)
    throw mustBe(path, laneCount === 2 ? "[x, y]" : "[x, y] or [x, y, z]");
  const [x, y, z = 0] = numbers;
  return axes.map((axis, i) => assignNumber([x, y, z][i], `${path}.${axis}`));
}

function assignNumber(value: unknown, path: string): Assignment {
  return [path, typeof value === "number" ? value : textOf(value, path, "a number")];
}

function textOf(value: unknown, path: string, shape: string): string {
  if (!["string", "number", "bigint", "boolean"].includes(typeof value) || String(value).includes("\0"))
    throw mustBe(path, shape);
  return String(value);
}

function assign(type: Type, value: unknown, path: string): Iterable<Assignment> {
  switch (type.kind) {
    case "record":
      return assignRecord(type, value, path);
    case "list":
      return assignList(type, value ?? [], path);
    case "optional":
      return assignOptional(type, value, path);
    case "vec2":
    case "vec3":
      return assignVector(type, value, path);
    case "bool": {
      const word = textOf(value, path, "true or false");
      if (!/^(true|yes|on|false|no|off)$/i.test(word)) throw mustBe(path, "true or false");
      return [[path, /^(true|yes|on)$/i.test(word) ? 1 : 0]];
    }
    case "enum": {
      const shape = `one of ${type.enumNames.join(", ")}`;
      const given = textOf(value, path, shape);
      const name = type.enumNames.includes(given)
        ? given
        : type.enumNames.find((known) => known.toLowerCase() === given.toLowerCase());
      if (name === undefined) throw mustBe(path, shape);
      return [[path, name]];
    }
    case "prototype":
      return [[path, textOf(value, path, "the id of a prototype")]];
    case "text":
      return [[path, textOf(value ?? "", path, "text with no NUL")]];
    default:
      if (WHOLE_KINDS.includes(type.kind) && Number.isInteger(value) && !Number.isSafeInteger(value))
        throw mustBe(path, "a bigint or text from 2^53 up");
      return [assignNumber(value, path)];
  }
}

/** What turns any draft of a record into these fields. */
export function assignmentsOf({ name, type }: RecordType, fields: JsonObject): Assignment[] {
  return [[name], ...assignFields(type, fields, name)];
}

/** Makes the client's draft of a record these fields. Those that are left out take their defaults. */
export function writeDraft({ core, id }: Handle, record: RecordType, fields: JsonObject): void {
  const { api } = core;
  for (const [path, value] of assignmentsOf(record, fields)) {
    const at = core.text(path);
    if (value === undefined) core.check(api.set_defaults(id, at));
    else if (typeof value === "number") core.check(api.set_number(id, at, value));
    else core.check(api.set_text(id, at, core.text(value)));
  }
}
