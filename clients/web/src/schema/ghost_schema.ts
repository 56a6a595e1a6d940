// The schema of docs/wire-format.md.
import { failedPrecondition } from "../errors.js";
import { ByteReader } from "./byte_reader.js";
import { type Lane, UNITS_PER_SECOND } from "./lanes.js";
import { Quantizer } from "./quantizer.js";
import { type LaneShape, laneShapesOf, namesRise, type RecordType, readType } from "./types.js";

const FORMAT = 1;
const MAX_COMPONENTS = 4096;

export interface SendRule {
  readonly audience: "all" | "owner" | "others" | "nobody";
  readonly mode: "any" | "predicted" | "interpolated";
}

export interface LaneRule extends LaneShape {
  readonly default: Lane;
  readonly steps: number;
  readonly interpolated: boolean;
}

export interface Component {
  readonly name: string;
  /** Of an item, for a buffer. */
  readonly type: RecordType;
  readonly isBuffer: boolean;
  readonly enableable: boolean;
  readonly fieldRules: readonly SendRule[];
  readonly lanes: readonly LaneRule[];
}

export interface PrototypeValue {
  readonly enabled: boolean;
  readonly lanes: readonly Lane[];
}

export interface Prototype {
  readonly id: string;
  /** By the component's index, in rising order. */
  readonly values: ReadonlyMap<number, PrototypeValue>;
}

export interface GhostSchema {
  readonly tickRate: number;
  readonly dimensions: number;
  readonly components: readonly Component[];
  readonly prototypes: readonly Prototype[];
}

export function isTickRate(rate: number): boolean {
  return rate > 0 && rate <= 1000 && UNITS_PER_SECOND % rate === 0;
}

export function decodeSchema(bytes: Uint8Array): GhostSchema {
  const input = new ByteReader(bytes);
  const format = input.atMost(Number.MAX_SAFE_INTEGER);
  if (format > FORMAT) {
    throw failedPrecondition(
      `the server sends PACKED format ${format}, and this client reads up to ${FORMAT}`,
    );
  }
  input.check(format > 0, "there is no format 0");
  const tickRate = input.atMost(1000);
  input.check(isTickRate(tickRate), `no world has the tick rate ${tickRate}`);
  const dimensions = input.atMost(3);
  input.check(dimensions >= 2, "a world has 2 or 3 dimensions");
  const components = input.list(input.atMost(MAX_COMPONENTS), () => readComponent(input));
  input.check(namesRise(components), "components are out of order");
  const prototypes = input.list(input.count(), () => readPrototype(input, components));
  input.check(input.left === 0, "bytes follow its end");
  return { tickRate, dimensions, components, prototypes };
}

function readRule(input: ByteReader): SendRule {
  return {
    audience: (["all", "owner", "others", "nobody"] as const)[input.atMost(3)],
    mode: (["any", "predicted", "interpolated"] as const)[input.atMost(2)],
  };
}

function readComponent(input: ByteReader): Component {
  const type = readType(input) as RecordType;
  input.check(type.kind === "record", "a component is not a record");
  input.check(type.laneCount <= input.left, "it ends early");
  const flags = input.atMost(2);
  input.check(flags !== 1 || type.laneCount > 0, "a buffer's item has no lane");
  readRule(input); // A section's key says which components it has.
  const fieldRules = type.fields.map(() => readRule(input));
  const lanes = laneShapesOf(type).map((shape) => {
    const initial = input.signed();
    const rule = input.atMost(2 ** 18);
    input.check(Quantizer.allows(shape.kind, rule >> 1), `a lane cannot have ${rule >> 1} steps`);
    return { ...shape, default: initial, steps: rule >> 1, interpolated: rule % 2 === 1 };
  });
  return { name: type.name, type, isBuffer: flags === 1, enableable: flags === 2, fieldRules, lanes };
}

function readPrototype(input: ByteReader, components: readonly Component[]): Prototype {
  const id = input.text();
  const values = new Map<number, PrototypeValue>();
  for (let count = input.count(), last = -1; count > 0; count--) {
    const index = input.atMost(components.length - 1);
    input.check(index > last, "a prototype's components are out of order");
    last = index;
    const { isBuffer, type } = components[index];
    const enabled = input.atMost(1) === 1;
    const items = isBuffer ? input.count() : 1;
    values.set(index, { enabled, lanes: input.list(items * type.laneCount, () => input.signed()) });
  }
  return { id, values };
}
