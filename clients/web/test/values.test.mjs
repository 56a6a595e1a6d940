import assert from "node:assert/strict";
import { test } from "node:test";
import { recordFromApi } from "@tactus/client/schema/api_types";
import { PrototypeIds, recordToJson } from "@tactus/client/schema/json";
import { toLane } from "@tactus/client/schema/lanes";

test("lanes read as the API's JSON, with text for what a number cannot hold", () => {
  const ids = new PrototypeIds();
  ids.add("Grunt");
  const fields = [
    { name: "item", type: "optional<uint8>" },
    { name: "count", type: "int32" },
  ];
  for (const [type, lanes, expected] of [
    ["bool", [1], true],
    ["int64", [-(2n ** 63n)], "-9223372036854775808"],
    ["uint64", [-1], "18446744073709551615"],
    ["entity", [2 ** 53 - 1], 2 ** 53 - 1],
    ["fixed", [-32768], -0.5],
    ["fixed", [2n ** 53n + 16384n], "137438953472.25"],
    ["vec3", [65536, 0, -1], [1, 0, -1 / 65536]],
    ["angle", [3 * 2 ** 30], 270],
    ["duration", [-176_400_000], "-0.25s"],
    ["enum", [1], "blue"],
    ["id<entity>", [4737016666751212337n], "Grunt"],
    ["id<entity>", [0], null],
    ["text<11>", [0x6f6e2070756f7267n, 0xa9c3], "group noé"],
    ["optional<vec2>", [0, 0, 0], null],
    ["list<Loot, 2>", [1, 5, 1, 9, 0, 0, 0], [{ count: 5, item: 9 }]],
    ["list<int8, 2>", [99, 1, 2], [1, 2]],
  ]) {
    const record = recordFromApi("Sample", [{ name: "value", type, enumNames: ["red", "blue"], fields }]);
    assert.equal(record.laneCount, lanes.length, type);
    const { value } = recordToJson(
      record,
      lanes.map((lane) => toLane(BigInt(lane))),
      ids,
    );
    assert.deepEqual(value, expected, type);
  }
});
