import assert from "node:assert/strict";
import { test } from "node:test";
import { assignmentsOf } from "@tactus/client/schema/draft";
import { PrototypeIds, recordToJson } from "@tactus/client/schema/json";
import { toLane } from "@tactus/client/schema/lanes";

const of = (kind, laneCount = 1, more = {}) => ({ kind, laneCount, fields: [], ...more });
const optional = (element) => of("optional", 1 + element.laneCount, { element });
const list = (element, size) => of("list", 1 + size * element.laneCount, { element, size });

function record(members) {
  let laneCount = 0;
  const fields = Object.entries(members).map(([name, type]) => {
    laneCount += type.laneCount;
    return { name, type, firstLane: laneCount - type.laneCount };
  });
  return of("record", laneCount, { fields });
}

const COLOUR = of("enum", 1, { enumNames: ["red", "blue"] });
const LOOT = record({ count: of("signed"), item: optional(of("unsigned")) });
const PLACE = record({ at: of("vec2", 2) });

test("lanes read as the API's JSON, with text for what a number cannot hold", () => {
  const ids = new PrototypeIds();
  ids.add("Grunt");
  for (const [type, lanes, expected] of [
    [of("bool"), [1], true],
    [of("signed"), [-(2n ** 63n)], "-9223372036854775808"],
    [of("unsigned"), [-1], "18446744073709551615"],
    [of("entity"), [2 ** 53 - 1], 2 ** 53 - 1],
    [of("fixed"), [-32768], -0.5],
    [of("fixed"), [2n ** 53n + 16384n], "137438953472.25"],
    [of("vec3", 3), [65536, 0, -1], [1, 0, -1 / 65536]],
    [of("angle"), [3 * 2 ** 30], 270],
    [of("duration"), [-176_400_000], "-0.25s"],
    [of("duration"), [0], "0s"],
    [of("duration"), [23_520_000], "0.033333333s"],
    [COLOUR, [1], "blue"],
    [of("prototype"), [4737016666751212337n], "Grunt"],
    [of("prototype"), [0], null],
    [of("text", 2), [0x6f6e2070756f7267n, 0xa9c3], "group noé"],
    [optional(of("vec2", 2)), [0, 0, 0], null],
    [list(LOOT, 2), [1, 5, 1, 9, 0, 0, 0], [{ count: 5, item: 9 }]],
    [list(of("signed"), 2), [99, 1, 2], [1, 2]],
  ]) {
    const values = lanes.map((lane) => toLane(BigInt(lane)));
    assert.deepEqual(recordToJson(record({ value: type }), values, ids), { value: expected });
  }
});

const assignments = (type, v) =>
  assignmentsOf({ name: "R", type: record({ v: type }) }, { v })
    .slice(1)
    .map(([path, value]) => `${path}=${JSON.stringify(value) ?? "defaults"}`)
    .join(" ");

test("each form of the API's JSON becomes numbers and text for the core", () => {
  for (const [type, value, expected] of [
    [of("fixed"), undefined, ""],
    [of("bool"), "OFF", "R.v=0"],
    [of("bool"), true, "R.v=1"],
    [of("unsigned"), 2n ** 64n - 1n, 'R.v="18446744073709551615"'],
    [of("duration"), "1m30s", 'R.v="1m30s"'],
    [COLOUR, "Blue", 'R.v="blue"'],
    [of("text", 2), 12, 'R.v="12"'],
    [of("text", 2), null, 'R.v=""'],
    [of("vec3", 3), [1, "2"], 'R.v.x=1 R.v.y="2" R.v.z=0'],
    [of("vec3", 3), { x: 1, y: 2 }, "R.v.x=1 R.v.y=2 R.v.z=0"],
    [of("vec2", 2), "1,2", 'R.v.x="1" R.v.y="2"'],
    [optional(COLOUR), null, "R.v.#=0"],
    [optional(list(of("signed"), 2)), [7], "R.v.#=0 R.v.#=1 R.v.0=7"],
    [optional(record({ length: of("fixed") })), { length: 2 }, "R.v.#=0 R.v.#=1 R.v=defaults R.v.length=2"],
    [
      list(LOOT, 3),
      [{}, { count: 2 }],
      "R.v.length=0 R.v.length=2 R.v.0=defaults R.v.1=defaults R.v.1.count=2",
    ],
    ...[[1, 2], { x: 1, y: 2 }, { at: [1, 2] }].map((place) => [
      PLACE,
      place,
      "R.v=defaults R.v.at.x=1 R.v.at.y=2",
    ]),
  ]) {
    assert.equal(assignments(type, value), expected);
  }
});

test("a value of the wrong shape is refused by its path", () => {
  for (const [type, value, cause] of [
    [of("bool"), 1, "'R.v' must be true or false"],
    [of("signed"), 2 ** 53, "'R.v' must be a bigint or text from 2^53 up"],
    [of("fixed"), null, "'R.v' must be a number"],
    [COLOUR, 1, "'R.v' must be one of red, blue"],
    [of("text", 2), "a\0", "'R.v' must be text with no NUL"],
    [of("prototype"), [], "'R.v' must be the id of a prototype"],
    [of("vec2", 2), [1, 2, 3], "'R.v' must be [x, y]"],
    [of("vec2", 2), { x: 1 }, "'R.v.y' must be a number"],
    [of("vec2", 2), { x: 1, y: 2, z: 3 }, "'R.v' has the unknown field 'z'"],
    [list(LOOT, 1), [{}, {}], "'R.v' must be a list of at most 1 items"],
    [list(LOOT, 1), [5], "'R.v.0' must be an object {count, item}"],
    [list(LOOT, 1), [{ cuont: 1 }], "'R.v.0' has the unknown field 'cuont'"],
  ]) {
    assert.throws(() => assignments(type, value), { rawMessage: cause });
  }
});
