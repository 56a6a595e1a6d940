// Types from GetSchema, for events: the ghost schema has only components.
import { dataLoss } from "../errors.js";
import type { Field as ApiField } from "../gen/tactus/v1/resources_pb.js";
import { MAX_DEPTH, type RecordType, recordOf, type Type, typeOf } from "./types.js";

export function recordFromApi(name: string, fields: readonly ApiField[], depth = 0): RecordType {
  const members = fields.map((field) => ({
    name: field.name,
    type: parseType(field.type, field, depth + 1),
  }));
  return recordOf(
    name,
    members.sort((a, b) => (a.name < b.name ? -1 : 1)),
  );
}

const SIMPLE_KINDS = ["bool", "fixed", "vec2", "vec3", "angle", "duration", "entity"] as const;

function parseType(text: string, field: ApiField, depth: number): Type {
  if (depth > MAX_DEPTH) throw dataLoss(`the type of the field ${field.name} nests too deep`);
  const simple = SIMPLE_KINDS.find((kind) => kind === text);
  if (simple) return typeOf({ kind: simple });
  if (/^u?int\d+$/.test(text)) return typeOf({ kind: text.startsWith("u") ? "unsigned" : "signed" });
  if (text === "enum") return typeOf({ kind: "enum", names: field.enumNames });
  const [, kind, inside] = /^(id|text|optional|list)<(.+)>$/.exec(text) ?? [];
  switch (kind) {
    case "id":
      return typeOf({ kind, of: inside });
    case "text":
      return typeOf({ kind, bytes: Number(inside) });
    case "optional":
      return typeOf({ kind, capacity: 1, element: parseType(inside, field, depth + 1) });
    case "list": {
      const comma = inside.lastIndexOf(",");
      const element = parseType(inside.slice(0, comma), field, depth + 1);
      if (element.laneCount === 0) throw dataLoss(`the items of the field ${field.name} have no lane`);
      return typeOf({ kind, capacity: Number(inside.slice(comma + 1)), element });
    }
    default:
      return recordFromApi(text, field.fields, depth);
  }
}
