// Lanes as the JSON of the API's Component message.
import type { JsonObject, JsonValue } from "@bufbuild/protobuf";
import { divideRounded, FIXED_ONE, type Lane, toLane, UNITS_PER_SECOND, UNITS_PER_TURN } from "./lanes.js";
import type { Type } from "./types.js";

/** FNV-1a, for the ids that GetSchema gives. */
function hashOf(id: string): Lane {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(id))
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return toLane(hash);
}

/** The ids of prototypes, which lanes hold as hashes. */
export class PrototypeIds {
  readonly #byHash = new Map<Lane, string>();

  add(id: string, hash = hashOf(id)): void {
    this.#byHash.set(hash, id);
  }

  /** Null if it is unset or unknown. */
  find(hash: Lane): string | null {
    return this.#byHash.get(hash) ?? null;
  }
}

/** `raw / units`, with the fewest decimals that give `raw` back. */
function shortestDecimal(raw: Lane, units: number): string {
  const size = BigInt(raw < 0 ? -raw : raw);
  for (let decimals = 0, scale = 1n; ; decimals++, scale *= 10n) {
    const digits = divideRounded(size * scale, BigInt(units));
    if (divideRounded(digits * BigInt(units), scale) !== size) continue;
    const fraction = decimals > 0 ? `.${String(digits % scale).padStart(decimals, "0")}` : "";
    return `${raw < 0 ? "-" : ""}${digits / scale}${fraction}`;
  }
}

function fixedToJson(lane: Lane): JsonValue {
  return typeof lane === "number" ? lane / FIXED_ONE : shortestDecimal(lane, FIXED_ONE);
}

function unsignedToJson(lane: Lane): JsonValue {
  return typeof lane === "number" && lane >= 0 ? lane : String(BigInt.asUintN(64, BigInt(lane)));
}

function signedToJson(lane: Lane): JsonValue {
  return typeof lane === "number" ? lane : String(lane);
}

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

function textOf(lanes: readonly Lane[]): string {
  const view = new DataView(new ArrayBuffer(8 * lanes.length));
  for (const [i, lane] of lanes.entries()) view.setBigInt64(8 * i, BigInt(lane), true);
  const bytes = new Uint8Array(view.buffer);
  return utf8.decode(bytes.includes(0) ? bytes.subarray(0, bytes.indexOf(0)) : bytes);
}

/** The value whose lanes start at `at`. It takes any lanes, and cuts a list to its capacity. */
function toJson(type: Type, lanes: readonly Lane[], at: number, ids: PrototypeIds): JsonValue {
  const lane = lanes[at];
  switch (type.kind) {
    case "bool":
      return lane !== 0;
    case "signed":
      return signedToJson(lane);
    case "unsigned":
    case "entity":
      return unsignedToJson(lane);
    case "enum":
      return type.enumNames[Number(lane)] ?? signedToJson(lane);
    case "fixed":
      return fixedToJson(lane);
    case "vec2":
    case "vec3":
      return lanes.slice(at, at + type.laneCount).map(fixedToJson);
    case "angle":
      return (Number(lane) * 360) / UNITS_PER_TURN;
    case "duration":
      return `${shortestDecimal(lane, UNITS_PER_SECOND)}s`;
    case "prototype":
      return ids.find(lane);
    case "text":
      return textOf(lanes.slice(at, at + type.laneCount));
    case "optional":
      return lane === 0 ? null : toJson(type.element, lanes, at + 1, ids);
    case "list":
      return Array.from({ length: Math.min(Number(lane), type.size) }, (_, i) =>
        toJson(type.element, lanes, at + 1 + i * type.element.laneCount, ids),
      );
    case "record":
      return recordToJson(type, lanes, ids, at);
  }
}

export function recordToJson(type: Type, lanes: readonly Lane[], ids: PrototypeIds, at = 0): JsonObject {
  // Unlike assignment, this makes a field named __proto__ a field.
  return Object.fromEntries(
    type.fields.map((field) => [field.name, toJson(field.type, lanes, at + field.firstLane, ids)]),
  );
}
